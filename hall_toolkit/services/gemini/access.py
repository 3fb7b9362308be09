"""The toolkit's own model, built on first use, and what its replies cost."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.services.gemini.failures import key_missing

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import BaseMessage, UsageMetadata


class GeminiAccess:
    """Making one costs nothing."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.keys = pipeline.keys
        self._model = PerProcess(self._build)  # a forked child must not share its parent's connections

    def model(self) -> "BaseChatModel":
        """The first call imports for seconds and may ask the keyring, so never make it on an event loop."""
        return self._model.get()

    def has_key(self) -> bool:
        """May block on the keyring."""
        return bool(self.keys.get("google_api_key"))

    def _build(self) -> "BaseChatModel":
        if self._pipeline.settings.demo:
            from hall_toolkit.testing.chat_models import SimulatedModel

            return SimulatedModel(services=cast(Any, self._pipeline.transport))
        if not (key := self.keys.get("google_api_key")):
            raise key_missing()
        from hall_toolkit.services.gemini.adapter import build_gemini

        return build_gemini(self._pipeline.settings, key, self.keys, self._pipeline.database)


COST = "hall_cost_usd"  # in `response_metadata`
_UNSEEN_INPUT_TOKENS = 4_000  # the declarations, or an image
MAX_OUTPUT_TOKENS = 16_384  # thinking counts; Google's own cap is four times this


def price_of(tokens: "UsageMetadata", settings: Settings) -> float:
    """The adapter counts thinking as output, as Google bills it."""
    return _price(tokens["input_tokens"], tokens["output_tokens"], settings)


def estimate_for(request: Sequence["BaseMessage"], output_tokens: int, settings: Settings) -> float:
    """What the day holds for a request until its reply is priced. A character counts as a token."""
    return _price(sum(len(message.text) for message in request) + _UNSEEN_INPUT_TOKENS, output_tokens, settings)


def _price(input_tokens: int, output_tokens: int, settings: Settings) -> float:
    return round((input_tokens * settings.gemini_input_usd + output_tokens * settings.gemini_output_usd) / 1_000_000, 6)


def cost_of(reply: "BaseMessage") -> float:
    """Zero for any other model, whose prices we do not know."""
    return float(reply.response_metadata.get(COST, 0))
