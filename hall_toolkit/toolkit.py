"""`HallToolkit`: the pipeline's tools as LangChain's `StructuredTool`s."""

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Self

from langchain_core.tools import BaseTool, BaseToolkit, InjectedToolArg, StructuredTool, ToolException
from langchain_core.tools.base import FILTERED_ARGS
from pydantic import BaseModel, ConfigDict, PrivateAttr

from hall_toolkit.agent_runs import runs_of_call
from hall_toolkit.core.results import Result
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.tool import AnyTool
from hall_toolkit.tools import build_pipeline

if TYPE_CHECKING:
    from hall_toolkit.testing import SimulatedServices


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


class HallToolkit(BaseToolkit):
    """The hall tools. Building one reads the settings, but needs no key and opens no connection."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    settings: Settings
    _pipeline: Pipeline = PrivateAttr()
    _tools: list[BaseTool] = PrivateAttr()

    def __init__(self, settings: Settings | None = None, *, _services: "SimulatedServices | None" = None) -> None:
        super().__init__(settings=settings or Settings())  # type: ignore[call-arg]
        self._pipeline = build_pipeline(self.settings, _services)
        self._tools = tools_of(self._pipeline)

    @classmethod
    def demo(cls, settings: Settings | None = None, *, services: "SimulatedServices | None" = None) -> Self:
        """A toolkit on simulated services, with its state in memory. Pass `services` to choose posts or failures."""
        return cls((settings or Settings()).model_copy(update={"demo": True}), _services=services)

    def get_tools(self) -> list[BaseTool]:
        """`fetch_hall_x_posts` and `investigate_hall_with_grok`; in extended mode, every other tool after them."""
        return list(self._tools)


def tools_of(pipeline: Pipeline) -> list[BaseTool]:
    return [_structured_tool(pipeline, tool) for tool in pipeline.tools.values()]


def pipeline_of(toolkit: HallToolkit) -> Pipeline:
    return toolkit._pipeline
