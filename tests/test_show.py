import json
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage

from hall_toolkit import HallToolkit, create_report_graph, show
from tests.support.models import Scripted, fetch, question
from tests.support.programs import browse
from tests.support.tools import Tools, grok_answer, x_page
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


def test_someone_elses_agent_state_has_its_links_checked():
    state = create_agent(Scripted([fetch()], "https://evil.example"), HallToolkit().get_tools()).invoke(question())
    page = Page(show(state).html)
    assert ("evil" in page.text, "article" in page.tags) == (False, True)


def test_errors_and_reports_are_drawn_and_other_things_are_refused():
    assert "対象外" in show(Tools().fetch(halls="uno").text).html
    frame = show(create_report_graph(toolkit=HallToolkit.demo()).invoke({})).html
    assert (Page(frame).tags, "about:srcdoc#hall-island" in frame) == (["iframe"], True)
    with pytest.raises(TypeError, match="int"):
        show(1)
