"""Words before a number that make it something other than the count. Patterns are over an outline."""

import re

from hall_toolkit.japanese.outline import DRAW

# Each of these holds until the draw is named again.
_GENERAL_LINE = re.compile(
    f"一般|フリー(?!ズ)|通常入場|二次入場|当日列|遅刻組|開店待ち|再整列|再集合|非(?:{DRAW})|(?:{DRAW}|整理券)"
    "(?:なし|無し|外(?!れ)|(?:終了)?後[のに]?(?:並|列|来)|[にをは]?(?:間に合|遅[れ刻]|漏れ|逃|不参加|受け(?:ず|な|られな|れな)))"
)
_CAP = re.compile("上限|定員|先着|最大|max|マックス|キャパ|限定|制限|収容|枠|(?:でき|られ|[座入]れ)るの")
_AN_AUDIENCE = "当選|招待|フォロワー|登録|line|オプチャ|サロン|メンバー|視聴|同接|募集|購入|キャンペーン|アンケート"
_INSIDE = "店内|客付|客数|遊技|稼働|着席|スタッフ(?!さん|[にの曰発情日])|警備員?(?!さん|員|に)"
_PART_OF_THE_LINE = (
    "残り|あと(?=N)|欠席|辞退|キャンセル|女性|女子|男性|(?<![のる])うち|内訳|軍団|専業|引き子|打ち子|友達|友人|仲間"
    "|身内|知り合い|連れ(?!ら)|上位|先頭|(?:前|後ろ|うしろ|周り)(?:に|は|だけ)|パチ(?:ンコ)?(?=[ :はが側のN])"
    f"|(?:{DRAW})(?:待ち|まで|の?(?:あと|[前後])[のにでは、]|落ち|外れ)"
)
_A_STATISTIC = (
    r"平均|中央値|延べ|より(?=も?約?N)|比(?!べ)|差(?!枚)|誤(?![りっ])|× ?N|プラス|\+"
    "|(?:最[高多大低少]|記録)(?:記録)?[はが]"
)
_SEVERAL_DAYS = re.compile("累計|通算|歴代|[週月年]間|N日間|(?:多い|少ない)(?:日|時|とき)|毎[朝日]|相場")
_OTHER_PEOPLE = re.compile("|".join((_AN_AUDIENCE, _INSIDE, _PART_OF_THE_LINE, _A_STATISTIC)))
_NAMES_THE_DRAW = re.compile(rf"{DRAW}|総数|実際|実数|結果|正しくは|(?<=[ 、,。\n])参加(?:者|人数)")

# Each of these holds to the end of the sentence, or to a word that turns to the facts.
_A_GUESS = (
    "もしも?(?!かし)|仮に|たぶん|多分|おそらく|恐らく|きっと|下手(?:したら|すると|すりゃ)|どうせ|せいぜい|せめて|願わく"
    "|この(?:調子|ペース|まま|分だと|感じだと)|目標|目指|クイズ|思い出|懐かし|噂|うわさ|夢|理想"
    "|(?:予想|予測|想定|見込み|見立て|読み)(?!通り|どおり|以上|外|に反|を|(?:してた)?より|超|の倍|は?(?:外|はず|大外))"
)
_STILL_GROWING = (
    "(?<!い)ただ(?:いま|今)(?![!。~])|只今|現在|現時点|現状|(?:今|いま)(?:の(?:とこ|時点|並び)|んとこ)|途中|暫定|中間|すでに|既に|開始前|始まる前"
    f"|締め?切り?(?:まで|N分)?[直手]?前|(?:もう|まだ|今|いま)(?=(?:{DRAW}|並び|列|[ 、はがで約])*N)"
    "|(?:着い|つい|到着し|来|見|並ん|通っ)[ただ](?:時|とき|段階|頃)|(?:着い|到着し)たら|到着時|始発で来たら|徹夜組"
)
_NOT_YET_FACT = re.compile(f"{_A_GUESS}|{_STILL_GROWING}")
_A_GUESS_TO_COME = re.compile("(?:予想|予測|予言)(?:します|する|し[とて](?:く|おく|おきます|み[るま]す?)|です)?[。!]")
_CLOCK = re.compile(
    "C(?:時点|現在|の(?:時点|段階|並び|列)|頃|ごろ|くらい|過ぎ|すぎ|前|に?は|で|に(?=は?N)|[ :の]*(?=並び|列|約?N))"
    "(?![にはで]?(?:から|起き|家))"
)
_TURN = re.compile(
    "実際|結果|最終|結局|確定|蓋を開け|正しくは|けど|けれど|[ただす]が|のに|締め?切[でり時]|終了(?![前ま])|終わ[りっ]"
)

