"""What the report graph is told, what it keeps, and what it gives back."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict  # on Python 3.11, Studio can draw no form from `typing`'s

from hall_toolkit.core.shapes import ErrorFields
from hall_toolkit.report.brief import Brief
from hall_toolkit.report.calls import Outcome, Search
from hall_toolkit.report.document import Report, Section
from hall_toolkit.report.photos import Readings
from hall_toolkit.report.summary import Summary


class ReportInput(TypedDict, total=False):
    date: Annotated[str | None, Field(title="対象の日", description="日本時間。例: 2026-12-25。空なら今日。")]
    halls: Annotated[list[str] | None, Field(title="対象の店舗", description="slug か店舗名。空ならすべて。")]
    question: Annotated[str | None, Field(title="観点", description="特に知りたいこと。")]


class ReportOutput(TypedDict, total=False):
    report: Report | None
    markdown: str | None
    html: str | None
    draft: str | None
    error: ErrorFields | None
    x_calls: int
    grok_calls: int
    cost_usd: float
    model_cost_usd: float


class ReportState(ReportInput, ReportOutput, total=False):
    brief: Brief
    searches: list[Search]
    outcomes: Annotated[dict[str, Outcome], lambda old, new: old | new]
    readings: Annotated[dict[str, Readings], lambda old, new: old | new]
    summaries: Annotated[dict[str, Summary], lambda old, new: old | new]


class SectionTask(TypedDict):
    report: Report
    section: Section
