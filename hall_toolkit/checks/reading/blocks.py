"""Splits Markdown into paragraphs, list items, table rows and quoted lines, each with what stands over it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from hall_toolkit.checks.reading.plain import Plain, Span

_DEEPEST = 6
_BOLD_LEVEL = 7
_LINE = re.compile(r"^(?P<indent>[ \t]*+)(?P<rest>.*)", re.MULTILINE)
_HEADING = re.compile(r"(#{1,6}) ")
_ITEM = re.compile(r"(?:[-+]|[0-9]{1,3}[.)]) +|[・•①-⑳]|\([0-9]{1,2}\)")
_QUOTE = re.compile(r"(?:- +)?>[> ]*")
_RULE = re.compile(r"[-=_ ]{3,}$")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: ]+$")
_UNDERLINE = re.compile(r"(?:=++|--++)$")
_BOLD = r"(?:\*{2,3}+|__|<b>|<strong>)[^*。<]{1,80}(?:\*{2,3}+|__|</b>|</strong>)"
_BOLD_LINE = re.compile(
    rf"\s*+(?:(?:[^\w\s!-~・•]{{1,3}} ?)?{_BOLD}|[■□◆◇●▼▶【][^。]{{1,40}})\s*+(?:[(（][^。]{{1,40}}[)）])?[:：]?\s*+"
)
_NUMBERED_TITLE = re.compile(rf"[0-9]{{1,2}}[.)] +{_BOLD}[:：]?\s*+")  # the bullets after it are its own


@dataclass
class Block:
    kind: Literal["heading", "paragraph", "item", "header", "row", "quote"]
    start: int
    end: int
    above: tuple["Block", ...]  # nearest first: its parent items, the line that leads into it, its headings
    header: "Block | None" = None  # a row's
    cells: list[Span] = field(default_factory=list)


def find_blocks(plain: Plain) -> list[Block]:
    splitter = _Splitter(plain)
    for line, original in zip(_LINE.finditer(plain.text), _original_lines(plain), strict=True):
        splitter.add(line, original)
    return splitter.blocks


def _original_lines(plain: Plain) -> list[str]:
    ends = [plain.span(each.start(), each.end())[0] for each in re.finditer("\n", plain.text)]
    return [plain.original[start + 1 : end] for start, end in zip([-1, *ends], [*ends, None], strict=True)]


class _Splitter:
    def __init__(self, plain: Plain) -> None:
        self.blocks: list[Block] = []
        self._text = plain.text
        self._headings: dict[int, Block] = {}
        self._items: dict[int, Block] = {}  # by indent
        self._lead_in: Block | None = None
        self._open: Block | None = None  # what the next line may continue

    def add(self, line: re.Match[str], original: str) -> None:
        rest, (start, end), indent = line["rest"].rstrip(), line.span("rest"), len(line["indent"])
        last = self._open
        if last and last.kind not in ("header", "row") and _TABLE_RULE.match(rest):
            self._start_table(last)
        elif last and last.kind == "paragraph" and _UNDERLINE.match(rest) and self._is_a_title(last):
            self.blocks.pop()
            self._add_heading(1 if rest[0] == "=" else 2, last.start, last.end)
        elif not rest or _RULE.match(rest):
            self._open = None
        elif last and last.kind in ("header", "row") and "|" in rest:
            self._open = Block("row", start, end, last.above, last.header or last, self._cells(start, end))
            self.blocks.append(self._open)
        elif heading := _HEADING.match(rest):
            self._add_heading(len(heading[1]), start + heading.end(), end)
        elif quote := _QUOTE.match(rest):
            self._add("quote", start + quote.end(), end, indent)
        elif _BOLD_LINE.fullmatch(original) and not (indent and self._items):
            self._add_heading(_BOLD_LEVEL, start, end)
        elif item := _ITEM.match(rest):
            indent = -1 if _NUMBERED_TITLE.fullmatch(original) else indent
            self._items[indent] = self._add("item", start + item.end(), end, indent)
        elif last and (last.kind == "paragraph" or (last.kind == "item" and indent)) and rest[0] != "|":
            last.end = end
        elif rest[0] == "|" or (indent and self._items):
            self._add("paragraph", start, end, indent)
        else:
            self._lead_in, self._items = None, {}
            self._lead_in = self._add("paragraph", start, end, indent)

    def _is_a_title(self, paragraph: Block) -> bool:
        """Under prose, a model means `---` as a rule."""
        return not re.search("[。\n]", self._text[paragraph.start : paragraph.end])

    def _add(self, kind: Literal["paragraph", "item", "quote"], start: int, end: int, indent: int) -> Block:
        self._items = dict([each for each in self._items.items() if each[0] < indent][-_DEEPEST:])
        lead_in = [self._lead_in] if self._lead_in else []
        above = (*reversed(self._items.values()), *lead_in, *reversed(self._headings.values()))
        self._open = Block(kind, start, end, above)
        self.blocks.append(self._open)
        return self._open

    def _add_heading(self, level: int, start: int, end: int) -> None:
        self._headings = {higher: block for higher, block in self._headings.items() if higher < level}
        self.blocks.append(Block("heading", start, end, tuple(reversed(self._headings.values()))))
        self._headings[level] = self.blocks[-1]
        self._items, self._lead_in, self._open = {}, None, None

    def _start_table(self, header: Block) -> None:
        header.kind, header.cells = "header", self._cells(header.start, header.end)
        if self._lead_in is header:
            self._lead_in = None

    def _cells(self, start: int, end: int) -> list[Span]:
        start += self._text[start] == "|"
        return [cell.span(1) for cell in re.compile(r"([^|]*+)(?:\||$)").finditer(self._text, start, end)]
