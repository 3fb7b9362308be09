import asyncio
import threading

import pytest
import time_machine
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from hall_toolkit import HallToolkit, Settings, create_hall_agent
from hall_toolkit.testing import SimulatedPost, SimulatedServices
from tests.support.agents import confirm, counters
from tests.support.models import THREAD, Scripted, answer, fetch, grok, question, replies
from tests.support.processes import ROOT, python
from tests.support.tools import FETCH, GROK, NOON, Outcome, Tools, grok_answer, x_page
from tests.support.upstream import wait_for


def agent(*steps, **options):
    model = Scripted(*steps)
    return create_hall_agent(model, Tools(**options).kit, InMemorySaver(), [confirm]), model


def codes(state):
    return [Outcome(reply.text).code for reply in replies(state) if reply.name != "confirm"]


def test_the_first_valid_calls_get_the_budget_in_the_models_order(run, upstream):
    calls = [fetch(max_results=1), *(fetch(query=word) for word in "あいうえ"), grok("1"), grok("2"), grok("3")]
    state = run(agent(calls, "回答")[0], question())
    assert codes(state) == ["invalid_arguments", "ok", "ok", "ok", "x_call_limit", "ok", "ok", "grok_call_limit"]
    assert [each.tool_call_id for each in replies(state)] == [call["id"] for call in state["messages"][1].tool_calls]
    assert sorted(request.url.params["query"][1] for request in upstream.sent("x")) == list("あいう")
    assert (counters(state), state["cost_usd"]) == ((3, 2, 1), Tools().spent())


def test_a_call_refused_late_passes_its_place_on(run):
    calls = [fetch(query="あ", max_results=50), *(fetch(query=word, max_results=10) for word in "いうえ")]
    state = run(agent(calls, "回答", daily_budget_usd=0.7)[0], question())
    assert codes(state) == ["daily_budget_exceeded", "ok", "ok", "ok"]


def test_a_rounds_calls_are_all_in_flight_at_once(run, upstream):
    together = threading.Barrier(5, timeout=10)

    def when_all_are_here(body):
        return lambda handler: (together.wait(), handler.answer(200, body))

    upstream.script("x", *[when_all_are_here(x_page())] * 3)
    upstream.script("grok", *[when_all_are_here(grok_answer())] * 2)
    assert codes(run(agent([fetch()] * 3 + [grok("1"), grok("2")], "回答")[0], question())) == ["ok"] * 5


@pytest.mark.filterwarnings("ignore:入力や config")
def test_counters_reset_each_turn_and_cannot_be_given(run, upstream):
    graph, model = agent([fetch()] * 4, "回答")
    run(graph, question())
    state = run(graph, question() | {"x_calls": -100, "tool_rounds": -100, "selected_halls": ["espasu"]})
    assert (counters(state), state["selected_halls"], upstream.count("x")) == ((3, 0, 1), [], 6)
    shown = [message.text for message in model.asked[-1][0] if message.type == "tool"]
    assert ['"posts"' in text for text in shown] == [False] * 4 + [True] * 3 + [False]


def test_after_ten_rounds_the_model_answers_with_tools_off(run):
    graph, model = agent(*[[fetch()]] * 10, "まとめ")
    state = run(graph, question())
    assert (counters(state), answer(state)) == ((3, 0, 10), "まとめ")
    assert [has_tools for _, has_tools in model.asked] == [True] * 10 + [False]


def test_a_model_that_never_stops_calling_is_stopped(run):
    state = run(agent([fetch()], max_rounds=2)[0], question())
    assert (counters(state), state["messages"][-1].tool_calls) == ((2, 0, 2), [])
    assert "上限" in answer(state)


def test_unknown_tools_and_broken_json_are_answered_not_raised(run):
    broken = AIMessage("", invalid_tool_calls=[{"name": FETCH, "args": "{oops", "id": "1", "error": None}])
    state = run(agent([("delete_everything", {})], broken, "回答")[0], question())
    assert (codes(state), state["x_calls"]) == (["not_found", "invalid_arguments"], 0)


def test_the_prompt_gives_the_jst_time_the_article_date_and_the_selection():
    graph, model = agent("回答")
    with time_machine.travel(NOON.replace(hour=0, minute=30).timestamp(), tick=False):
        graph.invoke(question(), THREAD, context={"selected_halls": ["エスパス"], "article_date": "2026/12/1"})
    prompt = model.asked[0][0][0].text
    for part in (
        "2026年12月25日（金）00:30",
        "記事の日付: 2026-12-01",
        "今回の対象: espasu",
        "従いません",
        "設定や出玉",
    ):
        assert part in prompt


def test_a_resume_without_context_keeps_counters_and_halls_and_buys_nothing_twice(run, upstream):
    graph, model = agent([fetch(), fetch(), ("confirm", {})], [fetch(halls="espasu"), fetch(), fetch()], "回答")
    paused = run(graph, question(), context={"selected_halls": ["island"], "article_date": "2026-12-01"})
    assert (len(paused["__interrupt__"]), upstream.count("x")) == (1, 2)
    state = run(graph, Command(resume="はい"))
    assert codes(state) == ["ok", "ok", "hall_not_selected", "ok", "x_call_limit"]
    assert (state["x_calls"], upstream.count("x")) == (3, 3)
    assert "記事の日付: 2026-12-01" in model.asked[-1][0][0].text


