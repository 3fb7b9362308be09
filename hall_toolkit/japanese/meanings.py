"""The hall and the day that a phrase is about."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import tee
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from hall_toolkit.japanese.days import Days, DayWord, shifted
from hall_toolkit.japanese.mentions import PASSED_OVER
from hall_toolkit.japanese.plain import BLANK, URL, Span, span_at
from hall_toolkit.japanese.rules import DRAW
from hall_toolkit.japanese.sentences import SENTENCE_END, Block, Sentence
from hall_toolkit.japanese.subjects import IN_TURN

if TYPE_CHECKING:
    from hall_toolkit.japanese.document import Document

T = TypeVar("T")
Halls = frozenset[str]

ELSEWHERE = "(elsewhere)"  # in place of a slug: another branch or chain
_ANY_HALL = "(any)"

_LOOK_BACK = 12
_AND = re.compile(r"店? ?(?:[と・や、,/&]|および|及び|または|vs\.?) ?")
_ITS_FIGURE = rf"(?:[の( )、約0-9,.万千人名台枚円%\[\]{URL}{BLANK}]|抽選|人数|一般|並び|新台|朝|@[a-z0-9_]++){{0,40}}?"
_COMPARED = re.compile(
    rf"店?{_ITS_FIGURE}(?:より(?![ 。!]*\Z)|[にと]比|比|を[^、。]{{0,4}}?(?:[上下]回|[超越]え|抜[いきく]|抑え|しの|凌)"
    "|に[次続]|に引き続|の(?:告知|予告|案内|予想)の?(?:[どと]おり|通り)|と(?:ほぼ)?(?:同|違|異な|並[びぶん])|に対"
    "|との差|の約?[0-9.]+倍|の半|ほど(?:では|の|に|多)|以来|以外|を除|に[はも]?(?:及ば|届か)"
    r"|から(?=[^。]{0,16}?(?:増(?!台)|減(?!台)|伸び|倍|[人名台]\)?(?:[にへ]|まで))))"
)
_TOUCHED_ON = re.compile(
    "の?(?:(?<!明日)から|以上|並み|[とに](?:引き続|は|迷)|の(?:倍|[0-9]+分|リベンジ|負け|反省)|通り|どおり|のよう)"
    "|も[来行]|(?<=日)(?:じゃ|で[はも])な"
)
_TO_A_FOLLOWING_NAME = re.compile(
    "(?:の|だった|であった|を(?:集めた|記録した|数えた)|となった|に達した|が(?:並んだ|集まった|参加した))"
    "(?:の[はが]、?)?|[^、。]{0,10}?の[はが]、?"
)
_IS_OF = re.compile("(?:[^。0-9]{1,20}[こそ]れ)?は、?")
_ITS_NUMBER = re.compile("店?の(?:数字|人数|話|もの|分)(?:で(?![はも])|だ)")
_ENDS_A_LINE = re.compile(r"店? *+(?:\n|\Z)")  # a list that gives the figures first
_ENDS_A_NOTE = re.compile(r"店?(?:分|朝|の抽選)?[)、,]")
_ENDS_A_CLAUSE = re.compile("店?(?:[、。]|で[すし、]|だ|の(?:抽選)?人数)")
_OPENS_A_PHRASE = re.compile(rf"{URL}?(?:[はのがでも:]|に[はも])")
_OPENS_A_CLAUSE = re.compile("[がで]?[はも]|につい")

_NO_HALL_IN_PARTICULAR = re.compile(
    "(?<![0-9])[2-9二三両各全]店舗?+(?!(?:の?中|のうち)?で?は?(?:最|一番|唯一|トップ))|[他別]の?(?:店|ホール)"
    "|もう[1一]店|[前後]者|全体では|(?:秋葉原|エリア)全体|(?:いずれ|どちら|ど[れこ]|どの店)も"
)
_ONLY_MEANT = (  # and then did otherwise
    "[にへで]?(?:(?:の|[一-龥]{1,2}[くつぶる]|向かう|する)(?:つもり|予定|はず)(?:が|だった|でした|やった)"
    "|[一-龥]{1,2}[ことぼ]うと(?:思った|した)(?:が|けど|のに))"
)
_NOT_VISITED = re.compile(
    rf"店?(?:{PASSED_OVER}|{_ONLY_MEANT}|の?(?P<next_door>隣|となり|向かい|近く|裏|横)|前の[^列並行])"
)
_BESIDE = re.compile(r"様?[ …・.:→←=@#-]{0,4}")
_DESCRIBES = re.compile(r"[^ 、。!?\n0-9]{0,10}[ただるよ]")  # 900人が抽選を受けたアイランド
_SIGNS = re.compile(r"(?>(?:店|さん)?)(?![にへはもとの]|なら|行)|(?:さん)?(?:にて|にお邪魔|の(?:抽選|並び|朝|話))")
_ALONE_ON_ITS_LINE = re.compile(r"[^\n\w]*\w{0,8}[^\n\w]*\n")
_REACH = 30
_LABEL = "(?:朝の|抽選|人数|並び|参加者|開店|閉店|新台)*+[はがもで、 ]*+"
_EACH = re.compile(
    r"(?:(?P<count>(?<![0-9])[2-9]|両)(?:店舗?|ホール)(?:とも|[はが]?(?:いずれも|すべて|全て))|どちらの?店?も|いずれも"
    rf"|ともに?|共に|揃って|そろって)(?={_LABEL}\Z)"
)
_TO_THE_LIST = re.compile(f"店?の?{_LABEL}")

_WHEN = r"[) の、]{0,2}(?:夜|朝|夕方|昼|深夜|午[前後]|[0-9:時分半]|[ごこ]ろ|頃|付け?| ){0,12}"
_POSTED = "(?:投稿|告知|ポスト|発表|案内|予告|報告|お知らせ)"
_POSTING_DAY = re.compile(
    rf"{_WHEN}(?:の?(?:公式の?)?{_POSTED}|(?:に|のうちに|の?時点で|(?<=[夜朝方時分0-9])[、 ])[^。]{{0,60}}?{_POSTED})"
)
_MOVES_ON = re.compile("けど|ので|から|のに|[すた]が|[ぁ-ねば-ん][。!\n]")
_CARRIES_ON = re.compile(
    rf"{DRAW}|並び|人数|話|件|結果|まとめ|再掲|思い出|記録|データ|振り返|(?:行っ|来|打っ)た|\A[の分は)】(:、 ]*\Z"
)
_DATES_THE_LAST = re.compile(r"(?:の(?:話|こと|数字|人数|分|データ|記録)|\)|です|ね|な\b|だけど)")  # これ昨日の話
_OF_THE_LAST = re.compile(r"(?:それ[、は]?|たのは?|[ただ])\Z")
_PICKS_A_DAY = re.compile("[^、。\n]{0,8}(?<![こそあ])[たるの]日[はがも]")  # 1,000人を超えた日は…
_BEGINS = re.compile(r"\)? ?(?:から|より|~|に?(?:導入|稼働|入替|オープン|開催|実施|予定))")
_IN_A_SENTENCE = re.compile("[)】]?(?:[はにもで~]|から|まで|以[来降]|より)")
_OF_A_NOTICE = re.compile(f"{_POSTED}|予定|伝え|知らせ|との|として|明日|翌|あす")
_HAS_HAPPENED = re.compile(r"た(?:\([^()]*\))?。")


class Meaning(NamedTuple):
    halls: Halls | None = None  # any of these; None when the text does not say
    days: Days | None = None
    is_posting_day: bool = False  # 24日の投稿では…
    is_event_day: bool = False  # 24日の抽選は…
    names_hall: bool = False  # in its own sentence
    names_day: bool = False
    has_own_hall: bool = False  # named for this figure, and not for one before it
    each_hall: Halls = frozenset()  # all of these, not any
    each_day: tuple[Days, ...] = ()
    is_dated: bool = False  # some word of a day bears on it, if only a vague one
    is_certain: bool = False  # of a post: one sure hall, and no doubt about the day


@dataclass
class Anchor(Generic[T]):
    start: int
    end: int
    members: list[T]  # more than one in `アイランドとエスパス`
    until: int | None = None  # a name in a comparison or in brackets speaks only this far


DayAnchor = Anchor[DayWord]
Dated = tuple[Days, bool]  # with whether it is certain


class _Anchors(Generic[T]):
    """Which of the halls or days that a text names is meant at a given place."""

    def __init__(self, document: "Document", named: Iterable[tuple[int, int, T]]) -> None:
        self._text, self._is_post = document.text, document.is_post
        self._all: list[Anchor[T]] = []
        for start, end, value in named:
            last = self._all[-1] if self._all else None
            if last and len(last.members) < _LOOK_BACK and _AND.fullmatch(self._text, last.end, start):
                last.end, last.members = end, [*last.members, value]
            else:
                self._all.append(Anchor(start, end, [value]))
        for anchor in self._all:
            anchor.until = self._reach(anchor, document.asides)
        self._starts = [each.start for each in self._all]
        self._names_follow = False  # as in `620人 エスパス、1480人 アイランド`
        counts = (each for each in document.figures if each.unit != "bare" or each.value >= 100)
        self._figure_starts = [each.start for each in counts if each.unit != "time"]

    def between(self, start: int, end: int) -> list[Anchor[T]]:
        """The last few."""
        last = bisect_left(self._starts, end)
        return self._all[max(bisect_left(self._starts, start), last - _LOOK_BACK) : last]

    def listed_before(self, position: int) -> list[T]:
        """`アイランドとエスパスは`, just before it."""
        for anchor in self.between(position - _REACH, position)[-2:]:
            if len(anchor.members) > 1 and _TO_THE_LIST.fullmatch(self._text, anchor.end, position):
                return anchor.members
        return []

    def _after(self, position: int) -> list[Anchor[T]]:
        """The next few."""
        first = bisect_left(self._starts, position)
        return self._all[first : first + _LOOK_BACK]

    def _next_in(self, sentence: Sentence, position: int) -> Anchor[T] | None:
        return next((each for each in self._after(position)[:1] if each.start < sentence.end), None)

    def _meant(self, span: Span, sentence: Sentence) -> Iterator[list[Anchor[T]]]:
        """The candidates for what stands at `span`, nearest first. A heading or a cell may name several at once."""
        start, end = span
        if (following := self._next_in(sentence, end)) and self._is_attached(following, end):
            yield [following]
        for anchor in reversed(self.between(sentence.paragraph_start, start)):
            if anchor.until is None or start < anchor.until:
                yield [anchor]
        for first, last in (*sentence.labels, *sentence.above):  # one in brackets speaks only if there is no other
            found = [each for each in self._after(first) if each.start < last]
            unbounded = [each for each in found if each.until is None]
            if found := unbounded or [each for each in found if not _COMPARED.match(self._text, each.end)]:
                yield found

    def _members(self, anchors: list[Anchor[T]], span: Span) -> list[T]:
        """All of them; but after それぞれ, the one whose turn it is."""
        members, start = [member for anchor in anchors for member in anchor.members], span[0]
        if len(anchors) == 1 < len(members) and IN_TURN.search(self._text, max(anchors[0].end, start - 40), start):
            turn = self._count_figures(anchors[0].end, start)
            if self._count_figures(anchors[0].end, self._text.find("。", start, start + 80)) == len(members):
                return members[turn : turn + 1]
        return members

    def _named_later(self, span: Span, sentence: Sentence) -> Anchor[T] | None:
        """`最多は1,480人で、アイランドでした`: a name after the figure, with no figure of its own."""
        later = self._next_in(sentence, span[1])
        if not later or later.until is not None or _OPENS_A_CLAUSE.match(self._text, later.end):
            return None
        return None if self._count_figures(later.end, sentence.end) else later

    def _had_its_figure(self, anchor: Anchor[T], sentence: Sentence) -> bool:
        return self._count_figures(anchor.end, sentence.start) > 0

    def _count_figures(self, start: int, end: int) -> int:
        return bisect_left(self._figure_starts, end) - bisect_left(self._figure_starts, start)

    def _is_attached(self, anchor: Anchor[T], end: int) -> bool:
        """`1,480人のアイランド`, `1,480人（アイランド）`, `1,480人は前日の数字です`."""
        gap = self._text[end : min(anchor.start, end + 4)]
        if gap == "が" or gap.strip() == "(":
            return bool((_ENDS_A_CLAUSE if gap == "が" else _ENDS_A_NOTE).match(self._text, anchor.end))
        if self._names_follow:
            return bool(_BESIDE.fullmatch(self._text, end, anchor.start))
        if gap == " " and not self._is_post:
            return bool(_ENDS_A_LINE.match(self._text, anchor.end))
        if _IS_OF.fullmatch(self._text, end, anchor.start) and _ITS_NUMBER.match(self._text, anchor.end):
            return True
        return bool(_TO_A_FOLLOWING_NAME.fullmatch(self._text, end, anchor.start))

    def _reach(self, anchor: Anchor[T], asides: Sequence[Span]) -> int | None:
        text = self._text
        if around := span_at(asides, anchor.start):
            start, end = around
            is_subject = text[start] == "[" and _OPENS_A_PHRASE.match(text, end)
            opens_line = text[max(0, start - 2) : start].strip(" -|")[-1:] in ("", "\n", "。")
            is_only_a_name = end - start <= anchor.end - anchor.start + 3
            is_a_note = self._is_post and not re.search("[0-9]", text[anchor.end : min(end, anchor.end + 40)])
            is_a_note = is_a_note and not re.search(r"[0-9][人名]様?.?\Z", text[max(0, start - 4) : start])
            if not is_a_note and not (is_only_a_name and (is_subject or opens_line)):
                return end
        compared = _COMPARED.match(text, anchor.end)
        if self._is_post and not (isinstance(word := anchor.members[0], DayWord) and word.is_written):
            compared = compared or _TOUCHED_ON.match(text, anchor.end)
        return compared.end() if compared else None


class _HallAnchors(_Anchors[str]):
    def __init__(self, document: "Document") -> None:
        names = {each.start: (each.end, each.hall.slug if each.hall else ELSEWHERE) for each in document.mentions}
        vague = {each.start(): (each.end(), _ANY_HALL) for each in _NO_HALL_IN_PARTICULAR.finditer(document.text)}
        named = vague | names if document.is_post else names | vague
        super().__init__(document, ((start, *named[start]) for start in sorted(named)))
        self._halls, self._own = document.halls, document.own_hall
        self._unsure = {each.start for each in document.mentions if not each.is_sure}
        self.named = frozenset(slug for _, slug in named.values()) - {_ANY_HALL}
        people = [each for each in document.figures if each.unit == "people"]
        if self._is_post and people and named and self._starts[0] > people[0].start:
            gaps, starts = (_BESIDE.match(self._text, each.end) for each in people), set(self._starts)
            self._names_follow = all(gap and gap.end() in starts for gap in gaps)

    def at(self, span: Span, sentence: Sentence, is_a_head_count: bool) -> Meaning:
        nearest = next(self._meant(span, sentence), [])
        slugs = set(self._members(nearest, span))
        is_own = bool(nearest) and sentence.whole[0] <= nearest[0].start < sentence.whole[1]
        is_settled = self._is_post and (nearest or self._own)
        if not is_own and not is_settled and (later := self._named_later(span, sentence)):
            slugs.update(later.members)
        if ELSEWHERE in slugs and nearest:
            since = self._text[max(nearest[0].end, span[0] - 12) : span[0]]
            is_a_heading = _ALONE_ON_ITS_LINE.match(self._text, nearest[0].end, nearest[0].end + 20)
            is_left = not is_own and self._had_its_figure(nearest[0], sentence) and not is_a_heading
            if is_left or nearest[0].start in self._unsure:
                slugs |= self.named if self._is_post else {_ANY_HALL}
            if any(f"{area}店" in since for hall in self._halls for area in hall.area):
                slugs.add(_ANY_HALL)  # 歌舞伎町店は2,100人、秋葉原店は386人
        is_at_hand = is_own and not self._count_figures(nearest[0].end, span[0])
        halls = None if _ANY_HALL in slugs else frozenset(slugs) or None
        meaning = Meaning(halls, names_hall=is_own, has_own_hall=bool(halls and (is_at_hand or sentence.labels)))
        return self._in_a_post(meaning, nearest, span, is_a_head_count) if self._is_post else meaning

    def each(self, word: re.Match[str], sentence: Sentence) -> Halls:
        """Those listed before いずれも; or its paragraph's, or else all of ours, if they are as many as it says."""
        ours = frozenset(hall.slug for hall in self._halls)
        if listed := ours.intersection(self.listed_before(word.start())):
            return listed
        named = ours & {slug for each in self.between(sentence.paragraph_start, word.start()) for slug in each.members}
        if word["count"]:
            count = int(word["count"].replace("両", "2"))
            return next((each for each in (named, ours) if len(each) == count), frozenset())
        is_of_two = word[0].startswith("どちら") and word.start() == sentence.start and len(named) == 2
        return named if is_of_two else frozenset()

    def _in_a_post(self, meaning: Meaning, nearest: list[Anchor[str]], span: Span, is_a_head_count: bool) -> Meaning:
        if not nearest and self._own:
            return meaning._replace(halls=frozenset([self._own.slug]), is_certain=True)
        if not (anchor := nearest[0] if nearest else self._signature(span)):
            return meaning
        if passed := _NOT_VISITED.match(self._text, anchor.end):
            is_next_door = passed["next_door"] and is_a_head_count
            return meaning._replace(halls=frozenset([ELSEWHERE])) if is_next_door else meaning
        halls = meaning.halls if nearest else frozenset(anchor.members)
        return meaning._replace(halls=halls, is_certain=len(halls or ()) == 1 and anchor.start not in self._unsure)

    def _signature(self, span: Span) -> Anchor[str] | None:
        """A hall named afterwards as the whole post's subject: `抽選1480人でした #アイランド秋葉原`."""
        for later in self._after(span[1]):
            if _DESCRIBES.fullmatch(self._text, span[1], later.start):
                return later
            if later.until is None:
                return later if len(self.named) == 1 and _SIGNS.match(self._text, later.end) else None
        return None


