"""What is done with a reviewer's verdicts. The tests play the reviewer, so they say nothing of a real one's skill."""

import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from typing_extensions import TypedDict

from hall_toolkit import HallMiddleware, HallToolkit, Settings, check_answer, create_hall_agent
from hall_toolkit.display.claim_labels import tallies
from hall_toolkit.testing import ScriptedModel, SimulatedPost
from tests.support.agents import each_agent
from tests.support.models import THREAD, Reviewing, Scripted, answer, fetch, gemini_reply, question
from tests.support.tools import FETCH, KEYS, Tools, leaks_a_key

MARK = "〔未確認〕"
VISIT = SimulatedPost("アイランド秋葉原の抽選は300人。架空太郎さんが来店")
OTHER = SimulatedPost("アイランド秋葉原の抽選のあと、新台を見た", "demo_other")
DOUBT = {"verdict": "contradicted", "reason": "名前が違います"}
SUPPORT = {"verdict": "supported", "source": VISIT.id, "quote": "架空太郎さんが来店"}
RIGHT, WRONG = (f"架空{name}さんが来店しました（[投稿]({VISIT.url})）。" for name in ("太郎", "三郎"))


def result(*posts):
    shown = [
        {"url": it.url, "text": it.text, "username": it.username, "created_at": it.created_at.isoformat()}
        for it in posts
    ]
    return {"source": "x_api", "posts": shown}


def honest(sentence):
    return [DOUBT if "三郎" in sentence["text"] else SUPPORT]


def down(_):
    raise ConnectionError("no route")


def check(text, rule=honest, evidence=None):
    model = Reviewing(rule)
    return HallToolkit(reading_model=model).check(text, evidence or [result(VISIT, OTHER)]), model.tasks


def counts(review):
    return review["supported"], review["marked"], review["unchecked"]


def our_graph(model, kit):
    return create_hall_agent(model, kit, InMemorySaver())


def their_agent(model, kit):
    return create_agent(model, middleware=[HallMiddleware(kit)], checkpointer=InMemorySaver())


both = pytest.mark.parametrize("agent_of", [our_graph, their_agent])


@pytest.fixture(autouse=True)
def posts(upstream):
    upstream.has_posts(VISIT, OTHER)


def test_a_doubted_sentence_is_marked_and_its_claim_stands_in_order_with_the_post_to_read():
    checked, _ = check(f"抽選は300人でした。{WRONG}\n\n一般は41人でした。")
    assert checked.text == f"抽選は300人でした。{WRONG}{MARK}\n\n一般は41人{MARK}でした。"
    assert [claim["text"] for claim in checked.claims] == ["300人", WRONG, "41人"]
    assert (checked.claims[1]["source"], counts(checked.review)) == (VISIT.url, (1, 2, 0))
    assert check_answer(checked.text, [result(VISIT)]).text == check(checked.text)[0].text == checked.text
    assert tallies(checked.claims, checked.review) == [
        "数字・引用などの照合: 2件中1件が投稿と一致、未確認 1件（ほかに未確認の文 1件）",
        "AI による文の点検: 根拠あり 1文、未確認 2文、未点検 0文",
    ]


@pytest.mark.parametrize(
    ("rulings", "expected"),
    [
        ([SUPPORT], (1, 0, 0)),
        ([SUPPORT | {"quote": "架空太郎 さんが　来店"}], (1, 0, 0)),
        ([SUPPORT | {"quote": "架空三郎さんが来店"}], (0, 0, 1)),
        ([SUPPORT | {"quote": " "}], (0, 0, 1)),
        ([SUPPORT | {"source": OTHER.id, "quote": "新台を見た"}], (0, 0, 1)),
        ([SUPPORT | {"verdict": "probably"}], (0, 0, 1)),
        ([SUPPORT | {"n": 7}], (0, 0, 1)),
        ([SUPPORT, DOUBT, SUPPORT], (0, 1, 0)),
        ([{"verdict": "no_claim"}], (0, 0, 0)),
        ([], (0, 0, 1)),
    ],
)
def test_support_must_be_shown_in_a_linked_source_and_the_worst_verdict_stands(rulings, expected):
    checked, _ = check(RIGHT, lambda _: rulings)
    assert (counts(checked.review), checked.text) == (expected, RIGHT + MARK * expected[1])


