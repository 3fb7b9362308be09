"""A model's reply, made safe to show and to act on."""

import uuid
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, ToolCall

from hall_toolkit.agent.answering import Answer, Question
from hall_toolkit.checks.link_check import check_links
from hall_toolkit.checks.supplied_links import SuppliedLinks
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import map_strings

FAILURE = "hall_failure"  # in `response_metadata`, on a message that explains why there is no whole answer
UNPARSED = "unparsed_arguments"
_CALL_BLOCKS = ("tool_call", "tool_use", "function_call")


def calls_of(message: AIMessage) -> list[ToolCall]:
    """With distinct ids. A call whose JSON was broken is kept, so that the model hears why it failed."""
    broken = [(call["name"], {UNPARSED: call["args"] or ""}, call["id"]) for call in message.invalid_tool_calls]
    calls: dict[str, ToolCall] = {}
    for name, args, call_id in [*((call["name"], call["args"], call["id"]) for call in message.tool_calls), *broken]:
        call_id = call_id if call_id and call_id not in calls else str(uuid.uuid4())
        calls[call_id] = ToolCall(name=name or "unnamed", args=args, id=call_id, type="tool_call")
    return list(calls.values())


def failure_message(error: ToolError) -> AIMessage:
    text = check_links(error.message, SuppliedLinks()).text  # it may quote a service
    return AIMessage(text, response_metadata={FAILURE: True})


def safe_message(
    answer: Answer,
    question: Question,
    *,
    calls: Sequence[ToolCall] = (),
    error: ToolError | None = None,
    notice: str | None = None,
) -> AIMessage:
    raw, masker = answer.raw, question.keys.masker
    problem = str(failure_message(error).text) if error else None
    text = "\n\n".join(filter(None, [answer.checked.text, problem, notice]))
    return raw.model_copy(
        update={
            "id": str(uuid.uuid4()),  # a cached or scripted reply may repeat an id, and would replace its twin
            "content": _content(raw, text, question, keep_calls=bool(calls)),
            "tool_calls": map_strings(list(calls), masker.content),
            "invalid_tool_calls": [],
            "additional_kwargs": map_strings(raw.additional_kwargs, masker.content) if calls else {},
            "response_metadata": raw.response_metadata | ({FAILURE: True} if error else {}),
        }
    )


def _content(raw: AIMessage, text: str, question: Question, *, keep_calls: bool) -> str | list[Any]:
    """Changes as little as it can, because blocks carry thought signatures."""
    if isinstance(raw.content, str):
        return text
    blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in raw.content]
    texts = [block for block in blocks if block.get("type") == "text"]
    others = [
        block
        for block in blocks
        if block.get("type") != "text"
        and (keep_calls if block.get("type") in _CALL_BLOCKS else not _links_out(block, question))
    ]
    if text == raw.text and len(texts) + len(others) == len(blocks):
        return raw.content
    extras = {name: value for block in texts for name, value in block.items() if name == "extras"}
    return [*others, {"type": "text", "text": text, **extras}] if text else others


def _links_out(block: dict[str, Any], question: Question) -> bool:
    """For reasoning and media blocks, which some viewers show."""
    shown = " ".join(str(block.get(name, "")) for name in ("thinking", "reasoning", "url", "image_url"))
    return "image" in str(block.get("type")) or bool(question.check(shown).removed_links)
