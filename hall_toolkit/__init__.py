"""LangChain tools and a Gemini agent that find what X says about pachislot halls."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hall_toolkit.agent.graph import create_hall_agent
    from hall_toolkit.agent.middleware import HallMiddleware
    from hall_toolkit.checks.checker import check_answer
    from hall_toolkit.core.errors import HallError
    from hall_toolkit.display.cards import show
    from hall_toolkit.report.report_graph import create_report_graph
    from hall_toolkit.runtime.run import run_scope
    from hall_toolkit.runtime.settings import Settings
    from hall_toolkit.toolkit import HallToolkit

__all__ = [
    "HallError",
    "HallMiddleware",
    "HallToolkit",
    "Settings",
    "check_answer",
    "create_hall_agent",
    "create_report_graph",
    "run_scope",
    "show",
]

_MODULES = {
    "HallError": "core.errors",
    "HallMiddleware": "agent.middleware",
    "HallToolkit": "toolkit",
    "Settings": "runtime.settings",
    "check_answer": "checks.checker",
    "create_hall_agent": "agent.graph",
    "create_report_graph": "report.report_graph",
    "run_scope": "runtime.run",
    "show": "display.cards",
}


def __getattr__(name: str) -> Any:
    # Lazy, because importing LangChain would more than double the time of `hall-toolkit call`.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
