"""What a caller tells a turn through `context=`, and what an agent keeps about it."""

import operator
import re
import warnings
from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any, NotRequired

from langchain_core.messages import AnyMessage, ToolMessage
from langgraph.graph import add_messages
from pydantic import Field
from typing_extensions import TypedDict

from hall_toolkit.core.arguments import is_blank
from hall_toolkit.core.dates import now_jst, parse_date
from hall_toolkit.core.errors import Service, excerpt, invalid
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.prices import Usage, add_usd
from hall_toolkit.core.results import Json
from hall_toolkit.core.shapes import Claim, ErrorFields, Review
from hall_toolkit.langchain_tools import field_of


# TypedDicts, because LangGraph would turn the caller's context into any other schema, and drop its other keys.
class _AnyChatContext(TypedDict, total=False):
    instructions: Annotated[
        str | None, Field(title="追加の指示", description="文体など、プロンプトに足す指示。上限や照合は変わりません。")
    ]


class PaidArticleContext(_AnyChatContext, total=False):
    selected_halls: Annotated[
        list[str] | None,
        Field(
            title="対象の店舗",
            description="調べてよい店舗の slug か店舗名。ほかの店舗の検索は拒否されます。空ならすべての店舗。",
        ),
    ]


class DailyArticleContext(_AnyChatContext, total=False):
    article_date: Annotated[
        str | None, Field(title="記事の日付", description="記事が扱う日（日本時間）。例: 2026-12-25。空なら今日。")
    ]


class HallContext(PaidArticleContext, DailyArticleContext):
    """The keys that a turn reads. A context of any other type, or with more keys, does as well."""


class CleanContext(TypedDict):
    """The context, cleaned."""

    selections: list[list[str]]  # the context's, then a parent graph's; a call must keep to each that is not empty
    article_date: str | None
    instructions: str


def read_context(context: object, halls: HallList, parents_halls: object = None) -> CleanContext:
    """Raises ToolError."""
    given = {name: field_of(context, name) for name in HallContext.__annotations__}
    day, instructions = given["article_date"], given["instructions"] or ""
    if not isinstance(instructions, str):
        raise invalid("instructions", "文字列で指定してください。")
    day = day.isoformat() if type(day) is date else day
    return CleanContext(
        selections=[_slugs(each, halls) for each in (given["selected_halls"], parents_halls)],
        article_date=None if is_blank(day) else parse_date(day, "article_date").isoformat(),
        instructions=instructions,
    )


def _slugs(selection: object, halls: HallList) -> list[str]:
    if isinstance(selection, str):
        selection = re.split("[,、，]", selection)
    if isinstance(selection, list | tuple | set | frozenset):
        selection = [name for name in selection if not (isinstance(name, str) and is_blank(name))]
    return [] if selection is None else [hall.slug for hall in halls.resolve(selection, "selected_halls")]


def warn_of_unread_keys(context: object, *, has_halls_elsewhere: bool) -> None:
    """A `selected_halls` that is misspelt or misplaced would otherwise turn the guard off in silence."""
    unset = [name for name in HallContext.__annotations__ if is_blank(field_of(context, name))]
    for key in context if isinstance(context, Mapping) else (it for it in dir(context) if it[0] != "_"):
        spelt = "selected_halls" if key == "halls" else str(key).lower()  # as the tools and the report name it
        if key not in HallContext.__annotations__ and (meant := get_close_matches(spelt, unset, 1, 0.85)):
            warnings.warn(
                f"context の {excerpt(key)} は使われません。{meant[0]} の誤りではありませんか。", stacklevel=1
            )
    if "selected_halls" in unset and has_halls_elsewhere:
        warnings.warn("入力や config の selected_halls は使われません。context= で渡してください。", stacklevel=1)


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
