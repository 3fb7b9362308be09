"""Asks the model, out of streaming clients' sight. A failure is returned, never raised."""

import asyncio
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import BaseTool
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp

from hall_toolkit.agent.model_failures import KEY_MISSING, ModelFailure, explain_exception, explain_reply
from hall_toolkit.runtime.pipeline import Pipeline

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelReply:
    message: AIMessage
    problem: str | None


class Model:
    def __init__(self, pipeline: Pipeline, given: BaseChatModel | None, tools: Sequence[BaseTool] = ()) -> None:
        self._pipeline = pipeline
        self._given = given
        self._tools = tools
        self._lock = threading.Lock()
        self._built: dict[bool, Runnable[Any, AIMessage]] = {}

    def ask(self, messages: list[BaseMessage], config: RunnableConfig, *, with_tools: bool = False) -> ModelReply:
        try:
            with _unstreamed(config) as hidden:
                reply = self._build()[with_tools].invoke(messages, hidden)
        except GraphBubbleUp:
            raise
        except Exception as error:
            return self._failed(error)
        return ModelReply(reply, explain_reply(reply))

    async def aask(
        self, messages: list[BaseMessage], config: RunnableConfig, *, with_tools: bool = False
    ) -> ModelReply:
        try:
            built = self._built or await asyncio.to_thread(self._build)
            with _unstreamed(config) as hidden:
                reply = await built[with_tools].ainvoke(messages, hidden)
        except GraphBubbleUp:
            raise
        except Exception as error:
            return self._failed(error)
        return ModelReply(reply, explain_reply(reply))

    def _failed(self, error: Exception) -> ModelReply:
        problem = explain_exception(error, self._pipeline.keys.masker)
        logger.warning("%s", problem)
        return ModelReply(AIMessage(""), problem)

    def _build(self) -> dict[bool, Runnable[Any, AIMessage]]:
        with self._lock:
            if not self._built:
                model = self._given or self._default()
                self._built = {False: model, True: model.bind_tools(self._tools) if self._tools else model}
            return self._built

    def _default(self) -> BaseChatModel:
        settings, keys = self._pipeline.settings, self._pipeline.keys
        if settings.demo:
            from hall_toolkit.testing.model import SimulatedModel

            return SimulatedModel(services=self._pipeline.transport)  # type: ignore[arg-type]
        if not (key := keys.get("google_api_key")):
            raise ModelFailure(KEY_MISSING)
        from hall_toolkit.agent.gemini import build_gemini

        return build_gemini(settings, key, keys.masker)


@contextmanager
def _unstreamed(config: RunnableConfig) -> Iterator[RunnableConfig]:
    """Takes the streaming handlers away, as `astream_events` ignores the tag. The tag stays as a second guard."""
    callbacks = config.get("callbacks")
    if isinstance(callbacks, BaseCallbackManager):
        callbacks = callbacks.copy()
        for handler in [each for each in callbacks.handlers if hasattr(each, "tap_output_aiter")]:
            callbacks.remove_handler(handler)
    hidden: RunnableConfig = {**config, "callbacks": callbacks, "tags": [*config.get("tags", []), TAG_NOSTREAM]}
    token = var_child_runnable_config.set(hidden)  # a bound model merges the surrounding handlers back in
    try:
        yield hidden
    finally:
        var_child_runnable_config.reset(token)
