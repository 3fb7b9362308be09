"""Which figures of an answer claim something, what supports each, and why nothing does."""

import re
from collections.abc import Iterator
from itertools import islice
from math import inf

from hall_toolkit.checks.matching import COUNTED, FigureClaim, is_fair, misfit, spelled, statistic_of, window
from hall_toolkit.checks.scopes import Judgement, Scope, supported, unsupported
from hall_toolkit.checks.sources import Datum
from hall_toolkit.core.safe_text import one_line, visible
from hall_toolkit.japanese.document import Document, Reading
from hall_toolkit.japanese.figures import HALF_A_DAY
from hall_toolkit.japanese.machines import known_machines
from hall_toolkit.japanese.plain import URL
from hall_toolkit.japanese.rules import USUAL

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
_A_FEW, _MOST_LISTED = 10, 20
_LISTED = ("models", "places", "people", "machines", "times")
_AS_SPEAKERS = re.compile(r"[がのはも中]|とも|から|だけ|のみ|しか|によ|ずつ|で一致|以上")
_SEARCHING = re.compile(
    "検索|調べ|調査|取得|収集|対象(?:期間|時間|は|と|に|の)|範囲|確認(?:した|しま|(?<!(?:告知|案内"
    "|画像)で確認)できたのは|の対象)|集計|カバー|時間帯の投稿"
)
_SPAN_OF_POSTS = re.compile(
    r"(?:から[^、。]{1,12}?)?(?:まで|以降|以前|より[前後])?(?:の間|の時間帯|の分)?(?:の|に|は)?(?:投稿|ポスト)"
    r"(?:を|は|が|には|から)"
)
_SEARCHED_AT = re.compile(
    r"(?:検索|調査|取得|確認|現在|集計)(?:日時|時刻|時点|したのは)?[はが:(]? ?(?:·| |日本時間)*\Z"
)
_ENDS_A_SPAN = re.compile("から|まで|以降|以前|より[前後]|~|の間|時点|現在")
_MADE_AT = re.compile(
    r"(?:(?:作成|執筆|生成|更新)(?:した?の?)?(?:日時?|時[刻点間])?|(?:この|本)(?:記事|稿|レポート|下書き|回答|まとめ))"
    r"[はが:(、]? ?(?:[0-9]+[-/年月日]?|\(.\)|[ のは]|日本時間|jst)*\Z"
)
_WAS_MADE = re.compile(
    "(?:jst|時点|現在)?[にでの]?(?:作成|執筆|生成|更新|まとめ(?:た|まし)|書い?た記事)"
    "|(?:時点|現在)の(?:情報|内容|もの|まとめ|集計)(?:です|で、|に基|。|$)"
)
_OF_SEARCHES = re.compile(
    "(?:検索|調査|取得|呼び出し|ツール|grok|問い合わせ|クエリ|照会)[^、。]{0,6}◎|◎[^、。]{0,4}(?:検索|調査|調べ|取得|呼び出"
    "|問い合わせ|試|クエリ|照会)"
)
_A_LIST_BEFORE = re.compile(
    r"((?:[^、・とや,はがも:]{1,24}[、・とや,]){1,12}[^、・と,はがも]{1,24})(?:の|という|といった)(?:合?計)?\Z"
)
_A_LIST_AFTER = re.compile(r"(?:[^()、。]{0,3}\(|[では]、|です。|: ?)([^()。\n]+)")
_THESE = re.compile(r"(?:以下|次|下記|上記|以上|これら|こ|そ)の?\Z")
_AS_A_KIND_OF_TALK = re.compile("[^、。]{0,12}(?:など|といった|のような)の?(?:情報|話|噂|表現|言葉|投稿)は")
_ADVICE = re.compile(  # to the writer, about searching or wording
    "[^、]{0,12}?(?:(?:再検索|再度|もう一度|改めて)[^、]{0,12}(?:ください|と[良よい]い|すすめ|勧め)"
    "|(?:断定|書く|表現|記載)[^、]{0,6}(?:避け|控え))"
)
_AS_A_TOPIC = re.compile(
    "狙い|について|に関|の?(?:示唆|有無|判別|推測)(?:は|を|が)?(?:禁|でき|しませ|規制)"
    "|を(?:示唆|ほのめか)[^、。]{0,8}(?:禁|規制)"
)

