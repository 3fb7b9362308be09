"""The report's paid calls: which come next, how one is made, and what is kept of it in a thread or a job."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from itertools import chain, zip_longest
from typing import Any, TypeVar, cast

from typing_extensions import TypedDict

from hall_toolkit.core.addresses import post_id_in
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.prices import Usage, UsageFields
from hall_toolkit.core.results import Json, Stop, list_at
from hall_toolkit.core.shapes import ErrorFields
from hall_toolkit.core.tool_names import DRAWS, FACTS, GROK
from hall_toolkit.report.brief import ReportBrief, ReportHours, is_ahead
from hall_toolkit.report.post_search import POST_SEARCH, post_search_tool
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns, Run
from hall_toolkit.runtime.tool import AnyTool
from hall_toolkit.services.photos import UNAVAILABLE, PhotoReader, Transcription
from hall_toolkit.tools import get_hall_facts

_GROKS_POSTS_OPENED = 10
_DAYS_FACTS_USD = 0.7  # so that a week's unread posts do not take a day's report far past $1.25
FACTS_SOURCES_OPENED = 5  # of each: those that are linked, and two to take a deleted one's place
_DEFAULT_QUESTION = (
    "各店の抽選・並びの人数、新台、取材・来店、店からの告知について、どんな投稿がありますか。店ごとにまとめてください。"
)


class PaidCall(TypedDict):
    name: str
    tool: str
    arguments: Json
    not_before: str
    x_calls_before: int


class PhotoText(TypedDict):
    text: str | None
    note: str | None


class CallOutcome(UsageFields):
    data: Json | None  # the tool's flat result
    error: ErrorFields | None
    has_asked: bool  # this and the next two are its `Headway`
    searches_answered: int
    stop: Stop | None
    photos: dict[str, PhotoText]  # by URL: those that were read for the facts


Found = Mapping[str, CallOutcome]  # by tool
T = TypeVar("T")
NO_OUTCOME = CallOutcome(
    data=None, error=None, has_asked=False, searches_answered=0, stop=None, photos={}, **Usage().fields()
)


class Journal:
    """Where a job keeps what it has paid for. This one keeps nothing."""

    def finished(self) -> dict[str, Json]:
        return {}

    def once(self, name: str, work: Callable[[], T]) -> T:
        """The outcome of a piece of work, which is JSON, and may have been kept from before a restart."""
        return work()


def usage_of(outcomes: Iterable[CallOutcome]) -> Usage:
    used = (Usage(each["x_calls"], each["grok_calls"], each["cost_usd"], each["model_cost_usd"]) for each in outcomes)
    return sum(used, Usage())


def gathered_list(found: Found, tool: str, key: str) -> list[Any]:
    return list_at(found.get(tool), "data", key)


def next_calls(brief: ReportBrief, found: Found, pipeline: Pipeline) -> list[PaidCall]:
    """Those that can run together. A call is made even past the run's limit, so that its refusal is a stated gap."""
    day, used = brief["date"], usage_of(found.values())
    start = ReportHours.of(day).start
    that_day = {"date_from": day, "date_to": day}
    arguments: dict[str, Json] = {
        GROK: that_day | {"date_from": start.date().isoformat(), "question": brief["question"] or _DEFAULT_QUESTION},
        DRAWS: that_day,
        FACTS: that_day,
        POST_SEARCH: {"date": day, **_posts_to_open(found)},
    }
    # The posts come last, as they open what the others cite; but short of calls, the facts must not take their place.
    has_room = pipeline.calls_left(ActiveRuns(Run(used=used)))["x"] + used.x_calls >= 3
    waves = [[GROK, DRAWS, FACTS], [POST_SEARCH]] if has_room else [[GROK, DRAWS], [POST_SEARCH], [FACTS]]
    if is_ahead(day):
        has_begun = ReportHours.of(day).notices_start < now_jst()
        waves = [[FACTS], [POST_SEARCH] if has_begun or arguments[POST_SEARCH]["cited"] else []]
    wave = next((left for each in waves if (left := [tool for tool in each if tool not in found])), [])
    return [
        PaidCall(
            name=f"{tool}:{','.join(brief['halls'])}",
            tool=tool,
            arguments={"halls": brief["halls"], **arguments[tool]},
            not_before=start.isoformat(),
            x_calls_before=used.x_calls,
        )
        for tool in wave
    ]


def _posts_to_open(found: Found) -> dict[str, list[str]]:
    def by_turns(rows: list[Json], most: int | None = None) -> list[str]:
        sources = chain.from_iterable(zip_longest(*(row["sources"][:most] for row in rows)))
        return [post_id for source in sources if source and (post_id := post_id_in(source["url"]))]

    groks = [each["post_id"] for each in gathered_list(found, GROK, "sources") if each["cited"] and each["post_id"]]
    cited = [*groks[:_GROKS_POSTS_OPENED], *by_turns(gathered_list(found, FACTS, "facts"), FACTS_SOURCES_OPENED)]
    return {"count_sources": by_turns(gathered_list(found, DRAWS, "days")), "cited": list(dict.fromkeys(cited))}


class ReportPhotos(PhotoReader):
    """Reads no photo that this report has read already, even if that was before a restart."""

    def __init__(self, pipeline: Pipeline, known: Mapping[str, PhotoText]) -> None:
        super().__init__(pipeline)
        self.known = dict(known)
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def read_one(self, url: str) -> Transcription:
        async with self._turns[url]:
            if kept := self.known.get(url):
                return Transcription(kept["text"], ToolError(UNAVAILABLE, kept["note"]) if kept["note"] else None)
            reading = await super().read_one(url)
            self.known[url] = PhotoText(text=reading.text, note=reading.error.message if reading.error else None)
            return reading


def _tool_for(call: PaidCall, pipeline: Pipeline, photos: ReportPhotos) -> str | AnyTool:
    if call["tool"] != FACTS:
        return post_search_tool if call["tool"] == POST_SEARCH else call["tool"]
    settings = pipeline.settings
    if not is_ahead(call["arguments"]["date_to"]):
        settings = settings.with_defaults(fact_budget_usd=_DAYS_FACTS_USD)
    return get_hall_facts.build(pipeline, photos, settings.fact_budget_usd)


async def make_call(call: PaidCall, pipeline: Pipeline, tell: Callable[[object], None]) -> CallOutcome:
    """It draws on the report's run, and is counted in one of its own."""
    from hall_toolkit.agent.counting import call_finished, call_started  # LangChain, which a server starts without

    own, photos, not_before = Run(), ReportPhotos(pipeline, {}), datetime.fromisoformat(call["not_before"])
    runs = ActiveRuns(Run(used=Usage(x_calls=call["x_calls_before"])), own)
    tell(call_started(call["tool"], call["arguments"]))
    result = await pipeline.acall(_tool_for(call, pipeline, photos), call["arguments"], runs, not_before)
    tell(call_finished(call["tool"], own.usage, result.error.get("message")))
    return CallOutcome(
        data=None if result.error else result.data,
        error=cast(ErrorFields, result.error) if result.error else None,
        has_asked=result.headway.has_asked,
        searches_answered=result.headway.searches_answered,
        stop=result.headway.stop,
        photos=photos.known,
        **own.usage.fields(),
    )
