"""What X bills for a day's counts and its report, beside what a user would do instead. The days are invented."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import Any, get_args

import httpx
import time_machine

from benchmarks.rows import Row
from hall_toolkit import HallToolkit, Settings, create_report_graph
from hall_toolkit.core.prices import x_cost
from hall_toolkit.core.tool_names import DRAWS, FETCH
from hall_toolkit.testing import SimulatedPost, SimulatedServices
from hall_toolkit.testing.invented_days import posts_about
from hall_toolkit.testing.simulated_posts import HALLS, JST
from hall_toolkit.testing.truth import DayKind, DayTruth

DAYS = [date(2026, 12, 1) + timedelta(days=each) for each in range(12)]
_EVENING = time(17)
_BUSY_DAY_LIMITS = {"the counts": 0.40, "the report": 1.25}
_MOST_MISSED = len(DAYS) * len(HALLS) // 18


@dataclass
class _Haul:
    counts: dict[str, int | None] = field(default_factory=dict)  # by hall, from a way that states them
    post_ids: set[str] = field(default_factory=set)


def dollars(_: object) -> Iterator[Row]:
    ways: dict[str, Callable[[SimulatedServices, date], _Haul]] = {
        "the counts": _counts,
        "the report": _report,
        "the newest page for each hall": partial(_pages, size=50, to_the_end=False),
        "paging the whole day": partial(_pages, size=100, to_the_end=True),
    }
    for kind in get_args(DayKind):
        for name, way in ways.items():
            yield from _measure(kind, name, way)


def _measure(kind: DayKind, name: str, way: Callable[[SimulatedServices, date], _Haul]) -> Iterator[Row]:
    bills: list[float] = []
    hauls: list[tuple[DayTruth, _Haul]] = []
    for day in DAYS:
        with time_machine.travel(_asked_at(day)):
            days = SimulatedServices(every_day=kind)
            services = SimulatedServices(
                days.timeline.between(datetime.combine(day - timedelta(days=1), time(12), JST))
            )
            haul = way(services, day)
            bills.append(services.x_bill_usd)
            hauls += [(days.truth(hall, day), haul) for hall in HALLS]
    right = sum(_holds_the_count(*each) for each in hauls)
    wrong = sum(haul.counts.get(truth.hall) not in (None, truth.count) for truth, haul in hauls)
    detail = f"at most ${max(bills):.2f}; {right} of {len(hauls)} counts"
    for label, is_wanted in (("notices", _is_notice), ("visit and new-machine posts", _is_news)):
        held = [post.id in haul.post_ids for truth, haul in hauls for post in _by_now(truth) if is_wanted(post)]
        detail += f", {sum(held)} of {len(held)} {label}" if held and name != "the counts" else ""
    if name not in _BUSY_DAY_LIMITS:
        posts = sum(len(haul.post_ids) for _, haul in hauls) / len(hauls)
        detail += f"; ${x_cost(posts=round(posts), users=0):.2f} without authors"
    limit = _BUSY_DAY_LIMITS.get(name) if kind == "busy" else None
    yield Row(f"X's dollars, {kind} day: {name}", round(sum(bills) / len(bills), 2), limit, detail)
    if name in _BUSY_DAY_LIMITS and (limit or right < len(hauls)):
        yield Row(f"Counts missed, {kind} days: {name}", len(hauls) - right - wrong, _MOST_MISSED)
        yield Row(f"Counts wrong, {kind} days: {name}", wrong, 0)


def _asked_at(day: date) -> datetime:
    """Once its counts can be final."""
    return datetime.combine(day + timedelta(days=1), time(0, 5), JST)


def _by_now(truth: DayTruth) -> list[SimulatedPost]:
    return [post for post in posts_about(truth) if post.created_at < _asked_at(truth.date)]


def _is_notice(post: SimulatedPost) -> bool:
    return post.has_photo


def _is_news(post: SimulatedPost) -> bool:
    return bool(re.search("取材|来店|新台", post.text))


def _holds_the_count(truth: DayTruth, haul: _Haul) -> bool:
    """Posts alone hold it if any one of them gives it: their reader is trusted to pick it out."""
    if haul.counts:
        return haul.counts[truth.hall] == truth.count
    total = re.compile(rf"/{truth.count}\b|(?<!\d){truth.count}[人名]")
    return any(
        post.id in haul.post_ids and total.search(post.searchable.replace(",", "")) for post in posts_about(truth)
    )


def _call(services: SimulatedServices, name: str, arguments: dict[str, Any]) -> Any:
    tools = HallToolkit.demo(Settings(extended=True), services=services).get_tools()
    return json.loads(next(tool for tool in tools if tool.name == name).invoke(arguments))


def _counts(services: SimulatedServices, day: date) -> _Haul:
    rows = _call(services, DRAWS, {"date_from": day.isoformat(), "date_to": day.isoformat()})["days"]
    return _Haul({row["hall"]: row["count"] for row in rows})


def _report(services: SimulatedServices, day: date) -> _Haul:
    graph = create_report_graph(toolkit=HallToolkit.demo(Settings(extended=True), services=services))
    report = graph.invoke({"date": day.isoformat()})["report"]
    post_ids = {post["id"] for section in report["halls"] for post in section["posts"]}
    return _Haul({row["hall"]: row["count"] for row in report["draws"]}, post_ids)


def _pages(services: SimulatedServices, day: date, *, size: int, to_the_end: bool) -> _Haul:
    """The report's hours, with authors."""
    start = datetime.combine(day - timedelta(days=1), _EVENING, JST)
    return _Haul(post_ids=page_through(services, start, size=size, to_the_end=to_the_end, authors=True))


def page_through(
    services: SimulatedServices, start: datetime, *, size: int, to_the_end: bool, authors: bool
) -> set[str]:
    """Asks X directly, with every spelling that our own search knows. Gives the ids of the posts."""
    common = {"start_time": f"{start.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}", "max_results": size}
    common |= {"expansions": "author_id"} if authors else {}
    queries = [_call(SimulatedServices([]), FETCH, {"halls": [hall]})["query"] for hall in HALLS]

    async def search() -> set[str]:
        ids: set[str] = set()
        async with httpx.AsyncClient(transport=services, headers={"authorization": "Bearer benchmark"}) as client:
            for query in queries:
                params: dict[str, Any] | None = {"query": query, **common}
                while params:
                    page = (await client.get("https://x.invalid/2/tweets/search/recent", params=params)).json()
                    ids.update(post["id"] for post in page.get("data", []))
                    token = page["meta"].get("next_token")
                    params = params | {"next_token": token} if token and to_the_end else None
        return ids

    return asyncio.run(search())
