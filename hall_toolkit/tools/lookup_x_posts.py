"""`lookup_x_posts`: opens posts by URL or id."""

from typing import Annotated

from pydantic import Field

from hall_toolkit.core.arguments import Arguments, MaybeRounded, post_ids
from hall_toolkit.core.prices import x_cost
from hall_toolkit.core.shapes import LookupResult
from hall_toolkit.core.tool_names import FETCH, LOOKUP
from hall_toolkit.core.wording import Wording
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.tool import CallContext, PreparedCall, ServiceAccess, Tool
from hall_toolkit.services.x import replies
from hall_toolkit.services.x.client import Order, Wanted, buy

MAX_LOOKUP = 10


class LookupArguments(Arguments):
    posts: Annotated[list[str], post_ids(MAX_LOOKUP)] = Field(
        description=f"開く投稿の URL か ID（1〜{MAX_LOOKUP}件）。"
    )


_GUIDANCE = f"""- Grok が挙げた数字や日付を書く前に、その出典を {LOOKUP} でまとめて開いて確かめます。
  - Grok を使うときは、出典を開くために X の呼び出しを1回残します。取得済みの投稿は開き直しません。"""


def build(pipeline: Pipeline) -> Tool[LookupArguments]:
    description = (
        "URL か ID で指定した X の投稿を開き、原文を返す。"
        "Grok が挙げた数字や日付を書く前に、その出典を確かめるために使う。"
        f"7日より前の投稿も開ける。{MAX_LOOKUP}件までを1回にまとめること。"
        f"有料（1件につき最大 ${x_cost(posts=1, users=1)}）で、{FETCH} と合わせて"
        f"1つの質問につき{pipeline.settings.x_call_limit}回まで。"
    )
    untrusted = replies.untrusted_fields(extended=True)
    return Tool(LOOKUP, "x", description, LookupArguments, untrusted, Lookup, _GUIDANCE)


class Lookup(PreparedCall):
    def __init__(self, asked: LookupArguments, context: CallContext) -> None:
        self._ids = asked.posts
        self._order = Order(Wanted(authors=True, details=True), len(asked.posts), context.halls)

    async def send(self, access: ServiceAccess) -> LookupResult:
        page = await buy(access, self._order, lambda x: x.open(self._ids))
        missing = [post_id for post_id in self._ids if post_id not in page.origins]
        cautions = [Wording.POSTS_ARE_UNTRUSTED, *page.cautions]
        if missing and page.is_whole:
            cautions.append(Wording.POSTS_MISSING)
        return LookupResult(
            source="x_api",
            count=len(page.posts),
            posts=page.posts,
            missing=missing,
            cautions=cautions + MaybeRounded.cautions(missing),
            cost_usd=access.cost_usd,
        )
