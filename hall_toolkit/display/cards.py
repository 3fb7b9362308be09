"""`show`: tool results and graph states as cards in a notebook."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, cast

from langchain_core.messages import BaseMessage, ToolMessage, convert_to_messages

from hall_toolkit.checks.evidence import Shown
from hall_toolkit.checks.link_check import SuppliedLinks, check_links
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.report_document import read_report, read_rows
from hall_toolkit.core.results import Json, list_at, read_result, text_at
from hall_toolkit.core.shapes import CheckedAnswer, DrawResult
from hall_toolkit.core.tool_names import ALL_TOOLS
from hall_toolkit.display.claim_labels import words_by_post
from hall_toolkit.display.draw_charts import draws_card
from hall_toolkit.display.html import templates
from hall_toolkit.display.prose import checked_summary, links_of, read_prose
from hall_toolkit.display.report_page import to_card


@dataclass(frozen=True, repr=False)
class Cards:
    html: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return "<hall_toolkit のカード。ノートブックのセルの最後に置くと表示されます>"


def show(result: object) -> Cards:
    """Draws a tool's result (text, dict or `ToolMessage`), a graph's state, a report, or what `check_answer` gave.

    End a cell with it, or pass it to `display`.
    """
    state = result if isinstance(result, Mapping) else {}
    if state.get("report") or "starts_at" in state:
        return Cards(to_card(read_report(state.get("report") or dict(state))))
    if "messages" in state:
        values = _conversation(state)
    elif isinstance(result, CheckedAnswer):
        values = {"items": [_checked_answer(result.text, SuppliedLinks())], "state": asdict(result), "words": {}}
    elif isinstance(result, str | dict | BaseMessage):
        content = result.text if isinstance(result, BaseMessage) else result
        values = {"items": [{"kind": "result", "result": _card(content)}], "state": {}}
    else:
        raise TypeError(
            f"show に渡せるのは、ツールの結果かグラフの state です（{type(result).__name__} は渡せません）。"
        )
    return Cards(templates.get_template("cards.html").render(values))


def _conversation(state: Mapping[str, Any]) -> Json:
    messages = convert_to_messages(state["messages"])
    shown = Shown.of(messages)
    links = SuppliedLinks.of(shown)
    items: list[Json] = []
    for message in messages:
        if isinstance(message, ToolMessage):
            card = _card(message.text) if message.name in ALL_TOOLS else {"other": message.text}
            items.append({"kind": "tool", "name": message.name, "result": card})
        elif message.type == "human":
            items.append({"kind": "human", "text": message.text})
        elif message.type == "ai" and message is messages[-1] and "removed_links" in state:
            items.append(_checked_answer(message.text, links))
        elif message.type == "ai" and message.text:  # someone else's agent has not checked its links
            items.append({"kind": "ai", "prose": read_prose(check_links(message.text, links).text, links)})
    rows = [row for result in shown.results for key in ("days", "facts") for row in list_at(result, key)]
    posts = [
        *(source for row in rows for source in list_at(row, "sources")),
        *(post for result in shown.results for post in list_at(result, "posts")),
    ]
    return {"items": items, "state": state, "words": words_by_post(posts)}


def _checked_answer(text: str, links: SuppliedLinks) -> Json:
    links.add_text(text)  # an address that the check left in plain sight was supplied, or is on an allowed host
    return {"kind": "ai", "prose": read_prose(text, links)}


def _card(content: Any) -> Json:
    result = read_result(content)
    if result.get("error"):
        return {"error": text_at(result, "error", "message") or result["error"]}
    if result.get("source") == "x_draw_counts":
        rows = read_rows(result["days"], now_jst().date().isoformat())  # an old thread may hold it
        return result | {"draws": draws_card(cast(DrawResult, result | {"days": rows}))}
    if result.get("source") == "x_hall_facts":
        return result
    if "summary" in result:
        prose = read_prose(checked_summary(result), links_of(result))
        urls = [{"url": url} for url in list_at(result, "citations")]  # all that there is outside extended mode
        return result | {"prose": prose, "sources": list_at(result, "sources") or urls}
    return result if isinstance(result.get("posts"), list) else {"other": str(content)}
