"""The draw history, on both stores and with a moving clock."""

import json
import random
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
from hall_toolkit.draws import agreement
from hall_toolkit.draws.dossier import Dossier, Stretch
from hall_toolkit.draws.history import History
from hall_toolkit.draws.rows import stored_rows
from hall_toolkit.purge import purge, purge_missing
from hall_toolkit.runtime.store.jobs import JobStore
from hall_toolkit.runtime.store.ledger import Ledger
from hall_toolkit.toolkit import pipeline_of
from tests.support.draws import DAY, NEXT_DAY, draws, flood, hall_file, jst, said, summary, witness
from tests.support.processes import cli, started
from tests.support.tools import Tools, days, grok_answer

pytestmark = pytest.mark.usefixtures("each_store")
THE_DAY = Period.between(DAY, DAY)
ISLAND = AKIHABARA.halls[0]
DOWN = (503, {"title": "Service Unavailable"})
RACER = """
import json, sys
from hall_toolkit import Settings
from hall_toolkit.tools import build_pipeline
pipeline = build_pipeline(Settings(extended=True))
print(flush=True), sys.stdin.read()
print(pipeline.call("get_hall_draw_counts", json.loads(sys.argv[1])).render("envelope"))
"""


@pytest.fixture
def clock():
    with time_machine.travel(jst("00:30", NEXT_DAY).timestamp()) as traveller:
        yield lambda *moment: traveller.move_to(jst(*moment).timestamp())


@pytest.fixture
def yesterday():
    """For other processes, whose clocks cannot be moved."""
    return (now_jst().date() - timedelta(days=1)).isoformat()


def files():
    return b"".join(path.read_bytes() for path in Path().glob("state.db*"))


def standing(arguments=(), **settings):
    [row] = draws(arguments, **settings)["days"]
    return row["status"], row["count"], row["final"]


def poll(upstream, clock, posts, *moment, **settings):
    clock(*moment)
    upstream.has_posts(*(post for post in posts if post.created_at < jst(*moment)))
    return standing(**settings)


def fails_after(upstream, replies):
    """Every request to X after that many, until `has_posts` is called again."""
    answer, last = upstream.services._answer, upstream.count("x") + replies
    upstream.services._answer = lambda request: DOWN if upstream.count("x") > last else answer(request)


def slips():
    return [
        *(said(f"H 抽選1843人。{by}", f"09:4{i}", by) for i, by in enumerate(("demo_a", "demo_b"))),
        *(said(f"訂正、1843人ではなく1483人。{by}", f"18:0{i}", by) for i, by in enumerate(("demo_a", "demo_b"))),
    ]


def test_a_row_follows_its_day_and_is_final_a_minute_after_it(upstream, clock):
    for moment, expected in [
        (("09:00",), ("not_searched", None, False)),
        (("09:35",), ("not_found", None, False)),
        (("09:40:50",), ("single", 1843, False)),
        (("12:30",), ("agreed", 1843, False)),
        (("18:00:45",), ("disputed", None, False)),
        (("00:00:40", NEXT_DAY), ("agreed", 1483, False)),
        (("00:01:05", NEXT_DAY), ("agreed", 1483, True)),
    ]:
        assert poll(upstream, clock, slips(), *moment) == expected, moment


def test_a_final_row_is_free_for_good_and_holds_no_text(upstream, clock):
    upstream.has_posts(witness(1483))
    first, sent = standing(), upstream.count("x")
    assert standing() == first == ("single", 1483, True)
    clock("10:00", "2027-02-01")
    later = draws()
    assert (summary(later), upstream.count("x"), later["cost_usd"]) == ([("single", 1483)], sent, 0)
    assert "text" not in later["days"][0]["sources"][0]
    assert stored_rows(Tools().database, upstream.url, [ISLAND], THE_DAY) == later["days"]
    assert summary(draws(x_base_url=f"{upstream.url}/elsewhere")) == [("not_searched", None)]


