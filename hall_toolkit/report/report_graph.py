"""The report graph: plan, then the paid calls in waves until compile has them all, then read and write for each hall.

A paused thread resumes by the nodes' names, so they stay as they are.
"""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableLambda
from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer, Command, Overwrite, Send
from pydantic import Field
from typing_extensions import TypedDict

from hall_toolkit.agent.asking import Model
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.prices import Usage
from hall_toolkit.core.report_document import Report, Section
from hall_toolkit.core.results import Json, error_fields
from hall_toolkit.core.shapes import ErrorFields
from hall_toolkit.core.tool_names import GROK
from hall_toolkit.display.report_draft import draft_markdown
from hall_toolkit.display.report_markdown import to_markdown
from hall_toolkit.display.report_page import to_html
from hall_toolkit.report.assembly import assemble
from hall_toolkit.report.brief import ReportBrief, read_brief
from hall_toolkit.report.calls import (
    CallOutcome,
    Journal,
    PaidCall,
    PhotoText,
    ReportPhotos,
    make_call,
    next_calls,
    usage_of,
)
from hall_toolkit.report.summaries import (
    HallSummary,
    finish,
    read_notices,
    summary_of,
    summary_question,
)
from hall_toolkit.report.upgrade import format_2_x_calls, upgraded
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.services.photos import PhotoReadings
from hall_toolkit.toolkit import HallToolkit, pipeline_of
from hall_toolkit.tools import with_every_tool


class ReportInput(TypedDict, total=False):
    date: Annotated[str | None, Field(title="対象の日", description="日本時間。例: 2026-12-25。空なら今日。")]
    halls: Annotated[list[str] | None, Field(title="対象の店舗", description="slug か店舗名。空ならすべて。")]
    question: Annotated[str | None, Field(title="観点", description="特に知りたいこと。")]


class ReportOutput(TypedDict, total=False):
    report: Report | None
    markdown: str | None
    html: str | None
    draft: str | None
    error: ErrorFields | None
    x_calls: int
    grok_calls: int
    cost_usd: float
    model_cost_usd: float


class _Working(ReportInput, ReportOutput, total=False):
    brief: ReportBrief
    outcomes: Annotated[dict[str, CallOutcome], lambda old, new: old | new]
    readings: Annotated[dict[str, PhotoReadings], lambda old, new: old | new]
    summaries: Annotated[dict[str, HallSummary], lambda old, new: old | new]


class _HallTask(TypedDict):
    report: Report
    section: Section
    photos: dict[str, PhotoText]


