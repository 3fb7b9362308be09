"""X's newer vocabulary, and the posts that it does not give whole."""

import time

import pytest

from hall_toolkit import run_scope
from hall_toolkit.services.x import client
from tests.support.tools import Tools, days, x_page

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


LOST = {"title": "Internal Error", "resource_type": "tweet", "resource_id": "9"}


@pytest.mark.parametrize(
    ("body", "count", "is_whole"),
    [
        (x_page(errors=[LOST]), 1, False),
        ({"errors": [LOST]}, 0, False),
        (x_page(errors=[LOST | {"parameter": "referenced_tweets.id"}]), 1, True),
        (x_page(errors=[{"title": "Forbidden", "resource_type": "user", "parameter": "author_id"}]), 1, True),
    ],
)
def test_a_search_with_posts_withheld_says_so_and_never_that_none_was_found(body, count, is_whole, upstream):
    upstream.script("x", body)
    outcome = Tools().fetch()
    assert (outcome["count"], outcome.warns("抜けがあります"), outcome.warns("0件")) == (count, not is_whole, False)


def test_a_post_that_x_failed_to_give_is_not_called_deleted(upstream):
    upstream.script("x", x_page(errors=[LOST]))
    outcome = Tools(extended=True).lookup("101", "9")
    assert (outcome["missing"], outcome.warns("抜けがあります"), outcome.warns("削除済み")) == (["9"], True, False)


def too_many(remaining, kind="about:blank"):
    return lambda handler: handler.answer(429, {"type": kind}, {"x-rate-limit-remaining": remaining})


@pytest.mark.parametrize(
    ("refusals", "code", "sent", "next_code"),
    [
        ([too_many("298")], "ok", 2, "ok"),
        ([too_many("298")] * 2, "x_rate_limit", 2, "ok"),
        ([too_many("0")], "x_rate_limit", 1, "x_blocked"),
        ([too_many("298", "https://api.x.com/2/problems/usage-capped")], "x_rate_limit", 1, "x_blocked"),
    ],
)
def test_the_archives_passing_429_is_waited_out_once_and_blocks_nothing(
    refusals, code, sent, next_code, upstream, monkeypatch
):
    monkeypatch.setattr(client, "_ARCHIVE_SPACING_SECONDS", 0)
    upstream.script("x", *refusals, x_page())
    tools = Tools(x_archive=True)
    assert (tools.fetch(query="抽選", **days("2025-01-06")).code, upstream.count("x")) == (code, sent)
    assert tools.fetch().code == next_code


def test_a_name_is_also_searched_as_one_run_of_katakana():
    assert " OR アキバエスパス OR エスパスアキバ" in Tools(extended=True).fetch(halls="espasu")["query"]
