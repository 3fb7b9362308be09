"""The report's paid calls: which come next, how one is made, and what is kept of it in a thread or a job."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import replace
from datetime import datetime
from itertools import chain, zip_longest
from typing import Any, TypeVar, cast

from typing_extensions import TypedDict

from hall_toolkit.core.addresses import post_id_in
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.prices import Usage, UsageFields
from hall_toolkit.core.results import Json, list_at
from hall_toolkit.core.shapes import ErrorFields, ToolResult
from hall_toolkit.core.tool_names import DRAWS, FACTS, GROK
from hall_toolkit.report.brief import ReportBrief, ReportHours, is_ahead
from hall_toolkit.report.post_search import POST_SEARCH
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns, Run
from hall_toolkit.runtime.service_access import ServiceAccess
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.tool import CallContext, PreparedCall
from hall_toolkit.services.photos import PhotoReader, Transcription
from hall_toolkit.tools.get_hall_facts import reading_photos_with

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
    has_asked: bool  # it sent a request, or was refused one
    searches_answered: int
    photos: dict[str, PhotoText]  # by URL: those that were read for the facts


Found = Mapping[str, CallOutcome]  # by tool
T = TypeVar("T")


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


def listed(found: Found, tool: str, key: str) -> list[Any]:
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

    groks = [each["post_id"] for each in listed(found, GROK, "sources") if each["cited"] and each["post_id"]]
    cited = [*groks[:_GROKS_POSTS_OPENED], *by_turns(listed(found, FACTS, "facts"), FACTS_SOURCES_OPENED)]
    return {"count_sources": by_turns(listed(found, DRAWS, "days")), "cited": list(dict.fromkeys(cited))}


class ReportPhotos(PhotoReader):
    """Reads no photo that this report has read already, even if that was before a restart."""

    def __init__(self, pipeline: Pipeline, known: Mapping[str, PhotoText]) -> None:
        super().__init__(pipeline, remember=True)
        self.known = dict(known)

    async def read_one(self, url: str) -> Transcription:
        if kept := self.known.get(url):
            return Transcription(kept["text"], ToolError("photo_unavailable", kept["note"]) if kept["note"] else None)
        reading = await super().read_one(url)
        self.known[url] = PhotoText(text=reading.text, note=reading.error.message if reading.error else None)
        return reading


class _Watched(PreparedCall):
    """Stands in for an X tool's call, to learn what its result does not say: whether X answered."""

    def __init__(self, prepare: Callable[[Any, CallContext], PreparedCall]) -> None:
        self._prepare = prepare
        self.has_asked, self.searches_answered = False, 0

    def prepare(self, arguments: object, context: CallContext) -> PreparedCall:
        self._call = self._prepare(arguments, context)
        return self

    async def send(self, access: ServiceAccess) -> ToolResult:
        try:
            return await self._call.send(access)
        finally:
            self.has_asked, self.searches_answered = access.has_reserved, access.searches_answered

    async def despite(self, refusal: ToolError, database: Database) -> ToolResult:
        self.has_asked = True
        return await self._call.despite(refusal, database)


async def make_call(call: PaidCall, pipeline: Pipeline, tell: Callable[[object], None]) -> CallOutcome:
    """It draws on the report's run, and is counted in one of its own."""
    from hall_toolkit.agent.counting import call_finished, call_started  # LangChain, which a server starts without

    own, photos, not_before = Run(), ReportPhotos(pipeline, {}), datetime.fromisoformat(call["not_before"])
    runs = ActiveRuns(Run(used=Usage(x_calls=call["x_calls_before"])), own)
    tell(call_started(call["tool"], call["arguments"]))
    pipeline = copy(reading_photos_with(pipeline, photos))
    tool, settings = pipeline.tools[call["tool"]], pipeline.settings
    is_a_days_facts = tool.name == FACTS and not is_ahead(call["arguments"]["date_to"])
    if is_a_days_facts and "fact_budget_usd" not in settings.model_fields_set:
        pipeline.settings = settings.model_copy(update={"fact_budget_usd": _DAYS_FACTS_USD})
    watched = _Watched(tool.prepare)
    pipeline.tools = {tool.name: replace(tool, prepare=watched.prepare) if tool.service == "x" else tool}
    result = await pipeline.acall(tool.name, call["arguments"], runs, not_before)
    tell(call_finished(call["tool"], own.usage, result.error.get("message")))
    return CallOutcome(
        data=None if result.error else result.data,
        error=cast(ErrorFields, result.error) if result.error else None,
        has_asked=watched.has_asked,
        searches_answered=watched.searches_answered,
        photos=photos.known,
        **own.usage.fields(),
    )
