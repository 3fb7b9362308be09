"""The time rules at their edges, on a frozen clock."""

from datetime import datetime

import pytest
import time_machine

from hall_toolkit.core.dates import JST
from tests.support.tools import Tools, days, post_at


def at(moment):
    return time_machine.travel(datetime.fromisoformat(moment).replace(tzinfo=JST).timestamp(), tick=False)


@pytest.mark.parametrize(
    ("now", "day", "start", "end"),
    [
        ("2026-12-25 12:00:00", "2026-12-24", "2026-12-23T15:00:00Z", "2026-12-24T14:59:59Z"),
        ("2026-12-25 12:00:00", "2026-12-25", "2026-12-24T15:00:00Z", None),
        ("2026-12-25 00:00:31", "2026-12-25", "2026-12-24T15:00:00Z", None),
        ("2026-12-25 00:00:28", "2026-12-24", "2026-12-23T15:00:00Z", None),
        ("2026-12-25 00:00:29", "2026-12-24", "2026-12-23T15:00:00Z", "2026-12-24T14:59:59Z"),
        ("2026-12-25 12:00:00", "2026-12-18", "2026-12-18T03:01:00Z", "2026-12-18T14:59:59Z"),
        ("2026-12-25 23:58:58", "2026-12-18", "2026-12-18T14:59:58Z", "2026-12-18T14:59:59Z"),
        ("2027-01-01 09:00:00", "2026-12-31", "2026-12-30T15:00:00Z", "2026-12-31T14:59:59Z"),
    ],
)
def test_the_window_that_is_sent(now, day, start, end, upstream):
    with at(now):
        assert Tools().fetch(query="抽選", **days(day)).code == "ok"
    assert (upstream.params()["start_time"], upstream.params().get("end_time")) == (start, end)


@pytest.mark.parametrize(
    ("now", "day", "code"),
    [
        ("2026-12-25 00:00:30", "2026-12-25", "x_date_from_future"),
        ("2026-12-25 23:59:59", "2026-12-26", "x_date_from_future"),
        ("2026-12-25 23:58:59", "2026-12-18", "x_recent_search_out_of_range"),
        ("2026-12-25 00:00:00", "2026-12-17", "x_recent_search_out_of_range"),
    ],
)
def test_a_window_that_x_cannot_search_is_refused(now, day, code, upstream):
    with at(now):
        assert Tools().fetch(query="抽選", **days(day)).code == code
    assert not upstream.requests


def test_a_jst_day_holds_its_own_posts_and_no_others(upstream):
    moments = ["2026-12-22 23:59:59", "2026-12-23 00:00:00", "2026-12-23 08:59:00", "2026-12-24 00:00:00"]
    upstream.has_posts(*map(post_at, moments))
    with at("2026-12-25 12:00"):
        posts = Tools(extended=True).fetch(halls="island", **days("2026-12-23"))["posts"]
    assert [post["created_at_jst"] for post in posts] == ["2026-12-23T08:59:00+09:00", "2026-12-23T00:00:00+09:00"]


def test_a_window_cut_to_seven_days_says_so():
    with at("2026-12-25 12:00"):
        outcome = Tools(extended=True).fetch(query="抽選", **days("2026-12-01", "2026-12-25"))
    assert outcome.warns("12/18（金）12:01")
    assert (outcome["date_from"], outcome["searched_from"]) == ("2026-12-01", "2026-12-18T12:01:00+09:00")


def test_timelines_and_the_archive_reach_past_seven_days(upstream):
    with at("2026-12-25 12:00"):
        assert Tools().fetch(username="demo_island", **days("2026-12-01"))["count"] == 1
        assert Tools(x_archive=True).fetch(halls="island", **days("2026-12-01"))["count"] > 0
        Tools(x_archive=True).fetch(halls="island", **days("2026-12-24"))
    assert [request.url.path for request in upstream.requests[-2:]] == [
        "/2/tweets/search/all",
        "/2/tweets/search/recent",
    ]


def test_grok_is_sent_a_wider_utc_range_and_the_exact_jst_window(upstream):
    with at("2026-12-25 00:10"):
        outcome = Tools().grok(**days("2026-12-31"))
    body = upstream.body("grok")
    assert body["tools"] == [{"type": "x_search", "from_date": "2026-12-30", "to_date": "2027-01-01"}]
    for part in ("現在: 2026-12-25 00:10", "2026-12-31 00:00:00", "2026-12-31 23:59:59"):
        assert part in body["input"][1]["content"]
    assert (outcome["date_from"], outcome["date_to"]) == ("2026-12-31", "2026-12-31")
