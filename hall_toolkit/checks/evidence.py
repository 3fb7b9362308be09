"""Sorts what a model was shown by where it came from, and reads what every check needs of a post in it."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol, TypeVar

from hall_toolkit.core.addresses import post_id_in, posted_at
from hall_toolkit.core.dates import read_instant
from hall_toolkit.core.errors import excerpt
from hall_toolkit.core.results import Json, dig, list_at, map_strings, read_result, text_at
from hall_toolkit.core.tool_names import ALL_TOOLS
from hall_toolkit.japanese.plain import MARKS

Item = TypeVar("Item")
Key = TypeVar("Key")

_OUR_SOURCES = ("x_api", "grok_x_search", "x_draw_counts", "x_post_images", "x_hall_facts")
_OUR_LISTS = ("posts", "days", "images", "facts")
_USER = ("human", "user")
_ROLES = (*_USER, "ai", "assistant", "system", "developer", "tool")
_ECHOES = ("query", "question", "error")  # keys that may hold the model's own words
_DEEPEST = 20
_STAMPS = ("created_at_jst", "created_at", "posted_at_jst")
# A table row, or a sentence with the links, closers and marks that follow its full stop.
_SENTENCE = re.compile(
    r"^[ \t]*+\|.*+|(?:「[^」\n]{0,500}+」|[^。！？\n])*+"
    r"(?:[。！？」』）)*_ ]|（?\[[^\]\n]{0,80}+\]\([^\s)]{0,500}+\)|〔[^〕\n]{0,20}+〕)*+",
    re.MULTILINE,
)


class HasName(Protocol):
    name: str


EvidenceTools = Iterable[str | HasName]


def names_of(tools: EvidenceTools) -> frozenset[str]:
    """`evidence_tools`, which holds names, tools, or the functions that became tools."""
    names = set()
    for tool in [tools] if isinstance(tools, str) or hasattr(tools, "name") else tools:
        name = tool if isinstance(tool, str) else getattr(tool, "name", None) or getattr(tool, "__name__", None)
        if not isinstance(name, str):
            raise TypeError(f"evidence_tools にはツールかその名前を渡してください（{excerpt(tool)} は渡せません）。")
        names.add(name)
    return frozenset(names)


@dataclass
class Shown:
    results: list[Json] = field(default_factory=list)  # our tools', flat
    foreign: list[object] = field(default_factory=list)  # the caller's own evidence, less its marked sentences
    typed: list[str] = field(default_factory=list)  # by the user, or in the caller's evidence: it supplies links

    @classmethod
    def of(cls, evidence: Iterable[object], evidence_tools: Collection[str] = ()) -> "Shown":
        """From tool results and messages in any form. Whatever cannot be read is passed over.

        A tool's message counts by its tool's name alone, since a model can have any shape echoed.
        """
        shown = cls()
        called: dict[str, str] = {}
        for item in _items(evidence):
            message = _as_message(item)
            if message is None:
                shown._add_chosen(item)
                continue
            for call in list_at(message, "tool_calls"):
                called[text_at(call, "id")] = text_at(call, "name") or text_at(call, "function", "name")
            # Middleware that shortens a thread signs its summary, which is a model's text in the user's voice.
            if message["role"] in _USER and not dig(message, "additional_kwargs", "lc_source"):
                shown.typed.append(_text_of(message["content"]))
            elif message["role"] == "tool" and message.get("status") != "error":
                tool = text_at(message, "name") or called.get(text_at(message, "tool_call_id"))
                if tool in evidence_tools:
                    shown._add_chosen(_text_of(message["content"]))
                elif tool in ALL_TOOLS and not (result := read_result(_text_of(message["content"]))).get("error"):
                    shown.results.append(result)
        return shown

    def superseded(self) -> set[str]:
        """The keys of the earlier versions of edited posts, which support nothing."""
        return {link_key(text_at(post, "url")) for post in listed(self.results, "posts") if dig(post, "superseded_by")}

    def _add_chosen(self, output: object) -> None:
        """Something that the caller says is evidence."""
        result = read_result(output)
        if result.get("error"):
            return
        if result.get("source") in _OUR_SOURCES or _lists_as_ours(result):
            self.results.append(result)
            return
        if isinstance(output, str):
            try:
                output = json.loads(output)
            except (ValueError, RecursionError):
                if output.lstrip().startswith('{"source":'):  # one of ours, cut short, with its echo of the query
                    return
        self.foreign.append(map_strings(_pruned(output), self._without_marked_sentences))

    def _without_marked_sentences(self, text: str) -> str:
        if not MARKS.search(text):
            return text
        self.typed.append(text)
        return _SENTENCE.sub(lambda sentence: "" if MARKS.search(sentence[0]) else sentence[0], text)


def listed(holders: Iterable[object], key: str) -> list[Any]:
    """What all of them list under this key."""
    return [item for holder in holders for item in list_at(holder, key)]


def indexed(items: Iterable[Item], keys_of: Callable[[Item], Iterable[Key]]) -> dict[Key, list[Item]]:
    index: dict[Key, list[Item]] = {}
    for item in items:
        for key in keys_of(item):
            index.setdefault(key, []).append(item)
    return index


def link_key(url: str) -> str:
    """What a link and the source that it means have in common."""
    return post_id_in(url) or url.rstrip("/.,")


def words_of(post: object) -> str:
    """Its text, and its pictures' descriptions."""
    texts = [text_at(post, "text"), *(text_at(each, "alt_text") for each in list_at(post, "media"))]
    return "\n".join(filter(None, texts))


