"""The outcome of the claim check and of the review, in a writer's words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from hall_toolkit.core.addresses import post_id_in
from hall_toolkit.core.results import text_at
from hall_toolkit.core.shapes import Claim, DrawSource, Post, Review, Verdict

VERDICTS: dict[Verdict, str] = {"matched": "✓ 投稿と一致", "secondhand": "二次情報", "unsupported": "未確認"}
_LINK = re.compile(r"\[([^\[\]]{0,500}+)\]\([^\s()]{0,2000}+\)")
_NO_PROOF = "「一致」は、投稿にそう書かれているという意味で、事実だという保証ではありません。"


def meaning(review: Review | None) -> str:
    reviewed = "文の点検は AI の判断で、見落としがありえます。「未点検」の文は、名前や日付を確かめていません。"
    return _NO_PROOF + (reviewed if review else "照合するのは数字、引用、投稿者、設定の記述だけです。")


def tally(claims: Sequence[Claim]) -> str:
    """Of figures, quotations and the like. A whole sentence is none of them, and is counted apart."""
    counts = Counter(claim["verdict"] for claim in claims if claim["kind"] != "statement")
    others = "".join(f"、{VERDICTS[each]} {counts[each]}件" for each in ("secondhand", "unsupported") if counts[each])
    sentences = len(claims) - counts.total()
    found = f"{counts.total()}件中{counts['matched']}件が投稿と一致{others}" if counts else "対象なし"
    return f"数字・引用などの照合: {found}" + (f"（ほかに未確認の文 {sentences}件）" if sentences else "")


def review_tally(review: Review | None) -> str:
    """All three numbers are always given, so that no reader takes an unchecked sentence for a supported one."""
    if not review:
        return ""
    return "AI による文の点検: 根拠あり {supported}文、未確認 {marked}文、未点検 {unchecked}文".format_map(review)


def tallies(claims: Sequence[Claim], review: Review | None) -> list[str]:
    return list(filter(None, [tally(claims) if claims else "", review_tally(review)]))


def phrase(claim: Claim) -> str:
    """What was claimed. A whole sentence has its links' addresses in it, which nobody wants to read."""
    return _LINK.sub(r"\1", claim["text"])


def doubtful(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim["verdict"] != "matched"]


def words_by_post(posts: Iterable[Post | DrawSource]) -> dict[str, str]:
    found = ((post_id_in(text_at(post, "url")), text_at(post, "text")) for post in posts)
    return {post_id: text for post_id, text in found if post_id and text}


def by_source(claims: Iterable[Claim]) -> dict[str | None, list[Claim]]:
    groups: dict[str | None, list[Claim]] = {}
    for claim in claims:
        groups.setdefault(claim["source"], []).append(claim)
    return groups
