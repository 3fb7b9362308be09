"""Finds the run of a call made by someone else's LangGraph agent: one run for each user turn."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from langchain_core.runnables import ensure_config

from hall_toolkit.runtime.run import ActiveRuns, Run, RunTable

_turns = RunTable()
# While our graph or middleware runs a tool: the results so far, which a subagent may cite. Otherwise None.
parents_results: ContextVar[Sequence[object] | None] = ContextVar("hall_toolkit_parents_results", default=None)


@contextmanager
def counted_in_state(results: Sequence[object]) -> Iterator[None]:
    """For our graph and middleware, whose own count stays right in a fork or another process."""
    token = parents_results.set([*(parents_results.get() or ()), *results])
    try:
        yield
    finally:
        parents_results.reset(token)


def runs_of_call(runtime: Any) -> ActiveRuns:
    """`runtime` is what a ToolNode injects, and is None behind a tool that wraps ours."""
    if parents_results.get() is not None:
        return ActiveRuns()
    config = runtime.config if runtime else ensure_config()
    metadata, internals = config.get("metadata", {}), config.get("configurable", {})
    if runtime:
        state = runtime.state
    elif "lc_tool_call_id" in metadata and (read := internals.get("__pregel_read")):
        # Only a ToolNode sets that id. LangGraph has no public way from a nested call to the state.
        state, runtime = read(list(read.args[1])), internals["__pregel_runtime"]
    else:
        return ActiveRuns()
    checkpoint = getattr(runtime.execution_info, "checkpoint_id", None)
    return ActiveRuns(_run_of_turn(state, checkpoint, metadata.get("langgraph_step", 0)))


def _run_of_turn(state: object, checkpoint: str | None, step: int) -> Run:
    """A call joins the run of any AI message since the last human one.

    The human message's own id would be a worse key: a notebook cell that is run again reuses it.
    """
    message_keys = _ai_messages_of_turn(state)
    with _turns.locked() as table:
        known = [table.get(key) for key in (checkpoint, *message_keys)]
        # The calling message, met again at no later step of another execution, is the same input run again.
        if checkpoint and message_keys and known[1] and known[1].step >= step:
            known[1] = None
        run = next((entry.run for entry in known if entry), None) or Run()
        table.put([key for key in (checkpoint, *message_keys) if key], run, step)
    return run


def _field(holder: object, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def _ai_messages_of_turn(state: object) -> list[Hashable]:
    """Their keys, newest first."""
    keys: list[Hashable] = []
    for message in reversed(_messages_in(state)):
        kind = message[0] if isinstance(message, tuple) else _field(message, "type") or _field(message, "role")
        if kind in ("human", "user") or isinstance(message, str):
            if _field(_field(message, "additional_kwargs"), "lc_source") != "summarization":
                break
        elif calls := _field(message, "tool_calls"):
            keys.append(_field(message, "id") or tuple(_field(call, "id") for call in calls))
    return keys


def _messages_in(state: object) -> list[Any]:
    if isinstance(state, list):
        return state
    # A ToolNode may be given another `messages_key`, which it does not pass on.
    values = state.values() if isinstance(state, Mapping) else getattr(state, "__dict__", {}).values()
    lists = (each for each in (_field(state, "messages"), *values) if isinstance(each, list))
    return next((each for each in lists if any(_field(item, "tool_calls") for item in reversed(each))), [])
