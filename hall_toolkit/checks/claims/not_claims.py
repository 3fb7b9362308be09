"""Figures that claim nothing about a hall: rates, the hours searched, counts of posters."""

import re

from hall_toolkit.checks.reading.document import Statement

_RATE = re.compile(
    r"(?:スロ|パチ|ぱち|貸|交換|等価|コーナー|あたり|当たり|ごと|毎|につき|単位|刻み|ベース|レート|s(?![a-z])"
    r"|p(?![a-z])|の?(?:スロット|コーナー|レート)|/[0-9]|で?[0-9]{2}枚貸)"
)
_RATE_BEFORE = re.compile(r"(?:レート|貸し?|換金率|交換率|費用|料金|コスト|予算|画像|写真)[はがをも:]? ?\Z")
_POSTERS = re.compile(
    r"の?(?:投稿者|報告者|アカウント|ユーザー)|が一致"
    r"|(?:分の|による|からの?|が|とも|が別々に|がそれぞれ|が同じ[^、。]{0,6})(?:投稿|報告|ポスト|証言|言及)"
    r"(?!によ|で[はも]|され)"
)
_POSTERS_BEFORE = re.compile(
    r"(?:(?:投稿|報告|証言)(?:者|し(?:た|ている|ていた)(?:の|人|方))"
    r"|ユーザー|情報源|投稿したアカウント)[のはがも数: (]{0,3}\Z"
)
_A_FEW = 10
_AS_SPEAKERS = re.compile(r"[がのはも中]|とも|から|だけ|のみ|しか|によ|ずつ|で一致|以上")
_SEARCHING = re.compile(
    r"検索|調べ|調査|取得|収集|対象(?:期間|時間|は|と|に|の)|範囲|確認(?:した|しま|(?<!(?:告知|案内|画像)で確認)できたのは|の対象)|集計|カバー"
    r"|時間帯の投稿"
)
_SPAN_OF_POSTS = re.compile(
    r"(?:から[^、。]{1,12}?)?(?:まで|以降|以前|より[前後])?(?:の間|の時間帯|の分)?(?:の|に|は)?(?:投稿|ポスト)"
    r"(?:を|は|が|には|から)"
)
_ENDS_A_SPAN = re.compile("から|まで|以降|以前|より[前後]|~|の間|時点|現在")
_AS_A_KIND_OF_TALK = re.compile("[^、。]{0,12}(?:など|といった|のような)の?(?:情報|話|噂|表現|言葉|投稿)は")
_ADVICE = re.compile(  # to the writer, about searching or wording
    "[^、]{0,12}?(?:(?:再検索|再度|もう一度|改めて)[^、]{0,12}(?:ください|と[良よい]い|すすめ|勧め)"
    "|(?:断定|書く|表現|記載)[^、]{0,6}(?:避け|控え))"
)
_AS_A_TOPIC = re.compile(
    "狙い|について|に関|の?(?:示唆|有無|判別|推測)(?:は|を|が)?(?:禁|でき|しませ|規制)"
    "|を(?:示唆|ほのめか)[^、。]{0,8}(?:禁|規制)"
)


def is_a_claim(statement: Statement, around: str) -> bool:
    """`around` is its sentence."""
    figure, stance = statement.figure, statement.stance
    if figure.unit == "bare" or not stance.is_asserted:
        return False
    if figure.unit in ("setting", "time") and _ADVICE.match(stance.clause):
        return False
    if figure.unit == "setting":
        is_a_topic = _AS_A_TOPIC.match(stance.after) and not stance.is_reported
        return not (is_a_topic or _AS_A_KIND_OF_TALK.match(stance.after))
    if figure.unit == "time":
        return not _is_an_hour_searched(statement, around)
    if figure.is_slashed:  # 1/319 is a probability
        return bool(re.search("抽選|番|整理券", around)) and not re.search("確率|合算|初当", stance.before[-12:])
    if figure.unit == "people":
        return not _counts_posters(statement)
    if figure.value < _A_FEW and _points_back(statement, around):
        return False
    if figure.unit == "coins" and figure.value <= _A_FEW and re.search("画像|写真", around):
        return False
    return not (_RATE.match(stance.after) or _RATE_BEFORE.search(stance.before[-10:]))


def _points_back(statement: Statement, around: str) -> bool:
    """At things that the answer has named: `2台あわせて`, `3番目がビッグアップル`."""
    if statement.figure.unit == "ticket":
        return bool(re.search("番目[はが]", around)) and not re.search("番号|整理券|引[いき]|入場", around)
    return statement.figure.unit == "machines" and bool(re.match("を?[合あ]わせ|の?合計", statement.stance.after))


def _counts_posters(statement: Statement) -> bool:
    after, subject = statement.stance.after, statement.subject
    if _POSTERS.match(after) and not (subject.topics and statement.figure.value > _A_FEW and after[0] != "の"):
        return True
    is_given_by_them = statement.figure.value > _A_FEW and not after.startswith(("で", "い", "。"))  # 投稿者は386人と…
    if (_POSTERS_BEFORE.search(subject.lead[-16:]) and not is_given_by_them) or (
        statement.sentence.labels and re.match("投稿者|報告者|アカウント", subject.lead)
    ):
        return True
    is_named = re.search(r"(?:一般|入場|抽選|並び|ゲスト|演者|スタッフ|店員)[はがも:]? ?\Z", subject.lead[-8:])
    is_a_visit = re.match("[がの](?:来店|ゲスト|演者|並|入場|参加)", after)
    is_few = statement.figure.value <= _A_FEW and not is_named and not is_a_visit
    if subject.words and not re.search("投稿|報告|証言|アカウント", subject.lead[-20:] + statement.stance.clause[:20]):
        is_few = is_few and statement.figure.value == 1
    return is_few and bool(_AS_SPEAKERS.match(after) or statement.figure.value == 1 or re.match("あたり|[0-9]", after))


def _is_an_hour_searched(statement: Statement, around: str) -> bool:
    figure, stance = statement.figure, statement.stance
    is_a_span = figure.upper is not None or figure.hedge in ("at_least", "at_most") or _ENDS_A_SPAN.match(stance.after)
    is_a_span = is_a_span or re.search(r"(?:~|から)[^、。]{0,12}\Z", stance.before[-14:])
    clause = re.split("[すた]が、|ところ、|結果、|限り|では、", stance.before)[-1] + stance.clause
    if is_a_span and (_SEARCHING.search(clause) or _SEARCHING.search(statement.subject.lead[:12])):
        return True
    if is_a_span and (posts := _SPAN_OF_POSTS.match(stance.after)) and posts[0].endswith("を"):
        return True
    if is_a_span and not statement.sentence.urls and not statement.subject.topics:
        has_no_other_figure = not re.search("[0-9][人名台枚円g%番]", around)
        return bool(
            _SPAN_OF_POSTS.match(stance.after) or (has_no_other_figure and re.search("投稿|情報|結果|現在", around))
        )
    return bool(
        re.search(
            r"(?:検索|調査|取得|確認|現在|集計)(?:日時|時刻|時点|したのは)?[はが:(]? ?(?:·| |日本時間)*\Z",
            stance.before[-24:],
        )
    )
