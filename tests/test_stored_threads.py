"""Threads that an earlier release paused must finish, and buy nothing again."""

import json
from pathlib import Path

import pytest
import time_machine
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, SummarizationMiddleware
from langchain_core.messages import messages_from_dict
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, Interrupt, Send

from hall_toolkit import HallMiddleware, create_hall_agent
from hall_toolkit.testing import ScriptedModel
from tests.support.agents import confirm
from tests.support.models import THREAD, Scripted, answer, fetch, question, replies
from tests.support.tools import NOON, Tools

REVIVERS = {
    "$message": lambda fields: messages_from_dict([fields])[0],
    "$send": lambda fields: Send(**fields),
    "$interrupt": lambda fields: Interrupt(**fields),
}


def revive(fields):
    tag = next(iter(fields), None)
    return REVIVERS[tag](fields[tag]) if tag in REVIVERS else fields


def saver_with(name):
    stored = json.loads((Path(__file__).parent / f"stored/thread-{name}.json").read_text("utf-8"), object_hook=revive)
    saver, checkpoint = InMemorySaver(), stored["checkpoint"]
    root = {"configurable": {"thread_id": "1", "checkpoint_ns": ""}}
    config = saver.put(root, checkpoint, stored["metadata"], checkpoint["channel_versions"])
    for task in {task for task, _, _ in stored["pending_writes"]}:
        saver.put_writes(config, [write for owner, *write in stored["pending_writes"] if owner == task], task)
    return saver


@pytest.fixture(autouse=True)
def after_the_pause():
    with time_machine.travel(NOON.replace(hour=13)):
        yield


@pytest.mark.parametrize(
    ("name", "resume", "statuses", "x_calls"),
    [
        ("at-an-interrupt", Command(resume="はい"), ["success"] * 3 + ["error"] + ["success"] * 2, 3),
        ("between-waves", None, ["success"] * 3 + ["error", "success"], 3),
        ("before-the-model", None, ["success"] * 2, 1),
    ],
)
def test_a_paused_thread_finishes_from_what_it_bought(name, resume, statuses, x_calls, upstream):
    graph = create_hall_agent(model := Scripted("回答"), Tools().kit, saver_with(name), [confirm])
    state = graph.invoke(resume, THREAD)
    assert (answer(state), [reply.status for reply in replies(state)], upstream.requests) == ("回答", statuses, [])
    assert [each.tool_call_id for each in replies(state)] == [call["id"] for call in state["messages"][1].tool_calls]
    assert (state["x_calls"], state["grok_calls"], state["tool_rounds"]) == (x_calls, 1, 1)
    assert "今回の対象: island" in model.asked[0][0][0].text
    assert "記事の日付: 2026-12-25" in model.asked[0][0][0].text


def test_a_paused_thread_keeps_its_budget_and_halls_and_takes_another_turn(upstream):
    graph = create_hall_agent(Scripted([fetch()], [fetch()] * 3, "回答"), Tools().kit, saver_with("before-the-model"))
    assert (graph.invoke(None, THREAD)["x_calls"], upstream.count("x")) == (3, 2)
    assert "アイランド秋葉原" in upstream.params()["query"]
    assert (graph.invoke(question(), THREAD)["x_calls"], upstream.count("x")) == (3, 5)
    assert "アイランド秋葉原" not in upstream.params()["query"]


POST = "https://x.com/demo_user/status/2136260635656295634"
APPROVED = Command(resume={"decisions": [{"type": "approve"}]})


@pytest.mark.parametrize(
    ("name", "beside", "resumes", "x_calls"),
    [
        ("2-graph", None, [], 1),
        ("2-middleware", [], [], 1),
        ("2-approval", [HumanInTheLoopMiddleware({"confirm": True})], [APPROVED], 1),
        ("2-summarised", [SummarizationMiddleware(Scripted("調べた。"), trigger=("messages", 99))], [], 2),
    ],
)
def test_a_thread_of_the_second_release_resumes_with_its_evidence(name, beside, resumes, x_calls, run, upstream):
    text = f"抽選は100人でした（[出典]({POST})）。"
    model, kit, saver = ScriptedModel([text, text]), Tools().kit, saver_with(name)
    if beside is None:
        graph = create_hall_agent(model, kit, saver, [confirm])
    else:
        graph = create_agent(model, [confirm], middleware=[HallMiddleware(kit), *beside], checkpointer=saver)
    for resume in [*resumes, Command(resume="はい")]:
        state = run(graph, resume)
    assert (answer(state), state["sources"], state["x_calls"], upstream.requests) == (text, [POST], x_calls, [])
    assert [(claim["text"], claim["verdict"]) for claim in state["claims"]] == [("100人", "matched")]
    prompt = model.requests[0][0].text
    assert all(part in prompt for part in ("今回の対象: island", "記事の日付: 2026-12-25", "である調で書く。"))
    assert answer(run(graph, question())) == text
