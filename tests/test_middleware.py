"""`HallMiddleware` beside LangChain's own features. What it shares with our graph is in test_turn_rules.py."""

from dataclasses import dataclass
from enum import StrEnum

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    SummarizationMiddleware,
    TodoListMiddleware,
    ToolRetryMiddleware,
    before_model,
    dynamic_prompt,
)
from langchain.agents.structured_output import ProviderStrategy, StructuredOutputValidationError, ToolStrategy
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel, ConfigDict, Field, HttpUrl

from hall_toolkit import HallMiddleware, HallToolkit, Settings, check_answer
from hall_toolkit.core.tool_names import ALL_TOOLS
from hall_toolkit.testing import ScriptedModel, SimulatedPost
from tests.support.agents import counters, prompt_of, with_middleware
from tests.support.models import THREAD, Scripted, answer, calling, fetch, gemini_reply, question, replies
from tests.support.processes import python
from tests.support.tools import FETCH, Tools

POST = SimulatedPost("アイランド秋葉原の抽選は300人")


class Count(BaseModel):
    people: int


@pytest.fixture(autouse=True)
def one_post(upstream):
    upstream.has_posts(POST)


def test_it_has_every_tool_of_any_toolkit_until_extended_mode_is_turned_off(monkeypatch):
    assert tuple(each.name for each in HallMiddleware().tools) == ALL_TOOLS
    kit = HallToolkit(Settings(daily_budget_usd=2))
    assert (len(HallMiddleware(kit).tools), len(kit.get_tools())) == (len(ALL_TOOLS), 2)
    monkeypatch.setenv("HALL_EXTENDED", "0")
    assert len(HallMiddleware().tools) == 2


def test_langchain_itself_is_imported_only_with_the_middleware():
    program = """
import sys
from hall_toolkit import HallToolkit, create_hall_agent, types
create_hall_agent(toolkit=HallToolkit.demo())
print("langchain.agents" in sys.modules)
from hall_toolkit import HallMiddleware
print("langchain.agents" in sys.modules)
"""
    assert python(program).split() == ["False", "True"]


def test_our_rules_stand_beside_any_prompt_of_theirs():
    changing = dynamic_prompt(lambda request: "あなたは校閲者です。")
    for options, theirs in (
        ({"agent": {"system_prompt": "あなたは編集長です。"}}, "編集長"),
        ({"beside": [changing]}, "校閲者"),
    ):
        with_middleware(model := Scripted("回答"), **options).invoke(question(), THREAD)
        assert (theirs in prompt_of(model), "現在は日本時間で" in prompt_of(model)) == (True, True)


def test_earlier_turns_keep_their_tools_results_and_shed_ours():
    notes = tool("notes", description="Theirs.")(lambda: "覚書" * 200)
    agent = with_middleware(model := Scripted([fetch(), ("notes", {})], "回答"), [notes])
    agent.invoke(question(), THREAD)
    agent.invoke(question(), THREAD)
    ours, theirs = (each.text for each in model.asked[2][0] if each.type == "tool")
    assert ("省略" in ours, theirs) == (True, "覚書" * 200)


def test_a_summary_is_no_evidence_but_what_it_replaced_still_is(run, upstream):
    summariser = Scripted("抽選は870人。https://bad.example/a")
    summarising = SummarizationMiddleware(summariser, trigger=("messages", 3), keep=("messages", 2))
    text = f"抽選は300人です（{POST.url}）。抽選は870人です。https://bad.example/a"
    model = ScriptedModel([[fetch()], [fetch(query="新台")] * 2, [fetch(query="来店")], text])
    state = run(with_middleware(model, beside=[summarising], claim_check="mark"), question())
    assert not any("300人" in reply.text for reply in replies(state))
    assert (counters(state), upstream.count("x")) == ((3, 0, 3), 3)
    assert (state["sources"], state["removed_links"]) == ([POST.url], ["https://bad.example/a"])
    assert [(each["text"], each["verdict"]) for each in state["claims"]] == [
        ("300人", "matched"),
        ("870人", "unsupported"),
    ]


