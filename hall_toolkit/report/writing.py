"""The graph's nodes that turn the evidence into the report."""

from typing import Any

from langgraph.graph import END
from langgraph.types import Command, Send

from hall_toolkit.answering.answer import Question
from hall_toolkit.answering.model import Model
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import Json, error_fields
from hall_toolkit.gemini.access import GeminiAccess
from hall_toolkit.images.reader import PhotoReader
from hall_toolkit.report.assembly import assemble
from hall_toolkit.report.calls import usage_of
from hall_toolkit.report.counts import days_before
from hall_toolkit.report.document import read_report
from hall_toolkit.report.draft import draft_markdown
from hall_toolkit.report.finishing import finish
from hall_toolkit.report.journal import Journal
from hall_toolkit.report.markdown import to_markdown
from hall_toolkit.report.page import to_html
from hall_toolkit.report.photos import Readings, read_notices
from hall_toolkit.report.state import ReportState, SectionTask
from hall_toolkit.report.summary import read_summary, summary_question
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.pipeline import Pipeline


class Writing:
    def __init__(self, pipeline: Pipeline, model: Model, journal: Journal) -> None:
        self._pipeline = pipeline
        self._model = model
        self._journal = journal
        gemini = GeminiAccess(pipeline.settings, pipeline.keys, pipeline.database, pipeline.transport)
        self._photos = PhotoReader(pipeline.settings, gemini, pipeline.transport)

    def compile(self, state: ReportState) -> Command[Any]:
        brief, pipeline = state["brief"], self._pipeline
        found = [(search, state["outcomes"][search["name"]]) for search in state["searches"]]
        used = usage_of(found).fields()
        halls = pipeline.halls.resolve(brief["halls"])
        history = days_before(brief["date"], halls, pipeline.database, pipeline.settings.x_base_url)
        try:
            report = assemble(brief, pipeline.halls, found, history, is_demo=pipeline.settings.demo)
        except ToolError as error:
            return Command(update={"error": error_fields(error), **used}, goto=END)
        tasks = [Send("read", SectionTask(report=report, section=each)) for each in report["halls"] if each["posts"]]
        return Command(update={"report": report, **used}, goto=tasks or "render")

    def read(self, task: SectionTask) -> Command[str]:
        section = task["section"]
        readings = self._journal.once(
            f"photos:{section['slug']}", lambda: loop.run(read_notices(self._photos, section))
        )
        return _on_to_write(task, readings)

    async def aread(self, task: SectionTask) -> Command[str]:
        return _on_to_write(task, await loop.arun(read_notices(self._photos, task["section"])))

    def write(self, task: SectionTask) -> Json:
        slug, once = task["section"]["slug"], self._journal.once
        summary = once(f"summary:{slug}", lambda: read_summary(self._question(task).answer(self._model.ask)))
        return {"summaries": {slug: summary}}

    async def awrite(self, task: SectionTask) -> Json:
        summary = read_summary(await self._question(task).aanswer(self._model.aask))
        return {"summaries": {task["section"]["slug"]: summary}}

    def render(self, state: ReportState) -> Json:
        report = finish(read_report(state["report"] or {}), state.get("readings", {}), state["summaries"])
        forms = {"markdown": to_markdown(report), "html": to_html(report), "draft": draft_markdown(report)}
        return {"report": report, **forms, "model_cost_usd": report["model_cost_usd"]}

    def _question(self, task: SectionTask) -> Question:
        report, pipeline = read_report(task["report"]), self._pipeline
        [section] = [each for each in report["halls"] if each["slug"] == task["section"]["slug"]]
        section["images"] = task["section"].get("images", [])
        return summary_question(report, section, pipeline.halls, pipeline.settings.claim_check_mode, pipeline.keys)


def _on_to_write(task: SectionTask, readings: Readings) -> Command[str]:
    section = task["section"] | {"images": readings["images"]}
    return Command(update={"readings": {section["slug"]: readings}}, goto=Send("write", task | {"section": section}))