def create_report_graph(
    model: BaseChatModel | None = None, toolkit: HallToolkit | None = None, checkpointer: Checkpointer = None
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """A graph from `date`, `halls` and `question` (all optional) to the report in each form, or to an `error`."""
    pipeline = pipeline_of(toolkit or HallToolkit())
    return report_builder(pipeline, Model(pipeline, model)).compile(checkpointer, name="daily_report")


def report_builder(pipeline: Pipeline, model: Model, journal: Journal | None = None) -> StateGraph[Any, Any, Any, Any]:
    pipeline = with_every_tool(pipeline)  # the report has the same content whatever the toolkit's mode
    nodes = _ReportNodes(pipeline, model, journal or Journal())
    builder = StateGraph(_Working, input_schema=ReportInput, output_schema=ReportOutput)

    def add(name: str, work: Callable[[Any], Any], awork: Callable[[Any], Coroutine[Any, Any, Any]], *to: str) -> None:
        builder.add_node(name, RunnableLambda(work, awork, name=name), destinations=to or None)

    builder.add_node("plan", nodes.plan, destinations=("search_x", "gather", "compile", END))
    add("search_x", nodes.buy, nodes.abuy)
    add("gather", nodes.buy, nodes.abuy)  # Grok
    builder.add_node("compile", nodes.compile, destinations=("search_x", "read", "render", END))
    add("read", nodes.read, nodes.aread, "write")
    add("write", nodes.write, nodes.awrite)
    builder.add_node("render", nodes.render)
    builder.add_edge(START, "plan").add_edge("search_x", "compile").add_edge("gather", "compile")
    builder.add_edge("write", "render").add_edge("render", END)
    return builder


class _ReportNodes:
    def __init__(self, pipeline: Pipeline, model: Model, journal: Journal) -> None:
        self._pipeline = pipeline
        self._model = model
        self._journal = journal

    def plan(self, state: _Working) -> Command[Any]:
        asked = {name: state.get(name) for name in ReportInput.__annotations__}
        # A thread may be used again: neither the last request nor its result may carry over.
        fresh: Json = dict.fromkeys([*asked, "report", "markdown", "html", "draft", "error"])
        fresh |= {name: Overwrite({}) for name in ("outcomes", "readings", "summaries")} | dict(Usage().fields())
        try:
            brief = read_brief(self._pipeline, asked)
        except ToolError as error:
            return Command(update=fresh | {"error": error_fields(error)}, goto=END)
        bought = self._journal.finished()
        sends = self._next(self._loaded({"brief": brief, "outcomes": bought}))
        return Command(update=fresh | {"brief": brief, "outcomes": Overwrite(bought)}, goto=sends or "compile")

    def buy(self, call: PaidCall) -> Json:
        if not (call := self._loaded(call)).get("tool"):
            return format_2_x_calls().invoke({"found": []})
        tell = get_stream_writer()
        outcome = self._journal.once(call["name"], lambda: loop.run(make_call(call, self._pipeline, tell)))
        return {"outcomes": {call["name"]: outcome}}

    async def abuy(self, call: PaidCall) -> Json:
        if not (call := self._loaded(call)).get("tool"):
            return await format_2_x_calls().ainvoke({"found": []})
        return {"outcomes": {call["name"]: await make_call(call, self._pipeline, get_stream_writer())}}

    def compile(self, state: _Working) -> Command[Any]:
        state = self._loaded(state)
        if sends := self._next(state):
            return Command(goto=sends)
        found = state["outcomes"]
        used = usage_of(found.values()).fields()
        try:
            report = assemble(state["brief"], found, self._pipeline)
        except ToolError as error:
            return Command(update={"error": error_fields(error), **used}, goto=END)
        photos = {url: text for outcome in found.values() for url, text in outcome["photos"].items()}
        tasks = [_HallTask(report=report, section=each, photos=photos) for each in report["halls"] if each["posts"]]
        return Command(update={"report": report, **used}, goto=[Send("read", task) for task in tasks] or "render")

    def read(self, task: _HallTask) -> Command[str]:
        task = self._loaded(task)
        name = f"photos:{task['section']['slug']}"
        return _on_to_write(task, self._journal.once(name, lambda: loop.run(self._reading(task))))

    async def aread(self, task: _HallTask) -> Command[str]:
        task = self._loaded(task)
        return _on_to_write(task, await loop.arun(self._reading(task)))

    def write(self, task: _HallTask) -> Json:
        task = self._loaded(task)
        slug, question = task["section"]["slug"], summary_question(task["report"], task["section"], self._pipeline)
        summary = self._journal.once(f"summary:{slug}", lambda: summary_of(question.answer(self._model.ask)))
        return {"summaries": {slug: summary}}

    async def awrite(self, task: _HallTask) -> Json:
        task = self._loaded(task)
        question = summary_question(task["report"], task["section"], self._pipeline)
        return {"summaries": {task["section"]["slug"]: summary_of(await question.aanswer(self._model.aask))}}

    def render(self, state: _Working) -> Json:
        loaded = self._loaded(state)
        report = finish(loaded["report"], loaded.get("readings", {}), loaded["summaries"])
        forms = {"markdown": to_markdown(report), "html": to_html(report), "draft": draft_markdown(report)}
        return {"report": report, **forms, "model_cost_usd": report["model_cost_usd"]}

    def _loaded(self, stored: Any) -> Any:
        return upgraded(stored, self._pipeline.halls)

    def _next(self, state: _Working) -> list[Send]:
        calls = next_calls(state["brief"], state["outcomes"], self._pipeline)
        return [Send("gather" if call["tool"] == GROK else "search_x", call) for call in calls]

    async def _reading(self, task: _HallTask) -> PhotoReadings:
        return await read_notices(ReportPhotos(self._pipeline, task["photos"]), task["section"])


def _on_to_write(task: _HallTask, readings: PhotoReadings) -> Command[str]:
    section = task["section"] | {"images": readings["images"]}
    return Command(update={"readings": {section["slug"]: readings}}, goto=Send("write", task | {"section": section}))
