"""Runs one of a turn's tool calls under the turn's limits, finds what it used, and tells streaming clients."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from langchain_core.messages import ToolCall, ToolMessage
from langgraph.config import get_stream_writer
from langgraph.runtime import get_runtime
from typing_extensions import TypedDict

from hall_toolkit.agent.safe_message import UNPARSED
from hall_toolkit.agent_runs import counted_in_state
from hall_toolkit.core.errors import ToolError, invalid
from hall_toolkit.core.prices import Usage, UsageFields
from hall_toolkit.core.results import Json, ResponseFormat, Result, read_result
from hall_toolkit.runtime.run import Run, RunTable, inside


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

    @contextmanager
    def running(self) -> Iterator[Run]:
        """Yields a run that counts this call alone."""
        turn, own = self._shared_runs() if self.wave else (Run(used=self.used_before), Run())
        get_stream_writer()(call_started(self.call["name"], self.call["args"]))
        with inside(turn, own, *map(Run, self.selections)), counted_in_state():
            yield own
        with _in_progress.locked() as table:
            table.pop((self.wave, self.call["id"]))

    def finish(self, own: Run, output: object) -> UsageFields:
        error = None
        if isinstance(output, ToolMessage) and output.status == "error":
            error = str(read_result(output.text).get("error", output.text))
        get_stream_writer()(call_finished(self.call["name"], own.usage, error))
        return own.usage.fields()

    def _shared_runs(self) -> tuple[Run, Run]:
        """A tool that interrupts writes nothing to state, and starts again when resumed. Its count waits here."""
        step = getattr(get_runtime().execution_info, "checkpoint_id", None)
        in_step, unfinished = (step, self.call["id"]), (self.wave, self.call["id"])
        with _in_progress.locked() as table:
            turn = entry.run if (entry := table.get(step)) else Run(used=self.used_before)
            if entry := table.get(in_step):
                own = entry.run
            elif entry := table.get(unfinished):  # the thread was edited before it was resumed
                own = entry.run
                turn.usage += own.usage
            else:
                own = Run()
            table.put([step], turn)
            table.put([in_step, unfinished], own)
        return turn, own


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
