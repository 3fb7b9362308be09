"""The ReAct graph: reset → model ⇄ tools."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool
from langchain_core.tools import tool as as_tool
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Checkpointer, Command, Overwrite, Send
from pydantic import BaseModel

from hall_toolkit.agent.model import Model
from hall_toolkit.agent.model_step import ModelStep, failure_message
from hall_toolkit.agent.state import HallContext, TurnState, WorkingState
from hall_toolkit.agent.tool_step import ToolStep
from hall_toolkit.agent.waves import next_wave, release_held
from hall_toolkit.core.arguments import is_blank
from hall_toolkit.core.dates import parse_date
from hall_toolkit.core.errors import ToolError
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.toolkit.kit import HallToolkit, pipeline_of

Graph = CompiledStateGraph[Any, Any, Any, Any]


def create_hall_agent(
    model: BaseChatModel | None = None,
    toolkit: HallToolkit | None = None,
    checkpointer: Checkpointer = None,
    extra_tools: Sequence[BaseTool | Callable[..., Any]] = (),
) -> Graph:
    """An agent that answers questions about the halls in Japanese, with checked sources.

    `model` defaults to Gemini, built on first use (or to the stand-in model, for a demo toolkit). Give a turn its
    `selected_halls` and `article_date` through `context=`.
    """
    return agent_builder(toolkit or HallToolkit(), HallContext, model, extra_tools).compile(
        checkpointer, name="hall_agent"
    )


def agent_builder(
    toolkit: HallToolkit,
    context: type[BaseModel],
    model: BaseChatModel | None = None,
    extra_tools: Sequence[BaseTool | Callable[..., Any]] = (),
) -> StateGraph[Any, Any, Any, Any]:
    pipeline = pipeline_of(toolkit)
    tools = [*toolkit.get_tools(), *(each if isinstance(each, BaseTool) else as_tool(each) for each in extra_tools)]
    model_step, tool_step = ModelStep(pipeline, Model(pipeline, model, tools)), ToolStep(pipeline, tools)

    def start_wave_or(otherwise: str, state: WorkingState) -> list[Send] | str:
        return [Send("tools", task) for task in next_wave(pipeline, state)] or otherwise

    def reset(state: WorkingState, runtime: Runtime[Any]) -> Command[Any]:
        return _begin_turn(pipeline, runtime.context)

    def after_model(state: WorkingState) -> list[Send] | str:
        return start_wave_or(END, state)

    def after_join(state: WorkingState) -> list[Send] | str:
        return start_wave_or("model", state)

    # Only `messages` is taken from the caller, so no input can raise a budget.
    builder = StateGraph(WorkingState, context, input_schema=MessagesState, output_schema=TurnState)
    builder.add_node("reset", reset, destinations=("model", END))
    builder.add_node("model", RunnableLambda(model_step.run, model_step.arun, name="ask_model"))
    builder.add_node("tools", RunnableLambda(tool_step.run, tool_step.arun, name="call_tool"))
    builder.add_node("join", release_held)
    builder.add_edge(START, "reset")
    builder.add_conditional_edges("model", after_model, ["tools", END])
    builder.add_edge("tools", "join")
    builder.add_conditional_edges("join", after_join, ["tools", "model"])
    return builder


def _begin_turn(pipeline: Pipeline, context: object) -> Command[Any]:
    def given(name: str) -> Any:  # as a subgraph, this graph gets its parent's context, of whatever type
        value = context.get(name) if isinstance(context, Mapping) else getattr(context, name, None)
        return None if is_blank(value) or value == [""] else value

    fresh: dict[str, Any] = {
        **{name: Overwrite(0) for name in ("x_calls", "grok_calls")},
        "cost_usd": Overwrite(0.0),
        "held_replies": Overwrite([]),
        "tool_rounds": 0,
        "sources": [],
        "removed_links": [],
        "selected_halls": [],
        "article_date": None,
    }
    try:
        pipeline.halls.allowed_by(ActiveRuns().selections)
        halls = pipeline.halls.resolve(given("selected_halls") or (), "selected_halls")
        day = parse_date(given("article_date"), "article_date").isoformat() if given("article_date") else None
    except ToolError as error:
        return Command(update=fresh | {"messages": [failure_message(error.message)]}, goto=END)
    return Command(update=fresh | {"selected_halls": [hall.slug for hall in halls], "article_date": day}, goto="model")
