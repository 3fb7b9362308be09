"""`show`: tool results and graph states as cards in a notebook."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage, convert_to_messages
from markupsafe import Markup

from hall_toolkit.core.results import Json, read_result, text_at
from hall_toolkit.display.grok_summary import checked_summary, sources_of
from hall_toolkit.display.html import templates
from hall_toolkit.evidence.link_check import check_links
from hall_toolkit.evidence.supplied_links import SuppliedLinks
from hall_toolkit.grok import investigate
from hall_toolkit.x import fetch, lookup

_HALL_TOOLS = (fetch.NAME, lookup.NAME, investigate.NAME)
_FRAME = Markup(
    '<iframe sandbox="allow-popups allow-popups-to-escape-sandbox" title="レポート" width="100%" height="720"'
    ' style="border:0" srcdoc="{}"></iframe>'
)


@dataclass(frozen=True, repr=False)
class Cards:
    html: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return "<hall_toolkit のカード。ノートブックのセルの最後に置くと表示されます>"


def show(result: object) -> Cards:
    """Draws a tool's result (text, dict or `ToolMessage`, in either format), or an agent's or a report's state.

    End a cell with it, or pass it to `display`.
    """
    state = result if isinstance(result, Mapping) else {}
    if state.get("html"):
        # In a srcdoc frame, a bare fragment would load the notebook's own address over the report.
        return Cards(str(_FRAME.format(str(state["html"]).replace('<a href="#', '<a href="about:srcdoc#'))))
    if "messages" in state:
        items = _conversation(convert_to_messages(state["messages"]))
    elif isinstance(result, str | dict | BaseMessage):
        items = [{"kind": "result", "result": _card(result.text if isinstance(result, BaseMessage) else result)}]
    else:
        raise TypeError(
            f"show に渡せるのは、ツールの結果かグラフの state です（{type(result).__name__} は渡せません）。"
        )
    return Cards(templates.get_template("cards.html").render(items=items, state=state if "messages" in state else {}))


def _conversation(messages: list[BaseMessage]) -> list[Json]:
    supplied = SuppliedLinks.in_thread(messages, _HALL_TOOLS)  # someone else's agent has not checked its links
    items: list[Json] = []
    for message in messages:
        if isinstance(message, ToolMessage):
            is_ours = message.name in _HALL_TOOLS
            card = _card(message.text) if is_ours else {"other": message.text}
            items.append({"kind": "tool", "name": message.name, "result": card})
        elif message.type == "human":
            items.append({"kind": "human", "text": message.text})
        elif message.type == "ai" and message.text:
            items.append({"kind": "ai", "text": check_links(message.text, supplied).text})
    return items


def _card(content: Any) -> Json:
    result = read_result(content)
    if result.get("error"):
        return {"error": text_at(result, "error", "message") or result["error"]}
    if "summary" in result:
        return result | {"checked_summary": checked_summary(result), "sources": sources_of(result)}
    return result if isinstance(result.get("posts"), list) else {"other": str(content)}
