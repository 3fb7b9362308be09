"""The cost of a call in time, connections and memory. Each measure checks that the calls it timed really worked."""

import asyncio
import compileall
import gc
import itertools
import json
import sqlite3
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult

import hall_toolkit
from benchmarks import peer, server
from benchmarks.rows import Row, paired
from hall_toolkit import HallToolkit, Settings, create_hall_agent
from hall_toolkit.runtime.store.ledger import digest

FETCH, GROK = "fetch_hall_x_posts", "investigate_hall_with_grok"
SEARCH = {"query": "抽選"}


@dataclass(frozen=True)
class Bench:
    url: str
    folder: Path

    def toolkit(self, store: str = "state", prefix: str = "") -> HallToolkit:
        url = self.url + prefix
        return HallToolkit(Settings(x_base_url=url, grok_base_url=url, state_url=f"sqlite:///{self.folder / store}.db"))


class _Caller(BaseChatModel):
    """Makes the same calls every turn, then answers. Each Grok question is new, so none is cached."""

    x_calls: int
    grok_calls: int = 0

    @property
    def _llm_type(self) -> str:
        return "benchmark"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> "_Caller":
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        wanted = [(FETCH, SEARCH)] * self.x_calls
        wanted += [(GROK, {"question": uuid.uuid4().hex}) for _ in range(self.grok_calls)]
        calls = [{"name": name, "args": arguments, "id": uuid.uuid4().hex} for name, arguments in wanted]
        reply = AIMessage("以上です。") if messages[-1].type == "tool" else AIMessage("", tool_calls=calls)
        return ChatResult(generations=[ChatGeneration(message=reply)])


def _turn(graph: Any, *, is_async: bool = False) -> None:
    question = {"messages": [("user", "抽選は？")]}
    state = asyncio.run(graph.ainvoke(question)) if is_async else graph.invoke(question)
    assert {message.status for message in state["messages"] if message.type == "tool"} == {"success"}


def _posts(output: str | bytes) -> list[object]:
    posts: list[object] = json.loads(output)["posts"]
    assert len(posts) == server.POSTS
    return posts


def parallel_turn(bench: Bench) -> Iterator[Row]:
    kit = bench.toolkit(prefix=server.SLOW)
    graph = create_hall_agent(_Caller(x_calls=3, grok_calls=2), kit)
    for name, is_async in (("invoke", False), ("ainvoke", True)):
        what = f"Turn of 3 X + 2 Grok calls over one call, `{name}`"
        turn = partial(_turn, graph, is_async=is_async)
        yield paired(what, 1.10, turn, lambda: _posts(kit.get_tools()[0].invoke(SEARCH)), 7)


def one_call(bench: Bench) -> Iterator[Row]:
    ours, theirs = bench.toolkit().get_tools()[0], peer.peer_tool(bench.url)
    assert _posts(ours.invoke(SEARCH)) == _posts(theirs.invoke(SEARCH))
    what = "One `invoke` of 20 posts over the peer's"
    yield paired(what, 1.50, lambda: _posts(ours.invoke(SEARCH)), lambda: _posts(theirs.invoke(SEARCH)), 1000)


def cold_start(bench: Bench) -> Iterator[Row]:
    compileall.compile_dir(Path(hall_toolkit.__file__).parent, quiet=1)  # as pip does on install

    def run(*command: object) -> None:
        _posts(subprocess.check_output([*map(str, command), json.dumps(SEARCH)]))

    ours = partial(run, Path(sys.executable).with_name("hall-toolkit"), "call", FETCH)
    theirs = partial(run, sys.executable, peer.__file__)
    yield paired("Cold `hall-toolkit call` over the peer's script", 0.80, ours, theirs, 15)