_ONE_A_DAY = ("people", "machines", "time")  # two players' coins can differ, and both be right
_BARE_FROM = {"people": 20, "machines": 10, "coins": 100, "balls": 100, "yen": 100, "games": 100}
_ANOTHER_COUNTER = re.compile("[分秒歳回件個連位年月日階号人]")
_OF_A_TICKET = re.compile(r"番(?!長)|整理券|自分|引[いき]|[俺僕私]|no\.")
_SOME_OTHER_DAY = re.compile(f"{USUAL}|先[週月日]|前[回週]|[昨去]年|平日|週末|傾向")

_MOST_READ = 8  # data on each side of the claim's value
_EXCERPT = 20  # characters on each side


def is_a_claim(reading: Reading, around: str) -> bool:
    """`around` is its sentence."""
    figure, stance = reading.figure, reading.stance
    if figure.unit == "bare" or not stance.is_asserted:
        return False
    if figure.unit in ("setting", "time") and _ADVICE.match(stance.clause):
        return False
    if figure.unit == "setting":
        is_a_topic = _AS_A_TOPIC.match(stance.after) and not stance.is_reported
        return not (is_a_topic or _AS_A_KIND_OF_TALK.match(stance.after))
    if figure.unit == "time":
        is_of_the_text = _MADE_AT.search(stance.before[-24:]) or _WAS_MADE.match(stance.after)
        return not (is_of_the_text or _is_an_hour_searched(reading, around))
    if figure.unit == "times" and _OF_SEARCHES.search(f"{stance.before[-12:]}◎{stance.after[:12]}"):
        return False
    if figure.share:
        return True
    if figure.value == 1 and stance.after.startswith(("平均", "の平均")):
        return False
    if figure.is_slashed:  # 1/319 is a probability
        return bool(re.search("抽選|番|整理券", around)) and not re.search("確率|合算|初当", stance.before[-12:])
    if figure.unit == "people":
        return not _counts_posters(reading)
    if figure.value < _A_FEW and _points_back(reading, around):
        return False
    if figure.unit == "coins" and figure.value <= _A_FEW and re.search("画像|写真", around):
        return False
    return not (_RATE.match(stance.after) or _RATE_BEFORE.search(stance.before[-10:]))


def counts_its_own_list(reading: Reading, answer: Document) -> bool:
    """`北斗、番長の2機種`, or `次の3機種` over three items."""
    figure, before, block = reading.figure, reading.stance.before, reading.sentence.block
    if figure.unit not in _LISTED or figure.value > _MOST_LISTED or figure.hedge != "exact":
        return False
    listed = _A_LIST_BEFORE.search(re.sub(r"\([^()]*\)", "", before))
    beside = _A_LIST_AFTER.match(answer.text[figure.end : figure.end + 120])
    lists = (re.split("[、・とや,]", each[1]) for each in (listed, beside) if each)
    sizes = [sum(not re.search("[0-9][日時/]|[本今明昨]日", item) for item in items) for items in lists]
    sizes += [before.count("さん")] if figure.unit == "people" and before.endswith(("さんの", "さんの計")) else []
    if figure.unit == "models":
        words = answer.surroundings(reading.sentence, figure.start)
        sizes += [len(known_machines(words)), words.count("「")]
    near = (answer.sentence_near(reading.sentence, step) for step in range(1, 10 * _MOST_LISTED))
    blocks = (each.block for each in near if each)
    below = {each.start for each in blocks if each.kind in ("item", "row") and each.above[:1] == (block,)}
    is_counted = figure.value in (*sizes, len(below)) and figure.value > 1
    if figure.unit == "machines":  # a list of names counts models, and one of seat numbers counts machines
        is_counted = is_counted and bool(_THESE.search(before) or "番台" in before)
    return is_counted or (not below and figure.value < _A_FEW and bool(_THESE.search(before)))


