"""The report graph: plan → gather (in parallel) → compile → write (in parallel) → render."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Protocol, TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer, Command, Overwrite, Send

from hall_toolkit.agent.graph import Graph
from hall_toolkit.agent.model import Model
from hall_toolkit.agent.progress import call_finished, call_started
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import Json, Result, error_fields
from hall_toolkit.report.evidence import compile_evidence
from hall_toolkit.report.markdown import to_markdown
from hall_toolkit.report.page import to_html
from hall_toolkit.report.plan import Brief, Search, read_brief, searches_for
from hall_toolkit.report.summary import read_summary, summary_prompt, with_summaries
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import Allowance, Run
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.toolkit.kit import HallToolkit, pipeline_of


class Journal(Protocol):
    def __call__(self, name: str, work: Callable[[], Json], /) -> Json:
        """Gives the outcome of a piece of work, which a job may have kept from before a restart."""


class ReportInput(TypedDict, total=False):
    date: str | None
    halls: list[str] | None
    question: str | None


class ReportOutput(TypedDict, total=False):
    report: Json | None
    markdown: str | None
    html: str | None
    error: Json | None
    x_calls: int
    grok_calls: int
    cost_usd: float


class _State(ReportInput, ReportOutput, total=False):
    brief: Brief
    searches: list[Search]
    outcomes: Annotated[dict[str, Json], lambda old, new: old | new]
    summaries: Annotated[dict[str, Json], lambda old, new: old | new]


class _Section(TypedDict):
    report: Json
    section: Json


def create_report_graph(
    model: BaseChatModel | None = None, toolkit: HallToolkit | None = None, checkpointer: Checkpointer = None
) -> Graph:
    """A graph from `date`, `halls` and `question` (all optional) to `markdown` and `html`, or to an `error`."""
    pipeline = pipeline_of(toolkit or HallToolkit(Settings().with_defaults(extended=True)))
    return report_builder(pipeline, Model(pipeline, model)).compile(checkpointer, name="daily_report")


def report_builder(
    pipeline: Pipeline, model: Model, journal: Journal = lambda _, work: work()
) -> StateGraph[Any, Any, Any, Any]:
    steps = _Steps(pipeline, model, journal)
    builder = StateGraph(_State, input_schema=ReportInput, output_schema=ReportOutput)
    builder.add_node("plan", steps.plan, destinations=("gather", END))
    builder.add_node("gather", RunnableLambda(steps.gather, steps.agather, name="search"))
    builder.add_node("compile", steps.compile, destinations=("write", "render", END))
    builder.add_node("write", RunnableLambda(steps.write, steps.awrite, name="summarise"))
    builder.add_node("render", steps.render)
    for source, target in ((START, "plan"), ("gather", "compile"), ("write", "render"), ("render", END)):
        builder.add_edge(source, target)
    return builder


class _Steps:
    def __init__(self, pipeline: Pipeline, model: Model, journal: Journal) -> None:
        self._pipeline = pipeline
        self._model = model
        self._journal = journal

    def plan(self, state: _State) -> Command[Any]:
        asked = {name: state.get(name) for name in ReportInput.__annotations__}
        # A thread may be used again: neither the last request nor its result may carry over.
        fresh: Json = dict.fromkeys([*asked, "report", "markdown", "html", "error"])
        fresh |= {"outcomes": Overwrite({}), "summaries": Overwrite({}), "x_calls": 0, "grok_calls": 0, "cost_usd": 0.0}
        try:
            brief = read_brief(self._pipeline, asked)
        except ToolError as error:
            return Command(update=fresh | {"error": error_fields(error)}, goto=END)
        searches = searches_for(self._pipeline, brief)
        update = fresh | {"brief": brief, "searches": searches}
        return Command(update=update, goto=[Send("gather", search) for search in searches])

    def gather(self, search: Search) -> Json:
        def call() -> Json:
            run, request = _begin(search)
            return _outcome(search, self._pipeline.call(*request), run)

        return {"outcomes": {search["name"]: self._journal(search["name"], call)}}

    async def agather(self, search: Search) -> Json:
        run, request = _begin(search)
        return {"outcomes": {search["name"]: _outcome(search, await self._pipeline.acall(*request), run)}}

    def compile(self, state: _State) -> Command[Any]:
        found = [(search, state["outcomes"][search["name"]]) for search in state["searches"]]
        used = {name: round(sum(each[name] for _, each in found), 6) for name in ("x_calls", "grok_calls", "cost_usd")}
        try:
            report: Json = compile_evidence(self._pipeline, state["brief"], found) | used
        except ToolError as error:
            return Command(update={"error": error_fields(error), **used}, goto=END)
        sections = [
            _Section(report=report, section=each) for each in report["halls"] if each["posts"] or report["grok"]
        ]
        return Command(update={"report": report, **used}, goto=[Send("write", each) for each in sections] or "render")

    def write(self, task: _Section, config: RunnableConfig) -> Json:
        def ask() -> Json:
            reply = self._model.ask(summary_prompt(**task), config)
            return read_summary(**task, reply=reply, masker=self._pipeline.keys.masker)

        slug = task["section"]["slug"]
        return {"summaries": {slug: self._journal(f"summary:{slug}", ask)}}

    async def awrite(self, task: _Section, config: RunnableConfig) -> Json:
        reply = await self._model.aask(summary_prompt(**task), config)
        summary = read_summary(**task, reply=reply, masker=self._pipeline.keys.masker)
        return {"summaries": {task["section"]["slug"]: summary}}

    def render(self, state: _State) -> Json:
        report = with_summaries(state["report"] or {}, state["summaries"])
        return {"report": report, "markdown": to_markdown(report), "html": to_html(report)}


def _begin(search: Search) -> tuple[Run, tuple[str, Json, Allowance, datetime]]:
    """The plan holds no more searches than a run allows, so each may count alone."""
    get_stream_writer()(call_started(search["tool"], search["arguments"]))
    run = Run()
    return run, (search["tool"], search["arguments"], Allowance(run), datetime.fromisoformat(search["not_before"]))


def _outcome(search: Search, result: Result, run: Run) -> Json:
    get_stream_writer()(call_finished(search["tool"], run, result.error.get("message")))
    used = {"x_calls": run.x_calls, "grok_calls": run.grok_calls, "cost_usd": run.cost_usd}
    return {"data": None if result.error else result.data, "error": result.error or None, **used}
