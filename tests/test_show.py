import json
import re
from datetime import timedelta
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage

from hall_toolkit import HallToolkit, Settings, check_answer, create_report_graph, show
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.tool_names import DRAWS, GROK, IMAGES
from hall_toolkit.display.draw_charts import draws_page
from hall_toolkit.draws.notes import OUT_OF_SEARCHES, SINGLE
from tests.support.models import Scripted, fetch, question
from tests.support.programs import browse
from tests.support.reports import fact
from tests.support.tools import FETCH, Tools, grok_answer, x_page
from tests.support.viewer import Page

HOSTILE = '"><script>document.body.remove()</script><img src=x onerror=document.body.remove()>'
PHOTO = "https://media.example.com/a.jpg"


@pytest.fixture
def posts(upstream):
    media = [{"media_key": "m", "type": "photo", "url": PHOTO, "alt_text": HOSTILE}]
    includes = {"media": media, "users": [{"id": "7", "username": "demo_user", "name": HOSTILE}]}
    upstream.script("x", x_page({"text": HOSTILE, "attachments": {"media_keys": ["m"]}}, includes=includes))
    return Tools(extended=True).fetch()


def test_every_form_of_a_result_gives_the_same_escaped_cards(posts):
    forms = [posts.text, posts.envelope, posts.data, json.dumps(posts.data), ToolMessage(posts.text, tool_call_id="1")]
    [html] = {show(form)._repr_html_() for form in forms}
    page = Page(html)
    assert all(part in page.text for part in (HOSTILE, "12/25（金）09:30", "第三者"))
    assert (page.images, page.links) == ([PHOTO], ["https://x.com/demo_user/status/101"])


def test_the_cards_are_inert_in_chromium(posts, chromium):
    Path("cards.html").write_text(f"<meta charset=utf-8>{show(posts.text).html}", "utf-8")
    page = Page(browse(chromium, Path("cards.html").absolute().as_uri(), "--dump-dom"))
    assert (page.tags.count("article"), "script" in page.tags, page.text.count(HOSTILE)) == (1, False, 2)


def test_groks_summary_links_only_to_its_citations(upstream):
    cited = "https://x.com/i/status/5"
    upstream.script("grok", grok_answer(f"{HOSTILE} [[1]]({cited}) ![a](https://evil.example/a.png)", cited))
    page = Page(show(Tools().grok().text).html)
    assert (set(page.links), page.images, "script" in page.tags, "二次情報" in page.text) == ({cited}, [], False, True)


def test_a_link_that_is_not_a_post_is_never_hidden_under_a_label(posts):
    stranger = "https://spam.example/a"
    posts.data["posts"][0]["links"] = [stranger]
    answer = f"[公式サイト]({stranger})"
    messages = [ToolMessage(json.dumps(posts.data), name=FETCH, tool_call_id="1"), ("ai", answer)]
    for result in (
        {"messages": messages},
        {"messages": messages, "claims": [], "sources": [], "removed_links": []},
        check_answer(answer, [posts.data]),
        {"summary": answer, "citations": [stranger]},
    ):
        assert set(re.findall(f'href="{stranger}"[^>]*>(.*?)<', show(result).html)) == {stranger}


def test_facts_are_drawn_by_day():
    result = {"source": "x_hall_facts", "facts": [fact(HOSTILE)], "searched": [], "cautions": []}
    page = Page(show(result).html)
    assert (HOSTILE in page.text, "12/25（金）" in page.text, "script" in page.tags) == (True, True, False)


def test_someone_elses_agent_state_has_its_links_checked():
    state = create_agent(Scripted([fetch()], "https://evil.example"), HallToolkit().get_tools()).invoke(question())
    page = Page(show(state).html)
    assert ("evil" in page.text, "article" in page.tags) == (False, True)


def test_errors_and_reports_are_drawn_and_other_things_are_refused():
    assert "対象外" in show(Tools().fetch(halls="uno").text).html
    state = create_report_graph(toolkit=HallToolkit.demo()).invoke({"date": str(now_jst().date() - timedelta(days=1))})
    page = Page(show(state).html)
    assert ("iframe" in page.tags, "table" in page.tags, show(state["report"]) == show(state)) == (False, True, True)
    assert [url for url in page.links if not url.startswith("https://x.com/")] == []
    with pytest.raises(TypeError, match="int"):
        show(1)


def draw_row(day, status="agreed", count=1480, qualifier="exact", hall="island"):
    source = {"url": f"https://x.com/i/status/{day}", "posted_at_jst": f"2026-12-{day:02}T09:40:00+09:00"}
    sources = [source | {"count": count, "qualifier": qualifier, "text": f"抽選{count}人 {HOSTILE}"}] if count else []
    names = {"date": f"2026-12-{day:02}", "hall": hall, "hall_name": f"架空の{hall}"}
    return names | {
        "status": status,
        "count": count,
        "qualifier": count and qualifier,
        "sources": sources,
        "note": None,
        "final": True,
        "day_type": "平日",
        "usual": None,
    }


def draw_result(*rows):
    period = {"date_from": rows[0]["date"], "date_to": rows[-1]["date"]}
    return {"source": "x_draw_counts", **period, "days": list(rows), "groups": None, "cautions": [], "cost_usd": 0}