# Each of these reaches up to the number.
_ANOTHER_QUEUE = (
    "(?:(?:サイン|撮影|握手|特典|お渡し|じゃんけん大)会|ライブ|チケット|ポケカ|トレカ|switch|スイッチ|ヨドバシ"
    "|ラーメン|カフェ|グッズ|景品|物販|トイレ|喫煙所|レジ|atm|福袋|アイドル|写真|ファン感)"
    f"[^ 、,H]{{0,8}}(?:{DRAW}|列|並|参加|に)[^ 、,H]*|(?:{DRAW})(?:販売|会(?!場))[^H]*|(?<!抽選)会[ 、,のは]*参加[^H]*"
)
_AN_UNKNOWN_NAME = (  # モックランドは抽選900人
    "(?<![ァ-ヺー])(?!スロ|パチ|イベ|トータル|リニュ|グランド|オープン|ホール|コチラ|ココ|アキバ|エントリー|ライバル"
    "|アナウンス)[ァ-ヺー]{3,}+は[^H]*"
)
_A_SUM = "(?:[HO] ?[と・&、+] ?[HO](?![はがも])|[HO店].{0,3}(?:合わせて|あわせて|合算)).*|(?:両店|N店)[^H]*"
_A_RANGE = r"(?:N|\A) ?[~-] ?|N(?:から|か|、)"
_NOT_THIS_DRAW = re.compile(rf"(?:{_ANOTHER_QUEUE}|{_AN_UNKNOWN_NAME}|{_A_SUM}|{_A_RANGE})\Z")

_PLAY = re.compile(
    "確率|合算|合成|初当|フリーズ|ボーナス|ベル|ぶどう|ブドウ|レア役|設定|プレミア|ロンフリ|スペック|ミドル|甘デジ|台番"
    "|勝率|reg|big|bb|rb|god|ゴッド|投資|回収|収支|差枚|ゲーム|g数|天井|稼働率|客付"
)


def is_of_another_topic(text: str, sentence: str, *, is_cut_off: bool) -> bool:
    """`sentence` is the end of `text`. A cap that cut the line off is the count, and so is one that shut people out."""
    return bool(
        (_holds(_GENERAL_LINE, text) and not (is_cut_off and "一般" not in sentence))
        or (_holds(_CAP, sentence) and not is_cut_off)
        or _holds(_OTHER_PEOPLE, f"{sentence}N")
        or _NOT_YET_FACT.search(f"{sentence}N", _last_turn(sentence))
        or _SEVERAL_DAYS.search(sentence, max(sentence.rfind("T"), _last_turn(sentence)))
        or _A_GUESS_TO_COME.search(text, _last_turn(text))
        or _NOT_THIS_DRAW.search(sentence)
    )


def is_of_play(sentence: str) -> bool:
    """Where N/N is odds or a score, not a ticket."""
    return bool(_PLAY.search(re.split(DRAW, sentence)[-1]))


def clock_in(sentence: str) -> int | None:
    """The position of the time at which the number was counted, if one is given."""
    return max((match.start() for match in _CLOCK.finditer(f"{sentence}N", _last_turn(sentence))), default=None)


def _holds(topic: re.Pattern[str], text: str) -> bool:
    ends = [match.end() for match in topic.finditer(text)]
    return bool(ends) and not _NAMES_THE_DRAW.search(text, ends[-1])


def _last_turn(sentence: str) -> int:
    return max((match.end() for match in _TURN.finditer(sentence)), default=0)
