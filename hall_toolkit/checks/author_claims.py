"""Finds whom an answer names as having said something, and holds that against the posts' authors."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from hall_toolkit.checks.scopes import MOST_TRIED, Judgement, Scope, supported, unsupported
from hall_toolkit.checks.sources import Source
from hall_toolkit.japanese.document import Document
from hall_toolkit.japanese.meanings import Halls
from hall_toolkit.japanese.plain import BLANK, HANDLE, URL, Span, span_at
from hall_toolkit.japanese.sentences import Sentence, Stance

_REACH = 200
_TITLES = ("header", "heading")
_NAMED = re.compile(
    rf"{HANDLE.pattern}|(?<![非【])公式(?:の?(?:x|sns|ツイッター|twitter))?(?:の?アカウント|アカ)?+"
    r"(?!な|サイト|ホーム|hp|line|ライン|ブログ|アプリ|ページ|web)"
)
_OWN_LINK = re.compile(rf"[^\[\]\n]{{0,30}}\]{URL}")
_TITLE = r"(?:さん|氏|様)?"
_OTHERS = (
    rf"(?:{_TITLE}(?:[と、・や,/]|および)@\w+){{0,8}}{_TITLE}"
    r"(?:ら|たち|など|の[0-9]人|の[0-9]名|の[0-9]アカウント|自身|本人)?"
)
_NOTICE = "(?:投稿|ポスト|報告|告知|発表|案内|お知らせ|情報|話|まとめ|集計|感想|訂正|速報|画像)"
_ACCORDING = "によ[るれり]|いわく|曰く"
_AS_SOURCE = re.compile(rf"{_OTHERS}(?:{_ACCORDING}|より|:|(?:からの|の)?[^、。はが]{{0,12}}?{_NOTICE}|$|[^ぁ-ん氏様])")
_AS_SUBJECT = re.compile(rf"{_OTHERS}(?:[はがも]|から|では|(?<=[ん氏])(?:の|で、))")
_OFFICIAL_SOURCE = re.compile(
    f"{_ACCORDING}|:|「|では|に(?:発表|告知|案内)(?:し|され)(?:た。|ました|ています|ている)"
    f"|(?:からの|の)?[^、。はがで]{{0,10}}?{_NOTICE}(?:によ|で(?![はも]?(?:な|あり))|には|に「|[はがも:]|$|。)"
)
_SPEAKS = re.compile(
    f"{_NOTICE}|書[いかき]|述べ|伝え|[とに]して|話[しす]|語[っる]|言[っう]|つぶや|コメント|紹介|予告|公表|知らせ"
    "|記[し載]|呼びかけ|「|[0-9][人名台枚番円g%時:]"
)
_SPOKEN_OF = re.compile(
    rf"\)?{_TITLE}(?:[はがもの]|による)?[^、。「0-9]{{0,10}}?(?:来店|来る|来場|出演|登場|実[戦践]|取材|収録)"
    r"(?!報告|記録|結果|.{0,12}(?:について|を)(?:投稿|報告|告知))"
)
_NOT_A_SOURCE = re.compile(
    "[^、。「]{0,14}(?:ご確認|ご覧|ご参照|確認(?:して|する|を|が必要)|検索|調べ|待[つちっ]|[おご]すすめ|お勧め"
    "|登録|名乗|装[っう])"
)
_HAS_SPOKEN = re.compile(
    r"と(?:投稿|報告|告知|発表|書|述べ|して|伝え|案内)|[すた]が、|一方|別の|ほかの|他の|に対し|grok"
)
_UP_TO_THE_NEXT_NAME = re.compile(r"[^はがもにの:]*+[^0-9」@]*+[^@]*+(?=@)")
_IS_ABSENT = re.compile(
    r"[^、。「]{0,24}?[はもが]、?[^、。「と]{0,14}?(?:ません|な[いかくし]|不明|未確認|0件)(?!(?:った)?(?:と|って|そう))"
)
_INTRODUCED = re.compile(r"(?:アカウント|ゲスト|演者|来店者?)[はが:] ?\Z")
_LABELLED = re.compile(r"(?:情報源|出典|ソース|投稿者|報告者|[稿告]したの)は、?\Z")
_NOTED = re.compile(r"\(公式の?(?:発表|告知)(?:より|による)?\)")
_RELAYED = re.compile(r"@\w+.{0,12}(?:によ|は|が)")  # someone else's word on what the hall said
_WITH_THE_NEXT = re.compile(rf"{_TITLE}[と、・や,/]@")
_WITH_THE_LAST = re.compile(r"@\w+[^。0-9はが「]{0,8}[と、・や,/] ?\[?\Z")
_SIGNS_OFF = re.compile(rf"。?$|{_OTHERS}[がの]{_NOTICE}(?:し|です|。|$)")
_LEADS_IN = re.compile(r"(?![^、]*[0-9「])[^、]{0,8}(?:こう|次の|以下|の[^、]{1,6}です|:$|によると、?$)")
_OUTRIGHT = re.compile(
    rf"\)?{_OTHERS}\)?(?:{_ACCORDING}|(?:からの|の){_NOTICE}|[はがも].*[とを](?:{_NOTICE}|書|述べ|伝え)(?!され|られ))"
)
_THE_HALL = re.compile(
    "(?<![一-龥ァ-ヺー0-9])(?:お店|店舗|ホール|運営|主催者?|店長|[同当]?店)(?![員長内頭休名])"
    "|(?P<unnamed>(?<=と)(?:正式に)?(?:発表|公表)(?=され(?:まし|た。|てい[まる]))|公称)"
)
_ANNOUNCE = "発表|告知|公表|案内|アナウンス|予告|お知らせ|公開|宣伝"
_TELL = "投稿|ポスト|報告|説明|コメント|発信"
_BY_IT = "店?(?:側|自身|さん|の?アカウント(?=[はが]))?"
_NO_OTHER_SUBJECT = "(?:(?![人者客方氏ん][がはも](?![^、。]*と)|@|grok)[^。]){0,80}?"
_ANNOUNCED = re.compile(
    f"{_BY_IT}(?:(?:から)?の?(?:[^、。はがで]{{0,6}}の)?(?:{_ANNOUNCE}|説明)(?:文|画像)?"
    f"(?:によ|で(?![はも]?(?:な|あり))|には|[:。)]|$)|によ(?:ると|れば)|いわく|曰く"
    f"|(?:[はがも]|から[はも]?|より|では(?![^。]*が)){_NO_OTHER_SUBJECT}(?:(?:{_ANNOUNCE})(?:し|済|があ|を[出行し]|$|。)"
    f"|明(?:らかに|か)し|[とを]知らせ|打ち出し|と呼びかけ)|(?:[がは]|から)(?:xで)?(?:(?:{_ANNOUNCE}|{_TELL})(?:し|され)|認め|知らせ|話し|述べ|あ[りっ]))"
)
_TOLD = re.compile(f"{_BY_IT}[はが]{_NO_OTHER_SUBJECT}と(?:(?:{_TELL})し|して[いお]|話し|(?:伝え|述べ)(?!られ))")
_ITS_POST = re.compile("(?:側|自身)?(?:の?調べ|(?:の?(?:x|アカウント)|の(?:投稿|ポスト))+(?:によ|で[はの]|には))")
_SOMEONE_ELSE = re.compile("公式|grok|投稿によ|(?:者|客|さん)は|[者客]が")
_HEARD_OF = re.compile(
    r"[^、。]{0,8}?(?:との|とい[うっ]|と(?:投稿|報告|書)|そう|らしい|ません|な[いかく]|おらず|かどうか)"
)
_EARLIER_NOTE = re.compile(rf"[@{URL}][^()]*\)|[すた]が、")

Retry = Callable[[Scope], Judgement | None]  # what another scope has for a claim


@dataclass(frozen=True)
class Attribution:
    start: int
    end: int
    author: str | None  # None: the hall's own account
    urls: tuple[str, ...]
    halls: Halls | None
    credited: Span  # where the things stand that they are said to have posted
    neighbour: Span = (0, 0)  # the sentence that they lead into or sign, for when their own holds nothing
    is_shared: bool = False  # with the names beside it
    is_only_named: bool = False  # no word says that they posted, so it may be a guest

    @property
    def who(self) -> str:
        return f"@{self.author} " if self.author else "店舗の公式アカウント"


def find_attributions(answer: Document, quoted: Sequence[Span]) -> Iterator[Attribution]:
    text = answer.text
    for name in _NAMED.finditer(text):
        (start, end), sentence = name.span(), answer.sentence_at(name.start())
        if not sentence or span_at(quoted, start) or sentence.block.kind in _TITLES:
            continue
        author = name[0][1:] if name[0][0] == "@" else None
        stance = Stance(text, start, end, sentence)
        link = _OWN_LINK.match(text, end, sentence.end)
        is_noted = (link and author) or _NOTED.match(text, start - 1)
        if not (is_noted or _is_a_source(stance, author, sentence, is_link=bool(link))):
            continue
        is_in_a_report = stance.after.lstrip(")さん氏")[:1] == "が" and "は" in stance.before  # 店は、@aが来ると告知
        is_only_named = author and (not link or _SPOKEN_OF.match(stance.after))
        yield Attribution(
            start,
            end,
            author,
            answer.plain.urls_in(link.end() - 1, link.end()) if link else sentence.urls,
            answer.meanings.at((start, end), sentence).halls,
            _credited(text, start, end, sentence, stance),
            _neighbour(answer, sentence, stance),
            bool(_WITH_THE_NEXT.match(stance.after) or _WITH_THE_LAST.search(stance.before)),
            bool(is_only_named and (is_in_a_report or not _OUTRIGHT.match(stance.after))),
        )
    yield from _announcements(answer, quoted)


def _announcements(answer: Document, quoted: Sequence[Span]) -> Iterator[Attribution]:
    """`アイランドは…と発表`, `お店の告知によると`: the hall as the speaker, though not called official."""
    text, last = answer.text, None
    named = [(each.start, each.end, "name") for each in answer.mentions if each.hall]
    words = [(*each.span(), each.lastgroup or "word") for each in _THE_HALL.finditer(text)]
    for start, end, how in sorted([*named, *words]):
        sentence = answer.sentence_at(start)
        if not sentence or sentence is last or span_at(quoted, start) or sentence.block.kind in (*_TITLES, "quote"):
            continue
        stance = Stance(text, start, end, sentence)
        said = _ANNOUNCED.match(stance.after) or (_ITS_POST.match(stance.after) if how == "word" else None)
        follows_a_handle = "@" in text[max(sentence.paragraph_start, end - _REACH) : end]
        has_another_subject = how == "name" and stance.after[:1] == "は" and follows_a_handle
        said = said or (None if has_another_subject else _TOLD.match(stance.after))
        if not said and how != "unnamed":
            continue
        words_said = said[0] if said else ""
        rest = stance.after[len(words_said) :]
        is_verbal = not said or re.search("[しあ済せけ出行れめえべいお]$", words_said)
        if (is_verbal and _HEARD_OF.match(rest)) or _NOT_A_SOURCE.match(rest) or _IS_ABSENT.match(stance.after):
            continue
        if _RELAYED.search(stance.before) or _SOMEONE_ELSE.search(stance.before + words_said):
            continue
        last, credited = sentence, sentence.whole if is_verbal else (start, min(sentence.end, end + _REACH))
        halls = answer.meanings.at((end, end), sentence).halls
        yield Attribution(start, end, None, sentence.urls, halls, credited)


def is_a_guest(claim: Attribution, scope: Scope) -> bool:
    """Named in a post, and not as its author."""
    is_no_author = claim.is_only_named and not scope.by(claim.author).sources
    return is_no_author and any(each.kind != "grok" for each in scope.holding(f"@{claim.author}"))


def _is_a_source(stance: Stance, author: str | None, sentence: Sentence, *, is_link: bool) -> bool:
    after = stance.after.replace(BLANK, "")
    if _IS_ABSENT.match(after) or not stance.is_asserted or _NOT_A_SOURCE.match(after):
        return False
    is_speaking = bool(_AS_SUBJECT.match(after) and _SPEAKS.search(after))
    if author:
        if _SPOKEN_OF.match(after) or _INTRODUCED.search(stance.before):
            return False
        is_labelled = _is_a_note(stance) or _LABELLED.search(stance.before[-10:])
        return is_speaking or bool(is_labelled or _AS_SOURCE.match(after) or _LEADS_IN.match(after))
    if _RELAYED.search(stance.before) or re.match(r"[はが]@\w+です", after):
        return False
    if is_link or (sentence.labels and not after and not stance.before.strip()):
        return True
    if not after.strip("。") or _is_a_note(stance):
        return bool(sentence.urls) and stance.before.rstrip().endswith(("(", "、", ":"))
    return is_speaking or bool(_OFFICIAL_SOURCE.match(after))


def _is_a_note(stance: Stance) -> bool:
    return stance.before.rfind("(") > stance.before.rfind(")")


def _credited(text: str, start: int, end: int, sentence: Sentence, stance: Stance) -> Span:
    if sentence.labels:
        return sentence.whole
    is_in_apposition = stance.before.rstrip("[").endswith(("公式(", "アカウント("))
    follows_its_words = re.search(r"[人名台枚円番」た]と、?\[?\Z", stance.before[-5:]) and "「" not in stance.after
    follows_its_words = follows_its_words and not re.search("[0-9][人名台枚円番]", stance.after)
    if (_is_a_note(stance) or _SIGNS_OFF.match(stance.after) or follows_its_words) and not is_in_apposition:
        first = max(sentence.start, start - _REACH)
        first = max((each.end() for each in _EARLIER_NOTE.finditer(text, first, start)), default=first)
        return start if sentence.urls else first, start
    last = min(sentence.end, end + _REACH)
    stop, other = _HAS_SPOKEN.search(text, end, last), _UP_TO_THE_NEXT_NAME.match(text, end, last)
    return end, min(stop.start() if stop else last, other.end() if other else last)


def _neighbour(answer: Document, sentence: Sentence, stance: Stance) -> Span:
    if sentence.block.kind == "quote":
        other = answer.sentence_near(sentence, -1)
        other = other if other and other.block.kind == "quote" else None
    else:
        other = answer.sentence_near(sentence, 1)
        other = other if other and (other.block.kind == "quote" or _LEADS_IN.match(stance.after)) else None
    return other.whole if other else (0, 0)


def judge_author(claim: Attribution, scope: Scope, credited: Sequence[Retry]) -> Judgement:
    """`credited` has each thing that they are said to have posted. One link settles the matter without it."""
    theirs = scope.by(claim.author)
    halls = None if claim.author else claim.halls
    posts = [each for each in theirs.sources[:MOST_TRIED] if not (halls and each.halls) or halls & each.halls]
    credited = credited if len(scope.urls) != 1 or not posts else ()
    outcomes = (retry(theirs) for retry in credited)
    backing = [each.source for each in outcomes if each and each.is_supported and each.source]
    needed = min(len(credited), 1) if claim.is_shared or scope.urls else len(credited)
    if posts and len(backing) >= needed:
        source = (backing or posts)[0]
        return Judgement("matched", source.url, f"{claim.who}の投稿です。", source)
    return _not_theirs(claim, scope, credited)


def _not_theirs(claim: Attribution, scope: Scope, credited: Sequence[Retry]) -> Judgement:
    who, sources = claim.who, [outcome.source for retry in credited if (outcome := retry(scope))]
    sources += scope.sources[:MOST_TRIED] if scope.urls else []
    if actual := next((each for each in sources if each and each.author not in ("", claim.author)), None):
        if not claim.author and not actual.is_official:  # it may be the hall's, and missing from the hall file
            return unsupported(f"@{actual.author} の投稿で、{who}のものとは確認できません。", actual.url)
        return unsupported(f"{who}ではなく、@{actual.author} の投稿です。", actual.url)
    if grok := _named_by_grok(claim, scope):
        return supported(grok, "投稿者は Grok の要約にしかありません。")
    if scope.urls:
        return unsupported("リンク先の投稿者は取得していないため、確認できません。", scope.urls[0])
    return unsupported(f"{who}がそう投稿したことは、取得した資料では確認できません。")


def _named_by_grok(claim: Attribution, scope: Scope) -> Source | None:
    name = f"@{claim.author}" if claim.author else "公式"
    in_the_url = [url for url in scope.urls if f"/{claim.author}/status/" in url.lower()]
    for source in scope.sources[:MOST_TRIED] if in_the_url else scope.holding(name):
        is_cited = not source.citations.isdisjoint(in_the_url)
        if source.kind == "grok" and (is_cited or re.search(rf"{name}(?![a-z0-9_])", source.document.text)):
            return source
    return None
