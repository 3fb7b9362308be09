"""The events that the graphs send to `stream_mode="custom"`."""

from hall_toolkit.core.results import Json
from hall_toolkit.runtime.run import Run


def usage_of(run: Run) -> Json:
    return {"x_calls": run.x_calls, "grok_calls": run.grok_calls, "cost_usd": run.cost_usd}


def call_started(tool: str, arguments: Json) -> Json:
    return {"event": "call_started", "tool": tool, "arguments": arguments}


def call_finished(tool: str, run: Run, error: str | None) -> Json:
    """The counts and the cost are this call's alone."""
    return {"event": "call_finished", "tool": tool, "error": error, **usage_of(run)}
