"""What an agent keeps about the present turn."""

import operator
from typing import Annotated, Any, NotRequired

from langchain_core.messages import AnyMessage, ToolMessage
from langgraph.graph import add_messages
from typing_extensions import TypedDict

from hall_toolkit.agent.context import CleanContext
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import Service
from hall_toolkit.core.prices import Usage, add_usd
from hall_toolkit.core.results import Json
from hall_toolkit.core.shapes import Claim, ErrorFields, Review


class TurnInput(TypedDict):
    """No counter is taken from the caller, so no input can raise a budget."""

    messages: Annotated[list[AnyMessage], add_messages]
    # Only as a subgraph, from a parent that has these keys.
    selected_halls: NotRequired[list[str]]
    article_date: NotRequired[str | None]


class TurnState(TypedDict):
    """All but `messages` is about the present turn."""

    messages: Annotated[list[AnyMessage], add_messages]
    x_calls: Annotated[int, operator.add]
    grok_calls: Annotated[int, operator.add]
    tool_rounds: int
    cost_usd: Annotated[float, add_usd]
    model_cost_usd: Annotated[float, add_usd]
    sources: list[str]
    removed_links: list[str]
    claims: list[Claim]
    review: Review | None
    error: ErrorFields | None
    selected_halls: list[str]
    article_date: str | None


class TurnBrief(CleanContext):
    """What is fixed as a turn starts. It is kept in state, as a resumed run may not be given its context again."""

    started_at: str
    calls: dict[Service, int]  # the most that the turn may make


class WorkingState(TurnState):
    hall_brief: TurnBrief
    # The thread's evidence as it was made, in the form of tool messages. No other middleware moves or rewrites it.
    hall_results: Annotated[list[Json], operator.add]
    # Replies that were ready before an earlier call's. Gemini needs them in the order of the calls.
    held_replies: Annotated[list[ToolMessage], operator.add]


def upgraded(stored: Any) -> Any:
    """A state, or a task of the graph, in today's shape. Nothing else knows what earlier releases paused.

    The first release had no brief, and the second's had no clock or allowance. Neither recorded every result, so those
    are read from the thread, as they are for a history that a caller passes in.
    """
    selections = [stored.get("selected_halls", [])]
    if "messages" not in stored:
        return {"selections": selections} | stored
    brief = {"selections": selections, "article_date": stored.get("article_date"), "instructions": ""}
    brief |= {"started_at": now_jst().isoformat(), "calls": {}}
    return {"hall_results": [], **stored, "hall_brief": brief | stored.get("hall_brief", {})}


def calls_used(state: TurnState) -> Usage:
    return Usage(state.get("x_calls", 0), state.get("grok_calls", 0))