def upstream_use(bench: Bench) -> Iterator[Row]:
    def used(kind: str, work: Callable[[], str], times: int = 1) -> int:
        before = server.counts(bench.url)
        assert all("error" not in json.loads(work()) for _ in range(times))
        return (server.counts(bench.url) - before)[kind]

    fetch, grok = bench.toolkit().get_tools()
    yield Row("New connections in 100 calls in a row", used("connections", partial(fetch.invoke, SEARCH), 100), 1)
    for what, call, limit in (
        ("Requests for a repeated Grok question", partial(grok.invoke, {"question": "評判は？"}), 0),
        ("Requests for a second user-mode call", partial(fetch.invoke, {"username": "demo_user0"}), 1),
    ):
        first = used("requests", call)
        yield Row(what, used("requests", call), limit, f"the first took {first}")


def memory(bench: Bench) -> Iterator[Row]:
    tools = bench.toolkit().get_tools()
    agent = create_agent(_Caller(x_calls=2, grok_calls=1), tools)

    def resident_after(calls: int) -> int:
        for _ in range(calls // 4):
            _turn(agent)
            _posts(tools[0].invoke(SEARCH))
        gc.collect()
        return int(psutil.Process().memory_info().rss)

    early, late = resident_after(2_000), resident_after(18_000)
    detail = f"{early / 1e6:.0f} MB resident at first; 3 calls in 4 come from `create_agent` turns"
    yield Row("Memory growth in MB from 2,000 to 20,000 calls", round((late - early) / 1e6, 1), 10, detail)


def load(bench: Bench) -> Iterator[Row]:
    graph = create_hall_agent(_Caller(x_calls=3, grok_calls=2), bench.toolkit(prefix=server.SLOW))
    questions = [{"messages": [("user", "抽選は？")]}] * 500
    config: Any = {"max_concurrency": len(questions)}
    styles = {
        "async": lambda: asyncio.run(graph.abatch(questions, config)),
        "threads": lambda: graph.batch(questions, config),
    }
    for style, run_all in styles.items():
        started = time.perf_counter()
        statuses = [each.status for state in run_all() for each in state["messages"] if each.type == "tool"]
        detail = f"{len(statuses):,} calls of 1 s each in {time.perf_counter() - started:.0f} s, default deadlines"
        yield Row(f"Failed calls in 500 runs at once, {style}", statuses.count("error"), 0, detail)


def full_store(bench: Bench) -> Iterator[Row]:
    questions = map(str, itertools.count())

    def three_calls(fetch: Any, grok: Any) -> None:
        _posts(fetch.invoke(SEARCH))
        _posts(fetch.invoke({"username": "demo_user0"}))
        assert "summary" in json.loads(grok.invoke({"question": next(questions)}))

    full, empty = (partial(three_calls, *bench.toolkit(name).get_tools()) for name in ("full", "empty"))
    full()
    rows = _fill(bench.folder / "full.db")
    yield paired(f"Three calls with {rows:,} rows in the store over none", 1.2, full, empty, 500)


def _fill(path: Path) -> int:
    """Ten months of 500 answers, 10 blocks, 3 draws and 20 reports a day, none of them expired."""
    days, now, later, text = 300, time.time(), time.time() + 3600, "架空" * 100
    dates = [(date(2020, 1, 1) + timedelta(days=i)).isoformat() for i in range(days)]
    jobs = [str(uuid.uuid4()) for _ in range(days * 20)]
    tables: dict[str, list[tuple[object, ...]]] = {
        "hall_spending": [(day, 10**7, 10**6, 10**6) for day in dates],
        "hall_draws": [("架空", hall, digest("origin"), day, text) for day in dates for hall in "abc"],
        "hall_cooldowns": [(digest(i), "x_rate_limit", later) for i in range(days * 10)],
        "hall_memos": [(digest(i), text, now, later) for i in range(days * 500)],
        "hall_jobs": [(job, digest(job), 1, text, "succeeded", text, now, later) for job in jobs],
        "hall_job_calls": [(job, str(call), text, later) for job in jobs for call in range(7)],
        "hall_links": [(digest(job, kind), job, kind, later) for job in jobs for kind in ("page", "chart")],
    }
    with closing(sqlite3.connect(path)) as store, store:
        for table, rows in tables.items():
            store.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
    return sum(map(len, tables.values()))
