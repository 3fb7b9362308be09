"""The one reader: its table of rules, its days, a post's parts and quotations. Every post is invented."""

import json
from datetime import date, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hall_toolkit.checks.claim_check import ClaimChecker
from hall_toolkit.checks.evidence import Shown
from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.japanese import read, read_answer
from hall_toolkit.japanese.counts import read_counts
from hall_toolkit.japanese.folding import comparable, find_quotation
from hall_toolkit.japanese.mentions import hall_parts
from hall_toolkit.japanese.rules import HEAD_COUNTS
from tests.support.evidence import HALL, lines_of, post, search

TODAY, AT = date(2026, 12, 25), "2026-12-25T10:20:00+09:00"


def head_count(text):
    counts = read(f"{HALL} {text}", AKIHABARA, TODAY).head_counts.values()
    return next(each for each in counts if each.value in (400, 412))


def is_matched(text, number, hall=HALL, at=AT):
    checker = ClaimChecker(Shown.of([search(post("mock_a", at, text))]), AKIHABARA, None)
    return checker.check(f"12月{at[8:10]}日の{hall}の抽選は{number}人でした。")[1][0]["verdict"] == "matched"


@pytest.mark.parametrize("rule", HEAD_COUNTS, ids=lambda rule: rule.name)
def test_every_example_of_every_rule(rule):
    assert min(len(rule.examples), len(rule.counterexamples)) >= 1
    for text in rule.examples:
        found = head_count(text)
        assert (found.rule and found.rule.name, text) == (rule.name, text)
        assert rule.sense == "unknown" or not is_matched(f"{HALL} {text}", found.value), text
    for text in rule.counterexamples:
        found = head_count(text)
        assert (found.rule and found.rule.name, found.sense, text) == (None, "count", text)
        assert is_matched(f"{HALL} {text}", found.value), text


def test_counts_and_claims_never_disagree():
    """Every count supports the claim that it is the count, and no number that a rule refuses does."""
    files = sorted((Path(__file__).parent / "draw_posts").glob("*.jsonl"))
    posts = [
        (json.loads(line)["text"], AT.replace("25", "19"))
        for each in files
        for line in each.read_text("utf-8").splitlines()
    ]
    posts += [
        (line.split(" ", 1)[1], AT) for name in ("phrasings", "forms") for line in lines_of(f"draw_posts/{name}.txt")
    ]
    disagreements = []
    for text, at in posts:
        moment = datetime.fromisoformat(at)
        for hall, count in read_counts(text, moment, AKIHABARA).items():
            if count.kind != "withdrawn" and not is_matched(text, count.count, hall.name, at):
                disagreements.append((count.count, text))
        counts = read(text, AKIHABARA, moment.date()).head_counts.values()
        open_to_it = {each.value for each in counts if each.sense in ("count", "unknown")}
        refused = {each.value for each in counts} - open_to_it
        disagreements += [(value, text) for value in refused if is_matched(text, value, at=at)]
    assert disagreements == []


@pytest.mark.parametrize(
    ("text", "is_ahead", "expected"),
    [
        ("1️⃣月7️⃣日(木)", True, ["01-07"]),
        ("1月7日(金)", True, [None]),
        ("12.27(日) 1/11(祝)", True, ["12-27", "01-11"]),
        ("明日26日", True, ["12-26"]),
        ("20日", True, ["01-20"]),
        ("20日", False, ["12-20"]),
        ("1日 来店", True, ["01-01"]),
        ("今週土曜と来週月曜", True, ["12-26", "12-28"]),
        ("12/27〜29", True, ["12-27 12-29"]),
        ("27〜29日", True, ["12-27 12-29"]),
        ("12/30(水)～1/3(日)", True, ["12-30 01-03"]),
        ("この後、一昨日", False, ["12-25", "12-23"]),
        ("第3土曜", True, ["01-16"]),
        ("11.14 結果 1.25 倍 来店なう", False, ["11-14", "12-25"]),
        ("しあさって、先週土曜、来月5日", True, ["12-28", "12-19", "01-05"]),
        ("毎週土曜、明日(金)、1/5水、1/5(Wed)、5日(日)、明日1/5", True, [None] * 6),
        ("新台 1/5㈫ 1/2ー1/4", True, ["01-05", "01-02 01-04"]),
        ("説明日 日本日程 明日香", True, []),
        ("先日", False, [None]),
        ("12/22 結果\n本日の北斗 3/6", False, ["12-22", "12-22"]),
        ("モック1020日和田店 #明日も 明日香さん", True, []),
    ],
)
def test_named_days(text, is_ahead, expected):
    periods = (each.period(is_ahead) for each in read(text, AKIHABARA, TODAY).named_days)
    assert [each and " ".join(f"{day:%m-%d}" for day in dict.fromkeys(each)) for each in periods] == expected


def test_a_figures_span_has_its_sign_and_no_digit_of_a_name():
    text = "総差枚ー１２，８４０枚\n架空の拳2.11200枚"
    assert [text[slice(*each)] for each in read(text, AKIHABARA, TODAY).figure_spans] == [
        "ー１２，８４０",
        "2",
        "11200",
    ]


@pytest.mark.parametrize(
    ("answer", "passages"),
    [
        ("- [架空次郎さんが来店](https://a.example/1)", ["[架空次郎さんが来店](https://a.example/1)"]),
        ("- 出典: [@mock_aの投稿](https://a.example/1)", []),
        ("【来店】架空次郎\n\n**来店予定**\n\n## 来店：まとめ記事", ["【来店】架空次郎"]),
        ("| 店 | 来店 |\n|---|---|\n| 甲 | 架空次郎 | 余り |", ["| 甲 | 架空次郎"]),
    ],
)
def test_a_passage_is_whatever_says_something(answer, passages):
    assert [each.text for each in read_answer(answer, AKIHABARA, TODAY).passages] == passages


def test_a_posts_parts():
    text = f"【架空取材】\n■{HALL}\n渋谷みほんさん #上野\n■モック小山店\n甲\n■エスパス秋葉原\n乙\n■見本キング\n丙"
    parts = [(each.hall and each.hall.slug, text[each.end - 3]) for each in hall_parts(text, AKIHABARA)]
    assert parts == [("island", "野"), (None, "甲"), ("espasu", "乙"), (None, "グ")]


@pytest.mark.parametrize(
    ("quotation", "found"),
    [("mockタロウ", "ＭＯＣＫ　ﾀﾛｳ"), ("満席!!", "満席‼️"), ("7時", "7️⃣時"), ("満席です", None), (" \n", None)],
)
def test_a_quotation_is_found_in_the_original(quotation, found):
    text = "ｶﾞｲﾄﾞ ＭＯＣＫ　ﾀﾛｳ 7️⃣時に満席‼️"
    span = find_quotation(quotation, text)
    assert (span and text[slice(*span)]) == found


@given(*[st.text("あアｶＡ1７ !‼…*\n", max_size=8)] * 3)
def test_any_part_of_a_text_is_found_in_it(before, words, after):
    text = before + words + after
    span = find_quotation(words, text, len(before))
    assert (comparable(text[slice(*span)]) if span else "") == comparable(words)
