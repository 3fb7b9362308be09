"""The outcome of the claim check, in a writer's words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from hall_toolkit.core.addresses import post_id_in
from hall_toolkit.core.results import text_at
from hall_toolkit.core.shapes import Claim, DrawSource, Post, Verdict

VERDICTS: dict[Verdict, str] = {"matched": "✓ 投稿と一致", "secondhand": "二次情報", "unsupported": "未確認"}
MEANING = (
    "「一致」は、投稿にそう書かれているという意味で、事実だという保証ではありません。"
    "照合するのは数字、引用、投稿者、設定の記述だけです。"
)


def tally(claims: Sequence[Claim]) -> str:
    counts = Counter(claim["verdict"] for claim in claims)
    others = "".join(f"、{VERDICTS[each]} {counts[each]}件" for each in ("secondhand", "unsupported") if counts[each])
    return f"数字・引用などの照合: {len(claims)}件中{counts['matched']}件が投稿と一致{others}"


def doubtful(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim["verdict"] != "matched"]


def words_by_post(posts: Iterable[Post | DrawSource]) -> dict[str | None, str]:
    return {post_id_in(text_at(post, "url")): text for post in posts if (text := text_at(post, "text"))}


def by_source(claims: Iterable[Claim]) -> dict[str | None, list[Claim]]:
    groups: dict[str | None, list[Claim]] = {}
    for claim in claims:
        groups.setdefault(claim["source"], []).append(claim)
    return groups


def words_at(url: str, words: Mapping[str | None, str]) -> str:
    post_id = post_id_in(url)
    return words.get(post_id, "") if post_id else ""
