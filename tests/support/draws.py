"""Invented mornings, and the draw tool as the tests call it."""

from datetime import datetime, timedelta
from pathlib import Path

from hall_toolkit.core.dates import JST
from hall_toolkit.core.tool_names import DRAWS
from hall_toolkit.testing import SimulatedPost
from hall_toolkit.toolkit import pipeline_of
from tests.support.tools import Outcome, Tools, days

DAY, NEXT_DAY = "2026-12-25", "2026-12-26"


def jst(clock, day=DAY):
    return datetime.fromisoformat(f"{day}T{clock}").replace(tzinfo=JST)


def witness(count, clock="09:40", by=None, day=DAY, hall="アイランド秋葉原"):
    """From an account of its own, in words of its own."""
    return SimulatedPost(
        f"{hall} 抽選{count}人。ひみつ{clock}", by or f"demo_{clock.replace(':', '')}", jst(clock, day)
    )


def said(text, clock, by=None, day=DAY, **more):
    """H stands for the hall. From an account of its own, unless one is named."""
    by = by or f"demo_{clock.replace(':', '')}"
    return SimulatedPost(text.replace("H", "アイランド秋葉原"), by, jst(clock, day), **more)


def flood(size, day=DAY, hall="アイランド秋葉原"):
    """Ticket numbers, from 10:00."""
    times = (jst("10:00", day) + timedelta(seconds=20 * i) for i in range(size))
    return [SimulatedPost(f"{hall} 抽選{i + 1}番", f"demo_{i}", at) for i, at in enumerate(times)]


def draws(arguments=(), **settings):
    """Each call has a new toolkit, so only the store carries anything over."""
    pipeline = pipeline_of(Tools(extended=True, **settings).kit)
    return Outcome(pipeline.call(DRAWS, {"halls": ["island"], **days(DAY), **dict(arguments)}).render("envelope"))


def summary(outcome):
    return [(row["status"], row["count"]) for row in outcome["days"]]


def hall_file(text):
    Path("halls.toml").write_text(f"extend = true\n{text}", "utf-8")
    return "halls.toml"
