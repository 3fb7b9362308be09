"""Sorts what a model was shown by where it came from."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hall_toolkit.core.results import Json, dig, list_at, read_result, text_at
from hall_toolkit.core.tool_names import ALL_TOOLS

_OUR_SOURCES = ("x_api", "grok_x_search", "x_draw_counts", "x_post_images")
_OUR_LISTS = ("posts", "citations", "days", "images")
_USER = ("human", "user")
# LangChain's own replies that repeat what the model wrote, which would let it vouch for itself.
_ECHOES = ("Returning structured response:", "Updated todo list to")
_ERRORS = ("Error: ", "Error invoking tool", "Error executing tool")  # LangGraph's, when they have lost their status
_ROLES = (*_USER, "ai", "assistant", "system", "developer", "tool")


@dataclass
class Shown:
    results: list[Json] = field(default_factory=list)  # our tools', flat
    relayed: list[Json] = field(default_factory=list)  # ours too, but passed on by someone else's tool
    foreign: list[object] = field(default_factory=list)  # whatever else the caller's own tools returned
    typed: list[str] = field(default_factory=list)  # by the user: it supplies links, and is no evidence

    @classmethod
    def of(cls, evidence: Iterable[object]) -> "Shown":
        """From tool results and messages in any form. Whatever cannot be read is passed over."""
        shown = cls()
        tool_names: dict[str, str] = {}
        for item in _items(evidence):
            message = _as_message(item)
            if message is None:
                shown._add_output(item, "")
                continue
            for call in list_at(message, "tool_calls"):
                tool_names[text_at(call, "id")] = text_at(call, "name") or text_at(call, "function", "name")
            content = _text_of(message.get("content"))
            # Middleware that shortens a thread signs its summary, which is a model's text in the user's voice.
            if message["role"] in _USER and not dig(message, "additional_kwargs", "lc_source"):
                shown.typed.append(content)
            elif message["role"] == "tool" and message.get("status") != "error" and not content.startswith(_ECHOES):
                shown._add_output(content, tool_names.get(text_at(message, "tool_call_id")) or text_at(message, "name"))
        return shown

    def _add_output(self, output: object, tool: str) -> None:
        result = read_result(output)
        is_ours = result.get("source") in _OUR_SOURCES
        is_an_error = result.get("error") or (isinstance(output, str) and output.startswith(_ERRORS))
        if is_an_error:  # it may echo the model's own arguments
            return
        if tool in ALL_TOOLS or (not tool and (is_ours or any(list_at(result, key) for key in _OUR_LISTS))):
            self.results.append(result)
        elif is_ours:
            self.relayed.append(result)
        elif not isinstance(output, str):
            self.foreign.append(output)
        else:
            try:
                self.foreign.append(json.loads(output))
            except (ValueError, RecursionError):
                if tool or not output.lstrip().startswith("{"):  # a result that was cut short
                    self.foreign.append(output)


def _items(evidence: object) -> Iterable[object]:
    """One result, or a graph's state, stands for the list that was meant."""
    if isinstance(evidence, Mapping):
        return list_at(evidence, "messages") or [evidence]
    is_one = isinstance(evidence, str) or hasattr(evidence, "content")
    return evidence if isinstance(evidence, Iterable) and not is_one else [evidence]


def _as_message(item: Any) -> Json | None:
    """A message's fields, whether it is LangChain's object, a dict or a `(role, text)` pair."""
    if isinstance(item, tuple) and len(item) == 2 and item[0] in _ROLES:
        return {"role": item[0], "content": item[1]}
    if isinstance(item, dict):
        role = item.get("role") or item.get("type")
        fields = item["data"] if isinstance(item.get("data"), dict) else item
        return fields | {"role": role} if role in _ROLES and "content" in fields else None
    if hasattr(item, "type") and hasattr(item, "content"):
        names = ("content", "name", "status", "tool_calls", "tool_call_id", "additional_kwargs")
        return {name: getattr(item, name, None) for name in names} | {"role": getattr(item, "role", item.type)}
    return None


def _text_of(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(map(_text_of, content))
    if isinstance(content, dict):
        return text_at(content, "text") or json.dumps(content, ensure_ascii=False, default=str)
    return content if isinstance(content, str) else ""
