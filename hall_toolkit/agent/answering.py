"""Ask, check, and repair once: how the graph, the middleware and the report all get a text that may be shown."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from hall_toolkit.agent.asking import ModelReply
from hall_toolkit.checks.checker import CheckedAnswer
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.plain_text import one_line
from hall_toolkit.core.prices import Usage
from hall_toolkit.core.shapes import Claim, Verdict
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.services.gemini.access import cost_of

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


_MOST_LISTED = 30
_LONGEST_PHRASE = 80
_REQUEST = """直前の回答を資料と機械的に照合したところ、次の記述は資料で確認できませんでした。

{faults}

資料を読み直し、回答の全文を書き直してください。ツールは使えません。
- 数字、引用、投稿者は資料のとおりに直し、それが書かれた投稿へのリンクを同じ文に置きます。
- 資料にないことは削るか、確認できなかったと書きます。設定は、投稿者の言葉としてだけ書きます。
- 上に挙げていない記述とリンクは、そのまま残します。
- 書き直した回答だけを出力します。お詫びや照合への言及、〔未確認〕などの印は書きません。"""


def needs_repair(checked: CheckedAnswer) -> bool:
    return bool(_with_verdict(checked, "unsupported"))


def repair_request(checked: CheckedAnswer) -> str:
    """The user's turn that follows the faulty answer."""
    faults = list(dict.fromkeys(map(_line, _with_verdict(checked, "unsupported"))))
    rest = [f"- ほか{len(faults) - _MOST_LISTED}件"] if len(faults) > _MOST_LISTED else []
    return _REQUEST.format(faults="\n".join([*faults[:_MOST_LISTED], *rest]))


def is_improvement(second: CheckedAnswer, first: CheckedAnswer) -> bool:
    """For a second answer that ended normally. It cannot win by leaving out what was right."""
    return (
        bool(second.text.strip())
        and len(_with_verdict(second, "unsupported")) < len(_with_verdict(first, "unsupported"))
        and len(_with_verdict(second, "matched")) >= len(_with_verdict(first, "matched"))
    )


def _with_verdict(checked: CheckedAnswer, verdict: Verdict) -> list[Claim]:
    return [claim for claim in checked.claims if claim["verdict"] == verdict]


def _line(claim: Claim) -> str:
    source = f"（{claim['source']}）" if claim["source"] else ""
    return f"- {one_line(claim['text'])[:_LONGEST_PHRASE]}: {claim['reason']}{source}"
