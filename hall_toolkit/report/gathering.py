"""The graph's nodes that buy the evidence."""

from datetime import datetime
from typing import Any, cast

from langgraph.config import get_stream_writer
from langgraph.graph import END
from langgraph.types import Command, Overwrite, Send

from hall_toolkit.answering.progress import call_finished, call_started
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import Json, Result, error_fields
from hall_toolkit.core.shapes import ErrorFields
from hall_toolkit.core.usage import Usage
from hall_toolkit.report.brief import Brief, read_brief
from hall_toolkit.report.calls import Found, Outcome, Search, usage_of
from hall_toolkit.report.journal import Journal
from hall_toolkit.report.plan import ask_grok, first_release_searches, next_x_call
from hall_toolkit.report.state import ReportInput, ReportState
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns, Run


class Gathering:
    def __init__(self, pipeline: Pipeline, journal: Journal) -> None:
        self._pipeline = pipeline
        self._journal = journal

    def plan(self, state: ReportState) -> Command[Any]:
        asked = {name: state.get(name) for name in ReportInput.__annotations__}
        # A thread may be used again: neither the last request nor its result may carry over.
        fresh: Json = dict.fromkeys([*asked, "report", "markdown", "html", "draft", "error"])
        fresh |= {name: Overwrite({}) for name in ("outcomes", "readings", "summaries")} | dict(Usage().fields())
        try:
            brief = read_brief(self._pipeline, asked)
        except ToolError as error:
            return Command(update=fresh | {"error": error_fields(error)}, goto=END)
        grok = ask_grok(brief)
        update = fresh | {"brief": brief, "searches": [grok]}
        return Command(update=update, goto=["search_x", Send("gather", grok)])

    def search_x(self, state: ReportState) -> Json:
        """One node for all X's calls, so that none waits for Grok."""
        brief, found = state["brief"], Found()
        for search in first_release_searches(brief, self._journal.finished()):
            found.append((search, self._buy(search, Usage())))
        while following := self._next(brief, found):
            found.append((following, self._buy(following, usage_of(found))))
        return _with_searches(state, found)

    async def asearch_x(self, state: ReportState) -> Json:
        found = Found()
        while search := self._next(state["brief"], found):
            found.append((search, await self._abuy(search, usage_of(found))))
        return _with_searches(state, found)

    def gather(self, search: Search) -> Json:
        return {"outcomes": {search["name"]: self._buy(search, Usage())}}

    async def agather(self, search: Search) -> Json:
        return {"outcomes": {search["name"]: await self._abuy(search, Usage())}}

    def _next(self, brief: Brief, found: Found) -> Search | None:
        left = self._pipeline.calls_left(ActiveRuns(Run(used=usage_of(found))))["x"]
        return next_x_call(brief, self._pipeline.halls.resolve(brief["halls"]), found, has_calls_left=left > 0)

    def _buy(self, search: Search, used: Usage) -> Outcome:
        def call() -> Outcome:
            run, request = _begin(search, used)
            return _outcome(search, self._pipeline.call(*request), run)

        return self._journal.once(search["name"], call)

    async def _abuy(self, search: Search, used: Usage) -> Outcome:
        run, request = _begin(search, used)
        return _outcome(search, await self._pipeline.acall(*request), run)


def _with_searches(state: ReportState, found: Found) -> Json:
    searches = [*(search for search, _ in found), *state["searches"]]
    return {"searches": searches, "outcomes": {search["name"]: outcome for search, outcome in found}}


def _begin(search: Search, used: Usage) -> tuple[Run, tuple[str, Json, ActiveRuns, datetime]]:
    """The call draws on the report's run, and is counted in one of its own."""
    get_stream_writer()(call_started(search["tool"], search["arguments"]))
    own, not_before = Run(), datetime.fromisoformat(search["not_before"])
    return own, (search["tool"], search["arguments"], ActiveRuns(Run(used=used), own), not_before)


def _outcome(search: Search, result: Result, run: Run) -> Outcome:
    get_stream_writer()(call_finished(search["tool"], run.usage, result.error.get("message")))
    return Outcome(
        data=None if result.error else result.data,
        error=cast(ErrorFields, result.error) if result.error else None,
        x_calls=run.x_calls,
        grok_calls=run.grok_calls,
        cost_usd=run.cost_usd,
    )
