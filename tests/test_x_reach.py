"""Getting to the posts that matter on a busy day: clock times, older pages, replies and mutes."""

import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from hall_toolkit.core.dates import parse_clock
from tests.support.tools import FETCH, NOON, Tools, days, post_at, x_page

YESTERDAY = days("2026-12-24")


@pytest.fixture(autouse=True)
def _noon():
    with time_machine.travel(NOON):
        yield


def ids(outcome):
    return {post["id"] for post in outcome["posts"]}


def fetch(**arguments):
    return Tools(extended=True).fetch(**arguments)


@pytest.mark.parametrize(("start", "end"), [("9:30", "9:45"), ("９時半", "09：45"), ("午前9時30分", "9時45分")])
def test_time_to_includes_the_whole_of_its_minute(start, end, upstream):
    posts = [post_at(f"2026-12-24 {clock}") for clock in ("09:29:59", "09:30:00", "09:45:59", "09:46:00")]
    upstream.has_posts(*posts)
    outcome = fetch(halls="island", time_from=start, time_to=end, **YESTERDAY)
    assert ids(outcome) == {posts[1].id, posts[2].id}
    assert (outcome["searched_from"][11:], outcome["searched_to"][11:]) == ("09:30:00+09:00", "09:45:59+09:00")


def test_times_fall_on_the_first_and_last_days_or_on_today(upstream):
    fetch(halls="island", time_from="17:00", time_to="24:00", **days("2026-12-23", "2026-12-24"))
    sent = upstream.params()
    assert (sent["start_time"], sent["end_time"]) == ("2026-12-23T08:00:00Z", "2026-12-24T14:59:59Z")
    assert fetch(halls="island", time_to="10:00")["searched_from"] == "2026-12-25T00:00:00+09:00"


@given(st.integers(0, 23), st.integers(0, 59))
def test_every_spelling_of_a_time_reads_back(hour, minute):
    half = "午後" if hour >= 12 else "午前"
    for typed in (
        f"{hour}:{minute:02}",
        f"{hour:02}:{minute:02}:00",
        f"{hour}時{minute}分",
        f"{half}{hour % 12}時{minute}分",
    ):
        assert parse_clock(typed, "time_to") == f"{hour:02}:{minute:02}"


@pytest.mark.parametrize(
    ("times", "code"),
    [
        *(({"time_to": bad}, "invalid_arguments") for bad in ("9:61", "24:01", "朝", 930, "9:5")),
        ({"time_from": "24:00"}, "invalid_arguments"),
        ({"time_from": "10:00", "time_to": "9:59"}, "invalid_arguments"),
        ({"time_from": "13:00"}, "x_date_from_future"),
    ],
)
def test_a_bad_time_names_its_field(times, code, upstream):
    outcome = fetch(halls="island", **times)
    assert (outcome.code, all(name in outcome.message for name in times), upstream.requests) == (code, True, [])


@pytest.mark.parametrize("target", [{"halls": "island"}, {"username": "demo_user"}])
@pytest.mark.parametrize("period", [{}, days("2026-12-22", "2026-12-24")])
def test_following_the_caution_reaches_every_post(target, period, upstream):
    start = datetime.fromisoformat("2026-12-23 22:00")
    posts = [post_at((start + timedelta(seconds=400 * i + 1)).isoformat()) for i in range(35)]
    upstream.has_posts(*posts)
    arguments, found = {**target, **period, "max_results": 10}, set()
    for _ in range(4):
        outcome = fetch(**arguments)
        found |= ids(outcome)
        arguments |= dict(re.findall(r"(date_from|date_to|time_to)=([-0-9:]+)", "".join(outcome["cautions"])))
    assert (found, outcome["has_more"]) == ({post.id for post in posts}, False)


