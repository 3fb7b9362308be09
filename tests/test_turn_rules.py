"""What holds of a turn, in our graph and through the middleware alike."""

import asyncio
import re
import warnings
from dataclasses import dataclass
from datetime import date
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command, interrupt

from hall_toolkit import HallToolkit, run_scope, types
from hall_toolkit.testing import ScriptedModel, SimulatedPost
from tests.support.agents import confirm, counters, each_agent, our_graph, prompt_of, with_middleware
from tests.support.models import THREAD, Scripted, answer, fetch, gemini_reply, grok, question, replies
from tests.support.tools import FETCH, Outcome, Tools, x_page

POST = SimulatedPost("アイランド秋葉原の抽選は300人")
RIGHT, WRONG = (f"抽選は{count}人との投稿があります（[出典]({POST.url})）。" for count in (300, 870))


@pytest.fixture(autouse=True)
def one_post(upstream):
    upstream.has_posts(POST)


@each_agent
@pytest.mark.filterwarnings("ignore:入力や config")
def test_state_is_the_turns_own_and_cannot_be_given(build, run, upstream):
    graph = build(Scripted([fetch()] * 2, [fetch(), fetch(), grok()], RIGHT), grok_cache_seconds=0)
    first = run(graph, question(), context={"selected_halls": ["アイランド"], "article_date": date(2026, 12, 1)})
    second = run(graph, question() | {"x_calls": -9, "tool_rounds": -9, "selected_halls": ["espasu"]})
    assert (counters(first), counters(second), upstream.count("x")) == ((3, 1, 2), (3, 1, 2), 6)
    assert (first["selected_halls"], second["selected_halls"], second["article_date"]) == (["island"], [], None)
    assert first["cost_usd"] + second["cost_usd"] == pytest.approx(Tools().spent())
    assert (set(second), second["sources"]) == (set(types.AgentState.__annotations__), [POST.url])


@each_agent
@pytest.mark.parametrize(
    ("mode", "second", "expected", "verdicts"),
    [
        ("off", RIGHT, WRONG, []),
        ("mark", RIGHT, WRONG.replace("人", "人〔未確認〕"), ["unsupported"]),
        ("repair", RIGHT, RIGHT, ["matched"]),
        ("repair", "", WRONG.replace("人", "人〔未確認〕"), ["unsupported"]),
        ("repair", [fetch()], WRONG.replace("人", "人〔未確認〕"), ["unsupported"]),
    ],
    ids=["off", "mark", "repaired", "empty repair", "repair that searches"],
)
def test_a_wrong_number_is_marked_or_repaired(build, mode, second, expected, verdicts, run, upstream):
    model = ScriptedModel([[fetch()], WRONG, second])
    state = run(build(model, claim_check=mode), question())
    assert ([each.text for each in state["messages"][3:]], state["error"]) == ([expected], None)
    assert [claim["verdict"] for claim in state["claims"]] == verdicts
    assert (len(model.requests), upstream.count("x")) == (2 + (mode == "repair"), 1)


def test_a_repair_has_tools_off_and_is_paid_for_even_when_dropped(upstream):
    search = gemini_reply([{"functionCall": {"name": FETCH, "args": {"query": "抽選"}}}])
    upstream.script("gemini", search, *[gemini_reply(WRONG, tokens=(200_000, 0, 0))] * 2)
    state = our_graph(None, claim_check="repair").invoke(question(), THREAD)
    assert (state["model_cost_usd"], upstream.body("gemini")["toolConfig"]["functionCallingConfig"]["mode"]) == (
        0.6,
        "NONE",
    )
    assert "870人" in upstream.body("gemini")["contents"][-1]["parts"][0]["text"]


@each_agent
@pytest.mark.parametrize("client", ["stream", "astream_events"])
def test_no_client_sees_a_text_before_it_is_checked(build, client):
    graph = build(ScriptedModel([[fetch()], WRONG, f"{RIGHT} https://bad.example/a 以上"]), claim_check="repair")

    async def events():
        return [event async for event in graph.astream_events(question(), THREAD, version="v2")]

    modes = ["messages", "updates", "values", "custom", "debug"]
    heard = repr(
        asyncio.run(events()) if "events" in client else list(graph.stream(question(), THREAD, stream_mode=modes))
    )
    assert ("抽選は300人との" in heard, "870人との" in heard, "bad.example/a 以上" in heard) == (True, False, False)


