"""What the least careful Markdown viewer would make of a text: its tokens, and the addresses that it would link.

Addresses are found behind escapes too, and told from words such as Dr.STONE and ver.EX.
"""

import html
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from publicsuffixlist import PSLFILE

from hall_toolkit.checks.edits import Edited
from hall_toolkit.japanese.plain import TRAILING, URL_BODY

FLAGS = re.ASCII | re.IGNORECASE | re.DOTALL
WIDE_URL_CHAR = r"[^\s\x00-\x7f、。，「」『』（）【】〔〕！？\ue000-\ue002]"
_LABEL = r"(?:[a-z0-9][a-z0-9-]*+|[рР][фФ])"
CANDIDATE = (
    r"(?=[!-~])(?:"  # which passes over Japanese quickly
    rf"(?P<url>(?:https?:[/\\]+|(?![a-z]{{1,12}}?https?:)[a-z]{{2,12}}://)"
    rf"(?:{WIDE_URL_CHAR}(?:{WIDE_URL_CHAR}|{URL_BODY})*+|(?:{URL_BODY}|\[[0-9a-f:]+\])++)"
    rf"|(?:(?<![a-z])(?:mailto|xmpp|javascript|vbscript):|(?<![a-z])data:(?=[a-z]+/)|(?<![a-z0-9])//(?=[a-z0-9\[]))"
    rf"{URL_BODY}++"
    r"|(?:[a-z]{2,12}://|//(?=[^\s/\ue000]*[.@]))[^\s\ue000、。]++"  # a host of stray symbols is still linked
    rf"|www\.(?:{URL_BODY}++|{WIDE_URL_CHAR}++{URL_BODY}*+)"
    r"|(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++|@[0-9]{1,3}(?:\.[0-9]{1,3}){3})"
    r"|(?P<host>(?:(?<![a-z0-9])[a-z0-9][a-z0-9-]{0,62}+|(?<=[^\s.]))"  # many viewers link a plain domain name
    rf"(?:\.(?!https?:|www\.){_LABEL})++))"
)
_CANDIDATE = re.compile(CANDIDATE, FLAGS)
_AFTER_HOST = re.compile(rf"(?::[0-9]+)?(?:[/?#]{URL_BODY}*+)?", FLAGS)
_OTHER_TARGET = re.compile(r"[/\\#?]|\.\.?/|[a-z][a-z0-9+.-]*+:[!-~]", FLAGS)
# Reserved or retired, so not in the registry's list, and still linked by some viewers.
_UNLISTED = ("example", "invalid", "test", "local", "localhost", "internal", "an", "web")
_NEVER_A_WORD = ("com", "net", "org", "info", "biz", "xyz", "jp", "io", "co", "ly", "ru", "cn", "рф")
_LONGEST_ABBREVIATION = 3


class MarkdownParser(MarkdownIt):
    """Keeps a link's target as written."""

    def normalizeLink(self, url: str) -> str:
        return url

    def ready(self) -> None:
        """For import time: markdown-it and mdurl fill tables on first use, and threads can see them half full."""
        self.parse("*a* <https://a.invalid/%41>")


class _Parser(MarkdownParser):
    """Accepts every scheme."""

    def validateLink(self, url: str) -> bool:
        return True


_parser = _Parser("commonmark")
_parser.enable("table")
_parser.ready()


def parse(text: str) -> tuple[list[Token], list[dict[str, Any]]]:
    """Every token, block or inline; and each link definition's `label`, `href` and lines (`map`)."""
    found: dict[str, Any] = {}
    blocks = _parser.parse(text, found)
    definitions = [entry | {"label": label} for label, entry in found.get("references", {}).items()]
    tokens = [each for block in blocks for each in (block, *(block.children or ()))]
    return tokens, [*definitions, *found.get("duplicate_refs", ())]


class Address(NamedTuple):
    start: int
    end: int
    may_be_words: bool = False  # Ver.ZERO, 1.AT: to be shown as written, though a viewer would link it


def address_of(candidate: re.Match[str]) -> Address | None:
    """What a match of `CANDIDATE` is, and where it really ends."""
    text, (start, end) = candidate.string, candidate.span()
    if candidate["url"]:
        return Address(start, start + len(candidate[0].rstrip(TRAILING) or candidate[0]))
    head, *labels = candidate[0].split(".")
    endings = [label for label in (each.partition("-")[0] for each in labels) if label.lower() in _top_level_domains()]
    if not endings:
        return None
    rest = _AFTER_HOST.match(text, end)
    path = rest[0].rstrip(TRAILING) if rest else ""
    is_name = len(head) <= _LONGEST_ABBREVIATION or head.isdigit()
    is_spelled_as_words = not any(each.islower() or each.lower() in _NEVER_A_WORD for each in endings)
    if is_name and is_spelled_as_words and len(path) < 2:
        return None if text[end : end + 1].isalpha() else Address(start, end, may_be_words=True)
    return Address(start, end + len(path))


def find_addresses(text: str) -> Iterator[Address]:
    position = 0
    while candidate := _CANDIDATE.search(text, position):
        address = address_of(candidate)
        position = address.end if address else candidate.end()
        if address:
            yield address


def names_an_address(target: str) -> bool:
    """Whether what stands where a link's target would is one. In `[12/25](金)` it is not."""
    candidate = _CANDIDATE.match(target)
    address = address_of(candidate) if candidate else None
    return bool((address and not address.may_be_words) or _OTHER_TARGET.match(target))


@cache
def _top_level_domains() -> frozenset[str]:
    rules = (line for line in Path(PSLFILE).read_text("utf-8").splitlines() if not line.startswith("//"))
    return frozenset({*(rule.rpartition(".")[2] for rule in rules if rule), *_UNLISTED, "xn"})  # xn--…


_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ue000-\ue002]")
_ESCAPE = re.compile(
    r"(?<!\\)\\++(?P<char>[!-%'-/:-@\[-`{-~])"
    r"|(?<!\\)\\*+&(?:amp;)*(?P<entity>#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});"
)


def without_controls(text: str) -> str:
    """Also without the private characters that the link check uses as tokens, however they are spelled."""
    text = _CONTROLS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    return _ESCAPE.sub(lambda escape: "\ufffd" if _CONTROLS.match(_decode(escape)) else escape[0], text)


def unescape(text: str) -> str:
    return _ESCAPE.sub(_decode, text)


def reveal_addresses(text: str, is_known: Callable[[str], object]) -> str:
    """Undoes the escapes inside each address that is not known as it stands, and no others."""
    if not _ESCAPE.search(text):
        return text
    plain, edits = Edited(text, ((*escape.span(), _decode(escape)) for escape in _ESCAPE.finditer(text))), []
    for address in find_addresses(plain.text):
        start, end = plain.origin(address.start), plain.origin(address.end)
        if not address.may_be_words and not is_known(text[start:end]):
            edits.append((start, end, plain.text[address.start : address.end]))
    return Edited(text, edits).text


def _decode(escape: re.Match[str]) -> str:
    return escape["char"] or html.unescape(f"&{escape['entity']};") or "\x00"