def _points_back(reading: Reading, around: str) -> bool:
    """At things that the answer has named: `2台あわせて`, `3番目がビッグアップル`."""
    if reading.figure.unit == "ticket":
        return bool(re.search("番目[はが]", around)) and not re.search("番号|整理券|引[いき]|入場", around)
    return reading.figure.unit == "machines" and bool(re.match("を?[合あ]わせ|の?合計", reading.stance.after))


def _counts_posters(reading: Reading) -> bool:
    after, subject = reading.stance.after, reading.subject
    if _POSTERS.match(after) and not (subject.topics and reading.figure.value > _A_FEW and after[0] != "の"):
        return True
    is_given_by_them = reading.figure.value > _A_FEW and not after.startswith(("で", "い", "。"))  # 投稿者は386人と…
    is_in_their_column = reading.sentence.labels and re.match("投稿者|報告者|アカウント", subject.lead)
    if is_in_their_column or (_POSTERS_BEFORE.search(subject.lead[-16:]) and not is_given_by_them):
        return True
    is_named = re.search(r"(?:一般|入場|抽選|並び|ゲスト|演者|スタッフ|店員)[はがも:]? ?\Z", subject.lead[-8:])
    is_a_visit = re.match("[がの](?:来店|ゲスト|演者|並|入場|参加)", after)
    is_few = reading.figure.value <= _A_FEW and not is_named and not is_a_visit
    if subject.words and not re.search("投稿|報告|証言|アカウント", subject.lead[-20:] + reading.stance.clause[:20]):
        is_few = is_few and reading.figure.value == 1
    return is_few and bool(_AS_SPEAKERS.match(after) or reading.figure.value == 1 or re.match("あたり|[0-9]", after))


def _is_an_hour_searched(reading: Reading, around: str) -> bool:
    figure, stance = reading.figure, reading.stance
    is_a_span = figure.upper is not None or figure.hedge in ("at_least", "at_most") or _ENDS_A_SPAN.match(stance.after)
    is_a_span = is_a_span or re.search(r"(?:~|から)[^、。]{0,12}\Z", stance.before[-14:])
    clause = re.split("[すた]が、|ところ、|結果、|限り|では、", stance.before)[-1] + stance.clause
    if is_a_span and (_SEARCHING.search(clause) or _SEARCHING.search(reading.subject.lead[:12])):
        return True
    if is_a_span and (posts := _SPAN_OF_POSTS.match(stance.after)) and posts[0].endswith("を"):
        return True
    if is_a_span and not reading.sentence.urls and not reading.subject.topics:
        has_no_other_figure = not re.search("[0-9][人名台枚円g%番]", around)
        is_of_posts = has_no_other_figure and re.search("投稿|情報|結果|現在", around)
        return bool(is_of_posts or _SPAN_OF_POSTS.match(stance.after))
    return bool(_SEARCHED_AT.search(stance.before[-24:]))


def support(claim: FigureClaim, scope: Scope, everything: Scope) -> Judgement | None:
    """What the scope has for the claim, if anything. Both ends of a range need it."""
    data = [datum for value in claim.figure.values if (datum := _datum_for(claim, value, scope))]
    if len(data) < len(claim.figure.values):
        return None
    datum = max(data, key=lambda each: each.source.is_secondhand)
    if datum.source.is_secondhand and (other := _contradiction(claim, datum, everything)):
        reason = f"{datum.source.name}にはありますが、{other.source.name}では{spelled(other.figure)}です。"
        return unsupported(reason, other.url)
    if extreme := _true_extreme(claim, datum, everything):
        return unsupported(f"期間の{extreme.statistic}は{spelled(extreme.figure)}です。", datum.url)
    return supported(datum.source, _where_it_stands(datum), datum)


