"""Simulated X, Grok and Gemini, for the demo and for your own tests. Every post and account is invented."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hall_toolkit.testing.simulated_posts import PlantedFact, SimulatedPost
from hall_toolkit.testing.simulated_services import SimulatedServices

if TYPE_CHECKING:
    from hall_toolkit.testing.chat_models import ScriptedModel, SimulatedModel

__all__ = ["PlantedFact", "ScriptedModel", "SimulatedModel", "SimulatedPost", "SimulatedServices"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.chat_models"), name)  # lazy: a demo tool call needs no LangChain