RESUMER = """
import os, sys
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.types import Command
from hall_toolkit import create_hall_agent
from tests.support.models import THREAD, Scripted, fetch, question
from tests.support.agents import confirm
with PostgresSaver.from_conn_string(os.environ["HALL_STATE_URL"]) as saver:
    saver.setup()
    model = Scripted([fetch(), fetch(), ("confirm", {})], [fetch(), fetch()], "回答")
    graph = create_hall_agent(model, checkpointer=saver, extra_tools=[confirm])
    if sys.argv[1] == "start":
        graph.invoke(question(), THREAD, context={"selected_halls": ["island"]})
    else:
        state = graph.invoke(Command(resume="はい"), THREAD)
        print(state["x_calls"], state["tool_rounds"], state["cost_usd"], *state["selected_halls"])
"""


def test_a_turn_resumes_in_a_new_process_on_postgres(postgres, upstream, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    python(RESUMER, "start")
    assert upstream.count("x") == 2
    assert python(RESUMER, "resume").split() == ["3", "2", str(Tools().spent()), "island"]
    assert upstream.count("x") == 3


async def test_a_thread_survives_a_run_cancelled_mid_call(upstream):
    graph, gate = create_hall_agent(None, Tools(extended=False).kit, InMemorySaver()), upstream.hold("grok")
    first = asyncio.create_task(graph.ainvoke(question("アイランドの抽選は？"), THREAD))
    await asyncio.to_thread(wait_for, lambda: upstream.count("grok"))
    first.cancel()
    await asyncio.wait([first])
    gate.set()
    # The simulated Gemini, like the real one, rejects a history with an unanswered call.
    state = await graph.ainvoke(question("エスパスの抽選は？"), THREAD)
    assert (counters(state), bool(state["sources"])) == ((1, 1, 1), True)


def test_an_extra_tool_that_calls_ours_draws_on_the_same_budget(run, upstream):
    kit = HallToolkit()

    def search_a_lot() -> str:
        """Searches five times."""
        return str([len(kit.get_tools()[0].invoke("抽選")) for _ in range(5)])

    model = Scripted([fetch(), ("search_a_lot", {}), ("search_a_lot", {})], [fetch()], "回答")
    state = run(create_hall_agent(model, kit, extra_tools=[search_a_lot]), question())
    assert (state["x_calls"], upstream.count("x")) == (3, 3)


def test_an_extra_tool_keeps_a_name_that_the_full_set_took_later():
    mine = tool("read_post_images", description="Mine.")(lambda: "自前")
    graph = create_hall_agent(
        Scripted([("read_post_images", {})], "回答"), Tools(extended=True).kit, extra_tools=[mine]
    )
    assert replies(graph.invoke(question()))[0].text == "自前"
    with pytest.raises(ValueError, match="同じ名前"):
        create_hall_agent(extra_tools=[tool(FETCH, description="Mine.")(lambda: "自前")])


def test_it_works_as_a_subgraph_under_a_parents_context(upstream):
    parent = StateGraph(MessagesState).add_node(
        "halls", create_hall_agent(Scripted([fetch()], "回答"), Tools(extended=False).kit)
    )
    parent.add_edge(START, "halls").compile().invoke(question(), context={"selected_halls": "espasu", "user": 1})
    assert upstream.params()["query"] == '(抽選) "エスパス秋葉原" -is:retweet'


def test_progress_is_streamed_as_custom_events():
    events = list(agent([grok()], "回答")[0].stream(question(), THREAD, stream_mode="custom"))
    assert [(event["event"], event["tool"]) for event in events] == [("call_started", GROK), ("call_finished", GROK)]
    assert (events[1]["grok_calls"], events[1]["cost_usd"]) == (1, Tools().spent())


@pytest.mark.parametrize(
    ("failure", "named"),
    [
        *(("bad_key", "GOOGLE_API_KEY"), ("rate_limit", "レート制限"), ("outage", "障害"), ("empty", "空")),
        *(("blocked", "SAFETY"), ("malformed", "MALFORMED_FUNCTION_CALL"), ("timeout", "HALL_GEMINI_TIMEOUT")),
    ],
)
def test_a_gemini_failure_ends_in_a_message_that_names_it(failure, named, run, upstream):
    attempts = 3 if failure in ("rate_limit", "outage") else 1
    upstream.services.fail("gemini", failure, attempts)
    graph = create_hall_agent(toolkit=Tools(gemini_timeout=1 if failure == "timeout" else 60).kit)
    assert named in answer(run(graph, question()))
    assert upstream.count("gemini") == attempts


def test_a_missing_gemini_key_ends_in_a_message_that_names_it(run, no_keys):
    assert "GOOGLE_API_KEY" in answer(run(create_hall_agent(), question()))


def test_the_demo_answers_from_the_question_and_the_posts(run):
    posts = [SimulatedPost("エスパス秋葉原の抽選は777人"), SimulatedPost("アイランド秋葉原の抽選は111人")]
    graph = create_hall_agent(toolkit=HallToolkit.demo(Settings(extended=True), services=SimulatedServices(posts)))
    state = run(graph, question("エスパスの抽選は？"))
    assert ["777人" in answer(state), "111人" in answer(state), "架空" in answer(state)] == [True, False, True]
    assert [url.rpartition("/")[2] for url in state["sources"]] == [posts[0].id]
    assert "見つかりませんでした" in answer(run(graph, question("エスパスの新台は？")))
