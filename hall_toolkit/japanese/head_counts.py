"""A number of people, and whether the words around it make it the size of a draw.

A list of forbidden words never ends, so a number that no rule refuses must also be vouched for by known words on its
two sides. Forecasts, caps and memories are nearly always round, and real counts seldom are: the rounder a number, the
more it needs. Patterns are over an outline, in which `エスパス秋葉原、昨日は９時半で千人` is `H、DはCでN人`.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from hall_toolkit.core.halls import HallList
from hall_toolkit.japanese.counts import CORRECTING, Kind
from hall_toolkit.japanese.figures import OR_SO, ROUGHLY
from hall_toolkit.japanese.plain import BLANK, URL, last_match, span_at
from hall_toolkit.japanese.rules import ANY_PHRASE, APOLOGY, DRAW, HEAD_COUNTS, LEAD_INS, ON_SECOND_THOUGHT, Rule, Sense
from hall_toolkit.japanese.sentences import SENTENCE_END

if TYPE_CHECKING:
    from hall_toolkit.japanese.document import Reading

Letter = tuple[int, int, str, float]  # a span, what stands for it, and its value
# Before a number: 抽選は; only the hall's name; only a separator since the last figure, as in a list; a new clause.
_Lead = Literal["label", "hall", "same", "open", "unknown"]
_Sequel = Literal["draw", "plain", "unknown"]  # after it: 中123番 or が参加; でした or nothing

_NAMED = ("label", "hall", "same")
_SMALLEST, _LARGEST = 10, 20_000
_A_PARTY, _A_CROWD = 30, 100  # a smaller number is most often the writer's friends, or some knot of people
_REACH = 80
_MOST = 200  # figures in one post; more is no report of a morning
_ONE_OF_EACH = {
    "×": "❌✕✖", "?": "⁉❓❔⁇", "!": "‼❗❕", "→": "⇒➡▶▷►⇨➔➜👉>", "(": "【[〔《〈{", ")": "】]〕》〉}",
    " ": f"\t\r#@{URL}{BLANK}", "": '「」『』"“”',
}  # fmt: skip
_ABOUT = f"{OR_SO}|少々|ばかり?|(?:いかない|届かない)(?:くらい|ぐらい)|といったところ|ってところ|ってとこ|あたり"
_OVER = (
    "以上|(?:を|は|も|を?軽く|余裕で)?(?:超え|越え|ごえ|突破|上回[っり])(?![るそなずれ]|ま[すせ])|超(?![えす過])"
    r"|を[超越]える(?=お客|方|人[がで]|大?行列|並び|参加)|を?オーバー|over|↑|\+(?! ?[N一])"
)
_ITS_NOTE = r" ?\([^()N\n]{1,14}\)"  # beside a hall in a list: its event, or its town
_GOES_ON = r"(?<=\nN) \w| ?(?:[一-龥ぁ-んa-z%]|[/~.-] ?[全約]?N|[.)] ?[HO])"  # to a unit, a total or a name
_FIGURE = re.compile(
    r"(?<![N/])(?P<ticket>N)(?:番目?(?! ?/ ?N番(?!中)))? ?/ ?[全約]?(?P<total>N)"
    r"(?: ?[人名番]中?|(?! ?[/台枚円回gkp%個連件票機]))"
    r"|(?P<people>N)(?P<size>[弱強]|余り?|数十?)? ?(?:人(?![気生間数力]|前(?!後))|名(?![義物]|前(?!後))(?:様|さま)?)"
    r"|(?:(?<=人数)|(?<=参加者)|(?<=[総者]数))[ :はが→=)\n(]{0,3}約?"
    r"(?P<bare>N)(?! ?[人名番台枚円%割倍位/分]|[.)] ?[HO])"
    r"|(?<=抽選)[ :→]?(?P<paired>N)(?=[ /、\n]+一般[ :→]?N(?![番人名]))"
    r"|(?P<among>N)(?=中N番|分のN(?![人名台枚円%]))"
    rf"|(?:(?<=[HO])店?(?:様|さん)?(?:{_ITS_NOTE})?|(?<=スロ)(?:ット)?)[ :は…→=・)|/\n.-]{{0,6}}約?"
    rf"(?P<row>N)(?={_ABOUT}|{_OVER}|(?!{_GOES_ON}))"
)
_OF_HEAD_COUNTS = re.compile(
    rf"(?:(?:{DRAW}|並び|並んだ)[ の]?(?:参加)?(?:人数|者数|参加者|\((?:単位:)?[人名]\))|[T朝]の並び|並び数)"
    r"(?:(?!不明|差枚|台数|番号)[^N\n]){0,12}(?:\n|[ :)](?=[HO]))"
)
_A_ROW = "[HON県休未]|集計中|不明|東京|都内|エリア"
_ROWS = re.compile(rf"(?:\n|(?=[^\n]{{0,20}}(?:{_A_ROW}))(?:(?!差枚|台数|番号)[^\n])++)*+")
_OF_A_DRAW = re.compile(rf"{DRAW}|並び|整理券|N番|参加|打ち?切|最終|実際|訂正|正しくは|何人")
_TURN = re.compile(
    "実際|結果|最終|結局|確定|蓋を開け|正しくは|けど|けれど|[ただす]が|のに|締め?切[でり時]|終了(?![前ま])|終わ[りっ]"
    "|(?:予想して|思っ)[てい]*たら"
)
_HEADING = re.compile(
    r"(予想|予測|見込み|上限|定員|一般(?:入場|列)?|途中経過|中間報告|平均|歴代|記録|結果|実際|確定"
    r"|(?:パチンコ|スロット)(?=の?抽選人数))(?:の?(?:抽選|並び|人数|です|まとめ|一覧))* ?(?:\)|:?\n)"
)
_CLAUSE_END = re.compile(r"[ 、,。!\n()/|…+]|けど|けれど|から|ので|のに|N[番桁]|のうち|(?<=[たす])が|だし")
_CORRECTS = re.compile(
    f"{CORRECTING}|(?:打ち|入力|数え)ミス|[NHO][人名店]?(?:では|じゃ)(?:なく|無く|なかった)|×N[人名]|誤[ :)]*N"
    "|(?:間違|まちが|勘違)[いえっ](?:でした|です|だった|まし|し?て(?:た|まし|い)|た?(?![ぁ-ん]))"
    f"|(?:{APOLOGY})[ 、,。!]*N[人名]様?(?:でした|です|だった)"
)
_PERHAPS_PEOPLE = re.compile("人数|N[人名]|N(?![番台枚円回連個gk%玉])")

# The words before a number.
_LABEL = (
    rf"(?:{DRAW})(?:を?受け[たに](?:来た)?|に(?:来|並ん|集まっ|参加し)[ただ]|の?[列数券]|組|勢|者)?(?:の|人(?!数)|客)?"
    r"|並び|並んだ(?:の|人(?!数))|ならび|行列|参加(?:者|した(?:の|人))?数?|人数|総数|実数|総勢|母数|分母|エントリー数?"
    r"|集まった(?:の|人(?!数))|打ち?切り?|整理券(?:配布)?|入場整理|受付数?|朝(?:イチ|一)|集客|動員|ライバル"
)
_OUTCOME = (
    "最終的に|最終|結果|結局|確定|実際に?|正しくは|正確には|正解|訂正|速報|報告|(?:公式|店舗|店側)?発表|合計|全部|全体"
    "|トータル|締め?切り?|終了|時点|多い|少ない|増えて|減って|[増減]の|(?:上限|定員)の"
)
_EMPHASIS = (
    "なんと|何と|まさかの?|驚異の|脅威の|驚きの|圧巻の|怒涛の|過去(?:最[高多大低少]|一|イチ)の|たったの?|わずか|僅か"
    "|ちょうど|丁度|ぴったり|きっかり|なんか|なんで|これで|やっぱり?|さすがに?|普通に|少なくとも|最低でも|余裕で"
    "|オーバー|軽く|どうやら|ちなみに"
)
_SMALL_WORDS = (
    "朝から|朝|(?<=スロ)\\)|\\((?=スロ)|ですが|です|でした|だけ|スロット|スロ|店|さん|様|には?|って|N番"
    "|[はがもでの計全正TC:=→~・.…)-]"
)
_FILLER = "|".join((ROUGHLY, _OUTCOME, _EMPHASIS, _SMALL_WORDS))
_GAP = (
    r"[ 、,。!?\n(/|×]|によると|によれば|いわく|曰く|の話(?:では|だと)|(?:情報|アナウンス|案内)(?:では?|だと)|ました"
    "|けど|けれど|のに|(?<=[たる])ので|(?:聞い|数え|確認し|開け|終わってみ)(?:たら|れば|たところ|ると)"
    f"|(?:で[はも]?|じゃ)(?:なく|無く)て?|{ON_SECOND_THOUGHT}|[※↑]"
)
_TOKEN = re.compile(rf"(?P<label>{_LABEL})|(?P<hall>H(?:{_ITS_NOTE})?)|(?P<gap>{_GAP})|(?P<filler>{_FILLER})|.")
_A_CUT_OFF = re.compile("[^DO]*打ち?切り(?:[。!]|出|でし|です|にな(?:った|りました))[^DO]*")
_ADVERB = re.compile(rf"(?:{_LABEL})[はが、 ](?:[ぁ-んァ-ヶー]{{1,6}}(?<![をにでとがは])|ナント|[^ 、。N]{{2,6}}の)\Z")
_CUT_OFF_BEFORE = re.compile(r"打ち?切り?(?!り?[はも]?(?:な|無))[^N。\n]{0,6}\Z")
_ABOUT_BEFORE = re.compile(rf"(?:{ROUGHLY})(?:{_LABEL}|[ 、はがで(]){{0,4}}\Z")
_A_LOTTERY = re.compile(rf"(?:{DRAW})で(?:合計|計|毎日)?\Z")  # 抽選で50名
_DESCRIBES_THE_HALL = re.compile("(?<![T朝原バ葉])のH")  # コロナ前のH

# The words after it.
_SIZE = re.compile(rf" ?(?:(?P<about>{_ABOUT})|(?P<over>{_OVER})|ちょうど|丁度|ぴったり|ジャスト|きっかり)+")

# What may stand between the number and its verb.
_TO_VERB = (
    "(?:の?(?:お客様|方々?|皆様|みなさま|人))?"
    f"(?:[がもにでのはを TC]|まで|による|にて|をもって|相手に|朝の|{DRAW}|整理券|受付|入場|早々|早くも|朝から){{0,6}}"
)
_REACHED = "に?(?:到達|達し)"
_CUT_OFF = re.compile(
    "(?:に(?:なっ|なり)[てた]?(?:ため|ので|時点|ところ)?|でした|です)?[ 、,(。]?"
    f"{_TO_VERB}(?>打ち?切|うちき|打ち?止め|札止め|足切|カット|(?:上限|定員)に?(?:到達|達し))"
    "(?!り?[はもに]?(?:な[しいから]|無|され[てずな]|せず|[らり]ず))"
    rf"|{_REACHED}(?=[^。\n]{{0,12}}(?:打ち?切|締|〆|終了))"
)
_CLOSES = re.compile(f"{_TO_VERB}(?:締め?切|〆|しめき|受付(?:終了|停止)|配布終了|終了|ストップ|終わ)")
_TICKET = (
    "(?:[ 、,でのはが中]|うち|から|相手に|いて|自分|俺|私|僕|わい|ワイ|おれ|番号|整理券|整番|まさかの|なんと|引いた"
    "|結果)*+N(?![人名台枚円])"
)
_OF_THE_DRAW = re.compile(
    f" ?(?:中|分の|の(?:うち|中)){_TICKET}|{_TICKET}番| ?中[ 、の]?(?:ビリ|最下位|最後|ドベ|ケツ|一桁|一番)"
    f"|{_TO_VERB}(?:[ごお]?(?:参加|並び|集まり)|並[んば]|ならん|集ま[っり]|集結|殺到|エントリー|受け[たてま]|挑|臨"
    f"|列を|確定|{DRAW}|大?行列)"
)
_STILL_QUEUING = re.compile("並んで(?:い?る|い?ます)|並び中|並ぶ")

_BARE = (
    r"\Z|[ 、,。!\n()/|・.…~wH+]|でし[たて]|です|だった|だ(?:と|そう|って)|との|らしい|も?(?:い|居|来)(?:た|まし)"
    "|の大?盛況|やった|っす|でござ|だし|に対し|(?:とか|って)(?=多|やば|ヤバ|えぐ|エグ|すご|凄)"
)
_REPORTED = "と(?:いう|発表|アナウンス|聞|言)|みたい|のよう|の模様|の(?:間違|まちが|誤り)|って|とか|とは"
_HAPPENED = (
    r"だっ|だ(?:よ|ね|な|わ|ぞ|けど|し|から|\b)|[でたてー]|の[HO]|も?[いき居来](?:た|まし|て)|おっ|やっ|やん|なり"
    "|なの|(?:まで)?(?:いっ|行っ|増え|伸び|膨ら)|[にと]な(?:っ|り)|しか|し?まし|ありがと|した|や[てでねなわ]"
    "|いる[HO]|なう|也|か[ぁあー~…]|を(?:記録|数え)|に(?:のぼ|上[っり]|到達|達し)|の(?:戦い|争い|勝負|うち)"
    r"|[ねよ](?![ぁ-ん])|中(?:[)\n]|\Z)"
)
_REMARKED = "(?:[はと](?:さすがに|流石に)?)?(?:多|少|やば|ヤバ|えぐ|エグ|草|笑|すご|凄|きつ|キツ|過去|驚|びっくり)|と大"
_PLAIN = re.compile("|".join((_BARE, _REPORTED, _HAPPENED, _REMARKED)))


class HeadCount(NamedTuple):
    value: float
    rule: Rule | None
    kind: Kind | None  # None unless it is vouched for, or taken back
    words: str = ""  # those that the rule found

    @property
    def sense(self) -> Sense:
        return self.rule.sense if self.rule else "count" if self.kind else "unknown"


class Outline:
    """A text with each thing that has many spellings reduced to one capital letter."""

    def __init__(self, text: str, letters: Iterable[Letter]) -> None:
        """A letter that overlaps an earlier one is ignored, and an empty one leaves its span out."""
        self.values: dict[int, float] = {}
        self.origins: list[int] = []
        written: list[str] = []
        position = 0
        for start, end, letter, value in (*sorted(letters, key=lambda each: each[0]), (len(text), 0, "", 0)):
            if start < position:
                continue
            for at, each in (*((at, _plain(text, at)) for at in range(position, start)), (start, letter)):
                if each and not (each == " " and written[-1:] == [" "]):
                    written.append(each)
                    self.origins.append(at)
            if letter in ("N", "C"):
                self.values[len(written) - 1] = value
            position = end
        self.text = "".join(written)
        self.is_of_a_draw, self._headings = bool(_OF_A_DRAW.search(self.text)), list(_HEADING.finditer(self.text))
        self.post_wide = {rule: rule.find(self.text) for rule in HEAD_COUNTS if rule.where == "post"}

    def head_counts(self, readings: Iterable["Reading"], halls: HallList) -> Iterator[tuple["Reading", HeadCount]]:
        tables = (_ROWS.match(self.text, heading.end()) for heading in _OF_HEAD_COUNTS.finditer(self.text))
        rows = [table.span() for table in tables if table]
        matches = [each for each in _FIGURE.finditer(self.text) if not each["row"] or span_at(rows, each.start("row"))]
        by_figure = {each.figure: each for each in readings}
        figures = list(by_figure)
        carried: tuple[Rule, str] | None = None
        for index, match in enumerate(matches if len(matches) <= _MOST else ()):
            first = matches[index - 1].end() if index else 0
            last = matches[index + 1].start() + 1 if index + 1 < len(matches) else len(self.text)
            number = _Candidate(self, match, first, last)
            figure = span_at(figures, self.origins[number.at])
            if not figure or figure.unit not in ("people", "bare", "ticket"):
                continue
            reading = by_figure[figure]
            turns_to_slots = reading.subject.floor == "スロット" and carried and "パチ" in carried[1]
            inherited = carried if number.continues_a_list and not turns_to_slots else None
            found = number.first_of(LEAD_INS, reading, halls) or inherited
            carried = found if found and found[0].sense != "withdrawn" and found[0].where != "clock" else None
            rule, words = found or number.first_of(HEAD_COUNTS[len(LEAD_INS) :], reading, halls) or (None, "")
            yield reading, HeadCount(number.value, rule, number.kind(rule), words)

    @property
    def corrects_a_count(self) -> bool:
        """Whether it puts right a number that could be the draw's, and not money, a machine or the general line."""
        for match in _PERHAPS_PEOPLE.finditer(self.text) if _CORRECTS.search(self.text) else ():
            before = self.text[max(0, match.start() - _REACH) : match.start()]
            places = _places_before(before)
            if any(rule.sense == "other people" and rule.find(places.get(rule.where, "")) for rule in LEAD_INS):
                return False
            if match[0] == "N" and _lead(before) == "unknown":
                return False
            if self.values.get(match.start(), _A_PARTY) >= _A_PARTY:
                return True
        return False

    def heading_over(self, position: int) -> str:
        index = bisect_left(self._headings, position, key=re.Match.start)
        return self._headings[index - 1][1] if index else ""


