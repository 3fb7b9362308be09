"""Words after a number that keep it from being the count. Patterns are over an outline, from just past the unit."""

import re

_CLAUSE_END = re.compile(r"[ 、,。!\n()/|…+]|けど|けれど|から|ので|のに|N[番桁]|のうち|(?<=[たす])が|だし")
_ARRIVES = "いく|行く|来る|くる|超える|越える|集まる|[にと]なる|切る"

# Directly after the number.
_A_PLACE_OR_A_PARTY = "目|分(?!の?N)|組|待ち|ずつ|づつ|とも|共|連れ|抜き|だけ(?:入|当)"
_A_CHANGE = "差|増|減|多い|多く|少ない|プラス|マイナス|より"
_A_LIMIT = (
    "限|まで(?!増|伸|膨|[い行][っき]|で打)|迄|未満|以下|以内|[をは]?(?:切|割|下回)|の(?:壁|枠|上限|定員)"
    "|[がは]?(?:上限|定員|限界|限度|max|目標)(?!に?(?:到達|達し))"
)
_ANOTHER_THING = "の(?:予|見込|時|とき|頃|ころ|日|D|列に並)|[がはの(]?一般|説|希望|に(?:賭|一票|[一N]票)"
_A_RANGE = r" ?[~→-] ?約?N\Z|(?:か|から|or)約?N"
_NEGATED = (
    "(?:[にではもがと]|まで|なんて|さすがに|全然|まだ|絶対|抽選){0,4}"
    "(?:て|[いき来居]|行[かっき]|いっ|いか|届[かいき]|達し|集ま[らっり]|並[んば]で?|超え|越え|なら|満た|及ば|足り"
    "|打ち?切[らり]|参加し|受け|わけ|訳|ほど|あり[え得]?)"
    r"[はもがにてい]{0,3}(?:な[いかくしさ]|おらず|ず|ませ|ねえ|ねー|ん\b|へん)"
)
_AT_ONCE = re.compile("|".join((_A_PLACE_OR_A_PARTY, _A_CHANGE, _A_LIMIT, _ANOTHER_THING, _A_RANGE, _NEGATED)))

# Anywhere in the number's own clause.
_A_QUESTION = (
    r"\?|(?<!し)かな(?!り)|かも|かしら|かね|(?:[すた]|(?<!た)の)か\Z|っけ|誰が|かどうか|か(?:知ら|分か|わか|不明)"
)
_A_FORECAST = (
    "(?<![ぎい理嘘])(?:だろ|でしょ|やろ)|(?<![だたるい])そう|はず|筈|予定|見込|予[想測](?!以上|通り|どおり|外|を|より)"
    "|想定|と(?:見|み|読|踏|睨|にら)|思[ういっわ]|気がする|ほしい|欲しい|といい|期待|覚悟|可能性|勢い|ペース|コース"
    "|[固堅硬]い|確実(?!に)|必至|間違いな|夢"
)
_NOT_YET = (
    rf"(?:{_ARRIVES})(?:[かんなねよぞわでっ]|らしい|みたい|そう|との|\Z)"
    "|(?:打ち?|締め?)切(?:ります|りです?が|る|りに(?:なりま[すせ]|しま[すせ])|らせて(?:いただ|頂)きます)"
)
_A_CONDITION = (
    "(?<!も[い居来])たら(?!しい)|だら(?!け)|なら(?!ん|び)|れば|けば|[てで]も(?!ら)|場合|とし(?:て|よう)|とする|ると(?![はかの])"
    "|だと(?:し|厳|きつ|無理|座)|次第"
)
_A_DENIAL = f"(?:で[はも]|じゃ)(?:な|無|あり|ね)|(?:いる|{_ARRIVES})(?:わけ|訳)"
_AN_OCCASION = (  # the number describes some day or some story, which the sentence goes on to speak of
    "[ただる](?:日|頃|ころ|年|時代|こと[がもは]?あ|経験|思い出|記憶)|を経験|(?:という|って|なんて)(?:事実|話|こと|情報)[はも]"
)
_NOT_ENTRANTS = r"\Aが(?:あぶれ|入場済|帰)|[ただる]一般|当た[るり]|当選|プレゼント|招待|募集|進呈|配布(?!終)|差し上げ"
_IN_THE_CLAUSE = re.compile(
    "|".join((_A_QUESTION, _A_FORECAST, _NOT_YET, _A_CONDITION, _A_DENIAL, _AN_OCCASION, _NOT_ENTRANTS))
)

# Anywhere before the next figure.
_DOUBT = (
    r"(?:本当|ほんと|ホント|ほんま|マジ|まじ|ガチ|合って|あって|正しい)[^ 、。!\n]{0,5}\?|\A[^ 、。!\nN]*!\?"
    "|デマ|ガセ|誤報|誤情報|(?:嘘|ウソ|うそ)(?!だろ|でしょ|やろ|みたい|のよう)|冗談|という[夢説]"
    "|夢(?:を?[見み]|だった|オチ|でした)"
    "|違うと|流れて[きる]|真偽|未確認|盛りすぎ|盛って|怪しい|そんな(?:に|わけ)[^ 、。]{0,5}な[いか]|はずがな"
)
_AN_AFTERTHOUGHT = (  # 1500人（予想）
    r"\A[^ 、。!\n]{0,4}[ 、,(…]+(?:予想|予測|見込み|予定|上限|定員|暫定|途中|現在|現時点|たぶん|多分|くらいかな|かな"
    r"|ではな|かも|\?|[い行]くか|[い行]きそう|超え[るそ])(?![^ 、。\n]{0,4}N|以上|通り|どおり|外|を|より"
    r"|に?(?:到達|達し))"
    "|まだ(?:増え|伸び)"
)
_OF_ANOTHER_DAY = (  # これ昨日の話
    r"D(?:の(?:話|こと|数字|人数|分|データ|記録)|\)|です|ね|な\b|だけど)(?![^。\n]{0,6}N)"
    "|(?:それ[、は]?|たのは?|[ただ])D(?!より|比|の倍)"
)
_LATER = re.compile("|".join((_DOUBT, _AN_AFTERTHOUGHT, _OF_ANOTHER_DAY)))

_WITHDRAWN = re.compile(  # but `1480人の間違いでした` gives the right number
    r"(?!の(?:間違|まちが|誤り))[^ 、。!\nN]{0,14}?(?:間違[いえっ](?!な)|まちが|誤り|誤報|[はち]ミス|勘違い|撤回"
    r"|取り?消)"
    "|[^ 、。N]{0,3}(?:と|って)(?:書|投稿|ポスト|ツイ|お伝え|言(?:った|いました)(?:けど|が))"
)


def first_clause(words: str) -> str:
    return _CLAUSE_END.split(words, maxsplit=1)[0]


def denies(words: str) -> bool:
    return bool(_AT_ONCE.match(words) or _IN_THE_CLAUSE.search(first_clause(words)) or _LATER.search(words))


def withdraws(words: str) -> bool:
    return bool(_WITHDRAWN.match(words))
