"""The events that the graphs send to `stream_mode="custom"`."""

from typing import Literal

from typing_extensions import TypedDict

from hall_toolkit.core.results import Json
from hall_toolkit.core.usage import Usage, UsageFields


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