def test_a_provisional_row_holds_no_text_and_outlasts_xs_week(upstream, clock):
    assert poll(upstream, clock, [witness(1483)], "10:05") == ("single", 1483, False)
    kept = str(Tools().database.query("SELECT document FROM hall_draws"))
    assert kept.isascii()
    assert not any(word in kept for word in ("\\u", "demo_", witness(1483).author_id))
    clock("10:00", "2027-02-01")
    sent = upstream.count("x")
    assert (standing(), upstream.count("x")) == (("single", 1483, False), sent)


def test_half_a_morning_with_no_count_never_becomes_not_found(upstream, clock):
    assert poll(upstream, clock, flood(3), "10:05") == ("not_found", None, False)
    clock("10:00", "2027-02-01")
    assert standing() == ("not_searched", None, False)


def test_polls_buy_each_post_about_once(upstream, clock):
    for minutes in range(0, 150, 15):
        poll(upstream, clock, flood(95), f"{(590 + minutes) // 60:02}:{(590 + minutes) % 60:02}")
    assert 95 * 0.005 <= Tools().spent() <= 98 * 0.005


def test_a_search_cut_short_goes_on_where_it_stopped(upstream, clock):
    upstream.has_posts(witness(1483), *flood(95))
    results = [draws(draw_budget_usd=0.2) for _ in range(4)]
    assert [summary(result)[0] for result in results] == [("not_searched", None)] * 2 + [("single", 1483)] * 2
    assert [source["count"] for source in results[1]["days"][0]["sources"]] == [1483]
    assert sum(result["cost_usd"] for result in results) <= 102 * 0.005  # a post more wherever two calls meet


@pytest.mark.parametrize(("text", "expected"), [("H 抽選1483人", ("single", 1483)), ("すごい列", ("not_found", None))])
def test_an_edit_replaces_what_was_stored(text, expected, upstream, clock):
    posts = [slip := said("H 抽選1843人", "11:50", "demo_a"), said(text, "12:10", "demo_a", edit_of=slip)]
    assert poll(upstream, clock, posts, "11:55") == ("single", 1843, False)
    assert poll(upstream, clock, posts, "00:30", NEXT_DAY) == (*expected, True)


def test_a_correction_is_read_with_what_an_earlier_poll_saw_before_it(upstream, clock):
    texts = {"09:40": "H 抽選1483人", "10:00": "エスパス秋葉原 抽選620人", "11:00": "訂正、602人です"}
    posts = [said(text, at, "demo_a") for at, text in texts.items()]
    assert poll(upstream, clock, posts, "10:30") == ("single", 1483, False)
    assert poll(upstream, clock, posts, "11:30")[1] != 602


def test_a_mute_holds_for_a_provisional_row_until_it_is_lifted(upstream, clock):
    posts = [witness(9483), witness(9483, "09:41")]
    assert poll(upstream, clock, posts, "10:05") == ("agreed", 9483, False)
    muted = hall_file('[mute]\naccounts = ["demo_0940"]\nwords = ["ひみつ09:41"]')
    fails_after(upstream, 0)
    assert standing(halls_file=muted) == ("not_searched", None, False)
    assert poll(upstream, clock, posts, "10:20", halls_file=muted) == ("not_found", None, False)
    assert poll(upstream, clock, posts, "10:35") == ("agreed", 9483, False)


@pytest.mark.parametrize("replies", range(6, 10))
def test_a_mute_holds_for_a_source_that_an_unfinished_call_had_followed_up(replies, upstream, clock):
    posts = [witness(1483, f"09:{minute}") for minute in range(31, 45)]  # more than are opened at once
    upstream.has_posts(*posts)
    fails_after(upstream, replies)
    assert standing()[2] is False
    upstream.has_posts(*posts)
    [row] = draws(halls_file=hall_file('[mute]\naccounts = ["demo_0944"]'))["days"]
    cited = [source["url"].rpartition("/")[2] for source in row["sources"]]
    assert (row["final"], cited) == (True, [post.id for post in posts[:-1]])


def test_a_failure_keeps_a_provisional_row(upstream, clock):
    assert poll(upstream, clock, [witness(1483), *flood(5)], "10:05") == ("single", 1483, False)
    clock("12:30")
    for replies in range(3):
        upstream.has_posts(witness(1483), *flood(95))
        fails_after(upstream, replies)
        assert standing() == ("single", 1483, False)


