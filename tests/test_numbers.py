"""The reader of Japanese numbers, and the folding under it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hall_toolkit.japanese.folding import fold_width
from hall_toolkit.japanese.numbers import find_numbers, read_number

PIECES = [*"0159,.k〇一二九十百千万億数人５，①\u200b\u20e3ﾊﾞ", "000"]
WIDE = str.maketrans("0123456789,", "０１２３４５６７８９，")
DIGITS = "〇一二三四五六七八九"


def kanji(number):
    if number >= 10_000:
        return f"{kanji(number // 10_000)}万{kanji(number % 10_000)}"
    places = zip(map(int, f"{number:04}"), ["千", "百", "十", ""], strict=True)
    return "".join(("" if digit == 1 and unit else DIGITS[digit]) + unit for digit, unit in places if digit)


def spellings(number):
    by_place = "".join(DIGITS[int(digit)] for digit in str(number))
    mixed = f"{number // 10_000}万{number % 10_000 or ''}" if number >= 10_000 else str(number)
    return [str(number), f"{number:,}", f"{number:,}".translate(WIDE), kanji(number), by_place, mixed]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1.2万枚、3万5千円、20k、1.5千", [12000, 35000, 20000, 1500]),
        ("123,1480 と 1,480 と 62.5%", [123, 1480, 1480, 62.5]),
        ("①1480人", [1480]),
        ("1️⃣4️⃣8️⃣0️⃣人", [1480]),
        ("人数千二百人", [1200]),
        ("数百人、何千人、二三百人、万枚、百千", []),
        ("1480一般47", [1480, 1, 47]),
        ("9" * 5000, []),
        ("1️⃣412人 ⑦月 🔟時 全⑤⑥", [412, 7, 10, 56]),
        ("１ ０ 時、1'280人、5 万円、1千 280人", [10, 1280, 50000, 1280]),
        ("番長4 120台、鉄拳6.15300枚、3、400人", [4, 120, 6, 15300, 3, 400]),
    ],
    ids=range(11),
)
def test_values(text, values):
    assert [number.value for number in find_numbers(text)] == values


@given(st.integers(1, 99_999_999), st.text("ｱｷﾊﾞ抽選は…㍿ \u200b", max_size=8))
def test_every_spelling_gives_the_value_at_its_place(number, before):
    for spelling in spellings(number):
        text = f"{before}{spelling}人"
        (found,) = find_numbers(text)
        assert (found.value, text[found.start : found.end], read_number(spelling)) == (number, spelling, number)


@given(st.text() | st.text("ﾊﾞﾟか\u3099İＡ１①〜\ufe0f"))
def test_folding_twice_changes_nothing(text):
    folded = fold_width(text).text
    assert fold_width(folded).text == folded


def assert_numbers_stand_where_they_say(text):
    end = 0
    for number in find_numbers(text):
        assert end <= number.start < number.end <= len(text)
        written = text[number.start : number.end]
        assert read_number(written) == number.value >= 0 or re.search(
            "[.①\u20e3]", written
        )  # these go by their neighbours
        end = number.end


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_run_of_numerals(text):
    assert_numbers_stand_where_they_say(text)
