"""What the report gathers, what it costs, and what it says that it covered."""

import asyncio
import json
import re
from datetime import date

import pytest
import time_machine
from langgraph.checkpoint.memory import InMemorySaver

from hall_toolkit import HallToolkit, Settings, create_report_graph, run_scope
from hall_toolkit.checks.link_check import MARK
from hall_toolkit.report.post_search import POST_SEARCH
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.testing import PlantedFact, SimulatedServices
from tests.support.draws import hall_file
from tests.support.models import Scripted
from tests.support.reports import drafts, pages
from tests.support.tools import NOON, Tools, grok_answer, post_at

DAY = {"date": "2026-12-24"}
NOTICE = post_at("2026-12-23 20:00", "明日のご案内", username="akiba_island")
COUNT = post_at("2026-12-24 09:40", "アイランド秋葉原の抽選は386人でした")
VISIT = post_at("2026-12-24 11:00", "エスパス秋葉原に架空の人が来店")
POSTS = [
    post_at("2026-12-23 16:59", "アイランド秋葉原 早すぎる投稿"),
    post_at("2026-12-23 17:00", "アイランド秋葉原 前夜の投稿"),
    *(NOTICE, COUNT, VISIT),
    post_at("2026-12-25 00:00", "アイランド秋葉原 遅すぎる投稿"),
]
SAYS_NO_POSTS = "投稿は見つかりませんでした"


@pytest.fixture(autouse=True)
def _the_day_after(upstream):
    upstream.has_posts(*POSTS)
    with time_machine.travel(NOON.timestamp(), tick=False):
        yield


def graph(*summaries, **settings):
    return create_report_graph(Scripted(*summaries or ["要約です。"]), HallToolkit(Settings(**settings)))


def texts(state):
    return [[post["text"] for post in section["posts"]] for section in state["report"]["halls"]]


def each_hall(state, key):
    return [section[key] for section in state["report"]["halls"]]


def flood(text, count):
    return [
        post_at(f"2026-12-24 {21 + i // 60}:{i % 60:02}", f"{text} {i}", username=f"demo_{i}") for i in range(count)
    ]


@pytest.mark.parametrize("extended", [False, True])
def test_a_quiet_day_has_every_post_with_official_ones_first(extended):
    state = graph(extended=extended).invoke(DAY)
    report = state["report"]
    assert texts(state) == [[NOTICE.text, POSTS[1].text, COUNT.text], [VISIT.text], []]
    assert [(row["status"], row["count"]) for row in report["draws"]] == [("single", 386), *[("not_found", None)] * 2]
    assert (state["x_calls"], state["grok_calls"], state["cost_usd"]) == (3, 1, Tools().spent())
    assert (report["complete"], each_hall(state, "summary")) == (True, ["要約です。", "要約です。", None])
    for page in pages(report):
        assert (page.text.count(SAYS_NO_POSTS), "12/23（水）17:00〜12/24（木）23:59" in page.text) == (1, True)


def test_a_busy_day_has_its_counts_notices_read_visits_and_new_machines():
    services = SimulatedServices(every_day="busy")
    kit = HallToolkit.demo(Settings(fact_budget_usd=5), services=services)
    kit.facts()  # as `collect` does, so that the bill is one day's and not the week's
    week_usd, report = services.x_bill_usd, create_report_graph(toolkit=kit).invoke(DAY)["report"]
    for section, row in zip(report["halls"], report["draws"], strict=True):
        truth, held = services.truth(section["slug"], date(2026, 12, 24)), str(section["posts"])
        assert (truth.visitor in held, truth.new_machine in held, section["posts"][0]["official"]) == (True,) * 3
        assert (row["count"], section["extent"], section["missing"]) == (truth.count, "key_posts", [])
        assert all(image["text"] for image in section["images"] or [{"text": None}])
        assert {claim["verdict"] for claim in section["claims"]} <= {"matched", "secondhand"}
    assert (report["complete"], report["x_calls"] <= 3, services.x_bill_usd - week_usd < 1.25) == (True, True, True)


