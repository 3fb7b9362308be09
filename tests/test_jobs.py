"""Report jobs on real server processes."""

import asyncio
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from mcp import Client

from hall_toolkit.core.tool_names import DRAWS, FACTS
from hall_toolkit.testing import SimulatedPost
from hall_toolkit.testing.simulated_posts import HALLS
from tests.support.processes import HttpServer
from tests.support.tools import Outcome, Tools
from tests.support.upstream import wait_for
from tests.test_mcp import over_stdio

START = "start_hall_report"


@pytest.fixture(autouse=True)
def _roomy(monkeypatch, upstream):
    upstream.has_posts(*(SimulatedPost(f"{name}の抽選は100人") for name in HALLS.values()))
    settings = {"HALL_MCP_CALLS_PER_MINUTE": "100000", "HALL_DAILY_BUDGET_USD": "1000", "HALL_GROK_TIMEOUT": "300"}
    for name, value in (settings | {"HALL_REVIEW": "off"}).items():
        monkeypatch.setenv(name, value)


def bought(upstream):
    """The most times that any hall's own posts were searched for, and the times that Grok was asked."""
    queries = [each.url.params.get("query", "") for each in upstream.sent("x")]
    searches = Counter(query for query in queries if query.startswith("(周年 OR 差枚 OR 全台) "))
    return max(searches.values(), default=0), upstream.count("grok")


def is_recorded(call):
    names = Tools().database.query("SELECT name FROM hall_job_calls WHERE outcome IS NOT NULL")
    return any(name.startswith(call) for (name,) in names)


def age(table, column, seconds):
    Tools().database.query(f"UPDATE {table} SET {column} = {column} - :seconds", seconds=seconds)


def test_twenty_simultaneous_starts_with_one_key_make_one_job(each_store, upstream):
    with HttpServer() as first, HttpServer() as second, ThreadPoolExecutor(20) as pool:
        starts = list(pool.map(lambda server: server.call(START, idempotency_key="k").data, [first, second] * 10))
        [job_id] = {start["jobId"] for start in starts}
        job = second.finished(job_id)
        again = first.call(START, idempotency_key="k").data
        conflict = first.call(START, idempotency_key="k", halls=["island", "espasu", "bigapple"])
        listed = first.call("list_jobs")["jobs"]
    assert sum(not start.get("reused") for start in starts) == 1
    assert again == {"jobId": str(uuid.UUID(job_id)), "status": "succeeded", "reused": True}
    assert (conflict.code, len(listed), bought(upstream)) == ("idempotency_conflict", 1, (1, 1))
    assert job["result"]["costUsd"] == Tools().spent()
    assert datetime.fromisoformat(job["createdAt"]).tzinfo


@pytest.mark.parametrize("waiting_for", ["gemini", "grok"])
def test_a_killed_server_finishes_its_job_and_buys_nothing_twice(waiting_for, each_store, upstream):
    gate = upstream.hold(waiting_for)
    with HttpServer() as doomed:
        job_id = doomed.call(START, idempotency_key="k")["jobId"]
        wait_for(lambda: upstream.count(waiting_for) and is_recorded(FACTS) and is_recorded(DRAWS))
    requests = upstream.count("x")
    gate.set()
    with HttpServer() as restarted:
        job = restarted.finished(job_id)
    searches = [(each.url.params.get("query"), each.url.params.get("start_time")) for each in upstream.sent("x")]
    again = {each for each in searches[requests:] if each[0]} & set(searches[:requests])
    assert (job["status"], bought(upstream), again) == ("succeeded", (1, 1), set())
    assert ("聞き直していません" in job["result"]["markdown"]) == (waiting_for == "grok")
    assert job["result"]["costUsd"] == Tools().spent()


def test_two_servers_on_postgres_run_twenty_jobs_once_each(postgres, upstream):
    gate = upstream.hold("grok")
    with HttpServer() as first, HttpServer() as second:
        ids = [
            first.call(START, idempotency_key=str(i), halls="island", question=f"質問{i}")["jobId"] for i in range(20)
        ]
        wait_for(lambda: upstream.count("grok") == 6)  # three each, so both servers are taking from the queue
        gate.set()
        assert {second.finished(job_id)["status"] for job_id in ids} == {"succeeded"}
    assert (*bought(upstream), upstream.count("gemini")) == (20, 20, 20)


def test_a_live_server_adopts_the_job_of_one_that_stays_dead(each_store, upstream):
    gate = upstream.hold("gemini")
    with HttpServer() as doomed:
        job_id = doomed.call(START, idempotency_key="k", halls="island")["jobId"]
        wait_for(lambda: upstream.count("gemini"))
        with HttpServer() as survivor:
            other = survivor.call(START, idempotency_key="other", halls="espasu")["jobId"]
            wait_for(lambda: upstream.count("gemini") == 2)
            doomed.process.kill()
            gate.set()
            assert [survivor.finished(each)["status"] for each in (job_id, other)] == ["succeeded"] * 2
    assert bought(upstream) == (1, 2)