JUNK = st.recursive(st.none() | st.integers(-1, 4) | st.text(max_size=5), st.lists, max_leaves=3)
WORDS = st.sampled_from(["supported", "unsupported", "no_claim", VISIT.id, "来店", "[a](https://evil.example)"])


@settings(max_examples=60)
@given(
    st.lists(st.dictionaries(st.sampled_from(["n", "source", "quote", "verdict", "reason"]), JUNK | WORDS), max_size=4)
)
def test_whatever_a_reviewer_says_it_only_adds_marks(rulings):
    text = f"{RIGHT}\n\n- 一般は41人\n\n| 店 | 様子 |\n|-|-|\n| アイランド | 満席 |"
    checked, _ = check(text, lambda _: rulings)
    assert (checked.text.replace(MARK, ""), f"41人{MARK}" in checked.text) == (text, True)
    assert "evil.example" not in str(checked.claims)
    assert all(claim["reason"] for claim in checked.claims)


def test_a_reason_carries_no_key_and_a_claim_no_link_of_the_reviewers():
    checked, _ = check(
        "満席でした。", lambda _: [DOUBT | {"reason": KEYS["XAI_API_KEY"], "source": "https://evil.example"}]
    )
    assert (leaks_a_key(str(checked)), checked.claims[0]["source"]) == (False, None)


def test_a_failed_review_says_why_and_supports_nothing():
    checked, _ = check(RIGHT + WRONG, down)
    assert (checked.text, counts(checked.review), "no route" in checked.review_error) == (
        RIGHT + WRONG,
        (0, 0, 2),
        True,
    )


def test_the_reviewer_is_shown_each_sentences_context_and_every_kind_of_evidence_but_an_edited_post():
    edited = result(OTHER)
    edited["posts"][0]["superseded_by"] = "https://x.com/i/status/5"
    row = {"date": "2026-12-25", "hall": "island", "count": 300, "sources": [{"url": VISIT.url, "text": VISIT.text}]}
    reading = {"post_url": VISIT.url, "text": "読み取った告知"}
    evidence = [
        result(VISIT, OTHER),
        edited,
        {"days": [row]},
        {"images": [reading]},
        {date(2026, 12, 25): "台帳の記録"},
    ]
    _, [task] = check(f"## 2026年12月25日\n\n| 来店者 | 出典 |\n|-|-|\n| 架空太郎 | {VISIT.url} |", evidence=evidence)
    [sentence], sources = task["sentences"], {each["id"]: each for each in task["sources"]}
    assert (sentence["columns"], sentence["days"], len(sentence["links"])) == (["来店者", "出典"], ["2026-12-25"], 3)
    assert (sources[VISIT.id]["author"], OTHER.id in sources, len(sources)) == ("demo_user", False, 4)
    assert all(words in str(sources) for words in ("読み取った告知", "台帳の記録", '"count": 300'))


def test_what_is_past_the_limits_is_unchecked_and_is_not_paid_for():
    long = [SimulatedPost(f"{name}{'話' * 35_000}") for name in "甲乙"]
    text = RIGHT + "".join(f"長い話です（[投稿]({post.url})）。" for post in long) + "\n\n満席でした。"
    checked, [task] = check(text, lambda _: [DOUBT], [result(*long, OTHER, VISIT)])
    assert ([each["id"] for each in task["sources"]], counts(checked.review)) == ([VISIT.id, long[0].id], (0, 2, 2))
    checked, [task] = check("満席でした。" * 203, lambda _: [DOUBT])
    assert (len(task["sentences"]), counts(checked.review)) == (200, (0, 200, 3))


def test_a_text_with_no_sentence_is_not_sent():
    checked, tasks = check(VISIT.url)
    assert (tasks, counts(checked.review), checked.review_error) == ([], (0, 0, 0), None)


@both
@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        (WRONG, RIGHT, RIGHT),
        (WRONG, WRONG, WRONG + MARK),
        ("抽選300人の日に架空三郎さんが来ました。", RIGHT, RIGHT),
        (f"抽選は300人でした。{WRONG}", RIGHT, f"抽選は300人でした。{WRONG}{MARK}"),
        (WRONG, "点検できない文です。", WRONG + MARK),
    ],
    ids=["mended", "as wrong", "a marked sentence's number may go", "a right one's may not", "its review fails"],
)
def test_a_repair_is_reviewed_and_kept_only_if_it_is_better(agent_of, first, second, kept, run):
    reviewer = Reviewing(lambda sentence: (down if "点検できない" in sentence["text"] else honest)(sentence))
    model = ScriptedModel([[fetch()], first, second])
    state = run(agent_of(model, HallToolkit(reading_model=reviewer)), question())
    assert (answer(state), state["review"]["marked"], len(reviewer.tasks)) == (kept, kept.count(MARK), 2)
    assert "名前が違います" in model.requests[-1][-1].text


