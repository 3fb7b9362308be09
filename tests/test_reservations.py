"""What is reserved is spent only if a request was written, and is waited for while it is in flight."""

import asyncio
import socket
import sqlite3
import threading
from contextlib import closing

import pytest

from hall_toolkit import Settings, run_scope
from hall_toolkit.core.errors import ToolError
from hall_toolkit.runtime import credentials, loop
from hall_toolkit.runtime.budget import Budget
from hall_toolkit.runtime.http import proxy_for
from tests.support.tools import FETCH, GROK, KEYS, Tools, grok_answer
from tests.support.upstream import wait_for


def ask(tools, question):
    return asyncio.create_task(tools.acall(GROK, {"question": question}))


@pytest.mark.parametrize("stalled", ["handshake", "proxy"])
def test_a_request_that_was_never_written_costs_nothing(stalled, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        monkeypatch.setenv("https_proxy", address)
        monkeypatch.setenv("no_proxy", "127.0.0.1" if stalled == "handshake" else "")
        tools = Tools(grok_base_url=f"https://{address}", grok_timeout=1)
        with run_scope() as run:
            outcome = tools.grok()
        with silent.accept()[0] as caller:
            assert caller.recv(7).startswith(b"CONNECT") == (stalled == "proxy")
    assert ("タイムアウト" in outcome.message, tools.spent(), run.cost_usd, run.grok_calls) == (True, 0, 0, 1)


@pytest.mark.parametrize("listed", ["[::1]", "::1", "localhost, [::1]:8000"])
def test_an_ipv6_address_in_no_proxy(listed, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://proxy.invalid:3128")
    monkeypatch.setenv("no_proxy", f"127.0.0.1,{listed}")
    assert (proxy_for("http://[::1]:8000"), proxy_for("http://x.invalid")) == (None, "http://proxy.invalid:3128")
    assert Tools().fetch().code == "ok"


@pytest.mark.parametrize(
    ("listed", "is_direct"),
    [
        *((listed, True) for listed in ("localhost, *", "http://127.0.0.1", "all://127.0.0.1:81/", "127.0.0.0/8")),
        *((listed, False) for listed in ("", "https://127.0.0.1", "127.0.0.1:82", "127.0.1.0/24", "::/0")),
    ],
)
def test_the_other_forms_of_no_proxy(listed, is_direct, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://proxy.invalid:3128")
    monkeypatch.setenv("no_proxy", listed)
    assert (proxy_for("http://127.0.0.1:81") is None) == is_direct


@pytest.mark.parametrize(("usd", "answered"), [(0.01, 8), (0.3, 3)])
async def test_calls_wait_for_the_reservations_in_flight(usd, answered, each_store, upstream):
    tools, gate = Tools(daily_budget_usd=1), upstream.hold("grok")
    upstream.script("grok", *[grok_answer(usd=usd)] * 8)
    with run_scope(grok_limit=8) as run:
        calls = [ask(tools, str(i)) for i in range(8)]
    await asyncio.to_thread(wait_for, lambda: upstream.count("grok") == 3 and run.grok_calls == 8)
    gate.set()
    codes = sorted(outcome.code for outcome in await asyncio.gather(*calls))
    assert codes == ["daily_budget_exceeded"] * (8 - answered) + ["ok"] * answered
    assert (upstream.count("grok"), run.grok_calls, tools.spent()) == (answered, answered, round(usd * answered, 2))


async def test_the_wait_lasts_at_most_the_calls_timeout(upstream):
    tools, gate = Tools(daily_budget_usd=0.5, x_timeout=0.2), upstream.hold("grok")
    slow = ask(tools, "遅い")
    await asyncio.to_thread(wait_for, lambda: upstream.count("grok"))
    refused = await tools.acall(FETCH, {"query": "抽選"})
    assert (refused.code, refused.retryable, slow.done()) == ("daily_budget_exceeded", True, False)
    gate.set()
    assert (await slow).code == "ok"


async def test_a_call_that_waited_is_not_sent_into_the_cooldown_that_began_meanwhile(upstream):
    tools, gate = Tools(daily_budget_usd=0.3), upstream.hold("grok")
    upstream.script("grok", (429, {"error": "slow down"}))
    with run_scope(grok_limit=4) as run:
        calls = [ask(tools, str(i)) for i in range(4)]
    await asyncio.to_thread(wait_for, lambda: run.grok_calls == 4 and upstream.count("grok"))
    gate.set()
    codes = sorted(outcome.code for outcome in await asyncio.gather(*calls))
    assert codes == ["grok_blocked"] * 3 + ["grok_rate_limit"]
    assert (upstream.count("grok"), run.grok_calls, tools.spent()) == (1, 1, 0)


def test_a_small_bill_does_not_wait_behind_a_large_one():
    budget, admitted = Budget((tools := Tools()).database, "x", Settings(daily_budget_usd=1)), []

    async def spend(usd):
        async with budget.reserve(usd):
            admitted.append(usd)

    async def crowd():
        async with budget.reserve(0.6):
            async with budget.reserve(0.4) as bill:
                bill.add(0.2)
                large, small = (asyncio.create_task(spend(usd)) for usd in (0.3, 0.1))
                for _ in range(5):  # until both have found no room
                    await tools.database.run(lambda: None)
            await small
        await large

    loop.run(crowd())
    assert admitted == [0.1, 0.3]


async def test_a_reservation_made_after_its_caller_left_is_released(upstream):
    tools = Tools(grok_cache_seconds=0)
    tools.spent()
    with closing(sqlite3.connect("state.db", isolation_level=None)) as other, run_scope() as run:
        other.execute("BEGIN IMMEDIATE")
        call = ask(tools, "評判は？")
        await asyncio.to_thread(wait_for, lambda: run.grok_calls and tools.database._busy)
        call.cancel()
        await asyncio.sleep(0.2)
    await asyncio.to_thread(wait_for, lambda: tools.database.query("SELECT grok FROM hall_spending") == [(0,)])
    assert not upstream.requests


def test_geminis_budget_is_its_own_and_stops_once_it_is_reached():
    tools = Tools(daily_budget_usd=0.3)

    async def spend(usd):
        async with Budget(tools.database, "gemini", Settings(gemini_daily_budget_usd=5)).reserve(0) as bill:
            bill.add(usd)

    loop.run(spend(3)), loop.run(spend(2))
    with pytest.raises(ToolError, match="HALL_GEMINI_DAILY_BUDGET_USD"):
        loop.run(spend(0))
    assert tools.grok().code == "ok"


async def test_the_failure_of_a_shared_request_reaches_every_caller(upstream, monkeypatch):
    monkeypatch.setattr("hall_toolkit.tools.investigate_hall_with_grok.read_answer", lambda body: 1 / 0)
    tools, gate = Tools(), upstream.hold("grok")
    with run_scope(grok_limit=4) as run:
        calls = [ask(tools, "同じ") for _ in range(4)]
    await asyncio.to_thread(wait_for, lambda: run.grok_calls == 4 and upstream.count("grok"))
    gate.set()
    assert ({each.code for each in await asyncio.gather(*calls)}, upstream.count("grok")) == ({"grok_failed"}, 1)


async def test_a_keyring_that_waits_for_its_password_holds_up_only_its_own_service(monkeypatch):
    asked, unlocked = threading.Event(), threading.Event()
    monkeypatch.delenv("XAI_API_KEY")
    monkeypatch.setattr(credentials, "_from_keyring", lambda name: (asked.set(), unlocked.wait(60), KEYS[name])[2])
    tools = Tools()
    waiting = [ask(tools, str(i)) for i in range(20)]
    await asyncio.to_thread(asked.wait, 60)
    assert ((await tools.acall(FETCH, {"query": "抽選"})).code, any(each.done() for each in waiting)) == ("ok", False)
    unlocked.set()
    assert {each.code for each in await asyncio.gather(*waiting)} == {"ok"}