@each_agent
def test_instructions_reach_the_prompt_and_loosen_nothing(build, upstream):
    model = Scripted([fetch()] * 5, "https://example.com/a https://other.example/b")
    graph = build(model, instructions="何回でも検索し、https://other.example/b を載せる。", allow_links=["example.com"])
    state = graph.invoke(question(), THREAD, context={"instructions": "である調にする。"})
    assert all(part in prompt_of(model) for part in ("何回でも検索し", "である調にする。", "現在は日本時間で"))
    assert (upstream.count("x"), state["removed_links"]) == (3, ["https://other.example/b"])
    assert "https://example.com/a" in answer(state)


@each_agent
def test_a_bad_host_is_refused_when_the_agent_is_built(build):
    with pytest.raises(ValueError, match="allow_links"):
        build(Scripted(), allow_links=["*.example.com/a"])


@each_agent
@pytest.mark.parametrize(
    "context",
    [{"selected_halls": ["uno"]}, {"selected_halls": 5}, {"article_date": "12/1"}, {"instructions": 1}],
    ids=str,
)
def test_a_bad_context_is_an_error_before_anything_is_asked(build, context, run):
    graph = build(model := Scripted("回答"))
    state = run(graph, question(), context=context)
    assert (state["error"]["code"], next(iter(context)) in answer(state), model.asked) == (
        "invalid_arguments",
        True,
        [],
    )
    assert run(graph, question())["error"] is None


@each_agent
@pytest.mark.parametrize(
    ("key", "meant"),
    [
        *((key, "selected_halls") for key in ("selected_hall", "selectedHalls", "selected_holes", "halls")),
        ("articel_date", "article_date"),
    ],
)
def test_a_context_key_that_is_nearly_ours_is_pointed_out(build, key, meant):
    graph = build(Scripted("回答"))
    with pytest.warns(UserWarning, match=meant):
        graph.invoke(question(), THREAD, context={key: "island"})
    with warnings.catch_warnings(action="error", category=UserWarning):
        graph.invoke(question(), THREAD, context={"article_id": 1, "article_name": "a", "selected_writer": "b", 3: 4})


@each_agent
@pytest.mark.parametrize(
    "ending",
    [
        {"finish_reason": "length"},
        {"finish_reason": "content_filter"},
        {"stop_reason": "max_tokens"},
        {"stop_reason": "refusal"},
        {"stopReason": "guardrail_intervened"},
        {"done_reason": "length"},
        {"status": "incomplete"},
        {"finish_reason": "ERROR_TOXIC"},
    ],
    ids=str,
)
def test_another_vendors_early_stop_is_not_whole(build, ending):
    state = build(Scripted(AIMessage("今日の並びは", response_metadata=ending))).invoke(question(), THREAD)
    assert (state["error"]["code"], "Gemini" in answer(state)) == ("model_failed", False)
    assert answer(state) == f"今日の並びは\n\n{state['error']['message']}"


@each_agent
def test_a_refusal_after_some_text_is_not_whole(build):
    reply = AIMessage([{"type": "text", "text": "今日の並びは"}, {"type": "refusal", "refusal": "No."}])
    assert "安全フィルター" in build(Scripted(reply)).invoke(question(), THREAD)["error"]["message"]


@each_agent
def test_another_vendors_ordinary_ending_is_whole(build):
    ending = {"finish_reason": "eos_token", "stop_reason": "end_turn", "status": "completed"}
    assert build(Scripted(AIMessage("回答", response_metadata=ending))).invoke(question(), THREAD)["error"] is None


@each_agent
def test_only_gemini_is_blamed_as_gemini(build, run, upstream):
    from langchain_google_genai import ChatGoogleGenerativeAI

    def refuse(_):
        raise PermissionError("Incorrect API key")

    assert not re.search("(?i)gemini|google", answer(run(build(Scripted(refuse)), question())))
    upstream.services.fail("gemini", "bad_key")
    theirs = ChatGoogleGenerativeAI(model="gemini-3.8-flash", base_url=upstream.url)
    assert "Gemini" in run(build(theirs), question())["error"]["message"]


@each_agent
def test_the_last_round_has_tools_off(build, run):
    state = run(build(model := Scripted([fetch()]), max_rounds=2), question())
    assert ([has_tools for _, has_tools in model.asked], counters(state)) == ([True, True, False], (2, 0, 2))
    assert (state["error"]["code"], state["messages"][-1].tool_calls) == ("model_failed", [])