def _with_value(claim: FigureClaim, value: float, scope: Scope) -> Iterator[Datum]:
    """The data that the value is a fair way to write, the equal ones first."""
    figure = claim.figure
    is_a_reference = claim.stance.before.endswith(("の", "("))  # 前日の932人を上回る
    for datum in _between(claim, value, value, scope):
        if is_a_reference or is_fair(figure, value, datum.figure, value):
            yield datum
    low, high = window(figure, value)
    for datum in _between(claim, low, high, scope) if low < high else ():
        if any(is_fair(figure, value, datum.figure, each) for each in datum.figure.values):
            yield datum
    if statistic_of(claim) == "中央値":  # it may end in a half
        yield from (datum for datum in _between(claim, value - 0.5, value + 0.5, scope) if datum.statistic)
    if figure.unit == "time":
        later = _between(claim, low + HALF_A_DAY, high + HALF_A_DAY, scope) if figure.half != "said" else ()
        yield from (datum for datum in later if figure.half or datum.figure.half == "said")
        earlier = _between(claim, low - HALF_A_DAY, high - HALF_A_DAY, scope)
        yield from (datum for datum in earlier if datum.figure.half == "open")


def _datum_for(claim: FigureClaim, value: float, scope: Scope) -> Datum | None:
    heard = None
    for datum in _with_value(claim, value, scope):
        if not (heard and datum.source.is_secondhand) and not misfit(claim, datum):
            if not datum.source.is_secondhand:
                return datum
            heard = datum
    return heard


def _between(claim: FigureClaim, low: float, high: float, scope: Scope) -> Iterator[Datum]:
    unit = claim.figure.unit
    yield from scope.data(unit, low, high, nearest=claim.figure.value)
    if unit in COUNTED:
        bare = scope.data("bare", low, high, nearest=claim.figure.value)
        yield from (datum for datum in bare if _may_have_the_unit(claim, datum))


def _may_have_the_unit(claim: FigureClaim, datum: Datum) -> bool:
    """Posts drop units (`アイランド 1480`), and JSON has none."""
    unit, lead = claim.figure.unit, datum.subject.lead[-12:]
    if datum.sense == "count":
        return unit == "people"
    if datum.figure.unit != "bare":  # a label gave it one
        return datum.figure.unit == unit or (unit == "ticket" and datum.figure.unit == "people" and "抽選" in lead)
    if datum.source.kind == "own":
        return True
    if _ANOTHER_COUNTER.match(datum.subject.trail):
        return False
    is_a_ticket = bool(_OF_A_TICKET.search(lead + datum.subject.trail))
    return is_a_ticket if unit == "ticket" else not is_a_ticket and datum.figure.value >= _BARE_FROM.get(unit, inf)


def _contradiction(claim: FigureClaim, heard: Datum, everything: Scope) -> Datum | None:
    """An opened post's other figure for the same thing, hall and day."""
    unit, meant = claim.figure.unit, claim.meaning
    halls, days = meant.halls or heard.halls, meant.days or heard.days
    if unit not in _ONE_A_DAY or not halls or (not meant.days and _SOME_OTHER_DAY.search(claim.around)):
        return None
    for datum in everything.data(unit, -inf, inf):
        is_opened = not datum.source.is_secondhand and not datum.statistic
        is_same_place = datum.halls and datum.halls <= halls and (not days or (datum.days and datum.days & days))
        if is_opened and is_same_place and _disagree(heard, datum) and not misfit(claim, datum):
            return datum
    return None


def _true_extreme(claim: FigureClaim, datum: Datum, everything: Scope) -> Datum | None:
    """A day's count is not the period's 最多 when a group says otherwise."""
    meant, statistic = claim.meaning, statistic_of(claim)
    is_a_days = datum.source.kind == "draws" and not datum.statistic
    if statistic not in ("最多", "最少") or not is_a_days or not meant.halls:
        return None
    groups = [each for each in everything.data("people", -inf, inf) if each.statistic == statistic]
    groups = [each for each in groups if each.halls == datum.halls and (each.days or not each.group)]
    is_whole_group = len(groups) == 1 and (not meant.days or (groups[0].days or frozenset()) <= meant.days)
    return groups[0] if is_whole_group and groups[0].figure.value != datum.figure.value else None


def _named_sense(datum: Datum) -> str | None:
    return None if datum.sense in ("count", "unknown") else datum.sense


