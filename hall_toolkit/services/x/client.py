"""Buys pages of posts from X, in whichever of its two vocabularies the address accepts."""

import math
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from hall_toolkit.core.addresses import is_id
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.prices import add_usd, x_cost
from hall_toolkit.core.results import Json, dig, list_at, text_at
from hall_toolkit.runtime.http import MeteredClient, Reply
from hall_toolkit.runtime.tool import ServiceAccess
from hall_toolkit.services.x.query import Window
from hall_toolkit.services.x.replies import Page, body_of, is_gone, is_too_soon, no_data, read_page

Vocabulary = Literal["tweet.fields", "post.fields"]  # by the parameter that names the fields


@dataclass(frozen=True)
class Wanted:
    """Beyond a post's text and time. `ids` and `details` are free in the older vocabulary, but not in the newer."""

    authors: bool = False  # names
    ids: bool = False  # of its author and its edits
    details: bool = False  # media, links, edits, and the posts that it answers or quotes

    def params(self, vocabulary: Vocabulary) -> dict[str, str]:
        is_newer = vocabulary == "post.fields"
        fields = ["created_at", "note_post" if is_newer else "note_tweet", "article", "conversation_id"]
        expansions = ["author_id"] * self._buys_authors(vocabulary)
        if not is_newer and (self.authors or self.ids):
            fields.append("author_id")
        if is_newer and (self.ids or self.details):
            expansions.append("edit_history_post_ids")
        if self.details:
            fields += ["entities", "attachments"]
            expansions.append("attachments.media_keys")
            (expansions if is_newer else fields).append("referenced_posts" if is_newer else "referenced_tweets")
        media = "type,url,preview_image_url,alt_text" * self.details
        params = {vocabulary: ",".join(fields), "expansions": ",".join(expansions), "media.fields": media}
        return {name: value for name, value in params.items() if value}

    def price(self, posts: int, vocabulary: Vocabulary) -> float:
        referred = posts * (self.details and vocabulary == "post.fields")
        return x_cost(posts=posts + referred, users=posts * self._buys_authors(vocabulary))

    def _buys_authors(self, vocabulary: Vocabulary) -> bool:
        return self.authors or (self.ids and vocabulary == "post.fields")


T = TypeVar("T")
PAGE = 10  # X's smallest, so that a cap is shared out finely
_ARCHIVE_SPACING_SECONDS = 1.05  # it takes one request a second
_speaks_newer: set[str] = set()  # base URLs


class OverCap(Exception):
    """The page could cost more than the caller allows. Nothing was bought."""


class OutOfTime(Exception):
    """The call has used its seconds, or its requests."""


class PageTokenRefused(Exception):
    """X no longer takes the `next_token`, so that search has to start again. Nothing was bought."""


class _OlderVocabularyRefused(Exception):
    pass


@dataclass(frozen=True)
class Order:
    wanted: Wanted
    posts: int
    halls: HallList  # to tell their own accounts
    preliminary_usd: float = 0.0  # for a user or a post that has to be opened first


async def buy(
    access: ServiceAccess, order: Order, work: Callable[["XClient"], Awaitable[T]], most_usd: float = math.inf
) -> T:
    """Runs `work` under a reservation for one full page. Raises ToolError, OverCap or PageTokenRefused."""
    base_url, seconds = access.connection.endpoint.base_url, None
    while True:
        vocabulary: Vocabulary = "post.fields" if base_url in _speaks_newer else "tweet.fields"
        if (price := add_usd(order.wanted.price(order.posts, vocabulary), order.preliminary_usd)) > most_usd:
            raise OverCap
        async with access.reserve(price, seconds) as client:
            try:
                return await work(XClient(client, order, vocabulary, access))
            except _OlderVocabularyRefused:  # which was free; the newer is never refused in this way
                _speaks_newer.add(base_url)
                seconds = client.seconds_left


