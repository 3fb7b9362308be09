"""The ReAct graph: reset → model ⇄ tools → join. Paused threads name these nodes, so they keep their names.

A round's calls start in waves. A wave holds, for each service, as many valid calls as there is budget for, in the
model's order. A call that is refused keeps no place, so the next wave offers it to the call after. Each call is a graph
task of its own, so a resume repeats none that finished.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypedDict

from langchain_core.language_models import LanguageModelLike
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool
from langchain_core.tools import tool as as_tool
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.runtime import Runtime
from langgraph.types import Checkpointer, Command, Overwrite, Send

from hall_toolkit.agent.answering import Answer, Question
from hall_toolkit.agent.asking import Model
from hall_toolkit.agent.counting import Finish, counting, refusal, without_turn_keys
from hall_toolkit.agent.state import HallContext, TurnInput, TurnState, WorkingState, calls_used, upgraded
from hall_toolkit.agent.thread import last_request, replies_after
from hall_toolkit.agent.turn import TurnRules, Update
from hall_toolkit.checks.evidence import EvidenceTools
from hall_toolkit.core.errors import Service
from hall_toolkit.core.prices import Usage
from hall_toolkit.core.tool_names import EXTENDED_TOOLS
from hall_toolkit.langchain_tools import tools_of
from hall_toolkit.runtime.run import ActiveRuns, Run
from hall_toolkit.toolkit import HallToolkit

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
    nodes = _AgentNodes(TurnRules(toolkit, instructions, allow_links, evidence_tools), model, extra_tools)
    return nodes.wired(HallContext, TurnInput).compile(checkpointer, name="hall_agent")


def agent_builder(toolkit: HallToolkit, context_schema: type, input_schema: type) -> StateGraph[Any, Any, Any, Any]:
    """For Studio, which makes its forms from the schemas."""
    return _AgentNodes(TurnRules(toolkit), None, ()).wired(context_schema, input_schema)


class Task(TypedDict):
    call: ToolCall
    selections: list[list[str]]
    used: list[int]  # the X and Grok calls that come before this one
    wave: str
    is_early: bool  # an earlier call has to wait for a later wave


class _AgentNodes:
    def __init__(self, rules: TurnRules, model: LanguageModelLike | str | None, extra_tools: ExtraTools) -> None:
        extras = [each if isinstance(each, BaseTool) else as_tool(each) for each in extra_tools]
        replaced = {tool.name for tool in extras}.intersection(EXTENDED_TOOLS)
        self._rules = rules
        self._ours = {tool.name: tool for tool in tools_of(rules.pipeline) if tool.name not in replaced}
        self._tools = self._ours | {tool.name: tool for tool in extras}
        if len(self._tools) < len(self._ours) + len(extras):
            raise ValueError("extra_tools に、ほかのツールと同じ名前のものがあります。")
        # ToolNode gives other people's tools what they expect: injected state and context, interrupts and commands.
        self._extras = ToolNode(extras, name="extra_tools")
        self._model = Model(rules.pipeline, model, [*self._tools.values()])

    def wired(self, context_schema: type[Any], input_schema: type[Any]) -> StateGraph[Any, Any, Any, Any]:
        builder = StateGraph(WorkingState, context_schema, input_schema=input_schema, output_schema=TurnState)
        builder.add_node("reset", self.reset)
        builder.add_node("model", RunnableLambda(self.ask, self.aask, name="ask_model"))
        builder.add_node("tools", RunnableLambda(self.run, self.arun, name="call_tool"))
        builder.add_node("join", release_held)
        builder.add_edge(START, "reset")
        builder.add_conditional_edges("reset", after_reset, ["model", END])
        builder.add_conditional_edges("model", self.next_step, ["tools", "join", "model", END])
        builder.add_edge("tools", "join")
        builder.add_conditional_edges("join", self.next_step, ["tools", "join", "model", END])
        return builder

    def reset(self, state: WorkingState, runtime: Runtime[Any]) -> Update:
        return self._rules.begin(upgraded(state), runtime.context) | {"held_replies": Overwrite([])}

    def ask(self, state: WorkingState) -> Update:
        return self._conclude(state, self._question(state).answer(self._model.ask))

    async def aask(self, state: WorkingState) -> Update:
        return self._conclude(state, await self._question(state).aanswer(self._model.aask))

    def _question(self, state: WorkingState) -> Question:
        return self._rules.question(upgraded(state), state["messages"], ours=self._ours, droppable=self._tools)

    def _conclude(self, state: WorkingState, answer: Answer) -> Update:
        message, update = self._rules.conclude(state, answer)
        return {"messages": [message], **update}

    def next_step(self, state: WorkingState) -> list[Send] | str:
        """Reads the thread alone, so that a fork goes on from wherever it was made."""
        request = last_request(state["messages"])
        if (request or state.get("held_replies")) and _unanswered_calls(state):
            return [Send("tools", task) for task in self._next_wave(upgraded(state))] or "join"
        if request is None:
            return "model"
        called = [self._tools.get(call["name"]) for call in request.tool_calls]
        replies = replies_after(state["messages"], state["messages"].index(request)).values()
        is_direct = all(tool and tool.return_direct for tool in called)
        return END if is_direct and not any(reply.status == "error" for reply in replies) else "model"

    def _next_wave(self, state: WorkingState) -> list[Task]:
        pipeline, before, selections = self._rules.pipeline, calls_used(state), state["hall_brief"]["selections"]
        runs = ActiveRuns(Run(used=before), *map(Run, selections))
        left = pipeline.calls_left(runs)
        held = {reply.tool_call_id for reply in state.get("held_replies", [])}
        wave = f"{state['messages'][-1].id}/{len(held)}"
        used = [before.x_calls, before.grok_calls]
        started: Counter[Service] = Counter()
        tasks: list[Task] = []
        placeless: list[Task] = []
        is_early = False
        for call in _unanswered_calls(state):
            is_valid = call["name"] in self._ours and pipeline.is_valid(call["name"], call["args"], runs)
            service = pipeline.tools[call["name"]].service if is_valid else None
            if call["id"] in held or (service and 0 < left[service] <= started[service]):
                is_early = True
                continue
            tasks.append(Task(call=call, selections=selections, used=used, wave=wave, is_early=is_early))
            if service:
                started[service] += 1
                used = [before.x_calls + started["x"], before.grok_calls + started["grok"]]
            else:
                placeless.append(tasks[-1])
        for task in placeless:  # such as an extra tool that calls ours: it gets what the wave leaves over
            task["used"] = used
        return tasks

    def run(self, task: Task, config: RunnableConfig) -> Any:
        runnable, tool_input = self._target(task["call"])
        with self._counting(task) as finish:
            return _update(task, runnable.invoke(tool_input, config), finish)

    async def arun(self, task: Task, config: RunnableConfig) -> Any:
        runnable, tool_input = self._target(task["call"])
        with self._counting(task) as finish:
            return _update(task, await runnable.ainvoke(tool_input, config), finish)

    def _counting(self, task: Task) -> AbstractContextManager[Finish]:
        wave = None if task["call"]["name"] in self._ours else task["wave"]
        return counting(self._rules, task["call"], upgraded(task)["selections"], Usage(*task["used"]), wave)

    def _target(self, call: ToolCall) -> tuple[Runnable[Any, Any], Any]:
        if refused := refusal(self._rules, call, self._tools):
            return RunnableLambda(lambda _: refused, name="refuse"), call
        return (self._ours[call["name"]], call) if call["name"] in self._ours else (self._extras, [call])


def after_reset(state: WorkingState) -> str:
    return END if state.get("error") else "model"


def _update(task: Task, output: Any, finish: Finish) -> Any:
    if isinstance(output, list):  # an extra tool gave a Command
        commands = [without_turn_keys(each) if isinstance(each, Command) else Command(update=each) for each in output]
        return [Command(update=finish(output)), *commands]
    reply = output if isinstance(output, ToolMessage) else output["messages"][0]
    return {"held_replies" if task["is_early"] else "messages": [reply], **finish([reply])}


def release_held(state: WorkingState) -> Update:
    """Moves the held replies whose turn has come into the thread."""
    held = {reply.tool_call_id: reply for reply in state.get("held_replies", [])}
    ready = []
    for call in _unanswered_calls(state):
        if call["id"] not in held:
            break
        ready.append(held.pop(call["id"]))
    return {"messages": ready, "held_replies": Overwrite(list(held.values()))} if ready else {}


def _unanswered_calls(state: WorkingState) -> list[ToolCall]:
    messages = state["messages"]
    position = next(i for i in reversed(range(len(messages))) if isinstance(messages[i], AIMessage))
    answered = replies_after(messages, position)
    return [call for call in getattr(messages[position], "tool_calls", []) if call["id"] not in answered]
