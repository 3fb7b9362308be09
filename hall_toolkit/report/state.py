"""What the report graph is told, what it keeps, and what it gives back."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict  # on Python 3.11, Studio can draw no form from `typing`'s

from hall_toolkit.core.results import Json
from hall_toolkit.report.plan import Brief, Search


class ReportInput(TypedDict, total=False):
    date: Annotated[str | None, Field(title="対象の日", description="日本時間。例: 2026-12-25。空なら今日。")]
    halls: Annotated[list[str] | None, Field(title="対象の店舗", description="slug か店舗名。空ならすべて。")]
    question: Annotated[str | None, Field(title="観点", description="特に知りたいこと。")]


class ReportOutput(TypedDict, total=False):
    report: Json | None
    markdown: str | None
    html: str | None
    error: Json | None
    x_calls: int
    grok_calls: int
    cost_usd: float


class ReportState(ReportInput, ReportOutput, total=False):
    brief: Brief
    searches: list[Search]
    outcomes: Annotated[dict[str, Json], lambda old, new: old | new]
    summaries: Annotated[dict[str, Json], lambda old, new: old | new]


class SectionTask(TypedDict):
    report: Json
    section: Json
