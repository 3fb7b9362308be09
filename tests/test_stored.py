"""Stores that earlier releases wrote must open whole. Each dump in stored/ was made at noon, from the simulators."""

from pathlib import Path

import pytest
import time_machine

from hall_toolkit import Settings
from hall_toolkit.core.report_document import read_report
from hall_toolkit.display.report_markdown import to_markdown
from hall_toolkit.display.report_page import to_html
from hall_toolkit.runtime.store.jobs import JobStore
from hall_toolkit.runtime.store.schema import FORMAT_VERSION
from hall_toolkit.server.job_run import JobRunner
from hall_toolkit.testing import SimulatedServices
from hall_toolkit.tools import build_pipeline, with_every_tool
from tests.support.tools import FETCH, GROK, NOON, Tools, days

LINK = "invented-link-" + "0" * 35
POST_TEXT = "アイランド秋葉原の抽選は100人"


def simulated_pipeline(services):
    """Rows are tied to an address, so it cannot be a loopback port that changes."""
    pipeline = build_pipeline(Settings(x_base_url="https://x.invalid", grok_base_url="https://grok.invalid"))
    pipeline.transport = services
    return with_every_tool(pipeline)


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def pipeline(request, each_store):
    pipeline = simulated_pipeline(SimulatedServices([]))
    driver = pipeline.database.driver
    driver.open()
    for line in (Path(__file__).parent / f"stored/format-{request.param}.sql").read_text("utf-8").splitlines():
        if not line.startswith("--"):
            driver._connection.execute(line)
    driver.close()
    with time_machine.travel(NOON):
        yield pipeline


def test_spending_cooldowns_and_answers(pipeline):
    assert Tools().spent() == 0.175
    assert pipeline.call(FETCH, {"query": "抽選"}).error["code"] == "x_blocked"
    assert POST_TEXT in pipeline.call(GROK, {"question": "抽選は？"}).data["summary"]
    assert not pipeline.transport.requests


def test_a_finished_job_its_key_and_its_link(pipeline):
    store = JobStore(pipeline.database)
    job, kind = store.follow_link(LINK)
    assert (job.status, kind, store.start("finished", job.asked, job.brief)) == ("succeeded", "page", (job, True))
    assert POST_TEXT in to_markdown(read_report(job.outcome))
    assert POST_TEXT in to_html(read_report(job.outcome))


def test_an_unfinished_job_is_finished_from_what_it_bought(pipeline):
    store = JobStore(pipeline.database)
    [job_id] = store.unfinished_ids()
    JobRunner(pipeline, store).run(job_id)
    assert store.get(job_id).outcome["halls"][0]["posts"][0]["text"].startswith(POST_TEXT)
    assert not pipeline.transport.requests


@pytest.mark.parametrize("pipeline", range(2, FORMAT_VERSION + 1), indirect=True)
def test_the_draw_history(pipeline):
    [row] = pipeline.call("get_hall_draw_counts", {"halls": "island", **days("2026-12-24")}).data["days"]
    assert (row["status"], row["count"], len(row["sources"]), len(pipeline.transport.requests)) == ("agreed", 386, 2, 0)
