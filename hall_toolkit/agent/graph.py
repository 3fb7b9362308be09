"""The ReAct graph: reset → model ⇄ tools → join. Paused threads name these nodes, so they keep their names."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from langchain_core.language_models import LanguageModelLike
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool
from langchain_core.tools import tool as as_tool
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Checkpointer, Overwrite, Send

from hall_toolkit.agent.answering import Answer, Question
from hall_toolkit.agent.asking import Model
from hall_toolkit.agent.context import HallContext
from hall_toolkit.agent.state import TurnInput, TurnState, WorkingState, upgraded
from hall_toolkit.agent.thread import last_request, replies_after
from hall_toolkit.agent.tool_step import ToolStep, next_wave, release_held, unanswered_calls
from hall_toolkit.agent.turn import TurnRules, Update
from hall_toolkit.checks.evidence import EvidenceTools
from hall_toolkit.core.tool_names import EXTENDED_TOOLS
from hall_toolkit.langchain_tools import tools_of
from hall_toolkit.toolkit import HallToolkit, pipeline_of
from hall_toolkit.tools import driven_by_us

Graph = CompiledStateGraph[Any, Any, Any, Any]
ExtraTools = Sequence[BaseTool | Callable[..., Any]]


def create_hall_agent(
    model: LanguageModelLike | str | None = None,
    toolkit: HallToolkit | None = None,
    checkpointer: Checkpointer = None,
    extra_tools: ExtraTools = (),
    *,
    instructions: str | None = None,
    allow_links: Iterable[str] | None = None,
    evidence_tools: EvidenceTools = (),
) -> Graph:
    """An agent that answers questions about the halls in Japanese, with checked links and claims.

    `model` is a chat model or its name, and defaults to our Gemini (the stand-in, for a demo toolkit). `instructions`
    are added to the prompt, `allow_links` names hosts that the answer may link to, and `evidence_tools` names those of
    your tools whose results are evidence. Give a turn its `selected_halls` and `article_date` through `context=`.
    """
    builder = agent_builder(toolkit or HallToolkit(), model, extra_tools, instructions, allow_links, evidence_tools)
    return builder.compile(checkpointer, name="hall_agent")


def agent_builder(
    toolkit: HallToolkit,
    model: LanguageModelLike | str | None = None,
    extra_tools: ExtraTools = (),
    instructions: str | None = None,
    allow_links: Iterable[str] | None = None,
    evidence_tools: EvidenceTools = (),
    context_schema: type[Any] = HallContext,
    input_schema: type[Any] = TurnInput,
) -> StateGraph[Any, Any, Any, Any]:
    pipeline = driven_by_us(pipeline_of(toolkit))
    extras = [each if isinstance(each, BaseTool) else as_tool(each) for each in extra_tools]
    replaced = {tool.name for tool in extras}.intersection(EXTENDED_TOOLS)
    ours = {tool.name: tool for tool in tools_of(pipeline) if tool.name not in replaced}
    tools = ours | {tool.name: tool for tool in extras}
    rules = TurnRules(pipeline, instructions, allow_links, evidence_tools)
    tool_step = ToolStep([*ours.values()], extras, pipeline.settings, rules.evidence_tools)
    asked = Model(pipeline, model, [*tools.values()])

    def reset(state: WorkingState, runtime: Runtime[Any]) -> Update:
        return rules.begin(upgraded(state), runtime.context) | {"held_replies": Overwrite([])}

    def ask(state: WorkingState) -> Update:
        question = rules.question(upgraded(state), state["messages"], ours=ours, droppable=tools)
        return conclude(state, question, question.answer(asked.ask))

    async def aask(state: WorkingState) -> Update:
        question = rules.question(upgraded(state), state["messages"], ours=ours, droppable=tools)
        return conclude(state, question, await question.aanswer(asked.aask))

    def conclude(state: WorkingState, question: Question, answer: Answer) -> Update:
        message, update = rules.conclude(state, question, answer)
        return {"messages": [message], **update}

    def after_reset(state: WorkingState) -> str:
        return END if state.get("error") else "model"

    def next_step(state: WorkingState) -> list[Send] | str:
        """Reads the thread alone, so that a fork goes on from wherever it was made."""
        request = last_request(state["messages"])
        if (request or state.get("held_replies")) and unanswered_calls(state):
            return [Send("tools", task) for task in next_wave(pipeline, upgraded(state), ours)] or "join"
        if request is None:
            return "model"
        called = [tools.get(call["name"]) for call in request.tool_calls]
        replies = replies_after(state["messages"], state["messages"].index(request)).values()
        is_direct = all(tool and tool.return_direct for tool in called)
        return END if is_direct and not any(reply.status == "error" for reply in replies) else "model"

    builder = StateGraph(WorkingState, context_schema, input_schema=input_schema, output_schema=TurnState)
    builder.add_node("reset", reset)
    builder.add_node("model", RunnableLambda(ask, aask, name="ask_model"))
    builder.add_node("tools", RunnableLambda(tool_step.run, tool_step.arun, name="call_tool"))
    builder.add_node("join", release_held)
    builder.add_edge(START, "reset")
    builder.add_conditional_edges("reset", after_reset, ["model", END])
    builder.add_conditional_edges("model", next_step, ["tools", "join", "model", END])
    builder.add_edge("tools", "join")
    builder.add_conditional_edges("join", next_step, ["tools", "join", "model", END])
    return builder