@pytest.mark.parametrize("seed", range(6))
def test_however_a_day_is_polled_and_interrupted_it_ends_the_same(seed, upstream, clock):
    dice = random.Random(seed)
    few = [said(f"H 900人中{i}番", f"11:5{i}") for i in range(dice.randint(0, 2))]
    many = [said(f"H 抽選1483人 {i}番", f"09:3{i + 1}") for i in range(dice.randint(3, 8))]
    posts = [*slips(), *few, *many, *flood(dice.choice([0, 40]))]
    for minutes in sorted(dice.sample(range(570, 1440, 7), 5)):
        clock(moment := f"{minutes // 60:02}:{minutes % 60:02}")
        upstream.has_posts(*(post for post in posts if post.created_at < jst(moment)))
        fails_after(upstream, dice.randint(1, 9))
        result = draws({"refresh": dice.random() < 0.3}, draw_budget_usd=dice.choice([0.06, 0.12, 1]))
        assert not result.data or result["days"][0]["count"] in (None, 1483)
    assert poll(upstream, clock, posts, "00:30", NEXT_DAY) == ("agreed", 1483, True)


def test_a_page_with_a_post_withheld_settles_nothing(upstream, clock):
    upstream.has_posts(witness(1483))
    problem = {"title": "Internal Error", "resource_type": "tweet", "resource_id": witness(1483).id}
    upstream.script("x", *[{"meta": {"result_count": 0}, "errors": [problem]}] * 12)
    result = draws()
    assert (summary(result), result.warns("返さなかった")) == ([("not_searched", None)], True)
    upstream.scripts["x"].clear()
    assert standing() == ("single", 1483, True)


def test_a_refresh_goes_on_beside_the_final_row_until_it_is_done(upstream, clock):
    upstream.has_posts(witness(1843))
    draws()
    upstream.has_posts(witness(1483), *flood(45))
    cut_short = draws({"refresh": True}, draw_budget_usd=0.15)
    assert (summary(cut_short), cut_short.warns("保存済み")) == ([("single", 1843)], True)
    assert standing() == ("single", 1843, True)
    assert standing({"refresh": True}, draw_budget_usd=0.2) == standing() == ("single", 1483, True)
    clock("10:00", "2027-02-01")
    assert standing({"refresh": True}) == ("single", 1483, True)


def test_a_refresh_of_many_days_reaches_the_oldest_and_comes_to_an_end(upstream, clock):
    week, dates = days("2026-12-21", DAY), [f"2026-12-2{n}" for n in range(1, 6)]
    upstream.has_posts()
    clock("00:30", NEXT_DAY)
    assert summary(draws(week)) == [("not_found", None)] * 5
    upstream.has_posts(*(witness(1483, f"09:4{i}", day=day) for day in dates for i in range(4)))
    calls = (draws(week | {"refresh": True}, draw_budget_usd=0.1) for _ in range(5))
    assert summary(next(each for each in calls if not each.warns("上限"))) == [("agreed", 1483)] * 5
    assert draws(week | {"refresh": True})["cost_usd"] >= 20 * 0.005  # the next one starts afresh


@pytest.mark.parametrize("now", [("13:00",), ("00:30", NEXT_DAY)], ids=["that day", "the next"])
def test_reopening_many_sources_does_not_use_up_every_call(now, upstream, clock):
    upstream.has_posts(*(witness(1483, f"09:{31 + i}") for i in range(10)))
    clock(*now)
    assert any(not draws(draw_budget_usd=0.06).warns("上限") for _ in range(20))


@pytest.mark.parametrize(("right", "wrong"), [("+09:00", "時"), ("1483", "-1"), ('"post_id":"', '"post_id":"x')])
def test_a_row_with_an_impossible_value_is_damaged(right, wrong, upstream, clock):
    upstream.has_posts(witness(1483))
    found = draws()["days"]
    pipeline_of(Tools().kit).database.query(
        "UPDATE hall_draws SET document = replace(document, :a, :b)", a=right, b=wrong
    )
    assert draws()["days"] == found


