"""The graph's tool step: which of a round's calls start now, and the running of each.

A wave holds, for each service, as many valid calls as there is budget for, in the model's order. A call that is refused
keeps no place, so the next wave offers it to the call after. Each call is a graph task of its own, so a resume repeats
none that finished.
"""

from collections import Counter
from collections.abc import Container, Sequence
from typing import Any, TypedDict

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Overwrite

from hall_toolkit.agent.counting import CountedCall, refusal, unreadable_arguments, without_turn_keys
from hall_toolkit.agent.state import WorkingState, calls_used, runs_of, upgraded
from hall_toolkit.agent.thread import replies_after
from hall_toolkit.core.errors import Service
from hall_toolkit.core.prices import Usage
from hall_toolkit.runtime.pipeline import Pipeline, unknown_tool
from hall_toolkit.runtime.run import Run
from hall_toolkit.runtime.settings import Settings


class Task(TypedDict):
    call: ToolCall
    selections: list[list[str]]
    used: list[int]  # the X and Grok calls that come before this one
    wave: str
    is_early: bool  # an earlier call has to wait for a later wave


def unanswered_calls(state: WorkingState) -> list[ToolCall]:
    messages = state["messages"]
    position = next(i for i in reversed(range(len(messages))) if isinstance(messages[i], AIMessage))
    answered = replies_after(messages, position)
    return [call for call in getattr(messages[position], "tool_calls", []) if call["id"] not in answered]


def next_wave(pipeline: Pipeline, state: WorkingState, ours: Container[str]) -> list[Task]:
    runs = runs_of(state)
    before, selections = calls_used(state), state["hall_brief"]["selections"]
    left = pipeline.calls_left(runs)
    held = {reply.tool_call_id for reply in state.get("held_replies", [])}
    started: Counter[Service] = Counter()
    tasks: list[Task] = []
    takers: list[Task] = []
    is_early = False

    def used() -> list[int]:
        return [before.x_calls + started["x"], before.grok_calls + started["grok"]]

    for call in unanswered_calls(state):
        tool = pipeline.tools[call["name"]] if call["name"] in ours else None
        service = tool.service if tool and pipeline.is_valid(tool.name, call["args"], runs) else None
        if call["id"] in held or (service and 0 < left[service] <= started[service]):
            is_early = True
            continue
        wave = f"{state['messages'][-1].id}/{len(held)}"
        tasks.append(Task(call=call, selections=selections, used=used(), wave=wave, is_early=is_early))
        if service:
            started[service] += 1
            takers.append(tasks[-1])
    for task in tasks:  # the rest, such as an extra tool that calls ours, get what the wave leaves over
        if task not in takers:
            task["used"] = used()
    return tasks


def release_held(state: WorkingState) -> dict[str, Any]:
    """Moves the held replies whose turn has come into the thread."""
    held = {reply.tool_call_id: reply for reply in state.get("held_replies", [])}
    ready = []
    for call in unanswered_calls(state):
        if call["id"] not in held:
            break
        ready.append(held.pop(call["id"]))
    return {"messages": ready, "held_replies": Overwrite(list(held.values()))} if ready else {}


class ToolStep:
    def __init__(
        self, ours: Sequence[BaseTool], extras: Sequence[BaseTool], settings: Settings, evidence_tools: Container[str]
    ) -> None:
        self._settings, self._evidence_tools = settings, evidence_tools
        self._ours = {tool.name: tool for tool in ours}
        self._names = [tool.name for tool in (*ours, *extras)]
        if len(set(self._names)) < len(self._names):
            raise ValueError("extra_tools に、ほかのツールと同じ名前のものがあります。")
        # ToolNode gives other people's tools what they expect: injected state and context, interrupts and commands.
        self._extras = ToolNode(extras, name="extra_tools")

    def run(self, task: Task, config: RunnableConfig) -> Any:
        counted, (runnable, tool_input) = self._counted(task), self._target(task["call"])
        with counted.running() as own:
            return _update(task, runnable.invoke(tool_input, config), counted, own)

    async def arun(self, task: Task, config: RunnableConfig) -> Any:
        counted, (runnable, tool_input) = self._counted(task), self._target(task["call"])
        with counted.running() as own:
            return _update(task, await runnable.ainvoke(tool_input, config), counted, own)

    def _counted(self, task: Task) -> CountedCall:
        wave = None if task["call"]["name"] in self._ours else task["wave"]
        selections, used = upgraded(task)["selections"], Usage(*task["used"])
        return CountedCall(task["call"], selections, used, wave, self._evidence_tools, self._settings)

    def _target(self, call: ToolCall) -> tuple[Runnable[Any, Any], Any]:
        error = unreadable_arguments(call) if call["name"] in self._names else unknown_tool(call["name"], self._names)
        if error:
            return RunnableLambda(lambda _: refusal(call, error, self._settings.response_format), name="refuse"), call
        return (self._ours[call["name"]], call) if call["name"] in self._ours else (self._extras, [call])


def _update(task: Task, output: Any, counted: CountedCall, own: Run) -> Any:
    if isinstance(output, list):  # an extra tool gave a Command
        commands = [without_turn_keys(each) if isinstance(each, Command) else Command(update=each) for each in output]
        return [Command(update=counted.finish(own, output)), *commands]
    reply = output if isinstance(output, ToolMessage) else output["messages"][0]
    return {"held_replies" if task["is_early"] else "messages": [reply], **counted.finish(own, [reply])}
