"""Starts `langgraph dev` on the project's own configuration."""

import shutil
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from langgraph_sdk import get_sync_client

from hall_toolkit.testing import SimulatedPost
from tests.support.processes import ROOT, started
from tests.support.programs import free_port
from tests.support.upstream import wait_for

QUESTION = {"messages": [{"role": "user", "content": "最近の評判は？"}]}


@contextmanager
def studio():
    shutil.copy(ROOT / "langgraph.json", ".")
    shutil.copytree(ROOT / "graphs", "graphs")
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)]

    def is_up():
        assert process.poll() is None, "langgraph dev stopped"
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/ok").is_success

    with started(command) as process:
        wait_for(is_up, 180)
        with get_sync_client(url=url, api_key=None) as client:
            yield client


def test_it_loads_without_keys_and_shows_each_chats_context(no_keys):
    with studio() as client:
        schemas = {
            each["graph_id"]: client.assistants.get_schemas(each["assistant_id"]) for each in client.assistants.search()
        }
        state = client.runs.wait(None, "paid_article_chat", input=QUESTION)
    assert list(schemas["paid_article_chat"]["context_schema"]["properties"]) == ["instructions", "selected_halls"]
    assert list(schemas["daily_article_chat"]["context_schema"]["properties"]) == ["instructions", "article_date"]
    assert list(schemas["paid_article_chat"]["input_schema"]["properties"]) == ["messages"]
    assert list(schemas["daily_report"]["input_schema"]["properties"]) == ["date", "halls", "question"]
    assert all(each["output_schema"] and each["state_schema"] for each in schemas.values())
    assert "GOOGLE_API_KEY" in state["messages"][-1]["content"]


def test_runs_pass_its_check_for_blocking_calls_with_real_clients_and_the_store(upstream):
    upstream.has_posts(SimulatedPost("アイランド秋葉原とエスパス秋葉原の評判は上々"))
    with studio() as client:
        thread = client.threads.create()["thread_id"]
        state = client.runs.wait(thread, "paid_article_chat", input=QUESTION, context={"selected_halls": ["espasu"]})
        assert (state["grok_calls"], bool(state["sources"])) == (1, True)
        assert "アイランド" not in upstream.sent("x")[0].url.params["query"]
        state = client.runs.wait(None, "daily_article_chat", input=QUESTION, context={"article_date": "2026/12/1"})
        assert state["article_date"] == "2026-12-01"
        report = client.runs.wait(None, "daily_report", input={"halls": ["island"]})
    assert (report["error"], bool(report["report"]["halls"][0]["summary"])) == (None, True)
