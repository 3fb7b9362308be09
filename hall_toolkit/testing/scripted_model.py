"""A chat model that says what a test tells it to."""

import threading
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from pydantic import Field, PrivateAttr

Step = str | Sequence[tuple[str, Mapping[str, Any]]]


def as_message(step: Step) -> AIMessage:
    if isinstance(step, str):
        return AIMessage(step)
    return AIMessage("", tool_calls=[{"name": name, "args": dict(args), "id": uuid.uuid4().hex} for name, args in step])


class ScriptedModel(BaseChatModel):
    """Plays `steps` in order, across turns: a string is an answer, and a list of (tool name, arguments) is a round of
    calls. `requests` holds the messages that it was given, a list for each time that it was asked.
    """

    steps: list[Step]
    requests: list[list[BaseMessage]] = Field(default_factory=list, repr=False, exclude=True)
    _lock: threading.Lock = PrivateAttr(default_factory=threading.Lock)

    def __init__(self, steps: Sequence[Step], **fields: Any) -> None:
        super().__init__(steps=steps, **fields)  # type: ignore[call-arg]

    @property
    def _llm_type(self) -> str:
        return "hall-toolkit-scripted"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Runnable[LanguageModelInput, AIMessage]:
        return self

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        with self._lock:
            played = len(self.requests)
            self.requests.append(messages)
        if played >= len(self.steps):
            raise IndexError(f"ScriptedModel was asked for step {played + 1}, but its script has {len(self.steps)}.")
        return ChatResult(generations=[ChatGeneration(message=as_message(self.steps[played]))])
