"""The demo's stand-in model at work on the invented days."""

from datetime import timedelta

import pytest
import time_machine
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver

from hall_toolkit import HallToolkit, Settings, create_hall_agent, create_report_graph
from hall_toolkit.testing import SimulatedModel, SimulatedServices
from hall_toolkit.testing.simulated_posts import HALLS
from tests.support.models import answer, question, replies
from tests.support.tools import NOON

TODAY = NOON.date()
YESTERDAY = TODAY - timedelta(days=1)


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(NOON.timestamp()) as traveller:
        yield traveller


@pytest.fixture
def services():
    return SimulatedServices()


@pytest.fixture
def kit(services):
    return HallToolkit.demo(Settings(extended=True, claim_check="mark"), services=services)


def verdicts(claims):
    return {claim["verdict"] for claim in claims}


def called(state):
    return [reply.name for reply in replies(state)]


@pytest.mark.parametrize(("hour", "day"), [(0, YESTERDAY), (9, YESTERDAY), (11, TODAY), (23, TODAY)])
def test_at_any_hour_a_count_question_gets_the_latest_busy_days_counts(hour, day, clock, services, kit):
    clock.move_to(NOON.replace(hour=hour, minute=5).timestamp())
    state = create_hall_agent(toolkit=kit).invoke(question("各店の抽選人数は？"))
    assert set(called(state)) == {"get_hall_draw_counts"}
    for hall, name in HALLS.items():
        assert f"12/{day.day} の{name}の抽選は{services.truth(hall, day).count:,}人" in answer(state)
    assert (len(state["sources"]) >= 3, verdicts(state["claims"])) == (True, {"matched"})


@pytest.mark.parametrize("hours", [0, 33, 66, 99, 132, 155])  # through the clock and the week
def test_at_any_hour_the_weeks_visits_are_told_and_next_weeks_too(hours, clock, services, kit):
    clock.move_to((now := NOON.replace(hour=0, minute=5) + timedelta(hours=hours)).timestamp())
    graph = create_hall_agent(toolkit=kit)
    state = graph.invoke(question("今週の来店予定は？"))
    assert (called(state), state["removed_links"], "〔" in answer(state)) == (["get_hall_facts"], [], False)
    assert all(f"{name}は、{services.truth(hall, now.date()).visitor}" in answer(state) for hall, name in HALLS.items())
    assert "予定されている" in answer(graph.invoke(question("来週の来店予定は？")))


def test_results_come_from_facts_with_their_signs(services, kit):
    state = create_hall_agent(toolkit=kit).invoke(question("昨日の結果は？"))
    assert all(f"総差枚 {services.truth(hall, YESTERDAY).net_coins:+,}枚" in answer(state) for hall in HALLS)
    assert verdicts(state["claims"]) == {"matched"}


def test_a_busy_day_is_told_to_be_unusual(kit):
    state = create_hall_agent(toolkit=kit).invoke(question("昨日のアイランドはいつもより多かった？"))
    assert ("平日の中央値は" in answer(state), "多めでした" in answer(state)) == (True, True)
    assert (answer(state).count("の抽選は"), verdicts(state["claims"])) == (1, {"matched"})


def test_its_reviewer_marks_a_wrong_name_and_a_cancelled_visit_and_supports_nothing(services, kit):
    week = [services.truth(hall, TODAY + timedelta(days=ahead)) for hall in HALLS for ahead in range(8)]
    truth = next(each for each in week if each.cancelled_guest)
    evidence = [kit.facts(date_from=truth.date, date_to=truth.date)]
    names = (truth.visitor, truth.cancelled_guest, "模造ハナコ")
    lines = [f"- {truth.date.month}/{truth.date.day}の{truth.hall_name}に{name}さんが来店します。" for name in names]
    checked = kit.check("\n".join(lines), evidence)
    assert ["〔未確認〕" in line for line in checked.text.splitlines()] == [False, True, True]
    assert checked.review == {"supported": 0, "marked": 2, "unchecked": 1}


def test_a_notice_is_read_from_its_photo(services, kit):
    state = create_hall_agent(toolkit=kit).invoke(question("エスパスの告知は？"))
    assert called(state) == ["fetch_hall_x_posts", "read_post_images"]
    assert f"上限 {services.truth('espasu', TODAY).cap}名" in answer(state)
    assert "unsupported" not in verdicts(state["claims"])


def test_a_follow_up_keeps_the_subject_and_a_pasted_url_is_opened(services, kit):
    graph, thread = create_hall_agent(None, kit, InMemorySaver()), {"configurable": {"thread_id": "a"}}
    graph.invoke(question("昨日のアイランドの抽選は？"), thread)
    second = graph.invoke(question("エスパスは？"), thread)
    assert f"{services.truth('espasu', YESTERDAY).count:,}人" in answer(second)
    third = graph.invoke(question(f"{second['sources'][0]}を見せて"), thread)
    assert (called(third)[-1], len(third["sources"])) == ("lookup_x_posts", 1)


@pytest.mark.parametrize(
    "asked", ["各店の評判は？", "昨日の新台は？", "設定の話は？", "今週の抽選の推移は？", "昨日の様子は？"]
)
def test_its_answers_pass_the_claim_check(asked, kit):
    state = create_hall_agent(toolkit=kit).invoke(question(asked))
    assert (verdicts(state["claims"]), state["removed_links"]) == ({"matched"}, [])


@pytest.mark.parametrize("days_ago", [1, 2, 4])
def test_its_report_summaries_pass_the_claim_check(days_ago, services, kit):
    day = TODAY - timedelta(days=days_ago)
    summaries = [
        each["summary"] for each in create_report_graph(toolkit=kit).invoke({"date": str(day)})["report"]["halls"]
    ]
    assert f"{services.truth('island', day).count:,}人" in summaries[0]
    assert "〔" not in "".join(filter(None, summaries))


def test_it_cannot_read_a_real_photo_and_says_so():
    photo = {"type": "image", "base64": "/9j/4AAQ", "mime_type": "image/jpeg"}
    assert "読み取れません" in SimulatedModel().invoke([HumanMessage([photo])]).text