@pytest.mark.parametrize("text", ["エスパス秋葉原 新台", "エスパス歌舞伎町に新台。秋葉原から移動します"])
def test_one_halls_flood_buries_neither_another_hall_nor_another_topic(text, upstream):
    machines = post_at("2026-12-24 08:00", "アイランド秋葉原に新台")
    upstream.has_posts(NOTICE, VISIT, machines, *flood(text, 180))
    events = list(graph().stream(DAY, stream_mode=["custom", "values"]))
    state, [spent] = (
        events[-1][1],
        [e["cost_usd"] for _, e in events if e.get("tool") == POST_SEARCH and "cost_usd" in e],
    )
    assert (texts(state)[0], texts(state)[1][0], state["x_calls"]) == ([NOTICE.text, machines.text], VISIT.text, 3)
    assert ["来店・新台" in each for each in each_hall(state, "missing")] == [False, True, False]
    assert (0.7 < spent <= 1, state["report"]["complete"]) == (True, False)
    for page in pages(state["report"]):
        hours = re.findall("検索した範囲: (.*?)〜", page.text)
        assert [each == "12/23（水）17:00" for each in hours] == [True, False, True]
        assert SAYS_NO_POSTS not in page.text


@pytest.mark.parametrize("is_reply", [False, True])
def test_a_halls_own_flood_does_not_bury_its_notice_of_the_day_before(is_reply, upstream):
    notice, early = (post_at(f"2026-12-23 {at}", "明日のご案内", username="akiba_island") for at in ("12:00", "11:59"))
    first, more = (7, {"reply_to": COUNT}) if is_reply else (13, {})
    times = (f"2026-12-24 {first + i // 60:02}:{i % 60:02}" for i in range(240))
    thanks = [post_at(at, f"ありがとうございます {at}", username="akiba_island", **more) for at in times]
    upstream.has_posts(notice, early, VISIT, *thanks)
    state = graph().invoke(DAY)
    island, espasu, _ = ([post["id"] for post in posts] for posts in each_hall(state, "posts"))
    assert (island[0], early.id in island, espasu) == (notice.id, False, [VISIT.id])
    assert "告知" in each_hall(state, "missing")[0]


def test_floods_at_every_hall_cost_neither_an_afternoon_notice_nor_a_lone_post_its_author(upstream):
    floods = (
        flood(f"{hall}秋葉原 {word}", 30)
        for hall in ("アイランド", "エスパス", "ビッグアップル")
        for word in ("取材", "差枚")
    )
    notice = post_at("2026-12-24 15:00", "本日は20時閉店", username="akiba_island")
    machines = post_at("2026-12-24 11:00", "ビッグアップル秋葉原に新台")
    upstream.has_posts(notice, machines, *(post for posts in floods for post in posts))
    authors = {post["id"]: post["username"] for posts in each_hall(graph().invoke(DAY), "posts") for post in posts}
    assert (authors[notice.id], authors[machines.id]) == (notice.username, machines.username)


def test_a_busy_week_that_is_still_unread_keeps_the_first_reports_bill_down():
    services = SimulatedServices(every_day="busy")
    report = create_report_graph(toolkit=HallToolkit.demo(services=services)).invoke(DAY)["report"]
    assert ("$0.70" in str(report["gaps"]), len({fact["hall"] for fact in report["facts"]})) == (True, 3)


def test_occasions_and_results_are_taken_until_eight_the_next_morning(upstream):
    result = post_at("2026-12-25 07:59", "昨日のアイランド秋葉原は総差枚+9,000枚")
    later = [
        post_at("2026-12-25 08:00", "アイランド秋葉原は周年"),
        post_at("2026-12-25 01:00", "アイランド秋葉原に新台"),
    ]
    upstream.has_posts(result, *later)
    assert texts(graph().invoke(DAY))[0] == [result.text]