def test_a_person_may_approve_edit_or_reject_calls_within_the_guards(run, upstream):
    asking = HumanInTheLoopMiddleware({FETCH: True})
    agent = with_middleware(Scripted([fetch()] * 3, [fetch()] * 3, "回答"), beside=[asking])
    run(agent, question(), context={"selected_halls": ["island"]})
    assert not upstream.requests
    edit = {"type": "edit", "edited_action": {"name": FETCH, "args": {"halls": ["espasu"]}}}
    run(agent, Command(resume={"decisions": [{"type": "approve"}, edit, {"type": "reject"}]}))
    state = run(agent, Command(resume={"decisions": [{"type": "approve"}] * 3}))
    assert (counters(state), upstream.count("x"), answer(state)) == ((3, 0, 2), 3, "回答")
    assert sum("hall_not_selected" in reply.text for reply in replies(state)) == 1


@pytest.mark.parametrize("ours_is_first", [True, False])
def test_the_result_of_a_call_that_a_person_edited_is_evidence(ours_is_first):
    both = [HallMiddleware(), HumanInTheLoopMiddleware({FETCH: True})]
    model = Scripted([fetch(query="新台")], f"抽選は300人です（{POST.url}）。")
    agent = create_agent(model, middleware=both if ours_is_first else both[::-1], checkpointer=InMemorySaver())
    agent.invoke(question(), THREAD)
    edit = {"type": "edit", "edited_action": {"name": FETCH, "args": {"query": "抽選"}}}
    state = agent.invoke(Command(resume={"decisions": [edit]}), THREAD)
    assert (state["x_calls"], state["sources"], state["claims"][0]["verdict"]) == (1, [POST.url], "matched")


def test_a_fallback_model_gets_its_chance_and_is_checked_too(run):
    def down(_):
        raise ConnectionError

    fallback = ModelFallbackMiddleware(Scripted("回答 https://bad.example/a"))
    state = run(with_middleware(Scripted(down), beside=[fallback]), question())
    assert (state["error"], state["removed_links"]) == (None, ["https://bad.example/a"])


@pytest.mark.parametrize("max_rounds", [1, 10])
@pytest.mark.parametrize(
    ("strategy", "reply"), [(ToolStrategy, [("Count", {"people": 870})]), (ProviderStrategy, '{"people": 870}')]
)
def test_a_structured_responses_number_comes_as_it_is_even_on_the_last_round(strategy, reply, max_rounds, run):
    model, agent = ScriptedModel([[fetch()], reply]), {"response_format": strategy(Count)}
    state = run(with_middleware(model, agent=agent, max_rounds=max_rounds, claim_check="repair"), question())
    assert (state["structured_response"], counters(state), state["error"]) == (Count(people=870), (1, 0, 1), None)


class Size(StrEnum):
    LARGE = "500人"


@dataclass(frozen=True)
class Paragraph:
    lines: tuple[str, ...]


class Story(BaseModel):
    model_config = ConfigDict(frozen=True)

    title: str = Field(max_length=6)
    size: Size
    more: HttpUrl
    parts: dict[str, list[Paragraph]]


def test_every_string_of_a_structured_response_is_checked_and_none_is_validated_again(run):
    lines = [f"抽選は300人です（{POST.url}）。", "一般は41人です。"]
    story = {
        "title": "新台は7台",
        "size": "500人",
        "more": "https://bad.example/a",
        "parts": {"並び555人": [{"lines": lines}]},
    }
    model = ScriptedModel([[fetch()], [("Story", story | {"dropped": "https://bad.example/b"})]])
    state = run(with_middleware(model, agent={"response_format": ToolStrategy(Story)}), question())
    story = state["structured_response"]
    assert (story.title, story.size, story.more) == ("新台は7台〔未確認〕", Size.LARGE, "〔未確認のリンクを削除〕")
    assert story.parts["並び555人〔未確認〕"][0].lines[1] == "一般は41人〔未確認〕です。"
    assert [claim["verdict"] == "matched" for claim in state["claims"]] == [False, False, True, False]
    assert ("bad.example" in repr(state["messages"]), state["sources"], len(model.requests)) == (False, [POST.url], 2)


def test_a_structured_response_that_never_parses_stops_at_the_round_limit():
    model = Scripted([("Count", {"people": "多数"})])
    state = with_middleware(model, agent={"response_format": ToolStrategy(Count)}, max_rounds=2).invoke(
        question(), THREAD
    )
    assert (len(model.asked), state["error"]["code"], state["structured_response"]) == (3, "model_failed", None)
    raising = with_middleware(model, agent={"response_format": ToolStrategy(Count, handle_errors=False)})
    with pytest.raises(StructuredOutputValidationError):
        raising.invoke(question(), THREAD)


