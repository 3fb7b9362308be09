"""`make live` runs these against the real services with your keys, and records them in tests/cassettes/live/.

In any other run they go to the simulators, so that they are known to work before anyone pays for them.
"""

from datetime import timedelta

import pytest

from hall_toolkit import Settings, create_hall_agent
from hall_toolkit.core.dates import now_jst
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.runtime.settings import KEY_FIELDS, variable_of
from tests.support.cassettes import cassette
from tests.support.models import question
from tests.support.processes import ROOT
from tests.support.tools import Outcome, Tools, days


@pytest.fixture(autouse=True)
def _recorded(request, upstream, tmp_path):
    is_live, keys = request.config.getoption("--live"), Keys(Settings())
    if not is_live:
        upstream.compresses = True  # as the real services do
    secrets = [keys.get(field) or pytest.fail(f"{variable_of(field)} is not set") for field in KEY_FIELDS]
    path = (ROOT / "tests/cassettes/live" if is_live else tmp_path) / f"{request.node.name}.yaml"
    label = "Live: holds real posts. Do not commit or publish." if is_live else "Simulated."
    with cassette(path, label, secrets, record=True):
        yield
    assert not any(secret in path.read_text("utf-8") for secret in secrets)


@pytest.fixture
def tools():
    return Tools(extended=True, demo=False, grok_cache_seconds=0, halls_file=None)


def test_search_timeline_and_lookup(tools):
    first = tools.fetch(halls=["island"], max_results=10)["posts"][0]
    assert first["created_at_jst"]
    assert tools.fetch(username=first["username"], max_results=10)["count"] > 0
    assert tools.lookup(first["url"])["posts"][0]["text"] == first["text"]


def test_draw_counts(tools):
    [counts] = [tool for tool in tools.kit.get_tools() if tool.name == "get_hall_draw_counts"]
    yesterday = days(str(now_jst().date() - timedelta(days=1)))
    [row] = Outcome(counts.invoke({"halls": ["island"], "refresh": True, **yesterday}))["days"]
    assert row["status"] != "not_searched", row["note"]


def test_grok(tools):
    outcome = tools.grok("抽選の人数についての投稿は？", halls=["island"])
    assert outcome["citations"]
    assert not outcome.warns("検索せずに")
    assert outcome["cost_usd"] > 0


def test_agent(tools):
    state = create_hall_agent(toolkit=tools.kit).invoke(question("最近のアイランドの抽選人数は？"))
    assert not state["error"]
    assert state["sources"]
