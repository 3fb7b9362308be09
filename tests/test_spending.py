"""Cooldowns, the daily budget and the cache, on both stores."""

import asyncio
import json
import subprocess
import sys
from contextlib import ExitStack
from datetime import date

import pytest
import time_machine

from hall_toolkit import run_scope
from hall_toolkit.runtime.store.schema import EXPIRING_TABLES
from tests.support.processes import cli, started
from tests.support.programs import free_port
from tests.support.tools import FETCH, GROK, NOON, Tools, grok_answer, x_page
from tests.support.upstream import wait_for

pytestmark = pytest.mark.usefixtures("each_store")
TWELVE_HOURS = 12 * 60 * 60


@pytest.fixture
def clock():
    with time_machine.travel(NOON.timestamp(), tick=False) as traveller:
        yield traveller


@pytest.mark.parametrize(("status", "minutes"), [(402, 5), (429, 15)])
def test_a_cooldown_lasts_its_minutes_and_covers_one_service(status, minutes, upstream, clock):
    tools = Tools(extended=True)
    upstream.script("x", (status, b""))
    tools.fetch()
    refusals = [tools.fetch(), tools.fetch(username="demo_island"), tools.lookup("1")]
    assert {(each.code, each.retryable, f"{minutes}分" in each.message) for each in refusals} == {
        ("x_blocked", True, True)
    }
    assert upstream.count("x") == 1
    assert (tools.grok().code, Tools(x_bearer_token="another-token").fetch().code) == ("ok", "ok")
    clock.shift(minutes * 60 - 1)
    assert "あと1分" in tools.fetch().message
    clock.shift(1)
    assert tools.fetch().code == "ok"


async def test_a_later_block_never_shortens_an_earlier_one(upstream):
    tools, gate = Tools(), upstream.hold("grok")
    late = asyncio.create_task(tools.acall(GROK, {"question": "遅い"}))
    await asyncio.to_thread(wait_for, lambda: upstream.count("grok"))
    del upstream.gates["grok"]
    upstream.script("grok", (429, b""), (402, b""))
    assert tools.grok().code == "grok_rate_limit"
    gate.set()
    assert (await late).code == "grok_credits_depleted"
    assert "あと15分" in tools.grok().message


def test_another_process_shares_the_cooldown_and_the_budget(upstream, monkeypatch):
    upstream.script("x", (429, b""))
    upstream.script("grok", grok_answer(usd=0.25))
    monkeypatch.setenv("HALL_DAILY_BUDGET_USD", "0.5")
    assert cli("call", FETCH, '{"query": "抽選"}').returncode == 1
    assert cli("call", GROK, '{"question": "一つ目"}').returncode == 0
    assert (Tools().fetch().code, Tools().grok("二つ目").code) == ("x_blocked", "daily_budget_exceeded")
    assert Tools().grok("一つ目").warns("キャッシュ")


def test_checks_go_in_order(upstream, no_keys):
    def code(arguments=None, **settings):
        return Tools(daily_budget_usd=0, **settings).call(GROK, arguments or {"question": "a"}).code

    upstream.script("grok", grok_answer(), (429, b""))
    Tools(xai_api_key="cached-key").grok("a")
    Tools(xai_api_key="blocked-key").grok("a")
    with run_scope(grok_limit=0):
        assert code({"question": 1}) == "question_required"
        assert code() == "grok_key_missing"
        assert code(xai_api_key="blocked-key") == "grok_blocked"
        assert code(xai_api_key="cached-key") == "grok_call_limit"
    assert code(xai_api_key="cached-key") == "ok"
    assert code(xai_api_key="fresh-key") == "daily_budget_exceeded"


@pytest.mark.parametrize(
    ("reply", "spent"),
    [
        (grok_answer(usd=0.084), 0.084),
        (grok_answer(usd=0.84), 0.84),
        (grok_answer("", usd=0.01), 0.01),
        (grok_answer(usage=None), 0.3),
        (grok_answer(usd=-1), 0.3),
        ((500, b""), 0),
    ],
)
def test_a_grok_call_settles_to_what_is_known(reply, spent, upstream):
    upstream.script("grok", reply)
    tools = Tools()
    with run_scope() as run:
        tools.grok()
    assert tools.spent() == run.cost_usd == spent


def test_a_failed_connection_releases_the_reservation():
    tools = Tools(grok_base_url=f"http://127.0.0.1:{free_port()}")
    assert "HALL_GROK_BASE_URL" in tools.grok().message
    assert tools.spent() == 0


