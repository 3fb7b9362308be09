"""X 3 and Grok 2, in each kind of run other than our own graph."""

import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from hall_toolkit import create_hall_agent, run_scope
from hall_toolkit.runtime.run import Run, RunTable
from tests.support.models import Scripted, fetch, grok, question, replies
from tests.support.tools import FETCH, Outcome, Tools

GREEDY = ([fetch(), fetch(), grok("1")], [fetch(), fetch(), grok("2"), grok("3")], "回答")


def test_bare_calls_are_each_their_own_run():
    tools = Tools()
    assert [tools.fetch().code for _ in range(5)] == ["ok"] * 5


def test_a_scope_gives_one_budget_for_each_service(upstream):
    tools = Tools(extended=True)
    with run_scope() as run:
        x = [tools.fetch().code, tools.fetch(username="demo_island").code, tools.lookup("1").code, tools.fetch().code]
        groks = [tools.grok().code for _ in range(3)]
    assert x == ["ok", "ok", "ok", "x_call_limit"]
    assert groks == ["ok", "ok", "grok_call_limit"]  # a cached answer counts too
    assert (run.x_calls, run.grok_calls, upstream.count("x"), upstream.count("grok")) == (3, 2, 4, 1)
    assert run.cost_usd == tools.spent() > 0


def test_a_failed_call_counts_but_a_refused_one_does_not(upstream):
    upstream.script("x", (503, b""))
    with run_scope() as run:
        refused = [Tools().fetch(max_results=1).code, Tools(daily_budget_usd=0).fetch().code]
        assert (refused, run.x_calls) == (["invalid_arguments", "daily_budget_exceeded"], 0)
        assert (Tools().fetch().code, run.x_calls) == ("x_fetch_failed", 1)


def test_inner_runs_draw_on_the_outer_budget(upstream):
    tools = Tools()
    with run_scope(x_limit=4, grok_limit=0) as outer:
        with run_scope(x_limit=1):
            assert [tools.fetch().code for _ in range(2)] == ["ok", "x_call_limit"]
        for graph in (
            create_hall_agent(Scripted(*GREEDY), tools.kit),
            create_agent(Scripted(*GREEDY), [*tools.by_name.values()]),
        ):
            graph.invoke(question())
    assert (outer.x_calls, upstream.count("x"), upstream.count("grok")) == (4, 4, 0)


async def test_a_scope_follows_batches_and_tasks(upstream):
    tool = Tools().by_name[FETCH]
    with run_scope():
        (RunnableLambda(lambda word: {"query": word}) | tool).batch(list("あいうえおかきく"))
    with run_scope():
        await asyncio.gather(*(tool.ainvoke("抽選") for _ in range(8)))
    assert upstream.count("x") == 6


def test_selected_halls_are_enforced(upstream):
    tools = Tools(x_call_limit=9)
    with run_scope(selected_halls=["island", "espasu"]):
        assert tools.fetch(query="抽選")["query"] == '(抽選) ("アイランド秋葉原" OR "エスパス秋葉原") -is:retweet'
        assert [each["hall"] for each in tools.grok()["halls"]] == ["island", "espasu"]
        assert {tools.fetch(halls="bigapple").code, tools.grok(halls="bigapple").code} == {"hall_not_selected"}
        assert tools.fetch(username="demo_bigapple", halls="bigapple").code == "ok"
        with run_scope(selected_halls=["espasu", "bigapple"]):
            assert tools.fetch()["query"] == '(抽選) "エスパス秋葉原" -is:retweet'
        with run_scope(selected_halls="bigapple"):
            assert tools.fetch().code == "hall_not_selected"


@pytest.mark.parametrize("limit", [-1, 1.5, True, "3"])
def test_a_scope_refuses_a_limit_that_is_no_count(limit):
    with pytest.raises(ValueError, match="x_limit"), run_scope(x_limit=limit):
        pass


@pytest.mark.parametrize("is_async", [False, True])
def test_someone_elses_agent_gets_one_budget_a_turn(is_async, upstream):
    agent = create_agent(Scripted(*GREEDY), Tools(grok_cache_seconds=0).kit.get_tools(), checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    for turn in (1, 2):
        state = asyncio.run(agent.ainvoke(question(), config)) if is_async else agent.invoke(question(), config)
        assert (upstream.count("x"), upstream.count("grok")) == (3 * turn, 2 * turn)
    assert sorted(Outcome(each.text).code for each in replies(state)[-7:])[::6] == ["grok_call_limit", "x_call_limit"]


def test_the_same_input_run_again_is_a_new_run(upstream):
    calls = [{"name": FETCH, "args": {"query": "抽選"}, "id": str(i)} for i in range(5)]
    messages = [HumanMessage("抽選は？", id="h"), AIMessage("", tool_calls=calls, id="a")]
    builder = StateGraph(MessagesState).add_node("tools", ToolNode(Tools().kit.get_tools())).add_edge(START, "tools")
    for again in (1, 2):
        builder.compile().invoke({"messages": messages})
        assert upstream.count("x") == 3 * again


def test_the_table_of_other_peoples_runs_is_bounded(monkeypatch):
    monkeypatch.setattr("hall_toolkit.runtime.run.MAX_KEYS", 2)
    table = RunTable()
    for key in "abac":
        table.put([key], Run())
    assert [bool(table.get(key)) for key in "abc"] == [True, False, True]