def test_a_minute_that_fills_a_page_is_not_offered_as_a_way_on(upstream):
    upstream.has_posts(*(post_at(f"2026-12-24 09:31:{second:02}") for second in range(12)))
    outcome = fetch(halls="island", max_results=10, **YESTERDAY)
    assert (outcome.warns("09:31 の1分間"), outcome.warns("time_to=")) == (True, False)


def test_a_short_page_leads_on_unless_it_would_lead_back_to_itself(upstream):
    upstream.script("x", *[x_page(meta={"next_token": "a"})] * 2)
    assert fetch(halls="island").warns("time_to=09:30")
    assert not fetch(halls="island", time_to="9:30").warns("time_to=")


def test_an_edited_post_is_not_called_a_reply(upstream):
    edited = x_page({"conversation_id": "100", "edit_history_tweet_ids": ["100", "101"]})
    upstream.script("x", edited, x_page())
    outcome = fetch(replies_to="101")
    assert (outcome["query"], outcome.warns("会話の全体")) == ("conversation_id:100 -is:retweet", False)


def test_replies_are_found_from_any_post_of_the_conversation_whatever_the_halls(upstream):
    root = post_at("2026-12-24 08:00", "ご案内")
    reply = post_at("2026-12-24 09:50", "何人でしたか", reply_to=root)
    deeper = post_at("2026-12-24 09:55", "1480人でした", reply_to=reply)
    upstream.has_posts(root, reply, deeper, post_at("2026-12-24 09:56"))
    for target in (root.url, deeper.id):
        outcome = fetch(replies_to=target, halls="espasu")
        assert ids(outcome) - {root.id} == {reply.id, deeper.id}
        assert outcome.warns("会話の全体") == (target == deeper.id)
    [found] = fetch(replies_to=root.id, query="1480")["posts"]
    assert (found["id"], found["reply_to"]) == (deeper.id, f"https://x.com/i/status/{reply.id}")


def test_posts_say_whose_they_are_and_what_has_replaced_them(upstream):
    notice = post_at("2026-12-24 08:00", "ご案内", username="Akiba_Island")
    quote = post_at("2026-12-24 08:10", "【公式】これは熱い", quote_of=notice)
    edit = post_at("2026-12-24 08:15", "【公式】これは熱そう", edit_of=quote)
    upstream.has_posts(notice, quote, edit)
    first, second, third = Tools(extended=True).lookup(notice.id, quote.id, edit.id)["posts"]
    assert (first["official"], "official" in second, "superseded_by" in third) == (True, False, False)
    assert (second["quote_of"], second["superseded_by"]) == (f"https://x.com/i/status/{notice.id}", edit.url)


def test_muted_posts_go_unbought_while_the_query_has_room_and_unshown_after_that(upstream):
    names = [f"demo_spam_{i:04}" for i in range(60)]
    Path("halls.toml").write_text(f'extend = true\n[mute]\naccounts = {names}\nwords = ["無料配布"]', "utf-8")
    kept = post_at("2026-12-24 09:00")
    spam = [post_at("2026-12-24 09:01", username=name) for name in (names[0], names[-1])]
    upstream.has_posts(kept, *spam, post_at("2026-12-24 09:02", "アイランド秋葉原 無料配布"))
    tools = Tools(extended=True, halls_file="halls.toml")
    outcome = tools.fetch(halls="island")
    assert (ids(outcome), outcome["cost_usd"], outcome.warns("1件を除いて")) == ({kept.id}, 0.03, True)
    assert tools.fetch(halls="island", username=names[0], query="抽選")["count"] == 1


def test_the_plain_mode_gains_no_argument_and_no_key(upstream):
    upstream.script("x", x_page({"referenced_tweets": [{"type": "replied_to", "id": "5"}]}))
    tools = Tools()
    assert list(tools.by_name[FETCH].args) == ["query", "username", "halls", "date_from", "date_to", "max_results"]
    assert "reply_to" not in tools.fetch()["posts"][0]
    assert tools.fetch(query="抽選", time_from="9:30").code == "invalid_arguments"
