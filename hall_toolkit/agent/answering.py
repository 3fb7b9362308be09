"""Ask, check, review and repair: how the graph, the middleware and the report all get a text that may be shown."""

import re
from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import Enum
from functools import cached_property, partial
from typing import Any, Self

from langchain_core.messages import BaseMessage, HumanMessage
from pydantic import AnyUrl, BaseModel

from hall_toolkit.agent.asking import ModelReply, blocking, without_loop
from hall_toolkit.checks.checker import Checker, joined
from hall_toolkit.checks.review import Reviewed, Reviewer
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.prices import Usage, add_usd
from hall_toolkit.core.safe_text import one_line
from hall_toolkit.core.shapes import CheckedAnswer, Claim, Verdict
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.services.gemini.access import COST, cost_of
from hall_toolkit.services.reading_model import ReadingModel

_MAY_CLAIM = re.compile(r"[.:@「]|\d.*[^\x00-\x7f]|[^\x00-\x7f].*\d")

# The flag says whether the model may call tools.
Ask = Callable[[list[BaseMessage], bool], ModelReply]
AsyncAsk = Callable[[list[BaseMessage], bool], Awaitable[ModelReply]]
AsyncReview = Callable[..., Awaitable[Reviewed]]


@dataclass(frozen=True)
class Answer:
    question: "Question"
    reply: ModelReply  # unchecked: never show it
    reviewed: Reviewed
    usage: Usage  # the reviews' and the repair's too

    @property
    def checked(self) -> CheckedAnswer:
        return self.reviewed.whole

    @property
    def error(self) -> ToolError | None:
        return self.reply.error

    def claims(self, verdict: Verdict) -> list[Claim]:
        return [claim for claim in self.checked.claims if claim["verdict"] == verdict]

    @cached_property
    def texts(self) -> dict[str, str]:
        """Each of the model's texts, and what the checks made of it."""
        return {text: part.text for text, part in zip(_texts_of(self.reply), self.reviewed.parts, strict=True)}

    @cached_property
    def structured(self) -> object:
        return rewritten(self.reply.structured, self.texts.__getitem__)


@dataclass(frozen=True)
class Question:
    pipeline: Pipeline
    messages: list[BaseMessage]
    checker: Checker
    may_call: bool
    may_repair: bool

    @classmethod
    def of(cls, pipeline: Pipeline, messages: list[BaseMessage], checker: Checker, *, may_call: bool = False) -> Self:
        return cls(pipeline, messages, checker, may_call, pipeline.settings.claim_check == "repair")

    def answer(self, ask: Ask) -> Answer:
        return without_loop(self.aanswer(blocking(ask), blocking(Reviewer.review)))

    async def aanswer(self, ask: AsyncAsk, review: AsyncReview = Reviewer.areview) -> Answer:
        review = partial(review, Reviewer(self.checker, ReadingModel(self.pipeline), self.pipeline.keys.masker))
        first = await self._read(await ask(self.messages, self.may_call), review)
        faults = first.claims("unsupported")
        if not (faults and self.may_repair and first.reply.is_final):
            return first
        repair = [*self.messages, first.reply.message, HumanMessage(_repair_request(faults))]
        return _better(first, await self._read(await ask(repair, False), review, first))

    async def _read(self, reply: ModelReply, review: AsyncReview, first: Answer | None = None) -> Answer:
        parts = [self.checker.check(self.pipeline.keys.masker.content(text)) for text in _texts_of(reply)]
        # A first reply's text also ends the turn if it was cut off, or came with calls that it may not make.
        is_shown = reply.is_final or (not first and reply.message.text and (reply.error or not self.may_call))
        if is_shown and self._is_reviewed(reply):
            reviewed = await review(parts, first.reviewed.doubts if first else None)
        else:
            reviewed = Reviewed(parts, joined(parts))
        cost = add_usd(cost_of(reply.message), reviewed.whole.model_cost_usd)
        return Answer(self, reply, reviewed, Usage(model_cost_usd=cost))

    def _is_reviewed(self, reply: ModelReply) -> bool:
        settings = self.pipeline.settings
        # By default, nobody's text goes to a vendor that they did not choose.
        is_chosen = self.pipeline.reading_model is not None or COST in reply.message.response_metadata
        return settings.claim_check != "off" and (is_chosen if settings.review is None else settings.review)


def _texts_of(reply: ModelReply) -> list[str]:
    """The prose, then each string of a structured response. One that came with no call is the message's text."""
    texts = [str(reply.message.text) if reply.structured is None or reply.message.tool_calls else ""]

    def note(text: str) -> str:
        texts.append(text)
        return text

    rewritten(reply.structured, note)
    return list(dict.fromkeys(texts))


def rewritten(value: Any, change: Callable[[str], str]) -> Any:
    """A structured response with every string changed, at any depth. It is not validated again."""
    if isinstance(value, Enum):
        return value
    if isinstance(value, str | AnyUrl):
        return value if (changed := change(str(value))) == str(value) else changed
    if isinstance(value, BaseModel):
        return value.model_copy(update={name: new for name, old in value if (new := rewritten(old, change)) != old})
    if is_dataclass(value):
        twin = copy(value)
        for each in fields(value):
            object.__setattr__(twin, each.name, rewritten(getattr(value, each.name), change))  # frozen ones too
        return twin
    if isinstance(value, dict):
        # Most keys are the schema's names, which must stay. One with a figure or an address in it is the model's.
        keys = (change(key) if isinstance(key, str) and _MAY_CLAIM.search(key) else key for key in value)
        return {key: rewritten(item, change) for key, item in zip(keys, value.values(), strict=True)}
    if isinstance(value, list | tuple | set | frozenset):
        return getattr(value, "_make", type(value))(rewritten(item, change) for item in value)
    return value


def _better(first: Answer, second: Answer) -> Answer:
    """The second cannot win by leaving out what was right, or by going unreviewed."""

    def upheld(answer: Answer) -> int:
        return len(answer.claims("matched")) - answer.reviewed.overruled

    has_won = (
        second.reply.is_final
        and second.checked.text.strip()
        and (second.reviewed.was_judged or not first.reviewed.doubts)
        and len(second.claims("unsupported")) < len(first.claims("unsupported"))
        and upheld(second) >= upheld(first)
    )
    return replace(second if has_won else first, usage=first.usage + second.usage)


_MOST_LISTED = 30
_LONGEST_PHRASE = 80
_REQUEST = """直前の回答を資料と照合したところ、次の記述は資料で確認できませんでした。

{faults}

資料を読み直し、回答の全文を書き直してください。ツールは使えません。
- 数字、引用、名前、日付、投稿者は資料のとおりに直し、それが書かれた投稿へのリンクを同じ文に置きます。
- 資料にないことは削るか、確認できなかったと書きます。設定は、投稿者の言葉としてだけ書きます。
- 上に挙げていない記述とリンクは、そのまま残します。
- 書き直した回答だけを出力します。お詫びや照合への言及、〔未確認〕などの印は書きません。"""


def _repair_request(claims: list[Claim]) -> str:
    faults = list(dict.fromkeys(map(_line, claims)))
    rest = [f"- ほか{len(faults) - _MOST_LISTED}件"] if len(faults) > _MOST_LISTED else []
    return _REQUEST.format(faults="\n".join([*faults[:_MOST_LISTED], *rest]))


def _line(claim: Claim) -> str:
    source = f"（{claim['source']}）" if claim["source"] else ""
    return f"- {one_line(claim['text'])[:_LONGEST_PHRASE]}: {claim['reason']}{source}"
