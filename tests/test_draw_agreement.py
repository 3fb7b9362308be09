"""Agreeing on a count."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hall_toolkit.draws import agreement
from hall_toolkit.draws.agreement import weigh, with_slips

KINDS = {"": "exact", "~": "about", "+": "over", "!": "cut_off", "-": "withdrawn"}


def word(minute, account, count, kind="exact", wording=None):
    at, is_official = f"2026-12-25T10:{minute:02}:00+09:00", account == "hall"
    return agreement.Testimony(at, str(minute), account, wording or f"text {minute}", count, kind, is_official)


def said(script):
    """`1480 a:~1500`: in order, each from a new account unless it names one."""
    parts = (each.rpartition(":") for each in script.split())
    return [
        word(i, account or f"user {i}", int(number.lstrip("~+!-")), KINDS[number.rstrip("0123456789")])
        for i, (account, _, number) in enumerate(parts)
    ]


def outcome(testimonies):
    verdict = weigh(testimonies)
    return " ".join(str(each) for each in (verdict.status, verdict.count, verdict.qualifier) if each)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("", "not_found"),
        ("1480", "single 1480 exact"),
        ("1480 1480 900", "agreed 1480 exact"),
        ("1480 1479", "disputed"),
        ("1480 1480 1480 900 900", "disputed"),
        ("~1500 1480", "agreed 1480 exact"),
        ("~1700 1480", "disputed"),
        ("~1500 1480 1479", "disputed"),
        ("~1450 ~1500 ~1500", "agreed 1500 about"),
        ("800 !800", "agreed 800 at_least"),
        ("800 +800", "agreed 800 at_least"),
        ("!800 !800 850", "agreed 800 at_least"),
        ("+1000 +1000 1480", "single 1480 exact"),
        ("+1400 1480", "agreed 1480 exact"),
        ("+1500 1480", "disputed"),
        ("a:1480 a:1480", "single 1480 exact"),
        ("a:1840 1480 a:1480", "agreed 1480 exact"),
        ("a:1840 a:-1840", "not_found"),
        ("a:1840 a:-0 1480", "single 1480 exact"),
        ("a:1480 a:-1840", "single 1480 exact"),
        ("900 900 hall:1480 900", "agreed 1480 exact"),
        ("hall:1840 hall:1480", "agreed 1480 exact"),
        ("hall:+1000 5000", "agreed 1000 at_least"),
    ],
)
def test_weighing(script, expected):
    assert outcome(said(script)) == expected


@pytest.mark.parametrize(
    ("script", "is_safe"),
    [("1480 1480", False), ("1480 1480 ~1500", True), ("1480 ~1500 ~1500", False), ("1480 1480 1480 900", False)],
)
def test_a_safe_lead_outlasts_one_correction(script, is_safe):
    assert weigh(said(script)).is_safe == is_safe


def test_a_copy_of_a_slip_does_not_outlive_its_correction():
    assert outcome([word(1, "a", 1840, wording="x"), word(2, "b", 1840, wording="x"), word(3, "a", 1480)]) == (
        "single 1480 exact"
    )


@pytest.mark.parametrize(
    ("script", "gone", "expected"),
    [
        ("1480 1480", "0", "single 1480 exact"),
        ("1480 900", "1", "single 1480 exact"),
        ("a:1840 1480 a:1480", "2", "single 1480 exact"),
    ],
)
def test_forgetting(script, gone, expected):
    lost = with_slips(said(script), set(gone))
    assert outcome([each for each in said(script) if each.post_id not in lost]) == expected


voices = st.tuples(
    st.sampled_from(["a", "b", "c", "d", "e", "hall"]),
    st.sampled_from([800, 1000, 1400, 1479, 1480, 1500]),
    st.sampled_from(list(KINDS.values())),
)
mornings = st.lists(voices, max_size=9).map(lambda drawn: [word(i, *each) for i, each in enumerate(drawn)])


@given(mornings, st.randoms())
def test_order_does_not_matter(testimonies, dice):
    assert weigh(dice.sample(testimonies, len(testimonies))) == weigh(testimonies)


@given(mornings)
def test_a_count_is_one_that_a_source_gave_and_no_account_speaks_twice(testimonies):
    verdict = weigh(testimonies)
    accounts = [source.account for source in verdict.sources]
    assert len(accounts) == len(set(accounts))
    assert (verdict.count in [source.count for source in verdict.sources]) == (verdict.status in ("agreed", "single"))
    assert verdict.status != "agreed" or len(accounts) > 1 or accounts == ["hall"]


@given(mornings)
def test_copies_change_nothing(testimonies):
    copies = [
        replace(word(30 + i, f"bot {i}", each.count, each.kind), wording=each.wording)
        for i, each in enumerate(testimonies * 2)
    ]
    assert weigh(testimonies + copies) == weigh(testimonies)
