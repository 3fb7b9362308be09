"""What the words before a number say about it. Patterns are over an outline."""

import re
from enum import Enum, auto
from functools import cached_property

from hall_toolkit.japanese import other_topics
from hall_toolkit.japanese.outline import DRAW, SENTENCE_END

_LABEL = (
    rf"(?:{DRAW})(?:を?受け[たに](?:来た)?|に(?:来|並ん|集まっ|参加し)[ただ]|の?[列数券]|組|勢|者)?(?:の|人(?!数)|客)?"
    r"|並び|並んだ(?:の|人(?!数))|ならび|行列|参加(?:者|した(?:の|人))?数?|人数|総数|実数|総勢|母数|分母|エントリー数?"
    r"|集まった(?:の|人(?!数))|打ち?切り?|整理券(?:配布)?|入場整理|受付数?|朝(?:イチ|一)|集客|動員|ライバル"
)
_HEDGE = "約|およそ|おおよそ|だいたい|大体|ざっと|ざっくり|ほぼ|推定|体感|目測|目視|概算|おおむね|概ね"
_OUTCOME = (
    "最終的に|最終|結果|結局|確定|実際に?|正しくは|正確には|正解|訂正|速報|報告|(?:公式|店舗|店側)?発表|合計|全部|全体"
    "|トータル|締め?切り?|終了|時点|多い|少ない|増えて|減って|[増減]の|(?:上限|定員)の"
)
_EMPHASIS = (
    "なんと|何と|まさかの?|驚異の|脅威の|驚きの|圧巻の|怒涛の|過去(?:最[高多大低少]|一|イチ)の|たったの?|わずか|僅か"
    "|ちょうど|丁度|ぴったり|きっかり|なんか|なんで|これで|やっぱり?|さすがに?|普通に|少なくとも|最低でも|余裕で|軽く"
    "|どうやら|ちなみに"
)
_SMALL_WORDS = (
    "朝から|朝|ですが|です|でした|だけ|スロット|スロ|店|さん|様|には?|って|N番|[はがもでの計全正TC:=→~・.…)-]"
)
_FILLER = "|".join((_HEDGE, _OUTCOME, _EMPHASIS, _SMALL_WORDS))
_GAP = (
    r"[ 、,。!?\n(/|]|によると|によれば|いわく|曰く|の話(?:では|だと)|(?:情報|アナウンス|案内)(?:では?|だと)"
    "|ました|けど|けれど|のに|(?<=[たる])ので|(?:聞い|数え|確認し|開け|終わってみ)(?:たら|れば|たところ|ると)"
    "|(?:で[はも]?|じゃ)(?:なく|無く)て?|改め|もとい"
)
_TOKEN = re.compile(rf"(?P<label>{_LABEL})|(?P<hall>H)|(?P<gap>{_GAP})|(?P<filler>{_FILLER})|.")
_A_CUT_OFF = re.compile("[^DO]*打ち?切り(?:[。!]|出|でし|です|にな(?:った|りました))[^DO]*")
_ADVERB = re.compile(rf"(?:{_LABEL})[はが、 ](?:[ぁ-んァ-ヶー]{{1,6}}(?<![をにでとがは])|ナント|[^ 、。N]{{2,6}}の)\Z")


class Lead(Enum):
    LABEL = auto()  # 抽選は, 参加者
    HALL = auto()  # only the hall's name
    SAME = auto()  # only a separator since the last figure, as in a list
    OPEN = auto()  # a new clause
    UNKNOWN = auto()


class Before:
    """`text` runs from the last figure, or from the post's start, up to the number."""

    def __init__(self, text: str) -> None:
        self._text, self._trimmed = text, text.rstrip("\n :")  # a label may stand on the line above its number
        self._sentence = SENTENCE_END.split(self._trimmed)[-1]
        tail = text[-16:]
        self.is_about = bool(re.search(rf"(?:{_HEDGE})(?:{_LABEL}|[ 、はがで]){{0,4}}\Z", tail))
        self.is_over = tail.endswith(("少なくとも", "最低でも"))
        self.is_cut_off = bool(re.search(r"打ち?切り?(?!り?[はも]?(?:な|無))[^N。\n]{0,6}\Z", tail))
        self.tells_of_a_cut_off = bool(_A_CUT_OFF.fullmatch(text))
        self.is_of_a_cap = bool(re.search("上限|定員", tail))
        self.is_a_lottery = bool(re.search(rf"(?:{DRAW})で(?:合計|計|毎日)?\Z", tail))  # 抽選で50名
        self.has_a_subject = tail.endswith(("が", "を", "も"))
        self.is_of_play = other_topics.is_of_play(self._sentence)
        self.describes_the_hall = bool(re.search("(?<![T朝原バ葉])のH", self._sentence))  # コロナ前のH

    @cached_property
    def lead(self) -> Lead:
        found, gaps = Lead.SAME, ""
        for token in reversed(list(_TOKEN.finditer(self._text))):
            if token.lastgroup == "label":
                return Lead.LABEL
            if token.lastgroup is None:
                is_its_label = gaps in ("", " ") and re.match("[一-龥ァ-ヺー]", token[0])  # 遊技客 468名
                is_apart = (gaps and not is_its_label) or _ADVERB.search(self._text)
                return found if found is Lead.HALL else Lead.OPEN if is_apart else Lead.UNKNOWN
            found = Lead.HALL if token.lastgroup == "hall" else found
            gaps += token["gap"] or ""
        return found

    @property
    def continues_a_list(self) -> bool:
        return self.lead in (Lead.SAME, Lead.HALL) and not re.search(
            "T|最終|実際|結果|結局|正|多い|少ない|[増減]|締", self._text
        )

    def names_something_else(self, *, is_cut_off: bool) -> bool:
        return other_topics.is_of_another_topic(self._text, self._sentence, is_cut_off=is_cut_off)

    def distance_to_clock(self) -> int | None:
        """How far back the time at which the number was counted stands, if one is given."""
        clock = other_topics.clock_in(self._sentence)
        return None if clock is None else len(self._text) - len(self._trimmed) + len(self._sentence) - clock
