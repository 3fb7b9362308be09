"""Seeded properties of everything that is parsed."""

import copy
import json
import re
from datetime import date
from urllib.parse import unquote

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hall_toolkit.checks.link_check import SuppliedLinks, check_links
from hall_toolkit.core.dates import parse_date
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.display.markdown import as_text
from hall_toolkit.services.x.query import compose_query
from hall_toolkit.services.x.query_check import clean_query
from hall_toolkit.testing import SimulatedPost
from hall_toolkit.testing.x_api import parse_query
from tests.support.tools import FETCH, GROK, KEYS, LOOKUP, Tools, grok_answer, leaks_a_key, x_page
from tests.support.viewer import rendered

POST, PHOTO = "https://x.com/demo_user/status/101", "https://media.example.com/a.jpg"
STRANGERS = "https://stranger.example/a"
ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=20)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=3),
    max_leaves=6,
)
PLAUSIBLE = st.sampled_from(["island", ["espasu"], "demo_user", "抽選", "1000-01-01", "2999-12-31", 20, [POST]])
REPLIES = {
    FETCH: x_page(
        {"note_tweet": {"text": "全文", "entities": {"urls": [{"expanded_url": POST}]}}},
        {"attachments": {"media_keys": ["m"]}},
        includes={"media": [{"media_key": "m", "type": "photo", "url": PHOTO, "alt_text": "告知"}]},
    ),
    GROK: grok_answer(f"要約[[1]]({POST})", POST, citations=[POST]),
}
REPLIES[LOOKUP] = REPLIES[FETCH]
ARGUMENTS = {FETCH: {"query": "抽選"}, GROK: {"question": "評判は？"}, LOOKUP: {"posts": ["101"]}}


def joined(*pieces, longest=14):
    return st.lists(st.sampled_from(pieces), max_size=longest).map("".join)


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.fixture
def tools():
    return Tools(extended=True, daily_budget_usd=1_000_000, grok_cache_seconds=0, x_archive=False)


def assert_is_a_result(outcome):
    assert outcome.envelope["ok"] is (outcome.code == "ok")
    assert "予期しない" not in outcome.message  # the catch-all must not be what saves us
    json.loads(outcome.text, parse_constant=pytest.fail)


@pytest.mark.parametrize("name", [FETCH, GROK, LOOKUP])
@settings(max_examples=200)
@given(data=st.data())
def test_any_json_as_arguments_gives_a_result(name, tools, data):
    known = st.dictionaries(st.sampled_from(list(tools.by_name[name].args)), PLAUSIBLE | ANY_JSON)
    assert_is_a_result(tools.call(name, data.draw(known | ANY_JSON)))


@pytest.mark.parametrize("name", [FETCH, GROK, LOOKUP])
@settings(max_examples=200)
@given(data=st.data())
def test_any_mutation_of_a_reply_gives_a_result_without_a_planted_key(name, tools, upstream, caplog, data):
    key = data.draw(st.sampled_from([*KEYS.values(), unquote(KEYS["X_BEARER_TOKEN"])]))
    planted = st.tuples(ANY_TEXT | st.just("https://example.com/"), st.integers(0, 18)).map(
        lambda t: t[0] + key[t[1] :]
    )
    reply = copy.deepcopy(REPLIES[name])
    for _ in range(data.draw(st.integers(1, 3))):
        holder, slot = data.draw(st.sampled_from(list(slots(reply))))
        if data.draw(st.integers(0, 4)):
            holder[slot] = data.draw(ANY_JSON | planted)
        else:
            del holder[slot]
            reply["unknown"] = 1
    upstream.script("grok" if name == GROK else "x", (data.draw(st.sampled_from([200, 200, 200, 400, 500])), reply))
    outcome = tools.call(name, ARGUMENTS[name])
    assert_is_a_result(outcome)
    assert not leaks_a_key(outcome.text + caplog.text)