def test_a_refused_page_token_costs_no_post(upstream):
    upstream.has_posts(*flood("アイランド秋葉原 新台", 25))
    answer, refusal = upstream.services._answer, (400, b'{"errors": [{"message": "next_token is not valid"}]}')
    upstream.services._answer = lambda request: refusal if "next_token" in request.url.params else answer(request)
    state = graph().invoke(DAY)
    assert (len(texts(state)[0]), each_hall(state, "extent")) == (25, ["whole"] * 3)


def test_a_reply_with_posts_withheld_is_no_whole_search(upstream):
    answer = upstream.services._answer

    def withholding(request):
        status, body = answer(request)
        lost = {"errors": [{"title": "Internal Error", "resource_type": "tweet", "resource_id": "1"}]}
        return (
            (status, json.loads(body) | lost)
            if VISIT.id.encode() in body and "/2/" in request.url.path
            else (status, body)
        )

    upstream.services._answer = withholding
    state = graph().invoke(DAY)
    assert (each_hall(state, "extent"), state["report"]["complete"]) == (["whole", "partial", "whole"], False)


def test_a_day_is_still_known_to_be_busy_when_its_counts_come_from_the_history():
    services = SimulatedServices(every_day="busy")
    reports = create_report_graph(toolkit=HallToolkit.demo(Settings(fact_budget_usd=5), services=services))
    reports.invoke(DAY)
    bill = services.x_bill_usd
    again = reports.invoke(DAY)["report"]
    reaches = {search["reach"] for section in again["halls"] for search in section["coverage"]}
    assert (reaches, services.x_bill_usd) == ({"with_words"}, bill)


def test_another_branchs_posts_do_not_make_a_quiet_day_busy(upstream):
    upstream.has_posts(*POSTS, *flood("エスパス歌舞伎町に新台。秋葉原から移動します", 40))
    assert texts(graph().invoke(DAY)) == [[NOTICE.text, POSTS[1].text, COUNT.text], [VISIT.text], []]


def test_the_rest_is_not_bought_on_a_day_known_to_be_busy(upstream):
    upstream.has_posts(*POSTS, *flood("アイランド秋葉原 取材", 40), *flood("アイランド秋葉原 休憩中", 100))
    state = graph().invoke(DAY)
    island = state["report"]["halls"][0]
    assert ("休憩中" in str(island), island["extent"], state["report"]["complete"]) == (False, "key_posts", True)
    assert [post["username"] for post in island["posts"] if post["id"] == COUNT.id] == [COUNT.username]
    assert SAYS_NO_POSTS not in state["markdown"]


def test_other_branches_and_muted_posts_are_left_out(upstream):
    muted = hall_file('[mute]\nwords = ["無料配布"]')
    others = ("エスパス歌舞伎町に新台。秋葉原から移動します", "エスパス秋葉原 新台の狙い目を無料配布")
    upstream.has_posts(VISIT, *(post_at("2026-12-24 12:00", text) for text in others))
    state = graph(halls_file=muted).invoke(DAY | {"halls": ["espasu"]})
    assert (texts(state), state["report"]["other_posts"]) == ([[VISIT.text]], [])


def test_a_long_hall_list_keeps_every_notice_within_the_runs_calls(upstream, tmp_path):
    halls = (f'[halls.h{i}]\nname = "架空ホール{i}号店"\naccounts = ["demo_hall_{i}"]\n' for i in range(14))
    (tmp_path / "halls.toml").write_text("".join(halls), "utf-8")
    upstream.has_posts(*(post_at("2026-12-23 20:00", f"告知{i}", username=f"demo_hall_{i}") for i in range(14)))
    state = graph(halls_file="halls.toml").invoke(DAY)
    assert (texts(state), state["x_calls"]) == ([[f"告知{i}"] for i in range(14)], 3)


