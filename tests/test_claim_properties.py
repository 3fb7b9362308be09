"""Seeded properties of the claim check."""

import re

from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from hall_toolkit import check_answer
from hall_toolkit.checks.checker import Checker
from hall_toolkit.core.halls import AKIHABARA
from tests.support.evidence import SECONDHAND, UNSUPPORTED, post, search
from tests.support.viewer import rendered
from tests.test_properties import ANY_JSON, joined

POST = post("mock_a", "25 09:42", "エスパス秋葉原の抽選は412人。北斗は全6っぽい")
PIECES = [
    *("アイランド", "エスパス秋葉原", "上野", "抽選", "一般", "北斗", "合計", "中央値", "公式", "@mock_a", "@mock_b"),
    *("412", "４１２", "0", "1,000", "1.5", "千", "万", "人", "台", "%", "番", "割", "9:42", "9時", "半", "約", "以上"),
    *(
        "12/25",
        "2月30日",
        "25日",
        "昨日",
        "前日",
        "金曜",
        "設定6",
        "全6",
        "と投稿",
        "ではない",
        "より",
        "増",
        "は",
        "と",
    ),
    *("「", "」", "（", "）", "…", "。", "、", "〜", "/", "+", "-", " ", "\n", "\n\n", "ｶﾞ", "\u200b", UNSUPPORTED),
    *(
        "- ",
        "> ",
        "# ",
        "|",
        "\n|-|-|\n",
        "**",
        "*",
        "`",
        "\\",
        "&lt;",
        "<br>",
        "[",
        "]",
        f"]({POST['url']})",
        POST["url"],
    ),
]
MARKS = re.compile(f"{UNSUPPORTED}|{SECONDHAND}")


def assert_only_marks_are_added_and_only_once(text):
    """The text is also a post and a summary, so that each reader meets it."""
    evidence = [search(POST, post("mock_b", "24 21:00", text[::2])), {"source": "grok_x_search", "summary": text[1:]}]
    linked = Checker(evidence, AKIHABARA, "off").check(text).text
    checked = Checker(evidence, AKIHABARA).check(text)
    assert MARKS.sub("", checked.text) == MARKS.sub("", linked)
    assert set(rendered(checked.text).links) <= {POST["url"]}
    assert all(claim["text"] and claim["text"] in linked and claim["reason"] for claim in checked.claims)
    assert UNSUPPORTED in checked.text or all(claim["verdict"] != "unsupported" for claim in checked.claims)
    assert Checker(evidence, AKIHABARA).check(checked.text).text == checked.text


@settings(max_examples=600)
@given(joined(*PIECES, longest=20))
@example("> 北斗 https://bad.example/a")
def test_only_marks_are_added_and_only_once(text):
    assert_only_marks_are_added_and_only_once(text)


PHRASES = st.sampled_from(
    ["抽選は", "683人", "約85%", "設定6", "@mock_b さん", "「満席だった」と投稿", "9:15", "でした", "、", " "]
)
STYLES = st.sampled_from(
    ["{}", "{}", "**{}**", " **{}** ", " *{}* ", "`{}`", " __{}__ ", " ~~{}~~ ", f"[{{}}]({POST['url']})"]
)
BLOCKS = st.sampled_from(["{}", "* {}", "1. {}", "## {}", "> {}", "| 抽選 |\n|-|\n|{}|"])


@settings(max_examples=300)
@given(BLOCKS, st.lists(st.tuples(STYLES, st.lists(PHRASES, min_size=1, max_size=2)), max_size=4))
def test_marks_leave_the_markdown_as_it_was(block, parts):
    text = block.format("また".join(style.format("".join(words).strip() or "抽選") for style, words in parts))
    before, after = rendered(text), rendered(check_answer(text, [search(POST)]).text)
    assume("*" not in before.text)  # emphasis that was already broken may pair up otherwise
    assert (after.tags, MARKS.sub("", after.text)) == (before.tags, before.text)


@given(st.integers(11, 99_999), st.integers(1, 50), st.sampled_from(AKIHABARA.halls), st.integers(1, 31), st.booleans())
def test_a_count_matches_itself_and_no_other(count, error, hall, day, is_linked):
    said = post("mock_a", f"{day:02} 09:50", f"{hall.name}、本日の抽選は{count}名でした")
    link = f"（[出典]({said['url']})）" * is_linked
    answers = (f"12月{day}日の{hall.short_name}の抽選は{each:,}人でした{link}。" for each in (count, count + error))
    assert [check_answer(each, [search(said)]).claims[0]["verdict"] for each in answers] == ["matched", "unsupported"]


KEYS = "url text username created_at date hall count qualifier sources median key post_url media note".split()  # noqa: SIM905
VALUES = ANY_JSON | st.sampled_from([POST["url"], "2026-12-25", "9999-12-31", "0001-01-01T00:00:00Z", "island", 412])
RECORDS = st.recursive(
    VALUES, lambda inner: st.lists(st.dictionaries(st.sampled_from(KEYS), inner), max_size=2), max_leaves=8
)
FIELDS = "source posts days groups images summary citations halls date_from date_to searched_to role content".split()  # noqa: SIM905


@settings(max_examples=300)
@given(st.lists(VALUES | st.dictionaries(st.sampled_from(FIELDS), RECORDS), max_size=3))
def test_malformed_evidence_never_raises_or_hides_the_rest(items):
    checked = check_answer(f"昨日の一般は7,777人。12/25の抽選は412人（{POST['url']}）。", [*items, search(POST)])
    assert checked.claims[-1]["verdict"] == "matched"
