import asyncio
import re
from pathlib import Path

import pytest
import time_machine
from langgraph.checkpoint.memory import InMemorySaver

from hall_toolkit import create_report_graph, run_scope
from hall_toolkit.evidence.link_check import MARK
from tests.support.models import Scripted
from tests.support.programs import browse
from tests.support.tools import NOON, Tools, post_at
from tests.support.viewer import Page, rendered

HOSTILE = (
    '<script>document.title="pwned"</script><img src=x onerror=alert(1)>\n# 見出し [a](https://evil.example) **b**'
)
POSTS = [
    post_at("2026-12-23 16:59", "アイランド秋葉原 早すぎる投稿"),
    post_at("2026-12-23 17:00", "アイランド秋葉原 前夜の投稿"),
    post_at("2026-12-24 09:10", "アイランド秋葉原の並びは80人"),
    post_at("2026-12-24 09:40", f"アイランド秋葉原 {HOSTILE} {'a' * 300}", display_name=HOSTILE, image_alt=HOSTILE),
    post_at("2026-12-24 20:00", "架空の告知", username="akiba_island"),
    post_at("2026-12-24 09:30", "秋葉原エスパスの抽選は200人"),
    post_at("2026-12-25 00:00", "アイランド秋葉原 遅すぎる投稿"),
]
DAY = {"date": "2026-12-24"}


@pytest.fixture(autouse=True)
def _the_day_after(upstream):
    upstream.has_posts(*POSTS)
    with time_machine.travel(NOON.timestamp(), tick=False):
        yield


def graph(summary="要約です。", **settings):
    return create_report_graph(Scripted(summary), Tools(extended=True, **settings).kit)


def texts(state):
    return [[post["text"] for post in section["posts"]] for section in state["report"]["halls"]]


def test_it_covers_the_day_and_the_evening_before_with_official_posts_first(upstream):
    state = graph().invoke(DAY)
    assert texts(state) == [[POSTS[i].text for i in (4, 1, 2, 3)], [POSTS[5].text], []]
    assert (state["x_calls"], state["grok_calls"], state["cost_usd"]) == (3, 1, Tools().spent())
    for part in (
        "12/23（水）17:00",
        "| 12/24 9時台 | 2 | 1 | 0 |",
        "二次情報",
        "取得できた投稿だけ",
        f"{state['cost_usd']:.3f}",
    ):
        assert part in state["markdown"]


def test_sync_and_async_give_the_same_report():
    assert asyncio.run(graph(grok_cache_seconds=0).ainvoke(DAY)) == graph(grok_cache_seconds=0).invoke(DAY)


def test_the_model_can_neither_forge_a_post_nor_a_link():
    forged = f"[根拠]({POSTS[2].url}) https://evil.example/m\n\n> 偽の引用\n\n## 偽の見出し\n\n```"
    state = graph(forged).invoke(DAY | {"halls": ["island"]})
    for page in (rendered(state["markdown"]), Page(state["html"])):
        assert (MARK in page.text, "evil.example/m" in page.text) == (True, False)
        assert "## 偽の見出し" in page.text
    assert rendered(state["markdown"]).tags.count("blockquote") == 4
    assert f"[根拠]({POSTS[2].url})" in state["markdown"]


def test_posts_stay_text_in_both_forms():
    state = graph().invoke(DAY)
    for page in (rendered(state["markdown"]), Page(state["html"])):
        assert HOSTILE in page.text
        assert ("script" in page.tags, "onerror" in page.attributes, page.tags.count("h1")) == (False, False, 1)
        assert not any("evil" in url for url in page.links)
        assert len(page.images) == 1


def test_with_more_halls_than_calls_searches_are_combined(upstream):
    state = graph(x_call_limit=1).invoke(DAY)
    assert (upstream.count("x"), list(map(len, texts(state)))) == (1, [4, 1, 0])
    assert "まとめて検索" in state["markdown"]


def test_a_scope_limits_its_halls_and_calls(upstream):
    with run_scope(selected_halls=["espasu"], grok_limit=0) as run:
        state = graph().invoke(DAY)
    assert (texts(state), run.x_calls, upstream.count("grok")) == ([[POSTS[5].text]], 1, 0)


@pytest.mark.parametrize(("service", "gap"), [("x", "X 検索"), ("grok", "Grok: "), ("gemini", "要約: ")])
def test_a_failed_source_is_a_stated_gap(service, gap, upstream):
    upstream.services.fail(service, "outage", times=9 if service == "gemini" else 3)
    state = create_report_graph().invoke(DAY)
    assert any(each.startswith(gap) for each in state["report"]["gaps"])
    assert all(gap in state[form] and "並びは80人" in state[form] for form in ("markdown", "html"))


def test_with_no_evidence_at_all_it_fails(no_keys):
    state = graph().invoke(DAY)
    assert (state["markdown"], state["error"]["code"]) == (None, "x_bearer_missing")


def test_a_thread_used_again_starts_from_the_defaults():
    reports, thread = (
        create_report_graph(Scripted("要約"), checkpointer=InMemorySaver()),
        {"configurable": {"thread_id": "1"}},
    )
    reports.invoke(DAY | {"halls": ["espasu"]}, thread)
    report = reports.invoke({}, thread)["report"]
    assert (report["date"], len(report["halls"])) == ("2026-12-25", 3)
    assert reports.invoke({"date": "2026-12-26"}, thread)["error"]["code"] == "invalid_arguments"


PROBE = """<iframe id="page" src="report.html" width="360" height="800" style="border:0"></iframe><pre id="out"></pre>
<script>page.onload = () => {
  const d = page.contentDocument, post = d.querySelector(".post");
  out.textContent = ["probe", d.title.includes("pwned"), d.scripts.length, d.querySelectorAll(".post").length,
    d.documentElement.scrollWidth <= 360, page.contentWindow.getComputedStyle(post).borderRadius,
    d.querySelector("svg").getBoundingClientRect().height > 100].join(";");
}</script>"""


def test_the_page_is_styled_inert_and_fits_a_phone_in_chromium(chromium):
    Path("report.html").write_text(graph().invoke(DAY)["html"], "utf-8")
    Path("probe.html").write_text(PROBE)
    dom = browse(chromium, Path("probe.html").absolute().as_uri(), "--allow-file-access-from-files", "--dump-dom")
    assert re.search(">(probe;.*?)<", dom)[1] == "probe;false;0;5;true;8px;true"
