"""What the words after a number say about it. Patterns are over an outline."""

import re
from enum import Enum, auto

from hall_toolkit.draws.words_before import DRAW

_ABOUT = (
    "くらい|ぐらい|位|ほど|程度|程|前後|近く|近い|弱|強|ちょい|ちょっと|少々|規模|級|余り|あまり|そこそこ|ばかり"
    "|付近|あたり"
)
_OVER = (
    r"以上|(?:を|は|も|を?軽く|余裕で)?(?:超え|越え|ごえ|突破)(?![るそなずまれ])|超(?![えす過])|オーバー|over|↑"
    r"|\+(?! ?[N一])"
)
_SIZE = re.compile(rf" ?(?:(?P<about>{_ABOUT})|(?P<over>{_OVER})|ちょうど|丁度|ぴったり|ジャスト|きっかり)*")
_CUT = "打ち?切|うちき|打ち?止め|札止め|(?:上限|定員)に?(?:到達|達し)|満員|カット|足切"
_CLOSED = "締め?切|〆|しめき|受付(?:終了|停止)|配布終了|終了|ストップ|確定|終わ"
_TO_VERB = (
    rf"(?:の(?:お客様|方々?|皆様|みなさま|人))?(?:[がもにでのは ]|まで|{DRAW}|整理券|受付|入場|早々|早くも|[TC]|朝から"
    rf"|を){{0,6}}"
)
_CUT_OFF = re.compile(
    r"(?:に(?:達し|到達し?|なっ|なり)[てた]?(?:ため|ので|時点|ところ)?|でした"
    rf"|です)?[ 、,(。]?{_TO_VERB}(?>{_CUT})(?!り?[はもに]?(?:な[しいから]|無|され[てずな]|せず|[らり]ず))"
    r"|に?(?:到達|達し)"
)
_CLOSES = re.compile(rf"{_TO_VERB}(?:{_CLOSED})")
_TICKET = (
    r"(?:[ 、,でのは]|うち|中|いて|自分|俺|私|僕|わい|ワイ|おれ|番号|整理券|整番|まさかの|なんと|引いた|結果"
    r"|が)*+N(?![人名台枚円])"
)
_OF_THE_DRAW = re.compile(
    rf" ?(?:中|の(?:うち|中)){_TICKET}|{_TICKET}番| ?中[ 、の]?(?:ビリ|最下位|最後|ドベ|ケツ|一桁|一番)"
    rf"|{_TO_VERB}(?:[ごお]?(?:参加|並び|集まり)|並[んば]|ならん|集ま[っり]|集結|殺到|エントリー|受け[たてま]|挑"
    rf"|{DRAW}|大?行列)"
)
_STILL_QUEUING = re.compile("並んで(?:い?る|い?ます)|並び中|並ぶ")
_PLAIN = re.compile(
    r"\Z|[ 、,。!\n()/|・.…~ーwH+]|でし|です|だっ|だ(?:と|そう|よ|ね|な|わ|ぞ|けど|し|から|\b)|との|とか|とは"
    r"|と(?:いう|発表|アナウンス|聞|言|多|少|大|過去)|らしい|みたい"
    r"|のよう|の模様|の大?盛況|の[HO]|って|で|も?(?:い|居|来|き)(?:た|まし|て)|おっ"
    r"|(?:まで)?(?:いっ|行っ|増え|伸び|膨ら)|にな(?:っ|りまし)|となり|となっ"
    r"|[たて]|しか|しまし|した|なり|なの|やっ|やん|やば|ヤバ|えぐ|エグ|すご|凄|多す|多過|笑|草"
    r"|は(?:さすがに|流石に)?(?:多|少|やば|ヤバ|えぐ|エグ|草|すご|凄|きつ|キツ|過去|驚|びっくり)"
)
_CLAUSE_END = re.compile(r"[ 、,。!\n()/|…+]|けど|けれど|から|ので|のに|N番|(?<=[たす])が|だし")
_NOT_A_COUNT = re.compile(
    r"目|分(?!の?N)|組|待ち|ずつ|づつ|とも|共|連れ|抜き|差|増|減|多い|多く|少ない|プラス|マイナス|限"
    r"|まで(?!増|伸|膨|い[っき]|行[っき]|で打)|迄|未満|以下|以内|(?:を|は)?(?:切|割|下回)"
    r"|の(?:壁|枠|上限|定員|予|見込|時|とき|頃|ころ|日|D|一般|列に並)|より|だけ(?:入|当)"
    r"|[がは]?(?:上限|定員|限界|max|一般|目標)(?!に?(?:到達|達し))| ?[~→-] ?約?N\Z|(?:か|から|or)約?N"
)
_NOT_STATED = re.compile(
    r"\?|かな(?!り)|かも|かしら|かね|(?:[すた]|(?<!た)の)か\Z|っけ|(?<![ぎい理嘘])(?:だろ|でしょ|やろ)"
    r"|(?<![だたるい])そう|はず|筈|予定|見込|予[想測](?!以上|通り|どおり|外|を|より)|想定|と(?:見|み|読|踏|睨|にら)"
    r"|思[ういっわ]|気がする|たら|だら|なら(?!ん|び)|れば|けば|[てで]も(?!ら)|場合|とし(?:て|よう)|とする"
    r"|ると(?![はかの])|だと(?:し|厳|きつ|無理|座)|次第|ほしい|欲しい|といい|期待|覚悟|可能性|勢い|ペース"
    r"|コース|[固堅硬]い|確実(?!に.{0,3}た)|必至|間違いな|夢|一般|当た[るり]|当選|プレゼント|招待|進呈|配布(?!終)"
    r"|差し上げ"
    r"|(?:いく|行く|来る|くる|超える|越える|集まる|[にと]なる|切る)(?:[かんなねよぞわでっ]|らしい|みたい|そう|との"
    r"|\Z)|打ち?切(?:ります|りです?が|る|りに(?:なりま[すせ]|しま[すせ]))"
    r"|\A(?:[にではもがと]|まで|なんて|さすがに|全然|まだ|絶対|抽選){0,4}(?:て|[いき来居]|行[かっき]|いっ|いか"
    r"|届[かいき]|達し|集ま[らっり]|並[んば]で?|超え|越え|なら|満た|及ば|足り|打ち?切[らり]|参加し|受け|わけ|訳|ほど"
    r"|あり[え得]?)[はもがにてい]{0,3}(?:な[いかくしさ]|おらず|ず|ませ|ねえ|ねー|ん\b|へん)"
    r"|(?:で[はも]|じゃ)(?:な|無|あり|ね)"
)
_DOUBTED = re.compile(
    r"(?:本当|ほんと|ホント|ほんま|マジ|まじ|ガチ|合って|あって|正しい)[^ 、。!\n]{0,5}\?|デマ|ガセ|誤報|誤情報"
    r"|(?:嘘|ウソ|うそ)(?!だろ|でしょ|やろ|みたい|のよう)|冗談|という夢|夢(?:を見|だった|オチ|でした)"
    r"|真偽|未確認|盛りすぎ|盛って|怪しい|そんな(?:に|わけ)[^ 、。]{0,5}な[いか]|はずがな"
    r"|\A[^ 、。!\n]{0,4}[ 、,(…]+(?:予想|予測|見込み|予定|上限|定員|暫定|途中|現在|現時点|たぶん|多分|くらいかな"
    r"|かな|かも|\?|[い行]くか|[い行]きそう|超え[るそ]|まだ(?:増|伸))(?![^ 、。\n]{0,4}N|以上|通り|どおり|外|を|より"
    r"|に?(?:到達|達し))"
    r"|まだ(?:まだ)?(?:増え|伸び)|D(?:の(?:話|こと|数字|人数|分|データ|記録)|[)]|です|ね|な\b"
    r"|だけど)(?![^。\n]{0,6}N)|たのは?D|[ただ]D"
)
_WITHDRAWN = re.compile(
    r"[^ 、。!\nN]{0,14}?(?:間違[いえっ](?!な)|まちが|誤り|誤報|ミス|勘違い|撤回|取り?消)"
    r"|[^ 、。N]{0,3}と(?:書|投稿|ポスト|ツイ|お伝え)"
)


