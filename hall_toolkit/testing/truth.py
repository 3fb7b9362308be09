"""What really happened at a hall on an invented day. The posts are written from this, and answers scored against it."""

import random
from dataclasses import dataclass
from datetime import date, time
from functools import lru_cache
from typing import Literal

DayKind = Literal["quiet", "ordinary", "busy"]
# How the count reached X: rightly; as the cap that cut the line off; as two rival numbers; not at all; with no post.
Reporting = Literal["reported", "capped", "disputed", "unreported", "silent"]

_LAST_WEEK: tuple[DayKind, ...] = ("busy", "busy", "ordinary", "quiet", "quiet", "ordinary", "busy")
_ODD_DAYS: dict[tuple[str, int], Reporting] = {
    ("espasu", 2): "disputed",
    ("espasu", 4): "unreported",
    ("bigapple", 4): "silent",
    ("bigapple", 6): "capped",
}
_CROWDS = {"quiet": (60, 190), "ordinary": (240, 560), "busy": (820, 1760)}
_DRAW_TIMES = {"island": time(9, 30), "espasu": time(9, 15), "bigapple": time(9, 45)}
MACHINES = ("スマスロ架空戦記", "パチスロ見本侍", "ダミーファイター", "スマスロ試作姫", "L仮想転生", "模造ジャングル")
_VISITORS = ("見本スロ取材班", "ダミーちゃんねる", "架空回胴通信", "試作パチスロTV")
_MEETING_PLACES = ("店舗裏の駐輪場前", "北側の搬入口前", "東側の高架下", "第二入口の階段前")


@dataclass(frozen=True)
class DayTruth:
    hall: str
    hall_name: str
    date: date
    kind: DayKind
    reporting: Reporting
    draw_time: time
    count: int  # on a capped day, the cap
    rival_count: int  # what the other side says on a disputed day
    general_line: int
    visitor: str | None
    new_machine: str | None
    new_units: int
    has_notice: bool
    cap: int  # this and the meeting place are only in the notice's photo
    meeting_place: str


def scheduled(hall: str, day: date, today: date) -> tuple[DayKind, Reporting]:
    """Counted back from `today`, so that every kind of day is always within X's seven days."""
    days_ago = max(0, (today - day).days)
    if days_ago < len(_LAST_WEEK):
        return _LAST_WEEK[days_ago], _ODD_DAYS.get((hall, days_ago), "reported")
    by_weekday: DayKind = "busy" if day.weekday() == 5 else "ordinary" if day.weekday() in (0, 4, 6) else "quiet"
    return by_weekday, "reported"


@lru_cache(maxsize=1024)
def invent_truth(hall: str, name: str, day: date, kind: DayKind, reporting: Reporting) -> DayTruth:
    dice = random.Random(f"truth/{hall}/{day}")
    crowd = dice.randrange(*_CROWDS[kind])
    count = crowd // 100 * 100 if reporting == "capped" else crowd
    return DayTruth(
        hall=hall,
        hall_name=name,
        date=day,
        kind=kind,
        reporting=reporting,
        draw_time=_DRAW_TIMES.get(hall, time(9, 45)),
        count=count,
        rival_count=int(count * dice.uniform(1.35, 1.6)),
        general_line=dice.randrange(5, 15) + crowd // 25,
        visitor=dice.choice(_VISITORS) if kind == "busy" else None,
        new_machine=dice.choice(MACHINES) if kind != "quiet" else None,
        new_units=dice.randrange(4, 25),
        has_notice=kind != "quiet" or hall != "bigapple",  # so that the silent day's evening is silent too
        cap=count if reporting == "capped" else (int(crowd * 1.3) // 100 + dice.randrange(2, 6)) * 100,
        meeting_place=dice.choice(_MEETING_PLACES),
    )
