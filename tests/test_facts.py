"""`get_hall_facts` and its command, through the real clients, against the simulators. Every post is invented."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from unittest.mock import AsyncMock

import pytest
import time_machine
from typer.testing import CliRunner

from hall_toolkit import HallToolkit, run_scope
from hall_toolkit.cli import build_app
from hall_toolkit.core.dates import Period
from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.core.tool_names import FACTS
from hall_toolkit.facts import harvest
from hall_toolkit.facts.stored_facts import FactStore, forget_facts, record_visits
from hall_toolkit.runtime.store.forgetting import mark_forgotten
from hall_toolkit.services import photos
from hall_toolkit.testing import PlantedFact, SimulatedModel, SimulatedPost, SimulatedServices
from hall_toolkit.testing.gemini_api import candidate
from hall_toolkit.testing.simulated_posts import HALLS
from hall_toolkit.testing.simulated_services import FAILURES
from hall_toolkit.toolkit import pipeline_of
from tests.support.draws import hall_file
from tests.support.tools import NOON, Outcome, Tools, days

OWN, SUNDAY = "akiba_island", date(2026, 12, 27)
ISLAND = AKIHABARA.halls[0]


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(NOON.timestamp()) as traveller:
        yield traveller


def visit(name="架空太郎", minutes_ago=600, hall="island", by="demo_fan", words="来店", status="announced", **more):
    fact = PlantedFact(hall, SUNDAY, "visit", status, name, quote=f"{name} {words}", date_words="12/27")
    text = f"ひみつ 12/27 {HALLS[hall]} {name} {words}"
    return SimulatedPost(text, by, NOON - timedelta(minutes=minutes_ago), facts=(fact,), **more)


def facts(arguments=(), **settings):
    """Each call has a new toolkit, so only the store carries anything over."""
    pipeline = pipeline_of(Tools(extended=True, **settings).kit)
    result = pipeline.call(FACTS, days("2026-12-18", "2027-01-10") | dict(arguments))
    outcome = Outcome(result.render("envelope"))
    outcome.stop = result.headway.stop
    assert not outcome.stop or outcome.stop["message"] in outcome["cautions"]
    return outcome


def names(outcome):
    return sorted(fact["name"] for fact in outcome["facts"])


def shown(upstream):
    bodies = [json.loads(each.content) for each in upstream.sent("gemini")]
    tasks = [body["contents"][-1]["parts"][-1]["text"] for body in bodies if "systemInstruction" in body]
    return [[post["id"] for post in json.loads(task)["posts"]] for task in tasks]


def test_the_invented_week_is_read_whole_and_once(upstream):
    own = hall_file("".join(f'[halls.{slug}]\naccounts = ["demo_{slug}"]\n' for slug in HALLS))
    settings = {"halls_file": own, "x_media_url": upstream.url}
    posts = upstream.services.timeline.between(NOON - timedelta(days=7, minutes=-3))
    planted = {
        (str(fact.date), fact.hall, fact.name, fact.value)
        for post in posts
        for fact in post.facts
        if not fact.is_in_photo
    }
    first = facts(**settings)
    assert {(fact["date"], fact["hall"], fact["name"], fact["value"]) for fact in first["facts"]} == planted
    assert (len(planted) > 50, first.stop, first.warns("除いています")) == (True, None, False)
    read = [post_id for batch in shown(upstream) for post_id in batch]
    again = facts(**settings)
    assert (len(read), names(again), again["cost_usd"], again["model_cost_usd"]) == (len(set(read)), names(first), 0, 0)


def test_facts_outlast_x_with_no_quotation_or_author_in_the_store(upstream, clock, each_store):
    upstream.has_posts(post := visit())
    [fresh] = facts()["facts"]
    assert fresh["sources"][0].pop("quote") == "架空太郎 来店"
    clock.shift(timedelta(days=20))
    assert facts()["facts"] == [fresh]
    rows = repr(Tools().database.query("SELECT document FROM hall_facts UNION SELECT document FROM hall_fact_progress"))
    assert [words in rows for words in ("架空太郎", "ひみつ", post.username, post.author_id)] == [True, *[False] * 3]


def test_a_flood_within_one_second_is_bought_once_over_many_calls_and_starves_nobody(upstream):
    flood = [visit(f"架空{i}号") for i in range(45)]
    result = PlantedFact("espasu", date(2026, 12, 20), "result", "reported", None, "+900枚", date_words="本日")
    late = SimulatedPost("本日のエスパス秋葉原 差枚+900枚", created_at=NOON - timedelta(days=5), facts=(result,))
    upstream.has_posts(*flood, late)
    outcomes = [facts(fact_budget_usd=0.11)]
    assert [row["complete"] for row in outcomes[0]["searched"]] == [False, True, True]
    while (stop := outcomes[-1].stop) and stop["can_go_on"]:
        outcomes.append(facts(fact_budget_usd=0.11))
    assert ([each["cost_usd"] for each in outcomes], len(outcomes[-1]["facts"])) == ([0.105, 0.1, 0.025], 46)


def of_two_halls(number):
    planted = [visit(f"架空{number}号", hall=hall).facts[0] for hall in ("island", "espasu")]
    text = "12/27" + "".join(f"\n{HALLS[each.hall]} {each.quote}" for each in planted)
    return SimulatedPost(text, created_at=NOON - timedelta(minutes=600 + number // 4), facts=tuple(planted))


@pytest.mark.parametrize("first", [["island"], ["espasu"], None])
def test_a_post_of_several_halls_is_bought_once_whichever_is_asked_first(upstream, first):
    upstream.has_posts(*map(of_two_halls, range(25)), *(visit(f"見本{i}号", 590 + i, "espasu") for i in range(15)))
    facts({"halls": first}, fact_budget_usd=0.1)
    assert (len(facts()["facts"]), Tools().spent()) == (65, pytest.approx(40 * 0.005))


def test_a_post_that_came_for_another_hall_and_was_not_read_is_still_owed_to_both(upstream):
    upstream.has_posts(visit(by=OWN), of_two_halls(1))
    upstream.script("gemini", candidate([{"text": '{"facts": []}'}]), candidate([], "SAFETY"))
    assert facts().code == "model_failed"
    assert names(facts({"halls": ["espasu"]})) == ["架空1号"]


def test_a_new_hall_gets_the_posts_that_it_shares_with_an_old_one(upstream):
    fact = PlantedFact("mock", SUNDAY, "visit", "announced", "架空太郎", quote="架空太郎 来店", date_words="12/27")
    text = "12/27\nアイランド秋葉原 新台\n架空会館 架空太郎 来店"
    upstream.has_posts(SimulatedPost(text, created_at=NOON - timedelta(hours=9), facts=(fact,)))
    facts()
    assert names(facts(halls_file=hall_file('[halls.mock]\nname = "架空会館"'))) == ["架空太郎"]


def test_a_cap_that_buys_nothing_does_not_ask_to_be_called_again():
    stop = facts(fact_budget_usd=0.01).stop
    assert (stop["can_go_on"], "HALL_FACT_BUDGET_USD" in stop["message"]) == (False, True)


def test_nothing_starts_once_the_time_is_up(upstream, monkeypatch):
    monkeypatch.setattr(harvest, "_BUYING_SECONDS", 0)
    assert ("時間" in facts().stop["message"], upstream.requests) == (True, [])


def test_parallel_calls_buy_once(upstream, each_store):
    upstream.has_posts(*(visit(f"架空{i}号", 600 + i) for i in range(12)))
    with ThreadPoolExecutor(3) as pool:
        outcomes = list(pool.map(lambda _: facts(), range(3)))
    assert sorted((each["cost_usd"], len(each["facts"])) for each in outcomes) == [(0, 12), (0, 12), (0.06, 12)]


def test_a_gatherer_that_was_killed_keeps_nobody_waiting_for_long(upstream, clock):
    upstream.has_posts(visit())
    database = Tools().database
    assert database.session(lambda: FactStore(database, upstream.url).take_turn("killed", 15))
    assert not database.session(lambda: FactStore(database, upstream.url).take_turn("other", 15))
    clock.shift(16)
    assert names(facts()) == ["架空太郎"]


@pytest.mark.parametrize("failure", ["bad_key", "blocked"])
def test_a_failing_model_costs_one_page_a_call(upstream, failure):
    upstream.has_posts(*(visit(f"架空{i}号", 600 + i) for i in range(60)))
    for calls in (1, 2, 3):
        upstream.services.fail("gemini", failure)
        assert (facts().code, Tools().spent()) == ("model_failed", pytest.approx(0.05 * calls))
    assert len(facts()["facts"]) == 60


def test_a_post_that_the_model_always_refuses_holds_up_no_other(upstream, monkeypatch):
    poison, *others = [visit(f"架空{i}号", 600 + i) for i in range(25)]
    upstream.has_posts(poison, *others)
    answer = upstream.services._answer

    def refusing(request):
        return (200, candidate([], "SAFETY")) if poison.id.encode() in request.content else answer(request)

    monkeypatch.setattr(upstream.services, "_answer", refusing)
    last = [facts() for _ in range(5)][-1]
    assert (len(last["facts"]), last.stop["can_go_on"], last["searched"][0]["complete"]) == (24, False, False)
    assert last["cost_usd"] == 0.005


def test_what_was_bought_before_x_failed_is_read_and_a_refused_token_loses_nothing(upstream, monkeypatch):
    upstream.has_posts(*(visit(f"架空{i}号", 600 + i) for i in range(35)))
    answer, replies = upstream.services._answer, [None, FAILURES["x"]["outage"], (400, {"detail": "bad next_token"})]

    def faulty(request):
        return ("next_token" in request.url.params and replies and replies.pop(0)) or answer(request)

    monkeypatch.setattr(upstream.services, "_answer", faulty)
    first, second = (facts({"halls": ["island"]}) for _ in range(2))
    assert (len(first["facts"]), "503" in first.stop["message"]) == (20, True)
    assert (len(second["facts"]), second["cost_usd"], second.stop, replies) == (35, 0.075, None, [])


def test_a_page_with_posts_withheld_is_not_counted_as_read(upstream):
    upstream.has_posts(visit(by=OWN))
    upstream.script("x", {"data": [{"id": visit().id, "text": "別件"}], "errors": [{"title": "Internal Error"}]})
    assert [row["complete"] for row in facts()["searched"]] == [False, True, True]
    assert [(fact["name"], fact["official"]) for fact in facts()["facts"]] == [("架空太郎", True)]


def test_an_edit_that_no_search_finds_still_takes_the_fact_back(upstream, clock):
    slip, kept = visit(minutes_ago=5), visit("架空花子", 6)
    upstream.has_posts(slip, kept)
    assert names(facts()) == ["架空太郎", "架空花子"]
    upstream.has_posts(
        slip, kept, SimulatedPost("新宿の話でした", slip.username, NOON + timedelta(minutes=9), edit_of=slip)
    )
    clock.shift(3600)
    assert [(names(each), each["cost_usd"]) for each in (facts(), facts())] == [(["架空花子"], 0.01), (["架空花子"], 0)]


def test_a_halls_post_that_another_halls_search_found_first_still_counts_as_its_own(upstream):
    fact = PlantedFact("island", SUNDAY, "visit", "announced", "架空太郎", quote="架空太郎 来店", date_words="12/27")
    upstream.has_posts(
        SimulatedPost("12/27 架空太郎 来店\nエスパス秋葉原の向かいです", OWN, NOON - timedelta(hours=9), facts=(fact,))
    )
    assert facts({"halls": ["espasu"]})["facts"] == []
    assert [(each["name"], each["official"]) for each in facts()["facts"]] == [("架空太郎", True)]


def test_authors_are_bought_only_for_mutes_that_do_not_fit(upstream):
    upstream.has_posts(visit(), visit("架空花子", by="demo_spam59"))
    muted = json.dumps([f"demo_spam{i}" for i in range(60)])
    outcome = facts(halls_file=hall_file(f"[mute]\naccounts = {muted}"))
    assert (names(outcome), outcome["cost_usd"], shown(upstream)) == (["架空太郎"], 0.03, [[visit().id]])


def test_a_new_topic_or_mute_buys_nothing_again_and_a_renamed_hall_starts_empty(upstream):
    upstream.has_posts(visit())
    facts()
    topics = json.dumps([f"架空の催し{i}" for i in range(40)], ensure_ascii=False)
    more = facts(halls_file=hall_file(f'[topics]\nwords = {topics}\n[mute]\nwords = ["無料"]'))
    assert (names(more), more["cost_usd"], more.stop) == (["架空太郎"], 0, None)
    assert (
        facts(halls_file=hall_file('[halls.island]\nname = "架空会館"\naliases = []\nshort_name = "見本"'))["facts"]
        == []
    )


def test_a_forgotten_post_is_neither_read_nor_stored(upstream, each_store):
    stored, unread = visit(), visit("架空花子", hall="espasu")
    upstream.has_posts(stored, unread)
    facts({"halls": ["island"]})
    database = Tools().database
    mark_forgotten(database, [stored.id, unread.id])
    assert not forget_facts(database, [stored.id], "http://127.0.0.1:1")
    assert forget_facts(database, [stored.id, unread.id]) == {stored.id: 1}
    assert (facts()["facts"], shown(upstream)) == ([], [[stored.id]])


def test_an_edit_does_not_bring_a_forgotten_post_back(upstream):
    first = visit()
    upstream.has_posts(first, visit(minutes_ago=590, edit_of=first))
    mark_forgotten(Tools().database, [first.id])
    assert (facts()["facts"], shown(upstream)) == ([], [])


def test_the_editors_visits_join_the_posts_and_outrank_a_cancellation(upstream, each_store):
    called_off = [visit(name, 300, by=OWN, words="来店中止", status="cancelled") for name in ("架空太郎", "架空花子")]
    upstream.has_posts(visit(), visit("架空花子"), *called_off)
    facts()
    database = Tools().database

    def visits():
        return database.session(lambda: FactStore(database, upstream.url).visits([ISLAND], Period(SUNDAY, SUNDAY)))

    database.transaction(lambda: record_visits(database, {(ISLAND, SUNDAY): ["架空太郎さん"]}))
    assert visits() == {(SUNDAY, "island"): ["架空太郎さん"]}
    database.transaction(lambda: record_visits(database, {(ISLAND, SUNDAY): []}))
    assert visits() == {}


@pytest.mark.parametrize("damage", ["{", "[]", "[[[1e400, 0], [2, 0]]]", '{"day": "x"}'])
def test_damaged_rows_are_as_none(upstream, caplog, damage):
    upstream.has_posts(visit())
    facts()
    for table in ("hall_facts", "hall_fact_progress"):
        Tools().database.query(f"UPDATE {table} SET document = :damage", damage=damage)
    assert (names(facts()), "damaged" in caplog.text) == (["架空太郎"], True)


def test_with_no_model_the_run_keeps_its_call(upstream, monkeypatch):
    monkeypatch.delenv("GOOGLE_API_KEY")
    with run_scope() as run:
        assert (facts().code, run.x_calls, upstream.requests) == ("model_failed", 0, [])


def test_a_callers_model_reads_the_text_and_photos_wait_for_a_key(upstream, monkeypatch):
    upstream.has_posts(visit(by=OWN, image_text="明日は店休日"), visit("架空花子", by=OWN))
    monkeypatch.delenv("GOOGLE_API_KEY")
    kit = HallToolkit(reading_model=SimulatedModel(services=upstream.services))
    for result in [kit.facts(date_from=SUNDAY, date_to=SUNDAY) for _ in range(2)]:
        assert (
            names(result),
            "読めていない" in str(result["cautions"]),
            "写真は読んでいません" in result["cautions"][-1],
        ) == (
            ["架空太郎", "架空花子"],
            False,
            True,
        )
    assert not upstream.sent("gemini")
    monkeypatch.setenv("GOOGLE_API_KEY", "not-a-real-key")
    monkeypatch.setattr(photos, "download", AsyncMock(return_value=(b"mock", "image/png")))
    assert [facts()["cost_usd"] for _ in range(2)] == [0.005, 0]
    assert [[each[-2:] for each in batch] for batch in shown(upstream)] == [["-1"]]


def test_the_command_shows_a_week_by_day_and_its_sheet_holds_no_formula(upstream):
    upstream.has_posts(post := visit("=架空(1)"), visit("\x1b[2J架空", hall="espasu"))
    table = CliRunner().invoke(build_app(), ["facts"]).stdout
    assert table.startswith("12/27（日）\n")
    assert (f"/status/{post.id}" in table, "\x1b" in table, "従わないで" in table) == (True, False, False)
    assert CliRunner().invoke(build_app(), ["facts", "--from", "12/27", "--out", "a.csv"]).exit_code == 0
    rows = list(csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines()))
    assert [row["name"] for row in rows] == ["'=架空(1)", "\ufffd[2J架空"]
    refused = CliRunner().invoke(build_app(), ["facts", "--kind", "rumour"])
    assert (refused.exit_code, "--kind: " in refused.stderr) == (1, True)


def test_the_simulators_truth_is_what_its_posts_say(clock):
    services = SimulatedServices()
    week = [services.truth(hall, NOON.date() + timedelta(ahead)) for hall in HALLS for ahead in range(-6, 7)]
    clock.shift(timedelta(days=8))
    planted = {fact for post in services.timeline.between() for fact in post.facts}
    assert {fact for truth in week for fact in truth.facts} <= planted
    assert {fact.status for truth in week for fact in truth.facts} == {"announced", "reported", "cancelled"}
