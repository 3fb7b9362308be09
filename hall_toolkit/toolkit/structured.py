"""A pipeline tool as a LangChain `StructuredTool`."""

import json
from contextlib import suppress
from typing import Annotated, Any

from langchain_core.tools import InjectedToolArg, StructuredTool, ToolException
from langchain_core.tools.base import FILTERED_ARGS
from pydantic import BaseModel

from hall_toolkit.core.results import Result
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.tool import AnyTool
from hall_toolkit.toolkit.agent_turns import runs_of_call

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


def structured_tool(pipeline: Pipeline, tool: AnyTool) -> HallTool:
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
