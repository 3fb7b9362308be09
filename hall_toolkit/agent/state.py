"""What the graph is told, and what it keeps."""

import operator
from datetime import date
from typing import Annotated

from langchain_core.messages import ToolMessage
from langgraph.graph import MessagesState
from pydantic import BaseModel, BeforeValidator, Field

from hall_toolkit.core.prices import add_usd
from hall_toolkit.core.usage import Usage
from hall_toolkit.runtime.run import Run


class PaidArticleContext(BaseModel):
    selected_halls: Annotated[
        list[str] | None,
        BeforeValidator(lambda value: value.replace("、", ",").split(",") if isinstance(value, str) else value),
    ] = Field(
        default=None,
        title="対象の店舗",
        description="調べてよい店舗の slug か店舗名。ほかの店舗の検索は拒否されます。空ならすべての店舗。",
    )


class DailyArticleContext(BaseModel):
    article_date: Annotated[
        str | None, BeforeValidator(lambda value: value.isoformat() if isinstance(value, date) else value)
    ] = Field(default=None, title="記事の日付", description="記事が扱う日（日本時間）。例: 2026-12-25。空なら今日。")


class HallContext(DailyArticleContext, PaidArticleContext):
    pass


class TurnState(MessagesState):
    """All but `messages` is about the present turn."""

    x_calls: Annotated[int, operator.add]
    grok_calls: Annotated[int, operator.add]
    tool_rounds: int
    cost_usd: Annotated[float, add_usd]
    sources: list[str]
    removed_links: list[str]
    # Copied from the context, which a resumed run may not be given again.
    selected_halls: list[str]
    article_date: str | None


class WorkingState(TurnState):
    # Replies that were ready before an earlier call's. Gemini needs them in the order of the calls.
    held_replies: Annotated[list[ToolMessage], operator.add]


def run_of(state: TurnState) -> Run:
    return Run(state.get("selected_halls"), used=Usage(state.get("x_calls", 0), state.get("grok_calls", 0)))
