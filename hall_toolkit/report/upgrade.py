"""Brings what a released version left in a paused thread or an unfinished job into today's shapes.

Nothing else in the report knows those shapes. The finished document's are in `core.report_document.read_report`.
"""

from collections.abc import Mapping
from typing import Any, cast

from langchain_core.runnables import Runnable
from langgraph.graph import StateGraph
from typing_extensions import TypedDict

from hall_toolkit.core.dates import jst_iso, read_instant
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.core.report_document import Coverage, Extent, read_report, read_rows
from hall_toolkit.core.results import Json, dig, text_at
from hall_toolkit.core.tool_names import DRAWS, FACTS, FETCH, LOOKUP
from hall_toolkit.report.calls import NO_OUTCOME, CallOutcome, usage_of
from hall_toolkit.report.gaps import NOT_ASKED
from hall_toolkit.report.post_search import (
    MACHINES,
    OCCASIONS,
    POST_SEARCH,
    TOPICS,
    VISITS,
    HallSearch,
    PostsFound,
    names_in,
)

_SEARCHES = (FETCH, "topics", "older", "rest")  # format 1 had the first, and format 2 the others
_SUMMARY: Json = {"claims": [], "review": None, "review_problem": None, "model_cost_usd": 0.0}


class _XCalls(TypedDict):
    found: list[tuple[Json, Json]]


def format_2_x_calls() -> Runnable[Any, Json]:
    """Format 2 made X's calls in a subgraph. One of its shape takes up the checkpoint, and gives those that ended."""
    graph = StateGraph(_XCalls).add_node("call", lambda state: state).set_entry_point("call").compile()
    return graph | (lambda calls: {"outcomes": {call["name"]: outcome for call, outcome in calls["found"]}})


def upgraded(stored: Mapping[str, Any], halls: HallList) -> Any:
    """A node's input: the state, a call, or a hall's task. Today's comes back as it is, but with `outcomes` by tool."""
    new = dict(stored)
    if "tool" in new:
        new.setdefault("x_calls_before", 0)
    if new.get("report"):
        new["report"] = read_report(new["report"])
    if "section" in new:
        [section] = [each for each in new["report"]["halls"] if each["slug"] == new["section"]["slug"]]
        new = {"photos": {}, **new, "section": section | new["section"]}
    if "summaries" in new:
        new["summaries"] = {slug: _SUMMARY | summary for slug, summary in new["summaries"].items()}
    if "outcomes" in new:
        new["outcomes"] = _by_tool(new["outcomes"], halls)
    return new


def _by_tool(outcomes: Mapping[str, Json], halls: HallList) -> dict[str, Json]:
    calls = {name: {**NO_OUTCOME, **outcome} for name, outcome in outcomes.items() if "data" in outcome}
    searches = {name: calls.pop(name) for name in list(calls) if name.partition(":")[0] in (*_SEARCHES, LOOKUP)}
    by_tool = {name.partition(":")[0]: outcome for name, outcome in calls.items()}
    if counts := dig(by_tool.get(DRAWS), "data"):  # when they were made is not known, so an old one may yet change
        by_tool[DRAWS]["data"] = counts | {"days": read_rows(counts["days"], made_on="")}
    if searches:  # they have used the run's calls, so the facts are not asked for
        by_tool |= {POST_SEARCH: _as_one_call(searches, halls), FACTS: {**NO_OUTCOME}}
    return by_tool


def _as_one_call(searches: dict[str, Json], halls: HallList) -> Json:
    answered = {name: outcome["data"] for name, outcome in searches.items() if outcome["data"]}
    posts = [post for data in answered.values() for post in data["posts"]]
    found = PostsFound(
        posts=[
            post for post in posts if not ("superseded_by" in post or halls.mute.hides(post["username"], post["text"]))
        ],
        halls={hall.slug: _hall_search(hall, answered) for hall in halls},
        stale=[post["id"] for post in posts if "superseded_by" in post],
        hidden=[],
        unopened=None,
        has_failed=not answered,
        cautions=[],
    )
    used = usage_of(cast(list[CallOutcome], searches.values())).fields()
    error = None if answered else next(iter(searches.values()))["error"]
    counts = {"has_asked": True, "searches_answered": len(answered)}
    return {**NO_OUTCOME, "data": found if answered else None, "error": error, **used, **counts}


def _hall_search(hall: Hall, answered: dict[str, Json]) -> HallSearch:
    ours = {
        name.partition(":")[0]: data
        for name, data in answered.items()
        if hall.slug in name.partition(":")[2].split(",")
    }
    coverage = [_coverage(hall, kind, data) for kind, data in ours.items()]
    ended = {kind for kind, each in zip(ours, coverage, strict=True) if not each["has_more"]}
    has_topics = bool(ended & {FETCH, "topics"})
    extent: Extent = "whole" if ended & {FETCH, "rest"} else "key_posts" if has_topics else "partial"
    return HallSearch(
        post_ids=[post["id"] for data in ours.values() for post in data["posts"]],
        coverage=coverage,
        extent=extent if ours else "failed",
        missing=dict.fromkeys([OCCASIONS] if has_topics else [TOPICS, OCCASIONS], NOT_ASKED),
    )


def _coverage(hall: Hall, kind: str, data: Json) -> Coverage:
    query, times = data["query"], [at for post in data["posts"] if (at := read_instant(post["created_at"]))]
    oldest, newest = (jst_iso(pick(times, default=None)) or "" for pick in (min, max))
    # Outside extended mode, format 1 said so only in a caution.
    has_more = bool(data.get("has_more", data["count"] >= 50))
    start = text_at(data, "searched_from") or oldest
    return Coverage(
        reach="all" if kind == FETCH else "without_words" if kind == "rest" else "with_words",
        names=names_in(query, hall),
        words=[word for word in (*VISITS, *MACHINES) if word in query],
        accounts=[each for each in hall.accounts if f"from:{each}" in query and kind != "rest"],
        searched_from=oldest if has_more else start,
        searched_to=dig(data, "searched_to") or newest or start,
        has_more=has_more,
    )
