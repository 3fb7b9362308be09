"""What an agent keeps about the present turn."""

import operator
from typing import Annotated, NotRequired

from langchain_core.messages import AnyMessage, ToolMessage
from langgraph.graph import add_messages
from typing_extensions import TypedDict

from hall_toolkit.agent.context import Brief
from hall_toolkit.core.prices import Usage, add_usd
from hall_toolkit.core.shapes import Claim, ErrorFields
from hall_toolkit.runtime.run import ActiveRuns, Run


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
    error: ErrorFields | None
    selected_halls: list[str]
    article_date: str | None


class WorkingState(TurnState):
    hall_brief: Brief
    # Replies that were ready before an earlier call's. Gemini needs them in the order of the calls.
    held_replies: Annotated[list[ToolMessage], operator.add]


def brief_of(state: WorkingState) -> Brief:
    """A thread that version 0.1 paused has only the public keys."""
    return state.get("hall_brief") or Brief(
        selections=[state.get("selected_halls", [])], article_date=state.get("article_date"), instructions=""
    )


def calls_used(state: TurnState) -> Usage:
    return Usage(state.get("x_calls", 0), state.get("grok_calls", 0))


def runs_of(state: WorkingState) -> ActiveRuns:
    """The turn so far, inside any `run_scope`."""
    return ActiveRuns(Run(used=calls_used(state)), *map(Run, brief_of(state)["selections"]))
