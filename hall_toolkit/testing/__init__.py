"""Simulated X, Grok and Gemini, for the demo and for your own tests. Every post and account is invented."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hall_toolkit.testing.posts import SimulatedPost
from hall_toolkit.testing.services import SimulatedServices

if TYPE_CHECKING:
    from hall_toolkit.testing.model import SimulatedModel

__all__ = ["SimulatedModel", "SimulatedPost", "SimulatedServices"]


def __getattr__(name: str) -> Any:
    if name != "SimulatedModel":  # lazy, so that a demo tool call needs no LangChain
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("hall_toolkit.testing.model").SimulatedModel
