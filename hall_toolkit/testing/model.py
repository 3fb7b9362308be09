"""The stand-in model as a LangChain chat model."""

import json
import uuid
from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool

from hall_toolkit.testing.stand_in import Turn, respond


class SimulatedModel(BaseChatModel):
    """Picks tools by the question's keywords and quotes their results. It says nothing of how Gemini behaves."""

    @property
    def _llm_type(self) -> str:
        return "hall-toolkit-simulated"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(tools=[convert_to_openai_tool(tool)["function"] for tool in tools])

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        start = max((i for i, message in enumerate(messages) if message.type == "human"), default=0)
        tools = {tool["name"]: json.dumps(tool, ensure_ascii=False) for tool in kwargs.get("tools", [])}
        system = "\n".join(message.text for message in messages if message.type == "system")
        turn = Turn(system, messages[start].text, tools)
        for message in messages[start:]:
            if message.type == "tool":
                turn.add_result(message.name or "", message.text)
        reply = respond(turn)
        if isinstance(reply, str):
            answer = AIMessage(reply)
        else:
            answer = AIMessage(
                "", tool_calls=[{"name": name, "args": args, "id": uuid.uuid4().hex} for name, args in reply]
            )
        return ChatResult(generations=[ChatGeneration(message=answer)])
