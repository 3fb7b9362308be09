"""Report jobs and threads that the first release left unfinished. They were saved at noon, from the simulators."""

import json
from pathlib import Path

import pytest
import time_machine
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Send

from hall_toolkit import HallToolkit, create_report_graph
from hall_toolkit.display.report_markdown import to_markdown
from hall_toolkit.display.report_page import to_html
from hall_toolkit.runtime.store.jobs import JobStore
from hall_toolkit.server.job_run import JobRunner
from hall_toolkit.toolkit import pipeline_of
from tests.support.models import Scripted
from tests.support.tools import NOON, post_at

STORED = Path(__file__).parent / "stored"
POSTS = [post_at("2026-12-25 09:40"), post_at("2026-12-25 09:20", "エスパス秋葉原の抽選は200人", username="demo_other")]


@pytest.fixture(autouse=True)
def _at_noon(upstream):
    upstream.has_posts(*POSTS)
    with time_machine.travel(NOON):
        yield


def holds_the_posts(*views):
    return all(post.text in view for post in POSTS for view in views)


@pytest.mark.parametrize("in_flight", ["x", "grok"])
def test_an_unfinished_job_finishes_without_buying_grok_again(in_flight, upstream):
    pipeline = pipeline_of(HallToolkit())
    driver = pipeline.database.driver
    driver.open()
    driver._connection.executescript((STORED / f"format-1-{in_flight}-in-flight.sql").read_text("utf-8"))
    driver.close()
    store = JobStore(pipeline.database)
    [job_id] = store.unfinished_ids()
    JobRunner(pipeline, store).run(job_id)
    report = store.get(job_id).outcome
    assert holds_the_posts(to_markdown(report), to_html(report))
    assert (upstream.count("grok"), report["grok_calls"], report["grok"] is None) == (0, 1, in_flight == "grok")
    assert report["x_calls"] <= 3


@pytest.mark.parametrize("node", ["gather", "compile", "write", "render"])
def test_a_paused_thread_resumes(node, upstream):
    saved = json.loads((STORED / f"report-paused-before-{node}.json").read_text("utf-8"))
    checkpoint, saver = saved["checkpoint"], InMemorySaver()
    values, thread = checkpoint["channel_values"], {"configurable": {"thread_id": "1", "checkpoint_ns": ""}}
    values["__pregel_tasks"] = [Send(**task) for task in values.get("__pregel_tasks", ())]
    saver.put(thread, checkpoint, saved["metadata"], checkpoint["channel_versions"])
    state = create_report_graph(Scripted("要約です。"), checkpointer=saver).invoke(None, thread)
    assert holds_the_posts(state["markdown"], state["html"])
    assert all(section["summary"] for section in state["report"]["halls"])
    assert (upstream.count("grok"), state["grok_calls"]) == (node == "gather", 1)
    assert bool(upstream.count("x")) == (node == "gather")
