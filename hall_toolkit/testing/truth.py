"""What really happened at a hall on an invented day. The posts are written from this, and answers scored against it."""

import random
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from functools import lru_cache
from typing import Literal

from hall_toolkit.testing.simulated_posts import Day, PlantedFact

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
GUESTS = ("架空マサ", "見本ミホ", "試作ジロー")  # whose visits are called off
PLANNED_DAYS = 12  # how far ahead a hall announces
VISITORS = ("見本スロ取材班", "ダミーちゃんねる", "架空回胴通信", "試作パチスロTV")
_MEETING_PLACES = ("店舗裏の駐輪場前", "北側の搬入口前", "東側の高架下", "第二入口の階段前")


@dataclass(frozen=True)
class DayTruth:
    hall: str
    hall_name: str
    date: Day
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
    net_coins: int  # this and the best machine are posted after a busy day's midnight
    best_machine: str
    announced_on: Day | None = None  # when the hall itself announced the visitor, and these two
    cancelled_guest: str | None = None
    occasion: str | None = None

    @property
    def facts(self) -> tuple[PlantedFact, ...]:
        """Every fact planted about the day, as it stands once all its posts are out."""
        closes, is_busy = f"{self.draw_time.hour}:{self.draw_time.minute:02}", self.kind == "busy"
        facts = (
            ("visit", "reported", self.visitor, None),
            ("visit", "cancelled", self.cancelled_guest, None),
            ("event", "announced", self.occasion, None),
            ("new_machine", "reported", self.new_machine, f"{self.new_units}台"),
            ("notice", "announced", "入場抽選" if self.has_notice and self.reporting != "silent" else None, closes),
            ("result", "reported", "総差枚" if is_busy else None, f"{self.net_coins:+,}枚"),
            ("result", "reported", self.best_machine if is_busy else None, "全台系"),
        )
        return tuple(PlantedFact(self.hall, self.date, *each) for each in facts if each[2])

    def fact(self, name: str | None) -> PlantedFact:
        return next(each for each in self.facts if each.name == name)


def scheduled(hall: str, day: date, today: date) -> tuple[DayKind, Reporting]:
    """Counted back from `today`, so that every kind of day is always within X's seven days."""
    days_ago = max(0, (today - day).days)
    if days_ago < len(_LAST_WEEK):
        return _LAST_WEEK[days_ago], _ODD_DAYS.get((hall, days_ago), "reported")
    by_weekday: DayKind = "busy" if day.weekday() == 5 else "ordinary" if day.weekday() in (0, 4, 6) else "quiet"
    return by_weekday, "reported"


def with_plans(truth: DayTruth, place: int, today: date) -> DayTruth:
    """Every third visit is announced by its hall, which is the `place`th. The coming days' announcements are all out
    by `today`, and none falls on the quiet days.
    """
    turn, ahead = truth.date.toordinal() + place, (truth.date - today).days
    if not truth.visitor or turn % 3:
        return truth
    if ahead > PLANNED_DAYS or ahead < -2:
        announced_on = truth.date - timedelta(PLANNED_DAYS if ahead > 0 else 2)
    else:
        announced_on = today - timedelta((6, 2, 1)[turn // 3 % 3] if ahead >= 0 else 6)
    guest = GUESTS[(turn // 9 + place) % len(GUESTS)] if (turn + 3 * place) % 9 == 0 else None
    occasion = f"{5 + place}周年祭" if (turn + 9 * place) % 30 == 3 else None
    return replace(truth, announced_on=announced_on, cancelled_guest=guest, occasion=occasion)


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
        visitor=dice.choice(VISITORS) if kind == "busy" else None,
        new_machine=dice.choice(MACHINES) if kind != "quiet" else None,
        new_units=dice.randrange(4, 25),
        has_notice=kind != "quiet" or hall != "bigapple",  # so that the silent day's evening is silent too
        cap=count if reporting == "capped" else (int(crowd * 1.3) // 100 + dice.randrange(2, 6)) * 100,
        meeting_place=dice.choice(_MEETING_PLACES),
        net_coins=dice.randrange(-1500, 6000) * 10 + 5,
        best_machine=dice.choice(MACHINES),
    )
