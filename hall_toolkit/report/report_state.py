"""What the report graph is told, what it keeps, what it gives back, and where a job keeps what it paid for."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from hall_toolkit.core.report_document import Report, Section
from hall_toolkit.core.shapes import Claim, ErrorFields, ImageReading
from hall_toolkit.report.brief import Brief
from hall_toolkit.report.calls import Outcome, Search


class Readings(TypedDict):
    images: list[ImageReading]
    photos_left: int
    model_cost_usd: float


NO_READINGS = Readings(images=[], photos_left=0, model_cost_usd=0.0)


class Summary(TypedDict):
    text: str | None
    problem: str | None
    removed: int
    claims: NotRequired[list[Claim]]  # the first release stored neither of these
    model_cost_usd: NotRequired[float]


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