def test_a_structured_response_that_was_cut_off_is_a_named_failure(run):
    model = Scripted(AIMessage('{"people": 8', response_metadata={"finish_reason": "length"}))
    state = run(with_middleware(model, agent={"response_format": ProviderStrategy(Count)}), question())
    assert ("長さの上限" in state["error"]["message"], state["structured_response"]) == (True, None)


def test_a_turn_with_a_bad_context_does_not_keep_the_last_structured_response():
    agent = with_middleware(Scripted([("Count", {"people": 1})]), agent={"response_format": ToolStrategy(Count)})
    assert agent.invoke(question(), THREAD)["structured_response"] == Count(people=1)
    assert agent.invoke(question(), THREAD, context={"selected_halls": ["uno"]})["structured_response"] is None


def test_a_rejected_response_and_its_complaint_are_checked_and_are_no_evidence():
    said = "抽選は870人 https://bad.example/a"
    model, agent = Scripted([("Count", {"people": said})], said), {"response_format": ToolStrategy(Count)}
    state = with_middleware(model, agent=agent, claim_check="mark").invoke(question(), THREAD)
    assert (state["claims"][0]["verdict"], state["removed_links"]) == ("unsupported", ["https://bad.example/a"])
    assert "bad.example" not in repr(state["messages"])


def test_a_retry_that_gave_up_is_no_answer(run):
    retry = ModelRetryMiddleware(max_retries=1, initial_delay=0)
    state = run(with_middleware(ScriptedModel([]), beside=[retry]), question())
    assert (state["error"]["code"], "IndexError" in state["error"]["message"]) == ("model_failed", True)


@pytest.mark.parametrize("order", [1, -1], ids=["ours first", "ours last"])
def test_the_cap_holds_when_a_tool_searches_and_then_raises(order, run, upstream):
    search = HallToolkit().get_tools()[0]
    broken = tool("broken", description="Fails last.")(lambda: search.invoke("抽選") / 0)
    both = [HallMiddleware(), ToolRetryMiddleware(max_retries=1, initial_delay=0)]
    model = Scripted([("broken", {})], [("broken", {})], [fetch()], "回答")
    state = run(create_agent(model, [broken], middleware=both[::order]), question())
    assert (state["x_calls"], upstream.count("x"), state["cost_usd"]) == (3, 3, pytest.approx(Tools().spent()))


def test_a_reminder_in_the_users_voice_does_not_hide_this_turns_results():
    remind = before_model(lambda state, runtime: {"messages": [HumanMessage("簡潔に")]})
    agent = with_middleware(model := ScriptedModel([[fetch()], [fetch()], "回答"] * 2), beside=[remind])
    agent.invoke(question(), THREAD)
    agent.invoke(question(), THREAD)
    assert ["300人" in each.text for each in model.requests[-1] if each.type == "tool"] == [False, False, True, True]


def test_langchains_echo_of_the_models_own_words_is_no_evidence():
    plan = [("write_todos", {"todos": [{"content": "抽選は870人 https://bad.example/a", "status": "pending"}]})]
    model = ScriptedModel([plan, [("Count", {"people": 870})]])
    agent = with_middleware(model, beside=[TodoListMiddleware()], agent={"response_format": ToolStrategy(Count)})
    state = agent.invoke(question(), THREAD)
    assert ["870" in reply.text for reply in replies(state)] == [True, True]
    checked = check_answer("抽選は870人です。https://bad.example/a", state["messages"])
    assert (checked.claims[0]["verdict"], checked.removed_links) == ("unsupported", ["https://bad.example/a"])


def test_their_own_gemini_keeps_its_declarations_on_the_last_round(upstream):
    from langchain_google_genai import ChatGoogleGenerativeAI

    upstream.script("gemini", calling("a"), gemini_reply("回答"))
    model = ChatGoogleGenerativeAI(model="gemini-3.8-flash", base_url=upstream.url)
    agent = with_middleware(model, agent={"system_prompt": "あなたは編集長です。"}, max_rounds=1)
    assert answer(agent.invoke(question(), THREAD)) == "回答"
    last = upstream.body("gemini")
    assert (bool(last["tools"]), last["toolConfig"]["functionCallingConfig"]["mode"]) == (True, "NONE")
    assert all(part in str(last["systemInstruction"]) for part in ("編集長", "現在は日本時間で"))