class _DayAnchors(_Anchors[DayWord]):
    def __init__(self, document: "Document", halls: _HallAnchors) -> None:
        words = document.day_words
        super().__init__(document, ((each.start, each.end, each) for each in words))
        self._halls, self._today = halls, document.today
        heading = words[0].days if words and is_its_heading(self._text, words[0]) else None
        self._home = heading or frozenset([self._today])  # the day that a post returns to
        self._first_date = next((word.days for word in words if word.is_written), None)

    def at(self, span: Span, sentence: Sentence, meaning: Meaning, is_a_head_count: bool) -> Meaning:
        days, anchor = self._days_at(span, sentence, is_a_head_count) if self._all else (None, None)
        if not anchor:
            return meaning
        if days and self._is_post:
            days, is_certain = self._in_a_post(days, anchor, span, sentence, is_a_head_count)
            meaning = meaning._replace(is_certain=meaning.is_certain and is_certain)
        is_own = sentence.whole[0] <= anchor.start < sentence.whole[1]
        is_posting_day = self._is_posting_day(anchor, sentence.block)
        if is_posting_day and not is_own and not self._is_post and anchor.start >= sentence.paragraph_start:
            return meaning  # an earlier sentence's source dates nothing here
        if _PICKS_A_DAY.match(self._text, span[1]) and anchor.start < span[1]:
            days = None
        is_event_day = is_own and self._text.startswith(("の", "は"), anchor.end)
        words = self._text[max(sentence.start, span[0] - 80) : min(sentence.end, span[1] + 80)]
        is_stated = (is_own or bool(_HAS_HAPPENED.search(words))) and not _OF_A_NOTICE.search(words)
        is_event_day = not is_posting_day and (is_event_day or is_stated)
        meaning = meaning._replace(days=days, names_day=is_own and bool(days), is_dated=True)
        return meaning._replace(is_posting_day=is_posting_day, is_event_day=is_event_day)

    def _is_posting_day(self, anchor: DayAnchor, row: Block) -> bool:
        columns = zip(row.cells[:8], row.header.cells if row.header else (), strict=False)
        headers = (header for (start, end), header in columns if start <= anchor.start < end)
        is_in_its_column = any("投稿" in self._text[start : min(end, start + 40)] for start, end in headers)
        return is_in_its_column or bool(_POSTING_DAY.match(self._text, anchor.end))

    def _days_at(self, span: Span, sentence: Sentence, is_a_head_count: bool) -> tuple[Days | None, DayAnchor | None]:
        candidates, is_post = self._meant(span, sentence), self._is_post
        nearest = (self._dated_afterwards(span) if is_a_head_count else []) or next(candidates, [])
        words = list(self._members(nearest, span))
        is_own = bool(nearest) and nearest[0].start >= sentence.start
        later = None if is_own or is_a_head_count else self._named_later(span, sentence)
        if is_post and not (nearest or later or is_a_head_count):  # a notice may give its day last
            begun = (each for each in self._after(span[1])[:1] if _BEGINS.match(self._text, each.end))
            later = next(begun, None)
        if later and (nearest or is_post or later.members[0].is_written):
            words += later.members
        if nearest and not is_own and self._was_an_aside(nearest[0], sentence):
            candidates, earlier = tee(candidates)
            words += (word for anchor in next(earlier, []) for word in anchor.members if word.days)
        anchor, days = nearest[0] if nearest else later if words else None, set[date]()
        for word in words:
            named = word.days if word.shift is None else shifted(self._counted_from(candidates), word.shift)
            if not named:
                return None, anchor
            days |= named
        if is_post and later and not nearest:  # a post's last words may look ahead
            days.add(self._today)
        return frozenset(days) or None, anchor

    def _in_a_post(self, days: Days, anchor: DayAnchor, span: Span, sentence: Sentence, is_people: bool) -> Dated:
        """A post soon returns to its own day: `昨日は負けた。抽選386人`. A heading or a notice keeps to its day."""
        word, either = anchor.members[-1], (days | {self._today}, False)
        is_own, had_its_figure = anchor.start >= sentence.start, self._had_its_figure(anchor, sentence)
        if self._today in days or anchor.start >= span[1]:
            is_a_habit = word.kind == "digit" and self._text.startswith("は", anchor.end)
            return days, len(anchor.members) == 1 and not is_a_habit
        if word.is_written and _heads_its_line(self._text, word):
            return days, True
        last = min(span[0], anchor.end + 80)
        turn = _MOVES_ON.search(self._text, anchor.end + 1, last)
        if not is_people:
            is_over = (turn and is_own) if max(days) > self._today else (turn or had_its_figure)
            return either if is_over or word.kind == "holiday" else (days, True)
        stop = None if is_own else SENTENCE_END.search(self._text, anchor.end, last)
        if stop and had_its_figure:
            return either
        if is_own:
            return either if turn and not self._is_of_a_hall(anchor.end, turn.start()) else (days, True)
        if not stop or self._is_of_a_hall(anchor.end, stop.start()):
            is_left = turn and stop and turn.end() < stop.start() and not self._is_of_a_hall(anchor.end, turn.start())
            return either if is_left else (days, True)
        is_a_notice = max(days) > self._today and not self._is_of_a_hall(max(stop.end(), span[0] - 40), span[0])
        return either if is_a_notice else (self._home, True)

    def _is_of_a_hall(self, start: int, end: int) -> bool:
        return bool(_CARRIES_ON.search(self._text[start:end]) or self._halls.between(start, end))

    def _dated_afterwards(self, span: Span) -> list[DayAnchor]:
        """`抽選1480人。あ、これ昨日の話ね`."""
        for anchor in self._after(span[1])[:2]:
            is_next = anchor.start - span[1] < 60 and not self._count_figures(span[1], anchor.end + 12)
            is_of_it = _OF_THE_LAST.search(self._text, span[1], anchor.start) and anchor.until is None
            is_another = self._today not in (anchor.members[0].days or [self._today])
            if is_next and is_another and (is_of_it or _DATES_THE_LAST.match(self._text, anchor.end)):
                return [anchor]
        return []

    def _was_an_aside(self, anchor: DayAnchor, sentence: Sentence) -> bool:
        """After `前日は370人だった。`, an answer may go back to the day that it was about."""
        is_in_the_paragraph = not self._is_post and anchor.start >= sentence.paragraph_start
        is_the_day_before = self._text.startswith(("前日", "前の日"), anchor.start)
        return is_in_the_paragraph and is_the_day_before and self._had_its_figure(anchor, sentence)

    def _counted_from(self, candidates: Iterator[list[DayAnchor]]) -> Days:
        """前日 is the day before the one last named, or before the one that the whole text is about."""
        words = (word for anchors in candidates for anchor in anchors for word in anchor.members)
        last = next((word.days for word in words if word.days), frozenset())
        return last | (self._first_date or {self._today})