def _plain(text: str, at: int) -> str:
    is_a_tick = text[at] in "○◯⭕" and text[at + 1 : at + 3].lstrip()[:1].isdigit()
    return "正" if is_a_tick else _one_of_its_kind(text[at])


@lru_cache(maxsize=8192)
def _one_of_its_kind(character: str) -> str:
    """An emoji is as good as a space."""
    other = " " if unicodedata.category(character) in ("So", "Sk", "No", "Cn") else character
    return next((plain for plain, marks in _ONE_OF_EACH.items() if character in marks), other)


def _lead(before: str) -> _Lead:
    found: _Lead = "same"
    gaps = ""
    for token in reversed(list(_TOKEN.finditer(before))):
        if token.lastgroup == "label":
            return "label"
        if token.lastgroup is None:
            is_its_label = gaps in ("", " ") and re.match("[一-龥ァ-ヺー]", token[0])  # 遊技客 468名
            is_apart = (gaps and not is_its_label) or _ADVERB.search(before)
            return found if found == "hall" else "open" if is_apart else "unknown"
        found = "hall" if token.lastgroup == "hall" else found
        gaps += token["gap"] or ""
    return found


def _places_before(before: str) -> dict[str, str]:
    """The text for each `Rule.where` that lies before a number."""
    trimmed = before.rstrip("\n :")  # a label may stand on the line above its number
    sentence = SENTENCE_END.split(trimmed)[-1]
    return {
        "lead": before,
        "uncut lead": trimmed,
        "subject": f"{sentence}N",
        "since today": _TURN.split(trimmed)[-1].rpartition("T")[2],
        "since a turn": f"{_TURN.split(sentence)[-1]}N",
        "before": sentence,
    }


