"""What a report is asked to cover."""

from datetime import date, datetime, time, timedelta
from typing import Annotated, NamedTuple, Self

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from hall_toolkit.core.arguments import Absent, Arguments, Day, for_halls
from hall_toolkit.core.dates import JST, now_jst
from hall_toolkit.core.errors import invalid
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.tools.investigate_hall_with_grok import MAX_QUESTION, read_question

PREVIEW_DAYS = 14


class ReportArguments(Arguments):
    date: Day = Field(
        None,
        description="対象の日（日本時間、YYYY-MM-DD）。省略時は今日。"
        f"{PREVIEW_DAYS}日先までの日なら、告知された予定とふだんの抽選人数をまとめる。",
    )
    halls: list[str] | Absent = Field(None, description="対象の店舗。省略時はすべて。")
    question: Annotated[str | Absent, BeforeValidator(read_question)] = Field(
        None, description=f"特に知りたいこと（{MAX_QUESTION}文字以内）。Grok への質問と要約の観点になる。"
    )


class ReportBrief(TypedDict):
    """A request with its defaults filled in."""

    date: str
    halls: list[str]
    question: str | None


class ReportHours(NamedTuple):
    """The posting times that one day's report takes in. Each end is left out."""

    notices_start: datetime  # of the halls' own posts
    start: datetime
    noon: datetime
    end: datetime
    results_end: datetime  # of occasions and results

    @classmethod
    def of(cls, day: str) -> Self:
        midnight = datetime.combine(date.fromisoformat(day), time.min, JST)
        return cls(*(midnight + timedelta(hours=hours) for hours in (-12, -7, 12, 24, 32)))


def is_ahead(day: str) -> bool:
    """Such a day gets a preview."""
    return date.fromisoformat(day) > now_jst().date()


def read_brief(pipeline: Pipeline, raw: object) -> ReportBrief:
    """Raises ToolError."""
    asked, today = for_halls(ReportArguments, pipeline.halls).read(raw), now_jst().date()
    day, last = asked.date or today.isoformat(), today + timedelta(days=PREVIEW_DAYS)
    if date.fromisoformat(day) > last:
        raise invalid(
            "date", f"予定をまとめられるのは{PREVIEW_DAYS}日先（{last}）までです（今日は日本時間で {today} です）。"
        )
    halls = pipeline.halls.within(asked.halls, ActiveRuns().selections) or pipeline.halls
    question = asked.question and pipeline.keys.masker.content(asked.question)
    return ReportBrief(date=day, halls=[hall.slug for hall in halls], question=question)