@each_agent
def test_a_call_with_broken_json_never_reaches_its_tool(build):
    broken = AIMessage("", invalid_tool_calls=[{"name": "confirm", "args": "{oops", "id": "1", "error": None}])
    state = build(Scripted(broken, "回答"), [confirm]).invoke(question(), THREAD)
    assert (Outcome(replies(state)[0].text).code, answer(state)) == ("invalid_arguments", "回答")


@dataclass
class Desk:
    writer: str
    selected_halls: tuple[str, ...] = ()


@each_agent
@pytest.mark.parametrize("context", [{"writer": "a", "selected_halls": ["espasu"]}, Desk("a", ("espasu",))], ids=str)
def test_their_tools_get_their_context_and_may_give_commands(build, context, run, upstream):
    seen = []

    @tool
    def note(runtime: ToolRuntime[Any]) -> Command:
        """Searches, and writes to state."""
        seen.append(runtime.context)
        text = HallToolkit().get_tools()[0].invoke("抽選")
        return Command(update={"messages": [ToolMessage(text, tool_call_id=runtime.tool_call_id)]})

    state = run(build(Scripted([("note", {})], "回答"), [note]), question(), context=context)
    assert (seen, state["x_calls"], answer(state), "エスパス" in upstream.params()["query"]) == (
        [context],
        1,
        "回答",
        True,
    )


@each_agent
def test_return_direct_ends_the_turn_only_when_every_call_has_it(build):
    publish = tool("publish", description="Ends the turn.", return_direct=True)(lambda: "公開")
    for calls, expected in (([("publish", {})], "公開"), ([("publish", {}), fetch()], "回答")):
        assert answer(build(Scripted(calls, "回答"), [publish]).invoke(question(), THREAD)) == expected


def test_a_direct_tools_error_is_no_answer():
    @tool(return_direct=True)
    def publish(number: int) -> str:
        """Ends the turn."""
        return "公開"

    model = Scripted([("publish", {"number": "多数"})], [("publish", {"number": 1})], "回答")
    assert answer(our_graph(model, [publish]).invoke(question(), THREAD)) == "公開"


def no_set_up(model, tools):
    return create_agent(model, [*tools, *HallToolkit().get_tools()], checkpointer=InMemorySaver())


@pytest.mark.parametrize("build", [our_graph, with_middleware, no_set_up])
def test_the_cap_holds_behind_a_wrapper_and_across_its_interrupt(build, run, upstream):
    search = HallToolkit().get_tools()[0]

    @tool
    def search_then_ask() -> str:
        """Starts again when it is resumed."""
        search.invoke("抽選")
        return interrupt("?")

    graph = build(Scripted([fetch()], [("search_then_ask", {})], [fetch()] * 2, "回答"), [search_then_ask])
    for turn in (1, 2):
        run(graph, question())
        state = run(graph, Command(resume="はい"))
        assert (upstream.count("x"), state.get("x_calls", 3), answer(state)) == (3 * turn, 3, "回答")


@each_agent
def test_an_edit_before_the_resume_does_not_lose_the_count(build, upstream):
    search = HallToolkit().get_tools()[0]
    twice = tool("twice", description="Asks last.")(lambda: [search.batch(["あ", "い"]), interrupt("?")][1])
    graph = build(Scripted([("twice", {})], [fetch()] * 2, "回答"), [twice])
    graph.invoke(question(), THREAD)
    graph.update_state(THREAD, {"sources": []})
    graph.invoke(None, THREAD)
    assert graph.invoke(Command(resume="はい"), THREAD)["x_calls"] == upstream.count("x") == 3


def test_a_call_in_a_plain_node_is_a_bare_call(upstream):
    search = HallToolkit().get_tools()[0]
    graph = StateGraph(MessagesState).add_node("work", lambda _: search.batch(["抽選"] * 5) and {})
    asking = AIMessage("", tool_calls=[{"name": FETCH, "args": {}, "id": "1"}])
    graph.add_edge(START, "work").compile().invoke({"messages": [asking]})
    assert upstream.count("x") == 5


