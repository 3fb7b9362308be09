import re

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

from hall_toolkit import create_hall_agent
from hall_toolkit.checks.link_check import MARK, SuppliedLinks, check_links
from tests.support.models import Scripted, answer, fetch, grok, question
from tests.support.tools import Tools, grok_answer, x_page
from tests.support.viewer import rendered

POST = "https://x.com/demo_user/status/101"
PHOTO = "https://media.example.com/a.jpg?format=jpg&name=large"
LINK = "https://example.com/wiki/A_(b)"
CITED = "https://x.com/i/status/555"
FORGED = [
    "https://evil.example/a",
    "詳細はhttps://evil.example/aをご覧ください。",
    "[公式](https://evil.example/a)",
    '[公式](<https://evil.example/a> "題")',
    "![図](https://evil.example/a.png?key=1)",
    "[公式][1]\n\n[1]: https://evil.example/a",
    "> [1]:\n> https://evil.example/a\n\n![1]",
    "<https://evil.example/a>",
    '<a href="https://evil.example/a">公式</a>',
    "<img src=//evil.example/a.png>",
    '<div style="background:url(https://evil.example/a)">',
    '<iframe\nsrc="https://evil.example/a"></iframe>',
    "[公式](//evil.example/a)",
    "[公式](javascript:fetch('evil'))",
    "[公式](https&#58;//evil&#46;example/a)",
    "www.evil.example/a",
    "evil.com",
    "EVIL.MUSEUM",
    "evil.zip/a",
    "evil\\.com",
    "[12/25](/evil)",
    "```\n![a][r]\n\n[r]: https&#58;&#47;&#47;evil&#46;example\n```",
    "mailto:a@evil.example",
    "HTTPS://EVIL.EXAMPLE/a",
    "https://x.com.evil.example/demo_user/status/101",
    "https://x.com@evil.example/demo_user/status/101",
    f"https://evil.example/?next={POST}",
    f"[![図](https://evil.example/a.png)]({POST})",
    f"[https://evil.example/a]({POST})",
    f"{LINK}?evil=1",
    "https://x.com/evil/status/102",
]


@pytest.fixture
def graph_saying(upstream):
    def build(text):
        item = {"text": "見て https://planted.example/a", "attachments": {"media_keys": ["m"]}}
        item["entities"] = {"urls": [{"expanded_url": LINK}]}
        upstream.script("x", x_page(item, includes={"media": [{"media_key": "m", "type": "photo", "url": PHOTO}]}))
        upstream.script("grok", grok_answer("https://unbacked.example/a", CITED))
        calls = [fetch(query='"https://echoed.example/a"'), grok("https://echoed.example/b")]
        return create_hall_agent(Scripted(calls, text), Tools(extended=True, claim_check="off").kit)

    return build


@pytest.mark.parametrize("text", FORGED)
def test_a_link_that_nobody_supplied_is_replaced_by_a_mark(text, graph_saying):
    state = graph_saying(f"前置き\n\n{text}\n\n結び").invoke(question())
    page = rendered(answer(state))
    assert "evil" not in answer(state).lower()
    assert (set(page.links) - {POST}, page.images) == (set(), [])
    assert all(part in page.text for part in ("前置き", MARK, "結び"))
    assert state["removed_links"]


@pytest.mark.parametrize("url", ["planted.example/a", "unbacked.example/a", "echoed.example/a", "echoed.example/b"])
def test_post_text_summaries_and_echoed_arguments_supply_nothing(url, graph_saying):
    assert answer(graph_saying(f"https://{url}").invoke(question())) == MARK


