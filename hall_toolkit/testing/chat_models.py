"""LangChain chat models for tests: one that says what it is told to, and the stand-in."""

import base64
import threading
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field, PrivateAttr

from hall_toolkit.testing.gemini_api import structured_reply
from hall_toolkit.testing.simulated_posts import Body, Timeline
from hall_toolkit.testing.simulated_services import STALL, SimulatedServices
from hall_toolkit.testing.stand_in import Turn, respond

Step = str | Sequence[tuple[str, Mapping[str, Any]]]


def _as_message(step: Step) -> AIMessage:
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

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        with self._lock:
            played = len(self.requests)
            self.requests.append(messages)
        if played >= len(self.steps):
            raise IndexError(f"ScriptedModel was asked for step {played + 1}, but its script has {len(self.steps)}.")
        return ChatResult(generations=[ChatGeneration(message=_as_message(self.steps[played]))])


class SimulatedModelError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(code, message)
        self.code = code


class SimulatedModel(BaseChatModel):
    """Picks tools by the question's keywords and quotes their results. It says nothing of how Gemini behaves.

    Given `services`, it fails when they are told to `fail("gemini", …)`, and as a reading model it gives what they
    planted.
    """

    services: SimulatedServices | None = Field(default=None, repr=False, exclude=True)

    @property
    def _llm_type(self) -> str:
        return "hall-toolkit-simulated"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Runnable[LanguageModelInput, AIMessage]:
        offered = () if kwargs.get("tool_choice") in ("none", "NONE") else tools
        return self.bind(tools=[convert_to_openai_tool(tool)["function"] for tool in offered])

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        failure = self.services.take_failure("gemini") if self.services else None
        reply = _failed_reply(*failure) if failure else self._reply(messages, kwargs.get("tools", []))
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _reply(self, messages: list[BaseMessage], declared: list[Body]) -> AIMessage:
        if len(declared) == 1 and {"facts", "sentences"} & set(declared[0].get("parameters", {}).get("properties", ())):
            timeline = self.services.timeline if self.services else Timeline()
            return _as_message([(declared[0]["name"], structured_reply(messages[-1].text, timeline))])
        tools = {tool["name"]: tool for tool in declared}
        turn = Turn("\n".join(message.text for message in messages if message.type == "system"), tools)
        for message in messages:
            if message.type == "human":
                turn.add_question(message.text)
                images = [each.get("base64") for each in message.content_blocks if each["type"] == "image"]
                turn.image = base64.b64decode(images[0] or "") if images else None
            elif message.type == "tool":
                turn.add_result(message.name or "", message.text)
        return _as_message(respond(turn))


def _failed_reply(status: int, body: Body) -> AIMessage:
    """Fails as Gemini's client does: an error status raises, and a blocked or empty reply does not."""
    if status == STALL:
        raise TimeoutError("The simulated model did not answer.")
    if "error" in body:
        raise SimulatedModelError(status, body["error"]["message"])
    return AIMessage("", response_metadata={"finish_reason": body["candidates"][0]["finishReason"]})