class XClient:
    def __init__(self, client: MeteredClient, order: Order, vocabulary: Vocabulary, access: ServiceAccess) -> None:
        self._client = client
        self._access = access
        self._order = order
        self._vocabulary: Vocabulary = vocabulary

    async def search(self, query: str, window: Window, next_token: str = "") -> Page:
        path = "/2/tweets/search/all" if window.needs_archive else "/2/tweets/search/recent"
        return await self._list(path, {"query": query} | ({"next_token": next_token} if next_token else {}), window)

    async def timeline(self, user: Json, window: Window) -> Page:
        return await self._list(f"/2/users/{user['id']}/tweets", {"exclude": "retweets"}, window, user)

    async def open(self, ids: Sequence[str], wanted: Wanted | None = None) -> Page:
        """A post that is deleted, protected or unknown is left out."""
        body = await self._get("/2/tweets", {"ids": ",".join(ids)}, wanted or self._order.wanted)
        page = self._read(body, is_lookup=True)
        self._access.posts_not_found.update(set(page.not_found).intersection(ids))
        if not page.posts and not any(map(is_gone, list_at(body, "errors"))):
            raise no_data(body)
        return self._paid(page)

    async def user(self, username: str) -> Json:
        body = body_of(await self._client.request(f"/2/users/by/username/{username}"))
        if not is_id(dig(body, "data", "id")):
            raise self._nothing(body, username)
        self._client.bill(x_cost(users=1))
        return {name: text_at(body, "data", name) for name in ("id", "username", "name")}

    async def _list(self, path: str, params: Json, window: Window, user: Json | None = None) -> Page:
        body = await self._get(
            path, {**params, "max_results": self._order.posts, **window.params()}, self._order.wanted
        )
        page = self._read(body, user)
        is_empty_page = "data" in body or dig(body, "meta", "result_count") == 0
        problems = list_at(body, "errors")
        is_withheld = problems and all(text_at(each, "resource_type") in ("tweet", "post") for each in problems)
        if not (page.posts or is_withheld) and (body.get("errors") or not is_empty_page):
            raise self._nothing(body, text_at(user, "username"))
        self._access.searches_answered += 1
        return self._paid(page)

    async def _get(self, path: str, params: Json, wanted: Wanted) -> Json:
        reply = await _send(self._client, path, params | wanted.params(self._vocabulary))
        if reply.status == 400 and "next_token" in params and b"_token" in reply.body:
            raise PageTokenRefused
        if reply.status == 400 and self._vocabulary == "tweet.fields" and _names_older_fields(reply, params):
            raise _OlderVocabularyRefused
        return body_of(reply)

    def _read(self, body: Json, author: Json | None = None, *, is_lookup: bool = False) -> Page:
        halls = self._order.halls if self._order.wanted.details else None
        return read_page(body, halls, author, is_lookup=is_lookup)

    def _paid(self, page: Page) -> Page:
        self._client.bill(page.cost_usd)
        return page

    def _nothing(self, body: Json, username: str) -> ToolError:
        if body.get("errors"):  # X's own word that it served nothing
            self._client.bill(0)
        return no_data(body, username)


async def _send(client: MeteredClient, path: str, params: Json) -> Reply:
    if not path.endswith("/search/all"):
        return await client.request(path, params=params)
    reply = await client.paced_request(path, params, _ARCHIVE_SPACING_SECONDS)
    return await client.paced_request(path, params, _ARCHIVE_SPACING_SECONDS) if is_too_soon(reply) else reply


def _names_older_fields(reply: Reply, params: Json) -> bool:
    if "tweet.fields" in params.get("query", ""):  # X repeats a query in its errors
        return any(dig(problem, "parameters", "tweet.fields") for problem in list_at(reply.json(), "errors"))
    return b"tweet.fields" in reply.body


@dataclass
class Allowance:
    """What a call that sends several searches may buy. Its methods raise as `buy` does, or OutOfTime."""

    access: ServiceAccess
    halls: HallList
    usd: float
    requests: int
    seconds: float
    started: float = field(default_factory=time.monotonic)
    _slowest: float = 0.0

    @property
    def usd_left(self) -> float:
        return add_usd(self.usd, -self.access.cost_usd)

    @property
    def seconds_used(self) -> float:
        return time.monotonic() - self.started

    async def search(self, wanted: Wanted, query: str, window: Window, next_token: str = "") -> Page:
        return await self._buy(Order(wanted, PAGE, self.halls), lambda x: x.search(query, window, next_token))

    async def open(self, wanted: Wanted, ids: Sequence[str]) -> Page:
        return await self._buy(Order(wanted, len(ids), self.halls), lambda x: x.open(ids))

    async def _buy(self, order: Order, work: Callable[[XClient], Awaitable[Page]]) -> Page:
        before = self.seconds_used
        if not self.requests or before + self._slowest >= self.seconds:
            raise OutOfTime
        self.requests -= 1
        page = await buy(self.access, order, work, self.usd_left)
        self._slowest = max(self._slowest, self.seconds_used - before)
        return page