@pytest.mark.parametrize(
    ("text", "links", "sources"),
    [
        (f"抽選は100人（{POST}）でした。", [POST], [POST]),
        (f"出典{POST}と{CITED}を参照。", [POST, CITED], [POST, CITED]),
        (f"[@demo_user]({POST})、[[1]]({CITED})", [POST, CITED], [POST, CITED]),
        ("[投稿](https://twitter.com/wrong_name/status/101?s=20)", [POST], [POST]),
        (f"[投稿][a]\n\n[a]: {POST}", [POST], [POST]),
        (f'<a href="{POST}" onclick="x()">投稿</a>', [POST], [POST]),
        (f"| 出典 |\n|---|\n| **<{POST}>** |", [POST], [POST]),
        (f"[記事]({LINK})", [LINK], []),
        (f"![投稿]({POST})", [POST], [POST]),
    ],
)
def test_real_links_survive(text, links, sources, graph_saying):
    state = graph_saying(text).invoke(question())
    page = rendered(answer(state))
    assert (page.links, page.images, state["sources"], state["removed_links"]) == (links, [], sources, [])


def test_only_media_is_shown_as_an_image(graph_saying):
    page = rendered(answer(graph_saying(f"![告知]({PHOTO}) ![記事]({LINK})").invoke(question())))
    assert (page.images, page.links) == ([PHOTO], [LINK])


@pytest.mark.parametrize(
    "text", ["Re:ゼロは9:30から、機械割97.5%、ver.2。", "1.AT中は [注] 3 < 5 です。", "@demo_user **太字**", "AT//CZ"]
)
def test_ordinary_text_is_left_alone(text, graph_saying):
    assert answer(graph_saying(text).invoke(question())) == text


@pytest.mark.parametrize(
    "text",
    [
        "目視です[注]\n\n[注]: 説明",
        "Dr.STONE/北斗",
        "Ver.EX、BB.RB",
        "Ver.ZERO と 沖ドキ.GOLD",
        "[12/25](金)",
        "<Re:ゼロ>",
    ],
)
def test_text_that_names_no_address_shows_as_written(text):
    checked = check_links(text, SuppliedLinks())
    page = rendered(checked.text)
    assert (page.text.split(), page.links, checked.removed_links) == (text.split(), [], [])


def test_the_callers_escapes_stay_when_a_hidden_link_goes():
    checked = check_links("\\# 見出し evil&#46;com\n\n[# 見出し](//evil.example)", SuppliedLinks())
    assert checked.text == f"\\# 見出し {MARK}\n\n\\# 見出し{MARK}"


@pytest.mark.parametrize("text", [LINK, f"[記事]({LINK})", f"![記事]({LINK})", f"`{LINK}`", f"<{LINK}>"])
def test_a_strangers_link_can_be_shown_as_text(text):
    supplied = SuppliedLinks(strangers_as_text=True)
    supplied.add_result({"posts": [{"url": POST, "links": [LINK]}]})
    page = rendered(check_links(text, supplied).text)
    assert (LINK in page.text, page.links, page.images) == (True, [], [])


def test_the_user_and_extra_tools_supply_links_for_the_whole_thread():
    def notes() -> str:
        """Reads the writer's notes."""
        return "メモ: https://notes.example/1"

    urls = ["https://mine.example/a", "https://notes.example/1"]
    model = Scripted([("notes", {})], " ".join([*urls, "https://evil.example"]))
    graph = create_hall_agent(model, None, InMemorySaver(), [notes], evidence_tools=["notes"])
    thread = {"configurable": {"thread_id": "1"}}
    assert rendered(answer(graph.invoke(question("https://mine.example/aを見て"), thread))).links == urls
    model.steps = [" ".join(urls)]
    state = graph.invoke(question("もう一度"), thread)
    assert (rendered(answer(state)).links, state["removed_links"]) == (urls, [])


async def test_no_streaming_client_sees_an_unchecked_link():
    remark = AIMessage("https://evil.example/1", tool_calls=[{"name": fetch()[0], "args": fetch()[1], "id": "1"}])
    graph = create_hall_agent(Scripted(remark, AIMessage([{"type": "text", "text": "https://evil.example/2"}])))
    messages = [message async for message, _ in graph.astream(question(), stream_mode="messages")]
    assert [message.text for message in messages if message.type == "ai"] == [MARK, MARK]
    events = [event async for event in graph.astream_events(question())]
    shown = re.sub(r"'removed_links': \[.*?\]", "", str(events))
    assert MARK in shown
    assert "evil" not in shown
