import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from langchain.mcp import MCPAdapter
from mcp import Client, StdioServerParameters

from hall_toolkit.server.http_server import CallRate
from tests.support.processes import CLI, HttpServer, cli, tool_call
from tests.support.tools import FETCH, GROK, LOOKUP, Outcome, Tools, grok_answer, x_page
from tests.support.upstream import wait_for

JOB_TOOLS = ["start_hall_report", "get_job_status", "list_jobs"]
SEARCH = tool_call(FETCH, {"query": "抽選"})
TOKEN = "mcp-token-8Jd02kLq"

# The tool, its arguments, what the service answers if it is asked, and the code that every surface must give.
CASES = [
    (FETCH, {"halls": "ＩＳＬＡＮＤ", "max_results": "10"}, [x_page({"text": "😀\u2028&amp;\x7f"})], "ok"),
    (FETCH, {"username": "@demo_user"}, [{"data": {"id": "7", "username": "demo_user"}}, x_page()], "ok"),
    (FETCH, {}, [], "x_target_required"),
    (FETCH, {"query": "a", "max_results": True}, [], "invalid_arguments"),
    (FETCH, {"query": "a", "unknown": 1}, [], "invalid_arguments"),
    (FETCH, {"query": "a", "date_from": "2020/1/1", "date_to": "2020/1/1"}, [], "x_recent_search_out_of_range"),
    (LOOKUP, {"posts": "101"}, [x_page()], "ok"),
    (GROK, {"question": "評判は？"}, [grok_answer("要約", "https://x.com/i/status/101")], "ok"),
    (GROK, {}, [], "question_required"),
    (GROK, {"question": "空"}, [grok_answer("")], "grok_empty_answer"),
    (FETCH, {"query": "a"}, [(429, b"")], "x_rate_limit"),
    (FETCH, {"query": "a"}, [], "x_blocked"),
]


def over_stdio():
    return StdioServerParameters(command=CLI[0], args=[*CLI[1:], "mcp"], env=dict(os.environ))


async def test_every_surface_gives_the_same_json(upstream, monkeypatch, tmp_path):
    monkeypatch.setenv("HALL_EXTENDED", "1")
    monkeypatch.setenv("HALL_RESPONSE_FORMAT", "envelope")

    def start(surface):
        monkeypatch.setenv("HALL_STATE_URL", f"sqlite:///{tmp_path}/{surface}.db")
        for name, _, replies, _ in CASES:
            upstream.script("grok" if name == GROK else "x", *replies)
        return [case[:2] for case in CASES]

    expected = [Tools().call(*call) for call in start("invoke")]
    assert [outcome.code for outcome in expected] == [case[3] for case in CASES]
    expected = [(outcome.text, outcome.code != "ok") for outcome in expected]

    outcomes = [await Tools().acall(*call) for call in start("ainvoke")]
    assert [(outcome.text, outcome.code != "ok") for outcome in outcomes] == expected
    runs = [cli("call", name, json.dumps(arguments)) for name, arguments in start("cli")]
    assert [(done.stdout.removesuffix("\n"), done.returncode) for done in runs] == expected
    calls = start("mcp")
    async with Client(over_stdio()) as client:
        results = [await client.call_tool(*call) for call in calls]
    assert [(*(each.text for each in result.content), result.is_error) for result in results] == expected


@pytest.fixture(params=["stdio", "http"])
def address(request):
    with ExitStack() as stack:
        yield over_stdio() if request.param == "stdio" else stack.enter_context(HttpServer()).url


async def test_the_sdk_client(address):
    async with Client(address) as client:
        tools = (await client.list_tools()).tools
        [content] = (await client.call_tool(FETCH, {"halls": ["island"]})).content
        unknown = await client.call_tool("nope", {})
    assert [tool.name for tool in tools] == [FETCH, GROK, *JOB_TOOLS]
    assert [tool.annotations.read_only_hint for tool in tools] == [True, True, False, True, True]
    assert all(isinstance(each.get("type"), str) for tool in tools for each in tool.input_schema["properties"].values())
    assert Outcome(content.text)["count"] > 0
    assert (unknown.is_error, Outcome(unknown.content[0].text).code) == (True, "not_found")


async def test_langchains_adapter(address):
    if not isinstance(address, str):
        address = {"mcpServers": {"halls": address.model_dump(include={"command", "args", "env"})}}
    async with MCPAdapter(address) as adapter:
        fetch = next(tool for tool in await adapter.list_tools() if tool.name.endswith(FETCH))
        message = await fetch.ainvoke({"type": "tool_call", "id": "1", "name": fetch.name, "args": {"query": "抽選"}})
    assert Outcome(message.text)["source"] == "x_api"