def test_x_reserves_a_full_page_and_settles_to_what_came(upstream):
    upstream.script("x", x_page({}, {}))
    assert Tools(daily_budget_usd=0.29).fetch().code == "daily_budget_exceeded"
    assert Tools(daily_budget_usd=0.30).fetch().code == "ok"
    assert Tools().spent() == 0.02


def test_a_call_across_midnight_settles_on_its_own_day_and_the_next_day_is_new(upstream, clock):
    def answer_tomorrow(handler):
        clock.shift(TWELVE_HOURS)
        handler.answer(200, grok_answer(usd=0.2))

    upstream.script("grok", answer_tomorrow)
    tools = Tools(daily_budget_usd=0.3, grok_cache_seconds=TWELVE_HOURS * 2)
    tools.grok()
    assert (tools.spent(date(2026, 12, 25)), tools.spent(date(2026, 12, 26))) == (0.2, 0)
    assert not tools.grok().warns("キャッシュ")


RACER = """
import json, sys
from hall_toolkit.tools import build_pipeline
from hall_toolkit import Settings
pipeline = build_pipeline(Settings())
print(flush=True)
sys.stdin.readline()
results = [pipeline.call("investigate_hall_with_grok", {"question": f"{sys.argv[1]}-{i}"}) for i in range(50)]
print(json.dumps([result.error.get("code", "ok") for result in results]))
"""


@pytest.mark.parametrize(("budget", "bought"), [("1", 3), ("90", 300)])
def test_eight_processes_on_a_new_store_spend_the_budget_and_no_more(budget, bought, upstream, monkeypatch):
    monkeypatch.setenv("HALL_DAILY_BUDGET_USD", budget)
    upstream.script("grok", *[grok_answer(usd=0.3)] * 400)
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        racers = [stack.enter_context(started([sys.executable, "-c", RACER, str(i)], **pipes)) for i in range(8)]
        for racer in racers:
            racer.stdout.readline()
        for racer in racers:
            racer.stdin.close()
        codes = [code for racer in racers for code in json.loads(racer.stdout.read())]
    assert (codes.count("ok"), codes.count("daily_budget_exceeded")) == (bought, 400 - bought)
    assert (upstream.count("grok"), Tools().spent()) == (bought, round(bought * 0.3, 2))


def test_a_repeated_question_is_free_until_it_is_old(upstream, clock):
    tools = Tools(extended=True)
    first = tools.grok(halls="island")
    clock.shift(899)
    with run_scope(selected_halls="island") as run:
        second = tools.grok(" 評判は？ ")
    assert (second["summary"], second["cost_usd"], run.cost_usd) == (first["summary"], 0, 0)
    assert second.warns("14分前")
    assert upstream.count("grok") == 1
    clock.shift(1)
    tools.grok(halls="island")
    assert upstream.count("grok") == 2


def test_whatever_could_change_the_answer_misses_the_cache(upstream):
    changes = [{}, {"grok_model": "grok-5"}, {"grok_images": True}, {"xai_api_key": "other-key"}, {"extended": True}]
    for settings in [*changes, {"grok_cache_seconds": 0}]:
        Tools(**settings).grok()
    for arguments in ({"halls": "island"}, {"usernames": "a"}, {"date_from": "2026-12-01", "date_to": "2026-12-01"}):
        Tools().grok(**arguments)
    assert upstream.count("grok") == 9


def test_errors_cut_off_answers_and_posts_are_not_kept(upstream):
    upstream.script("grok", (500, b""), grok_answer(status="incomplete"))
    for _ in range(3):
        Tools().grok(), Tools().fetch()
    assert (upstream.count("grok"), upstream.count("x")) == (3, 3)


async def test_identical_calls_in_flight_share_a_request_that_outlives_its_first_caller(upstream):
    tools, gate = Tools(), upstream.hold("grok")
    upstream.script("grok", grok_answer(usd=0.1))
    with run_scope(grok_limit=5) as run:
        first, *others = [asyncio.create_task(tools.acall(GROK, {"question": "同じ"})) for _ in range(5)]
    await asyncio.to_thread(wait_for, lambda: run.grok_calls == 5 and tools.spent())
    first.cancel()
    gate.set()
    assert [outcome.code for outcome in await asyncio.gather(*others)] == ["ok"] * 4
    assert (upstream.count("grok"), tools.spent()) == (1, 0.1)


def test_expired_rows_are_cleared(upstream, clock):
    def rows():
        return sum(tools.database.query(f"SELECT count(*) FROM {table}")[0][0] for table in EXPIRING_TABLES)

    tools = Tools()
    tools.grok(), tools.fetch(username="demo_island")
    upstream.script("x", (429, b""))
    tools.fetch()
    assert rows() == 3
    clock.shift(TWELVE_HOURS * 2)
    assert rows() == 0
