"""`lookup_x_posts`: opens posts by URL or id."""

from hall_toolkit.core.prices import x_cost
from hall_toolkit.core.results import Json, list_at
from hall_toolkit.runtime.http import MeteredClient
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.tool import PreparedCall, Tool
from hall_toolkit.x import replies
from hall_toolkit.x.arguments import MAX_LOOKUP, LookupArguments
from hall_toolkit.x.failures import body_of, no_data, problem_kind

NAME = "lookup_x_posts"
_GONE = {"resource-not-found", "resource-unavailable", "not-authorized-for-resource"}


def lookup_tool(settings: Settings) -> Tool[LookupArguments]:
    description = (
        "URL か ID で指定した X の投稿を開き、原文を返す。"
        "Grok が挙げた数字や日付を書く前に、その出典を確かめるために使う。"
        f"7日より前の投稿も開ける。{MAX_LOOKUP}件までを1回にまとめること。"
        f"有料（1件につき最大 ${x_cost(posts=1, users=1)}）で、fetch_hall_x_posts と合わせて"
        f"1つの質問につき{settings.x_call_limit}回まで。"
    )
    untrusted = replies.untrusted_fields(extended=True)
    return Tool(NAME, "x", description, LookupArguments, untrusted, lambda arguments, _: _Lookup(arguments.posts))


class _Lookup(PreparedCall):
    def __init__(self, ids: list[str]) -> None:
        self._ids = ids

    @property
    def reservation_usd(self) -> float:
        return x_cost(posts=len(self._ids), users=len(self._ids))

    async def send(self, session: MeteredClient) -> Json:
        params = {"ids": ",".join(self._ids), **replies.field_params(authors=True, extended=True)}
        body = body_of(await session.request("/2/tweets", params=params))
        posts = replies.read_posts(body, extended=True)
        if not posts and not any(problem_kind(problem) in _GONE for problem in list_at(body, "errors")):
            raise no_data(body)
        session.bill(replies.page_cost(body))
        found = {post["id"] for post in posts}
        missing = [post_id for post_id in self._ids if post_id not in found]
        cautions = [replies.THIRD_PARTY_CAUTION, *replies.skipped_cautions(body, posts)]
        if missing:
            cautions.append(
                "missing の投稿は開けませんでした（削除済み、非公開、または存在しない）。根拠には使えません。"
            )
        return {
            "source": "x_api",
            "count": len(posts),
            "posts": posts,
            "missing": missing,
            "cautions": cautions,
            "cost_usd": session.cost_usd,
        }