class Sequel(Enum):
    DRAW = auto()  # 中123番, が参加, で打ち切り
    PLAIN = auto()  # でした, or nothing
    UNKNOWN = auto()
    DENIES = auto()  # a question, a forecast, a condition, a denial or another quantity
    WITHDRAWS = auto()  # the writer takes the number back


class After:
    """`text` runs from just past a number's unit to the next count."""

    def __init__(self, text: str) -> None:
        size = _SIZE.match(text)
        assert size
        self.is_about, self.is_over = bool(size["about"]), bool(size["over"])
        self._rest = text[size.end() :] if size[0].strip() else text
        self.is_cut_off, self.is_closed = bool(_CUT_OFF.match(self._rest)), bool(_CLOSES.match(self._rest))

    @property
    def sequel(self) -> Sequel:
        rest = self._rest
        clause = _CLAUSE_END.split(rest, maxsplit=1)[0] + "?" * bool(re.match(r"[^ 、。!\nN]*!\?", rest))
        if _WITHDRAWN.match(rest):
            return Sequel.WITHDRAWS
        if _NOT_A_COUNT.match(rest) or _NOT_STATED.search(clause) or _DOUBTED.search(rest):
            return Sequel.DENIES
        if _STILL_QUEUING.search(clause):
            return Sequel.UNKNOWN
        if self.is_cut_off or self.is_closed or _OF_THE_DRAW.match(rest):
            return Sequel.DRAW
        return Sequel.PLAIN if _PLAIN.match(rest) else Sequel.UNKNOWN
