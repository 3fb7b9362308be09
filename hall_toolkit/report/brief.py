"""What a report is asked to cover."""

from datetime import date, datetime, time, timedelta
from typing import Annotated

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from hall_toolkit.core.arguments import Absent, Arguments, Day, for_halls
from hall_toolkit.core.dates import JST, now_jst
from hall_toolkit.core.errors import invalid
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.tools.investigate_hall_with_grok import MAX_QUESTION, read_question

_EVENING = time(17)


class ReportArguments(Arguments):
    date: Day = Field(
        None, description="対象の日（日本時間、YYYY-MM-DD）。その前日の17時からの投稿を集める。省略時は今日。"
    )
    halls: list[str] | Absent = Field(None, description="対象の店舗。省略時はすべて。")
    question: Annotated[str | Absent, BeforeValidator(read_question)] = Field(
        None, description=f"特に知りたいこと（{MAX_QUESTION}文字以内）。Grok への質問と要約の観点になる。"
    )


class Brief(TypedDict):
    """A request with its defaults filled in."""

    date: str
    halls: list[str]
    question: str | None


def window_of(day: str) -> tuple[datetime, datetime]:
    """From the evening before, when notices go out, up to but not including the next day."""
    start = datetime.combine(date.fromisoformat(day), time.min, JST)
    return datetime.combine(start - timedelta(days=1), _EVENING, JST), start + timedelta(days=1)


def read_brief(pipeline: Pipeline, raw: object) -> Brief:
    """Raises ToolError."""
    asked, now = for_halls(ReportArguments, pipeline.halls).read(raw), now_jst()
    day = asked.date or now.date().isoformat()
    if window_of(day)[0] >= now:
        raise invalid(
            "date", f"{day} のレポートは、前日の17時を過ぎてから作れます（今日は日本時間で {now.date()} です）。"
        )
    halls = pipeline.halls.within(asked.halls, ActiveRuns().selections) or pipeline.halls
    question = asked.question and pipeline.keys.masker.content(asked.question)
    return Brief(date=day, halls=[hall.slug for hall in halls], question=question)