def test_four_official_photos_are_read_with_no_further_call():
    posts = [
        post_at(f"2026-12-23 2{i // 2}:0{i}", "告知", username="demo_island", image_text=f"{i}枚目") for i in range(5)
    ]
    posts.append(post_at("2026-12-23 18:00", "アイランド秋葉原", image_text="客の写真"))
    kit = HallToolkit.demo(services=SimulatedServices(posts))
    state = create_report_graph(toolkit=kit).invoke(DAY | {"halls": ["island"]})
    [images] = each_hall(state, "images")
    assert ([image["text"] for image in images], state["x_calls"]) == ([f"{i}枚目" for i in range(4)], 3)
    assert all("残りの1枚" in page.text and "AI による画像の読み取り" in page.text for page in pages(state["report"]))


def test_a_cap_in_a_notice_is_not_contradicted_by_the_count():
    notice = post_at("2026-12-23 20:00", "明日のご案内", username="demo_island", image_text="12/24 抽選の上限 500名")
    kit = HallToolkit.demo(services=SimulatedServices([notice, COUNT]))
    model = Scripted(f"画像の読み取りでは、抽選の上限は500名です（[告知]({notice.url})）。")
    [claims] = each_hall(create_report_graph(model, kit).invoke(DAY | {"halls": ["island"]}), "claims")
    assert [claim["verdict"] for claim in claims] == ["secondhand"]


def test_very_long_posts_are_shortened_for_the_model_and_whole_in_the_report(upstream):
    upstream.has_posts(*flood(f"アイランド秋葉原 新台 {'あ' * 20_000}", 20))
    model = Scripted("要約です。")
    state = create_report_graph(model).invoke(DAY | {"halls": ["island"]})
    [([_, request], _)] = model.asked
    assert (len(request.text) <= 200_000, min(map(len, texts(state)[0])) > 20_000) == (True, True)


def test_before_the_draw_its_count_is_no_gap():
    with time_machine.travel(NOON.replace(day=24, hour=8).timestamp(), tick=False):
        state = graph().invoke({})
    assert (state["report"]["complete"], texts(state)[0][0], state["x_calls"]) == (True, NOTICE.text, 3)
    assert all("抽選前" in page.text and "〜12/24（木）08:00" in page.text for page in pages(state["report"]))


def test_the_trend_comes_from_the_history():
    graph().invoke(DAY)
    trend = graph().invoke({"halls": ["island"]})["report"]["trend"]
    assert (trend[0]["date"], [row["count"] for row in trend]) == ("2026-12-12", [*[None] * 12, 386, None])


def test_sync_and_async_give_the_same_report():
    def run(how):
        return how(graph(state_url="sqlite://", grok_cache_seconds=0))

    graph(state_url="sqlite://").invoke(DAY)  # both then find the counts in the history
    assert run(lambda each: asyncio.run(each.ainvoke(DAY))) == run(lambda each: each.invoke(DAY))


@pytest.mark.parametrize(("mode", "summary"), [("mark", "683人〔未確認〕"), (None, "386人で")])
def test_a_summary_is_checked_and_by_default_repaired(mode, summary):
    wrong, right = (f"抽選は{count}人でした（[出典]({COUNT.url})）。https://evil.example" for count in (683, 386))
    model = Scripted(lambda messages: right if len(messages) > 2 else wrong)
    state = create_report_graph(model, HallToolkit(Settings(claim_check=mode))).invoke(DAY | {"halls": ["island"]})
    for page in pages(state["report"]):
        assert all(part in page.text for part in (summary, MARK, f"1件中{int(not mode)}件が投稿と一致"))


def test_another_halls_number_in_the_same_post_is_no_match(upstream):
    upstream.has_posts(both := post_at("2026-12-24 12:00", "新台はアイランド秋葉原が8台、エスパス秋葉原が12台"))
    state = graph(f"新台は12台です（[出典]({both.url})）。", claim_check="mark").invoke(DAY)
    assert ["〔未確認〕" in summary for summary in each_hall(state, "summary")[:2]] == [True, False]


def test_a_scope_limits_its_halls_and_calls_and_the_facts_give_way_first(upstream):
    with run_scope(selected_halls=["espasu"], x_limit=2, grok_limit=0) as run:
        state = graph().invoke(DAY)
    assert (texts(state), run.x_calls, upstream.count("grok")) == ([[VISIT.text]], 2, 0)
    assert (each_hall(state, "missing"), state["report"]["complete"]) == ([["予定・結果の読み取り"]], False)


