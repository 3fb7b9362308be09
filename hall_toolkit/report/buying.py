"""The graph's nodes that buy the evidence."""

from datetime import datetime
from typing import Any, cast

from langchain_core.runnables import RunnableLambda
from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import get_runtime
from langgraph.types import Command, Overwrite, Send, StreamWriter
from typing_extensions import TypedDict

from hall_toolkit.agent.counting import call_finished, call_started
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.prices import Usage
from hall_toolkit.core.results import Json, Result, error_fields
from hall_toolkit.core.shapes import ErrorFields
from hall_toolkit.report.brief import Brief, read_brief
from hall_toolkit.report.calls import Found, Journal, Outcome, Search, usage_of
from hall_toolkit.report.plan import ask_grok, first_release_searches, next_x_call
from hall_toolkit.report.report_state import ReportInput, ReportState
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns, Run


class _XCalls(TypedDict):
    brief: Brief
    found: Found


class Gathering:
    def __init__(self, pipeline: Pipeline, journal: Journal) -> None:
        self._pipeline = pipeline
        self._journal = journal
        # X's calls have a graph of their own, so that each is checkpointed and none waits for Grok.
        calls = StateGraph(_XCalls).add_node("call", RunnableLambda(self._call_x, self._acall_x, name="call"))
        self._x_calls: CompiledStateGraph[Any, Any, Any, Any] = calls.add_edge(START, "call").compile(name="x_calls")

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
        calls = self._x_calls.invoke(_XCalls(brief=state["brief"], found=[]), context=get_stream_writer())
        return _with_searches(state, calls["found"])

    async def asearch_x(self, state: ReportState) -> Json:
        calls = await self._x_calls.ainvoke(_XCalls(brief=state["brief"], found=[]), context=get_stream_writer())
        return _with_searches(state, calls["found"])

    def gather(self, search: Search) -> Json:
        return {"outcomes": {search["name"]: self._buy(search, [], get_stream_writer())}}

    async def agather(self, search: Search) -> Json:
        return {"outcomes": {search["name"]: await self._abuy(search, [], get_stream_writer())}}

    def _call_x(self, calls: _XCalls) -> Command[str]:
        if not (search := self._next(**calls)):
            return Command()
        return _go_on(calls, search, self._buy(search, calls["found"], _reports_writer()))

    async def _acall_x(self, calls: _XCalls) -> Command[str]:
        if not (search := self._next(**calls)):
            return Command()
        return _go_on(calls, search, await self._abuy(search, calls["found"], _reports_writer()))

    def _next(self, brief: Brief, found: Found) -> Search | None:
        if paid_for := first_release_searches(brief, self._journal.finished())[len(found) :]:
            return paid_for[0]
        left = self._pipeline.calls_left(ActiveRuns(Run(used=usage_of(found))))["x"]
        return next_x_call(brief, self._pipeline.halls, found, has_calls_left=left > 0)

    def _buy(self, search: Search, found: Found, tell: StreamWriter) -> Outcome:
        def call() -> Outcome:
            run, request = _begin(search, found, tell)
            return _outcome(search, self._pipeline.call(*request), run, tell)

        return self._journal.once(search["name"], call)

    async def _abuy(self, search: Search, found: Found, tell: StreamWriter) -> Outcome:
        run, request = _begin(search, found, tell)
        return _outcome(search, await self._pipeline.acall(*request), run, tell)


def _reports_writer() -> StreamWriter:
    """Handed down as the context, because a subgraph's own events reach only callers who ask for subgraphs."""
    return cast(StreamWriter, get_runtime().context)


def _go_on(calls: _XCalls, search: Search, outcome: Outcome) -> Command[str]:
    return Command(update={"found": [*calls["found"], (search, outcome)]}, goto="call")


def _with_searches(state: ReportState, found: Found) -> Json:
    searches = [*(search for search, _ in found), *state["searches"]]
    return {"searches": searches, "outcomes": {search["name"]: outcome for search, outcome in found}}


def _begin(search: Search, found: Found, tell: StreamWriter) -> tuple[Run, tuple[str, Json, ActiveRuns, datetime]]:
    """The call draws on the report's run, and is counted in one of its own."""
    tell(call_started(search["tool"], search["arguments"]))
    own, not_before = Run(), datetime.fromisoformat(search["not_before"])
    return own, (search["tool"], search["arguments"], ActiveRuns(Run(used=usage_of(found)), own), not_before)


def _outcome(search: Search, result: Result, run: Run, tell: StreamWriter) -> Outcome:
    tell(call_finished(search["tool"], run.usage, result.error.get("message")))
    return Outcome(
        data=None if result.error else result.data,
        error=cast(ErrorFields, result.error) if result.error else None,
        x_calls=run.x_calls,
        grok_calls=run.grok_calls,
        cost_usd=run.cost_usd,
    )
