"""Simulated X, Grok and Gemini, for the demo and for your own tests. Every post and account is invented."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hall_toolkit.testing.posts import SimulatedPost
from hall_toolkit.testing.services import SimulatedServices

if TYPE_CHECKING:
    from hall_toolkit.testing.model import SimulatedModel
    from hall_toolkit.testing.scripted_model import ScriptedModel

__all__ = ["ScriptedModel", "SimulatedModel", "SimulatedPost", "SimulatedServices"]
_MODELS = {"ScriptedModel": "scripted_model", "SimulatedModel": "model"}  # lazy: a demo tool call needs no LangChain


def __getattr__(name: str) -> Any:
    if name not in _MODELS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODELS[name]}"), name)
