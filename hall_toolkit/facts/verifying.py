"""Holds a proposed fact against its post, and works out its day. No I/O, and no model."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal, cast, get_args

from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.core.plain_text import one_line
from hall_toolkit.core.results import text_at
from hall_toolkit.core.shapes import FactKind, FactStatus
from hall_toolkit.facts.merging import MAX_SPAN_DAYS
from hall_toolkit.facts.proposals import MAX_WORDS, PostToRead
from hall_toolkit.japanese import read
from hall_toolkit.japanese.days import NamedDay
from hall_toolkit.japanese.folding import fold_width
from hall_toolkit.japanese.mentions import DISTRICTS, Mention, find_mentions, hall_parts
from hall_toolkit.japanese.quoting import find_quotation

Place = tuple[int, int]
Days = tuple[date, date]
_DAY_BEGINS_AT = 8  # o'clock; what is reported earlier happened the day before
_PIECE = 300  # characters
_MOST_PLACES = 20  # tried for the same words in one post


@dataclass(frozen=True)
class StatedFact:
    """What one post says. Its words are cut from the post, and not taken from the model."""

    hall: Hall
    day: date
    until: date | None
    kind: FactKind
    status: FactStatus
    name: str | None
    value: str | None
    quote: str


@dataclass(frozen=True)
class Dropped:
    rule: Literal["form", "forecast", "quotation", "words", "denial", "hall", "date"]


def verify(proposal: object, post: PostToRead, halls: HallList) -> StatedFact | Dropped:
    """`proposal` may have any shape."""
    kind, status = text_at(proposal, "kind"), text_at(proposal, "status")
    if status == "forecast":
        return Dropped("forecast")
    if kind not in get_args(FactKind) or status not in get_args(FactStatus):
        return Dropped("form")
    if not (hall := next((each for each in halls if each.slug == text_at(proposal, "hall")), None)):
        return Dropped("hall")
    dated, name, value = (text_at(proposal, key).strip() for key in ("date", "name", "value"))
    dates = _places(dated, post.text) if dated else None
    claim = _Proposal(hall, cast(FactKind, kind), cast(FactStatus, status), dates, name, value)
    layout = _layout_of(post, halls)
    outcome: StatedFact | Dropped = Dropped("quotation")
    for quote in _places(text_at(proposal, "quote"), post.text):  # a list may say the same of several halls
        if isinstance(outcome := layout.verify(claim, quote), StatedFact):
            break
    return outcome


@dataclass(frozen=True)
class _Proposal:
    hall: Hall
    kind: FactKind
    status: FactStatus
    dates: list[Place] | None  # where its date's words stand; None if it gives none
    name: str
    value: str

    @property
    def is_past(self) -> bool:
        return self.status == "reported" or self.kind == "result"


def _places(words: str, text: str, offset: int = 0) -> list[Place]:
    """A long post is searched in overlapping pieces, since each search takes time for all the text it is given."""
    places: list[Place] = []
    step = max(_PIECE, 2 * len(words))
    for first in range(0, len(text), step):
        piece, at = text[first : first + 2 * step], 0
        while len(places) < _MOST_PLACES and (place := find_quotation(words, piece, at)) and place[0] < step:
            places.append((offset + first + place[0], offset + first + place[1]))
            at = place[0] + 1
    return places


def _overlap(first: Place, second: Place) -> bool:
    return first[0] < second[1] and second[0] < first[1]


_DIGITS = re.compile("(?<![^\\W0-9])[0-9]+/[0-9]+|[0-9]{2,}")  # in a date or a share too, which are no one figure
_ENDS_A_NAME = re.compile(r"\d{1,2}(?![\d,，:：/／%％]|[^\Wがはのもをで])")  # 番長4 is not 番長
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]*|(?<![a-z0-9-])[a-z0-9-]+\.(?:com?|net|org|jp|io|me|ly)(?![a-z0-9])")


class _Layout:
    """Where a post's halls, days, figures and addresses stand."""

    def __init__(self, post: PostToRead, halls: HallList) -> None:
        self._post, self._halls, self._text, self._today = post, halls, post.text, post.posted_at.date()
        document, folded = read(post.text, halls, self._today, post.author), fold_width(post.text)
        self._days, figures = document.named_days, list(zip(document.figures, document.figure_spans, strict=True))
        self._signed = [(span, figure.value, figure.sign) for figure, span in figures if figure.sign]
        self._numbers = [*document.figure_spans, *(folded.span(*each.span()) for each in _DIGITS.finditer(folded.text))]
        self._parts, self._mentions = (find(post.text, halls, post.author) for find in (hall_parts, find_mentions))
        self._addresses = [folded.span(*match.span()) for match in _ADDRESS.finditer(folded.text)]

    def verify(self, claim: _Proposal, quote: Place) -> StatedFact | Dropped:
        name, value = (next(self._whole(words, quote), None) for words in (claim.name, claim.value))
        if (claim.name and not name) or (claim.value and not value):
            return Dropped("words")
        if name and _ENDS_A_NAME.match(self._text, name[1]) and not (value and value[0] <= name[1] < value[1]):
            return Dropped("words")
        places = [each for each in (name, value) if each] or [quote]
        is_cancelled = claim.status == "cancelled"
        is_signed = is_cancelled and name and not value and self._is_signature(name)
        if not _agrees(self._text, [quote] if is_signed else places, is_cancelled=is_cancelled):
            return Dropped("denial")
        if (at := self._place_for(claim.hall, quote, places)) is None:
            return Dropped("hall")
        days = self._days_of(claim, at)
        if at > min(places)[0] and days and days not in self._list_days(claim, at):
            days = None
        if not days or (days[1] - days[0]).days >= MAX_SPAN_DAYS:
            return Dropped("date")
        if claim.is_past and days[claim.kind == "result"] > self._today:
            return Dropped("forecast")
        until = days[1] if days[1] > days[0] else None
        name_words, value_words = (one_line(self._text[slice(*each)]) if each else None for each in (name, value))
        quoted = self._text[slice(*quote)]
        return StatedFact(claim.hall, days[0], until, claim.kind, claim.status, name_words, value_words, quoted)

    def _whole(self, words: str, quote: Place) -> Iterator[Place]:
        """Where a name or a value stands in the quotation, with no digit or sign cut off."""
        for start, end in _places(words, self._text[slice(*quote)], quote[0]):
            is_cut = any(first < edge < last for first, last in self._numbers for edge in (start, end))
            is_cut = is_cut or self._loses_a_sign((start, end))
            is_address = any(_overlap((start, end), address) for address in self._addresses)
            if not (is_cut or is_address) and len(one_line(self._text[start:end])) <= MAX_WORDS:
                yield start, end

    def _loses_a_sign(self, place: Place) -> bool:
        """One that follows its figure too, as in `4200枚のマイナス`."""
        if not (signed := {(value, sign) for span, value, sign in self._signed if _overlap(span, place)}):
            return False
        alone = read(self._text[slice(*place)], self._halls, self._today).figures
        return not signed <= {(figure.value, figure.sign) for figure in alone}

    def _is_signature(self, name: Place) -> bool:
        """A guest may sign an apology, whose denial then stands above the name."""
        return self._text[: name[0]].endswith("\n\n") and not re.search(r"(?<![#\w])\w", self._text[name[1] :])

    def _place_for(self, hall: Hall, quote: Place, places: list[Place]) -> int | None:
        """Where the post says this of the hall: at the fact's words or, under a list's heading, at the hall's name."""
        letters = [at for at in range(*quote) if self._text[at].isalnum()] or [quote[0]]
        start, end = letters[0], letters[-1] + 1  # the bullet of the next hall's line does not count
        parts = [part for part in self._parts if _overlap((part.start, part.end), (start, end))]
        if not parts or parts[-1].hall != hall:
            return None
        first = next(each for each in parts if each.hall == hall)
        if all(part.hall == hall for part in parts):
            return min(places)[0]
        if self._name_end(first) > end or any(part.hall != hall for part in parts[parts.index(first) :]):
            return None
        line = self._line(first.start)[0]
        above = [place for place in places if place[0] < line]
        if any(self._names_a_place(self._line(place[0])) for place in above):  # those words are that line's hall's
            return None
        if parts[1] is first and self._name_end(parts[0]) <= start:  # it names this hall alone
            return min(places)[0]
        is_our_only = all(part.hall in (None, hall) for part in parts)
        return first.start if above and is_our_only and self._heads_a_list(max(above)[1], line) else None

    def _heads_a_list(self, heading_end: int, end: int) -> bool:
        """The heading is above every place, and from the first of them to `end` are only places and days."""
        at = self._name_end(self._parts[0])
        if self._line(at)[0] < heading_end:
            return False
        while (at := self._line(at)[1] + 1) < end:
            line = self._line(at)
            dated = {
                each for day in self._days if _overlap((day.start, day.end), line) for each in range(day.start, day.end)
            }
            if not self._names_a_place(line) and any(self._text[each].isalnum() for each in set(range(*line)) - dated):
                return False
        return True

    def _list_days(self, claim: _Proposal, at: int) -> list[Days | None]:
        """A hall in a list has the day on its line, or else the nearest above."""
        named = [day for day in self._days if day.start < self._line(at)[1]] or self._days
        return [day.period(not claim.is_past) for day in named[-1:]] or [self._undated(claim, at)]

    def _line(self, at: int) -> Place:
        end = self._text.find("\n", at)
        return self._text.rfind("\n", 0, at) + 1, len(self._text) if end < 0 else end

    def _names_a_place(self, line: Place) -> bool:
        return any(_overlap((each.start, each.end), line) and self._is_a_hall(each) for each in self._mentions)

    def _name_end(self, part: Mention) -> int:
        """A hall's own post need not name it."""
        inside = (each for each in self._mentions if part.start <= each.start < part.end and self._is_a_hall(each))
        return next((each.end for each in inside if part.hall in (None, each.hall)), part.start)

    def _is_a_hall(self, mention: Mention) -> bool:
        return self._text[mention.start : mention.end] not in DISTRICTS

    def _days_of(self, claim: _Proposal, at: int) -> Days | None:
        if claim.dates is None:
            return self._undated(claim, at)
        places = sorted(claim.dates, key=lambda place: (place[0] > at, abs(place[0] - at)))
        for place in places:
            named = [day for day in self._days if _overlap((day.start, day.end), place)]
            periods = {day.period(not claim.is_past) for day in named}
            if len(periods) != 1 or not (days := periods.pop()):
                continue
            is_whole = place[0] <= named[0].start and named[-1].end <= place[1]
            if (is_whole or self._alone(place, claim) == [days]) and not self._is_under_another(days, claim, at):
                return self._business_day(days, named[0], claim)
        return None

    def _alone(self, place: Place, claim: _Proposal) -> list[Days | None]:
        """`12/27` may be cut from `12/27(日)`, as it means the same. `昨日` may not be cut from `一昨日`."""
        named = read(self._text[slice(*place)], self._halls, self._today).named_days
        return [day.period(not claim.is_past) for day in named]

    def _is_under_another(self, days: Days, claim: _Proposal, at: int) -> bool:
        """In a timetable, a line that opens with a date is not about a day from another line."""
        line, line_end = self._line(at)
        on_it = [day for day in self._days if line <= day.start < line_end and day.period(not claim.is_past)]
        if not on_it or not self._is_written(on_it[0]) or any(map(str.isalnum, self._text[line : on_it[0].start])):
            return False
        return days not in [day.period(not claim.is_past) for day in on_it]

    def _is_written(self, day: NamedDay) -> bool:
        return any(map(str.isdigit, self._text[day.start : day.end]))

    def _business_day(self, days: Days, named: NamedDay, claim: _Proposal) -> Days:
        """After midnight, 本日の結果 is of the day that has just closed."""
        is_today = days == (self._today, self._today) and not self._is_written(named)
        return self._just_past() if is_today and claim.is_past and claim.kind in ("result", "visit") else days

    def _just_past(self) -> Days:
        day = (self._post.posted_at - timedelta(hours=_DAY_BEGINS_AT)).date()
        return day, day

    def _undated(self, claim: _Proposal, at: int) -> Days | None:
        if claim.status == "reported" and claim.kind != "new_machine":
            above = [day for day in self._days if day.end <= at][-1:]
            headings = [day.period(False) for day in above if self._is_written(day)]
            return next((days for days in headings if days and days[1] < self._today), self._just_past())
        periods = {day.period(not claim.is_past) for day in self._days}
        days = periods.pop() if len(periods) == 1 else None
        return days if days and days[0] == days[1] else None


