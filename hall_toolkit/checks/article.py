"""A person's article, in Markdown, HTML or both: the prose to check, and the way back to the file."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from hall_toolkit.checks.edits import Edit, Edited, without_marks
from hall_toolkit.core.dates import MAX_PERIOD_DAYS
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.shapes import CheckedAnswer
from hall_toolkit.japanese import read_answer
from hall_toolkit.japanese.plain import MARKS, URL_BODY

_REACH = timedelta(days=3660)  # of the history
_POST = re.compile(
    r"(?<![\w.-])(?:(?:www|mobile|m)\.)?(?:x|twitter)\.com/(?:i/web|[\w\\]{1,30})/status(?:es)?/([0-9]{1,19})(?![0-9])",
    re.ASCII | re.IGNORECASE,
)
_HEADING = re.compile(r"^ *(?:#|<h[1-6]).*", re.MULTILINE | re.IGNORECASE)
_MARKUP = re.compile(
    r"<!--|<(?P<slash>/?)(?P<name>!doctype|[a-z][a-z0-9]*+)(?P<attributes>[\s/][^<>]*+)?>", re.IGNORECASE
)
_SPACE = re.compile(r"\s*+")
_UNSEEN = ("head", "script", "style", "rt", "rp")
_PARAGRAPH = re.compile(
    "p|div|[uod]l|d[td]|li|h[1-6r]|pre|blockquote|figure|(?:fig)?caption|section|article|aside|header|footer|summary"
)
# Markdown's links: `[name]: address`; then `[label](target)`, `[label][name]` or `[name]`, an image, or a bare address.
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]++)\]:((?=.*https?://| *+/).*)", re.MULTILINE)
_AN_ORDINARY_CITATION = re.compile(rf"https?://{_POST.pattern}\S*+", _POST.flags)
_LINK = re.compile(
    r"(?P<opener>!?\[)(?P<label>[^\[\]\n]*+)\](?:\((?P<target>(?:[^()\n]|\([^()\n]*+\))*+)\)|\[(?P<name>[^\[\]\n^]*+)\])?"
    rf"|https?://{URL_BODY}++|{_POST.pattern}",
    _POST.flags,
)
_TABLE = {"table": "\n\n", "/table": "\n\n", "tr": "\n|", "/td": "|", "/th": "|"} | dict.fromkeys(
    ("td", "th", "/tr", "thead", "/thead", "tbody", "/tbody", "tfoot", "/tfoot"), ""
)
_BLOCKS = {"li": "\n- ", "/li": "", **{f"h{level}": f"\n\n{'#' * level} " for level in range(1, 7)}}


class Article:
    """`prose` is the text as Markdown, less its embeds, images and the lines that `is_fixed`. Only posts are linked."""

    def __init__(self, text: str, is_fixed: Callable[[str], bool]) -> None:
        self.text = text
        self._line_starts = [0, *(each.end() for each in re.finditer("\n", text))]
        self.posts: dict[str, int] = {}  # by id, the line that first links to it or embeds it
        for link in _POST.finditer(text):
            self.posts.setdefault(link[1], self._line_at(link.start()))
        fixed = (line for line in re.finditer(".+", text) if is_fixed(line[0]) and not _HEADING.match(line[0]))
        cuts = [*((*line.span(), "") for line in fixed), *_html_cuts(text), *_link_cuts(text)]
        self._edited = Edited(text, sorted(cuts, key=lambda cut: (cut[0], -cut[1])))
        self.prose = self._edited.text

    def days(self, halls: HallList, latest: date) -> tuple[date, set[date]]:
        """The article's own day, which is its first heading's or else `latest`, and every day that it names."""
        heading = _HEADING.search(self.prose)
        today = next(iter(_days_in(heading[0] if heading else "", halls, latest)), latest)
        return today, {today, *(day for day in _days_in(self.prose, halls, today) if abs(day - today) <= _REACH)}

    def marked_as(self, checked_prose: str) -> str:
        """The text, with the marks that a check added to `prose`."""
        edits, added = [], 0
        for mark in MARKS.finditer(checked_prose):
            if not self.prose.startswith(mark[0], at := mark.start() - added):
                place = self._edited.origin(at)
                edits.append((place, place, mark[0]))
                added += len(mark[0])
        return Edited(self.text, edits).text

    def lines_of(self, checked: CheckedAnswer) -> list[int]:
        """Of each of its claims, by where the claim's first character ends."""
        unmarked = without_marks(self.prose)
        return [self._line_at(self._edited.origin(unmarked.origin(at + 1)) - 1) for at in checked.places]

    def _line_at(self, place: int) -> int:
        return bisect_right(self._line_starts, place)


