"""Reports, jobs and threads that released versions stored. They were saved at noon, from the simulators."""

import json
from itertools import groupby
from pathlib import Path

import pytest
import time_machine
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Send

from hall_toolkit import HallToolkit, create_report_graph
from hall_toolkit.cli.report import report as report_command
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


@pytest.mark.parametrize(
    "name", ["format-1-x", "format-1-grok", "report-2-job-x", "report-2-job-grok", "report-2-job-summary"]
)
def test_an_unfinished_job_finishes_without_buying_grok_again(name, upstream):
    pipeline = pipeline_of(HallToolkit())
    driver = pipeline.database.driver
    driver.open()
    driver._connection.executescript((STORED / f"{name}-in-flight.sql").read_text("utf-8"))
    driver.close()
    store = JobStore(pipeline.database)
    [job_id] = store.unfinished_ids()
    JobRunner(pipeline, store).run(job_id)
    report = store.get(job_id).outcome
    assert holds_the_posts(to_markdown(report), to_html(report))
    assert [row["count"] for row in report["draws"]] == [100, 200]
    assert bool(upstream.count("x")) == name.startswith("format-1")
    assert (upstream.count("grok"), report["grok_calls"], report["grok"] is None) == (0, 1, name.endswith("grok"))
    assert report["x_calls"] <= 3


@pytest.mark.parametrize("node", ["gather", "compile", "write", "render"])
def test_a_thread_paused_in_format_1_resumes(node, upstream):
    saved = json.loads((STORED / f"report-paused-before-{node}.json").read_text("utf-8"))
    checkpoint, saver = saved["checkpoint"], InMemorySaver()
    values, thread = checkpoint["channel_values"], {"configurable": {"thread_id": "1", "checkpoint_ns": ""}}
    values["__pregel_tasks"] = [Send(**task) for task in values.get("__pregel_tasks", ())]
    saver.put(thread, checkpoint, saved["metadata"], checkpoint["channel_versions"])
    state = create_report_graph(Scripted("要約です。"), checkpointer=saver).invoke(None, thread)
    assert holds_the_posts(state["markdown"], state["html"])
    assert all(section["summary"] for section in state["report"]["halls"])
    assert (upstream.count("grok"), state["grok_calls"]) == (node == "gather", 1)
    assert bool(upstream.count("x")) == (node in ("gather", "compile"))  # for the counts, which it never had


@pytest.mark.parametrize(
    "moment",
    [*(f"before-{node}" for node in ("plan", "search_x", "compile", "read", "write", "render")), "between-x-calls"],
)
def test_a_thread_paused_in_format_2_resumes(moment, upstream, run):
    text, saver = (STORED / f"report-2-paused-{moment}.json").read_text("utf-8"), InMemorySaver()
    for saved in json.loads(text, object_hook=lambda each: Send(*each["__send__"]) if "__send__" in each else each):
        checkpoint, place = saved["checkpoint"], {"thread_id": "1", "checkpoint_ns": saved["namespace"]}
        config = saver.put({"configurable": place}, checkpoint, saved["metadata"], checkpoint["channel_versions"])
        for task, writes in groupby(saved["writes"], lambda write: write[0]):
            saver.put_writes(config, [write[1:] for write in writes], task)
    state = run(create_report_graph(Scripted("要約です。"), checkpointer=saver), None)
    assert holds_the_posts(state["markdown"], state["html"])
    assert [(row["count"], bool(hall["summary"])) for row, hall in halls_of(state["report"])] == [
        (100, True),
        (200, True),
    ]
    has_begun = moment not in ("before-plan", "before-search_x")
    assert (upstream.count("grok"), state["grok_calls"], bool(upstream.count("x"))) == (not has_begun, 1, not has_begun)
    assert state["x_calls"] == (2 if moment == "between-x-calls" else 3)
    assert ("架空祭を開催" in state["html"]) == (moment in ("before-write", "before-render"))


def halls_of(report):
    return zip(report["draws"], report["halls"], strict=True)


@pytest.mark.parametrize("form", ["a.md", "a.html"])
@pytest.mark.parametrize("is_draft", [False, True])
def test_a_document_of_format_2_opens_in_every_form(form, is_draft, upstream):
    report_command(load=STORED / "report-2-document.json", out=Path(form), draft=is_draft)
    written = Path(form).read_text("utf-8")
    assert all(part in written for part in ("100人", "抽選は100人との投稿があります", "暫定", POSTS[0].id))
    assert (is_draft or "架空祭を開催" in written, upstream.requests) == (True, [])