_layout_of = lru_cache(maxsize=32)(_Layout)

# The model has read the sentence. These words only catch a quotation that stops short of what turns it round.
_CALLED_OFF = (
    "(?:中止|延期|キャンセル(?!待)|取り?[や止]め|取り?消|見送|見合わ?せ|白紙|[な無]くなり|[な無]くなっ|欠席)"
    "(?![^。\n]{0,10}(?:場合|可能性|こと[がも](?:あ|ござ)))"  # the small print of any announcement
)
_NOT = r"(?:[な無](?:い(?!と)|かった|し|く(?![なさ]))|ません|[らかさえき]ず|不可|誤り|誤報|デマ|ガセ|❌)"
_DOUBT = re.compile(
    r"[?❓❔⁉]|かも(?!め)|かな(?![りで]|さん|ちゃん)|かしら|だろう|でしょう|らしい(?<!晴らしい)|はず(?!れ)|予想(?!以上|通り|どおり)"
    "|[噂]|うわさ|未定|未確認|[ほ欲]しい|といい|たらいい|ればいい|[りき来]そう"
)
_DENIAL = re.compile(f"(?P<off>{_CALLED_OFF})|{_NOT}")
_NO_DENIAL = re.compile(
    "(?:見逃[せし]|逃せ|外せ|忘れ|間違い|しか|たまら|きれ|切れ|もったい|申し訳|すみ|すい|ハンパ|半端|文句|[少危])"
    "(?:ござい|あり)?(?:な[いしく]|なかった|ません)"
)
_BREAK = re.compile(r"[。!、\n]|(?<![0-9]),|[\u2600-\u27bf\U0001f300-\U0001faff](?<![❌❓❔➖➕➡])")
_GOES_ON = re.compile(r"(?:[はがもを]|ため|により|につき|ついて|けど)\s*\Z")
_SAYS_NOTHING_YET = re.compile(r"\W*(?:さん|様|氏|ちゃん|くん)?\W*")
_TAKEN_BACK = re.compile(  # by a next clause that has no subject of its own
    rf"[^\w【\[(]*(?:(?:来店|取材|収録|開催)[はがの]?\W*)?(?:[^はがも\n。]{{0,12}}(?:ため|により|につき|ながら|で)\W*)?"
    rf"(?:急遽|急きょ)?{_CALLED_OFF}(?! ?:)"
)
_HEADED_OFF = re.compile(rf"[【\[(<※][^\n】\])>]{{0,8}}{_CALLED_OFF}|{_CALLED_OFF}(?:のお(?:知らせ|詫び)| ?:)")
_REVERSED = re.compile(rf"[にでじゃはもしさせれなりあてい]{{0,6}}{_NOT}")  # 中止ではありません
_REACH = 120  # characters in which a clause is taken to end


