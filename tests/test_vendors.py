"""Claude's and OpenAI's real adapters, on loopback. None of this has been sent to their services."""

import json
from datetime import timedelta

import pytest
import time_machine
from deepagents import create_deep_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from hall_toolkit import HallMiddleware, create_hall_agent
from tests.support.agents import each_agent, our_graph, prompt_of, with_middleware
from tests.support.models import THREAD, Scripted, answer, fetch, gemini_reply, question
from tests.support.tools import FETCH, NOON, Tools

VENDOR = "grok"  # the loopback server files everything under /v1/ there
THOUGHT = {"type": "thinking", "thinking": "555人？ https://guess.example/ を見たい", "signature": "c2ln"}
SEARCH = {"type": "tool_use", "id": "toolu_a", "name": FETCH, "input": {"query": "抽選"}}


def said(text):
    return {"type": "text", "text": text}


def bodies(upstream):
    return [json.loads(each.content) for each in upstream.sent(VENDOR)]


def claude(upstream, *contents):
    usage = {"input_tokens": 5, "output_tokens": 5}
    reply = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn", "usage": usage}
    upstream.script(VENDOR, *(reply | {"content": each} for each in contents))
    thinking = {"type": "enabled", "budget_tokens": 1024}
    return ChatAnthropic(
        model="claude-sonnet-4-5", base_url=upstream.url, api_key="k", max_tokens=2048, thinking=thinking
    )


def gpt(upstream, *outputs):
    reply = {"id": "resp_a", "object": "response", "created_at": 0, "model": "gpt-5", "status": "completed"}
    upstream.script(VENDOR, *(reply | {"output": each} for each in outputs))
    return ChatOpenAI(model="gpt-5", base_url=f"{upstream.url}/v1", api_key="k", use_responses_api=True)


def item(name, text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": name, "role": "assistant", "status": "completed", "content": content}


@each_agent
def test_claude_gets_its_blocks_back_in_order_behind_one_prefix(build, upstream):
    hidden = {"type": "redacted_thinking", "data": "b3Bh"}
    blocks = [THOUGHT, said("並びは555人です。"), hidden, said("調べます。"), SEARCH]
    state = build(claude(upstream, blocks, [said("回答")]), max_rounds=1).invoke(question(), THREAD)
    first, last = bodies(upstream)
    assert last["messages"][1]["content"] == [THOUGHT, said("並びは555人〔未確認〕です。"), *blocks[2:]]
    assert (last["system"], last["tools"], last["tool_choice"]) == (first["system"], first["tools"], {"type": "none"})
    assert (answer(state), state["removed_links"]) == ("回答", [])


def test_claude_in_a_deep_agent_keeps_its_prefix_through_a_repair(upstream):
    model = claude(upstream, [THOUGHT, SEARCH], [said("新台は777台です。")], [said("分かりません。")])
    state = create_deep_agent(model, middleware=[HallMiddleware()]).invoke(question())
    assert (answer(state), bodies(upstream)[-1]["messages"][1]["content"][0]) == ("分かりません。", THOUGHT)
    assert len({json.dumps([each["system"], each["tools"]]) for each in bodies(upstream)}) == 1


@each_agent
def test_each_of_openais_items_keeps_its_id_and_its_own_words(build, upstream):
    output = [
        {"type": "reasoning", "id": "rs_a", "summary": []},
        item("msg_a", "新台は7台"),
        item("msg_b", "で、並びは555人。"),
    ]
    graph = build(gpt(upstream, output, output, [item("msg_c", "回答")]))
    graph.invoke(question(), THREAD)
    graph.invoke(question(), THREAD)
    first, repair, later = bodies(upstream)
    assert (repair["tools"], repair["tool_choice"]) == (first["tools"], "none")
    sent = {each["id"]: each.get("content", [{}])[0].get("text") for each in later["input"] if "id" in each}
    assert [*sent.items()] == [
        ("rs_a", None),
        ("msg_a", "新台は7台〔未確認〕"),
        ("msg_b", "で、並びは555人〔未確認〕。"),
    ]


@each_agent
def test_a_link_that_spans_two_blocks_is_removed(build):
    state = build(Scripted(AIMessage([said("詳細は https://gue"), said("ss.example/a です。")]))).invoke(
        question(), THREAD
    )
    assert (answer(state), state["removed_links"]) == (
        "詳細は 〔未確認のリンクを削除〕 です。",
        ["https://guess.example/a"],
    )


@each_agent
def test_each_block_keeps_its_own_marks(build):
    blocks = [said("並びは555人"), said("https://guess.example/a です。")]
    state = build(Scripted(AIMessage(blocks)), claim_check="mark").invoke(question(), THREAD)
    assert state["messages"][-1].content == [said("並びは555人〔未確認〕"), said("〔未確認のリンクを削除〕 です。")]


class Lead(BaseModel):
    text: str


@pytest.mark.parametrize("form", ["claude's call", "openai's call", "openai's text"])
def test_no_copy_of_a_structured_response_stays_unchecked(form, upstream):
    written = {"text": '"新台"は7台 https://guess.example/a'}
    call = {"type": "function_call", "id": "fc_a", "call_id": "a", "name": "Lead", "arguments": json.dumps(written)}
    if form == "claude's call":
        model = claude(upstream, [SEARCH | {"name": "Lead", "input": written}]).model_copy(update={"thinking": None})
    else:
        model = gpt(upstream, [call] if form == "openai's call" else [item("msg_a", json.dumps(written))])
    strategy = ProviderStrategy if form == "openai's text" else ToolStrategy
    state = with_middleware(model, agent={"response_format": strategy(Lead)}).invoke(question(), THREAD)
    assert state["structured_response"] == Lead(text='"新台"は7台〔未確認〕 〔未確認のリンクを削除〕')
    assert "guess.example" not in repr(state["messages"])
    assert strategy is ToolStrategy or Lead.model_validate_json(answer(state)) == state["structured_response"]


@each_agent
def test_the_prompt_is_the_same_through_a_turn_whatever_the_clock_and_the_budget(build):
    with time_machine.travel(NOON, tick=False) as clock:
        slow = tool("slow", description="Takes an hour.")(lambda: clock.shift(timedelta(hours=1)) or "済")
        graph = build(model := Scripted([fetch()], [("slow", {})], "回答"), [slow], max_rounds=2)
        graph.invoke(question(), THREAD)
        graph.invoke(question(), THREAD)
    assert ["12:00" in prompt_of(model, i) for i in range(6)] == [True] * 3 + [False] * 3
    assert len({prompt_of(model, i) for i in range(6)}) == 2


def test_a_model_given_by_name_is_the_callers_even_if_it_is_gemini(upstream):
    upstream.script("gemini", gemini_reply("回答", tokens=(200_000, 0, 0)))
    state = our_graph("google_genai:gemini-of-theirs").invoke(question(), THREAD)
    assert (answer(state), state["model_cost_usd"], state["review"]) == ("回答", 0, None)
    assert ["gemini-of-theirs" in each.url.path for each in upstream.requests] == [True]


def test_what_is_no_model_is_a_type_error():
    for mistake in (Tools().kit, our_graph(Scripted()), print):
        with pytest.raises(TypeError, match="チャットモデル"):
            create_hall_agent(mistake)
