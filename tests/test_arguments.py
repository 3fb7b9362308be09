import numpy as np
import pandas as pd
import pytest
import time_machine

from tests.support.tools import FETCH, GROK, LOOKUP, NOON, Tools, days, x_page

Q = {"query": "抽選"}
OPERATORS = [
    *("min_likes:5", "抽選 OR min_reposts:5"),
    *("抽選 min_replies:5", "抽選 -is:nullcast", "抽選 -retweets_of:demo_user", 'url:"https://example.com"'),
    *("point_radius:[139.77 35.70 1km]", "(bounding_box:[139.7 35.6 139.8 35.7] OR 秋葉原)", "conversation_id:20"),
]


@pytest.fixture(autouse=True)
def _at_noon():
    with time_machine.travel(NOON.timestamp(), tick=False):
        yield


@pytest.mark.parametrize(
    "typed",
    [
        *("2026/12/21", "2026.12.21", "2026年12月21日", "令和8年12月21日", "R8.12.21", " 2026-12-21\n"),
        *("2026-12-21(月)", "2026年12月21日（月曜日）", "２０２６／１２／２１", "２０２６－１２－２１"),
    ],
)
def test_a_date_in_any_clear_spelling_is_the_same_date(typed):
    assert Tools().fetch(**Q, **days(typed)).text == Tools().fetch(**Q, **days("2026-12-21")).text


@pytest.mark.parametrize(
    "typed", ["12/1", "01/12/2026", "昨日", "26-12-01", "2026-02-30", "2026-12-01T00:00", 20261201]
)
def test_an_unclear_date_is_refused_with_today(typed, upstream):
    outcome = Tools().fetch(**Q, **days(typed))
    assert outcome.code == "invalid_arguments"
    assert "date_from" in outcome.message
    assert "2026-12-25" in outcome.message
    assert not upstream.requests


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ({"halls": "ISLAND"}, {"halls": ["island"]}),
        ({"halls": ["アイランド秋葉原店", "island", "Island"]}, {"halls": ["island"]}),
        ({"halls": "island、ビッグアップル.秋葉原店"}, {"halls": ["island", "bigapple"]}),
        ({"username": "＠ｄｅｍｏ＿ｉｓｌａｎｄ"}, {"username": "demo_island"}),
        ({"username": "https://twitter.com/demo_island?s=20"}, {"username": "demo_island"}),
        ({"query": " 抽選\u3000OR\u3000並び "}, {"query": "抽選 OR 並び"}),
        ({**Q, "max_results": "10"}, {**Q, "max_results": 10}),
        ({**Q, "max_results": 10.0}, {**Q, "max_results": 10}),
        ({**Q, "halls": [], "username": "", "date_from": None, "max_results": None}, Q),
    ],
)
def test_ordinary_spellings_give_the_clean_result(typed, clean):
    outcome = Tools().fetch(**typed)
    assert outcome["count"] > 0
    assert outcome.text == Tools().fetch(**clean).text


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "named"),
    [
        (FETCH, {}, "x_target_required", "query"),
        (FETCH, {"query": "あ" * 201}, "invalid_arguments", "200"),
        (FETCH, {"query": 5}, "invalid_arguments", "query"),
        (FETCH, {"query": "\ud800"}, "invalid_arguments", "query"),
        (FETCH, {"halls": ["uno"]}, "invalid_arguments", "対象外"),
        (FETCH, {"halls": ["新宿"]}, "invalid_arguments", "island"),
        (FETCH, {"username": "a" * 16}, "invalid_arguments", "username"),
        (FETCH, {"username": "アイランド"}, "invalid_arguments", "username"),
        (FETCH, {"username": "https://x.com/search"}, "invalid_arguments", "username"),
        *((FETCH, {**Q, "max_results": n}, "invalid_arguments", "max_results") for n in (9, 51, True, 20.5, "多め")),
        (FETCH, {**Q, "hall": "island"}, "invalid_arguments", "hall:"),
        (FETCH, {**Q, "runtime": "x"}, "invalid_arguments", "runtime"),
        (FETCH, {**Q, "date_from": "2026-12-24"}, "invalid_arguments", "両方"),
        (FETCH, {**Q, **days("2026-12-24", "2026-12-23")}, "invalid_arguments", "date_from"),
        (GROK, {}, "question_required", "question"),
        (GROK, {"question": "\u3000"}, "question_required", "question"),
        (GROK, {"question": "あ" * 501}, "question_too_long", "500"),
        (GROK, {"question": "a", "model": "grok-9"}, "invalid_arguments", "model"),
        (GROK, {"question": "a", "usernames": ["ok", "not ok"]}, "invalid_usernames", "not ok"),
        (GROK, {"question": "a", "usernames": [f"u{i}" for i in range(11)]}, "invalid_usernames", "10"),
        (GROK, {"question": "a", **days("2026-10-24", "2026-12-25")}, "invalid_arguments", "62"),
        (LOOKUP, {"posts": []}, "invalid_arguments", "posts"),
        (LOOKUP, {"posts": ["https://example.com/a/status/1"]}, "invalid_arguments", "posts"),
        (LOOKUP, {"posts": list(map(str, range(1, 12)))}, "invalid_arguments", "10"),
    ],
)
def test_a_bad_argument_is_named_and_costs_nothing(tool, arguments, code, named, upstream):
    outcome = Tools(extended=True).call(tool, arguments)
    assert (outcome.code, outcome.retryable) == (code, False)
    assert named in outcome.message
    assert not upstream.requests