def test_a_looping_client_is_stopped_by_the_daily_budget(upstream, monkeypatch):
    monkeypatch.setenv("HALL_DAILY_BUDGET_USD", "1")
    upstream.script("grok", *[grok_answer(usd=0.1)] * 20)
    with HttpServer() as server:
        codes = [server.call(GROK, question=str(i)).code for i in range(20)]
    assert (codes, upstream.count("grok")) == (["ok"] * 8 + ["daily_budget_exceeded"] * 12, 8)


def test_the_token_the_size_limit_and_the_rate_limit(upstream, monkeypatch):
    monkeypatch.setenv("HALL_MCP_TOKEN", TOKEN)
    monkeypatch.setenv("HALL_MCP_CALLS_PER_MINUTE", "2")
    with HttpServer() as server:
        for wrong in (
            {},
            *({"authorization": each} for each in (f"Bearer {TOKEN}x", f"Basic {TOKEN}", b"Bearer \xff")),
        ):
            assert server.post(SEARCH, **wrong).status_code == 401
        signed = {"authorization": f"Bearer {TOKEN}"}
        large = json.dumps(tool_call(FETCH, {"query": "a" * 2**20})).encode()
        assert [server.post(body, **signed).status_code for body in (large, iter([large]), b"{")] == [413, 413, 400]
        assert not upstream.requests
        replies = [server.post(SEARCH, **signed) for _ in range(3)]
        assert [reply.status_code for reply in replies] == [200, 200, 429]
        assert 0 < int(replies[-1].headers["retry-after"]) <= 60
        assert server.post({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, **signed).status_code == 200
        assert (upstream.count("x"), TOKEN in server.output()) == (2, False)


def test_the_minute_slides():
    rate = CallRate(2)
    assert [rate.admit(1, now) for now in (0, 30, 31, 60, 61, 90)] == [0, 0, 29, 0, 29, 0]


def test_a_web_page_cannot_use_a_loopback_server(upstream):
    with HttpServer() as server:
        replies = [server.post(SEARCH, origin="https://page.example"), server.post(SEARCH, host="page.example")]
    assert [reply.is_client_error for reply in replies] == [True, True]
    assert not upstream.requests


def test_only_the_servers_own_origins_are_let_in_on_any_address(monkeypatch):
    monkeypatch.setenv("HALL_MCP_TOKEN", TOKEN)
    monkeypatch.setenv("HALL_PUBLIC_URL", "https://halls.example/tools")
    allowed = ["http://localhost", "http://[::1]:6274", "https://HALLS.example:443"]
    foreign = ["null", "http://halls.example", "https://halls.example.invalid", "http://localhost@page.example"]
    with HttpServer("--host", "127.1") as server:  # loopback to the system, but not by its spelling
        server.url = server.url.replace("127.1", "127.0.0.1")
        signed = {"authorization": f"Bearer {TOKEN}", "host": "proxy.example"}
        statuses = [server.post(SEARCH, origin=origin, **signed).status_code for origin in (*allowed, *foreign)]
    assert statuses == [200] * 3 + [403] * 4


def test_idle_and_slow_connections_are_dropped_while_a_slow_call_goes_on(upstream):
    gate = upstream.hold("grok")
    openings = [b"", b"POST /mcp HTTP/1.1\r\n", b"POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9\r\n\r\n{"]
    with HttpServer() as server, ExitStack() as stack, ThreadPoolExecutor() as pool:
        assert server.client.get(server.url).status_code == 405
        slow_call = pool.submit(server.call, GROK, question="評判は？")
        wait_for(lambda: upstream.count("grok"))
        address = ("127.0.0.1", httpx.URL(server.url).port)
        crowd = [stack.enter_context(socket.create_connection(address, 40)) for _ in range(4)]
        crowd[3].sendall(b"GET /mcp HTTP/1.1\r\nhost: localhost\r\n\r\n")
        answer = b""
        while not answer.endswith(b"}"):
            answer += crowd[3].recv(1000)
        for connection, opening in zip(crowd, [*openings, b"G"], strict=True):
            connection.sendall(opening)
        assert [connection.recv(1) for connection in crowd] == [b""] * 4
        gate.set()
        assert slow_call.result().code == "ok"


def test_it_refuses_to_serve_beyond_loopback_without_a_token():
    done = cli("mcp", "--http", "--host", "0.0.0.0", "--port", "0")
    assert (done.returncode, "HALL_MCP_TOKEN" in done.stderr) == (2, True)


def test_a_failed_job_logs_why(no_keys, monkeypatch):
    monkeypatch.setenv("HALL_MCP_CALLS_PER_MINUTE", "100000")
    with HttpServer() as server:
        job_id = server.call("start_hall_report", idempotency_key="k")["jobId"]
        error = server.finished(job_id)["error"]
        assert f"Job {job_id} failed: {error['code']}: {error['message']}" in server.output()
