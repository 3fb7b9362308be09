"""Runs one of a turn's tool calls under its limits, finds what it used and learnt, and tells streaming clients."""

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from langchain_core.messages import ToolCall, ToolMessage, convert_to_messages
from langgraph.config import get_stream_writer
from langgraph.runtime import get_runtime
from langgraph.types import Command
from typing_extensions import TypedDict

from hall_toolkit.agent.safe_message import UNPARSED
from hall_toolkit.agent.state import WorkingState
from hall_toolkit.agent.turn import TurnRules
from hall_toolkit.core.errors import invalid
from hall_toolkit.core.prices import Usage, UsageFields
from hall_toolkit.core.results import Json, Result, read_result, text_at
from hall_toolkit.core.tool_names import ALL_TOOLS
from hall_toolkit.langchain_tools import counted_in_state
from hall_toolkit.runtime.pipeline import unknown_tool
from hall_toolkit.runtime.run import ActiveRuns, Run, RunTable, inside


class CallStarted(TypedDict):
    event: Literal["call_started"]
    tool: str
    arguments: Json


class CallFinished(UsageFields):
    """The counts and the costs are this call's alone."""

    event: Literal["call_finished"]
    tool: str
    error: str | None


def call_started(tool: str, arguments: Json) -> CallStarted:
    return {"event": "call_started", "tool": tool, "arguments": arguments}


def call_finished(tool: str, usage: Usage, error: str | None) -> CallFinished:
    return {"event": "call_finished", "tool": tool, "error": error, **usage.fields()}


Finish = Callable[[Sequence[object]], Json]  # from a call's outputs to its update of the state, but for its reply
_in_progress = RunTable()


@contextmanager
def counting(
    rules: TurnRules,
    call: ToolCall,
    selections: Sequence[Sequence[str]],
    used_before: Usage,
    wave: str | None,
    results_before: Sequence[Json] = (),
) -> Iterator[Finish]:
    """`wave` names the calls that start together and share what is left. None: `used_before` holds this one's place."""
    settings = rules.pipeline.settings
    # The agent's own cap, as a subagent or a wrapper may call through a toolkit that has a higher one.
    turn = Run(None, settings.x_call_limit, settings.grok_call_limit, used_before)
    turn, own = _shared_runs(turn, wave, call["id"]) if wave else (turn, Run(keeps_results=True))
    get_stream_writer()(call_started(call["name"], call["args"]))
    with inside(turn, own, *map(Run, selections)), counted_in_state(results_before):
        yield partial(_finish, call, own, rules.evidence_tools)
    with _in_progress.locked() as table:
        table.pop((wave, call["id"]))


def _shared_runs(turn: Run, wave: str, call_id: str | None) -> tuple[Run, Run]:
    """A tool that interrupts writes nothing to state, and starts again when resumed. Its count waits here."""
    step = getattr(get_runtime().execution_info, "checkpoint_id", None)
    in_step, unfinished = (step, call_id), (wave, call_id)
    with _in_progress.locked() as table:
        turn = entry.run if (entry := table.get(step)) else turn
        if entry := table.get(in_step):
            own = entry.run
        elif entry := table.get(unfinished):  # the thread was edited before it was resumed
            own = entry.run
            turn.usage += own.usage
        else:
            own = Run(keeps_results=True)
        table.put([step], turn)
        table.put([in_step, unfinished], own)
    return turn, own


def _finish(call: ToolCall, own: Run, evidence_tools: Container[str], outputs: Sequence[object]) -> Json:
    name, reply = call["name"], _reply_to(call, outputs)
    error = str(read_result(reply.text).get("error", reply.text)) if reply and reply.status == "error" else None
    get_stream_writer()(call_finished(name, own.usage, error))
    made = own.results if own.results is not None else []
    if reply and error is None and name not in dict(made):
        if name in evidence_tools:
            ActiveRuns().record(name, str(reply.text))
        elif name in ALL_TOOLS:  # it only bears our tool's name, and this keeps its message from counting
            made.append((name, ""))
    records = [{"role": "tool", "name": tool, "tool_call_id": call["id"], "content": text} for tool, text in made]
    made.clear()  # the run stays in a table
    return {**own.usage.fields(), "hall_results": records}


def _reply_to(call: ToolCall, outputs: Sequence[Any]) -> ToolMessage | None:
    for output in outputs:
        update = output.update if isinstance(output, Command) else output
        given: Any = update.get("messages") if isinstance(update, dict) else update
        for each in given if isinstance(given, list) else [given]:
            message = convert_to_messages([each])[0] if text_at(each, "role") == "tool" else each
            if isinstance(message, ToolMessage) and message.tool_call_id == call["id"]:
                return message
    return None


def without_turn_keys(command: Command[Any]) -> Command[Any]:
    """A subagent hands its whole state back. Its calls are counted already, and its rounds and claims are its own."""
    if command.graph or not isinstance(command.update, dict):
        return command
    ours = WorkingState.__annotations__.keys() - {"messages"}
    return replace(command, update={key: value for key, value in command.update.items() if key not in ours})


def unfinished_usage(wave: str, calls: Sequence[ToolCall]) -> Usage:
    """What those calls used that never finished, as a tool raised and other middleware answered for it."""
    with _in_progress.locked() as table:
        return sum((entry.run.usage for call in calls if (entry := table.get((wave, call["id"])))), Usage())


def refusal(rules: TurnRules, call: ToolCall, known: Collection[str] | None = None) -> ToolMessage | None:
    """The reply to a call that cannot start: its tool is not among the `known`, or its JSON was broken."""
    if known is not None and call["name"] not in known:
        error = unknown_tool(call["name"], known)
    elif UNPARSED in call["args"]:
        error = invalid("引数", "JSON として読めませんでした。正しい JSON オブジェクトで呼び直してください。")
    else:
        return None
    content = Result.failure(error).render(rules.pipeline.settings.response_format)
    return ToolMessage(content, tool_call_id=call["id"], name=call["name"], status="error")
