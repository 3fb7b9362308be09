"""`fetch_hall_x_posts`: a keyword search, one user's timeline, or the replies to a post."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo

from hall_toolkit.core.addresses import is_id, read_username
from hall_toolkit.core.arguments import (
    DATE_FROM,
    DATE_TO,
    Absent,
    Arguments,
    Day,
    MaybeRounded,
    for_halls,
    read_post_id,
    read_text,
)
from hall_toolkit.core.dates import (
    MAX_PERIOD_DAYS,
    Period,
    jst_iso,
    parse_clock,
    read_instant,
    since_midnight,
)
from hall_toolkit.core.errors import ToolError, excerpt, invalid
from hall_toolkit.core.halls import Mute
from hall_toolkit.core.prices import x_cost
from hall_toolkit.core.results import Json
from hall_toolkit.core.shapes import FetchResult, Post
from hall_toolkit.core.tool_names import DRAWS, FETCH, GROK
from hall_toolkit.core.wording import Wording
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.tool import CallContext, PreparedCall, ServiceAccess, Tool
from hall_toolkit.services.x import replies
from hall_toolkit.services.x.client import Order, Wanted, XClient, buy
from hall_toolkit.services.x.query import TOO_FRESH, Window, compose_query, limit_for, window_between
from hall_toolkit.services.x.query_check import clean_query
from hall_toolkit.services.x.replies import Page

MAX_QUERY = 200
MIN_RESULTS, DEFAULT_RESULTS, MAX_RESULTS = 10, 20, 50


def _read_query(value: object) -> str:
    return clean_query(read_text(value, "query", MAX_QUERY))


def _read_username(value: object) -> str:
    if username := read_username(value):
        return username
    raise invalid(
        "username",
        f"「{excerpt(value)}」は X のユーザー名ではありません。"
        "表示名ではなく、@ に続く半角英数字と _（15文字以内）を指定してください。",
    )


def _read_max_results(value: object) -> int:
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(\.0+)?", value.strip()):
        value = float(value)
    if isinstance(value, int | float) and value in range(MIN_RESULTS, MAX_RESULTS + 1):
        return int(value)
    raise invalid("max_results", f"{MIN_RESULTS}〜{MAX_RESULTS} の整数で指定してください。")


def _read_clock(value: object, info: ValidationInfo) -> str:
    if (clock := parse_clock(value, str(info.field_name))) == "24:00" and info.field_name == "time_from":
        raise invalid("time_from", "24:00 から始めるときは、翌日の 0:00 として指定してください。")
    return clock


class FetchArguments(Arguments):
    query: Annotated[str | Absent, BeforeValidator(_read_query)] = Field(
        None,
        description=f'検索語（{MAX_QUERY}文字以内）。空白区切りはすべて含む、OR はいずれか、"…" は完全一致、'
        "-語 は除外。例: 抽選 OR 並び。店舗名は halls に、期間は date_from と date_to に指定する。",
    )
    username: Annotated[str | Absent, BeforeValidator(_read_username)] = Field(
        None,
        description="投稿者の X ユーザー名（半角英数字と _、15文字以内）。"
        "query なしで指定すると、その人の投稿一覧になる。",
    )
    halls: list[str] | Absent = Field(None, description="店舗名を含む投稿に絞る。複数ならいずれかの店舗。")
    date_from: Day = Field(None, description=DATE_FROM)
    date_to: Day = Field(None, description=DATE_TO)
    max_results: Annotated[int, BeforeValidator(_read_max_results)] = Field(
        DEFAULT_RESULTS,
        description=f"取得する件数（{MIN_RESULTS}〜{MAX_RESULTS}、省略時は{DEFAULT_RESULTS}）。多いほど費用がかかる。",
    )


class ExtendedFetchArguments(FetchArguments):
    time_from: Annotated[str | Absent, BeforeValidator(_read_clock)] = Field(
        None, description="date_from の日の、この時刻以降に絞る（日本時間、HH:MM）。日付を省くと今日。"
    )
    time_to: Annotated[str | Absent, BeforeValidator(_read_clock)] = Field(
        None, description="date_to の日の、この時刻までに絞る（日本時間、HH:MM、その分を含む）。日付を省くと今日。"
    )
    replies_to: Annotated[
        str | Absent, PlainValidator(lambda post: read_post_id(post, "replies_to"), json_schema_input_type=str)
    ] = Field(None, description="この投稿（URL か ID）に付いた返信を検索する。halls は使われない。")


def window_for(asked: ExtendedFetchArguments, context: CallContext, *, is_search: bool) -> Window:
    period, today = Period.between(asked.date_from, asked.date_to), context.now.date()
    if not (period or asked.time_from or asked.time_to):
        return Window()
    period = period or Period(today, today)
    start, end = period.start + since_midnight(asked.time_from or "00:00"), period.end
    if asked.time_to:
        last_midnight = Period(period.last, period.last).start
        end = min(end, last_midnight + since_midnight(asked.time_to) + timedelta(minutes=1))
    start = max(start, context.not_before or start)
    if start >= end:
        raise invalid("time_from / time_to", "開始は終了より前の時刻にしてください。日をまたぐときは日付も指定します。")
    if asked.time_from and period.first == today and start >= context.now - TOO_FRESH:
        raise ToolError(
            "x_date_from_future", f"time_from: まだ来ていない時刻です（今は日本時間で {context.now:%H:%M} です）。"
        )
    return window_between(start, end, context.now, is_search=is_search, has_archive=context.settings.x_archive)


MORE_POSTS = "条件に合う投稿はほかにもあります。ここにあるのは新しい順の一部で、件数は総数ではありません。"


def way_to_older_posts(posts: list[Post], asked: ExtendedFetchArguments, now: datetime, *, is_search: bool) -> str:
    minutes = [at.replace(second=0, microsecond=0) for post in posts if (at := read_instant(post["created_at"]))]
    if not minutes:
        return "続きは、期間や time_to を狭めて取得してください。"
    oldest = min(minutes)
    is_stuck = (str(oldest.date()), f"{oldest:%H:%M}") == (asked.date_to or str(now.date()), asked.time_to)
    if oldest == max(minutes) and (is_stuck or len(posts) >= asked.max_results):  # X also sends short pages
        more = "" if asked.max_results == MAX_RESULTS else "max_results を増やすか、"
        return (
            f"{oldest:%H:%M} の1分間だけで1ページを超えるため、時刻では続きに進めません。{more}query で絞ってください。"
        )
    if asked.date_from:
        first = asked.date_from
    elif asked.time_from or asked.time_to:
        first = now.date().isoformat()
    else:
        reach = now - timedelta(days=7) if is_search else oldest - timedelta(days=MAX_PERIOD_DAYS - 1)
        first = min(reach, oldest).date().isoformat()
    # The oldest minute is asked for again, because the page may have ended in the middle of it.
    return (
        f"続き（より古い投稿）は、ほかの引数はそのままで date_from={first}、date_to={oldest.date()}、"
        f"time_to={oldest:%H:%M} とすると取得できます。"
    )


_USER_ID_SECONDS = 24 * 60 * 60
_NONE_FOUND = "0件でも、投稿がなかったとは限りません。別の表記や画像だけの告知は見つからないことがあります。"


_GUIDANCE = f"""- 告知、来店、現地の報告など、投稿の原文が必要なことは {FETCH} で調べます。
  - 日付は投稿日です。告知は前日の夕方以降に出ることが多いので、ある日の様子は前日から調べます。
  - 新しい投稿から返ります。投稿の多い日は、語（使えるなら時刻も）で絞らないと、朝の投稿まで届きません。"""


def build(pipeline: Pipeline) -> Tool[FetchArguments]:
    settings, halls = pipeline.settings, pipeline.halls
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
    untrusted = replies.untrusted_fields(extended=bool(settings.extended))
    return Tool(FETCH, "x", description, schema, untrusted, _prepare, _GUIDANCE)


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
        wanted = Wanted(authors=self.is_search, details=bool(context.settings.extended))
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
            cautions=[Wording.POSTS_ARE_UNTRUSTED, *self.cautions, *page.cautions, *self._gaps(page, posts)],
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
            return gaps if shown or not page.is_whole else [*gaps, _NONE_FOUND]
        if not self.context.settings.extended:
            return [*gaps, MORE_POSTS]
        way = way_to_older_posts(page.posts, self.arguments, self.context.now, is_search=self.is_search)
        return [*gaps, MORE_POSTS + way]


class _Search(_Fetch):
    def __init__(self, arguments: ExtendedFetchArguments, context: CallContext) -> None:
        halls, is_extended = context.halls.within(arguments.halls, context.selections), bool(context.settings.extended)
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
        kept = await access.recall(name, max_age=_USER_ID_SECONDS, required=("id", "username", "name"))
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
