"""Ask, check, and repair once: how the graph, the middleware and the report all get a text that may be shown."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from hall_toolkit.answering.asking import ModelReply
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.usage import Usage
from hall_toolkit.evidence.check import CheckedAnswer
from hall_toolkit.evidence.repair import is_improvement, needs_repair, repair_request
from hall_toolkit.gemini.cost import cost_of
from hall_toolkit.runtime.keys import Keys

# The flag says whether the model may call tools.
Ask = Callable[[list[BaseMessage], bool], ModelReply]
AsyncAsk = Callable[[list[BaseMessage], bool], Awaitable[ModelReply]]


@dataclass(frozen=True)
class Answer:
    raw: AIMessage  # unchecked: never show it
    checked: CheckedAnswer
    error: ToolError | None  # why it is not whole
    usage: Usage  # the repair's too

    @property
    def is_final(self) -> bool:
        return not (self.error or self.raw.tool_calls or self.raw.invalid_tool_calls)


@dataclass(frozen=True)
class Question:
    """`check` is the last thing done to the model's text, so any escaping belongs inside it, first."""

    messages: list[BaseMessage]
    check: Callable[[str], CheckedAnswer]
    keys: Keys
    may_repair: bool
    may_call: bool = False

    def answer(self, ask: Ask) -> Answer:
        first = self._read(ask(self.messages, self.may_call))
        repair = self._repair_of(first)
        return _better(first, self._read(ask(repair, False))) if repair else first

    async def aanswer(self, ask: AsyncAsk) -> Answer:
        first = self._read(await ask(self.messages, self.may_call))
        repair = self._repair_of(first)
        return _better(first, self._read(await ask(repair, False))) if repair else first

    def _read(self, reply: ModelReply) -> Answer:
        checked = self.check(self.keys.masker.content(reply.message.text))
        return Answer(reply.message, checked, reply.error, Usage(model_cost_usd=cost_of(reply.message)))

    def _repair_of(self, first: Answer) -> list[BaseMessage] | None:
        if self.may_repair and first.is_final and needs_repair(first.checked):
            return [*self.messages, first.raw, HumanMessage(repair_request(first.checked))]
        return None


def _better(first: Answer, second: Answer) -> Answer:
    kept = second if second.is_final and is_improvement(second.checked, first.checked) else first
    return replace(kept, usage=first.usage + second.usage)
