"""`collect`, on the simulator's invented week."""

import json
from datetime import timedelta

import pytest
import time_machine
from typer.testing import CliRunner

from hall_toolkit import HallToolkit
from hall_toolkit.cli import build_app
from tests.support.draws import witness
from tests.support.tools import NOON


def run(*arguments):
    return CliRunner().invoke(build_app(), arguments)


def last_collected():
    return json.loads(run("status", "--json").stdout)["last_collected"]


@pytest.fixture(autouse=True)
def _at_noon():
    with time_machine.travel(NOON):
        yield


def test_a_week_is_kept_in_as_many_calls_as_it_takes_and_nothing_is_said(upstream, monkeypatch):
    monkeypatch.setenv("HALL_DRAW_BUDGET_USD", "0.3")
    done = run("collect")
    assert (done.exit_code, done.output, last_collected()[:14]) == (0, "", "2026-12-25T12:")
    week, yesterday = upstream.services, NOON.date() - timedelta(days=1)
    upstream.has_posts()
    kit = HallToolkit()
    rows = kit.draws(date_from=NOON.date() - timedelta(days=6), date_to=yesterday)["days"]
    assert all(row["final"] for row in rows)
    assert rows[-3]["count"] == week.truth("island", yesterday).count
    assert week.truth("island", yesterday).visitor in [
        fact["name"] for fact in kit.facts(halls=["island"], date_from=yesterday, date_to=yesterday)["facts"]
    ]


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"X_BEARER_TOKEN": ""}, "X_BEARER_TOKEN"),
        ({"HALL_DAILY_BUDGET_USD": "0.2"}, "HALL_DAILY_BUDGET_USD"),
        ({"HALL_DRAW_BUDGET_USD": "0.01", "GOOGLE_API_KEY": ""}, "HALL_DRAW_BUDGET_USD"),
    ],
)
def test_a_failure_is_named_and_is_no_success(variables, named, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    done = run("collect")
    assert (done.exit_code, done.stdout, named in done.stderr, last_collected()) == (1, "", True, None)


def test_with_no_reading_model_the_counts_alone_are_a_success(upstream, monkeypatch):
    monkeypatch.delenv("GOOGLE_API_KEY")
    upstream.has_posts(witness(386))
    assert (run("collect").exit_code, upstream.count("gemini")) == (0, 0)
    assert "12/25（金）12:00" in run("status").stdout
    assert "アイランド秋葉原（island）" in run("status").stdout
