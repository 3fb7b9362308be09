"""Runs one of a turn's tool calls under its limits, finds what it used and learnt, and tells streaming clients."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal

from langchain_core.messages import ToolCall, ToolMessage, convert_to_messages
from langgraph.config import get_stream_writer
from langgraph.runtime import get_runtime
from langgraph.types import Command
from typing_extensions import TypedDict

from hall_toolkit.agent.safe_message import UNPARSED
from hall_toolkit.agent.state import WorkingState
from hall_toolkit.core.errors import ToolError, invalid
from hall_toolkit.core.prices import Usage, UsageFields
from hall_toolkit.core.results import Json, ResponseFormat, Result, read_result, text_at
from hall_toolkit.core.tool_names import ALL_TOOLS
from hall_toolkit.langchain_tools import counted_in_state
from hall_toolkit.runtime.run import ActiveRuns, Run, RunTable, inside
from hall_toolkit.runtime.settings import Settings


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


_in_progress = RunTable()


@dataclass(frozen=True)
class CountedCall:
    call: ToolCall
    selections: Sequence[Sequence[str]]
    used_before: Usage
    # Names the calls that start together and share what is left. None when `used_before` holds this call's place.
    wave: str | None
    evidence_tools: Container[str]
    settings: Settings
    results_before: Sequence[Json] = ()

    @contextmanager
    def running(self) -> Iterator[Run]:
        """Yields a run that counts this call alone."""
        # The agent's own cap, as a subagent or a wrapper may call through a toolkit that has a higher one.
        turn = Run(None, self.settings.x_call_limit, self.settings.grok_call_limit, self.used_before)
        turn, own = self._shared_runs(turn) if self.wave else (turn, Run(keeps_results=True))
        get_stream_writer()(call_started(self.call["name"], self.call["args"]))
        with inside(turn, own, *map(Run, self.selections)), counted_in_state(self.results_before):
            yield own
        with _in_progress.locked() as table:
            table.pop((self.wave, self.call["id"]))

    def finish(self, own: Run, outputs: Sequence[object]) -> Json:
        """The call's update to the state, but for its reply. Call it while `running`."""
        name, reply = self.call["name"], self._reply_in(outputs)
        error = str(read_result(reply.text).get("error", reply.text)) if reply and reply.status == "error" else None
        get_stream_writer()(call_finished(name, own.usage, error))
        made = own.results if own.results is not None else []
        if reply and error is None and name not in dict(made):
            if name in self.evidence_tools:
                ActiveRuns().record(name, str(reply.text))
            elif name in ALL_TOOLS:  # it only bears our tool's name, and this keeps its message from counting
                made.append((name, ""))
        records = [
            {"role": "tool", "name": tool, "tool_call_id": self.call["id"], "content": text} for tool, text in made
        ]
        made.clear()  # the run stays in a table
        return {**own.usage.fields(), "hall_results": records}

    def _reply_in(self, outputs: Sequence[Any]) -> ToolMessage | None:
        for output in outputs:
            update = output.update if isinstance(output, Command) else output
            given: Any = update.get("messages") if isinstance(update, dict) else update
            for each in given if isinstance(given, list) else [given]:
                message = convert_to_messages([each])[0] if text_at(each, "role") == "tool" else each
                if isinstance(message, ToolMessage) and message.tool_call_id == self.call["id"]:
                    return message
        return None

    def _shared_runs(self, turn: Run) -> tuple[Run, Run]:
        """A tool that interrupts writes nothing to state, and starts again when resumed. Its count waits here."""
        step = getattr(get_runtime().execution_info, "checkpoint_id", None)
        in_step, unfinished = (step, self.call["id"]), (self.wave, self.call["id"])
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


def unreadable_arguments(call: ToolCall) -> ToolError | None:
    if UNPARSED in call["args"]:
        return invalid("引数", "JSON として読めませんでした。正しい JSON オブジェクトで呼び直してください。")
    return None


def refusal(call: ToolCall, error: ToolError, response_format: ResponseFormat) -> ToolMessage:
    content = Result.failure(error).render(response_format)
    return ToolMessage(content, tool_call_id=call["id"], name=call["name"], status="error")
