"""Replays whole exchanges, so that any change in what is sent shows. `make cassettes` records them again."""

import re

import pytest
import time_machine

from hall_toolkit import create_hall_agent
from tests.support.cassettes import cassette
from tests.support.models import answer, question
from tests.support.processes import ROOT
from tests.support.tools import KEYS, NOON, Tools, days, leaks_a_key

FOLDER = ROOT / "tests/cassettes"
LABEL = "Simulated: recorded on loopback from hall_toolkit.testing. Every post and account is invented."


@pytest.fixture
def replay(request, upstream):
    record = request.config.getoption("--record-cassettes")
    path = FOLDER / ("-".join(re.findall(r"\w+", request.node.name.removeprefix("test_"))[:3]) + ".yaml")
    with time_machine.travel(NOON.timestamp(), tick=False), cassette(path, LABEL, KEYS.values(), record=record) as tape:
        yield
    assert record or (tape.all_played and not upstream.requests)


def test_x_search(replay):
    outcome = Tools().fetch(query="抽選", halls=["island"], **days("2026-12-24"))
    assert {(post["created_at"][:10], "抽選" in post["text"]) for post in outcome["posts"]} == {("2026-12-24", True)}


def test_x_timeline(replay):
    post = Tools(extended=True).fetch(username="demo_island", **days("2026-12-24"))["posts"][0]
    assert (post["username"], post["media"][0]["type"]) == ("demo_island", "photo")


def test_grok_then_lookup(replay):
    tools = Tools(extended=True)
    summary = tools.grok("抽選の人数は？", halls=["espasu"], **days("2026-12-24"))
    opened = tools.lookup(*summary["citations"])
    assert opened["count"] == len(summary["citations"]) > 0
    assert all(post["text"].split()[0] in summary["summary"] for post in opened["posts"][:3])


@pytest.mark.parametrize(
    ("service", "failure", "code"),
    [
        ("x", "bad_key", "x_fetch_failed"),
        ("x", "spend_cap", "x_credits_depleted"),
        ("x", "rate_limit", "x_rate_limit"),
        ("grok", "bad_key", "grok_failed"),
        ("grok", "spend_cap", "grok_credits_depleted"),
        ("grok", "rate_limit", "grok_rate_limit"),
        ("grok", "empty", "grok_empty_answer"),
    ],
)
def test_failure(service, failure, code, replay, upstream):
    upstream.services.fail(service, failure)
    assert (Tools().fetch() if service == "x" else Tools().grok()).code == code


def test_agent_through_the_gemini_client(replay):
    state = create_hall_agent(toolkit=Tools(response_format="flat", extended=False).kit).invoke(
        question("昨日のアイランドの抽選は？")
    )
    assert (state["x_calls"], state["grok_calls"], state["removed_links"]) == (1, 1, [])
    assert state["sources"][0] in answer(state)


def test_every_cassette_is_labelled_readable_and_free_of_keys():
    texts = [path.read_text("utf-8") for path in FOLDER.glob("*.yaml")]
    assert len(texts) == 11
    assert {(text.startswith(f"# {LABEL}"), text.isascii(), leaks_a_key(text)) for text in texts} == {
        (True, False, False)
    }
