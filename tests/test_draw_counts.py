"""`get_hall_draw_counts`: what it searches for, and what that may cost."""

import json
import re
from datetime import date, timedelta

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from hall_toolkit import run_scope
from hall_toolkit.core.halls import AKIHABARA, Mute
from hall_toolkit.core.tool_names import DRAWS
from hall_toolkit.draws import gathering
from hall_toolkit.draws.searches import Searches
from hall_toolkit.testing import SimulatedPost, SimulatedServices
from hall_toolkit.testing.x_api import parse_query
from hall_toolkit.toolkit import pipeline_of
from tests.support.draws import DAY, NEXT_DAY, draws, flood, hall_file, jst, said, summary, witness
from tests.support.tools import KEYS, Tools, days, leaks_a_key

WORDS = ["抽選", "並び", "人", "名", "番", "人中", "番で", "昨日", "訂正", "人でした", "負け", "1480", " "]


@pytest.fixture(autouse=True)
def _evening():
    with time_machine.travel(jst("00:30", NEXT_DAY)):
        yield


def test_busy_days_are_counted_rightly_and_cheaply(upstream):
    upstream.services = services = SimulatedServices(every_day="busy")
    with run_scope() as run:
        result = draws({"halls": None, **days("2026-12-24", DAY)})
    true = [services.truth(row["hall"], date.fromisoformat(row["date"])).count for row in result["days"]]
    assert summary(result) == [("agreed", count) for count in true]
    assert services.x_bill_usd <= result["cost_usd"] == Tools().spent()
    assert services.x_bill_usd <= 2 * 0.4
    assert all(row["final"] for row in result["days"])
    assert run.x_calls == 1
    assert not any("expansions" in request.url.params for request in upstream.sent("x"))


@pytest.mark.parametrize("one_character", ["matches", "never matches"])
@given(words=st.lists(st.sampled_from(WORDS), max_size=5))
def test_every_post_falls_to_exactly_one_of_the_main_searches(one_character, words):
    searches = Searches(AKIHABARA.halls[0], Mute(), 512)
    main = searches.totals, *searches.shares
    queries = [each.query if one_character == "matches" else re.sub('"[人名番]"', '"∅"', each.query) for each in main]
    post = SimulatedPost("アキバのアイランド" + "".join(words))
    assert sum(parse_query(query)(post) for query in queries) == 1


def test_a_count_under_a_flood_is_found_without_buying_the_flood(upstream):
    upstream.has_posts(witness(1483), witness(1483, "09:41"), *flood(300))
    result = draws()
    assert summary(result) == [("agreed", 1483)]
    assert result["cost_usd"] <= 0.08
    assert result["days"][0]["sources"][0]["text"] == witness(1483).text


def test_one_halls_flood_does_not_use_up_the_others_money(upstream):
    espasu = [witness(620, clock, hall="エスパス秋葉原", day="2026-12-24") for clock in ("09:20", "09:21")]
    upstream.has_posts(*flood(300), *espasu)
    result = draws({"halls": ["island", "espasu"], **days("2026-12-24", DAY)}, draw_budget_usd=0.3)
    assert summary(result) == [("not_found", None), ("agreed", 620), ("not_searched", None), ("not_found", None)]
    assert upstream.services.x_bill_usd <= result["cost_usd"] <= 0.3
    assert "HALL_DRAW_BUDGET_USD" in result["days"][2]["note"]


def test_it_runs_on_what_the_day_has_left(upstream):
    upstream.has_posts(*flood(300))
    result = draws(daily_budget_usd=0.17)
    assert (summary(result), result["cost_usd"]) == ([("not_searched", None)], 0.15)
    assert draws(daily_budget_usd=0.17).code == "daily_budget_exceeded"


@pytest.mark.parametrize(("limit", "value", "sent"), [("MAX_SEARCHES", 60, 60), ("MAX_SECONDS", 0, 0)])
def test_searches_and_time_are_limited(limit, value, sent, upstream, monkeypatch):
    monkeypatch.setattr(gathering, limit, value)
    upstream.has_posts()
    halls = hall_file("".join(f'[halls.h{i}]\nname = "架空会館{i}号店"\n' for i in range(40)))
    result = draws({"halls": None}, halls_file=halls)
    assert (upstream.count("x"), result.warns("1回の検索の上限")) == (sent, True)