def _days_in(text: str, halls: HallList, today: date) -> list[date]:
    periods = filter(None, (day.period(is_ahead=False) for day in read_answer(text, halls, today).named_days))
    return [
        first + timedelta(n) for first, last in periods for n in range(min((last - first).days + 1, MAX_PERIOD_DAYS))
    ]


def _post_in(text: str) -> str | None:
    return f"https://{post[0]}" if (post := _POST.search(text)) else None


def _link_cuts(text: str) -> Iterator[Edit]:
    """However a post is cited, it becomes an inline link. Any other link is no source, and leaves its label."""
    defined = {each[1].lower(): _post_in(each[2]) for each in _DEFINITION.finditer(text)}
    yield from ((*each.span(), "") for each in _DEFINITION.finditer(text) if not each[1].startswith("^"))
    for link in _LINK.finditer(text):
        if _AN_ORDINARY_CITATION.fullmatch(link["target"] or link[0]) and link["opener"] != "![":
            continue
        if link["opener"] is None:
            yield *link.span(), _post_in(link[0]) or " "
        elif link["opener"] == "![":
            yield *link.span(), ""
        elif link["target"] is not None or (name := (link["name"] or link["label"]).lower()) in defined:
            post = defined[name] if link["target"] is None else _post_in(link["target"])
            yield *link.span("opener"), "[" if post else ""
            yield link.end("label"), link.end(), f"]({post})" if post else ""


def _html_cuts(text: str) -> Iterator[Edit]:
    """What stands for each piece of HTML. An HTML parser would not give these positions."""
    position, post, header_cells, is_in_cell = 0, None, None, False
    never_closed: set[str] = set()
    while tag := _MARKUP.search(text, position):
        name, attributes = (tag["name"] or "").lower(), tag["attributes"] or ""
        key, position, stand_in = f"{tag['slash']}{name}", tag.end(), ""
        if not name or key in _UNSEEN or (key == "blockquote" and "twitter-tweet" in attributes):
            closer = f"</{name}>" if name else "-->"
            end = None if closer in never_closed else re.compile(closer, re.IGNORECASE).search(text, position)
            if end:
                position = end.end()
            else:
                never_closed.add(closer)
            stand_in = "\n\n" if name == "blockquote" else ""
        elif key == "a":
            post = _post_in(attributes)
            stand_in = "[" if post else ""
        elif key == "/a":
            stand_in, post = f"]({post})" if post else "", None
        elif name == "br" and not is_in_cell:
            stand_in = "<br>"
        elif key in _TABLE or name == "br" or _PARAGRAPH.fullmatch(name):
            is_in_cell = key in ("td", "th") if key in _TABLE else is_in_cell
            stand_in = _TABLE.get(key, " " if is_in_cell else _BLOCKS.get(key, "\n\n"))
            if key == "table":
                header_cells = 0
            elif header_cells is not None and key in ("/td", "/th"):
                header_cells += 1
            elif header_cells and key == "/tr":
                stand_in, header_cells = "\n|" + "-|" * header_cells, None
            # Or an indent would make code of what follows, and a line break would end a row.
            position = _SPACE.match(text, position).end()  # type: ignore[union-attr]
        yield tag.start(), position, stand_in
