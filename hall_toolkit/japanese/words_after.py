"""What the words after a number say about it. Patterns are over an outline."""

import re
from enum import Enum, auto
from functools import cached_property

from hall_toolkit.japanese import denials
from hall_toolkit.japanese.outline import DRAW

_ABOUT = (
    "くらい|ぐらい|位|ほど|程度|程|前後|近く|近い|弱|強|ちょい|ちょっと|少々|規模|級|余り|あまり|そこそこ|ばかり?"
    "|(?:いかない|届かない)(?:くらい|ぐらい)|といったところ|ってところ|ってとこ|付近|あたり"
)
_OVER = (
    "以上|(?:を|は|も|を?軽く|余裕で)?(?:超え|越え|ごえ|突破|上回[っり])(?![るそなずれ]|ま[すせ])|超(?![えす過])"
    "|を[超越]える(?=お客|方|人[がで]|大?行列|並び|参加)"
    r"|オーバー|over|↑|\+(?! ?[N一])"
)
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
    "(?:[ 、,でのはが中]|うち|から|相手に|いて|自分|俺|私|僕|わい|ワイ|おれ|番号|整理券|整番"
    "|まさかの|なんと|引いた|結果)*+N(?![人名台枚円])"
)
_OF_THE_DRAW = re.compile(
    f" ?(?:中|分の|の(?:うち|中)){_TICKET}|{_TICKET}番| ?中[ 、の]?(?:ビリ|最下位|最後|ドベ|ケツ|一桁|一番)"
    f"|{_TO_VERB}(?:[ごお]?(?:参加|並び|集まり)|並[んば]|ならん|集ま[っり]|集結|殺到|エントリー|受け[たてま]|挑|臨|列を|確定"
    f"|{DRAW}|大?行列)"
)
_STILL_QUEUING = re.compile("並んで(?:い?る|い?ます)|並び中|並ぶ")

_BARE = (
    r"\Z|[ 、,。!\n()/|・.…~wH+]|でし[たて]|です|だった|だ(?:と|そう|って)|との|らしい"
    "|も?(?:い|居|来)(?:た|まし)|の大?盛況|やった|っす|でござ|だし|に対し|(?:とか|って)(?=多|やば|ヤバ|えぐ|エグ|すご|凄)"
)
_REPORTED = "と(?:いう|発表|アナウンス|聞|言)|みたい|のよう|の模様|の(?:間違|まちが|誤り)|って|とか|とは"
_HAPPENED = (
    r"だっ|だ(?:よ|ね|な|わ|ぞ|けど|し|から|\b)|[でたてー]|の[HO]|も?[いき居来](?:た|まし|て)|おっ|やっ|やん|なり|なの"
    "|(?:まで)?(?:いっ|行っ|増え|伸び|膨ら)|[にと]な(?:っ|り)|しか|しまし|した|や[てでねなわ]|いる[HO]|なう|也|か[ぁあー~…]|を(?:記録|数え)|に(?:のぼ|上[っり]|到達|達し)|の(?:戦い|争い|勝負|うち)|[ねよ](?![ぁ-ん])"
)
_REMARKED = "(?:[はと](?:さすがに|流石に)?)?(?:多|少|やば|ヤバ|えぐ|エグ|草|笑|すご|凄|きつ|キツ|過去|驚|びっくり)|と大"
_PLAIN = re.compile("|".join((_BARE, _REPORTED, _HAPPENED, _REMARKED)))


class Sequel(Enum):
    DRAW = auto()  # 中123番, が参加, で打ち切り
    PLAIN = auto()  # でした, or nothing
    UNKNOWN = auto()
    DENIES = auto()  # a question, a forecast, a condition, a denial or another quantity
    WITHDRAWS = auto()  # the writer takes the number back


class After:
    """`text` runs from just past a number's unit to the next figure."""

    def __init__(self, text: str, *, follows_a_cap: bool) -> None:
        size = _SIZE.match(text)
        self.is_about, self.is_over = bool(size and size["about"]), bool(size and size["over"])
        self._rest = text[size.end() :] if size else text
        self.is_cut_off = bool(_CUT_OFF.match(self._rest) or (follows_a_cap and re.match(_REACHED, self._rest)))
        self.is_closed = bool(_CLOSES.match(self._rest))
        self.is_bare = bool(re.match(_BARE, self._rest))

    @cached_property
    def sequel(self) -> Sequel:
        rest = self._rest
        if denials.withdraws(rest):
            return Sequel.WITHDRAWS
        if denials.denies(rest):
            return Sequel.DENIES
        if _STILL_QUEUING.search(denials.first_clause(rest)):
            return Sequel.UNKNOWN
        if self.is_cut_off or self.is_closed or _OF_THE_DRAW.match(rest):
            return Sequel.DRAW
        return Sequel.PLAIN if _PLAIN.match(rest) else Sequel.UNKNOWN