@pytest.mark.parametrize("crowd", [0, 30])
@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a:H 1843人中12番|b:H 1843人中99番|a:ごめん H 抽選1483人", ("disputed", None)),
        ("a:H 抽選1843人|a:すみません、1843人じゃなくて1480人でした", ("single", 1480)),
        ("a:H 抽選1843人|b:H 1483人中3番|a:訂正、1483人です", ("agreed", 1483)),
        ("a:H 抽選1843人|a:H 抽選 ❌1843人 ⭕1483人", ("single", 1483)),
        ("a:H 抽選1843人|a:H さっきの抽選人数は間違いでした", ("not_found", None)),
        ("a:H 抽選1843人|a:訂正 1843→1483", ("not_found", None)),
        ("a:H 1843人、エスパス秋葉原 620人|a:訂正、602人です", ("not_found", None)),
        ("a:H 抽選1483人|a:エスパス秋葉原 抽選620人|a:訂正、602人です", ("not_found", None)),
        ("a:H 抽選1483人 一般174人|a:訂正、147人です", ("not_found", None)),
        ("a:H 抽選1483人|a:訂正 エスパス上野は602人|a:訂正 123番じゃなくて132番|a:隣は抽選90人", ("single", 1483)),
        ("a:H 抽選1483人|b:H さっきの抽選人数は間違いでした", ("single", 1483)),
        ("akiba_island:本日の抽選は1843名様|akiba_island:誤りがございました。正しくは1480名様です", ("agreed", 1480)),
        ("a:H 900人中1番|b:H 900人中2番|c:H 抽選1483人|d:H 1483人|e:H 並び1483人|f:H 1483名", ("agreed", 1483)),
        ("a:H 1408人中12番|b:H 抽選1500人くらい|c:H 抽選1483人|d:H 1483人", ("agreed", 1483)),
        ("a:H 抽選900人|b:RT @a: H 抽選900人", ("single", 900)),
    ],
)
def test_it_does_not_stop_at_a_slip(script, expected, crowd, upstream):
    turns = (each.split(":", 1) for each in script.split("|"))
    posts = [said(text, f"09:4{i}", by) for i, (by, text) in enumerate(turns)]
    upstream.has_posts(*posts, *flood(crowd))
    assert summary(draws()) == summary(draws()) == [expected]


@pytest.mark.parametrize("first_minute", [31, 43])
@pytest.mark.parametrize("usd", [0.05, 0.07, 0.1, 1])
def test_a_few_who_use_a_totals_word_never_outvote_many(first_minute, usd, upstream):
    few = [said(f"H 1843人中{i}番", f"11:5{i}") for i in range(3)]
    many = [said(f"H 抽選1483人 {i}番", f"09:{first_minute + i}") for i in range(12)]
    upstream.has_posts(*few, *many, *flood(60))
    assert summary(draws(draw_budget_usd=usd)) in [[("agreed", 1483)], *[[("not_searched", None)]] * (usd < 1)]


@pytest.mark.parametrize(
    "words", ["抽選1483人 {}番", "1483人中{}番", "抽選 {}/1483", "{}/1483", "抽選1483人 人多すぎ{}"]
)
@pytest.mark.parametrize(("few", "hour"), [("H 抽選1843人 {}番", "09:3"), ("H 1843人中{}番", "11:5")])
def test_nor_do_they_when_the_many_post_later_or_in_other_words(words, few, hour, upstream):
    chatter = [said(f"H 参加者が多い{i}", f"11:4{i}") for i in range(7)]
    many = [said(f"H {words.format(40 + i)}", f"09:{44 + i}") for i in range(12)]
    party = said("H 3人で抽選を受けて全滅", "09:35")
    upstream.has_posts(*(said(few.format(i), f"{hour}{i}") for i in (1, 2, 3)), party, *many, *chatter, *flood(60))
    assert summary(draws()) == [("agreed", 1483)]


def test_one_who_wrote_the_same_words_as_another_may_still_correct_them(upstream):
    twins = said("H 抽選1843人", "09:40"), said("H 抽選1843人", "09:41", "demo_b")
    upstream.has_posts(*twins, said("訂正、1483人でした", "10:00", "demo_b"))
    assert summary(draws()) == [("disputed", None)]


def test_a_rival_that_the_sample_met_once_is_counted_in_full(upstream):
    few = [said(f"H 1843人中{i}番", f"11:5{i}") for i in range(4)]
    many = [said(f"H 抽選1483人 {i}番", f"09:{39 + i}") for i in range(12)]
    upstream.has_posts(*few, *many, *flood(60))
    assert summary(draws()) == [("agreed", 1483)]


