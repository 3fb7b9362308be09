"""The toolkit's methods: the tools as plain Python, and our model."""

from datetime import date

import pandas as pd
import pytest
import time_machine
from langchain.agents import create_agent

from hall_toolkit import HallError, HallToolkit, run_scope, toolkit
from tests.support.agents import with_middleware
from tests.support.models import THREAD, Scripted, answer, gemini_reply, question
from tests.support.tools import NOON, Tools, post_at


def error_of(method, **arguments):
    with pytest.raises(HallError) as raised:
        method(**arguments)
    return raised.value


def test_a_method_gives_the_flat_extended_result_whatever_the_mode(upstream):
    upstream.has_posts(post_at("2026-12-24T09:40"))
    kit, days = Tools(extended=False).kit, {"date_from": date(2026, 12, 24), "date_to": pd.Timestamp("2026-12-24")}
    with time_machine.travel(NOON):
        assert kit.posts(halls=pd.Series(["island"]), **days)["posts"][0]["created_at_jst"].endswith("09:40:00+09:00")
        assert kit.draws(halls=["island"], **days)["days"][0]["count"] == 100
        assert kit.grok(question="抽選は？", **days)["cost_usd"] > 0


@pytest.mark.parametrize(
    ("keywords", "tool"),
    [
        (toolkit._PostsKeywords, "fetch_hall_x_posts"),
        (toolkit._GrokKeywords, "investigate_hall_with_grok"),
        (toolkit._DrawsKeywords, "get_hall_draw_counts"),
        (toolkit._FactsKeywords, "get_hall_facts"),
    ],
)
def test_a_type_checker_is_told_of_each_argument_of_the_tool(keywords, tool):
    assert set(keywords.__annotations__) == set(Tools(extended=True).by_name[tool].args)


@pytest.mark.parametrize("collected", [set, iter, lambda names: dict.fromkeys(names).keys()])
def test_any_iterable_that_the_types_allow_is_taken(collected):
    assert HallToolkit().posts(halls=collected(["island"]))["query"] == HallToolkit().posts(halls=["island"])["query"]


def test_a_refusal_or_a_failure_is_raised_with_its_code(upstream):
    kit = HallToolkit()
    assert "qery" in error_of(kit.posts, qery="抽選").message
    assert error_of(kit.draws, date_from=pd.NaT, date_to=pd.NaT).code == "invalid_arguments"
    with run_scope(["island"]):
        assert error_of(kit.grok, question="抽選は？", halls=["espasu"]).code == "hall_not_selected"
    assert not upstream.requests
    upstream.services.fail("x", "outage")
    assert error_of(kit.posts, query="抽選").retryable


def test_a_method_inside_anyones_agent_draws_on_that_turn(upstream):
    kit = HallToolkit()

    def search() -> str:
        """Searches."""
        try:
            return str(kit.posts(query="抽選")["count"])
        except HallError as error:
            return error.code

    create_agent(Scripted([("search", {})] * 5, "回答"), [search]).invoke(question())
    assert upstream.count("x") == 3


def test_our_model_keeps_its_budget_in_anyones_agent(upstream):
    upstream.script("gemini", gemini_reply("回答", tokens=(1_000_000, 0, 0)))
    agent = with_middleware(Tools(gemini_daily_budget_usd=1).kit.model(), review=False)
    state = agent.invoke(question(), THREAD)
    assert (answer(state), state["model_cost_usd"]) == ("回答", 1.5)
    assert (agent.invoke(question(), THREAD)["error"]["code"], upstream.count("gemini")) == ("daily_budget_exceeded", 1)


def test_our_model_names_its_missing_key_and_the_demos_needs_none(no_keys):
    assert "GOOGLE_API_KEY" in error_of(HallToolkit().model).message
    assert HallToolkit.demo().model().invoke("こんにちは").text


def test_a_reading_model_must_be_a_model():
    with pytest.raises(TypeError, match="reading_model"):
        HallToolkit(reading_model=object())


def test_our_model_as_the_reading_model_is_charged_once(upstream):
    upstream.script("gemini", gemini_reply('{"sentences": []}', tokens=(200_000, 0, 0)))
    with run_scope() as run:
        checked = HallToolkit(reading_model=HallToolkit().model()).check("満席でした。", [])
    assert checked.model_cost_usd == run.usage.model_cost_usd == 0.3
