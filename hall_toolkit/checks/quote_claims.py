"""Finds the words that an answer gives as someone's, and holds them against the posts, character by character."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hall_toolkit.checks.matching import other_hall
from hall_toolkit.checks.scopes import Judgement, Scope, supported, unsupported
from hall_toolkit.checks.sources import Source
from hall_toolkit.core.halls import HallList
from hall_toolkit.japanese.document import Document
from hall_toolkit.japanese.folding import comparable
from hall_toolkit.japanese.meanings import Meaning
from hall_toolkit.japanese.plain import BLANK, LINK, URL, outer_brackets
from hall_toolkit.japanese.sentences import Sentence, Stance

_SAID = (
    "投稿|ポスト|声|報告|告知|コメント|感想|発言|書き込み|口コミ|意見|記載|記述|案内|一言|ひと言|つぶやき|お知らせ"
    "|指摘|評価|訂正|不満|発表|反応|予告|文面|文言|文字|証言|内容|話|情報|補足|速報|人"
)
_SAYS = (
    "書|述べ|あり|ある|あっ|して|され|話|語|言[っわい]|伝え|記|つぶや|呟|続け|添え|呼びかけ|紹介|説明|評|明記|振り返"
    "|綴|つづ|漏ら|こぼ|自嘲|嘆|ぼや|悔|喜"
)
_MORE_QUOTES = re.compile(rf"(?:(?:[、・や ]|とか|と(?=「)|\([^()]{{0,60}}\)|{LINK})*+「[^「」]{{0,200}}」){{0,8}}")
_AS_SAID = re.compile(
    "(?:など"
    "|等)?(?:(?:と(?:いう|いった|の|する)|っていう|って|なんて|みたいな|の"
    f"|が[^、。「]{{1,6}}の)[^、。「はがをでに]{{0,10}}?(?:{_SAID})|(?:と|って)(?:[もは]|まで)?、?(?:{_SAID}|{_SAYS})"
    "|とのこと|だ?そうで|というもの|とだけ|とのみ|とも。?$)"
)
_AS_A_TERM = re.compile(
    r"と(?:いう|いった|の)?(?:意味|趣旨|旨|ような|感じ|書け|表現|するの|"
    r"(?:書く|記す|添える|付ける|入れる|断る)(?:[のとこ]|べき|ほう|方)|"
    r"わけ|機種|名|言葉|語|キーワード|表記|呼|題|検索|イベント|企画|取材|ハッシュ|タグ)"
    r"|と(?:して扱|表示|判定|記録|なって|は(?:限|言え|別|違|異))|とは、?[^書述投言]"
)
_SPEAKER_BEFORE = re.compile(
    rf"(?:(?:@\w+|公式|{_SAID}|原文|本文|引用)[\]{URL} ]*(?:さん|氏)?(?:\([^()]*\))?(?::|には|では|は|によると|いわく)"
    rf"|{URL} ?:)[ 、]?\Z"
)
_SOMEONE = re.compile(f"@|{_SAID}|客|常連|利用者|ユーザー|参加者|店員|打ち手")
_LOOSELY_SAID = re.compile("(?:など)?と|って|で?、|で(?:締め|結[んば]|始ま|終わ)|だった|だ(?:と|って)|らしい|みたい")
_IN_OUR_WORDS = ("いわゆる", "いわば", "つまり", "要するに")
_SIGNED = re.compile(r" ?\((?:by )?@")
_AFTER_A_LABEL = re.compile("の(?!声|一言|記載|文言|文字)")
_AFTER_A_TERM = re.compile("と(?:して|され)|(?:などの|といった)(?:情報|話|内容|投稿)は")
_OUR_OWN_REMARK = re.compile("投稿|裏付|伝聞|二次情報|grok|検索")
_READS_AS_A_SENTENCE = re.compile(r"[ぁ-ねは-ん].*[ぁ-ん]|.[がはも].|[0-9][人名台枚円番時]|[ぁ-ねは-ん]$")
_GAP = re.compile(r"[…‥⋯]+|\.{3,}|・{3,}|[(\[〔](?:中略|略|前略|後略)[)\]〕]")
_BYLINE = re.compile(
    rf"[-—–―]+ ?(?=.{{0,40}}$)|\((?=[^()]*[{URL}@])|(?:出典|引用元|ソース|投稿者) ?:|\[[^\[\]]*\]{URL}|{URL}"
)
_SPEAKER = re.compile(rf"\[?@\w+\]?{URL}?(?:さん)?(?: ?\([^()]*\))? ?: ?")
_A_NOTE = re.compile(
    r"※|\[!|⚠|(?:注意?|注記|補足|メモ|備考|結論|要点|まとめ|ポイント|参考|注意点|note)[: )】]|これはデモ"
)

_NEGATION = re.compile(
    r"(?:[でじ][はゃ]|く|[はも])?(?:な(?:い(?!か[^っら]|か$)|く|かっ|さそ)|ありません|ません|無[いくし])"
)


@dataclass(frozen=True)
class Quote:
    start: int
    end: int
    pieces: tuple[str, ...]  # between its ellipses
    sentence: Sentence
    meaning: Meaning


def find_quotes(answer: Document) -> Iterator[Quote]:
    text, is_a_note = answer.text, False
    for sentence in answer.sentences:
        start, end = sentence.start, sentence.end
        brackets = outer_brackets(text, start, end, "「")
        spans = [each for each in brackets if _is_given_as_said(text, *each, sentence)]
        is_quoted = sentence.block.kind == "quote"
        is_a_note = is_quoted and bool(_A_NOTE.match(text, start, end) or (is_a_note and not sentence.urls))
        if is_quoted and not is_a_note:
            start = speaker.end() if (speaker := _SPEAKER.match(text, start, end)) else start
            is_bracketed = bool(brackets) and brackets[0][0] == start
            byline = _BYLINE.search(text, brackets[0][1] if is_bracketed else start, end)
            end = start + len(text[start : byline.start() if byline else end].rstrip())
            is_a_remark = not (sentence.urls or speaker or byline) and _OUR_OWN_REMARK.search(text, start, end)
            spans = spans or ([] if start == end or is_a_remark else [(start, end)])
        for start, end in spans:
            words = text[start:end]
            words = words[1:-1] if words[0] + words[-1] in ("「」", "『』", '""', "“”") else words
            pieces = (comparable(each).strip("。、") for each in _GAP.split(words))
            if kept := tuple(filter(None, pieces)):
                yield Quote(start, end, kept, sentence, answer.meanings.at((start, end), sentence))


def _is_given_as_said(text: str, start: int, end: int, sentence: Sentence) -> bool:
    more = _MORE_QUOTES.match(text, end, sentence.end)
    stance = Stance(text, start, more.end() if more else end, sentence)
    if stance.before.rstrip("、").endswith(_IN_OUR_WORDS) or _AS_A_TERM.match(stance.after) or not stance.is_asserted:
        return False
    is_a_sentence = bool(_READS_AS_A_SENTENCE.search(text[start + 1 : min(end - 1, start + 200)]))
    has_a_speaker = bool(sentence.urls or _SPEAKER_BEFORE.search(stance.before[-50:]) or _SIGNED.match(text, end))
    if _AS_SAID.match(stance.after):  # a single word may be a label: 「新台入替」の告知, 「不一致」とされています
        is_a_label = _AFTER_A_LABEL.match(stance.after) or (not has_a_speaker and _AFTER_A_TERM.match(stance.after))
        return is_a_sentence or not is_a_label
    stands_alone = stance.after.strip(f"。—–―-{BLANK}") in ("", "です", "でした", "など") or stance.after[0] in "@—―"
    if stands_alone:
        return is_a_sentence and (has_a_speaker or sentence.block.kind in ("item", "row", "quote"))
    is_attributed = has_a_speaker or _SOMEONE.search(stance.before + stance.after)
    return is_a_sentence and bool(is_attributed and _LOOSELY_SAID.match(stance.after))


def judge_quote(quote: Quote, scope: Scope, halls: HallList) -> Judgement:
    outcome = None
    for source in sorted(scope.holding(max(quote.pieces, key=len)), key=lambda each: each.is_secondhand):
        ends = _ends_in(source, quote.pieces)
        if ends and any(_NEGATION.match(source.words, end) for end in ends):
            outcome = unsupported(f"{source.name}では、この言葉のあとに否定が続きます。", source.url)
        elif ends and quote.meaning.names_hall and (why := other_hall(quote.meaning, source.all_halls, halls)):
            outcome = unsupported(f"{source.name}にある言葉ですが、{why}", source.url)
        elif ends:
            return supported(source, f"{source.name}に、このとおりの言葉があります。")
    return outcome or _not_found(quote, scope)


def _ends_in(source: Source, pieces: tuple[str, ...]) -> list[int]:
    """Where each piece ends, if all stand in the source in this order. One that is not negated is preferred."""
    ends = [0]
    for piece in pieces:
        if (at := source.words.find(piece, ends[-1])) < 0:
            return []
        if _NEGATION.match(source.words, at + len(piece)):
            at = max(at, source.words.find(piece, at + 1))
        ends.append(at + len(piece))
    return ends[1:]


def _not_found(quote: Quote, scope: Scope) -> Judgement:
    words = max(quote.pieces, key=len)
    for part in (words[: max(4, len(words) // 2)], words[-max(4, len(words) // 2) :]):
        if source := next(iter(scope.holding(part)), None):
            return unsupported(f"{source.name}に似た言葉がありますが、一字一句は同じではありません。", source.url)
    return unsupported(f"この言葉は{scope.name}に見当たりません。", next(iter(scope.urls), None))
