"""`fetch_hall_x_posts`: a keyword search, or one user's timeline."""

from hall_toolkit.core.addresses import is_id
from hall_toolkit.core.arguments import for_halls
from hall_toolkit.core.dates import Period, jst_iso
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.prices import x_cost
from hall_toolkit.core.results import Json, dig, text_at
from hall_toolkit.runtime.http import MeteredClient
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.tool import CallContext, Memo, PreparedCall, Tool
from hall_toolkit.x import replies
from hall_toolkit.x.arguments import DEFAULT_RESULTS, FetchArguments
from hall_toolkit.x.failures import body_of, no_data
from hall_toolkit.x.query import ARCHIVE_LIMIT, RECENT_LIMIT, compose_query
from hall_toolkit.x.window import window_for

NAME = "fetch_hall_x_posts"
_USER_ID_SECONDS = 24 * 60 * 60
_ARCHIVE_SPACING_SECONDS = 1.1  # the archive takes one request a second, and a 429 would block X for 15 minutes


def fetch_tool(settings: Settings, halls: HallList) -> Tool[FetchArguments]:
    reach = "期間を指定すれば7日より前も検索できる" if settings.x_archive else "検索できるのは直近7日のみ"
    description = (
        "X の投稿を、要約せず原文のまま新しい順に取得する。抽選人数や告知など、記事に引く事実の確認に向く。"
        "query、username、halls のどれか1つは必須。"
        f"username だけならその人の投稿一覧、それ以外はキーワード検索（{reach}）。"
        "評判の傾向や古い話題は investigate_hall_with_grok が向く。"
        f"有料（{DEFAULT_RESULTS}件で最大 ${x_cost(posts=DEFAULT_RESULTS, users=DEFAULT_RESULTS):.2f}）で、"
        f"X の呼び出しは1つの質問につき{settings.x_call_limit}回まで。"
    )
    untrusted = replies.untrusted_fields(extended=settings.extended)
    return Tool(NAME, "x", description, for_halls(FetchArguments, halls), untrusted, _plan)


def _plan(arguments: FetchArguments, context: CallContext) -> PreparedCall:
    if arguments.username and not arguments.query:
        return _Timeline(arguments, context, arguments.username)
    return _Search(arguments, context)


class _Fetch(PreparedCall):
    mode: str
    query: str

    def __init__(self, arguments: FetchArguments, context: CallContext) -> None:
        self.arguments = arguments
        self.extended = context.settings.extended
        self.window = window_for(
            Period.between(arguments.date_from, arguments.date_to),
            context.now,
            is_search=self.mode == "keyword",
            has_archive=context.settings.x_archive,
            not_before=context.not_before,
        )
        self.cautions = [self.window.caution] if self.window.caution else []

    async def read_page(self, session: MeteredClient, path: str, params: Json, author: Json | None = None) -> Json:
        fields = replies.field_params(authors=author is None, extended=self.extended)
        params = {**params, "max_results": self.arguments.max_results, **self.window.params(), **fields}
        body = body_of(await session.request(path, params=params))
        posts = replies.read_posts(body, extended=self.extended, author=author)
        if not posts and body.get("errors"):
            session.bill(0)
            raise no_data(body, self.query if author else None)
        if not posts and "data" not in body and dig(body, "meta", "result_count") != 0:
            raise no_data(body)
        session.bill(replies.page_cost(body))
        return self._result(body, posts, session.cost_usd)

    def _result(self, body: Json, posts: list[Json], cost_usd: float) -> Json:
        has_more = bool(dig(body, "meta", "next_token"))
        cautions = [replies.THIRD_PARTY_CAUTION, *self.cautions, *replies.skipped_cautions(body, posts)]
        if has_more:
            cautions.append(
                "条件に合う投稿はほかにもあります。ここにあるのは新しい順の一部で、件数は総数ではありません。"
            )
        elif not posts:
            cautions.append(
                "0件でも、投稿がなかったとは限りません。別の表記や画像だけの告知は見つからないことがあります。"
            )
        result: Json = {
            "source": "x_api",
            "mode": self.mode,
            "query": self.query,
            "date_from": self.arguments.date_from,
            "date_to": self.arguments.date_to,
            "count": len(posts),
            "posts": posts,
            "cautions": cautions,
        }
        if self.extended:
            searched = {"searched_from": jst_iso(self.window.start), "searched_to": jst_iso(self.window.end)}
            result |= {"has_more": has_more, **searched, "cost_usd": cost_usd}
        return result


class _Search(_Fetch):
    mode = "keyword"

    def __init__(self, arguments: FetchArguments, context: CallContext) -> None:
        halls = context.halls.within(arguments.halls, context.selections)
        if not (arguments.query or halls):
            raise ToolError("x_target_required", "query、username、halls のどれか1つ以上を指定してください。")
        super().__init__(arguments, context)
        limit = ARCHIVE_LIMIT if self.window.needs_archive else RECENT_LIMIT
        self.query, is_trimmed = compose_query(
            arguments.query, halls, arguments.username, limit=limit, other_spellings=self.extended
        )
        if is_trimmed:
            self.cautions.append("検索式の長さの上限のため、店舗の別表記の一部は検索していません。")

    @property
    def reservation_usd(self) -> float:
        return x_cost(posts=self.arguments.max_results, users=self.arguments.max_results)

    async def send(self, session: MeteredClient) -> Json:
        if self.window.needs_archive:
            await session.pace(_ARCHIVE_SPACING_SECONDS)
        path = "/2/tweets/search/all" if self.window.needs_archive else "/2/tweets/search/recent"
        return await self.read_page(session, path, {"query": self.query})


class _Timeline(_Fetch):
    mode = "user"

    def __init__(self, arguments: FetchArguments, context: CallContext, username: str) -> None:
        super().__init__(arguments, context)
        self.query = username
        self.memo = self._user = Memo(f"user:{username.lower()}", _USER_ID_SECONDS)
        if arguments.halls:
            self.cautions.append("username だけの取得では halls を使いません。店舗と関係のない投稿も含まれます。")

    @property
    def reservation_usd(self) -> float:
        return x_cost(posts=self.arguments.max_results, users=0 if self._user.value else 1)

    async def send(self, session: MeteredClient) -> Json:
        user = self._user.value = self._user.value or await self._look_up_user(session)
        return await self.read_page(session, f"/2/users/{user['id']}/tweets", {"exclude": "retweets"}, user)

    async def _look_up_user(self, session: MeteredClient) -> Json:
        body = body_of(await session.request(f"/2/users/by/username/{self.query}"))
        user = body.get("data")
        if not is_id(dig(user, "id")):
            if body.get("errors"):
                session.bill(0)
            raise no_data(body, self.query)
        session.bill(x_cost(users=1))
        return {name: text_at(user, name) for name in ("id", "username", "name")}
