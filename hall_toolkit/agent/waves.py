"""Decides which of a round's calls start now.

A wave holds, for each service, as many valid calls as there is budget for, in the model's order. A call that is refused
keeps no place, so the next wave offers it to the call after. Each call is a graph task of its own, so a resume repeats
none that finished.
"""

from collections import Counter
from typing import Any, NotRequired, TypedDict

from langchain_core.messages import AIMessage, ToolCall
from langgraph.types import Overwrite

from hall_toolkit.agent.history import replies_after
from hall_toolkit.agent.state import WorkingState, brief_of, calls_used, runs_of
from hall_toolkit.core.errors import Service
from hall_toolkit.runtime.pipeline import Pipeline


class Task(TypedDict):
    call: ToolCall
    selections: NotRequired[list[list[str]]]
    selected_halls: NotRequired[list[str]]  # in its place, in a thread that version 0.1 paused
    used: list[int]  # the X and Grok calls that come before this one
    wave: str
    is_early: bool  # an earlier call has to wait for a later wave


def unanswered_calls(state: WorkingState) -> list[ToolCall]:
    messages = state["messages"]
    position = next(i for i in reversed(range(len(messages))) if isinstance(messages[i], AIMessage))
    answered = replies_after(messages, position)
    return [call for call in getattr(messages[position], "tool_calls", []) if call["id"] not in answered]


def next_wave(pipeline: Pipeline, state: WorkingState) -> list[Task]:
    runs = runs_of(state)
    before, selections = calls_used(state), brief_of(state)["selections"]
    left = pipeline.calls_left(runs)
    held = {reply.tool_call_id for reply in state.get("held_replies", [])}
    started: Counter[Service] = Counter()
    tasks: list[Task] = []
    takers: list[Task] = []
    is_early = False

    def used() -> list[int]:
        return [before.x_calls + started["x"], before.grok_calls + started["grok"]]

    for call in unanswered_calls(state):
        tool = pipeline.tools.get(call["name"])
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