@both
@pytest.mark.parametrize(
    ("second", "verdicts", "kept"),
    [(WRONG, [SUPPORT], WRONG + MARK), (RIGHT, [], WRONG + MARK), (RIGHT + WRONG, [SUPPORT], WRONG + MARK)],
    ids=["talked round", "silent", "padded"],
)
def test_the_second_review_cannot_lift_the_firsts_mark(agent_of, second, verdicts, kept, run):
    reviewer = Reviewing(lambda _: verdicts if reviewer.tasks[1:] else [DOUBT])
    state = run(agent_of(ScriptedModel([[fetch()], WRONG, second]), HallToolkit(reading_model=reviewer)), question())
    assert (answer(state), counts(state["review"])) == (kept, (0, 1, 0))


@both
@pytest.mark.parametrize(
    "ending",
    [{"response_metadata": {"finish_reason": "length"}}, {"tool_calls": [{"name": FETCH, "args": {}, "id": "2"}]}],
    ids=["cut off", "a call past the last round"],
)
def test_any_text_that_ends_a_turn_is_reviewed(agent_of, ending, run):
    kit = HallToolkit(Settings(max_rounds=1), reading_model=Reviewing(honest))
    state = run(agent_of(Scripted([fetch()], AIMessage(WRONG, **ending)), kit), question())
    assert (answer(state).splitlines()[0], counts(state["review"])) == (WRONG + MARK, (0, 1, 0))


@pytest.mark.parametrize("verdicts", [[], [DOUBT | {"n": 99}]], ids=["none", "of no sentence"])
def test_a_reply_that_rules_on_nothing_is_a_failed_review(verdicts):
    checked, _ = check(WRONG, lambda _: verdicts)
    assert (counts(checked.review), "判定がありません" in checked.review_error) == ((0, 0, 1), True)


@both
def test_no_client_sees_the_text_before_its_review(agent_of):
    kit = HallToolkit(Settings(claim_check="mark"), reading_model=Reviewing(honest))
    chunks = agent_of(ScriptedModel([[fetch()], WRONG]), kit).stream(question(), THREAD, stream_mode="messages")
    assert [(it.text, it.tool_calls) for it, _ in chunks if it.type != "tool"][1:] == [(WRONG + MARK, [])]


@each_agent
@pytest.mark.parametrize(
    ("writer", "options", "is_reviewed"),
    [
        ("ours", {}, True),
        ("ours", {"review": False}, False),
        ("ours", {"review": True, "claim_check": "off"}, False),
        ("theirs", {}, False),
        ("theirs", {"review": True}, True),
    ],
)
def test_a_text_goes_to_gemini_only_if_gemini_wrote_it_or_was_chosen(build, writer, options, is_reviewed, upstream):
    verdicts = gemini_reply(json.dumps({"sentences": [{"n": 1, "verdict": "no_claim"}]}), tokens=(200_000, 0, 0))
    upstream.script("gemini", *[gemini_reply("満席でした。")] * (writer == "ours"), verdicts)
    model = Tools().kit.model() if writer == "ours" else ScriptedModel(["満席でした。"])
    state = build(model, **options).invoke(question(), THREAD)
    assert (state["review"] is not None, state["model_cost_usd"]) == (is_reviewed, 0.3 * is_reviewed)


class Story(TypedDict):
    title: str
    lines: list[str]


def test_a_structured_responses_strings_are_reviewed_in_one_request(run):
    reviewer, model = Reviewing(honest), ScriptedModel([[fetch()], [("Story", {"title": WRONG, "lines": [RIGHT]})]])
    halls = HallMiddleware(HallToolkit(reading_model=reviewer))
    state = run(create_agent(model, middleware=[halls], response_format=ToolStrategy(Story)), question())
    assert state["structured_response"] == state["messages"][-2].tool_calls[0]["args"]
    assert state["structured_response"] == {"title": WRONG + MARK, "lines": [RIGHT]}
    assert (counts(state["review"]), len(reviewer.tasks)) == ((1, 1, 0), 1)
