"""The report's own X searches. No model is offered them; they are tools so that they pass every guard."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from hall_toolkit.core.arguments import Arguments
from hall_toolkit.core.dates import jst_iso
from hall_toolkit.core.halls import Hall, Mute
from hall_toolkit.core.report_document import Reach
from hall_toolkit.core.shapes import FetchResult
from hall_toolkit.runtime.service_access import ServiceAccess
from hall_toolkit.runtime.tool import CallContext, PreparedCall, Tool
from hall_toolkit.services.x.client import Order, Wanted, search_page
from hall_toolkit.services.x.query import compose_query, limit_for, with_mutes
from hall_toolkit.services.x.window import window_between

POST_SEARCH = "search_posts_for_report"
_NO_REPOSTS = " -is:retweet"


class PostSearchArguments(Arguments):
    halls: list[str]
    reach: Reach
    words: list[str] = []  # noqa: RUF012 (Pydantic copies it)
    fewer_words: dict[str, list[str]] = {}  # noqa: RUF012 (by slug, in place of `words`)
    start: datetime
    end: datetime
    size: int


class _PostSearch(PreparedCall):
    def __init__(self, asked: PostSearchArguments, context: CallContext) -> None:
        has_archive = context.settings.x_archive
        self._now = context.now
        self._window = window_between(asked.start, asked.end, context.now, is_search=True, has_archive=has_archive)
        self._order = Order(Wanted(authors=True, details=True), asked.size, context.halls)
        halls = context.halls.within(asked.halls, context.selections)
        self._query = _query(asked, halls, context.halls.mute, limit_for(self._window))

    async def send(self, access: ServiceAccess) -> FetchResult:
        page = await search_page(access, self._order, self._query, self._window)
        return FetchResult(
            source="x_api",
            mode="keyword",
            query=self._query,
            date_from=None,
            date_to=None,
            count=len(page.posts),
            posts=page.posts,
            cautions=page.cautions,
            has_more=bool(page.next_token),
            searched_from=jst_iso(self._window.start),
            searched_to=jst_iso(self._window.last or self._now),
        )


def _query(asked: PostSearchArguments, halls: tuple[Hall, ...], mute: Mute, limit: int) -> str:
    """`with_words` takes all that the halls' own accounts posted too, and `without_words` is exactly the rest."""
    accounts = [f"from:{account}" for hall in halls for account in hall.accounts]

    def naming(some: Sequence[Hall], words: Sequence[str], room: int) -> str:
        named = [replace(hall, accounts=()) for hall in some]
        return compose_query(" OR ".join(words), named, None, limit=room, other_spellings=True)[0]

    if asked.reach == "without_words":
        left_out = "".join(f" -{term}" for term in (*asked.words, *accounts))
        return with_mutes(naming(halls, (), limit - len(left_out)) + left_out, mute, limit)
    by_words: dict[tuple[str, ...], list[Hall]] = {}
    for hall in halls:
        if words := asked.fewer_words.get(hall.slug, asked.words):
            by_words.setdefault(tuple(words), []).append(hall)

    def around(parts: Iterable[str]) -> str:
        return f"({' OR '.join([*accounts, *(f'({part.removesuffix(_NO_REPOSTS)})' for part in parts)])}){_NO_REPOSTS}"

    # Each part has its bare names, and a share of the room that is left for other spellings.
    bare = [
        compose_query(" OR ".join(w), some, None, limit=limit, other_spellings=False)[0] for w, some in by_words.items()
    ]
    spare = (limit - len(around(bare))) // len(halls)
    parts = (
        naming(some, words, len(least) + spare * len(some))
        for (words, some), least in zip(by_words.items(), bare, strict=True)
    )
    return with_mutes(around(parts), mute, limit)


post_search_tool = Tool(POST_SEARCH, "x", "", PostSearchArguments, (), _PostSearch)