def test_with_one_call_it_is_the_counts():
    state = graph(x_call_limit=1).invoke(DAY)
    assert (state["x_calls"], state["report"]["draws"][0]["count"], texts(state)[0]) == (1, 386, [COUNT.text])
    assert (each_hall(state, "extent"), "HALL_X_CALL_LIMIT" in state["html"]) == (["failed"] * 3, True)


@pytest.mark.parametrize("failure", ["outage", "rate_limit", "bad_key"])
@pytest.mark.parametrize(("service", "gap"), [("x", "X 検索"), ("grok", "Grok: "), ("gemini", "要約")])
def test_a_failed_source_is_a_gap_in_a_writers_words(service, gap, failure, upstream):
    upstream.services.fail(service, failure, times=100)
    report = create_report_graph().invoke(DAY | {"halls": ["island"]})["report"]
    assert (report["complete"], any(gap in each for each in report["gaps"])) == (False, True)
    assert all("ください" in each and not re.search("[a-z]_[a-z]|[{}]|回答して", each) for each in report["gaps"])
    for page in pages(report):
        assert (gap in page.text, "386人" in page.text, SAYS_NO_POSTS in page.text) == (True, True, False)


def test_a_cut_off_answer_from_grok_leaves_the_report_incomplete(upstream):
    upstream.script("grok", grok_answer("途中", COUNT.url, status="incomplete"))
    assert graph().invoke(DAY)["report"]["complete"] is False


def test_an_answer_for_which_grok_never_searched_is_a_gap_and_not_shown(upstream):
    answer = grok_answer("たぶん盛況でした。")
    upstream.script("grok", answer | {"output": answer["output"][1:]})
    state = graph().invoke(DAY)
    assert (state["report"]["grok"], state["report"]["complete"], "盛況" in state["html"]) == (None, False, False)


def test_what_grok_took_from_a_muted_account_is_left_out(upstream):
    muted = hall_file('[mute]\naccounts = ["demo_spam"]')
    upstream.has_posts(COUNT, spam := post_at("2026-12-24 13:00", "激アツ", username="demo_spam"))
    unnamed = f"https://x.com/i/status/{spam.id}"
    text = f"激アツ[[1]]({unnamed})で、寒い[[2]]({COUNT.url})です。抽選は386人です。[[1]]({unnamed})[[2]]({COUNT.url})"
    upstream.script("grok", grok_answer(text, unnamed, COUNT.url))
    report = graph(halls_file=muted).invoke(DAY)["report"]
    assert report["grok"]["summary"] == f"抽選は386人です。[[2]]({COUNT.url})"
    assert spam.id not in str(report)


@pytest.mark.parametrize("fate", ["deleted", "edited"])
def test_a_source_that_is_gone_or_edited_is_not_cited(fate, upstream):
    other = post_at("2026-12-24 09:50", "アイランド秋葉原、抽選386人。寒い", username="demo_other")
    edits = [post_at("2026-12-24 09:45", "書き直しました", edit_of=COUNT), COUNT] if fate == "edited" else []
    rows = []
    for posts in ([COUNT, other], [other, *edits], []):
        upstream.has_posts(*posts)
        state = graph(grok_cache_seconds=0).invoke(DAY)
        rows.append((state["report"]["draws"][0]["status"], COUNT.id in state["draft"], "386" in state["draft"]))
    assert rows[:2] == [("agreed", True, True), ("single", False, True)]
    assert rows[2][1:] == (False, False)


def test_a_post_that_was_muted_after_it_was_stored_is_not_cited(upstream):
    other = post_at("2026-12-24 09:50", "アイランド秋葉原、抽選386人。寒い", username="demo_other")
    upstream.has_posts(COUNT, other, plan := plan_for(24))
    assert graph().invoke(DAY)["report"]["draws"][0]["final"]
    muted = hall_file(f'[mute]\naccounts = ["{COUNT.username}"]')
    state = graph(halls_file=muted, grok_cache_seconds=0).invoke(DAY)
    assert [each.id in state["draft"] for each in (COUNT, plan, other)] == [False, False, True]
    assert state["report"]["draws"][0]["status"] == "single"