class _Candidate:
    def __init__(self, outline: Outline, match: re.Match[str], first: int, last: int) -> None:
        """Its words run from `first`, where the last figure ends, to `last`, just into the next one."""
        text, self.at = outline.text, max(map(match.start, ("total", "people", "bare", "paired", "among", "row")))
        start, end = match.start("ticket") if match["ticket"] else self.at, match.end()
        self.value, self._ticket = outline.values[self.at], outline.values[start] if match["ticket"] else None
        self._outline, self._match, self._start, self._is_first = outline, match, start, not first
        opening, closing = text[max(0, start - _REACH) : start], text[end : end + _REACH]
        self._follows_the_draw = bool(re.search(DRAW, SENTENCE_END.split(opening)[-1]))
        self._is_near_the_draw = self._follows_the_draw or bool(re.search(DRAW, SENTENCE_END.split(closing)[0]))

        self._before, after = text[max(first, start - _REACH) : start], text[end : min(last, end + _REACH)]
        self._lead, self._just_before = _lead(self._before), self._before[-16:]
        self._size = _SIZE.match(after)
        self._after = after[self._size.end() :] if self._size else after
        reaches_a_cap = re.search("上限|定員", self._just_before) and re.match(_REACHED, self._after)
        self._is_cut_off = bool(reaches_a_cap or _CUT_OFF.match(self._after))

        self._places = _places_before(self._before) | {
            "heading": outline.heading_over(start) if self._ticket is None else "",
            "around": f"{self._before}{'●' if self.value % 50 else '◎'}{closing}",
            "slash": "",
            "after": self._after,
            "clause": _CLAUSE_END.split(self._after, maxsplit=1)[0],
            "later": self._after,
        }
        if self._ticket is not None and not re.search("[番人名]", match[0]):
            self._places["slash"] = f"{re.split(DRAW, self._places['before'])[-1]} {self._ticket}/{self.value}"
        if self._is_cut_off:  # a cap that cut the line off is the count, and so is one that shut people out
            self._places |= {"lead": self._places["before"], "uncut lead": ""}

    @property
    def continues_a_list(self) -> bool:
        """Then it is the same sort of thing as the figure before."""
        turns = re.search("T|最終|実際|結果|結局|正|多い|少ない|[増減]|締", self._before)
        return not self._is_first and self._lead in ("same", "hall") and not turns

    def first_of(self, rules: Iterable[Rule], reading: "Reading", halls: HallList) -> tuple[Rule, str] | None:
        """The first rule that holds, with the words that it found."""
        places = self._places | {"floor": reading.subject.floor}
        for rule in rules:
            if rule is reading.stance.rule:
                return rule, ""
            if rule.where == "clock":
                found = self._early_clock(rule, reading, halls)
            elif rule.where == "post":
                found = self._outline.post_wide[rule]
            else:
                found = None if rule in ANY_PHRASE else rule.find(places[rule.where])
            if found:
                return rule, found[0]
        return None

    def kind(self, rule: Rule | None) -> Kind | None:
        if not (isinstance(self.value, int) and _SMALLEST <= self.value <= _LARGEST):
            return None
        if rule:
            return "withdrawn" if rule.sense == "withdrawn" else None
        kind = self._kind_as_worded()
        is_vouched_for = self._is_vouched_for(kind) if self._ticket is None else self._is_a_ticket(self._ticket)
        return kind if is_vouched_for else None

    def _early_clock(self, rule: Rule, reading: "Reading", halls: HallList) -> re.Match[str] | None:
        words = self._places["since a turn"]
        if self._is_cut_off or not (clock := last_match(rule.regex, words)):
            return None
        words_end = self._start - len(self._before) + len(self._places["uncut lead"]) + len("N")
        minutes = self._outline.values[words_end - len(words) + clock.start()]
        draws = [hall.draw_time for hall in halls if hall.slug in (reading.meaning.halls or [hall.slug])]
        return clock if minutes < min((each.hour * 60 + each.minute for each in draws), default=0) else None

    def _kind_as_worded(self) -> Kind:
        is_implied = self.value % 10 == 0 and _A_CUT_OFF.fullmatch(self._before)
        is_closed = self.value % 50 == 0 and _CLOSES.match(self._after)
        if self._is_cut_off or is_implied or is_closed or _CUT_OFF_BEFORE.search(self._just_before):
            return "cut_off"
        if self._before.endswith(("少なくとも", "最低でも", "オーバー")) or (self._size and self._size["over"]):
            return "over"
        is_hedged = _ABOUT_BEFORE.search(self._just_before) or (self._size and self._size["about"])
        return "about" if is_hedged or self._match["size"] or "約" in self._match[0] else "exact"

    def _sequel(self) -> _Sequel:
        if _STILL_QUEUING.search(self._places["clause"]):
            return "unknown"
        if self._is_cut_off or _CLOSES.match(self._after) or _OF_THE_DRAW.match(self._after):
            return "draw"
        return "plain" if _PLAIN.match(self._after) else "unknown"

    def _is_a_ticket(self, ticket: float) -> bool:
        """And not odds, a score or a share."""
        lead, is_of_a_draw = self._lead, self._outline.is_of_a_draw
        if ticket > self.value:
            return False
        if re.search("[番人名]", self._match[0]):
            return lead != "unknown" or is_of_a_draw
        if ticket == 1 and (lead != "label" or self._sequel() == "unknown"):
            return False
        return lead in _NAMED or self._is_near_the_draw or (lead != "unknown" and is_of_a_draw)

    def _is_vouched_for(self, kind: Kind) -> bool:
        lead, sequel, is_bare = self._lead, self._sequel(), bool(re.match(_BARE, self._after))
        if self.value < _A_PARTY:
            return lead == "label" and (sequel == "draw" or is_bare)
        is_precise, is_a_crowd = self.value % 10 != 0, self.value >= _A_CROWD
        is_no_prize = is_precise and is_bare and self._match[0].endswith("人")
        if _A_LOTTERY.search(self._just_before) and sequel != "draw" and not is_no_prize:
            return False
        is_announced = lead in _NAMED or (lead == "open" and self._outline.is_of_a_draw)
        if kind == "exact" and self.value % 50 == 0:
            is_stated = sequel == "draw" or (is_announced and is_bare)
            return is_stated and lead != "unknown" and not _DESCRIBES_THE_HALL.search(self._places["before"])
        if sequel == "draw":
            return lead != "unknown" or is_precise or (is_a_crowd and self._is_near_the_draw)
        if sequel == "plain" and is_announced:
            return True
        if lead == "unknown":
            has_a_subject = self._before.endswith(("が", "を", "も"))
            is_likely = is_a_crowd and (is_precise or kind != "over") and not has_a_subject
            return is_likely and sequel == "plain" and self._follows_the_draw
        return is_precise and (lead == "label" or (is_a_crowd and self._is_near_the_draw))
