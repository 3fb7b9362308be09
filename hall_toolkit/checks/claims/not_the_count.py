"""What a post's number of people may be instead of the draw's count."""

import re

from hall_toolkit.checks.claims.source import Fact

RETRACTED = "訂正前"

_EARLY = (
    r"(?:(?<![0-9])0?[5-8](?::[0-9]{2}|時)|(?<![0-9])9(?::00|時(?![0-9半]))|[0-9]分前|抽選(?:開始)?前|締め?切り?前)"
)
_SO_FAR = "(?:時点|現在|すでに|既に|今のところ|もう)"
# What a post's count may be instead, how the post shows it (◎ is the figure), and how an answer shows that it knows.
_NOT_THE_COUNT = (
    (
        "予想",
        re.compile(
            r"予[想測](?!以上|通り|どおり|外|[をよはに])(?:(?!けど|たが|実際)[^、0-9]){0,20}◎|◎コース"
            r"|◎[^、。 ]{0,8}(?:[きりえ来]そう|予[想測](?!以上|通り|どおり|外)|見込|いくかな|(?:だろう|かも)(?!が)"
            r"|[堅固]い|[ぶるく]と思う|ほしい|たらいい|[るく]夢|(?:[来く]る|[い行]く)わけ|んじゃ)"
        ),
        re.compile("予[想測]|見[込通方立]|推測|かも|だろう|そう|期待|ではないか|読み|と[見み][てる]|事前|前日|前夜"),
    ),
    (
        RETRACTED,
        re.compile(
            r"(?:×|誤[: ])約?◎|◎(?:→[0-9,]+[人名][のにが](?:間違|誤り|訂正|修正|正し)"
            r"|(?!の(?:間違|誤り))[^、。!0-9]{0,12}?(?:間違(?!いな|いあ)|誤[り報]|勘違い|ガセ)"
            r"|(?:と|って)(?:書|投稿し|お伝えし|言っ|流れて)[^、。]{0,5}(?:けど|が))"
        ),
        re.compile("訂正|誤|間違|当初|最初|いったん|一度|撤回|削除|ガセ|デマ|噂"),
    ),
    (
        "普段や以前",
        re.compile(
            r"(?:昔|コロナ前|以前|普段|例年|いつも|最近は|平日(?:は|だと))(?:(?!今|本日|けど|のに|より|以上|通り)[^、。0-9]){0,20}◎"
        ),
        re.compile("昔|以前|コロナ|普段|いつも|最近|例年|平日|通常|平常|過去|かつて|傾向"),
    ),
    (
        "抽選の参加者とは別",
        re.compile(
            r"(?:フォロワー|同接|客数|遊技客|抽選販売|上位|先頭の|後ろに|(?<![選店切])前に|目指せ|あと)[^、。0-9]{0,8}◎"
            r"|(?:確率|合算|初当た?り)[^、。]{0,3}1/◎|◎[^、。]{0,5}(?:[にが]当た|当選|が回答"
            r"|に[^、。]{0,12}(?:プレゼント|ギフト|進呈|当たる))"
        ),
        re.compile("フォロワー|同接|客|販売|上位|先頭|後ろ|前に|目[指標]|あと|当た|当選|回答|プレゼント|ギフト|進呈"),
    ),
    (
        "上限",
        re.compile(
            r"(?:上限|定員|先着|限定|枠|max)[^、]{0,4}◎"
            r"|◎(?:まで(?![増減伸膨達集な]|[い行][っき])|[がを]上限|限定|分用意|に達し(?:た場合|次第))"
        ),
        re.compile("上限|定員|先着|まで|最大|限|枠|打ち?切"),
    ),
    (
        "抽選前の並び",
        re.compile(rf"{_EARLY}[^、抽]{{0,10}}◎|^(?!.*抽選[はが0-9◎])(?=.*[並列待]).*{_SO_FAR}.*◎"),
        re.compile(rf"{_SO_FAR}|段階|前(?!日)|途中|[並列待]|[0-9][時:]"),
    ),
)


def other_than_the_count(fact: Fact) -> set[str]:
    """What a number of people is instead: a cap, a forecast, the line before the draw, and so on."""
    if not fact.statement or fact.figure.unit != "people":
        return set()
    phrase = f"{fact.statement.stance.before[-30:]}◎{fact.statement.stance.after[:20]}"
    return {name for name, in_the_post, _ in _NOT_THE_COUNT if in_the_post.search(phrase)}


def unacknowledged(fact: Fact, around: str) -> str | None:
    """What it is instead, if the claim's sentence does not say so too."""
    senses = other_than_the_count(fact)
    return next((name for name, _, known in _NOT_THE_COUNT if name in senses and not known.search(around)), None)
