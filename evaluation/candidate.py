"""The model under test, and the meter that caps its requests."""

from dataclasses import dataclass
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import LLMResult

from hall_toolkit import Settings
from hall_toolkit.core.errors import SettingsError
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.services.gemini.access import GeminiAccess
from hall_toolkit.testing import SimulatedModel
from hall_toolkit.tools import build_pipeline

STAND_IN = "stand-in"
_GEMINI = "google_genai:"


@dataclass(frozen=True)
class Candidate:
    name: str
    model: BaseChatModel

    @property
    def is_paid(self) -> bool:
        return self.name != STAND_IN

    @property
    def reader(self) -> BaseChatModel | None:
        """For facts and reviews. None leaves them to the stand-in of the simulated services."""
        if self.is_our_gemini:
            return self.model.model_copy(update={"reasoning_effort": "low"})  # as the product asks it
        return self.model if self.is_paid else None

    @property
    def is_our_gemini(self) -> bool:
        return self.name.startswith(_GEMINI)


def choose(name: str | None, settings: Settings) -> Candidate:
    """Gemini is built as the product builds it, so it spends from the daily budget in the user's own store."""
    keys = Keys(settings)
    name = name or (_GEMINI + settings.gemini_model if keys.get("google_api_key") else STAND_IN)
    if name == STAND_IN:
        return Candidate(name, SimulatedModel())
    if not all(name.partition(":")):
        raise SettingsError(f"MODEL must be provider:name, as in {_GEMINI}{settings.gemini_model}, or {STAND_IN}.")
    try:
        if name.startswith(_GEMINI):
            real = settings.model_copy(update={"demo": False, "gemini_model": name.removeprefix(_GEMINI)})
            return Candidate(name, GeminiAccess(build_pipeline(real)).model())
        from langchain.chat_models import init_chat_model

        return Candidate(name, init_chat_model(name))
    except Exception as error:  # each provider has its own, for a missing package or key
        raise SettingsError(f"Cannot build {name}: {keys.masker.error(str(error))}") from None


class Meter(BaseCallbackHandler):
    """Counts a model's requests and tokens, and refuses a request past the cap before it is sent."""

    raise_error = True

    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.requests = self.input_tokens = self.output_tokens = 0
        self.has_refused = False

    def on_chat_model_start(self, *args: Any, **kwargs: Any) -> None:
        if self.requests >= self.cap:
            self.has_refused = True
            raise RuntimeError(f"the cap of {self.cap} requests was reached")
        self.requests += 1

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        tokens = getattr(getattr(response.generations[0][0], "message", None), "usage_metadata", None) or {}
        self.input_tokens += tokens.get("input_tokens", 0)
        self.output_tokens += tokens.get("output_tokens", 0)
