"""What the words before a number say about it. Patterns are over an outline."""

import re
from enum import Enum, auto

DRAW = "抽選|抽せん|ちゅうせん|抽籤"
_LABEL = (
    rf"(?:{DRAW})(?:を?受け[たに](?:来た)?|に(?:来|並ん|集まっ|参加し)[ただ]|の?[列数券]|組|勢|者)?(?:の|人(?!数)|客)?"
    r"|並び|並んだ(?:の|人(?!数))|ならび|行列|参加(?:者|した(?:の|人))?数?|人数|総数|総勢|母数|分母|エントリー数?"
    r"|集まった(?:の|人(?!数))"
    r"|打ち?切り?|整理券(?:配布)?|入場整理|受付数?|朝(?:イチ|一)|集客|動員"
)
_HEDGE = "約|およそ|おおよそ|だいたい|大体|ざっと|ざっくり|ほぼ|推定|体感|目測|目視|概算|おおむね|概ね"
_FILLER = (
    rf"{_HEDGE}|最終的に|最終|結果|結局|確定|実際に?|正しくは|正確には|正解|訂正|速報|報告|発表|合計|全部|全体"
    r"|トータル|なんと|何と|まさかの?"
    r"|驚異の|脅威の|驚きの|圧巻の|怒涛の|過去最[高多大低少]の|過去(?:一|イチ)の|たったの?|わずか|僅か|ちょうど|丁度"
    r"|ぴったり|きっかり|なんか"
    r"|やっぱり?|さすがに?|普通に|少なくとも|最低でも|余裕で|軽く|どうやら|ちなみに|締め?切り?|終了|時点|朝から|朝"
    r"|ですが|です|でした|だけ"
    r"|多い|少ない|増えて|減って|[増減]の|(?:上限|定員)の|スロット|スロ|店|さん|様|には?"
    r"|[はがもでの計全正TC:=→~・.…-]|って|N番|\)"
)
_GAP = (
    r"[ 、,。!?\n(/|]|によると|によれば|いわく|曰く|の話(?:では|だと)|情報(?:では|だと)|けど|けれど|のに"
    r"|(?<=[たる])ので"
)
_TOKEN = re.compile(rf"(?P<label>{_LABEL})|(?P<hall>H)|(?P<gap>{_GAP})|(?P<filler>{_FILLER})|.")
_ADVERB = re.compile(rf"(?:{_LABEL})[はが、 ](?:[ぁ-んァ-ヶー]{{1,6}}(?<![をにでと])|ナント|[^ 、。N]{{2,6}}の)\Z")
_CORRECTED = re.compile(r"(?:で[はも]?|じゃ)(?:なく|無く)て?|ではありません|改め|もとい")