def assert_keeps_its_filters(typed):
    try:
        query, _ = compose_query(clean_query(typed), AKIHABARA.halls[:1], "demo_user", limit=512, other_spellings=True)
    except ToolError:
        return
    try:
        matches = parse_query(query)
    except ValueError:
        return  # X would reject it, which sheds nothing
    for words in (typed, re.sub(r"-\S+", "", typed), "a", "b", ""):
        assert not matches(SimulatedPost(words.replace("アイランド", "")))
        assert not matches(SimulatedPost(f"アイランド秋葉原 {words}", "demo_other"))
        assert not matches(SimulatedPost(f"アイランド秋葉原 {words}", is_repost=True))


QUERY = ["a", "b", " ", " OR ", "(", ")", ") OR (", '"', "“", "-", "\\", "（", "）", "\u3000", "\n", "is:retweet"]


@settings(max_examples=1500)
@given(joined(*QUERY))
@example("a) OR (b")
def test_no_query_sheds_its_filters(typed):
    assert_keeps_its_filters(typed)


@given(st.dates(date(2019, 5, 1), date(2099, 12, 31)), st.booleans())
def test_every_spelling_of_a_date_reads_back(day, is_wide):
    y, m, d = day.year, day.month, day.day
    for typed in (
        day.isoformat(),
        f"{y}/{m}/{d}",
        f"{y}.{m}.{d}",
        f"{y}年{m}月{d}日(火)",
        f"令和{y - 2018}年{m}月{d}日",
    ):
        widened = "".join(chr(ord(char) + 0xFEE0) if is_wide and char.isascii() else char for char in typed)
        assert parse_date(widened, "date") == day


def assert_only_supplied_links_survive(text):
    supplied = SuppliedLinks(strangers_as_text=True)
    supplied.add_result({"posts": [{"url": POST, "media": [{"url": PHOTO}], "links": [STRANGERS]}]})
    checked = check_links(text, supplied).text
    page = rendered(checked)
    assert set(page.links) <= {POST, PHOTO}, checked
    assert set(page.images) <= {PHOTO}, checked
    assert check_links(checked, supplied).text == checked


MARKDOWN = [
    *(POST, PHOTO, "https://", "http:", "//", "evil.com", "evil", ".com", "www.", "a@", "javascript:", "/a", "?q=1"),
    *("[", "]", "](", ")", "(", "![", "[a]", "[a]: ", "<", ">", "<a href=", "</a>", "<img src=", '"', "`", "```"),
    *("\\", "&#58;", "&#46;", "&lt;", "*", "_", "~~", "|", " ", "\n", "\n\n", "> ", "- ", "です", "。", "\ue000", "0"),
    *(STRANGERS, "Ver", ".AT", ".ZERO", "\\.", "&amp;", "&#57344;", "<b>", "    ", "金"),
]


@settings(max_examples=2000)
@given(joined(*MARKDOWN))
def test_no_link_survives_that_was_not_supplied(text):
    assert_only_supplied_links_survive(text)


@pytest.mark.parametrize(
    "text", ["~~.com", f"{PHOTO}.))", f".{PHOTO}* ", "evil.рф", "ftp://|", "//です1.2.3.4", "//рф.evil", ",@1.2.3.4"]
)
def test_links_that_fuzzing_found(text):
    assert_only_supplied_links_survive(text)


def test_a_removal_that_turns_a_code_span_into_a_fence_settles_at_once(monkeypatch):
    monkeypatch.setattr("hall_toolkit.checks.link_check._PASSES", 2)  # after which punctuation is made full-width
    assert_only_supplied_links_survive(text := f"```[a]: r{POST}```")
    assert check_links(text, SuppliedLinks()).text == "```[a]\\: 〔未確認のリンクを削除〕"


@settings(max_examples=500)
@given(joined(*MARKDOWN, "#", "1. ", "    ", "===", "---", "$"))
def test_a_post_stays_text_in_markdown(text):
    page = rendered(as_text(text))
    assert set(page.tags) <= {"p", "br", "code"}
    assert page.text.split() == text.split()
