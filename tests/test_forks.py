"""A forked child shares nothing with its parent: no socket, no store connection and no call in flight."""

import json
import os

import pytest

from tests.support.processes import python
from tests.support.tools import Tools, grok_answer, x_page

FORKED = """
import json, multiprocessing, os, threading, time, psutil
from hall_toolkit import HallToolkit
from hall_toolkit.toolkit import pipeline_of

kit = HallToolkit()
(fetch, grok), database = kit.get_tools(), pipeline_of(kit).database

def work(tool, text):
    inherited = [file.path for file in psutil.Process().open_files() if "state.db" in file.path]
    source = json.loads(tool.invoke(text)).get("source")
    is_postgres = os.environ["HALL_STATE_URL"].startswith("postgres")
    return source, inherited, database.query("SELECT pg_backend_pid()")[0][0] if is_postgres else os.getpid()

def child(results):
    results.put([work(fetch, "抽選"), work(grok, "同じ")[0]])

*_, before = work(fetch, "抽選")
threading.Thread(target=grok.invoke, args=("同じ",), daemon=True).start()
while not os.path.exists("grok-was-asked"):
    time.sleep(0.01)
context = multiprocessing.get_context("fork")
results = context.Queue()
process = context.Process(target=child, args=(results,), daemon=True)
process.start()
seen = results.get(timeout=60)
process.join()
source, _, after = work(fetch, "抽選")
print(json.dumps([seen, source, before, after]))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_works_on_its_own_connections_and_leaves_its_parents_alone(each_store, upstream, tmp_path):
    callers = []

    def answer_x(handler):
        callers.append(handler.client_address)
        handler.close_connection = False
        handler.answer(200, x_page())

    def never_answer(handler):
        (tmp_path / "grok-was-asked").touch()
        handler.server.closed.wait()

    upstream.script("x", *[answer_x] * 3)
    upstream.script("grok", never_answer, grok_answer(usd=0.1))
    [(source, inherited, session), asked_again], parents_source, before, after = json.loads(python(FORKED))
    assert (source, asked_again, parents_source) == ("x_api", "grok_x_search", "x_api")
    assert (inherited, session != before, after == before) == ([], True, True)
    assert callers[0] == callers[2] != callers[1]
    assert Tools().spent() == 0.445