def posting_time(post: object) -> datetime | None:
    """As the result gives it, or else as the post's id does."""
    for key in _STAMPS:
        if moment := read_instant(dig(post, key)):
            return moment
    post_id = post_id_in(text_at(post, "url"))
    return posted_at(post_id) if post_id else None


def _lists_as_ours(result: Json) -> bool:
    """Part of a result, such as `{"posts": […]}`. The caller's own data may use these keys too."""
    items = [item for key in _OUR_LISTS for item in list_at(result, key) if isinstance(item, dict)]
    has_posts = any("text" in item and post_id_in(text_at(item, "post_url") or text_at(item, "url")) for item in items)
    has_rows = any({"hall", "sources"} <= item.keys() for item in items)
    return has_posts or has_rows or {"summary", "citations"} <= result.keys()


def _pruned(value: object, above: tuple[int, ...] = ()) -> object:
    """A copy in plain lists and dicts, with no echo, no cycle, and no nesting that a reader could not follow."""
    if not isinstance(value, Mapping | list | tuple):
        return value
    if id(value) in above or len(above) >= _DEEPEST:
        return None
    path = (*above, id(value))
    if isinstance(value, Mapping):
        return {str(key): _pruned(item, path) for key, item in value.items() if key not in _ECHOES}
    return [_pruned(item, path) for item in value]


def _items(evidence: object) -> Iterable[object]:
    """One result, or a graph's state, stands for the list that was meant. So does a list inside the list."""
    if isinstance(evidence, Mapping):
        return list_at(evidence, "messages") or [evidence]
    if isinstance(evidence, str) or hasattr(evidence, "content") or not isinstance(evidence, Iterable):
        return [evidence]
    return [item for each in evidence for item in _messages_in(each) or [each]]


def _messages_in(item: object) -> list[object]:
    """A thread is never the caller's own data, or the model's words in it would vouch for themselves."""
    thread = item if isinstance(item, list) else list_at(item, "messages")
    return thread if any(map(_as_message, thread)) else []


def _as_message(item: Any) -> Json | None:
    """A message's fields, whether it is LangChain's object, a dict or a `(role, text)` pair."""
    if isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str) and item[0] in _ROLES:
        return {"role": item[0], "content": item[1]}
    if isinstance(item, dict):
        role = text_at(item, "role") or text_at(item, "type")
        fields = item["data"] if isinstance(item.get("data"), dict) else item
        return fields | {"role": role} if role in _ROLES and "content" in fields else None
    if hasattr(item, "type") and hasattr(item, "content"):
        names = ("content", "name", "status", "tool_calls", "tool_call_id", "additional_kwargs")
        return {name: getattr(item, name, None) for name in names} | {"role": getattr(item, "role", item.type)}
    return None


def _text_of(content: object) -> str:
    blocks = content if isinstance(content, list) else [content]
    return "\n".join(each if isinstance(each, str) else text_at(each, "text") or as_text(each) for each in blocks)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(_pruned(value), ensure_ascii=False, default=str)
