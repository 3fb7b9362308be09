"""What a figure is a figure of: the draw or the general line, this machine or that one."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hall_toolkit.japanese.figures import Figure, Unit
from hall_toolkit.japanese.machines import known_machines, unlisted_machine
from hall_toolkit.japanese.plain import Span, last_match
from hall_toolkit.japanese.sentences import Sentence

_REACH = 80
_MONEY = re.compile("(?P<投資>投資|投入|使っ|使い)|(?P<回収>回収|換金)")
_TOPICS: dict[Unit, re.Pattern[str]] = {  # the groups' names are shown in reasons
    "people": re.compile(
        "(?P<一般入場>一般(?!的|の(?:方|人|投稿|ユーザ|アカ|利用|客)|ユーザ|アカ)|抽選(?:なし|無し|外|とは別|(?:を受け"
        "|に参加[しせ])[なず]))|(?P<再整列>再整列)|(?P<抽選>抽選|抽せん|整理券|くじ)"
        "|(?P<スタッフや演者>(?:店員|スタッフ|演者|ゲスト|警備員)(?=[^、。によ「]{0,4}$))"
    ),
    "time": re.compile(
        "(?P<抽選や整列>抽選|抽せん|整理券|締め?切|〆|受付|集合|整列)|(?P<開店や入場>開店|オープン|入場|open)"
        "|(?P<閉店>閉店)|(?P<来店>来店|取材|実[戦践])"
    ),
    "yen": _MONEY,
    "coins": _MONEY,
    "percent": re.compile("(?P<稼働>稼働|稼動)|(?P<勝率>勝率)|(?P<機械割>機械割|出率|出玉率)"),
    "balls": _MONEY,
    "machines": re.compile("(?P<導入>新台|導入|増台)|(?P<撤去>撤去|減台)|(?P<総台数>総台数|総設置)"),
}
_OF_A_MACHINE = ("machines", "coins", "balls", "yen", "games", "times", "percent", "setting")
_FLOOR = re.compile(
    r"(?P<スロット>(?:パチ|スマ)?スロ(?:ット)?|(?<![a-z0-9])[ls](?=[一-龥ァ-ヺ)]|[: ]*[0-9]))"
    r"|(?P<パチンコ>スマパチ|(?:パチ(?:ンコ)?+|ぱちんこ)(?![屋店])|(?<![a-z0-9])[ep](?=[一-龥ァ-ヺ)]|[: ]*[0-9]))"
)
_TO_ITS_FIGURE = re.compile(
    r"[一-龥ァ-ヺー]{0,4}?(?:[のはがもに側館:()【】\[\]→…・ 約]|朝|本日|抽選|抽せん|入場|人数|参加者?|並び|整理券"
    "|時[間刻]|開始|コーナー|フロア|の方|[0-9]+番? ?/|ほう|(?:だけ|のみ)で?|··(?!·))*"
)
_TO_A_LABEL = re.compile(r"(?:から|より|~|開始|スタート|様|(?<=[人名])が|で(?:した|す)(?=\())* ?(?P<bracket>[(【\[])?")
_IS_APART = re.compile(r"[^()】\]\n]{0,6}?(?:[0-9別除含込]|抜き)")  # 412人(パチンコは83人)
_IT_WAS = "[ただる]のは、?"  # 出たのは北斗だ
_CLEFT = re.compile(rf"[^、。0-9\n]{{0,10}}{_IT_WAS}(?P<name>[^、。(\n]{{2,24}}?)(?:だ|で[すしあ]|との|[(。])")
_FLOOR_LATER = re.compile(f"(?:の|[^、。0-9]{{0,10}}{_IT_WAS})(?:{_FLOOR.pattern})")
_FLOOR_ABOVE = re.compile(rf"(?m)^[^\w\n]*(?:{_FLOOR.pattern})(?:の?抽選|コーナー|フロア|館)?[^\w\n]*\n(?![^·]*·)")
_NAMED_ABOVE = re.compile(r"\n([^\n。·枚玉円万k投回]{2,24})\n[^\w\n]*(?:平均|差枚)*[^\w\n]*\Z")  # 北斗, over 平均+900枚
_SEPARATOR = re.compile(
    r"[、,/・ )→⇒;]|(?<!押忍|ドキ)!|で(?![はの])|[とやし](?![のい])|に対|[のは](?=(?:[0-9]店舗?の?)?合?計)"
)
_COMPARED = re.compile("(?<![^、。はが ])[^、。はが ]{1,16}?(?:より|に次いで|の隣)")
_WORD = re.compile(r"[一-龥々]{2,}|[ァ-ヺー]{2,}|[a-z]{2,}|(?<=[一-龥ァ-ヺー])[0-9](?![0-9,])")
_SAYS_NOTHING = re.compile(
    "投稿者?|報告|情報|出典|本人|自分|人数|台数|枚数|時刻|時間|時点|最終的?|結果|実際|今回|一方|同店|同日|当店|店舗"
    "|各店|秋葉原|アキバ|公式|アカウント|告知|発表|案内|予定|確認|記載|要約|画像|grok|二次|最[多少大小高低]|合計"
    "|総勢|前後|程度|以上|午前|午後|jst|日本|内容|項目|備考|状況|数字|数値|参加者?|訂正|速報|スマスロ|パチスロ|機種"
    "|プラス|マイナス"
)
TOTAL = re.compile(
    "合計|総計|[^集設統時]計|^計|合算|[合あ]わせ|足[すしせ]|総勢|総数|全体|トータル|延べ|通算|全部で|[0-9両全]店舗?で"
)
IN_TURN = re.compile("それぞれ|順に")


class Subject(NamedTuple):
    topics: frozenset[str] = frozenset()  # any of these; empty when the text does not say
    machines: frozenset[str] = frozenset()
    unlisted_machine: str = ""
    words: frozenset[str] = frozenset()  # its own, as pairs of characters, to tell it from its neighbours
    lead: str = ""  # the text that leads up to the figure, with a cell's headers
    trail: str = ""
    is_total: bool = False
    floor: str = ""  # スロット or パチンコ, where the text says


def find_subjects(text: str, placed: Sequence[tuple[Figure, Sentence]]) -> Iterator[Subject]:
    """In a text whose halls, days and usernames are blanked."""
    earlier: dict[tuple[int, Unit], set[str]] = {}
    phrases = zip(placed, _phrases(text, placed), _floors(text, placed), strict=True)
    opening: tuple[int, Subject] | None = None  # of a share, whose two sides are of one thing
    for (figure, sentence), (lead, trail), floor in phrases:
        labels = [label.strip() for label in _openings(text, sentence.labels)]
        labels = [label for i, label in enumerate(labels) if i == 0 or not re.search("[0-9][人名台枚円g%番時:]", label)]
        subject = _own_subject(figure.unit, lead, trail, labels[:2])
        seen = earlier.setdefault((sentence.paragraph_start, figure.unit), set())
        if not (subject.topics or subject.words or subject.is_total or figure.unit == "time"):
            around = [text[max(sentence.paragraph_start, figure.start - _REACH) : figure.start], *labels]
            around += _openings(text, sentence.above)
            named = (_topics(figure.unit, each) for each in around)
            topics = frozenset(seen) or next(filter(None, named), frozenset())
            subject = subject._replace(topics=frozenset(() if "" in topics else topics))
        seen.update(subject.topics or [""])
        if figure.unit in _OF_A_MACHINE and not subject.is_total:
            so_far = text[max(sentence.start, figure.start - _REACH) : figure.start].rpartition("番台")[2]
            heading = _openings(text, sentence.above[:1]) if sentence.block.kind in ("item", "row") else []
            subject = _with_machine(subject, so_far, labels, "".join(heading))
        if figure.share and opening and figure.start - opening[0] <= 4:
            subject = subject._replace(words=opening[1].words, unlisted_machine=opening[1].unlisted_machine)
        opening = (figure.end, subject) if figure.share else None
        yield subject._replace(floor=floor)


def _floors(text: str, placed: Sequence[tuple[Figure, Sentence]]) -> Iterator[str]:
    """A label stands before its figure, or after it as in `9:20(パチンコ)`; a sentence keeps to one of the two ways."""
    taken: dict[tuple[int, Unit], int] = {}
    labels_follow: dict[tuple[int, Unit], bool] = {}
    for figure, sentence in placed:
        key = (sentence.start, figure.unit)
        start = max(taken.get(key, sentence.start), figure.start - _REACH // 2)
        taken[key], named = figure.end, last_match(_FLOOR, text, start, figure.end)
        in_a_label = next((each for label in sentence.labels[:2] for each in _FLOOR.finditer(text, *label)), None)
        if figure.unit in _OF_A_MACHINE:
            named = named or _FLOOR_LATER.match(text, figure.end, sentence.end) or in_a_label
        else:
            named = named if named and _TO_ITS_FIGURE.fullmatch(text, named.end(), figure.start) else None
            after, is_bracketed = _floor_after(text, figure, sentence)
            follows = labels_follow.setdefault(key, bool(after and not named))
            if after and (follows or (is_bracketed and not named)):
                taken[key], named = after.end(), after
            above = max(0, sentence.start - _REACH // 2)
            named = named or in_a_label or last_match(_FLOOR_ABOVE, text, above, sentence.start)
        yield (named.lastgroup or "") if named else ""


def _floor_after(text: str, figure: Figure, sentence: Sentence) -> tuple[re.Match[str] | None, bool]:
    """With whether it is in brackets. One that opens the next figure is none, unless that has one after it too."""
    if not (gap := _TO_A_LABEL.match(text, figure.end)) or not (floor := _FLOOR.match(text, gap.end(), sentence.end)):
        return None, False
    goes_on = not gap["bracket"] and _FLOOR.search(text, floor.end(), min(sentence.end, floor.end() + 20))
    return None if _IS_APART.match(text, floor.end()) and not goes_on else floor, bool(gap["bracket"])


def _openings(text: str, spans: Sequence[Span]) -> list[str]:
    return [text[start : min(end, start + _REACH)] for start, end in spans]


def _phrases(text: str, placed: Sequence[tuple[Figure, Sentence]]) -> Iterator[tuple[str, str]]:
    """Shares out the text between two figures of one unit: what trails the first, and what leads the second."""
    taken: dict[tuple[int, Unit], int] = {}
    for i, (figure, sentence) in enumerate(placed):
        key = (sentence.start, figure.unit)
        start = max(taken.get(key, sentence.start), figure.start - _REACH)
        opens_a_row = figure.unit == "time" or text.endswith("番台", 0, figure.end)
        if opens_a_row and i and placed[i - 1][0].unit not in ("time", "bare"):
            start = max(start, placed[i - 1][0].end)  # in 抽選は386人（9:42）, the time is not the draw's
        if figure.unit in _OF_A_MACHINE and (above := _NAMED_ABOVE.search(text, max(0, start - 40), figure.start)):
            start = min(start, above.start(1))
        lead = text[start : figure.start]
        following = next((each for each, at in placed[i + 1 : i + 4] if at is sentence and each.unit != "bare"), None)
        rest = text[figure.end : min(following.start if following else sentence.end, figure.end + _REACH)]
        is_unnamed = not _topics("time", _last_clause(lead)) if figure.unit == "time" else not _words(lead)
        skipped = len(rest) - len(rest.lstrip(" ~")) if is_unnamed and (figure.unit == "time" or not following) else 0
        stop = _SEPARATOR.search(rest, skipped)
        trail = rest[: stop.start()] if stop else rest if is_unnamed or not following or rest[:1] == "の" else ""
        trail = trail.partition("(")[0] if following and trail == rest else trail  # 214人(一般12人)
        taken[key] = figure.end + len(trail)
        cleft = _CLEFT.match(rest) if figure.unit in _OF_A_MACHINE and not known_machines(lead) else None
        yield (f"{lead}、{cleft['name']}は", "") if cleft else (lead, trail)


def _own_subject(unit: Unit, lead: str, trail: str, labels: list[str]) -> Subject:
    clause = _last_clause(lead)
    named_after = "" if re.match(" *(?:[だで]|を(?!投資|回収)|より|に比)", trail) else trail
    if unit == "time":
        topics = _topics(unit, clause) | _topics(unit, named_after)
    else:
        topics = _topics(unit, lead, only_last=not IN_TURN.search(lead)) | _topics(unit, named_after)
    heads = " ".join(labels)
    is_total = bool(TOTAL.search(f"{clause} {heads}"))
    if is_total and len(_topics(unit, lead)) > 1:
        topics = frozenset()
    if unit == "time" and labels and "投稿" in labels[0]:
        labels = []
    topics = topics or next(filter(None, (_topics(unit, label) for label in labels)), frozenset())
    words = _words(f"{heads} {clause} {named_after if named_after[:1] == 'の' else ''}") or _words(named_after)
    return Subject(topics, words=words, lead=f"{heads} {lead}" if heads else lead, trail=trail, is_total=is_total)


def _with_machine(subject: Subject, so_far: str, labels: list[str], heading: str) -> Subject:
    after = subject.trail if subject.trail.lstrip().startswith(("の", "(", "が")) or not subject.words else ""
    clauses = reversed(re.split("(?<=[0-9][台枚円g%])|(?<![はもがで])、(?=.*[はが])", so_far))
    places = (_last_clause(subject.lead), after, *clauses, *labels, subject.trail)
    machines = next(filter(None, (known_machines(_COMPARED.sub("", each)) for each in places)), frozenset())
    if not machines and (unlisted := unlisted_machine(subject.lead)):
        return subject._replace(unlisted_machine=unlisted)
    return subject._replace(machines=machines or known_machines(heading))


def _last_clause(lead: str) -> str:
    """A comma after は or が does not end one."""
    return re.split("(?<![はも])(?<![^すたる]が)、", lead)[-1]


def _topics(unit: Unit, text: str, *, only_last: bool = False) -> frozenset[str]:
    found = [each.lastgroup or "" for each in _TOPICS[unit].finditer(text)] if unit in _TOPICS else []
    return frozenset(found[-1:] if only_last else found)


def _words(text: str) -> frozenset[str]:
    words = _WORD.findall(_SAYS_NOTHING.sub(" ", text))
    return frozenset(word[i : i + 2] for word in words for i in range(max(1, len(word) - 1)))
