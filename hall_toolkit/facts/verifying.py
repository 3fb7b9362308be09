"""Holds a proposed fact against its post, and works out its day. No I/O, and no model."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache, partial
from itertools import dropwhile, islice, product
from typing import Literal, cast, get_args

from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.core.results import text_at
from hall_toolkit.core.safe_text import one_line
from hall_toolkit.core.shapes import FactKind, FactStatus
from hall_toolkit.facts.merging import MAX_SPAN_DAYS
from hall_toolkit.facts.proposals import MAX_WORDS, PostToRead
from hall_toolkit.japanese import read
from hall_toolkit.japanese.figures import Figure
from hall_toolkit.japanese.folding import find_quotation, fold_width
from hall_toolkit.japanese.mentions import DISTRICTS, HONORIFIC, Mention, find_mentions, hall_parts
from hall_toolkit.japanese.plain import Span, blanked

_FirstAndLast = tuple[date, date]
_DAY_BEGINS_AT = 8  # o'clock; what is reported earlier happened the day before
_PIECE = 300  # characters
_MOST_PLACES = 20  # tried for the same words in one post
_DAYS_ABOVE = 5  # looked at for one that is nearer to a fact than its own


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
    if kind not in get_args(FactKind) or status not in get_args(FactStatus):
        return Dropped("forecast" if status == "forecast" else "form")
    if not (hall := next((each for each in halls if each.slug == text_at(proposal, "hall")), None)):
        return Dropped("hall")
    dated, name, value = (text_at(proposal, key).strip() for key in ("date", "name", "value"))
    dates = _places(dated, post.text) if dated else None
    claim = _Proposal(hall, cast(FactKind, kind), cast(FactStatus, status), dates)
    layout, quotes = _layout_of(post, halls), _places(text_at(proposal, "quote"), post.text)
    outcome: StatedFact | Dropped = Dropped("words" if quotes else "quotation")
    # A list may say the same of several halls or days. Where it first says it of this one, a denial is final.
    found = ((quote, *words) for quote in quotes for words in layout.find(name, value, quote))
    for places in islice(found, _MOST_PLACES):
        outcome = layout.verify(claim, *places)
        if isinstance(outcome, StatedFact) or (outcome.rule == "denial" and status != "cancelled"):
            break
    return outcome


@dataclass(frozen=True)
class _Proposal:
    hall: Hall
    kind: FactKind
    status: FactStatus
    dates: list[Span] | None  # where its date's words stand; None if it gives none

    @property
    def is_ahead(self) -> bool:
        return self.status != "reported" and self.kind != "result"


def _places(words: str, text: str, offset: int = 0) -> list[Span]:
    """A long post is searched in overlapping pieces, since each search takes time for all the text it is given."""
    places: list[Span] = []
    step = max(_PIECE, 2 * len(words))
    for first in range(0, len(text), step):
        piece, at = text[first : first + 2 * step], 0
        while len(places) < _MOST_PLACES and (place := find_quotation(words, piece, at)) and place[0] < step:
            places.append((offset + first + place[0], offset + first + place[1]))
            at = place[0] + 1
    return places


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


# Digits that belong together though they are no one figure (a date, a share), and a word whose last ー is no minus.
_UNCUT = re.compile("(?<![^\\W0-9])[0-9]+/[0-9]+|[0-9]{2,}|[ァ-ヺ]ー(?=[0-9])")
_ENDS_A_NAME = re.compile(r"\d{1,2}(?![\d,，:：/／%％]|[^\Wがはのもをで])")  # 番長4 is not 番長
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]*|(?<![a-z0-9-])[a-z0-9-]+\.(?:com?|net|org|jp|io|me|ly)(?![a-z0-9])")
_LEADS_ON = re.compile(rf"(?:{HONORIFIC}|来店|取材)*[ 　]*[がは→⇒@＠][ 　]*")  # from a guest to the next hall's name
_IN_A_PHRASE = re.compile("まで|迄|[一-龥ァ-ヺー]{2,6}の")  # the days of 1/3まで and 本日告知の label nothing
_CLAUSE_ENDS = "\n。、！!"


class _Layout:
    """Where a post's halls, days, figures and addresses stand."""

    def __init__(self, post: PostToRead, halls: HallList) -> None:
        self._halls, self._text, self._today = halls, post.text, post.posted_at.date()
        self._just_closed = (post.posted_at - timedelta(hours=_DAY_BEGINS_AT)).date()
        document, folded = read(post.text, halls, self._today, post.author), fold_width(post.text)
        self._figures = dict(zip(document.figure_spans, document.figures, strict=True))
        self._uncut = [*self._figures, *(folded.span(*each.span()) for each in _UNCUT.finditer(folded.text))]
        self._addresses = [folded.span(*each.span()) for each in _ADDRESS.finditer(folded.text)]
        self._parts = hall_parts(post.text, halls, post.author)
        mentions = find_mentions(post.text, halls, post.author)
        self._mentions = [each for each in mentions if post.text[each.start : each.end] not in DISTRICTS]
        self._days = {(day.start, day.end): day for day in document.named_days}
        self._prose, self._undated_text = blanked(post.text, self._addresses), blanked(post.text, [*self._days])
        self._labels = [day for day in self._days if not _IN_A_PHRASE.match(post.text, day[1])]
        self._opening = {day for day in self._days if not self._has_words(self._line(day[0])[0], day[0])}  # their lines
        self._in_digits = {day for day in self._days if any(map(str.isdigit, self._at(day)))}

    def verify(self, claim: _Proposal, quote: Span, name: Span | None, value: Span | None) -> StatedFact | Dropped:
        words = [each for each in (name, value) if each]
        if (at := self._place_for(claim.hall, quote, words or [quote])) is None:
            return Dropped("hall")
        days = self._undated(claim, at) if claim.dates is None else self._dated(claim, claim.dates, at)
        if not days or (days[1] - days[0]).days >= MAX_SPAN_DAYS:
            return Dropped("date")
        is_to_come = days[1] >= self._today if claim.status == "announced" else days[1] > self._today
        if (claim.kind == "result" and is_to_come) or (claim.status == "reported" and days[0] > self._today):
            return Dropped("forecast")
        is_cancelled = claim.status == "cancelled"
        is_signed = is_cancelled and name and not value and _is_signature(self._text, name)
        if _is_denied(self._prose, [] if is_signed else words, quote, claim.kind) != is_cancelled:
            return Dropped("denial")
        until = days[1] if days[1] > days[0] else None
        its_name, its_value = (one_line(self._at(each)) if each else None for each in (name, value))
        return StatedFact(claim.hall, days[0], until, claim.kind, claim.status, its_name, its_value, self._at(quote))

    def find(self, name: str, value: str, quote: Span) -> Iterator[tuple[Span | None, Span | None]]:
        """Where the name and the value stand in the quotation, whole and together."""
        for its_name, its_value in product(*(self._whole(each, quote) if each else [None] for each in (name, value))):
            goes_on = its_name and its_value and its_value[0] <= its_name[1] < its_value[1]
            is_cut = its_name and not goes_on and _ENDS_A_NAME.match(self._text, its_name[1])
            if not (is_cut or (its_name and its_value and self._are_of_two_rows(its_name, its_value))):
                yield its_name, its_value

    def _whole(self, words: str, quote: Span) -> Iterator[Span]:
        for place in _places(words, self._at(quote), quote[0]):
            is_cut = any(first < edge < last for first, last in self._uncut for edge in place)
            is_address = any(_overlap(place, address) for address in self._addresses)
            is_long = len(one_line(self._at(place))) > MAX_WORDS
            if not (is_cut or is_address or is_long or self._loses_a_sign(place)):
                yield place

    def _figures_in(self, place: Span) -> list[Figure]:
        return [figure for span, figure in self._figures.items() if _overlap(span, place)]

    def _loses_a_sign(self, place: Span) -> bool:
        """One that follows its figure too, as in `4200枚のマイナス`."""
        signed = {(each.value, each.sign) for each in self._figures_in(place) if each.sign and not each.share}
        alone = read(self._at(place), self._halls, self._today).figures if signed else []
        return not signed <= {(each.value, each.sign) for each in alone}

    def _are_of_two_rows(self, name: Span, value: Span) -> bool:
        """The name has such a figure on its own line, and the value another name on its."""
        row, other = self._line(name[0]), self._line(value[0])
        units, beside = ({each.unit for each in self._figures_in(place)} for place in (value, (name[1], row[1])))
        return row != other and bool(units & beside) and self._has_words(other[0], value[0])

    def _at(self, place: Span) -> str:
        return self._text[place[0] : place[1]]

    def _line(self, at: int, breaks: str = "\n") -> Span:
        start = max(self._text.rfind(each, 0, at) for each in breaks) + 1
        return start, min((end for each in breaks if (end := self._text.find(each, at)) >= 0), default=len(self._text))

    def _has_words(self, start: int, end: int) -> bool:
        """Other than days, and the と that joins them."""
        return any(each.isalnum() and each != "と" for each in self._undated_text[start:end])

    def _place_for(self, hall: Hall, quote: Span, words: list[Span]) -> int | None:
        """Where the post says this of the hall: at the fact's words or, under a list's heading, at the hall's name."""
        letters = [at for at in range(*quote) if self._text[at].isalnum()] or [quote[0]]
        start, end = letters[0], letters[-1] + 1  # the bullet of the next hall's line does not count
        parts = [part for part in self._parts if _overlap((part.start, part.end), (start, end))]
        own = list(dropwhile(lambda part: part.hall != hall, parts))
        if not own or any(part.hall != hall for part in own):
            return None
        if own == parts:
            next_hall = own[-1] is not self._parts[-1] and _LEADS_ON.fullmatch(self._text, max(words)[1], own[-1].end)
            return None if next_hall else min(words)[0]
        clause = self._line(own[0].start, _CLAUSE_ENDS)[0]
        above = [place for place in words if place[0] < clause]
        if self._name_end(own[0]) > end or any(self._names_a_hall(self._line(place[0])) for place in above):
            return None
        if parts[1] is own[0] and self._name_end(parts[0]) <= start:  # it names this hall alone
            return min(words)[0]
        is_our_only = all(part.hall in (None, hall) for part in parts)
        return own[0].start if above and is_our_only and self._heads_a_list(max(above)[1], clause) else None

    def _heads_a_list(self, heading_end: int, end: int) -> bool:
        """The heading is above every hall, and from the first of them to `end` are only halls and days."""
        top, at = self._line(self._name_end(self._parts[0]))
        lines = (self._line(each) for each in range(at + 1, end) if self._text[each - 1] == "\n")
        return top >= heading_end and all(self._names_a_hall(line) or not self._has_words(*line) for line in lines)

    def _names_a_hall(self, line: Span) -> bool:
        return any(_overlap((each.start, each.end), line) for each in self._mentions)

    def _name_end(self, part: Mention) -> int:
        """A hall's own post need not name it."""
        inside = (each for each in self._mentions if part.start <= each.start < part.end)
        return next((each.end for each in inside if part.hall in (None, each.hall)), part.start)

    def _dated(self, claim: _Proposal, dates: list[Span], at: int) -> _FirstAndLast | None:
        after = bisect_right(self._labels, (at, len(self._text)))
        nearby = self._labels[max(0, after - _DAYS_ABOVE) : after + 1]
        for place in dates:
            named = [day for day in self._days if _overlap(day, place)]
            periods = {self._days[day].period(claim.is_ahead) for day in named}
            if len(periods) != 1 or not (days := periods.pop()):
                continue
            if named[0][0] < place[0] or place[1] < named[-1][1]:  # 12/27 may be cut from 12/27(日), as it is the same
                alone = read(self._at(place), self._halls, self._today).named_days
                if [day.period(claim.is_ahead) for day in alone] != [days]:
                    continue
            rivals = (other for other in nearby if self._is_another_day(other, days, claim))
            if not any(self._is_nearer(other, named[0], at, claim) for other in rivals):
                # After midnight, 本日の結果 cannot be of a day on which the hall has yet to open.
                has_closed = (claim.kind, claim.status) == ("result", "reported") and named[0] not in self._in_digits
                return (self._just_closed,) * 2 if has_closed and days[0] == self._today else days
        return None

    def _is_another_day(self, other: Span, days: _FirstAndLast, claim: _Proposal) -> bool:
        """One that the fact could be of. A result says 本日 under any date, and 1/2 for half of the machines."""
        if not (its := self._days[other].period(claim.is_ahead)) or its[0] <= days[0] <= days[1] <= its[1]:
            return False
        is_today = its[0] == self._today and other not in self._in_digits
        return its[1] >= self._today if claim.is_ahead else not is_today and self._at(other) != "1/2"

    def _is_nearer(self, other: Span, day: Span, at: int, claim: _Proposal) -> bool:
        """Whether the layout gives the words at `at` to the `other` day, as a timetable does."""
        if not self._has_words(min(other[1], day[1]), max(other[0], day[0])):  # 1/5・1/6
            return False
        start, end = self._line(at, _CLAUSE_ENDS)
        is_apart = not start <= day[0] < end
        if start <= other[0] <= at:  # 1/5は…、1/6は…
            return is_apart or day < other
        if other[0] > at:  # … 1/5, and on the next line … 1/6
            return is_apart and other[0] < end and claim.is_ahead and other in self._in_digits
        if other not in self._opening:
            return False
        if self._has_words(*self._line(other[0])):  # a row, which reaches to the next empty line; or a greeting
            return day < other and other in self._in_digits and "\n\n" not in self._text[other[1] : at]
        days_come_first = day in self._opening and self._has_words(self._labels[-1][1], len(self._text))
        return day < other or (day[0] > at and days_come_first)

    def _undated(self, claim: _Proposal, at: int) -> _FirstAndLast | None:
        """A report is of the day of its post, unless it stands under another, which the model has left out."""
        if claim.status == "reported" and claim.kind != "new_machine":
            ends = {day: self._line(day[0], _CLAUSE_ENDS)[1] for day in self._labels if day[0] <= at}
            above = [
                day for day, end in ends.items() if at <= end or (day in self._opening and self._text[end] in "\n、")
            ]
            days, said = (self._just_closed,) * 2, (self._days[day].period(False) for day in above[-1:])
            return days if all(each in (days, (self._today,) * 2) for each in said) else None
        periods = {day.period(claim.is_ahead) for span, day in self._days.items() if self._at(span) != "現在"}
        only = periods.pop() if len(periods) == 1 else None
        return only if only and only[0] == only[1] else None


