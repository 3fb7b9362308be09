"""One request to any model, out of streaming clients' sight. A failure is returned, never raised."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp

from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.masking import Masker
from hall_toolkit.gemini.failures import explain_exception, explain_reply
from hall_toolkit.runtime.keys import Keys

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
