"""`fetch_hall_x_posts`: a keyword search, one user's timeline, or the replies to a post."""

from dataclasses import replace

from hall_toolkit.core.addresses import is_id
from hall_toolkit.core.arguments import for_halls
from hall_toolkit.core.dates import jst_iso
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.halls import HallList, Mute
from hall_toolkit.core.prices import x_cost
from hall_toolkit.core.results import Json
from hall_toolkit.core.shapes import FetchResult, Post
from hall_toolkit.core.tool_names import DRAWS, FETCH, GROK
from hall_toolkit.runtime.access import ServiceAccess
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.tool import CallContext, PreparedCall, Tool
from hall_toolkit.x import replies
from hall_toolkit.x.arguments import DEFAULT_RESULTS, ExtendedFetchArguments, FetchArguments, MaybeRounded
from hall_toolkit.x.client import Order, XClient, buy
from hall_toolkit.x.older_posts import MORE_POSTS, way_to_older_posts
from hall_toolkit.x.query import compose_query, limit_for
from hall_toolkit.x.replies import Page
from hall_toolkit.x.vocabulary import Wanted
from hall_toolkit.x.window import window_for

_USER_ID_SECONDS = 24 * 60 * 60
_NONE_FOUND = "0件でも、投稿がなかったとは限りません。別の表記や画像だけの告知は見つからないことがあります。"


def fetch_tool(settings: Settings, halls: HallList) -> Tool[FetchArguments]:
    reach = "期間を指定すれば7日より前も検索できる" if settings.x_archive else "検索できるのは直近7日のみ"
    purpose = (
        "告知や来店など、記事に引く事実の確認に向く。query、username、halls、replies_to のどれか1つは必須。"
        f"抽選人数は {DRAWS} のほうが安く確実。投稿の多い日は query か time_from、time_to で絞る。"
        if settings.extended
        else "抽選人数や告知など、記事に引く事実の確認に向く。query、username、halls のどれか1つは必須。"
    )
    description = (
        f"X の投稿を、要約せず原文のまま新しい順に取得する。{purpose}"
        f"username だけならその人の投稿一覧、それ以外はキーワード検索（{reach}）。"
        f"評判の傾向や古い話題は {GROK} が向く。"
        f"有料（{DEFAULT_RESULTS}件で最大 ${x_cost(posts=DEFAULT_RESULTS, users=DEFAULT_RESULTS):.2f}）で、"
        f"X の呼び出しは1つの質問につき{settings.x_call_limit}回まで。"
    )
    schema = for_halls(ExtendedFetchArguments if settings.extended else FetchArguments, halls)
    return Tool(FETCH, "x", description, schema, replies.untrusted_fields(extended=settings.extended), _prepare)


def _prepare(asked: FetchArguments, context: CallContext) -> PreparedCall:
    arguments = ExtendedFetchArguments.model_construct(**vars(asked))  # the plain mode's are these, with none added
    if arguments.replies_to:
        return _Replies(arguments, context, arguments.replies_to)
    if arguments.username and not arguments.query:
        return _Timeline(arguments, context, arguments.username)
    return _Search(arguments, context)


class _Fetch(PreparedCall):
    is_search = True
    query: str
    mute = Mute()

    def __init__(self, arguments: ExtendedFetchArguments, context: CallContext) -> None:
        self.arguments = arguments
        self.context = context
        self.window = window_for(arguments, context, is_search=self.is_search)
        wanted = Wanted(authors=self.is_search, details=context.settings.extended)
        self.order = Order(wanted, arguments.max_results, context.halls)
        self.cautions = [self.window.caution] if self.window.caution else []

    async def send(self, access: ServiceAccess) -> FetchResult:
        page = await self.buy_page(access)
        posts = [post for post in page.posts if not self.mute.hides(post["username"], post["text"])]
        result = FetchResult(
            source="x_api",
            mode="keyword" if self.is_search else "user",
            query=self.query,
            date_from=self.arguments.date_from,
            date_to=self.arguments.date_to,
            count=len(posts),
            posts=posts,
            cautions=[replies.THIRD_PARTY_CAUTION, *self.cautions, *page.cautions, *self._gaps(page, posts)],
        )
        if self.context.settings.extended:
            result["has_more"] = bool(page.next_token)
            result["searched_from"], result["searched_to"] = jst_iso(self.window.start), jst_iso(self.window.last)
            result["cost_usd"] = access.cost_usd
        return result

    async def buy_page(self, access: ServiceAccess) -> Page:
        raise NotImplementedError

    def _gaps(self, page: Page, shown: list[Post]) -> list[str]:
        muted = len(page.posts) - len(shown)
        gaps = [f"ミュートの設定により、{muted}件を除いています。"] if muted else []
        if not page.next_token:
            return gaps if shown else [*gaps, _NONE_FOUND]
        if not self.context.settings.extended:
            return [*gaps, MORE_POSTS]
        way = way_to_older_posts(page.posts, self.arguments, self.context.now, is_search=self.is_search)
        return [*gaps, MORE_POSTS + way]