def test_jobs_go_on_after_postgres_restarts(postgres, upstream):
    with HttpServer() as server:
        server.finished(server.call(START, idempotency_key="before", halls="island")["jobId"])
        postgres.stop()
        try:
            assert server.call(START, idempotency_key="during").code == "state_unavailable"
        finally:
            postgres.start()
        start = wait_for(lambda: server.call(START, idempotency_key="after", halls="espasu").data)
        assert (server.finished(start["jobId"])["status"], bought(upstream)) == ("succeeded", (1, 2))
        assert "db-password" not in server.output()


async def test_a_second_editor_does_not_take_over_a_running_job(upstream):
    async def call(client, name, **arguments):
        return Outcome((await client.call_tool(name, arguments)).content[0].text)

    gate = upstream.hold("grok")
    async with Client(over_stdio()) as first:
        job_id = (await call(first, START, idempotency_key="k"))["jobId"]
        await asyncio.to_thread(wait_for, lambda: upstream.count("grok"))
        async with Client(over_stdio()) as second:
            await asyncio.sleep(10)  # longer than it takes to launch and to adopt a dead server's job
            assert (await call(second, "get_job_status", job_id=job_id))["status"] == "running"
            gate.set()
            for _ in range(600):
                if result := (await call(second, "get_job_status", job_id=job_id)).data.get("result"):
                    break
                await asyncio.sleep(0.1)
    assert (list(result), "聞き直していません" in result["markdown"]) == (["markdown", "draft", "costUsd"], False)
    assert (*bought(upstream), upstream.count("gemini")) == (1, 1, 3)


def test_a_job_unfinished_after_fifteen_minutes_fails_and_frees_its_key(upstream):
    gate = upstream.hold("grok")
    with HttpServer() as server:
        old = server.call(START, idempotency_key="k")["jobId"]
        wait_for(lambda: is_recorded(DRAWS) and is_recorded(FACTS))
        age("hall_jobs", "created_at", 15 * 60)
        assert server.finished(old)["error"]["code"] == "job_expired"
        new = server.call(START, idempotency_key="k").data
        gate.set()
        assert (new["jobId"] != old, "reused" in new) == (True, False)
        assert [server.finished(each)["status"] for each in (new["jobId"], old)] == ["succeeded", "failed"]


@pytest.mark.parametrize(("status", "starts_again"), [(503, True), (401, False)])
def test_only_a_retryable_failure_lets_the_key_start_again(status, starts_again, upstream):
    for service in ("x", "grok"):
        upstream.script(service, *[(status, b"")] * 20)
    with HttpServer() as server:
        job_id = server.call(START, idempotency_key="k", halls="island")["jobId"]
        assert server.finished(job_id)["error"]["retryable"] is starts_again
        assert (server.call(START, idempotency_key="k", halls="ISLAND")["jobId"] != job_id) is starts_again


def test_links_need_no_token_expire_and_are_neither_logged_nor_stored(upstream, monkeypatch):
    monkeypatch.setenv("HALL_MCP_TOKEN", "mcp-token-8Jd02kLq")
    with HttpServer() as server:
        server.client.headers["authorization"] = "Bearer mcp-token-8Jd02kLq"
        job_id = server.call(START, idempotency_key="k")["jobId"]
        result, fresh = server.finished(job_id)["result"], server.finished(job_id)["result"]
        get = lambda url: server.client.get(url, headers={"authorization": ""})  # noqa: E731
        tokens = [each[name].partition("/api/dl/")[2] for each in (result, fresh) for name in ("url", "imageUrl")]
        assert (len(set(tokens)), set(map(len, tokens))) == (4, {49})
        for name, kind in (("url", "text/html"), ("imageUrl", "image/svg+xml")):
            headers = get(result[name]).raise_for_status().headers
            assert headers["content-type"].startswith(kind)
            assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")
            assert headers["content-security-policy"].startswith("default-src 'none'")
        wrong = get(result["url"][:-49] + "a" * 49)
        assert (wrong.status_code, 'name="viewport"' in wrong.text, "get_job" in wrong.text) == (404, True, False)
        age("hall_links", "expires_at", 3500)
        assert get(result["url"]).status_code == 200
        age("hall_links", "expires_at", 100)
        assert [get(each["url"]).status_code for each in (result, server.finished(job_id)["result"])] == [404, 200]
        kept = server.output() + str(Tools().database.query("SELECT * FROM hall_links"))
        assert not any(token in kept for token in tokens)
        age("hall_jobs", "expires_at", 7 * 24 * 3600)
        assert server.call("get_job_status", job_id=job_id).code == "not_found"


def test_bad_requests_start_nothing_and_the_list_is_capped(no_keys):
    with HttpServer() as server:
        for arguments in ({}, {"idempotency_key": "k", "date": "2999-01-01"}, {"idempotency_key": "k", "halls": "uno"}):
            assert server.call(START, **arguments).code == "invalid_arguments"
        assert server.call("list_jobs")["jobs"] == []
        ids = [server.call(START, idempotency_key=str(i))["jobId"] for i in range(52)]
        assert [job["jobId"] for job in server.call("list_jobs")["jobs"]] == ids[:1:-1]