# These make a number something else, unless the draw is named again after them.
_OTHER_PEOPLE = re.compile(
    r"一般|フリー入場|通常入場|再整列|再集合|上限|定員|先着|最大|max|マックス|キャパ|限定|制限|収容|枠|当選|招待"
    r"|フォロワー|店内|客付|稼働|着席"
    r"|残り|あと(?=N)|平均|欠席|辞退|キャンセル|女性|女子|男性|(?<![のる])うち|内訳|軍団|専業|引き子|打ち子|友達|友人"
    r"|仲間|身内|知り合い|連れ"
    r"|スタッフ(?!さん|[にがの曰発情])|警備|(?:前|後ろ|うしろ|周り)(?:に|は|だけ)|より(?=も?約?N)|比(?!べ)|差(?!枚)"
    r"|誤(?![りっ])|パチンコ(?=[ :はが側の])|プラス|\+"
    r"|(?:最[高多大低少]|記録)(?:記録)?[はが]"
    rf"|(?:{DRAW})(?:なし|無し|待ち|[前後]の?(?:並び|列|に|で|は)"
    r"|[にを]?(?:間に合|遅れ|漏れ|落ち|外れ|受け(?:ず|な|られ|れ)))"
)
_NAMES_THE_DRAW = re.compile(rf"{DRAW}|参加(?:者|人数)|総数|実際|最終|結果|正しくは")
# These hold to the end of the sentence, or to a word that turns to the facts.
_NOT_YET_FACT = re.compile(
    r"もしも?(?!かし)|仮に|たぶん|多分|おそらく|恐らく|きっと|下手(?:したら|すると|すりゃ)"
    r"|この(?:調子|ペース|まま|分だと|感じだと)|どうせ|さすがに.{0,4}は"
    r"|(?:予想|予測|想定|見込み|見立て|読み)(?!通り|どおり|以上|外|に反|を|より|超|の倍|は?(?:外|はず|大外))|目標"
    r"|目指|せめて|願わく|噂|うわさ|夢"
    r"|現在|現時点|現状|今の(?:ところ|時点|並び)|今んとこ|途中|暫定|中間|すでに|既に|締め?切り?前|開始前"
    rf"|(?:もう|まだ|今|いま)(?=(?:{DRAW}|並び|列|[ 、はがで約])*N)"
    r"|(?:着い|つい|到着し|来|見|並ん|通っ)[ただ](?:時|とき|段階|頃)|(?:着い|到着し)たら|到着時"
)
_TURN = re.compile(r"実際|結果|最終|結局|確定|蓋を開け|正しくは|けど|けれど|[ただす]が|のに")
_ANOTHER_QUEUE = re.compile(
    r"(?:サイン会|撮影会|握手会|ライブ|チケット|ポケカ|トレカ|switch|スイッチ|ヨドバシ|ラーメン|カフェ|グッズ|景品"
    r"|物販|トイレ|喫煙所|レジ|atm|福袋|アイドル)"
    rf"[^ 、,H]{{0,8}}(?:{DRAW}|列|並)[^ 、,H]*\Z|(?<![ァ-ヺー])(?!スロ|パチ|イベ|トータル|リニュ|グランド|オープン"
    rf"|ホール|コチラ|ココ|アキバ|エントリー)[ァ-ヺー]{{3,}}+は[^H]*\Z"
    r"|[HO] ?[と・&、+] ?[HO](?![はがも]).*\Z|合わせて|あわせて|合算|両店|N店|(?:N|\A) ?[~-] ?\Z|N(?:から|か|、)\Z"
)
_EARLIER = re.compile(
    r"C(?:時点|現在|の(?:時点|段階|並び|列)|頃|ごろ|くらい|過ぎ|すぎ|前|に?は|で"
    r"|[ :の]*(?=並び|列|約?N))(?![にはで]?(?:から|起き|家))"
)


class Lead(Enum):
    LABEL = auto()  # 抽選は, 参加者
    HALL = auto()  # only the hall's name
    SAME = auto()  # only a separator since the last count, as in a list
    OPEN = auto()  # a new clause
    UNKNOWN = auto()


def lead_of(before: str) -> Lead:
    """`before` runs from the last count, or from the post's start, up to the number."""
    found = Lead.SAME
    is_apart = False
    for token in reversed(list(_TOKEN.finditer(_CORRECTED.sub(" ", before)))):
        if token.lastgroup == "label":
            return Lead.LABEL
        if token.lastgroup is None:
            return found if found is Lead.HALL else Lead.OPEN if is_apart or _ADVERB.search(before) else Lead.UNKNOWN
        found = Lead.HALL if token.lastgroup == "hall" else found
        is_apart = is_apart or token.lastgroup == "gap"
    return found


def is_hedged(before: str) -> bool:
    return bool(re.search(rf"(?:{_HEDGE})(?:{_LABEL}|[ 、はがで]){{0,4}}\Z", before[-16:]))


def is_a_floor(before: str) -> bool:
    return bool(re.search(r"(?:少なくとも|最低でも|打ち?切り?[ :、はで(]{0,3}(?:人数)?[ :は]?)\Z", before[-12:]))


def is_of_other_people(before: str) -> bool:
    """A cap, the general line, a part of the crowd. `before` ends with the number's N."""
    last = max((match.end() for match in _OTHER_PEOPLE.finditer(before)), default=None)
    return last is not None and not _NAMES_THE_DRAW.search(before, last)


def is_not_a_fact(sentence: str) -> bool:
    """A guess, a line that is still growing, or another queue altogether. `sentence` ends with the number's N."""
    return bool(_NOT_YET_FACT.search(sentence, _last_turn(sentence)) or _ANOTHER_QUEUE.search(sentence[:-1]))


def clock_of(sentence: str) -> int | None:
    """The position of the time at which the number was counted, if one is given."""
    return max((match.start() for match in _EARLIER.finditer(sentence, _last_turn(sentence))), default=None)


def _last_turn(sentence: str) -> int:
    return max((match.end() for match in _TURN.finditer(sentence)), default=0)