def test_a_count_that_was_taken_back_before_a_poll_may_be_given_again(upstream, clock):
    later = said("さっきの抽選人数は間違いでした", "10:00", "demo_a"), said("正しくは1483人でした", "10:30", "demo_a")
    upstream.has_posts(witness(1843, by="demo_a"), *later)
    clock("10:05")
    assert summary(draws()) == [("not_found", None)]
    clock("10:45")
    assert summary(draws()) == [("single", 1483)]


def test_another_hall_under_the_slug_starts_empty_and_an_alias_loses_nothing(upstream, clock):
    upstream.has_posts(witness(1483))
    draws()
    upstream.has_posts()
    assert standing(halls_file=hall_file('[halls.island]\nname = "架空会館"')) == ("not_found", None, True)
    assert standing(halls_file=hall_file('[halls.island]\naliases = ["架空の島"]')) == ("single", 1483, True)


@pytest.mark.parametrize("document", ["{", "{}", '{"testimonies":[{"count":"多"}]}', '{"format_2":[]}'])
def test_a_damaged_row_or_answer_is_as_none(document, upstream, clock, caplog):
    upstream.has_posts(witness(1483))
    tools = Tools()
    draws(), tools.grok()
    for table in ("hall_draws", "hall_memos"):
        tools.database.query(f"UPDATE {table} SET document = :document", document=document)
    assert (standing(), tools.grok().code, upstream.count("grok")) == (("single", 1483, True), "ok", 2)
    assert {record.levelname for record in caplog.records if "damaged" in record.message} == {"WARNING"}
    assert draws()["cost_usd"] == 0


def test_the_history_answers_when_x_cannot_be_asked(upstream, clock, request):
    upstream.has_posts(witness(1483))
    draws()
    expected = [("not_searched", None), ("single", 1483)]
    with run_scope(x_limit=0):
        assert summary(draws(days("2026-12-24", DAY))) == expected
    request.getfixturevalue("no_keys")
    assert summary(draws(days("2026-12-24", DAY))) == expected
    assert draws(days("2026-12-24")).code == "x_bearer_missing"


def test_two_processes_work_is_joined_and_only_a_final_row_replaces_a_final_one():
    database = Tools().database
    history, day = History(database, "https://x.invalid"), date.fromisoformat(DAY)
    a, b = (agreement.Testimony(f"{DAY}T09:40:00+09:00", each, each, each, 1483, "exact") for each in "12")

    def kept(dossier):
        database.session(lambda: history.keep(day, ISLAND, dossier, is_up_to_date=True))
        return database.session(lambda: history.read([ISLAND], THE_DAY))[day, "island"]

    kept(Dossier([a], read={"search": [Stretch(0, 20)]}))
    assert kept(Dossier([b], read={"search": [Stretch(10, 30)]})) == Dossier([a, b], read={"search": [Stretch(0, 30)]})
    (edited := Dossier([])).strike(["1"])
    assert kept(edited).testimonies == kept(Dossier([a])).testimonies == [b]
    assert kept(Dossier([b], is_final=True)) == kept(Dossier([a])) == Dossier([b], is_final=True)
    assert kept(Dossier([a], edition=1)).testimonies == [b]
    assert kept(Dossier([a], is_final=True, edition=1)).testimonies == kept(Dossier([b], is_final=True)).testimonies
    purge(database, ["2"])
    assert kept(Dossier([a, b], is_final=True, edition=2)).testimonies == [a]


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

    assert "履歴1件から除き、予定・結果0件、ジョブ2件とキャッシュ1件" in cli("forget", first.url).stdout
    assert not any(trace.encode() in files() for trace in (first.id, first.text))
    assert [job.id for job in jobs.newest()] == [other.id]
    assert database.session(lambda: ledger.recall("answer", 900)) is None
    assert summary(draws(days(yesterday))) == [("single", 1483)]
    assert "保存されていません" in cli("forget", first.id, second.id).stdout
    assert database.query("SELECT * FROM hall_draws") == []


