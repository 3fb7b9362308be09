"""One request to a model, out of streaming clients' sight. A failure is returned, never raised."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from langchain_core.language_models import LanguageModelLike
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.runnables import Runnable, RunnableWithFallbacks
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp

from hall_toolkit.core.errors import ToolError
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.services.gemini.failures import explain_exception, explain_reply
from hall_toolkit.services.reading_model import unstreamed
from hall_toolkit.toolkit import counted_model, require_model

logger = logging.getLogger(__name__)

T = TypeVar("T")


def without_loop(steps: Coroutine[Any, Any, T]) -> T:
    """Runs async code for a sync caller, in the caller's thread. Nothing in it may suspend: see `blocking`."""
    try:
        steps.send(None)
    except StopIteration as finished:
        return cast(T, finished.value)
    raise RuntimeError("A step needed an event loop.")


def blocking(function: Callable[..., T]) -> Callable[..., Awaitable[T]]:
    """A sync function in the place of an async one, so that the steps around it are written once."""

    async def call(*arguments: object) -> T:
        return function(*arguments)

    return call


@dataclass(frozen=True)
class ModelReply:
    message: AIMessage
    error: ToolError | None = None
    structured: object = None  # what a `response_format` parsed from it
    tool_replies: Sequence[ToolMessage] = ()  # LangChain's own, to the calls that gave that or tried to

    @property
    def is_final(self) -> bool:
        calls = self.message.tool_calls or self.message.invalid_tool_calls
        return not self.error and (self.structured is not None or not calls)


async def ask_unseen(
    request: Callable[[], Awaitable[ModelReply]], keys: Keys, let_through: tuple[type[Exception], ...] = ()
) -> ModelReply:
    try:
        with unstreamed():
            reply = await request()
    except Exception as error:
        # A structured response that does not parse may have been cut off or filtered, which is the failure to name.
        if isinstance(message := getattr(error, "ai_message", None), AIMessage) and (failure := explain_reply(message)):
            return ModelReply(message, failure)
        if isinstance(error, (GraphBubbleUp, *let_through)):
            raise
        failure = explain_exception(error, keys.masker)
        logger.warning("%s", failure.message)
        return ModelReply(AIMessage(""), failure)
    failure = explain_reply(reply.message)
    return ModelReply(reply.message, failure) if failure else reply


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
        self._keys = pipeline.keys
        self._bound = PerProcess(lambda: _with_and_without(tools, given or counted_model(pipeline)))

    def ask(self, messages: list[BaseMessage], may_call: bool = False) -> ModelReply:
        request = blocking(lambda: ModelReply(self._bound.get()[may_call].invoke(messages)))
        return without_loop(ask_unseen(request, self._keys))

    async def aask(self, messages: list[BaseMessage], may_call: bool = False) -> ModelReply:
        async def request() -> ModelReply:
            bound = await asyncio.to_thread(self._bound.get)
            return ModelReply(await bound[may_call].ainvoke(messages))

        return await ask_unseen(request, self._keys)


def _with_and_without(tools: Sequence[BaseTool], model: Any) -> dict[bool, Runnable[Any, AIMessage]]:
    """By whether it may call them."""
    if not tools:
        return {True: model, False: model}
    choice = tool_choice_for_none(model)
    tools_off = model.bind_tools(tools, tool_choice=choice) if choice else model
    return {True: model.bind_tools(tools), False: tools_off}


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
