"""The draw history, on both stores and with a moving clock."""

import json
import subprocess
import sys
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path

import pytest
import time_machine

from hall_toolkit import run_scope
from hall_toolkit.core.dates import Period, now_jst
from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.draws.history import History, Place, Record
from hall_toolkit.draws.rows import stored_rows
from hall_toolkit.runtime.store.jobs import JobStore
from hall_toolkit.runtime.store.ledger import Ledger
from tests.support.draws import DAY, draws, flood, jst, summary, witness
from tests.support.processes import cli, started
from tests.support.tools import Tools, days

pytestmark = pytest.mark.usefixtures("each_store")
THE_DAY = Period.between(DAY, DAY)
RACER = """
import json, sys
from hall_toolkit import Settings
from hall_toolkit.catalog import build_pipeline
pipeline = build_pipeline(Settings(extended=True))
print(flush=True), sys.stdin.read()
print(pipeline.call("get_hall_draw_counts", json.loads(sys.argv[1])).render("envelope"))
"""


@pytest.fixture
def clock():
    with time_machine.travel(jst("23:00").timestamp()) as traveller:
        yield lambda *moment: traveller.move_to(jst(*moment).timestamp())


@pytest.fixture
def yesterday():
    """For other processes, whose clocks cannot be moved."""
    return (now_jst().date() - timedelta(days=1)).isoformat()


def files():
    return b"".join(path.read_bytes() for path in Path().glob("state.db*"))


def test_only_an_agreed_count_is_kept_before_noon(upstream, clock):
    posts = witness(1483), witness(1483, "11:30")
    for moment, expected, searches in [
        ("09:00", ("not_searched", None), False),
        ("09:35", ("not_found", None), True),
        ("10:00", ("single", 1483), True),
        ("11:40", ("agreed", 1483), True),
        ("11:50", ("agreed", 1483), False),
    ]:
        clock(moment)
        upstream.has_posts(*(post for post in posts if post.created_at < jst(moment)))
        sent = upstream.count("x")
        assert (summary(draws()), upstream.count("x") > sent) == ([expected], searches), moment


def test_after_noon_a_row_is_free_for_good_and_holds_no_text(upstream, clock):
    upstream.has_posts(witness(1483), witness(1483, "12:01"))
    clock("12:05")
    first, sent = draws(), upstream.count("x")
    clock("10:00", "2027-02-01")
    later = draws()
    assert summary(first) == summary(later) == [("single", 1483)]
    assert (upstream.count("x"), later["cost_usd"]) == (sent, 0)
    assert "text" not in later["days"][0]["sources"][0]
    kept = str(Tools().database.query("SELECT * FROM hall_draws"))
    assert not any(word in kept for word in ("ひみつ", "\\u", "demo_", witness(1483).author_id))
    assert stored_rows(Tools().database, upstream.url, AKIHABARA.halls[:1], THE_DAY) == later["days"]
    assert summary(draws(x_base_url=f"{upstream.url}/elsewhere")) == [("not_searched", None)]


def test_a_search_cut_short_goes_on_where_it_stopped(upstream, clock):
    upstream.has_posts(witness(1483), *flood(95))
    results = [draws(draw_budget_usd=0.2) for _ in range(4)]
    assert [summary(result)[0] for result in results] == [("not_searched", None)] * 2 + [("single", 1483)] * 2
    assert [source["count"] for source in results[1]["days"][0]["sources"]] == [1483]
    # The 96 posts, one where two searches meet, and the witness again when its number is searched for.
    assert sum(result["cost_usd"] for result in results) == pytest.approx(98 * 0.005)


def test_a_search_cut_short_before_noon_starts_again(upstream, clock):
    upstream.has_posts(*flood(95))
    clock("11:00")
    assert summary(draws(draw_budget_usd=0.1)) == [("not_searched", None)]
    assert Tools().database.query("SELECT * FROM hall_draws") == []


def test_refresh_replaces_a_row_only_with_a_finished_search(upstream, clock):
    upstream.has_posts(witness(1843))
    draws()
    upstream.has_posts(witness(1483), *flood(95))
    cut_short = draws({"refresh": True}, draw_budget_usd=0.1)
    assert (summary(cut_short), summary(draws())) == ([("single", 1843)],) * 2
    assert cut_short.warns("保存済み")
    assert summary(draws({"refresh": True})) == summary(draws()) == [("single", 1483)]
    clock("10:00", "2027-02-01")
    assert summary(draws({"refresh": True})) == [("single", 1483)]


