"""The report graph: plan → gather (in parallel) → compile → write (in parallel) → render."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableLambda
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from hall_toolkit.agent.graph import Graph
from hall_toolkit.agent.model import Model
from hall_toolkit.report.state import ReportInput, ReportOutput, ReportState
from hall_toolkit.report.steps import Journal, Steps
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.toolkit.kit import HallToolkit, pipeline_of


def create_report_graph(
    model: BaseChatModel | None = None, toolkit: HallToolkit | None = None, checkpointer: Checkpointer = None
) -> Graph:
    """A graph from `date`, `halls` and `question` (all optional) to `markdown` and `html`, or to an `error`."""
    pipeline = pipeline_of(toolkit or HallToolkit(Settings().with_defaults(extended=True)))
    return report_builder(pipeline, Model(pipeline, model)).compile(checkpointer, name="daily_report")


def report_builder(
    pipeline: Pipeline, model: Model, journal: Journal = lambda _, work: work()
) -> StateGraph[Any, Any, Any, Any]:
    steps = Steps(pipeline, model, journal)
    builder = StateGraph(ReportState, input_schema=ReportInput, output_schema=ReportOutput)
    builder.add_node("plan", steps.plan, destinations=("gather", END))
    builder.add_node("gather", RunnableLambda(steps.gather, steps.agather, name="search"))
    builder.add_node("compile", steps.compile, destinations=("write", "render", END))
    builder.add_node("write", RunnableLambda(steps.write, steps.awrite, name="summarise"))
    builder.add_node("render", steps.render)
    for source, target in ((START, "plan"), ("gather", "compile"), ("write", "render"), ("render", END)):
        builder.add_edge(source, target)
    return builder
