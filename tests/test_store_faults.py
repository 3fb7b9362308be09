"""Without its store the toolkit spends nothing, damages nothing, and recovers by itself."""

import asyncio
import os
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
import psycopg
import pytest
import time_machine

from hall_toolkit import run_scope
from hall_toolkit.runtime.store import drivers, schema
from tests.support.processes import python, started
from tests.support.tools import FETCH, GROK, NOON, Tools, grok_answer
from tests.support.upstream import wait_for

FORMAT_1 = Path(__file__).parent / "stored/format-1.sql"


@contextmanager
def locked():
    with closing(sqlite3.connect("state.db", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield


def assert_refused(tools, upstream, cause):
    sent = len(upstream.requests)
    with run_scope() as run:
        outcome = tools.fetch()
    assert (outcome.code, run.x_calls, len(upstream.requests)) == ("state_unavailable", 0, sent)
    assert cause in outcome.message
    assert "HALL_STATE_URL" in outcome.message
    return outcome


@pytest.fixture
def short_lock_wait(monkeypatch):
    monkeypatch.setattr(drivers, "LOCK_WAIT_SECONDS", 1.0)


def test_locked(upstream, short_lock_wait):
    Tools().fetch()
    with locked():
        assert assert_refused(Tools(), upstream, "ロック").retryable
    assert Tools().fetch().code == "ok"


async def test_calls_queued_behind_a_lock_give_up_together_not_in_turn(upstream, short_lock_wait):
    tools = Tools()
    Tools().fetch()
    with locked():
        async with asyncio.timeout(60):
            outcomes = await asyncio.gather(*(tools.acall(FETCH, {"query": "抽選"}) for _ in range(100)))
    assert ({outcome.code for outcome in outcomes}, upstream.count("x")) == ({"state_unavailable"}, 1)


async def test_waiting_for_a_lock_holds_up_neither_the_callers_loop_nor_other_requests(tmp_path):
    tools, elsewhere = Tools(), Tools(state_url=f"sqlite:///{tmp_path}/other.db")
    tools.fetch()
    with locked():
        waiting = asyncio.create_task(tools.acall(FETCH, {"query": "抽選"}))
        await asyncio.sleep(0.1)
        assert ((await elsewhere.acall(GROK, {"question": "a"})).code, waiting.done()) == ("ok", False)
    assert (await waiting).code == "ok"


def files_holding(text):
    """From another process: closing a file here would drop this one's SQLite locks."""
    code = (
        "import glob, sys; print(*(f for f in glob.glob('state.db*') if sys.argv[1].encode() in open(f, 'rb').read()))"
    )
    return python(code, text).split()


def test_an_expired_answer_leaves_the_files_when_the_store_is_next_used(upstream):
    upstream.script("grok", grok_answer("soon-to-expire " * 2000))
    tools = Tools(grok_cache_seconds=10)
    with time_machine.travel(NOON, tick=False) as clock:
        tools.grok()
        assert files_holding("soon-to-expire")
        clock.shift(11)
        tools.spent()
    assert files_holding("soon-to-expire") == []


def test_text_that_format_1_deleted_leaves_the_files_at_the_upgrade():
    with closing(sqlite3.connect("state.db", isolation_level=None)) as old:
        old.executescript(FORMAT_1.read_text("utf-8") + "PRAGMA secure_delete = OFF;")
        old.execute("INSERT INTO hall_memos VALUES ('a', ?, 0, 0)", ["long-gone " * 50_000])
        old.execute("DELETE FROM hall_memos WHERE digest = 'a'")
    assert files_holding("long-gone")
    tools = Tools()
    tools.spent()
    assert files_holding("long-gone") == []


OPENER = """
import subprocess
import sys
from hall_toolkit.runtime.store.database import open_database
database = open_database(sys.argv[1])
import psycopg
print(flush=True)
sys.stdin.readline()
print(database.query("SELECT version, x, grok, gemini FROM hall_format, hall_spending"))
"""


def test_processes_that_migrate_one_store_at_once_all_get_it_whole(each_store):
    driver = Tools().database.driver
    driver.open()
    for line in FORMAT_1.read_text("utf-8").splitlines()[1:]:
        driver._connection.execute(line)
    driver.close()
    command, pipe = [sys.executable, "-c", OPENER, os.environ["HALL_STATE_URL"]], subprocess.PIPE
    with ExitStack() as stack:
        openers = [stack.enter_context(started(command, stdin=pipe, stdout=pipe)) for _ in range(4)]
        for opener in openers:
            opener.stdout.readline()
        for opener in openers:
            opener.stdin.close()
        assert {opener.stdout.read().strip() for opener in openers} == {f"[({schema.FORMAT_VERSION}, 175000, 0, 0)]"}


def test_corrupt(upstream):
    Path("state.db").write_bytes(b"not a database" * 100)
    tools = Tools()
    assert not assert_refused(tools, upstream, "state.db").retryable
    assert Path("state.db").read_bytes() == b"not a database" * 100
    Path("state.db").unlink()
    assert tools.fetch().code == "ok"


READ_ONLY = """
import os, pathlib, tempfile
from hall_toolkit import HallToolkit, Settings
def fetch(path):
    return HallToolkit(Settings(state_url=f"sqlite:///{path}")).get_tools()[0].invoke("抽選")
fetch("warm.db")  # imports everything while that is still allowed
if os.geteuid() == 0:
    os.seteuid(65534)  # root may write to anything
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    store = pathlib.Path(folder, "state.db")
    store.touch(0o444)
    print(fetch(store))
    store.chmod(0o644)
    print(fetch(store))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_read_only(upstream):
    refused, allowed = python(READ_ONLY).splitlines()
    assert ("readonly" in refused, '"posts"' in allowed, upstream.count("x")) == (True, True, 2)


def test_from_a_newer_release(each_store, upstream):
    tools = Tools()
    tools.fetch()
    tools.database.query("UPDATE hall_format SET version = version + 1")
    for _ in ("while open", "when opened again"):
        assert_refused(tools, upstream, "更新してください")


def test_a_migration_keeps_what_was_stored(each_store, monkeypatch):
    tools = Tools()
    tools.grok()
    spent = tools.spent()
    tools.database.driver.close()
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ("ALTER TABLE hall_memos ADD note TEXT",)))
    assert (tools.grok().warns("キャッシュ"), tools.spent()) == (True, spent)
    assert tools.database.query("SELECT note, version FROM hall_memos, hall_format") == [
        (None, schema.FORMAT_VERSION + 1)
    ]


def test_postgres_restarted(postgres, upstream):
    tools = Tools()
    tools.fetch()
    spent = tools.spent()
    postgres.stop()
    try:
        outcome = assert_refused(tools, upstream, "接続できません")
    finally:
        postgres.start()
    assert (outcome.retryable, "db-password" in outcome.text) == (True, False)
    assert (tools.spent(), tools.fetch().code) == (spent, "ok")
    postgres.stop(), postgres.start()
    assert tools.fetch().code == "ok"


def test_postgres_hung(postgres, upstream, short_lock_wait):
    tools = Tools()
    backend = psutil.Process(tools.database.query("SELECT pg_backend_pid()")[0][0])
    backend.suspend()
    try:
        assert_refused(tools, upstream, "応答しません")
    finally:
        backend.resume()
    wait_for(lambda: tools.fetch().code == "ok")


def test_postgres_locked(postgres, upstream, short_lock_wait):
    tools = Tools()
    tools.spent()
    with psycopg.connect(os.environ["HALL_STATE_URL"]) as other:
        other.execute("LOCK hall_spending")
        outcome = tools.fetch()
    assert (outcome.code, outcome.retryable) == ("state_unavailable", True)
    upstream.script("grok", grok_answer(usd=0.1))
    assert (Tools().grok().code, upstream.count("x"), tools.spent()) == ("ok", 0, 0.1)


def test_a_paid_answer_is_returned_if_the_store_fails_after_it_and_settled_later(postgres, upstream):
    upstream.script("grok", lambda handler: (postgres.stop(), handler.answer(200, grok_answer(usd=0.1))))
    tools = Tools()
    try:
        assert tools.grok().code == "ok"
    finally:
        postgres.start()
    assert tools.spent() == 0.1
