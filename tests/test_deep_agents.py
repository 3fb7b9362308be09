"""`HallMiddleware` in `create_deep_agent`. Every post is invented."""

import pytest
from deepagents import create_deep_agent
from langchain_core.exceptions import ContextOverflowError
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from hall_toolkit import HallMiddleware, create_hall_agent
from hall_toolkit.testing import SimulatedPost
from tests.support.agents import confirm, counters, verdicts, with_middleware
from tests.support.models import THREAD, Scripted, answer, fetch, gemini_reply, question
from tests.support.tools import Tools

POST = SimulatedPost("アイランド秋葉原の抽選は300人")
TEXT = f"抽選は300人です（[出典]({POST.url})）。\n\n新台は7台です。"
DELEGATE = ("task", {"description": "抽選を調べる", "subagent_type": "scout"})


@pytest.fixture(autouse=True)
def one_post(upstream):
    upstream.has_posts(POST)


def kit():
    return Tools(claim_check="mark", review=False).kit


def desk(model, /, **scout):
    subagents = [{"name": "scout", "description": "調べる", "system_prompt": "調べる", **scout}]
    return create_deep_agent(
        model, middleware=[HallMiddleware(kit())], subagents=subagents, checkpointer=InMemorySaver()
    )


SCOUTS = {
    "middleware": lambda model: {"model": model, "middleware": [HallMiddleware(kit())]},
    "tools": lambda model: {"model": model, "tools": kit().get_tools()},
    "our graph": lambda model: {"runnable": create_hall_agent(model, kit())},
}


@pytest.mark.parametrize("scout", SCOUTS)
def test_parallel_subagents_share_the_parents_cap_halls_count_and_evidence(scout, run, upstream):
    agent = desk(Scripted([DELEGATE] * 2, TEXT), **SCOUTS[scout](Scripted([fetch()], [fetch()], TEXT)))
    state = run(agent, question(), context={"selected_halls": ["island"]})
    assert (counters(state), upstream.count("x"), state["cost_usd"]) == ((3, 0, 1), 3, pytest.approx(Tools().spent()))
    assert all("アイランド" in each.url.params["query"] for each in upstream.sent("x"))
    assert (verdicts(state), state["selected_halls"]) == ({"300人": "matched", "7台": "unsupported"}, ["island"])


@pytest.mark.parametrize("scout", SCOUTS)
def test_the_parents_cap_holds_for_a_subagent_whose_toolkit_has_a_higher_one(scout, run, upstream):
    researcher = {"name": "scout", "description": "調べる", "system_prompt": "調べる"}
    researcher |= SCOUTS[scout](Scripted([fetch()] * 3, "済"))
    halls = HallMiddleware(Tools(x_call_limit=1).kit)
    agent = create_deep_agent(Scripted([DELEGATE] * 2, "回答"), middleware=[halls], subagents=[researcher])
    assert (run(agent, question())["x_calls"], upstream.count("x")) == (1, 1)


@pytest.mark.parametrize("scout", ["middleware", "our graph"])
def test_a_subagent_that_only_writes_may_cite_what_its_parent_found(scout, run):
    state = run(desk(Scripted([fetch()], [DELEGATE], "回答"), **SCOUTS[scout](Scripted(TEXT))), question())
    assert state["messages"][-2].text == TEXT.replace("7台", "7台〔未確認〕")


def test_a_subagent_that_pauses_is_counted_once_and_keeps_its_evidence(run, upstream):
    scout = SCOUTS["middleware"](Scripted([fetch()], [("confirm", {})], "済")) | {"tools": [confirm]}
    agent = desk(Scripted([DELEGATE], TEXT), **scout)
    run(agent, question())
    state = run(agent, Command(resume="はい"))
    assert (state["x_calls"], upstream.count("x"), verdicts(state)["300人"]) == (1, 1, "matched")


@pytest.mark.parametrize("scout", SCOUTS)
def test_what_a_subagent_spends_on_our_gemini_is_the_parents_cost(scout, run, upstream):
    upstream.script("gemini", gemini_reply("済", tokens=(200_000, 0, 0)))
    state = run(desk(Scripted([DELEGATE], "回答"), **SCOUTS[scout](kit().model())), question())
    assert (state["model_cost_usd"], Tools().spent(payee="gemini")) == (0.3, 0.3)


def test_a_number_written_to_a_file_and_read_back_is_no_evidence():
    notes = {"file_path": "/notes.md"}
    steps = [[("write_file", notes | {"content": "新台は7台"})], [("read_file", notes)], "新台は7台です。"]
    assert verdicts(desk(Scripted(*steps)).invoke(question(), THREAD)) == {"7台": "unsupported"}


def overflow(_):
    raise ContextOverflowError("too long")


def test_an_overflow_goes_to_whatever_can_mend_it_unless_only_the_repair_overflowed():
    with pytest.raises(ContextOverflowError):
        with_middleware(Scripted(overflow)).invoke(question(), THREAD)
    model = Scripted(lambda messages: overflow(messages) if len(messages) > 2 else "新台は7台です。")
    assert answer(with_middleware(model).invoke(question(), THREAD)) == "新台は7台〔未確認〕です。"
