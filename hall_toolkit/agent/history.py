"""The thread as the model is shown it."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from hall_toolkit.core.results import to_json

_INTERRUPTED = to_json({"error": "この呼び出しは中断されたため、結果がありません。"})
_OMITTED = to_json({"note": "前のターンの結果は省略しました。必要なら調べ直してください。"})


def for_model(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Every call is followed by one reply, in order, as Gemini demands. Earlier turns' replies are left out."""
    turn_start = max((i for i, message in enumerate(messages) if isinstance(message, HumanMessage)), default=0)
    shown: list[BaseMessage] = []
    for i, message in enumerate(messages):
        if isinstance(message, ToolMessage):
            continue
        shown.append(message)
        if isinstance(message, AIMessage):
            replies = replies_after(messages, i)
            for call in message.tool_calls:
                reply = replies.get(call["id"])
                if reply is None:
                    reply = ToolMessage(_INTERRUPTED, tool_call_id=call["id"] or "", name=call["name"], status="error")
                elif i < turn_start and len(str(reply.content)) > 200:
                    reply = reply.model_copy(update={"content": _OMITTED})
                shown.append(reply)
    return shown


def replies_after(messages: Sequence[BaseMessage], position: int) -> dict[str | None, ToolMessage]:
    """The replies to the AI message at `position`, by call id."""
    replies: dict[str | None, ToolMessage] = {}
    for message in messages[position + 1 :]:
        if isinstance(message, AIMessage):
            break
        if isinstance(message, ToolMessage):
            replies.setdefault(message.tool_call_id, message)
    return replies