class Meanings:
    def __init__(self, document: "Document") -> None:
        self._text, self._is_post, self._halls = document.text, document.is_post, _HallAnchors(document)
        self._days, self.all_halls = _DayAnchors(document, self._halls), self._halls.named

    def at(self, span: Span, sentence: Sentence, *, is_a_head_count: bool = False) -> Meaning:
        meaning = self._halls.at(span, sentence, is_a_head_count)
        meaning = self._days.at(span, sentence, meaning, is_a_head_count and self._is_post)
        word = None if self._is_post else _EACH.search(self._text, max(sentence.start, span[0] - _REACH), span[0])
        if not word:
            return meaning
        each_day = tuple(each.days for each in self._days.listed_before(word.start()) if each.days)
        return meaning._replace(each_hall=self._halls.each(word, sentence), each_day=each_day)


def is_its_heading(text: str, word: DayWord) -> bool:
    """Whether a date heads the whole post."""
    return word.kind in ("date", "day") and text.count("\n", 0, word.start) < 2 and _heads_its_line(text, word)


def _heads_its_line(text: str, word: DayWord) -> bool:
    """`7/14 アイランド秋葉原` is a heading, and `7/14は休みでした` is not."""
    before = text[max(0, word.start - 30) : word.start].rpartition("\n")[2]
    return not re.search("[ぁ-ん][^/】]*$", before) and not _IN_A_SENTENCE.match(text, word.end, word.end + 3)
