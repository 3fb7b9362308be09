"""Sends function calls' ids back with their results, as Google's guide requires. The adapter drops them."""

from collections.abc import Sequence

from google.genai.types import Content
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

_SIGNATURES = "__gemini_function_call_thought_signatures__"  # in `additional_kwargs`, by call id


def with_distinct_ids(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The adapter pairs a call with the thread's first result of that id, which may be an earlier round's."""
    renamed, round_number = [], 0
    for message in messages:
        if isinstance(message, AIMessage) and message.tool_calls:
            round_number += 1
            calls = [call | {"id": f"{round_number}/{call['id']}"} for call in message.tool_calls]
            signed = message.additional_kwargs.get(_SIGNATURES, {})
            signatures = {_SIGNATURES: {f"{round_number}/{call_id}": each for call_id, each in signed.items()}}
            update = {"tool_calls": calls, "additional_kwargs": message.additional_kwargs | signatures}
            message = message.model_copy(update=update)
        elif isinstance(message, ToolMessage):
            message = message.model_copy(update={"tool_call_id": f"{round_number}/{message.tool_call_id}"})
        renamed.append(message)
    return renamed


def restore_ids(contents: Sequence[Content], messages: Sequence[BaseMessage]) -> None:
    """`messages` answer every call, in order."""
    parts = [part for content in contents for part in content.parts or ()]
    calls = [part.function_call for part in parts if part.function_call]
    results = [part.function_response for part in parts if part.function_response]
    ids = [call["id"] for message in messages if isinstance(message, AIMessage) for call in message.tool_calls]
    for call, result, call_id in zip(calls, results, ids, strict=False):
        call.id = result.id = call_id
