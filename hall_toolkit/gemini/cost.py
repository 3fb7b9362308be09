"""What one of our Gemini's replies cost."""

from typing import TYPE_CHECKING

from hall_toolkit.runtime.settings import Settings

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

COST = "hall_cost_usd"  # in `response_metadata`


def price_of(reply: "BaseMessage", settings: Settings) -> float:
    """The adapter counts thinking as output, as Google bills it."""
    tokens = getattr(reply, "usage_metadata", None) or {}
    millionths: float = (
        tokens.get("input_tokens", 0) * settings.gemini_input_usd
        + tokens.get("output_tokens", 0) * settings.gemini_output_usd
    )
    return round(millionths / 1_000_000, 6)


def cost_of(reply: "BaseMessage") -> float:
    """Zero for any other model, whose prices we do not know."""
    return float(reply.response_metadata.get(COST, 0))
