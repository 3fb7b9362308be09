"""Whatever a model or a stranger wrote stays text in the final page, Markdown, draft and cards."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hall_toolkit import show
from hall_toolkit.display.report_draft import draft_html, draft_markdown
from hall_toolkit.display.report_markdown import to_markdown
from hall_toolkit.display.report_page import to_html
from hall_toolkit.display.report_wording import is_fixed_line
from tests.support.reports import PHOTO, POST, STRANGERS_LINK, document, drafts, fact, pages
from tests.support.viewer import Page, rendered

EMBED, X_SCRIPT = "https://twitter.com/demo_user/status/101", "https://platform.twitter.com/widgets.js"
PIECES = [
    *(POST, PHOTO, STRANGERS_LINK, "https://bad.example/a", "//bad.example", "www.bad.example", "bad.com", "a@bad.com"),
    *("https&#58;&#47;&#47;bad&#46;example", "javascript:a", "bad", ".com", "\\.com", "&#46;com", "https:", "//"),
    *(
        "\n```\n",
        "\n\n",
        "\n",
        "\n    ",
        "\n> ",
        "\n- ",
        "\n2. ",
        "\n# ",
        "\n---\n",
        "|a|b|\n|-|-|\n|",
        "\n[r]: ",
        "[r]",
    ),
    *("[gallery]", "(*^^*)", "$", "=", ":", "/"),
    *("![a](", "[a](", "](", "<img src=", "<a href=", "<script>", "<br>", "**", "~~", "「語」", "\u202e", "&#x202e;"),
    *"[]()<>!`*_\\|~&#@ ",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
UNDONE_BY_EVERY_WORDPRESS = set("`*_{}[]()>#+-.!|")
FENCED = "```\n![a][r]\n\n[r]: https&#58;&#47;&#47;bad&#46;example&#47;p&#46;png\n```"


def assert_inert(page, links=(POST, PHOTO, EMBED), images=(PHOTO,)):
    assert {url for url in page.links if not url.startswith("#")} <= set(links)
    assert set(page.images) <= set(images)
    assert "\u202e" not in page.text


@settings(max_examples=400)
@given(TEXT)
@example(FENCED)
@example(f"[出典]({POST}) [押す]({STRANGERS_LINK}) <{STRANGERS_LINK}>")
def test_no_text_makes_a_link_in_any_form_of_the_report_even_if_it_was_never_checked(text):
    claim = {"text": text, "kind": "quote", "verdict": "unsupported", "source": POST, "reason": text}
    reading = {"post_url": POST, "url": PHOTO, "text": text, "note": text}
    report = document(text, text, text, text, claims=[claim], images=[reading]) | {"gaps": [text]}
    report["facts"] = [fact(text)]
    for page in pages(report):
        assert_inert(page)
        assert ("script" in page.tags, page.tags.count("h1")) == (False, 1)
    for page in drafts(report):
        assert_inert(page, images=(PHOTO, X_SCRIPT))
    assert set(re.findall(r"\\(.)", draft_markdown(report))) <= UNDONE_BY_EVERY_WORDPRESS
    assert "[gallery" not in drafts(report)[1].text + draft_html(report)


@settings(max_examples=200)
@given(TEXT)
@example(FENCED)
def test_no_text_makes_a_link_in_the_cards(text):
    posts = {"source": "x_api", "posts": document(text=text, name=text)["halls"][0]["posts"]}
    for result in (posts, {"summary": text, "citations": [POST]}, {"messages": [("ai", text)]}):
        assert_inert(Page(show(result).html))


def test_a_strangers_link_is_shown_but_cannot_be_followed():
    for page in pages(document(f"[特典]({STRANGERS_LINK})があります（[出典]({POST})）。")):
        assert (page.text.count(STRANGERS_LINK), STRANGERS_LINK in page.links, page.links.count(POST)) == (2, False, 2)


def views(summary):
    viewer, report = MarkdownIt("gfm-like"), document(summary)
    cards = show({"summary": summary, "citations": [POST]}).html
    markdown = (viewer.render(form(report)) for form in (to_markdown, draft_markdown))
    forms = (to_html(report), draft_html(report).replace("&#91;", "["), cards, *markdown)
    return [re.sub(r">\s+<", "><", html).replace("\u2060", "") for html in forms]


@pytest.mark.parametrize(
    ("summary", "html"),
    [
        ("## 朝の様子\n本文", "<h4>朝の様子</h4><p>本文</p>"),
        ("上\n\n---\n\n下", "<p>上</p><hr /><p>下</p>"),
        (
            "入場は**「先着順」**ではなく**抽選。**です",
            "入場は<strong>「先着順」</strong>ではなく<strong>抽選。</strong>です",
        ),
        ("**抽選**は*朝*、2 ** 3", "<strong>抽選</strong>は<em>朝</em>、2 ** 3"),
        ("9:00~10:00と10:30~11:00", "<p>9:00~10:00と10:30~11:00</p>"),
        ("| 項目 | 値 |\n|---|---|\n| 新台 | a\\|b |", "<tbody><tr><td>新台</td><td>a|b</td></tr></tbody>"),
        ("- 甲\n- 乙\n\n3. 丙\n4. 丁", '<ul><li>甲</li><li>乙</li></ul><ol start="3"><li>丙</li><li>丁</li></ol>'),
        ("- 甲\n  - 乙\n- 丙", "<ul><li>乙</li></ul></li><li>丙</li></ul>"),
        ("> 引用", "<blockquote><p>引用</p></blockquote>"),
        ("目視です[注]\n\n[注]: 説明", "<p>[注]: 説明</p>"),
    ],
)
def test_a_models_ordinary_markdown_renders_alike_everywhere(summary, html):
    assert [html in view for view in views(summary)] == [True] * 5


def test_no_tilde_is_left_for_a_viewer_to_strike_through():
    assert "9:00&#126;10:00と10:30&#126;11:00" in to_markdown(document("9:00~10:00と10:30~11:00"))


def test_neither_a_name_nor_a_summary_can_make_the_official_mark():
    mark = "### 店の公式アカウントの投稿"
    official, forged = document(images=[]), document(mark, mark, f"【公式】\n{mark}")
    assert [to_markdown(each).splitlines().count(mark) for each in (official, forged)] == [1, 0]
    assert ['class="badge">公式<' in to_html(each) for each in (official, forged)] == [True, False]
    assert all("公式かどうかは未確認" in page.text for page in pages(forged))


def test_the_draft_embeds_each_cited_post_once_and_no_other():
    report = document(f"甲（[出典]({POST})）。乙 {POST} です。", "<script>a</script>")
    source = {"url": "https://x.com/i/status/7", "posted_at_jst": "", "count": 386, "qualifier": "exact"}
    report["draws"][0] |= {"status": "single", "count": 386, "qualifier": "exact", "sources": [source]}
    report["halls"][0]["posts"].append(report["halls"][0]["posts"][0] | {"id": "102", "text": "引かれない投稿"})
    embeds = ["https://twitter.com/i/status/7", EMBED]
    assert [line for line in draft_markdown(report).splitlines() if line.startswith("https:")] == embeds
    quoted = re.findall('<blockquote class="twitter-tweet".*?</blockquote>', draft_html(report))
    assert [Page(each).links for each in quoted] == [[url] for url in embeds]
    for page in drafts(report):
        assert ("386人" in page.text, "引かれない投稿" in page.text, "table" in page.tags) == (True, False, True)
    assert Page(draft_html(report)).tags.count("script") == 1


def test_the_demos_markdown_has_no_image_to_break():
    report = document()
    report["halls"][0]["posts"][0]["media"][0]["url"] = "https://media.demo.invalid/media/1.png"
    assert rendered(to_markdown(report)).images == []


@pytest.mark.parametrize(
    "words",
    [
        "@_demo_slot_ さん",
        "「楽しみ(*^^*)」",
        "(*^^*)と(*'▽'*)",
        "「\\(^o^)/」",
        "「(´ω`)と(´ω`)」",
        "「A&B $5 Re:ZERO =1」",
    ],
)
def test_faces_names_and_signs_stay_as_written(words):
    report = document(f"{words}と投稿しています。")
    assert [words in page.text for page in (*pages(report), *drafts(report))] == [True] * 4


@pytest.mark.parametrize(("author", "named"), [("_a_", "i"), ("a__b", "i"), ("a_b", "a_b")])
def test_an_embed_has_no_name_that_markdown_would_change(author, named):
    report = document(f"[出典]({POST})")
    report["halls"][0]["posts"][0]["username"] = author
    assert f"https://twitter.com/{named}/status/101" in draft_markdown(report).splitlines()


def test_five_posts_a_hall_are_embedded_and_no_earlier_version():
    urls = [f"https://x.com/demo_user/status/{number}" for number in range(1, 9)]
    report = document("".join(f"[出典]({url})" for url in urls))
    posts = report["halls"][0]["posts"]
    posts[:] = [posts[0] | {"id": url[-1], "url": url} for url in urls]
    posts[0]["superseded_by"] = urls[1]
    assert re.findall(r"(?m)^https://twitter.com/.*/(\d)$", draft_markdown(report)) == list("23456")


def test_an_address_alone_in_a_summary_is_no_further_embed():
    for page in drafts(document(f"要約です。\n\n{POST}")):
        assert f"リンク: {POST}" in page.text


def test_the_draft_gives_a_strangers_cancellation_as_hearsay_and_no_half_of_a_person():
    off = fact("架空太郎") | {"status": "cancelled"}
    report = document() | {"facts": [off, off | {"official": True}]}
    report["draws"][0] |= {"day_type": "平日", "usual": {"days": 4, "median": 1175.5, "min": 900, "max": 1400}}
    for page in drafts(report):
        assert all(each in page.text for each in ("（中止、伝聞） 架空太郎", "（中止、公式） 架空太郎", "約1,176人"))


def test_the_draft_names_its_gaps_first_and_every_line_of_ours_is_known_as_fixed():
    claim = {"text": "9人", "kind": "number", "verdict": "unsupported", "source": None, "reason": "ありません。"}
    report = document(f"要約です（[出典]({POST})）。", name="架空【公式】", claims=[claim], has_account=False)
    report |= {"gaps": ["Grok: HALL_GROK_CALL_LIMIT を2回に増やしてください。"], "is_demo": True}
    report["draws"][0] |= {"status": "single", "count": 386, "qualifier": "exact", "note": None}
    for page in drafts(report):
        above, _, below = page.text.partition("386人")
        assert all(each in above for each in ("HALL_GROK_CALL_LIMIT", "記述が1件", "12/25（金）12:00"))
        assert all(each in below for each in ("暫定", "@demo_user は公式を名乗って", "店の告知は集めていません"))
    others = [line[:2] for line in draft_markdown(report).splitlines() if line and not is_fixed_line(line)]
    assert others == ["| ", "| ", "| ", "##", "要約", "ht"]
    assert [line[:5] for line in draft_html(report).splitlines() if line[:3] == "<p>" and not is_fixed_line(line)] == [
        "<p>要約"
    ]


def test_a_hall_opens_with_its_facts_and_ends_with_what_was_searched():
    searched = {"reach": "all", "names": [], "words": [], "accounts": [], "has_more": False}
    searched |= dict.fromkeys(("searched_from", "searched_to"), "2026-12-25T12:00:00+09:00")
    report = document(coverage=[searched]) | {"facts": [fact("架空太郎")]}
    report["halls"][0]["posts"][0]["quote_of"] = quoted = "https://x.com/i/status/7"
    for page in pages(report):
        places = [page.text.index(each) for each in ("架空太郎", "要約です。", "本文", "検索した範囲")]
        assert (places == sorted(places), quoted in page.links) == (True, True)


def test_a_stack_of_combining_marks_is_cut_and_emoji_are_not():
    emoji = "👩‍👩‍👧‍👧7️⃣‼️‼️‼️‼️🏴󠁧󠁢󠁳󠁣󠁴󠁿"
    for page in pages(document(text="あ" + "\u0489\u0336" * 200 + emoji)):
        assert (page.text.count("\u0489"), emoji in page.text) == (3, True)
