"""The report graph: plan → search_x, beside gather for Grok → compile → read and write, for each hall → render."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableLambda
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from hall_toolkit.agent.asking import Model
from hall_toolkit.report.buying import Gathering
from hall_toolkit.report.calls import Journal
from hall_toolkit.report.post_search import post_search_tool
from hall_toolkit.report.report_state import ReportInput, ReportOutput, ReportState
from hall_toolkit.report.writing import Writing
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.toolkit import HallToolkit, pipeline_of
from hall_toolkit.tools import with_every_tool


def create_report_graph(
    model: BaseChatModel | None = None, toolkit: HallToolkit | None = None, checkpointer: Checkpointer = None
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """A graph from `date`, `halls` and `question` (all optional) to the report in each form, or to an `error`."""
    pipeline = pipeline_of(toolkit or HallToolkit())
    return report_builder(pipeline, Model(pipeline, model)).compile(checkpointer, name="daily_report")


def report_builder(pipeline: Pipeline, model: Model, journal: Journal | None = None) -> StateGraph[Any, Any, Any, Any]:
    """The nodes keep their names, as a paused thread resumes by them."""
    pipeline, journal = _for_reports(pipeline), journal or Journal()
    gathering, writing = Gathering(pipeline, journal), Writing(pipeline, model, journal)
    builder = StateGraph(ReportState, input_schema=ReportInput, output_schema=ReportOutput)
    builder.add_node("plan", gathering.plan, destinations=("search_x", "gather", END))
    builder.add_node("gather", RunnableLambda(gathering.gather, gathering.agather, name="search"))
    builder.add_node("search_x", RunnableLambda(gathering.search_x, gathering.asearch_x, name="search"))
    builder.add_node("compile", writing.compile, destinations=("read", "render", END))
    builder.add_node("read", RunnableLambda(writing.read, writing.aread, name="read"), destinations=("write",))
    builder.add_node("write", RunnableLambda(writing.write, writing.awrite, name="summarise"))
    builder.add_node("render", writing.render)
    builder.add_edge(START, "plan").add_edge("search_x", "compile").add_edge("gather", "compile")
    builder.add_edge("write", "render").add_edge("render", END)
    return builder


def _for_reports(pipeline: Pipeline) -> Pipeline:
    """The report has the same content whatever the toolkit's mode."""
    extended = with_every_tool(pipeline)
    extended.tools[post_search_tool.name] = post_search_tool
    return extended