_layout_of = lru_cache(maxsize=32)(_Layout)

# The model has read the sentence. These words only catch a quotation that stops short of what turns it round.
_CALLED_OFF = (
    "(?<!雨天)(?:中止|延期|キャンセル(?!待)|取り?[や止]め|取り?消|見送|見合わ?せ|白紙|[な無]くなり|[な無]くなっ|欠席)"
    "(?![^。\n]{0,10}(?:場合|可能性|こと[がも](?:あ|ござ)))"  # the small print of any announcement
)
_NOT = r"(?:[な無](?:い|かった|し|く(?![なさ]))|ません|[らかさせえきわ]ず(?!か)|不可|誤[り報]|デマ|ガセ|嘘|[❌✖])"
_DOUBT = re.compile(
    r"[?❓❔⁉]|かも(?!め)|かな(?![りでこ]|さん|ちゃん)|かしら|だろ|でしょう|らしい(?<!晴らしい)|はず(?!れ)|予想(?!以上|通り|どおり)"
    r"|噂|うわさ|未定|未確認|[ほ欲]しい|といい|たらいい|ればいい|[りき来さ]そう|だっけ|っぽい|かどうか|(?:です|ます|の)かね?\b"
    "|(?:だ|る|かな?)と思|の可能性(?<!中止の可能性)"
)
_DENIAL = re.compile(f"(?P<off>{_CALLED_OFF})|{_NOT}")
_NO_DENIAL = re.compile(
    "(?:見逃[せし]|逃せ|外せ|忘れ|間違い|しか|仕方|たまら|きれ|切れ|もったい|申し訳|すみ|すい|ハンパ|半端|文句|変更|問題|[少危])"
    r"は?(?:ござい|あり)?(?:な[いしく]|なかった|ません)|ないと(?:損|いけ|後悔|\b)|(?:思|相変)わら?ず|おもてなし|撮影不可"
)
_BREAK = re.compile(r"[。!、※\n]|(?<![0-9]),|[\u2600-\u27bf\U0001f300-\U0001faff](?<![❌✖❓❔➖➕➡])")
_GOES_ON = re.compile(r"(?:[はがもを]|ため|により|につき|ついて|けど)\s*\Z")
_SAYS_NOTHING_YET = re.compile(rf"\W*(?:{HONORIFIC}|様)?\W*")
_TAKEN_BACK = re.compile(  # by a next clause that has no subject of its own
    rf"[^\w【\[(]*(?:(?:来店|取材|収録|開催)[はがの]?\W*)?(?:[^はがも\n。]{{0,12}}(?:ため|により|につき|ながら|で)\W*)?"
    rf"(?:急遽|急きょ)?{_CALLED_OFF}(?! ?:)|[! ]*\?| *(?:ある)?(?:かも|ない|なし|ありません)(?:です|しれない|ね)?\b"
)
_HEADING = rf"(?:来店|取材|収録|開催|イベント)*{_CALLED_OFF}(?:のお(?:知らせ|詫び)|(?= ?[:】\])>]))"
_HEADED_OFF = re.compile(  # on the fact's line, or on one of the two above it
    rf"(?<!\w[【\[(<])(?<!\w){_HEADING}[^\n。]*\Z|(?m:^)[^\w(※]*{_HEADING}\W*\n(?P<under>[^\n。]*(?:\n[^\n。]*)?)\Z"
)
_REVERSED = re.compile(rf"[にでじゃはもしさせれなりあてい]{{0,6}}{_NOT}")  # 中止ではありません
_CLOSES_A_NAME = re.compile(rf" ?(?:[」』】]|{HONORIFIC})")
_plain = partial(unicodedata.normalize, "NFKC")
_REACH = 120  # characters in which a clause is taken to end