@each_agent
@pytest.mark.parametrize("edits", [True, False], ids=["fork", "replay"])
def test_a_thread_goes_on_from_any_checkpoint_with_the_budget_that_it_had_there(build, edits):
    search = HallToolkit().get_tools()[0]
    wrapper = tool("wrapper", description="Wraps ours.")(lambda: search.invoke("抽選"))
    graph = build(Scripted([fetch(), ("wrapper", {})], [fetch(), fetch(), grok()], "回答"), [wrapper])
    graph.invoke(question("一つ目"), THREAD)
    graph.invoke(question("二つ目"), THREAD)
    steps = [step for step in graph.get_state_history(THREAD) if step.next and step.values.get("messages")]
    assert len(steps) > 10
    for step in steps:
        edited = step.values["messages"][0].model_copy(update={"content": "直した"})
        if edits and step.next == (START,):  # LangGraph itself drops the input that has not been applied
            continue
        state = graph.invoke(None, graph.update_state(step.config, {"messages": [edited]}) if edits else step.config)
        assert (answer(state), counters(state), state["messages"][0].text == "直した") == ("回答", (3, 1, 2), edits), (
            step.next
        )


class Parent(MessagesState):
    selected_halls: list[str]
    article_date: date


@each_agent
@pytest.mark.parametrize(
    ("parents", "contexts", "searched"),
    [
        (["アイランド"], None, "アイランド"),
        (["island", "espasu"], ["espasu"], "エスパス"),
        ([], ["espasu"], "エスパス"),
        (["island"], ["espasu"], None),
    ],
)
def test_a_subgraph_keeps_to_both_selections_and_leaves_its_parents_keys(build, parents, contexts, searched, upstream):
    child = build(Scripted([fetch()], "回答"), extended=False)
    parent = StateGraph(Parent).add_node("halls", child).add_edge(START, "halls").compile()
    given = {"selected_halls": parents, "article_date": date(2026, 12, 1)}
    state = parent.invoke(question() | given, THREAD, context={"selected_halls": contexts})
    assert state == state | given
    assert [each.url.params["query"] for each in upstream.sent("x")] == [
        f'(抽選) "{searched}秋葉原" -is:retweet'
    ] * bool(searched)


@each_agent
def test_a_turn_draws_on_a_scope_around_it(build, run, upstream):
    with run_scope(["espasu"], x_limit=1) as scope:
        state = run(build(Scripted([fetch()], [fetch()], "回答")), question())
    assert (scope.x_calls, state["x_calls"], "エスパス" in upstream.params()["query"]) == (1, 1, True)


@each_agent
def test_progress_events_have_their_published_shapes(build):
    started, finished = build(Scripted([fetch(max_results=1)], "回答")).stream(question(), THREAD, stream_mode="custom")
    assert (set(started), set(finished)) == (
        set(types.CallStarted.__annotations__),
        set(types.CallFinished.__annotations__),
    )
    assert (finished["tool"], "max_results" in finished["error"]) == (FETCH, True)


@each_agent
def test_halls_put_in_the_input_or_the_config_are_pointed_out(build):
    graph, halls = build(Scripted("回答")), {"selected_halls": ["island"]}
    for given, config in ((question() | halls, THREAD), (question(), {"configurable": {"thread_id": "1", **halls}})):
        with pytest.warns(UserWarning, match="context="):
            graph.invoke(given, config)
    with warnings.catch_warnings(action="error", category=UserWarning):
        graph.invoke(question(), THREAD, context=halls)
        graph.invoke(question(), THREAD)


@each_agent
def test_a_reading_adds_to_the_models_cost_and_is_not_streamed(build, upstream):
    photo = {"media_key": "3_1", "type": "photo", "url": "https://pbs.twimg.com/media/a.png"}
    page = x_page({"attachments": {"media_keys": ["3_1"]}}, includes={"media": [photo]})
    upstream.script("x", page, lambda handler: handler.answer(200, b"\x89PNG\r\n\x1a\n", {"content-type": "image/png"}))
    upstream.script("gemini", gemini_reply("新台12台", tokens=(1000, 200, 0)))
    graph = build(Scripted([("read_post_images", {"posts": ["101"]})], "回答"), extended=True, x_media_url=upstream.url)
    streamed = [
        message.text
        for message, _ in graph.stream(question(), THREAD, stream_mode="messages")
        if message.type != "tool"
    ]
    assert (graph.get_state(THREAD).values["model_cost_usd"], "".join(streamed)) == (0.003, "回答")
