"""Sentences and table cells, each with the links that it rests on and the places that give it context."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hall_toolkit.checks.reading.blocks import Block, find_blocks
from hall_toolkit.checks.reading.plain import LINK, URL, Plain, Span, outer_brackets, span_at

_LABEL_CELLS = 4
_END = re.compile(r"[。?][。?!]*+|!++(?= )|\n")
_CITATION = re.compile(
    rf"[ \n]*+(?:[-—–―]++ ?)?(?:(?:出典|ソース|参考|参照|引用元|引用|リンク|投稿|url)[0-9]? ?:? ?)?"
    rf"(?:(?:\((?=[^()]{{0,200}}{URL})[^()]{{1,200}}+\)|{LINK})[、,・/ ]*+){{1,20}}。?"
)
_GOES_ON = re.compile(
    r"さん|氏|様|に[よはも]|[はがのでもをと](?!ころで|ちろん|もあれ|なお)|から|より|いわく|曰く|[:「]"
)
_INTRODUCES = re.compile(r"投稿|告知|原文|ポスト|次の|以下|こう|引用|:\s*$")


@dataclass(eq=False)
class Sentence:
    start: int
    end: int
    block: Block
    urls: tuple[str, ...] = ()
    labels: tuple[Span, ...] = ()  # a cell's column header, then its row's other cells
    above: tuple[Span, ...] = ()  # nearest first
    whole: Span = field(init=False)  # for a cell, its row
    paragraph_start: int = field(init=False)

    def __post_init__(self) -> None:
        is_cell = bool(self.block.cells)
        self.whole = (self.block.start, self.block.end) if is_cell else (self.start, self.end)
        self.paragraph_start = self.start if is_cell else self.block.start


def sentences_of_post(plain: Plain) -> list[Sentence]:
    block = Block("paragraph", 0, len(plain.text), ())
    return [Sentence(start, end, block) for start, end in _split(plain.text, block)]


def sentences_of_markdown(plain: Plain) -> list[Sentence]:
    sentences: list[Sentence] = []
    spoken: dict[int, Span] = {}  # by block: the part that gives context to what stands under it
    of_item: dict[int, list[Sentence]] = {}
    row_names: list[Span] = []
    for block in find_blocks(plain):
        above = tuple(spoken[each.start] for each in block.above if each.start in spoken)
        urls = plain.urls_in(block.start, block.end)
        if block.cells:
            row_names = _row_names(plain.text, block, row_names)
            for i, cell in enumerate(block.cells):
                sentences.append(Sentence(*cell, block, urls, _labels(block, i, row_names), above))
            continue
        spans = [(block.start, block.end)] if block.kind == "quote" else list(_split(plain.text, block))
        shared = urls if block.kind == "item" else ()
        own = [Sentence(*span, block, plain.urls_in(*span) or shared, (), above) for span in spans]
        sentences += own
        if block.kind == "item":
            of_item[block.start] = own
        if urls and block.above and is_citation(plain.text, own[0]):  # `- 出典: …` under an item
            for sentence in of_item.pop(block.above[0].start, ()):
                sentence.urls = sentence.urls or urls
        spoken[block.start] = spans[-1] if spans and block.kind == "paragraph" else (block.start, block.end)
    _link_quotations(plain.text, sentences)
    return sentences


def is_citation(text: str, sentence: Sentence) -> bool:
    return bool(_CITATION.fullmatch(text, sentence.start, sentence.end))


def _row_names(text: str, row: Block, last: list[Span]) -> list[Span]:
    """Its first cells. 〃, or a blank at the start, stands for the cell above."""
    names = row.cells[:_LABEL_CELLS]
    for i, (start, end) in enumerate(names[: len(last)] if row.header else ()):
        if text[start:end].strip() in ("〃", "同上", *[""] * (i == 0)):
            names[i] = last[i]
    return names if row.header else []


def _labels(row: Block, column: int, names: list[Span]) -> tuple[Span, ...]:
    header = row.header.cells[column : column + 1] if row.header else []
    return (*header, *(cell for i, cell in enumerate(names) if i != column)) if header else ()


def _split(text: str, block: Block) -> Iterator[Span]:
    brackets, start = outer_brackets(text, block.start, block.end, "「『(["), block.start
    for stop in _END.finditer(text, block.start, block.end):
        if stop.start() < start or span_at(brackets, stop.start()):
            continue
        end = stop.end()
        if citation := _CITATION.match(text, end, block.end):
            is_closed = citation[0].rstrip().endswith((")", "。"))
            end = citation.end() if is_closed or not _GOES_ON.match(text, citation.end()) else end
        if text[start:end].strip():
            yield start, end
        start = end
    if start < block.end:
        yield start, block.end


def _link_quotations(text: str, sentences: list[Sentence]) -> None:
    """A block quotation's link may stand in any of its lines, under it, or in the line that leads into it."""
    first = 0
    for i, sentence in enumerate(sentences):
        after = sentences[i + 1] if i + 1 < len(sentences) else None
        if sentence.block.kind != "quote":
            first = i + 1
        elif sentence.urls or not after or after.block.kind != "quote" or "\n\n" in text[sentence.end : after.start]:
            urls = sentence.urls or (after.urls if after and is_citation(text, after) else ())
            before = sentences[first - 1] if first else None
            if not urls and before and before.block.kind != "quote" and not is_citation(text, before):
                urls = before.urls if _INTRODUCES.search(text[before.start : before.end]) else ()
            for line in sentences[first : i + 1]:
                line.urls = urls
            first = i + 1