def test_a_safe_lead_is_bought_once_and_still_checked_for_corrections(upstream):
    sources = [said(f"H 1843人中{i}番", f"09:{i}5", f"demo_{i}") for i in (3, 4, 5)]
    upstream.has_posts(*sources)
    assert draws()["cost_usd"] == 3 * 0.005
    upstream.has_posts(*sources, *(said(f"訂正、1483人でした。{i}", f"09:{i}9", f"demo_{i}") for i in (3, 4)))
    assert summary(draws({"refresh": True})) == [("agreed", 1483)]


def test_a_chatty_witness_costs_nothing_and_their_correction_is_found(upstream):
    chatter = [said(f"休憩その{i}", f"{12 + i // 4}:{i % 4}0", "demo_a") for i in range(40)]
    upstream.has_posts(said("H 抽選1843人", "09:40", "demo_a"), *chatter, said("訂正、1483人です", "11:05", "demo_a"))
    result = draws()
    assert (summary(result), result["cost_usd"]) == ([("single", 1483)], 0.01)


@pytest.mark.parametrize(
    ("notice", "by", "expected"),
    [
        ("明日の抽選は11:30です", "akiba_island", ("single", 1483)),
        ("明日の抽選は8:30です", "akiba_island", ("agreed", 210)),
        ("明日のHの抽選は11:30です", "demo_stranger", ("single", 300)),
    ],
)
def test_only_the_hall_moves_its_draw(notice, by, expected, upstream):
    reminders = [said(f"ご参加ありがとうございます その{i}", f"08:{10 + i}", "akiba_island") for i in range(12)]
    own = [said("本日の抽選は210名様でした", "08:45", "akiba_island")] * (expected[1] == 210)
    counts = [said("H 並び300人", "09:50"), said("H 1483/1483", "13:20")]
    upstream.has_posts(said(notice, "20:00", by, day="2026-12-24"), *reminders, *own, *counts)
    assert summary(draws()) == [expected]


def test_a_draw_that_was_put_off_is_still_to_come(upstream):
    upstream.has_posts(said("本日の抽選は11:30です", "08:00", "akiba_island"), said("H 並び300人", "09:50"))
    with time_machine.travel(jst("10:30")):
        [row] = draws()["days"]
    assert (row["status"], row["sources"], "11:30" in row["note"]) == ("not_searched", [], True)


@pytest.mark.parametrize("recap", ["H 今日の抽選は1483人でした", "本日のまとめ\nH\n抽選1483名様", "H 朝は1483人並んだ"])
def test_an_evenings_recap_is_found_without_buying_the_evening(recap, upstream):
    upstream.has_posts(said(recap, "21:00"), *(said(f"Hで{i}00枚", f"22:{i}") for i in range(10, 50)))
    result = draws()
    assert (summary(result), result["cost_usd"]) == ([("single", 1483)], 0.005)


def test_a_refused_page_token_costs_one_post_more(upstream):
    upstream.has_posts(witness(1483), *flood(45))
    answer = upstream.services._answer
    refusal = (400, {"errors": [{"message": "The `next_token` value is not valid"}]})
    upstream.services._answer = lambda request: refusal if "next_token" in request.url.params else answer(request)
    result = draws()
    assert (summary(result), result["days"][0]["final"]) == ([("single", 1483)], True)
    assert sum("next_token" in request.url.params for request in upstream.sent("x")) == 1


def test_many_halls_come_to_an_end_though_today_always_has_more(upstream):
    upstream.has_posts()
    halls = hall_file("".join(f'[halls.h{i}]\nname = "架空会館{i}号店"\n' for i in range(40)))
    with time_machine.travel(jst("11:00").timestamp()) as clock:
        for _ in range(6):
            clock.shift(60)
            result = pipeline_of(Tools(extended=True, halls_file=halls).kit).call(DRAWS, days("2026-12-24", DAY))
            if not (stop := result.headway.stop):
                break
            assert ("1回の検索の上限" in stop["message"], stop["can_go_on"]) == (True, True)
    assert (stop, sum(row["final"] for row in result.data["days"])) == (None, 43)


@pytest.mark.parametrize(("usd", "can_go_on"), [(0.01, False), (0.1, True)])
def test_a_command_is_told_whether_another_call_would_get_further(usd, can_go_on, upstream):
    upstream.has_posts(*flood(95))
    stop = pipeline_of(Tools(extended=True, draw_budget_usd=usd).kit).call(DRAWS, days(DAY)).headway.stop
    assert ("HALL_DRAW_BUDGET_USD" in stop["message"], stop["can_go_on"]) == (True, can_go_on)


