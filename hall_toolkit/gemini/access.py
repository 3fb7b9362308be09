"""Builds the toolkit's own model on first use: Gemini, or the stand-in for a demo."""

from typing import TYPE_CHECKING, Any

from hall_toolkit.gemini.failures import key_missing
from hall_toolkit.runtime.keys import Keys
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.store.database import Database

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


class GeminiAccess:
    """Making one costs nothing. `transport` is the demo's simulated services."""

    def __init__(self, settings: Settings, keys: Keys, database: Database, transport: Any = None) -> None:
        self._settings = settings
        self.keys = keys
        self._database = database
        self._transport = transport
        self._model = PerProcess(self._build)  # a forked child must not share its parent's connections

    def model(self) -> "BaseChatModel":
        """The first call imports for seconds and may ask the keyring, so never make it on an event loop."""
        return self._model.get()

    def _build(self) -> "BaseChatModel":
        if self._settings.demo:
            from hall_toolkit.testing.model import SimulatedModel

            return SimulatedModel(services=self._transport)
        if not (key := self.keys.get("google_api_key")):
            raise key_missing()
        from hall_toolkit.gemini.adapter import build_gemini

        return build_gemini(self._settings, key, self.keys, self._database)
