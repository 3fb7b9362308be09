"""The thread as the model is shown it: in order, and within a size and so a price."""

import json
from bisect import bisect_right
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from hall_toolkit.checks.checker import MAX_CHARACTERS
from hall_toolkit.core.results import map_strings, to_json
from hall_toolkit.core.tool_names import ALL_TOOLS

_INTERRUPTED = to_json({"error": "この呼び出しは中断されたため、結果がありません。"})
_OMITTED = to_json({"note": "前のターンの結果は省略しました。必要なら調べ直してください。"})
_REFUSED = "（長すぎたため、この質問は受け付けられませんでした。）"


def for_model(messages: Sequence[BaseMessage], droppable: Container[str], rounds: int) -> list[BaseMessage]:
    """Every call is followed by one reply, in order, as Gemini demands.

    Earlier turns' replies from the `droppable` tools are left out, and the rest are kept within a request's size.
    The last `rounds` of calls are this turn's, even if middleware or a tool has since spoken in the user's voice.
    """
    spoken = max((i for i, message in enumerate(messages) if isinstance(message, HumanMessage)), default=0)
    requests = [i for i, message in enumerate(messages) if isinstance(message, AIMessage) and message.tool_calls]
    turn_start = min([spoken, *requests[::-1][:rounds]])
    shown: list[BaseMessage] = []
    for i, message in enumerate(messages):
        if isinstance(message, ToolMessage):
            continue
        shown.append(message.model_copy(update={"content": _REFUSED}) if is_too_long(message) else message)
        if isinstance(message, AIMessage):
            replies = replies_after(messages, i)
            for call in message.tool_calls:
                reply = replies.get(call["id"])
                if reply is None:
                    reply = ToolMessage(_INTERRUPTED, tool_call_id=call["id"] or "", name=call["name"], status="error")
                elif i < turn_start and call["name"] in droppable and len(str(reply.content)) > 200:
                    reply = reply.model_copy(update={"content": _OMITTED})
                shown.append(reply)
    return _within_size(shown)


def is_too_long(message: BaseMessage) -> bool:
    return isinstance(message, HumanMessage) and len(message.text) > MAX_CHARACTERS


def _within_size(shown: list[BaseMessage]) -> list[BaseMessage]:
    # Ours are cut post by post. Anyone else's result is one text, as its shape is unknown.
    results = {
        i: (message.name in ALL_TOOLS and _parsed(message.text)) or str(message.text)
        for i, message in enumerate(shown)
        if isinstance(message, ToolMessage)
    }
    for (i, whole), fitted in zip(results.items(), fit(list(results.values())), strict=True):
        if fitted != whole:
            shown[i] = shown[i].model_copy(update={"content": fitted if isinstance(fitted, str) else to_json(fitted)})
    return shown


def _parsed(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def replies_after(messages: Sequence[BaseMessage], position: int) -> dict[str | None, ToolMessage]:
    """The replies to the AI message at `position`, by call id."""
    replies: dict[str | None, ToolMessage] = {}
    for message in messages[position + 1 :]:
        if isinstance(message, AIMessage):
            break
        if isinstance(message, ToolMessage):
            replies.setdefault(message.tool_call_id, message)
    return replies


def last_request(messages: Sequence[BaseMessage]) -> AIMessage | None:
    """The model's latest message, unless the user has spoken since."""
    latest = next((each for each in reversed(messages) if isinstance(each, AIMessage | HumanMessage)), None)
    return latest if isinstance(latest, AIMessage) else None


MAX_RESULT_CHARACTERS = 200_000
_SHORTEST = 200  # ids, URLs and an ordinary post are never cut
_CUT = "…〔長いため、以下{}文字を省略〕"
_LEFT_OUT = {"note": "結果が多すぎるため、この結果は省略しました。"}


def fit(results: Sequence[object]) -> list[object]:
    """Each result is parsed JSON or plain text. The longest texts are cut first, all to one length, and say so.

    If even that is not enough, the earliest results are left out.
    """
    if _size(results) <= MAX_RESULT_CHARACTERS:
        return list(results)
    kept = list(results)
    sizes = [_size([_cut(each, _SHORTEST)]) for each in kept]
    excess = sum(sizes) - MAX_RESULT_CHARACTERS
    for i, size in enumerate(sizes):
        if excess > 0 and (saved := size - _size([_LEFT_OUT])) > 0:
            kept[i], excess = _LEFT_OUT, excess - saved
    lengths = range(_SHORTEST, MAX_RESULT_CHARACTERS)
    fitting = bisect_right(lengths, MAX_RESULT_CHARACTERS, key=lambda length: _size(_cut(kept, length)))
    return [_cut(each, lengths[max(fitting - 1, 0)]) for each in kept]


def _size(results: Sequence[object]) -> int:
    return len(to_json(list(results)))


def _cut(value: object, length: int) -> Any:
    def shorten(text: str) -> str:
        return min(text, text[:length] + _CUT.format(len(text) - length), key=len)

    return map_strings(value, shorten)
