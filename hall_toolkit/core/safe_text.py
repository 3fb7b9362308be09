"""Makes text safe to show or store: no key, whole or in part, and nothing that acts on a terminal."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import map_strings, to_json

_ACTS_ON_A_TERMINAL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f]")  # unseen, yet between digits they reverse a number


def visible(text: str) -> str:
    """Control characters and direction overrides become U+FFFD. Line breaks and tabs stay."""
    return _ACTS_ON_A_TERMINAL.sub("\ufffd", _DIRECTION_MARKS.sub("", text).replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(text.split())


MASK = "[masked]"
_SHORTEST_SECRET = 8  # a shorter one is a placeholder, and masking it would shred ordinary words
_CONTENT_WINDOW = 10
_ERROR_WINDOW = 6
_ASCII_RUN = re.compile(rf"[!-~]{{{_ERROR_WINDOW},}}")
_KEY_SHAPED = re.compile(
    r"(?i:bearer)\s+(?!(?i:token)\b)[\w%+/=.~*-]+"
    r"|\b(?:xai-|AIza)[\w.*-]+"
    r"|(?<![\w-])[\w-]++(?:\*{2,}|\.{3})[\w-]+"  # a key that the service elided itself
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",  # xAI's team id
    re.ASCII,
)


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        long_enough = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]
        forms = {form for secret in long_enough for form in (secret, unquote(secret), quote(secret, safe=""))}
        self._forms = sorted(forms, key=len, reverse=True)
        self._pieces = {size: self._pieces_of(size) for size in (_CONTENT_WINDOW, _ERROR_WINDOW)}
        # Any piece holds one of these aligned halves, so a few substring searches clear almost every text.
        half = _CONTENT_WINDOW // 2
        self._probes = {form[i : i + half].encode() for form in forms for i in range(0, len(form) - half + 1, half)}

    def content(self, text: str) -> str:
        """For posts and answers, which must otherwise stay word for word: masks only the keys in use."""
        ascii_only = text.encode("ascii", "ignore")
        if not any(probe in ascii_only for probe in self._probes):
            return text
        return self._mask(text, _CONTENT_WINDOW)

    def json(self, value: object) -> str:
        text = to_json(value)
        return text if self.content(text) == text else to_json(map_strings(value, self.content))

    def error(self, text: str) -> str:
        """For a service's error text: also masks short pieces, and whatever looks like a key."""
        return self._mask(_KEY_SHAPED.sub(MASK, text), _ERROR_WINDOW)

    def failure(self, error: ToolError) -> ToolError:
        return ToolError(error.code, self.error(error.message), retryable=error.retryable)

    def _pieces_of(self, size: int) -> set[str]:
        pieces = {form[i : i + size] for form in self._forms for i in range(len(form) - size + 1)}
        return {piece for piece in pieces if len(set(piece)) > 1}  # X's tokens open with a run of "A"

    def _mask(self, text: str, size: int) -> str:
        for form in self._forms:
            text = text.replace(form, MASK)
        pieces = self._pieces[size]

        def hide(match: re.Match[str]) -> str:
            run, kept, end = match[0], [], -1
            for i in range(len(run) - size + 1):
                if run[i : i + size] in pieces:
                    if i > end:
                        kept += [run[max(end, 0) : i], MASK]
                    end = i + size
            return "".join(kept) + run[max(end, 0) :]

        return _ASCII_RUN.sub(hide, text)
