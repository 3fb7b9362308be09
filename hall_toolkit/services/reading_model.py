"""The model that reads for us, with no tools and structured output: the caller's, or else our Gemini."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import Json, to_json
from hall_toolkit.core.wording import Wording
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.services.gemini.access import GeminiAccess, cost_of
from hall_toolkit.services.gemini.failures import explain_exception, explain_reply, key_missing, model_failed

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig


@dataclass(frozen=True)
class StructuredReply:
    """Either a whole reply or why there is none. One that was cut off still has its cost."""

    value: Json  # the model's word, of any shape: verify it. Empty beside an error.
    error: ToolError | None = None
    cost_usd: float = 0.0
    was_answered: bool = False  # with an error: a reply came, and was cut off, blocked or malformed


class ReadingModel:
    """Making one costs nothing. Run its methods on the background loop."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._gemini = GeminiAccess(pipeline)

    @property
    def is_stand_in(self) -> bool:
        return self._pipeline.settings.demo and self._pipeline.reading_model is None

    async def why_missing(self) -> ToolError | None:
        """None if there is a model to ask. It sends nothing."""
        is_given = self._pipeline.reading_model is not None
        return None if is_given or await asyncio.to_thread(self._gemini.has_key) else key_missing()

    async def ask(self, instructions: str, task: Json, schema: Json) -> StructuredReply:
        """One request, which ends with `task` as JSON. `schema` needs a `title`. Never raises."""
        try:
            output = await self._send(instructions, to_json(task), schema)
        except Exception as error:
            return StructuredReply({}, explain_exception(error, self._pipeline.keys.masker))
        reply, value = output["raw"], output["parsed"]
        failure = explain_reply(reply)  # first, as a parser mends JSON that was cut off
        if not (failure or isinstance(value, dict)):
            failure = model_failed(
                f"モデルの応答が、指定した形式ではありませんでした。{Wording.ASK_AGAIN}", retryable=True
            )
        return StructuredReply({} if failure else value, failure, cost_of(reply), was_answered=True)

    async def _send(self, instructions: str, task: str, schema: Json) -> Any:
        messages = [("system", instructions), ("human", task)]
        if theirs := self._pipeline.reading_model:
            with unstreamed():  # on a thread, since their async client may belong to their own loop
                reading = asyncio.to_thread(theirs.with_structured_output(schema, include_raw=True).invoke, messages)
                return await asyncio.wait_for(reading, self._pipeline.settings.gemini_timeout)
        ours = await asyncio.to_thread(self._gemini.model)
        with unstreamed():
            quick = ours.model_copy(update={"reasoning_effort": "low"})
            return await quick.with_structured_output(schema, include_raw=True).ainvoke(messages)


@contextmanager
def unstreamed() -> Iterator[None]:
    """Keeps a model's unchecked text from the clients of the calling graph.

    It takes the streaming handlers away, as `astream_events` ignores the tag. The tag stays as a second guard.
    """
    from langchain_core.callbacks import BaseCallbackManager
    from langchain_core.runnables.config import ensure_config, var_child_runnable_config
    from langgraph.constants import TAG_NOSTREAM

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