def test_a_fact_is_no_longer_official_once_the_halls_post_is_gone(upstream):
    players, officials = plan_for(24), plan_for(24, posted="2026-12-21 20:00", username="akiba_island")
    marks = []
    for posts in ([players, officials], [players]):
        upstream.has_posts(*posts)
        marks += [fact["official"] for fact in graph().invoke(DAY)["report"]["facts"]]
    assert marks == [True, False]


def test_a_day_whose_posts_were_too_old_to_read_for_facts_says_so():
    days = ("2026-12-01", "2026-12-24")
    gaps = [graph(x_archive=True).invoke({"date": day, "halls": ["espasu"]})["report"]["gaps"] for day in days]
    assert ["予定・結果の読み取り" in str(each) for each in gaps] == [True, False]


def plan_for(day, status="announced", posted="2026-12-20 20:00", **fields):
    words = f"12/{day}は架空太郎さんが来店" + ("予定でしたが中止です" if status == "cancelled" else "")
    fact = PlantedFact("island", date(2026, 12, day), "visit", status, "架空太郎", date_words=f"12/{day}")
    return post_at(posted, f"アイランド秋葉原 {words}", facts=(fact,), **fields)


def test_a_plan_announced_days_before_is_in_every_form_until_its_post_is_deleted(upstream):
    upstream.has_posts(COUNT, plan := plan_for(24), plan_for(26))
    report = graph().invoke(DAY)["report"]
    assert [(fact["date"], fact["name"]) for fact in report["facts"]] == [("2026-12-24", "架空太郎")]
    assert all("架空太郎" in page.text and plan.id in str(page.links) for page in (*pages(report), *drafts(report)))
    upstream.has_posts(COUNT)
    assert graph().invoke(DAY)["report"]["facts"] == []


def test_a_cancelled_plan_says_so(upstream):
    upstream.has_posts(plan_for(24), plan_for(24, "cancelled", "2026-12-21 20:00"))
    report = graph().invoke(DAY)["report"]
    assert [fact["status"] for fact in report["facts"]] == ["cancelled"]
    assert all("中止" in page.text for page in drafts(report))


def test_a_preview_has_the_plans_and_asks_for_no_draw_and_no_grok(upstream):
    upstream.has_posts(COUNT, plan := plan_for(28))
    state = graph().invoke({"date": "2026-12-28"})
    assert (state["x_calls"], upstream.count("grok"), state["report"]["complete"]) == (2, 0, True)
    assert f"https://twitter.com/demo_user/status/{plan.id}" in state["draft"].splitlines()
    for page in (*pages(state["report"]), *drafts(state["report"])):
        assert ("架空太郎" in page.text, page.text.count("予定がないという意味ではありません")) == (True, 2)


def test_a_preview_whose_reading_failed_does_not_say_that_no_plan_was_found(upstream):
    upstream.has_posts(plan_for(28))
    graph().invoke({"date": "2026-12-28"})
    upstream.services.fail("x", "outage", times=100)
    with time_machine.travel(NOON.replace(hour=15).timestamp(), tick=False):
        draft = graph().invoke({"date": "2026-12-28"})["draft"]
    assert (draft.count("調べきれていません"), "見つかっていません" in draft) == (2, False)


def test_a_spent_daily_budget_counts_as_no_answer_from_x():
    reports = [graph(daily_budget_usd=usd).invoke(DAY)["report"] for usd in (10, 0.01)]
    assert [report["x_was_down"] for report in reports] == [False, True]


def test_it_fails_only_when_every_source_did(upstream, request):
    upstream.has_posts()
    upstream.services.fail("grok", "outage")
    assert graph().invoke(DAY)["markdown"].count(SAYS_NO_POSTS) == 3
    request.getfixturevalue("no_keys")
    state = graph().invoke({})
    assert (state["markdown"], state["error"]["code"]) == (None, "x_bearer_missing")