def test_the_limits_themselves_are_allowed():
    tools = Tools()
    assert tools.fetch(query=f" {'あ' * 200} ", max_results=50).code == "ok"
    usernames = [f"u{i}" for i in range(10)] + ["@U1"]
    assert tools.grok("あ" * 500, usernames=usernames, **days("2026-10-25", "2026-12-25")).code == "ok"


@pytest.mark.parametrize(
    "query",
    [
        *("a) OR (b", "a ) OR b", "(a", '"a', "a\\", "a） OR （b", 'a "b)" "', "a OR", "OR a", "()", "a AND b"),
        *("since:2026-12-01 a", "a min_faves:10", "'a'", "[a]", "-a", "has:images", "a OR -b", "a\x00"),
        *("a -(b OR c)", "a is:retweet", "a is:nullcast", "retweets_of:demo_user", "a retweets_of_tweet_id:20"),
        *("a near:秋葉原", "a since_id:20", "a min_views:9", "a has:image", "a is:popular", "from: a"),
        *("a point_radius:[1) OR (b]", "a re:b\\ c", 'a source:"web"', "a --(b c)", "https://example.com/a) OR (b"),
    ],
)
def test_a_query_that_x_would_reject_or_that_could_escape_is_refused(query, upstream):
    outcome = Tools().fetch(query=query)
    assert (outcome.code, outcome.message[:6]) == ("invalid_arguments", "query:")
    assert not upstream.requests


@pytest.mark.parametrize(
    "query", ["Re:ゼロ", "9:30", '"a) OR (b"', "(抽選 OR 並び) -設定", "抽選 has:images", "#新台", "（朝）", *OPERATORS]
)
def test_ordinary_text_and_operators_pass(query, upstream):
    upstream.script("x", x_page())
    assert Tools().fetch(query=query)["query"] == f"({query}) -is:retweet"


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("新台 https://example.com/a?b=[1]", '新台 "https://example.com/a?b=[1]"'),
        ("(新台 -HTTPS://example.com)", '(新台 -"HTTPS://example.com")'),
        ("url:https://example.com", 'url:"https://example.com"'),
        ("新台https://example.com/a（告知）", '新台 "https://example.com/a" （告知）'),
        ("「https://example.com/新台」 抽選", '"https://example.com/新台" 抽選'),
        ("(https://example.com/a_(b) OR 抽選)", '("https://example.com/a_(b)" OR 抽選)'),
        ('"詳細 https://example.com"', '"詳細 https://example.com"'),
        ("re:ゼロ", '"re:ゼロ"'),
    ],
)
def test_text_that_x_would_take_for_an_operator_is_quoted(typed, sent):
    assert Tools().fetch(query=typed)["query"] == f"({sent}) -is:retweet"


def test_lists_as_json_text_and_null_as_a_word_are_read_as_meant():
    tools = Tools(extended=True)
    nulls = {"username": "null", "date_from": "None", "max_results": "null", "time_to": " null", "replies_to": "null"}
    assert tools.fetch(halls='["island", "espasu"]', **nulls)["query"] == tools.fetch(halls="island,espasu")["query"]
    for halls in (["null"], '["null"]', "[]", [None]):
        assert tools.fetch(query="null", halls=halls, username="@null")["query"] == "(null) from:null -is:retweet"
    assert tools.call("lookup_x_posts", {"posts": '["20", 21]'})["missing"] == ["20", "21"]
    assert tools.grok("None", usernames="null")["question"] == "None"


@pytest.mark.parametrize(
    "day",
    [
        pd.Timestamp("2026-12-24 23:00"),
        pd.Timestamp("2026-12-23 15:00", tz="UTC"),
        np.datetime64("2026-12-24T01:00", "ns"),
    ],
)
def test_pandas_values_mean_what_plain_ones_do(day):
    given = Tools().fetch(halls=pd.Series(["island"]), date_from=day, date_to=day, max_results=np.int64(10))
    assert given.data == Tools().fetch(halls=["island"], max_results=10, **days("2026-12-24")).data
    assert given["date_from"] == "2026-12-24"


@pytest.mark.parametrize(
    "missing", [pd.NaT, np.datetime64("NaT", "s"), pd.NA, float("nan"), pd.DataFrame({"a": [1, 2]})]
)
def test_a_missing_date_is_refused_and_never_taken_for_today(missing):
    assert Tools().fetch(query="抽選", date_from=missing, date_to=missing).code == "invalid_arguments"
