"""Stores that earlier releases wrote must open whole. Each dump in stored/ was made at noon, from the simulators."""

from pathlib import Path

import pytest
import time_machine

from hall_toolkit import Settings
from hall_toolkit.core.report_document import read_report
from hall_toolkit.display.report_markdown import to_markdown
from hall_toolkit.display.report_page import to_html
from hall_toolkit.purge import purge
from hall_toolkit.runtime.store.forgetting import forgotten_among
from hall_toolkit.runtime.store.jobs import JobStore
from hall_toolkit.runtime.store.ledger import Ledger
from hall_toolkit.runtime.store.schema import FORMAT_VERSION
from hall_toolkit.server.job_run import JobRunner
from hall_toolkit.testing import SimulatedServices
from hall_toolkit.tools import build_pipeline, with_every_tool
from tests.support.draws import hall_file, said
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


def test_spending_cooldowns_and_answers(pipeline, request):
    assert Tools().spent() == (0.175 if request.node.callspec.params["pipeline"] < 3 else 0.215)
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


def rows(pipeline, first, last):
    found = pipeline.call("get_hall_draw_counts", {"halls": "island", **days(first, last)}).data["days"]
    return [(row["status"], row["count"], len(row["sources"]), row["final"]) for row in found]


@pytest.mark.parametrize("pipeline", ["2-draws"], indirect=True)
def test_format_2s_rows_are_final_past_xs_week_and_checked_once_within_it(pipeline):
    was = [("agreed", 1843, 2), ("not_searched", None, 1), ("not_found", None, 0), ("agreed", 512, 1)]
    assert rows(pipeline, "2026-12-10", "2026-12-13") == [(*row, row[0] != "not_searched") for row in was]
    assert not pipeline.transport.requests
    pipeline.transport.fail("x", "outage")
    assert rows(pipeline, "2026-12-20", "2026-12-23") == [(*row, False) for row in was]

    texts = {"09:40": "H 抽選は1843人でした", "18:00": "訂正、1843人ではなく1483人でした"}
    services = SimulatedServices(said(text, at, "demo_a", day="2026-12-20") for at, text in texts.items())
    assert rows(simulated_pipeline(services), "2026-12-20", "2026-12-20") == [("single", 1483, 1, True)]
    assert (rows(pipeline, "2026-12-20", "2026-12-20")[0][1], len(pipeline.transport.requests)) == (1483, 1)


@pytest.mark.parametrize("pipeline", ["2-draws"], indirect=True)
def test_format_2s_rows_keep_the_name_they_opened_under_and_can_be_forgotten(pipeline, monkeypatch):
    assert purge(pipeline.database, ["2130824817671644018"])["2130824817671644018"].draw_rows == 1
    assert rows(pipeline, "2026-12-10", "2026-12-10") == [("single", 1843, 1, True)]
    monkeypatch.setenv("HALL_HALLS_FILE", hall_file('[halls.island]\nname = "架空会館"'))
    assert rows(simulated_pipeline(pipeline.transport), "2026-12-13", "2026-12-13")[0][0] == "not_searched"


@pytest.mark.parametrize("pipeline", range(3, FORMAT_VERSION + 1), indirect=True)
def test_provisional_and_recorded_counts_facts_and_what_was_forgotten(pipeline):
    database = pipeline.database
    assert rows(pipeline, "2026-12-24", "2026-12-25") == [("agreed", 386, 2, True), ("single", 100, 1, False)]
    [row] = pipeline.call("get_hall_draw_counts", {"halls": "island", **days("2025-03-03")}).data["days"]
    assert (row["status"], row["count"], row["qualifier"], row["note"]) == ("recorded", 1200, "about", "店頭で確認")
    for day, name, sources in (("2026-12-27", "架空太郎", 1), ("2025-03-03", "架空花子", 0)):
        [fact] = pipeline.call("get_hall_facts", {"halls": "island", **days(day)}).data["facts"]
        assert (fact["kind"], fact["name"], len(fact["sources"])) == ("visit", name, sources)
    assert forgotten_among(database, ["2004000000000000000", "1"]) == {"2004000000000000000"}
    collected = database.session(lambda: Ledger(database).last_collected("https://x.invalid"))
    assert collected == pytest.approx(NOON.timestamp(), abs=60)
