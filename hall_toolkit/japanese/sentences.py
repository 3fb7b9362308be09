"""Blocks, sentences and table cells, each with its links and its context; and whether one asserts a phrase."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from hall_toolkit.japanese.plain import LINK, URL, Plain, Span, outer_brackets, span_at
from hall_toolkit.japanese.rules import ANY_PHRASE, Rule

SENTENCE_END = re.compile(r"[。!?\n]")

_DEEPEST = 6
_BOLD_LEVEL = 7
_MARKDOWN_LINE = re.compile(r"^(?P<indent>[ \t]*+)(?P<rest>.*)", re.MULTILINE)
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
_LABEL_CELLS = 4
_END = re.compile(r"[。?][。?!]*+|!++(?= )|\n")
_CITATION = re.compile(
    rf"[ \n]{{0,80}}+(?:[-—–―]++ ?)?(?:(?:出典|ソース|参考|参照|引用元|引用|リンク|投稿|url)[0-9]? ?:? ?)?"
    rf"(?:(?:\((?=[^()]{{0,200}}{URL})[^()]{{1,200}}+\)|{LINK})[、,・/ ]*+){{1,20}}。?"
)
_GOES_ON = re.compile(
    r"さん|氏|様|に[よはも]|[はがのでもをと](?!ころで|ちろん|もあれ|なお)|から|より|いわく|曰く|[:「]"
)
_INTRODUCES = re.compile(r"投稿|告知|原文|ポスト|次の|以下|こう|引用|:\s*$")

_REACH = 90
_ASIDE = re.compile(rf"\([^()]*+\)|{LINK}|[\]」』 ]")
_CLAUSE_END = re.compile(
    r"(?:[すたんるい]が|けれど|けど|ものの|ので(?!しょ|す|は)|ため|一方|に対し)|(?:あり|おり|ており)(?!ませ|得|え)"
    r"|(?<![はもを人名台枚円番分時」0-9])(?<!について)(?<!として)、|(?<=[人名台枚円番分半%0-9])で(?![はもあしすの])|。"
)
_REPORTED_AFTER = re.compile(
    "との|(?<!こ)とい[うっ][^、。]{0,8}?(?:投稿|声|噂|うわさ|報告|話|情報|見方|意見|感想|書き込み|ポスト|指摘|推測"
    "|予想|主張|内容|もの)|と[はも]?、?[^、。]{0,20}?(?:投稿|報告|ポスト|コメント|発言|主張|推測|予想|指摘|紹介|評"
    "|説明|記載|噂)(?:し|され|する|が|。|$)|と[はも]?(?:書|述べ|して(?:い|お)|され|する|話"
    "|言(?:[わい]|っ(?!て[いよ良]い|ても))|語|伝え|つぶや|呟|あり|記|見て|みて|見る|みる|見立|感じ|振り返|推し)"
    "|と、?@|と(?:いう|いいます)(?:。|$)|[だたるい]そう|らしい|らしく|噂|うわさ|伝聞|^説"
    "|[だたるい]って(?:さ|よ|。|$)|(?:投稿|声|報告|書き込み|ポスト|言及|感想)(?:[がもはをで]|[あ有]り|$|。)"
    "|(?:投稿者|本人|個人)の|を(?:指摘|報告|投稿|主張|推測|予想|示唆し|伝え|挙げ|疑っ)|(?:という|って)(?:人|客)|目撃"
    "|情報[がも]あ"
)
_REPORTED_BEFORE = re.compile(
    r"によ(?:ると|れば|りますと)|いわく|曰く|(?:投稿|ポスト|要約|報告)(?:で[はも]|には|:|内容)|噂|うわさ|伝聞"
    r"|の声|の(?:見立て|話)では|@\w++[^、。@(]{0,4}(?:\([^()]{0,20}\))? ?:"
)
_OWN_VOICE = re.compile(r"[すた]が、|実際[には]|つまり|したがって|ので、|(?:おり|あり|で)、(?=[^、]*[稿声告]も)")


@dataclass
class Block:
    kind: Literal["heading", "paragraph", "item", "header", "row", "quote"]
    start: int
    end: int
    above: tuple["Block", ...]  # nearest first: its parent items, the line that leads into it, its headings
    header: "Block | None" = None  # a row's
    cells: list[Span] = field(default_factory=list)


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
    for block in _Splitter(plain).blocks:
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
        name = text[start:end].strip()
        if name in ("〃", "同上") or (i == 0 and not name):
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


class _Splitter:
    def __init__(self, plain: Plain) -> None:
        self.blocks: list[Block] = []
        self._text = plain.text
        self._headings: dict[int, Block] = {}
        self._items: dict[int, Block] = {}  # by indent
        self._lead_in: Block | None = None
        self._open: Block | None = None  # what the next line may continue
        ends = [plain.span(*each.span())[0] for each in re.finditer("\n", plain.text)]
        for line, start, end in zip(_MARKDOWN_LINE.finditer(plain.text), [-1, *ends], [*ends, None], strict=True):
            self._read(line, plain.original[start + 1 : end])

    def _read(self, line: re.Match[str], original: str) -> None:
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


class Stance:
    """Of the phrase at `start:end`."""

    def __init__(self, text: str, start: int, end: int, sentence: Sentence) -> None:
        self.before = text[max(sentence.start, start - _REACH) : start]
        self._as_written = text[end : min(sentence.end, end + 2 * _REACH)].lstrip("」』")
        self.after = _ASIDE.sub("", self._as_written)[:_REACH].strip()
        stop = _CLAUSE_END.search(f"{text[end - 1]}{self.after}", 1)
        self.clause = self.after[: stop.start()] if stop else self.after

    @cached_property
    def rule(self) -> Rule | None:
        """The one by which it is not asserted."""
        places = {"before": self.before, "after": self.after, "clause": self.clause, "question": self._as_written}
        for rule in ANY_PHRASE:
            found = rule.find(places[rule.where])
            if found and (rule.where != "question" or len(found[0].strip("。」\n ")) <= len(self.clause)):
                return rule
        return None

    @property
    def is_denied(self) -> bool:
        return self.rule is not None and (self.rule.sense, self.rule.where) == ("denied", "after")

    @property
    def is_asserted(self) -> bool:
        return self.rule is None

    @property
    def is_reported(self) -> bool:
        """Given as someone's word."""
        after, before = _OWN_VOICE.split(self.after)[0], _OWN_VOICE.split(self.before)[-1]
        return bool(_REPORTED_AFTER.search(after) or _REPORTED_BEFORE.search(before))