class _Search(_Fetch):
    def __init__(self, arguments: ExtendedFetchArguments, context: CallContext) -> None:
        halls, is_extended = context.halls.within(arguments.halls, context.selections), context.settings.extended
        if not (arguments.query or halls):
            raise ToolError("x_target_required", "query、username、halls のどれか1つ以上を指定してください。")
        super().__init__(arguments, context)
        if halls and is_extended:
            mute = context.halls.mute  # less whatever was asked for by name
            words = tuple(word for word in mute.words if word not in (arguments.query or ""))
            self.mute = Mute(() if arguments.username else mute.accounts, words)
        self.query, is_trimmed = compose_query(
            arguments.query,
            halls,
            arguments.username,
            limit=limit_for(self.window),
            other_spellings=is_extended,
            mute=self.mute,
        )
        if is_trimmed:
            self.cautions.append("検索式の長さの上限のため、店舗の別表記の一部は検索していません。")

    async def buy_page(self, access: ServiceAccess) -> Page:
        return await buy(access, self.order, lambda x: x.search(self.query, self.window))


class _Timeline(_Fetch):
    is_search = False

    def __init__(self, arguments: ExtendedFetchArguments, context: CallContext, username: str) -> None:
        super().__init__(arguments, context)
        self.query = username
        if arguments.halls:
            self.cautions.append("username だけの取得では halls を使いません。店舗と関係のない投稿も含まれます。")

    async def buy_page(self, access: ServiceAccess) -> Page:
        name = f"user:{self.query.lower()}"
        kept = await access.recall(name, max_age=_USER_ID_SECONDS)
        user: Json = kept[0] if kept else {}

        async def work(x: XClient) -> Page:
            if not user:
                user.update(await x.user(self.query))
                access.remember(name, value=user, seconds=_USER_ID_SECONDS)
            return await x.timeline(user, self.window)

        return await buy(access, replace(self.order, preliminary_usd=x_cost(users=not user)), work)


class _Replies(_Fetch):
    def __init__(self, arguments: ExtendedFetchArguments, context: CallContext, post_id: str) -> None:
        super().__init__(arguments, context)
        self._post_id = post_id
        if arguments.halls:
            self.cautions.append("replies_to の取得では halls を使いません。店舗と関係のない返信も含まれます。")

    async def buy_page(self, access: ServiceAccess) -> Page:
        return await buy(access, replace(self.order, preliminary_usd=x_cost(posts=1)), self._search_conversation)

    async def _search_conversation(self, x: XClient) -> Page:
        # Only the post itself can say whether it began its conversation.
        origin = (await x.open([self._post_id], Wanted())).origins.get(self._post_id)
        first = origin.conversation_id if origin and is_id(origin.conversation_id) else self._post_id
        query, username = self.arguments.query, self.arguments.username
        parts = (query and f"({query})", f"conversation_id:{first}", username and f"from:{username}", "-is:retweet")
        self.query = " ".join(filter(None, parts))
        page = await x.search(self.query, self.window)
        if not origin:
            self.cautions.append("replies_to の投稿は開けませんでした（削除済み、非公開、または存在しない）。")
            self.cautions += MaybeRounded.cautions([self._post_id])
        elif first not in (self._post_id, *origin.versions):
            self.cautions.append("replies_to の投稿自体が返信のため、その会話の全体を検索しました。")
        return page
