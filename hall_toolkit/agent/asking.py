"""One request to a model, out of streaming clients' sight. A failure is returned, never raised."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import BaseTool
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp

from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.masking import Masker
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.services.gemini.access import GeminiAccess
from hall_toolkit.services.gemini.failures import explain_exception, explain_reply

logger = logging.getLogger(__name__)

Errors = tuple[type[Exception], ...]


@dataclass(frozen=True)
class ModelReply:
    message: AIMessage
    error: ToolError | None


def ask_unseen(request: Callable[[], AIMessage], keys: Keys, let_through: Errors = ()) -> ModelReply:
    try:
        with _unstreamed():
            message = request()
    except Exception as error:
        return _failed(error, keys.masker, let_through)
    return ModelReply(message, explain_reply(message))


async def aask_unseen(request: Callable[[], Awaitable[AIMessage]], keys: Keys, let_through: Errors = ()) -> ModelReply:
    try:
        with _unstreamed():
            message = await request()
    except Exception as error:
        return _failed(error, keys.masker, let_through)
    return ModelReply(message, explain_reply(message))


def _failed(error: Exception, masker: Masker, let_through: Errors) -> ModelReply:
    # A structured response that does not parse may have been cut off or filtered, which is the failure to name.
    if isinstance(reply := getattr(error, "ai_message", None), AIMessage) and (failure := explain_reply(reply)):
        return ModelReply(reply, failure)
    if isinstance(error, (GraphBubbleUp, *let_through)):
        raise error
    failure = explain_exception(error, masker)
    logger.warning("%s", failure.message)
    return ModelReply(AIMessage(""), failure)


@contextmanager
def _unstreamed() -> Iterator[None]:
    """Takes the streaming handlers away, as `astream_events` ignores the tag. The tag stays as a second guard."""
    config = ensure_config()
    callbacks = config.get("callbacks")
    if isinstance(callbacks, BaseCallbackManager):
        callbacks = callbacks.copy()
        for handler in [each for each in callbacks.handlers if hasattr(each, "tap_output_aiter")]:
            callbacks.remove_handler(handler)
    hidden: RunnableConfig = {**config, "callbacks": callbacks, "tags": [*config.get("tags", []), TAG_NOSTREAM]}
    token = var_child_runnable_config.set(hidden)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


class Model:
    """Give `ask` or `aask` to a `Question`, which checks what they return."""

    def __init__(self, pipeline: Pipeline, given: BaseChatModel | None, tools: Sequence[BaseTool] = ()) -> None:
        self._gemini = GeminiAccess(pipeline)
        self._given = given
        self._tools = tools
        self._bound = PerProcess(self._bind)

    def ask(self, messages: list[BaseMessage], may_call: bool = False) -> ModelReply:
        return ask_unseen(lambda: self._bound.get()[may_call].invoke(messages), self._gemini.keys)

    async def aask(self, messages: list[BaseMessage], may_call: bool = False) -> ModelReply:
        async def request() -> AIMessage:
            bound = await asyncio.to_thread(self._bound.get)
            return await bound[may_call].ainvoke(messages)

        return await aask_unseen(request, self._gemini.keys)

    def _bind(self) -> dict[bool, Runnable[Any, AIMessage]]:
        model = self._given or self._gemini.model()
        if not self._tools:
            return {True: model, False: model}
        tools_off = model.bind_tools(self._tools, tool_choice="none") if keeps_declarations(model) else model
        return {True: model.bind_tools(self._tools), False: tools_off}


def keeps_declarations(model: object) -> bool:
    """With tools off, Gemini still needs those that its history calls. Not every adapter knows `tool_choice="none"`."""
    return getattr(model, "_llm_type", None) == "chat-google-generative-ai"
