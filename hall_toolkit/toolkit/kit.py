"""`HallToolkit`."""

from typing import TYPE_CHECKING, Self

from langchain_core.tools import BaseTool, BaseToolkit
from pydantic import ConfigDict, PrivateAttr

from hall_toolkit.catalog import build_pipeline
from hall_toolkit.core.tool_names import FETCH, GROK, LOOKUP
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.toolkit.structured import structured_tool

if TYPE_CHECKING:
    from hall_toolkit.testing import SimulatedServices


class HallToolkit(BaseToolkit):
    """The hall tools. Building one reads the settings, but needs no key and opens no connection."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    settings: Settings
    _pipeline: Pipeline = PrivateAttr()
    _tools: list[BaseTool] = PrivateAttr()

    def __init__(self, settings: Settings | None = None, *, _services: "SimulatedServices | None" = None) -> None:
        super().__init__(settings=settings or Settings())  # type: ignore[call-arg]
        self._pipeline = build_pipeline(self.settings, _services)
        self._tools = [structured_tool(self._pipeline, tool) for tool in self._pipeline.tools.values()]

    @classmethod
    def demo(cls, settings: Settings | None = None, *, services: "SimulatedServices | None" = None) -> Self:
        """A toolkit on simulated services, with its state in memory. Pass `services` to choose posts or failures."""
        return cls((settings or Settings()).model_copy(update={"demo": True}), _services=services)

    def get_tools(self, full: bool = False) -> list[BaseTool]:
        """`fetch_hall_x_posts`, `investigate_hall_with_grok` and, in extended mode, `lookup_x_posts`.

        That list never grows, so it is safe to unpack. `full=True` adds extended mode's other tools after it.
        """
        return [tool for tool in self._tools if full or tool.name in (FETCH, GROK, LOOKUP)]


def pipeline_of(toolkit: HallToolkit) -> Pipeline:
    return toolkit._pipeline
