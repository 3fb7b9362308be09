"""What one of our Gemini's replies cost."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hall_toolkit.runtime.settings import Settings

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

COST = "hall_cost_usd"  # in `response_metadata`
_UNSEEN_INPUT_TOKENS = 4_000  # the declarations, or an image
_LONG_REPLY_TOKENS = 4_000


def price_of(reply: "BaseMessage", settings: Settings) -> float:
    """The adapter counts thinking as output, as Google bills it."""
    tokens = getattr(reply, "usage_metadata", None) or {}
    return _price(tokens.get("input_tokens", 0), tokens.get("output_tokens", 0), settings)


def estimate_for(request: Sequence["BaseMessage"], settings: Settings) -> float:
    """What the day holds for a request until its reply is priced. A character counts as a token."""
    return _price(sum(len(message.text) for message in request) + _UNSEEN_INPUT_TOKENS, _LONG_REPLY_TOKENS, settings)


def _price(input_tokens: int, output_tokens: int, settings: Settings) -> float:
    return round((input_tokens * settings.gemini_input_usd + output_tokens * settings.gemini_output_usd) / 1_000_000, 6)


def cost_of(reply: "BaseMessage") -> float:
    """Zero for any other model, whose prices we do not know."""
    return float(reply.response_metadata.get(COST, 0))