def test_the_halls_own_word_outweighs_a_crowd(upstream):
    own = SimulatedPost("本日の抽選は1483名様でした", "akiba_island", jst("09:35"))
    upstream.has_posts(own, witness(900), witness(900, "09:41"))
    assert (summary(draws()), upstream.count("x")) == ([("agreed", 1483)], 1)


def test_reporters_may_use_the_short_name_however_many_there_are(upstream):
    reporters = [f"demo_reporter{i}" for i in range(50)]
    upstream.has_posts(witness(1483, by=reporters[-1], hall="アイランド"), witness(900, "09:41", hall="アイランド"))
    assert summary(draws(halls_file=hall_file(f"[halls.island]\nreporters = {json.dumps(reporters)}"))) == [
        ("single", 1483)
    ]


def test_a_hall_with_many_names_is_searched_under_all_that_fit(upstream):
    aliases = [f"とても長い架空の別名その{i:02}" for i in range(20)]
    chatter = [SimulatedPost(f"アイランド秋葉原 隣の人が{i}枚", "demo_a", jst(f"09:5{i}")) for i in range(10)]
    upstream.has_posts(witness(1483, hall=aliases[-1]), *chatter, *flood(60))
    halls = hall_file(f"[halls.island]\naliases = {json.dumps(aliases)}")
    result = draws(halls_file=halls)
    assert summary(result) == [("single", 1483)]
    assert result["cost_usd"] <= (2 * 71 + 1) * 0.005  # once by its words, and once under every name


@pytest.mark.parametrize("muted", [1, 100])
def test_muted_accounts_and_words_give_no_count(muted, upstream):
    accounts = [f"demo_spam{i}" for i in range(muted)]
    upstream.has_posts(witness(1483), witness(900, "09:41", by=accounts[-1]), witness(700, "09:42"))
    halls = hall_file(f'[mute]\naccounts = {json.dumps(accounts)}\nwords = ["ひみつ09:42"]')
    assert summary(draws(halls_file=halls)) == [("single", 1483)]


def test_copies_count_once_whatever_their_links_and_tags(upstream):
    texts = ["アイランド秋葉原 抽選900人", "アイランド秋葉原　抽選900人 #拡散 https://t.co/demo @demo_a"]
    upstream.has_posts(*(SimulatedPost(text, f"demo_{i}", jst(f"09:4{i}")) for i, text in enumerate(texts)))
    assert summary(draws()) == [("single", 900)]


def test_a_failure_keeps_what_was_found_and_shows_no_key(upstream, caplog):
    upstream.has_posts(witness(1483), witness(1483, "09:41"))
    draws()
    upstream.script("x", *[(503, {"detail": f"bad {KEYS['X_BEARER_TOKEN'][12:24]} Bearer abcdef"})] * 2)
    result = draws(days("2026-12-24", DAY))
    assert summary(result) == [("not_searched", None), ("agreed", 1483)]
    assert "503" in result["days"][0]["note"]
    assert "503" in caplog.text
    assert not leaks_a_key(result.text + caplog.text)
    assert "abcdef" not in result.text
    assert draws(days("2026-12-24")).code == "x_fetch_failed"


def test_older_days_use_the_archive_only_when_it_is_on(upstream):
    upstream.has_posts(SimulatedPost("本日の抽選は1483名様でした", "akiba_island", jst("09:35", "2026-12-01")))
    assert (summary(draws(days("2026-12-01"))), upstream.count("x")) == ([("not_searched", None)], 0)
    assert summary(draws(days("2026-12-01"), x_archive=True)) == [("agreed", 1483)]


def test_groups_are_over_the_days_with_a_count(upstream):
    counts = {date(2026, 12, 19) + timedelta(days=i): count for i, count in enumerate([901, 402, 303, 204, 1005])}
    upstream.has_posts(*(witness(count, day=day.isoformat()) for day, count in counts.items()))
    week = days("2026-12-19", DAY)
    assert [tuple(group.values()) for group in draws({**week, "group_by": " Week"})["groups"]] == [
        ("island", "2026-12-14", 2, 651.5, 402, 901),
        ("island", "2026-12-21", 3, 303, 204, 1005),
    ]
    assert [group["key"] for group in draws({**week, "group_by": "weekday"})["groups"]] == list("月火水土日")
    assert [group["key"] for group in draws({**week, "group_by": "last_digit"})["groups"]] == list("01239")
    assert "weekday" in draws({"group_by": "month"}).message