def _disagree(heard: Datum, opened: Datum) -> bool:
    ours, theirs = heard.subject, opened.subject
    if ours.machines != theirs.machines or not (ours.machines or ours.topics & theirs.topics):
        return False
    if _named_sense(heard) != _named_sense(opened):
        return False
    if heard.figure.unit != "people" and not ours.machines and ours.words != theirs.words:
        return False
    low, high = window(opened.figure, opened.figure.value)
    is_within = low <= heard.figure.value <= max(high, *opened.figure.values)
    return not is_within and not is_fair(heard.figure, heard.figure.value, opened.figure, opened.figure.value)


def explain(claim: FigureClaim, scope: Scope, everything: Scope) -> Judgement:
    figure = claim.figure
    is_exact = figure.hedge == "exact" and figure.upper is None
    is_as_written = is_exact and figure.unit not in ("time", "setting", "percent")
    others = everything.with_number(figure.value) if scope.urls and is_as_written else everything
    if scope.urls and (elsewhere := support(claim, others, everything)) and elsewhere.source:
        return unsupported(f"リンク先にはなく、{elsewhere.source.name}にある内容です。", elsewhere.url)
    instead = _what_it_says_instead(claim, scope)
    hint = f"{instead.source.name}では{spelled(instead.figure)}です。" if instead else ""
    for datum in islice(_with_value(claim, figure.value, scope), _MOST_READ) if figure.upper is None else ():
        if why := misfit(claim, datum):
            reason = f"{datum.source.name}にある{spelled(datum.figure)}は、{why}{hint}"
            return unsupported(reason, (instead or datum).url)
    for unit in COUNTED if scope.urls and figure.unit in COUNTED else ():
        if unit != figure.unit and (other := next(scope.data(unit, figure.value, figure.value), None)):
            return unsupported(f"リンク先にあるのは{spelled(other.figure)}で、単位が違います。{hint}", other.url)
    if scope.urls and any(source.is_superseded for source in scope.sources):
        return unsupported("リンク先は編集前の投稿です。編集後の投稿で確かめてください。", scope.urls[0])
    if scope.urls and not any(source.url or source.citations for source in scope.sources):
        return unsupported("リンク先の投稿は取得していないため、内容を確認できません。", scope.urls[0])
    url = instead.url if instead else next(iter(scope.urls), None)
    return unsupported(f"{spelled(figure)}は{scope.name}に見当たりません。{hint}", url)


def _what_it_says_instead(claim: FigureClaim, scope: Scope) -> Datum | None:
    """Only where a link or a hall tells which post is meant."""
    value = claim.figure.value
    if not (scope.urls or (claim.meaning.halls and claim.figure.unit in ("people", "machines"))):
        return None
    is_of_posting = claim.figure.unit == "time" and not claim.subject.topics
    topics = claim.subject.topics or {"抽選"}

    def nearest(low: float, high: float) -> Datum | None:
        data = islice(scope.data(claim.figure.unit, low, high, nearest=value), _MOST_READ)
        return next((each for each in data if each.is_posting_time == is_of_posting and not misfit(claim, each)), None)

    return min(
        filter(None, (nearest(value, inf), nearest(-inf, value))),
        key=lambda datum: (datum.source.is_secondhand, datum.subject.topics != topics, abs(datum.figure.value - value)),
        default=None,
    )


def _where_it_stands(datum: Datum) -> str:
    source, figure = datum.source, datum.figure
    if datum.is_posting_time:
        return f"投稿された時刻（日本時間 {spelled(figure)}）と合っています。"
    if not datum.reading:
        return f"{source.name}で{datum.statistic and datum.statistic + 'が'}{spelled(figure)}とされています。"
    sentence, text = datum.reading.sentence, source.document.text
    start = figure.start - len(text[max(sentence.start, figure.start - _EXCERPT) : figure.start].rpartition(URL)[2])
    end = figure.end + len(text[figure.end : min(sentence.end, figure.end + _EXCERPT)].partition(URL)[0])
    words = one_line(visible(source.document.plain.written(start, end)))
    return f"{source.name}に「{'…' * (start > sentence.start)}{words}{'…' * (end < sentence.end)}」とあります。"
