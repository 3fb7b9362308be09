"""The pipeline's tools as LangChain's, and the run of a call made by someone else's agent: one for each user turn."""

import json
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Annotated, Any

from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool, ToolException
from langchain_core.tools.base import FILTERED_ARGS
from pydantic import BaseModel

from hall_toolkit.core.results import Result
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns, Run, RunTable
from hall_toolkit.runtime.tool import AnyTool

# LangGraph's ToolNode injects its runtime into any parameter called "runtime".
_Injected = Annotated[Any, InjectedToolArg]


class HallTool(StructuredTool):
    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> tuple[tuple[Any, ...], dict[str, Any]]:
        # LangChain's validation would raise, in English, and echo the input. The pipeline's gives error JSON.
        if isinstance(tool_input, dict) and hasattr(tool_input.get("runtime"), "state"):
            arguments = {name: value for name, value in tool_input.items() if name != "runtime"}
            return (arguments,), {"runtime": tool_input["runtime"]}
        if isinstance(tool_input, str):
            return (self._read_string(tool_input),), {}
        return (tool_input.model_dump() if isinstance(tool_input, BaseModel) else tool_input,), {}

    def _filter_injected_args(self, tool_input: dict[str, Any]) -> dict[str, Any]:
        # What callbacks see. LangChain would search the schema for injected fields on every call, and it has none.
        return {name: value for name, value in tool_input.items() if name not in ("runtime", *FILTERED_ARGS)}

    def _read_string(self, text: str) -> object:
        """A bare string is the first argument, as LangChain has it, unless it is the arguments as JSON."""
        if text.lstrip().startswith("{"):
            with suppress(ValueError, RecursionError):
                return json.loads(text)
            return text
        return {next(iter(self.args)): text}


def _structured_tool(pipeline: Pipeline, tool: AnyTool) -> HallTool:
    def output(result: Result) -> str:
        text = result.render(pipeline.settings.response_format)
        if result.error:
            raise ToolException(text)  # handled below: it only sets the ToolMessage's status
        return text

    def call(raw: object, /, runtime: _Injected = None) -> str:
        return output(pipeline.call(tool.name, raw, runs_of_call(runtime)))

    async def acall(raw: object, /, runtime: _Injected = None) -> str:
        return output(await pipeline.acall(tool.name, raw, runs_of_call(runtime)))

    return HallTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.schema,
        func=call,
        coroutine=acall,
        handle_tool_error=True,
    )


def tools_of(pipeline: Pipeline) -> list[BaseTool]:
    return [_structured_tool(pipeline, tool) for tool in pipeline.tools.values()]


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


def field_of(holder: object, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def _ai_messages_of_turn(state: object) -> list[Hashable]:
    """Their keys, newest first."""
    keys: list[Hashable] = []
    for message in reversed(_messages_in(state)):
        kind = message[0] if isinstance(message, tuple) else field_of(message, "type") or field_of(message, "role")
        if kind in ("human", "user") or isinstance(message, str):
            if field_of(field_of(message, "additional_kwargs"), "lc_source") != "summarization":
                break
        elif calls := field_of(message, "tool_calls"):
            keys.append(field_of(message, "id") or tuple(field_of(call, "id") for call in calls))
    return keys


def _messages_in(state: object) -> list[Any]:
    if isinstance(state, list):
        return state
    # A ToolNode may be given another `messages_key`, which it does not pass on.
    values = state.values() if isinstance(state, Mapping) else getattr(state, "__dict__", {}).values()
    lists = (each for each in (field_of(state, "messages"), *values) if isinstance(each, list))
    return next((each for each in lists if any(field_of(item, "tool_calls") for item in reversed(each))), [])