def test_a_day_with_no_count_has_no_bar_and_a_count_leads_to_its_words():
    gaps = [draw_row(day, status, None) for day, status in enumerate(("not_found", "disputed", "not_searched"), 2)]
    result = draw_result(draw_row(1), *gaps, draw_row(5, "single", 740, "at_least"))
    for html in (show(result).html, draws_page(result)):
        chart = ElementTree.fromstring(re.search("(?s)<svg.*</svg>", html)[0])
        _, *bars = [float(each.get("height")) for each in chart.findall(".//{*}rect")]
        labels = [each.text for each in chart.findall(".//{*}text")]
        assert ([bar / bars[0] for bar in bars], {"1480", "×", "?", "·", "740+"} <= set(labels)) == ([1, 0.5], True)
        page = Page(html)
        assert all(part in page.text for part in ("抽選人数の推移", "1,480人", "740人以上", f"抽選740人 {HOSTILE}"))
        assert (set(page.links), page.images) == ({"https://x.com/i/status/1", "https://x.com/i/status/5"}, [])


def test_a_reading_is_labelled_beside_its_image_and_a_video_as_a_video(posts):
    result = posts.data | {"images": [{"url": PHOTO, "text": f"周年 {HOSTILE}", "note": None}]}
    result["posts"][0] |= {"links": ["https://spam.example/a"]}
    result["posts"][0]["media"].append({"type": "video", "url": f"{PHOTO}?v", "alt_text": ""})
    html = show(result).html
    photo, video = (Page(each).text for each in re.findall("(?s)<figure>.*?</figure>", html))
    assert ("AI による" in photo, f"周年 {HOSTILE}" in photo, "動画" in photo, "動画" in video) == (
        True,
        True,
        False,
        True,
    )
    assert ("https://spam.example/a" in Page(html).text, len(Page(html).links)) == (True, 1)


def test_claims_are_counted_and_each_leads_to_its_post(posts):
    url = posts["posts"][0]["url"]
    claim = {"text": "386人", "kind": "number", "verdict": "matched", "source": url, "reason": "投稿にあります。"}
    claims = [claim, claim | {"text": "683人", "verdict": "unsupported", "reason": "投稿では386人です。"}]
    messages = [ToolMessage(posts.text, name=FETCH, tool_call_id="1"), ("ai", "[当サイト](https://ours.example/a)")]
    html = show({"messages": messages, "claims": claims, "sources": [url], "removed_links": []}).html
    listed = Page(re.search('(?s)<div class="claims">.*?</div>', html)[0])
    assert all(part in listed.text for part in ("2件中1件が投稿と一致", "未確認 1件", "投稿では386人です。", HOSTILE))
    assert (listed.links, "https://ours.example/a" in Page(html).links) == ([url, url], True)


@pytest.mark.parametrize("control", ["\u202e", "\u2067", "\u200f", "&#x202e;"])
def test_direction_controls_do_nothing(control, upstream):
    upstream.script("x", x_page({"text": f"抽選は{unescape(control)}021人"}))
    upstream.script("grok", grok_answer(f"抽選は{control}021人"))
    for result in (Tools().fetch(), Tools().grok()):
        text = Page(show(result.text).html).text
        assert ("021人" in text, unescape(control) in text) == (True, False)


DARK_THEME = """<style>
body { background: #111; color: #eee }
.jp-RenderedHTMLCommon :is(table, code, pre, blockquote) { color: #eee; background: #222 }
.jp-RenderedHTMLCommon a:link { color: #9cf }
.jp-RenderedHTMLCommon tbody tr:nth-child(odd) { background: #222 }
</style>"""
COLOURS = """<script>document.title = [...document.querySelectorAll(".hall :is(table, tr, td, a, code, blockquote)")]
  .map(each => getComputedStyle(each)).map(style => style.color + "/" + style.backgroundColor).join(";")</script>"""


def test_a_dark_theme_leaves_the_cards_dark_on_light(upstream, chromium):
    cited = "https://x.com/i/status/5"
    upstream.script("grok", grok_answer(f"| 店 |\n|---|\n| [`a`]({cited}) |\n\n> 引用", cited))
    cards = f'<div class="jp-RenderedHTMLCommon">{show(Tools().grok().text).html}</div>'
    Path("dark.html").write_text(f"<meta charset=utf-8>{DARK_THEME}{cards}{COLOURS}", "utf-8")
    title = re.search("<title>(.*?)<", browse(chromium, Path("dark.html").absolute().as_uri(), "--dump-dom"))[1]
    assert set(title.split(";")) == {f"rgb({ink})/rgba(0, 0, 0, 0)" for ink in ("31, 41, 51", "11, 92, 173")}


def test_cautions_are_in_a_readers_words():
    tools = {tool.name: tool for tool in HallToolkit.demo(Settings(extended=True)).get_tools()}
    today = now_jst().date()
    draws = json.loads(tools[DRAWS].invoke({"date_from": str(today - timedelta(days=9)), "date_to": str(today)}))
    draws["cautions"] += [SINGLE, OUT_OF_SEARCHES]
    grok, missing = tools[GROK].invoke({"question": "並びは？"}), {"posts": ["2136243019576246272"]}
    views = [draws_page(draws), *(show(each).html for each in (draws, grok, tools[IMAGES].invoke(missing)))]
    notes = [Page(re.search('(?s)<ul class="notes">.*?</ul>', view)[0]).text for view in views]
    assert all("未調査の日は、投稿がなかったという意味ではありません。" in each for each in notes[:2])
    assert not re.search("[a-z]{4}|従わない|呼び出して", "".join(notes))
