"""A person's article, in Markdown, HTML or both: the prose to check, and the way back to the file."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from hall_toolkit.checks.checker import CheckedAnswer, Unmarked
from hall_toolkit.checks.evidence import MARKS
from hall_toolkit.core.dates import MAX_PERIOD_DAYS
from hall_toolkit.core.halls import HallList
from hall_toolkit.japanese import read_answer

_REACH = timedelta(days=3660)  # of the history
_POST = re.compile(
    r"(?<![\w.-])(?:(?:www|mobile|m)\.)?(?:x|twitter)\.com/(?:i/web|[\w\\]{1,30})/status(?:es)?/([0-9]{1,19})(?![0-9])",
    re.ASCII | re.IGNORECASE,
)
_HEADING = re.compile(r"^ *(?:#|<h[1-6]).*", re.MULTILINE | re.IGNORECASE)
_MARKUP = re.compile(
    r"<!--|<(?P<slash>/?)(?P<name>!doctype|[a-z][a-z0-9]*+)(?P<attributes>[\s/][^<>]*+)?>", re.IGNORECASE
)
_HREF = re.compile(r"""href\s*=\s*["']?(https?://[^\s"'()<>]++)""", re.IGNORECASE)
_SPACE = re.compile(r"\s*+")
_UNSEEN = ("head", "script", "style")
_INLINE = ("a", "b", "i", "u", "s", "em", "strong", "span", "small", "mark", "font", "sub", "sup", "code", "img")
_TABLE = {"table": "\n\n", "tr": "\n|", "/td": "|", "/th": "|"} | dict.fromkeys(
    ("td", "th", "/tr", "thead", "/thead", "tbody", "/tbody", "tfoot", "/tfoot"), ""
)
_BLOCKS = {"li": "\n- ", "/li": "", **{f"h{level}": f"\n\n{'#' * level} " for level in range(1, 7)}}


class _Cut(NamedTuple):
    """A stretch of the file, and the stretch of the prose that stands for it."""

    start: int
    end: int
    prose_start: int
    prose_end: int


class Article:
    """`prose` is the text as Markdown, less its embeds and the lines that `is_fixed`. Headings stay, for their days."""

    def __init__(self, text: str, is_fixed: Callable[[str], bool]) -> None:
        self.text = text
        self._line_starts = [0, *(each.end() for each in re.finditer("\n", text))]
        self.posts: dict[str, int] = {}  # by id, the line that first links to it or embeds it
        for link in _POST.finditer(text):
            self.posts.setdefault(link[1], self._line_at(link.start()))
        fixed = (line for line in re.finditer(".+", text) if is_fixed(line[0]) and not _HEADING.match(line[0]))
        self._cuts: list[_Cut] = []
        pieces, copied, length = [], 0, 0
        for start, end, stand_in in sorted(
            [*((*line.span(), "") for line in fixed), *_as_markdown(text)], key=_widest_first
        ):
            if start >= copied:
                length += start - copied
                self._cuts.append(_Cut(start, end, length, length + len(stand_in)))
                pieces += [text[copied:start], stand_in]
                copied, length = end, length + len(stand_in)
        self.prose = "".join([*pieces, text[copied:]])

    def days(self, halls: HallList, latest: date) -> tuple[date, set[date]]:
        """The article's own day, which is its first heading's or else `latest`, and every day that it names."""
        heading = _HEADING.search(self.prose)
        today = next(iter(_days_in(heading[0] if heading else "", halls, latest)), latest)
        return today, {today, *(day for day in _days_in(self.prose, halls, today) if abs(day - today) <= _REACH)}

    def marked_as(self, checked_prose: str) -> str:
        """The text, with the marks that a check added to `prose`."""
        pieces, copied, added = [], 0, 0
        for mark in MARKS.finditer(checked_prose):
            if not self.prose.startswith(mark[0], at := mark.start() - added):
                place = self._place_of(at)
                pieces += [self.text[copied:place], mark[0]]
                copied, added = place, added + len(mark[0])
        return "".join([*pieces, self.text[copied:]])

    def lines_of(self, checked: CheckedAnswer) -> list[int]:
        """Of each of its claims."""
        unmarked = Unmarked(self.prose)
        return [self._line_at(self._place_of(unmarked.position(at) + 1) - 1) for at in checked.places]

    def _place_of(self, at: int) -> int:
        """Just after what comes before `at` in the prose, so that a mark stays inside its element."""
        if not (index := bisect_left(self._cuts, at, key=lambda cut: cut.prose_start)):
            return at
        cut = self._cuts[index - 1]
        return cut.end + at - cut.prose_end if at >= cut.prose_end else cut.start

    def _line_at(self, place: int) -> int:
        return bisect_right(self._line_starts, place)


def _widest_first(cut: tuple[int, int, str]) -> tuple[int, int]:
    return cut[0], -cut[1]


def _days_in(text: str, halls: HallList, today: date) -> list[date]:
    periods = filter(None, (day.period(is_ahead=False) for day in read_answer(text, halls, today).named_days))
    return [
        first + timedelta(n) for first, last in periods for n in range(min((last - first).days + 1, MAX_PERIOD_DAYS))
    ]


def _as_markdown(text: str) -> list[tuple[int, int, str]]:
    """What stands for each piece of HTML. An HTML parser would not give these positions."""
    cuts: list[tuple[int, int, str]] = []
    position, link, header_cells = 0, None, None
    never_closed: set[str] = set()
    while tag := _MARKUP.search(text, position):
        name, attributes = (tag["name"] or "").lower(), tag["attributes"] or ""
        key, position = f"{tag['slash']}{name}", tag.end()
        if not name or key in _UNSEEN or (key == "blockquote" and "twitter-tweet" in attributes):
            closer = f"</{name}>" if name else "-->"
            end = None if closer in never_closed else re.compile(closer, re.IGNORECASE).search(text, position)
            never_closed |= set() if end else {closer}
            position, stand_in = end.end() if end else position, "\n\n" * bool(name)
        elif name == "br":
            continue
        elif key == "a":
            link = _HREF.search(attributes)
            stand_in = "[" * bool(link)
        elif key == "/a":
            stand_in, link = f"]({link[1]})" if link else "", None
        elif name in _INLINE:
            stand_in = ""
        else:
            stand_in = (_TABLE | _BLOCKS).get(key, "\n\n")
            if key == "table":
                header_cells = 0
            elif header_cells is not None and key in ("/td", "/th"):
                header_cells += 1
            elif header_cells and key == "/tr":
                stand_in, header_cells = "\n|" + "-|" * header_cells, None
            # Or an indent would make code of what follows, and a line break would end a row.
            position = _SPACE.match(text, position).end()  # type: ignore[union-attr]
        cuts.append((tag.start(), position, stand_in))
    return cuts
