"""One request to a model, out of streaming clients' sight. A failure is returned, never raised."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import LanguageModelLike
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableWithFallbacks
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp

from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.masking import Masker
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.services.gemini.failures import explain_exception, explain_reply
from hall_toolkit.services.reading_model import unstreamed
from hall_toolkit.toolkit import counted_model, require_model

logger = logging.getLogger(__name__)

Errors = tuple[type[Exception], ...]


@dataclass(frozen=True)
class ModelReply:
    message: AIMessage
    error: ToolError | None
    structured: object = None  # what a `response_format` parsed from it

    @property
    def is_final(self) -> bool:
        calls = self.message.tool_calls or self.message.invalid_tool_calls
        return not self.error and (self.structured is not None or not calls)


def ask_unseen(request: Callable[[], AIMessage], keys: Keys, let_through: Errors = ()) -> ModelReply:
    try:
        with unstreamed():
            message = request()
    except Exception as error:
        return _failed(error, keys.masker, let_through)
    return ModelReply(message, explain_reply(message))


async def aask_unseen(request: Callable[[], Awaitable[AIMessage]], keys: Keys, let_through: Errors = ()) -> ModelReply:
    try:
        with unstreamed():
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


class Model:
    """Give `ask` or `aask` to a `Question`, which checks what they return."""

    def __init__(
        self, pipeline: Pipeline, given: LanguageModelLike | str | None, tools: Sequence[BaseTool] = ()
    ) -> None:
        if isinstance(given, str):
            from langchain.chat_models import init_chat_model

            given = init_chat_model(given)
        if given is not None:
            require_model(given, "model")
        self._pipeline = pipeline
        self._given: Any = given
        self._tools = tools
        self._bound = PerProcess(self._bind)

    def ask(self, messages: list[BaseMessage], may_call: bool = False) -> ModelReply:
        return ask_unseen(lambda: self._bound.get()[may_call].invoke(messages), self._pipeline.keys)

    async def aask(self, messages: list[BaseMessage], may_call: bool = False) -> ModelReply:
        async def request() -> AIMessage:
            bound = await asyncio.to_thread(self._bound.get)
            return await bound[may_call].ainvoke(messages)

        return await aask_unseen(request, self._pipeline.keys)

    def _bind(self) -> dict[bool, Runnable[Any, AIMessage]]:
        model = self._given or counted_model(self._pipeline)
        if not self._tools:
            return {True: model, False: model}
        choice = tool_choice_for_none(model)
        tools_off = model.bind_tools(self._tools, tool_choice=choice) if choice else model
        return {True: model.bind_tools(self._tools), False: tools_off}


# With thinking on, Claude's adapter drops a plain "none".
_NO_TOOL: dict[str | None, Any] = {
    **dict.fromkeys(("chat-google-generative-ai", "openai-chat", "azure-openai-chat"), "none"),
    "anthropic-chat": {"type": "none"},
}


def tool_choice_for_none(model: object) -> Any:
    """What turns tools off and keeps them declared, as a history and a prompt cache need. None if it is not known."""
    if isinstance(model, RunnableWithFallbacks):
        first, *others = map(tool_choice_for_none, model.runnables)
        return first if all(each == first for each in others) else None
    return _NO_TOOL.get(getattr(model, "_llm_type", None))