def test_the_history_answers_when_x_cannot_be_asked(upstream, clock, request):
    upstream.has_posts(witness(1483))
    draws()
    expected = [("not_searched", None), ("single", 1483)]
    with run_scope(x_limit=0):
        assert summary(draws(days("2026-12-24", DAY))) == expected
    request.getfixturevalue("no_keys")
    assert summary(draws(days("2026-12-24", DAY))) == expected
    assert draws(days("2026-12-24")).code == "x_bearer_missing"


def test_a_shorter_search_never_replaces_a_longer_one():
    database = Tools().database
    history, day = History(database, "https://x.invalid"), date.fromisoformat(DAY)
    longer, shorter, finished = Record([], {"a": Place(5)}), Record([], {"a": Place(2)}), Record(is_finished=True)
    for written, kept in [(longer, longer), (shorter, longer), (finished, finished), (longer, finished)]:
        history.keep(day, "island", written)
        assert database.session(lambda: history.read(THE_DAY)) == {(day, "island"): kept}


def test_eight_processes_neither_overspend_nor_spoil_the_history(upstream, monkeypatch, yesterday):
    upstream.has_posts(witness(1483, day=yesterday), *flood(150, yesterday))
    monkeypatch.setenv("HALL_DAILY_BUDGET_USD", "0.6")
    command = [sys.executable, "-c", RACER, json.dumps({"halls": ["island"], **days(yesterday)})]
    with ExitStack() as stack:
        racers = [
            stack.enter_context(started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)) for _ in range(8)
        ]
        for racer in racers:
            racer.stdout.readline()
        for racer in racers:
            racer.stdin.close()
        replies = [json.loads(racer.stdout.read()) for racer in racers]
    assert {reply["error"]["code"] for reply in replies if not reply["ok"]} <= {"daily_budget_exceeded"}
    paid = sum(reply["data"]["cost_usd"] for reply in replies if reply["ok"])
    assert 0 < upstream.services.x_bill_usd <= round(paid, 6) == Tools().spent() <= 0.6
    finished = draws(days(yesterday), daily_budget_usd=10)
    assert (summary(finished), len(finished["days"][0]["sources"])) == ([("single", 1483)], 1)


def test_forget(upstream, yesterday):
    first, second = witness(1483, day=yesterday), witness(1483, "09:41", day=yesterday)
    upstream.has_posts(first, second)
    draws(days(yesterday))
    database = Tools().database
    jobs, ledger = JobStore(database), Ledger(database)
    holding, bought, other = (jobs.start(key, {}, {})[0] for key in "abc")
    jobs.finish(holding.id, "succeeded", {"posts": [{"id": first.id, "text": first.text}]})
    jobs.begin_call(bought, "x")
    jobs.end_call(bought, "x", {"url": first.url})
    jobs.finish(other.id, "succeeded", {"url": first.url[:-1]})
    ledger.remember("answer", json.dumps({"citations": [first.url]}), 900)
    database.flush()

    assert "履歴1件から除き、ジョブ2件とキャッシュ1件" in cli("forget", first.url).stdout
    assert not any(trace.encode() in files() for trace in (first.id, first.text))
    assert [job.id for job in jobs.newest()] == [other.id]
    assert database.session(lambda: ledger.recall("answer", 900)) is None
    assert summary(draws(days(yesterday))) == [("single", 1483)]
    assert "保存されていません" in cli("forget", first.id, second.id).stdout
    assert database.query("SELECT * FROM hall_draws") == []


def test_forgetting_a_counts_sources_does_not_leave_the_one_that_they_outvoted(upstream, yesterday):
    posts = [witness(count, f"09:4{i}", day=yesterday) for i, count in enumerate([1483, 1483, 900])]
    upstream.has_posts(*posts)
    assert summary(draws(days(yesterday))) == [("agreed", 1483)]
    Tools().database.flush()
    assert cli("forget", posts[0].url, posts[1].url).stdout.count("履歴1件") == 2
    assert Tools().database.query("SELECT * FROM hall_draws") == []