def test_a_broken_hall_file_does_not_stop_a_post_being_forgotten(upstream, yesterday, monkeypatch):
    upstream.has_posts(post := witness(1483, "09:40", day=yesterday))
    assert summary(draws(days(yesterday))) == [("single", 1483)]
    (database := Tools().database).flush()
    monkeypatch.setenv("HALL_HALLS_FILE", hall_file("[halls.island"))
    assert "履歴1件" in cli("forget", post.url).stdout
    assert database.query("SELECT * FROM hall_draws") == []


def test_forgetting_a_counts_sources_does_not_leave_the_one_that_they_outvoted(upstream, yesterday):
    posts = [witness(count, f"09:4{i}", day=yesterday) for i, count in enumerate([1483, 1483, 900])]
    upstream.has_posts(*posts)
    assert summary(draws(days(yesterday))) == [("agreed", 1483)]
    Tools().database.flush()
    assert cli("forget", posts[0].url, posts[1].url).stdout.count("履歴1件") == 2
    assert Tools().database.query("SELECT * FROM hall_draws") == []


def test_a_forgotten_post_stays_out_of_rows_answers_and_jobs(upstream, clock):
    gone, other = witness(1483), witness(1483, "09:41")
    upstream.has_posts(gone, other)
    tools = Tools()
    purge(tools.database, [gone.id])
    assert standing() == standing({"refresh": True}) == ("single", 1483, True)
    upstream.script("grok", grok_answer("要約です。", gone.url))
    assert tools.grok()["citations"] == [gone.url]
    jobs = JobStore(tools.database)
    job, _ = jobs.start("key", {}, {})
    posts = [{"id": post.id, "text": post.text} for post in (gone, other)]
    cited = {"sources": [{"url": gone.url}]}
    resting_on_it = {"facts": [cited | {"kind": "visit"}], "draws": [cited | {"count": 1483, "qualifier": "exact"}]}
    jobs.finish(job.id, "succeeded", {"posts": posts, "summary": f"前の行\n[出典]({gone.url})", **resting_on_it})
    kept = jobs.get(job.id).outcome
    assert (kept["posts"], kept["summary"], kept["facts"], kept["draws"][0]["count"]) == (posts[1:], "前の行", [], None)
    assert tools.database.query("SELECT * FROM hall_memos") == []
    assert gone.id.encode() not in files()


def test_a_slip_does_not_come_back_when_its_correction_is_forgotten(upstream, clock):
    slip, _, correction, _ = slips()
    upstream.has_posts(slip, correction)
    purge(Tools().database, [correction.id])
    assert standing() == ("not_found", None, True)


def test_a_source_that_x_no_longer_has_is_forgotten(upstream, clock):
    gone, other = witness(1483), witness(1483, "09:41")
    assert poll(upstream, clock, [gone, other], "10:05") == ("agreed", 1483, False)
    assert poll(upstream, clock, [other], "10:20") == ("single", 1483, False)
    assert gone.id not in str(Tools().database.query("SELECT * FROM hall_draws"))


def test_only_a_rows_own_x_can_say_that_its_source_is_gone_and_a_running_job_is_spared(upstream, clock):
    upstream.has_posts(source := witness(1483))
    draws()
    database = Tools().database
    jobs = JobStore(database)
    job, _ = jobs.start("key", {}, {})
    jobs.begin_call(job, "x"), jobs.end_call(job, "x", {"posts": [{"id": source.id}]})
    purge_missing(database, "https://test.invalid", [source.id])
    assert standing() == ("single", 1483, True)
    purge_missing(database, upstream.url, [source.id])
    assert (standing(), jobs.begin_call(job, "x")) == (("not_found", None, True), (True, {"posts": []}))


def test_a_damaged_job_gives_up_its_key():
    jobs = JobStore(database := Tools().database)
    first, _ = jobs.start("key", {}, {})
    database.query("UPDATE hall_jobs SET arguments = '['")
    second, is_reused = jobs.start("key", {}, {})
    assert (jobs.newest(), is_reused, second.id == first.id) == ([second], False, False)