def test_a_thread_used_again_starts_from_the_defaults():
    reports = create_report_graph(Scripted("要約"), checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    reports.invoke(DAY | {"halls": ["espasu"]}, thread)
    report = reports.invoke({}, thread)["report"]
    assert (report["date"], len(report["halls"])) == ("2026-12-25", 3)
    assert reports.invoke({"date": "2027-01-09"}, thread)["error"]["code"] == "invalid_arguments"


def test_a_thread_stopped_in_one_call_resumes_without_repeating_another(monkeypatch):
    reports = create_report_graph(Scripted("要約"), checkpointer=InMemorySaver())
    thread, call, made = {"configurable": {"thread_id": "1"}}, Pipeline.acall, []

    async def stopping_once(pipeline, tool, *request):
        made.append(name := getattr(tool, "name", tool))
        if name == POST_SEARCH and made.count(name) == 1:
            raise ConnectionAbortedError
        return await call(pipeline, tool, *request)

    monkeypatch.setattr(Pipeline, "acall", stopping_once)
    with pytest.raises(ConnectionAbortedError):
        reports.invoke(DAY, thread)
    state = reports.invoke(None, thread)
    assert (len(made), made.count(POST_SEARCH), state["x_calls"], state["report"]["complete"]) == (5, 2, 3, True)


def test_a_photo_is_read_once_for_the_facts_and_the_page_and_the_days_own_first():
    def photo(at, text):
        return post_at(at, text, username="demo_island", image_text=f"{at} の画像")

    others = [photo(f"2026-12-23 18:0{i}", f"本日もありがとうございました {i}") for i in range(4)]
    services = SimulatedServices([*others, photo("2026-12-23 21:00", "明日のご案内")])
    [images, *_] = each_hall(create_report_graph(toolkit=HallToolkit.demo(services=services)).invoke(DAY), "images")
    downloads = [request.url.path for request in services.requests if request.url.path.startswith("/media/")]
    assert (images[0]["text"], len(images)) == ("2026-12-23 21:00 の画像", 4)
    assert len(downloads) == len(set(downloads)) == 5


def test_last_nights_visit_is_not_this_days(upstream):
    upstream.has_posts(visit := post_at("2026-12-23 19:00", "本日はアイランド秋葉原に架空太郎さんが来店しました"))
    state = graph(f"架空太郎さんが来店したとの投稿があります（[投稿]({visit.url})）。").invoke(DAY)
    assert "〔未確認〕" in each_hall(state, "summary")[0]


def test_a_thread_stopped_before_its_summary_does_not_read_its_photos_again():
    notice = post_at("2026-12-23 20:00", "明日のご案内", username="demo_island", image_text="周年祭")
    kit, model = HallToolkit.demo(services=SimulatedServices([notice])), Scripted("要約")
    reports, thread = create_report_graph(model, kit, InMemorySaver()), {"configurable": {"thread_id": "1"}}
    reports.invoke(DAY, thread, interrupt_before=["write"])
    assert [image["text"] for image in reports.get_state(thread).values["readings"]["island"]["images"]] == ["周年祭"]
    assert [next(iter(step)) for step in reports.stream(None, thread, stream_mode="updates")] == ["write", "render"]
    assert "周年祭" in model.asked[0][0][-1].text


def test_a_failed_review_is_a_gap_that_the_draft_names(upstream):
    upstream.has_posts(COUNT)
    kit = HallToolkit(reading_model=Scripted("JSON ではない返事"))
    state = create_report_graph(Scripted("朝から賑わいました。"), kit).invoke(DAY | {"halls": ["island"]})
    assert each_hall(state, "review") == [{"supported": 0, "marked": 0, "unchecked": 1}]
    assert (state["report"]["complete"], "文の点検" in state["draft"].partition("| 店舗")[0]) == (False, True)
