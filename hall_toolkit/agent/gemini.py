"""Gemini, as this toolkit uses it. Importing this module takes seconds, so it is only imported on first use."""

from typing import Any

from langchain_core.outputs import ChatResult
from langchain_google_genai import ChatGoogleGenerativeAI
from pydantic import PrivateAttr

from hall_toolkit.agent.model_failures import ModelFailure, explain_exception
from hall_toolkit.core.masking import Masker
from hall_toolkit.runtime.settings import Settings


class Gemini(ChatGoogleGenerativeAI):
    """Masks its errors before a tracer sees them: Google's own text can quote the key."""

    _masker: Masker = PrivateAttr()

    def _generate(
        self, messages: Any, stop: Any = None, run_manager: Any = None, *args: Any, **kwargs: Any
    ) -> ChatResult:
        try:
            return super()._generate(messages, stop, run_manager, *args, **kwargs)
        except Exception as error:
            cause = explain_exception(error, self._masker)
        raise ModelFailure(cause)

    async def _agenerate(
        self, messages: Any, stop: Any = None, run_manager: Any = None, *args: Any, **kwargs: Any
    ) -> ChatResult:
        try:
            return await super()._agenerate(messages, stop, run_manager, *args, **kwargs)
        except Exception as error:
            cause = explain_exception(error, self._masker)
        raise ModelFailure(cause)


def build_gemini(settings: Settings, key: str, masker: Masker) -> Gemini:
    options: dict[str, Any] = {
        "api_key": key,
        "base_url": settings.google_gemini_base_url,
        "vertexai": False,
        "timeout": settings.gemini_timeout,
        "max_retries": 1,  # counts attempts; the SDK would also retry a timeout, which may have been billed
        "use_interactions_api": settings.gemini_interactions_api,
        "disable_streaming": True,  # no text may leave before its links are checked
    }
    model = Gemini(model=settings.gemini_model, **options)
    model._masker = masker
    return model
