"""X's newer vocabulary, and the posts that it does not give whole."""

import time

import pytest

from hall_toolkit import run_scope
from hall_toolkit.services.x import client
from tests.support.tools import Tools, x_page

REFUSAL = (400, {"errors": [{"parameters": {"tweet.fields": ["a"]}, "message": "[tweet.fields] is not one of [...]"}]})


@pytest.fixture(autouse=True)
def _forgets_vocabularies(monkeypatch):
    monkeypatch.setattr(client, "_speaks_newer", set())  # a later test may be given the same port


def test_the_newer_vocabulary_is_tried_within_the_call_and_remembered(upstream):
    item = {"note_post": {"text": "全文"}, "referenced_posts": [{"type": "quoted", "id": "5"}]}
    newer = x_page(item | {"edit_history_post_ids": ["101", "109"]}, includes={"posts": [{"id": "5", "text": "元"}]})
    upstream.script("x", REFUSAL, newer, newer)
    with run_scope() as run:
        outcomes = [Tools(extended=True).fetch() for _ in range(2)]
    [post] = outcomes[0]["posts"]
    assert (post["text"], post["quote_of"][-2:], post["superseded_by"][-4:]) == ("全文", "/5", "/109")
    assert ["tweet.fields" in each.url.params for each in upstream.requests] == [True, False, False]
    assert {"author_id", "referenced_posts"} <= set(upstream.params()["expansions"].split(","))
    assert (run.x_calls, run.cost_usd, Tools().spent()) == (2, 0.04, 0.04)


def test_the_newer_vocabularys_dearer_page_must_fit_the_budget_too(upstream):
    upstream.script("x", REFUSAL)
    assert (Tools(extended=True, daily_budget_usd=0.3).fetch().code, upstream.count("x")) == (
        "daily_budget_exceeded",
        1,
    )


@pytest.mark.parametrize("body", [b"tweet.fields is gone", {"errors": [{"code": 1}], "detail": "no tweet.fields"}])
def test_the_older_vocabulary_may_be_named_anywhere_in_the_refusal(body, upstream):
    upstream.script("x", (400, body), x_page())
    assert (Tools().fetch().code, "post.fields" in upstream.params()) == ("ok", True)


def test_both_vocabularies_share_one_timeout(upstream):
    def late(*reply):
        return lambda handler: (time.sleep(0.6), handler.answer(*reply))

    upstream.script("x", late(*REFUSAL), late(200, x_page()))
    assert "タイムアウト" in Tools(x_timeout=1).fetch().message


def test_other_refusals_are_not_asked_again(upstream):
    echo = {"errors": [{"parameters": {"query": ["tweet.fields"]}, "message": "bad query tweet.fields"}]}
    upstream.script("x", (400, echo), REFUSAL, REFUSAL)
    assert (Tools().fetch(query="tweet.fields").code, upstream.count("x")) == ("x_fetch_failed", 1)
    assert (Tools().fetch().code, upstream.count("x")) == ("x_fetch_failed", 3)


REPOST = {"text": "RT @demo_hall: 明日の抽…", "referenced_tweets": [{"type": "retweeted", "id": "5"}]}
ORIGINAL = {"id": "5", "text": "明日の抽選は…", "note_tweet": {"text": "明日の抽選は9時半&amp;10時開店"}}
ARTICLE_LINK = {"text": "https://t.co/a", "entities": {"urls": [{"expanded_url": "https://x.com/i/article/9"}]}}


@pytest.mark.parametrize(
    ("reply", "whole"),
    [
        (x_page(REPOST, includes={"tweets": [ORIGINAL]}), "RT @demo_hall: 明日の抽選は9時半&10時開店"),
        (x_page({"text": "RT @demo_hall: 手で写した", "article": None}), "RT @demo_hall: 手で写した"),
        (x_page(REPOST | {"text": "RT @demo_hall: 明日の抽"}), None),
        (x_page(ARTICLE_LINK | {"article": {"title": "題", "plain_text": "386人"}}), "https://t.co/a\n\n題\n\n386人"),
        (x_page(REPOST), None),
        (x_page(ARTICLE_LINK | {"article": {"title": "題"}}), None),
        (x_page(ARTICLE_LINK), None),
    ],
)
def test_a_repost_or_an_article_is_whole_or_named_in_a_caution(reply, whole, upstream):
    upstream.script("x", reply)
    outcome = Tools(extended=True).lookup("101")
    assert (None if outcome.warns("ID 101") else outcome["posts"][0]["text"]) == whole


@pytest.mark.parametrize(("sent", "warned"), [(2004123456789012500, True), (2.0041234567890125e18, True), (20, False)])
def test_a_missing_id_that_came_as_a_large_number_may_have_been_rounded(sent, warned):
    tools = Tools(extended=True)
    assert (tools.lookup(sent).warns("文字列"), tools.lookup(str(int(sent))).warns("文字列")) == (warned, False)


@pytest.mark.parametrize("data", [{}, "", 0])
def test_data_that_is_no_list_is_not_an_empty_search(data, upstream):
    upstream.script("x", {"data": data})
    assert Tools().fetch().code == "x_fetch_failed"
