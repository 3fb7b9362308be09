"""Finds whom a text names as having said something, and holds that against the posts' authors."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from hall_toolkit.evidence.claims.finding import Outcome, supported, unsupported
from hall_toolkit.evidence.claims.scope import Scope
from hall_toolkit.evidence.claims.source import Source
from hall_toolkit.evidence.reading.document import Document
from hall_toolkit.evidence.reading.meaning import Halls
from hall_toolkit.evidence.reading.plain import BLANK, HANDLE, URL, Span
from hall_toolkit.evidence.reading.sentences import Sentence
from hall_toolkit.evidence.reading.stance import Stance

_REACH = 200
_NAMED = re.compile(
    rf"{HANDLE.pattern}|(?<![非【])公式(?:x|ツイッター|twitter)?(?:の?アカウント|アカ)?+"
    r"(?!な|サイト|ホーム|hp|line|ライン|ブログ|アプリ|ページ|web)"
)
_OWN_LINK = re.compile(rf"[^\[\]\n]{{0,30}}\]{URL}")
_TITLE = r"(?:さん|氏|様)?"
_OTHERS = (
    rf"(?:{_TITLE}(?:[と、・や,/]|および)@\w+){{0,8}}{_TITLE}"
    r"(?:ら|たち|など|の[0-9]人|の[0-9]名|の[0-9]アカウント|自身|本人)?"
)
_NOTICE = "(?:投稿|ポスト|報告|告知|発表|案内|お知らせ|情報|話|まとめ|集計|感想|訂正|速報|画像)"
_AS_SOURCE = re.compile(
    rf"{_OTHERS}(?:に(?:よ[るれり])|いわく|曰く|より|:|(?:からの|の)?[^、。はが]{{0,12}}?{_NOTICE}|$|[^ぁ-ん氏様])"
)
_AS_SUBJECT = re.compile(rf"{_OTHERS}(?:[はがも]|から|では|(?<=[ん氏])の)")
_OFFICIAL_SOURCE = re.compile(
    rf"によ[るれり]|:|「|(?:からの|の)?[^、。はがで]{{0,10}}?{_NOTICE}(?:によ|で(?![はも]?(?:な|あり))|には|に「|[はがも:]|$|。)"
)
_SPEAKS = re.compile(
    rf"{_NOTICE}|書[いかき]|述べ|伝え|[とに]して|話[しす]|語[っる]|言[っう]|つぶや|コメント|紹介|予告|公表|知らせ|記[し載]"
    r"|呼びかけ|「|[0-9][人名台枚番円g%時:]"
)
_SPOKEN_OF = re.compile(
    rf"{_TITLE}(?:[はがもの]|による)?[^、。「0-9]{{0,10}}?(?:来店|来る|来場|出演|登場|実[戦践]|取材|収録)(?!報告|記録|結果|.{{0,12}}(?:について|を)(?:投稿|報告|告知))"
)
_NOT_A_SOURCE = re.compile(
    r"[^、。]{0,14}(?:ご確認|ご覧|ご参照|確認(?:して|する|を|が必要)|検索|調べ|待[つちっ]|[おご]すすめ|お勧め|登録|名乗|装[っう])"
)
_HAS_SPOKEN = re.compile(
    r"と(?:投稿|報告|告知|発表|書|述べ|して|伝え|案内)|[すた]が、|一方|別の|ほかの|他の|に対し|grok"
)
_UP_TO_THE_NEXT_NAME = re.compile(r"[^はがもにの:]*+[^0-9」@]*+[^@]*+(?=@)")


@dataclass(frozen=True)
class Attribution:
    start: int
    end: int
    author: str | None  # None: the hall's own account
    sentence: Sentence
    urls: tuple[str, ...]
    halls: Halls | None
    credited: Span  # where the things stand that they are said to have posted
    is_shared: bool  # with the names beside it


def find_attributions(answer: Document, is_quoted: Callable[[int], object]) -> Iterator[Attribution]:
    text = answer.text
    for name in _NAMED.finditer(text):
        (start, end), sentence = name.span(), answer.sentence_at(name.start())
        if not sentence or is_quoted(start) or sentence.block.kind in ("header", "heading"):
            continue
        author = name[0][1:] if name[0][0] == "@" else None
        stance = Stance(text, start, end, sentence)
        link = _OWN_LINK.match(text, end, sentence.end)
        if not (link and author) and not _is_a_source(stance, author, sentence, is_link=bool(link)):
            continue
        urls = answer.plain.urls_in(link.end() - 1, link.end()) if link else sentence.urls
        halls = answer.meanings.at((start, end), sentence).halls
        is_shared = bool(
            re.match(rf"{_TITLE}[と、・や,/]@", stance.after)
            or re.search(r"@\w+[^。0-9はが「]{0,8}[と、・や,/] ?\[?\Z", stance.before)
        )
        yield Attribution(
            start, end, author, sentence, urls, halls, _credited(text, start, end, sentence, stance), is_shared
        )


def judge_author(claim: Attribution, scope: Scope, credited: Sequence[Callable[[Scope], Outcome | None]]) -> Outcome:
    """`credited` tells, for each thing that they are said to have posted, what a scope has for it."""
    who = f"@{claim.author}" if claim.author else "店舗の公式アカウント"
    theirs = scope.by(claim.author)
    posts = [each for each in theirs.sources[:_REACH] if claim.author or _is_of(each, claim.halls)]
    if not posts:
        return _not_theirs(claim, scope, who, credited)
    outcomes = [each(theirs) for each in credited] if not scope.urls or len(scope.urls) > 1 else []
    backing = [each.source for each in outcomes if each and each.is_supported and each.source]
    if outcomes and len(backing) < (1 if claim.is_shared or scope.urls else len(outcomes)):
        return _not_theirs(claim, scope, who, credited)
    source = (backing or posts)[0]
    return Outcome("matched", source.url, f"{who + ' ' * bool(claim.author)}の投稿です。", source)


def _is_a_source(stance: Stance, author: str | None, sentence: Sentence, *, is_link: bool) -> bool:
    after = stance.after.replace(BLANK, "")
    is_absent = re.match(
        r"[^、。「]{0,24}?[はもが]、?[^、。「と]{0,14}?(?:ません|な[いかくし]|不明|未確認|0件)(?!(?:った)?(?:と|って|そう))",
        after,
    )
    if is_absent or not stance.is_asserted or _NOT_A_SOURCE.match(after):
        return False
    if author:
        if _SPOKEN_OF.match(after) or re.search(r"(?:アカウント|ゲスト|演者|来店者?)[はが:] ?\Z", stance.before):
            return False
        return bool(
            _AS_SOURCE.match(after) or (_AS_SUBJECT.match(after) and _SPEAKS.search(after)) or _is_a_note(stance)
        )
    if re.search(r"@\w+.{0,12}(?:によ|は|が)", stance.before) or re.match(r"[はが]@\w+です", after):
        return False  # someone else's word on what the hall said
    if is_link or (sentence.labels and not after and not stance.before.strip()):
        return True
    if not after.strip("。") or _is_a_note(stance):
        return bool(sentence.urls) and stance.before.rstrip().endswith(("(", "、", ":"))
    return bool(_OFFICIAL_SOURCE.match(after) or (_AS_SUBJECT.match(after) and _SPEAKS.search(after)))


def _is_a_note(stance: Stance) -> bool:
    return stance.before.rfind("(") > stance.before.rfind(")")


def _credited(text: str, start: int, end: int, sentence: Sentence, stance: Stance) -> Span:
    if sentence.labels:
        return sentence.whole
    if (
        _is_a_note(stance)
        or not stance.after.strip("。")
        or re.match(rf"{_OTHERS}[がの]{_NOTICE}(?:し|です|。|$)", stance.after)
    ):
        if re.search(r"(?:公式|アカウント)\(\[?\Z", stance.before):  # 公式アカウント（@name）によると
            return _credited_after(text, end, sentence)
        first = max(sentence.start, start - _REACH)
        notes = [each.end() for each in re.finditer(rf"[@{URL}][^()]*\)|[すた]が、", text[first:start])]
        return (first + max(notes, default=0), start) if not sentence.urls else (start, start)
    return _credited_after(text, end, sentence)


def _credited_after(text: str, end: int, sentence: Sentence) -> Span:
    last = min(sentence.end, end + _REACH)
    stop = _HAS_SPOKEN.search(text, end, last)
    other = _UP_TO_THE_NEXT_NAME.match(text, end, last)
    return end, min(stop.start() if stop else last, other.end() if other else last)


def _is_of(source: Source, halls: Halls | None) -> bool:
    return not halls or not source.halls or bool(halls & source.halls)


def _not_theirs(
    claim: Attribution, scope: Scope, who: str, credited: Sequence[Callable[[Scope], Outcome | None]]
) -> Outcome:
    outcomes = [outcome for each in credited if (outcome := each(scope)) and outcome.source]
    linked = [each for each in scope.sources[:_REACH] if each.url] if scope.urls else []
    actual = next((each for each in (*(each.source for each in outcomes), *linked) if each and each.author), None)
    if actual and actual.author != claim.author:
        return unsupported(
            f"投稿したのは{' ' * bool(claim.author)}{who}{' ' * bool(claim.author)}ではなく、@{actual.author} です。",
            actual.url,
        )
    name = f"@{claim.author}" if claim.author else "公式"
    for source in scope.holding(name):
        is_cited = any(f"/{claim.author}/status/" in url.lower() for url in scope.urls if url in source.citations)
        if source.kind == "grok" and (
            is_cited or re.search(rf"{name}(?![a-z0-9_])", source.document.text if source.document else "")
        ):
            return supported(source, "投稿者は Grok の要約にしかありません。")
    if scope.urls:
        return unsupported("リンク先の投稿者は取得していないため、確認できません。", scope.urls[0])
    return unsupported(f"{who + ' ' * bool(claim.author)}がそう投稿したことは、取得した資料では確認できません。")