def _is_denied(text: str, words: list[Span], quote: Span, kind: FactKind) -> bool | None:
    """By the clauses of the name and the value, or else by the whole quotation. None if it is in doubt."""
    start = min(words or [quote])[0]
    heading = _HEADED_OFF.search(_plain(text[max(0, start - _REACH) : start]))
    is_denied = bool(heading and not _DENIAL.search(heading["under"] or ""))
    for start, end in words or [quote]:
        own, rest = _plain(text[start:end]), _plain(text[end : end + _REACH])
        clause = _NO_DENIAL.sub(lambda idiom: "_" * len(idiom[0]), own + _to_clause_end(own, rest))
        # A name may hold ない or ？, but not at its end unless a bracket or さん closes it.
        is_closed = _CLOSES_A_NAME.match(rest) or own.endswith("かな")  # which is a given name too
        exempt = 0 if not words else len(own) + 1 if is_closed else len(own.rstrip("ですしたねよ"))
        found = [each for each in _DENIAL.finditer(clause) if each["off"] or each.end() >= exempt]
        is_reversed = any(each["off"] and _REVERSED.match(clause, each.end()) for each in found)
        if is_reversed or any(each.end() >= exempt for each in _DOUBT.finditer(clause)):
            return None
        is_denied |= bool(found) or (kind == "visit" and "お休み" in clause)
    return is_denied


def _is_signature(text: str, name: Span) -> bool:
    """A guest may sign an apology, whose denial then stands above the name."""
    return text[: name[0]].endswith("\n\n") and not re.search(r"(?<![#\w])\w", text[name[1] :])


def _to_clause_end(own: str, rest: str) -> str:
    for mark in _BREAK.finditer(rest):
        said, after = rest[: mark.start()], rest[mark.end() :]
        is_open = mark[0] not in "。!" and bool(_GOES_ON.search(said))
        is_bare = mark[0] not in "。!\n" and bool(_SAYS_NOTHING_YET.fullmatch(said)) and not own[-1:].isdigit()
        if not (is_open or is_bare or _TAKEN_BACK.match(after)):
            return said
    return rest