def _agrees(text: str, places: list[Place], *, is_cancelled: bool) -> bool:
    """Whether the words around the name and the value allow that status."""
    denials = 0
    for start, end in places:
        own, rest = _plain(text[start:end]), _plain(text[end : end + _REACH])
        clause = _NO_DENIAL.sub(lambda idiom: "_" * len(idiom[0]), own + _to_clause_end(own, rest))
        # A title may hold ない or ？, but not at its end unless a bracket closes it.
        is_title = rest.startswith(("」", "』", "】"))
        past_own = len(own) + is_title
        doubts = (each for each in _DOUBT.finditer(clause) if each.end() >= past_own)
        if any(each[0] != "かな" or each.end() > len(own) for each in doubts):  # which is also a given name
            return False
        found = [each for each in _DENIAL.finditer(clause) if each["off"] or each.end() >= past_own]
        if is_cancelled and any(each["off"] and _REVERSED.match(clause, each.end()) for each in found):
            return False
        denials += len(found) + (is_cancelled and "お休み" in clause)  # of a guest; a hall's is a notice
    above = _plain(text[max(0, min(places)[0] - _REACH) : min(places)[0]])
    if is_cancelled:
        return bool(denials or _HEADED_OFF.search(above))
    return not (denials or _HEADED_OFF.search(re.split("[。\n]", above)[-1]))


def _plain(words: str) -> str:
    return unicodedata.normalize("NFKC", words)


def _to_clause_end(own: str, rest: str) -> str:
    for mark in _BREAK.finditer(rest):
        said, after = rest[: mark.start()], rest[mark.end() :]
        is_open = mark[0] not in "。!" and bool(_GOES_ON.search(said))
        is_bare = mark[0] not in "。!\n" and bool(_SAYS_NOTHING_YET.fullmatch(said)) and not own[-1:].isdigit()
        if not (is_open or is_bare or after.lstrip("! ").startswith("?") or _TAKEN_BACK.match(after)):
            return said
    return rest
