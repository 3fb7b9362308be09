import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from hall_toolkit import create_hall_agent
from hall_toolkit.runtime.http import MAX_IDLE, MAX_IN_FLIGHT
from hall_toolkit.runtime.store.ledger import Ledger
from tests.support.models import Scripted, fetch, grok, question, replies
from tests.support.processes import python
from tests.support.tools import FETCH, GROK, Outcome, Tools, grok_answer, x_page
from tests.support.upstream import wait_for

RUNS = 500


def client_threads():
    return {each for each in threading.enumerate() if "process_request" not in each.name}


def open_connections(upstream):
    return sum(each.raddr[1:] == (upstream.server_port,) for each in psutil.Process().net_connections())


@pytest.mark.parametrize("style", ["async", "threads"])
def test_500_runs_at_once_each_get_exactly_their_own_budget(style, upstream):
    upstream.script("x", *[x_page()] * 3 * RUNS)
    upstream.script("grok", *[grok_answer(usd=0.1)] * 2 * RUNS)
    tools = Tools(daily_budget_usd=10_000, grok_cache_seconds=0, x_timeout=300, grok_timeout=300)
    graph = create_hall_agent(Scripted([fetch()] * 4 + [grok()] * 3, "回答"), tools.kit)
    threads_before = client_threads()

    async def all_at_once():
        return await asyncio.gather(*(graph.ainvoke(question()) for _ in range(RUNS)))

    if style == "async":
        states = asyncio.run(all_at_once())
    else:
        together = threading.Barrier(RUNS)
        with ThreadPoolExecutor(RUNS) as pool:
            states = list(pool.map(lambda _: (together.wait(), graph.invoke(question()))[1], range(RUNS)))

    expected = ("ok", "ok", "ok", "x_call_limit", "ok", "ok", "grok_call_limit")
    assert {tuple(Outcome(reply.text).code for reply in replies(state)) for state in states} == {expected}
    assert {(state["x_calls"], state["grok_calls"], state["cost_usd"]) for state in states} == {(3, 2, 0.245)}
    assert (upstream.count("x"), upstream.count("grok"), tools.spent()) == (3 * RUNS, 2 * RUNS, 122.5)
    assert len(client_threads() - threads_before) <= 4  # the loop, the store, and one to connect each service
    wait_for(lambda: 0 < open_connections(upstream) <= 2 * MAX_IDLE)


@pytest.mark.parametrize("style", ["async", "threads"])
async def test_queueing_for_a_store_that_keeps_moving_is_no_timeout(style, monkeypatch):
    tools, reserve, calls = Tools(x_timeout=3, daily_budget_usd=1000), Ledger.reserve, 50
    monkeypatch.setattr(Ledger, "reserve", lambda *arguments: (time.sleep(0.1), reserve(*arguments))[1])
    fetch, inputs = tools.by_name[FETCH], [{"query": "新台"}] * calls
    results = await fetch.abatch(inputs) if style == "async" else fetch.batch(inputs, {"max_concurrency": calls})
    assert {Outcome(result).code for result in results} == {"ok"}


async def test_slow_grok_calls_do_not_starve_x(upstream):
    tools, gate = Tools(daily_budget_usd=1000, grok_timeout=300), upstream.hold("grok")
    slow = [asyncio.create_task(tools.acall(GROK, {"question": str(i)})) for i in range(MAX_IN_FLIGHT + 50)]
    await asyncio.to_thread(wait_for, lambda: upstream.count("grok") == MAX_IN_FLIGHT)
    assert (await tools.acall(FETCH, {"query": "抽選"})).code == "ok"
    assert not any(task.done() for task in slow)
    gate.set()
    assert {outcome.code for outcome in await asyncio.gather(*slow)} == {"ok"}


FIRST_PARSE = """
import copy, mdurl
from hall_toolkit.display.prose import parser
from hall_toolkit.checks.viewer import _parser

def tables():
    rulers = [each.ruler for md in (parser, _parser) for each in (md.core, md.block, md.inline)]
    rules = [ruler.__cache__ for ruler in (*rulers, parser.inline.ruler2, _parser.inline.ruler2)]
    return copy.deepcopy([rules, mdurl._encode.encode_cache, mdurl._decode.decode_cache])

before = tables()
for md in (parser, _parser):
    md.render("> **a** [b](https://x.com/あ) <https://x.com/%E3%81%82> ![c](d)\\n\\n|a|\\n|-|\\n|b|")
print(before == tables())
"""


def test_a_first_parse_fills_no_table_that_another_thread_could_see_half_full():
    assert python(FIRST_PARSE).strip() == "True"
