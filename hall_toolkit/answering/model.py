"""The model that our own graphs ask: the caller's, or else the toolkit's."""

import asyncio
from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from hall_toolkit.answering.asking import ModelReply, aask_unseen, ask_unseen
from hall_toolkit.gemini.access import GeminiAccess
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.pipeline import Pipeline


class Model:
    """Give `ask` or `aask` to a `Question`, which checks what they return."""

    def __init__(self, pipeline: Pipeline, given: BaseChatModel | None, tools: Sequence[BaseTool] = ()) -> None:
        self._gemini = GeminiAccess(pipeline.settings, pipeline.keys, pipeline.database, pipeline.transport)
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
