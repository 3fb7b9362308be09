"""A model's reply, made safe to show and to act on."""

import json
import uuid
from collections.abc import Callable, Container, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import Any

from langchain_core.messages import AIMessage, ToolCall

from hall_toolkit.agent.answering import Answer, rewritten
from hall_toolkit.checks.checker import Checker
from hall_toolkit.checks.link_check import without_links
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import map_strings, text_at
from hall_toolkit.japanese.plain import MARKS

FAILURE = "hall_failure"  # in `response_metadata`, on a message that explains why there is no whole answer
UNPARSED = "unparsed_arguments"
_CALL_BLOCKS = ("tool_call", "tool_use", "function_call")
_ABOUT_THE_TEXT = ("annotations", "citations", "parsed")  # keys of a block that a change to its text makes wrong

_Change = Callable[[Any], Any]


def calls_of(message: AIMessage) -> list[ToolCall]:
    """With distinct ids. A call whose JSON was broken is kept, so that the model hears why it failed."""
    broken = [(call["name"], {UNPARSED: call["args"] or ""}, call["id"]) for call in message.invalid_tool_calls]
    calls: dict[str, ToolCall] = {}
    for name, args, call_id in [*((call["name"], call["args"], call["id"]) for call in message.tool_calls), *broken]:
        call_id = call_id if call_id and call_id not in calls else str(uuid.uuid4())
        calls[call_id] = ToolCall(name=name or "unnamed", args=args, id=call_id, type="tool_call")
    return list(calls.values())


def failure_message(error: ToolError) -> AIMessage:
    text = without_links(error.message)  # it may quote a service
    return AIMessage(text, response_metadata={FAILURE: True})


def safe_message(answer: Answer, calls: Sequence[ToolCall], error: ToolError | None, notice: str | None) -> AIMessage:
    raw, checker, masker = answer.reply.message, answer.question.checker, answer.question.pipeline.keys.masker
    structured_by = {reply.name or "" for reply in answer.reply.tool_replies}

    def checked(value: object) -> Any:
        """A string that parsing changed or dropped has not been checked yet."""
        return rewritten(value, lambda text: answer.texts.get(text) or checker.check(text).text)

    def safe_calls(value: Any) -> Any:
        if structured_by:  # an attempt that LangChain rejected stays in the thread too
            value = _with_arguments(value, structured_by, checked)
        return map_strings(value, masker.content)

    if answer.structured is not None and not calls:  # the text is the response, as JSON
        text = _as_json(raw.text, checked)
    else:
        problem = str(failure_message(error).text) if error else None
        text = "\n\n".join(filter(None, [answer.checked.text, problem, notice]))
    thoughts = {name: value for name, value in raw.additional_kwargs.items() if _is_thinking(name)}
    return raw.model_copy(
        update={
            "id": str(uuid.uuid4()),  # a cached or scripted reply may repeat an id, and would replace its twin
            "content": _content(raw, text, checker, safe_calls if calls else None),
            "tool_calls": safe_calls(list(calls)),
            "invalid_tool_calls": [],
            "additional_kwargs": (safe_calls(raw.additional_kwargs) if calls else {}) | thoughts,
            "response_metadata": raw.response_metadata | ({FAILURE: True} if error else {}),
        }
    )


def _with_arguments(value: Any, tools: Container[str], change: _Change) -> Any:
    """Changes those tools' arguments, in each of the copies that adapters keep of a call."""
    if isinstance(value, list):
        return [_with_arguments(each, tools, change) for each in value]
    if not isinstance(value, dict):
        return value
    if text_at(value, "name") not in tools:
        return {key: _with_arguments(each, tools, change) for key, each in value.items()}
    copies = {key: value[key] for key in ("args", "input", "arguments", "partial_json") if value.get(key)}
    return value | {
        key: _as_json(each, change) if isinstance(each, str) else change(each) for key, each in copies.items()
    }


def _as_json(text: str, change: _Change) -> str:
    try:
        return json.dumps(change(json.loads(text)), ensure_ascii=False)
    except ValueError:
        return str(change(text))


def _content(raw: AIMessage, text: str, checker: Checker, safe_calls: _Change | None) -> str | list[Any]:
    """Every block that stays keeps its place, its id and its signature. With no `safe_calls`, calls are dropped."""
    if isinstance(raw.content, str):
        return text
    blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in raw.content]
    if not any(block.get("type") == "text" for block in blocks):
        blocks.append({"type": "text", "text": ""})
    shares = iter(_shared_out(text, [text_at(block, "text") for block in blocks if block.get("type") == "text"]))
    kept = []
    for block in blocks:
        kind = text_at(block, "type")
        if kind == "text":
            if (share := next(shares)) != block.get("text"):
                block = {key: value for key, value in block.items() if key not in _ABOUT_THE_TEXT} | {"text": share}
            kept += [block] if share or "id" in block or "extras" in block else []
        elif kind in _CALL_BLOCKS:
            kept += [safe_calls(block)] if safe_calls else []
        elif _is_thinking(kind) or not _links_out(block, checker):
            kept.append(block)
    return kept


def _shared_out(checked: str, texts: list[str]) -> list[str]:
    """Cuts the checked text where the blocks were cut. They are checked as one, since a link may span two."""
    whole = "".join(texts)
    if checked == whole:
        return texts
    if len(texts) == 1:
        return [checked]
    runs, cuts = SequenceMatcher(None, whole, checked).get_matching_blocks()[:-1], []
    for start in accumulate(map(len, texts[:-1])):
        cut = next((run.b + min(start - run.a, run.size) for run in reversed(runs) if run.a <= start), 0)
        cuts.append(mark.end() if (mark := MARKS.match(checked, cut)) else cut)  # a mark stays with its claim
    return [checked[start:end] for start, end in pairwise([0, *cuts, len(checked)])]


def _is_thinking(name: str) -> bool:
    return "thinking" in name or "reasoning" in name


def _links_out(block: dict[str, Any], checker: Checker) -> bool:
    """For media blocks, which some viewers show."""
    shown = " ".join(str(block.get(name, "")) for name in ("url", "image_url"))
    return "image" in str(block.get("type")) or bool(checker.check(shown).removed_links)
