"""The report graph's nodes."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Protocol

from langgraph.config import get_stream_writer
from langgraph.graph import END
from langgraph.types import Command, Overwrite, Send

from hall_toolkit.agent.model import Model
from hall_toolkit.agent.progress import call_finished, call_started
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import Json, Result, error_fields
from hall_toolkit.report.evidence import compile_evidence
from hall_toolkit.report.markdown import to_markdown
from hall_toolkit.report.page import to_html
from hall_toolkit.report.plan import Search, read_brief, searches_for
from hall_toolkit.report.state import ReportInput, ReportState, SectionTask
from hall_toolkit.report.summary import read_summary, summary_prompt, with_summaries
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns, Run


class Journal(Protocol):
    def __call__(self, name: str, work: Callable[[], Json], /) -> Json:
        """Gives the outcome of a piece of work, which a job may have kept from before a restart."""


class Steps:
    def __init__(self, pipeline: Pipeline, model: Model, journal: Journal) -> None:
        self._pipeline = pipeline
        self._model = model
        self._journal = journal

    def plan(self, state: ReportState) -> Command[Any]:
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

    def compile(self, state: ReportState) -> Command[Any]:
        found = [(search, state["outcomes"][search["name"]]) for search in state["searches"]]
        used = {name: round(sum(each[name] for _, each in found), 6) for name in ("x_calls", "grok_calls", "cost_usd")}
        try:
            report: Json = compile_evidence(self._pipeline, state["brief"], found) | used
        except ToolError as error:
            return Command(update={"error": error_fields(error), **used}, goto=END)
        sections = [
            SectionTask(report=report, section=each) for each in report["halls"] if each["posts"] or report["grok"]
        ]
        return Command(update={"report": report, **used}, goto=[Send("write", each) for each in sections] or "render")

    def write(self, task: SectionTask) -> Json:
        def ask() -> Json:
            reply = self._model.ask(summary_prompt(**task))
            return read_summary(**task, reply=reply, masker=self._pipeline.keys.masker)

        slug = task["section"]["slug"]
        return {"summaries": {slug: self._journal(f"summary:{slug}", ask)}}

    async def awrite(self, task: SectionTask) -> Json:
        reply = await self._model.aask(summary_prompt(**task))
        summary = read_summary(**task, reply=reply, masker=self._pipeline.keys.masker)
        return {"summaries": {task["section"]["slug"]: summary}}

    def render(self, state: ReportState) -> Json:
        report = with_summaries(state["report"] or {}, state["summaries"])
        return {"report": report, "markdown": to_markdown(report), "html": to_html(report)}


def _begin(search: Search) -> tuple[Run, tuple[str, Json, ActiveRuns, datetime]]:
    """The plan holds no more searches than a run allows, so each may count alone."""
    get_stream_writer()(call_started(search["tool"], search["arguments"]))
    run = Run()
    return run, (search["tool"], search["arguments"], ActiveRuns(run), datetime.fromisoformat(search["not_before"]))


def _outcome(search: Search, result: Result, run: Run) -> Json:
    get_stream_writer()(call_finished(search["tool"], run.usage, result.error.get("message")))
    return {"data": None if result.error else result.data, "error": result.error or None, **run.usage.fields()}
