"""Reading a count from one post. The posts, in draw_posts/, are invented and model-labelled."""

import json
from collections import Counter
from datetime import date, datetime, time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.draws.agreement import QUALIFIERS
from hall_toolkit.japanese.counts import ANY_COUNT, Count, read_counts, read_draw_time, read_follow_up
from hall_toolkit.japanese.numbers import find_numbers
from tests.support.evidence import lines_of
from tests.test_numbers import spellings

POSTS = Path(__file__).parent / "draw_posts"
ISLAND, ESPASU, BIGAPPLE = AKIHABARA
SIGNS = {"exact": "", "about": "~", "at_least": "+"}
PIECES = [
    *(
        "アイランド秋葉原",
        "エスパス",
        "上野",
        "アキバの",
        "抽選",
        "一般",
        "1480",
        "12",
        "25",
        "千",
        "昨日",
        "今日",
        "予想",
    ),
    *("打ち切り", "くらい", "ではなく", "間違い", "時点", "人数", *"人名番中/時月日約の(),。\n ?ﾞ:"),
]


def read(text, at="2026-12-25T09:50", author=""):
    return read_counts(text, datetime.fromisoformat(f"{at}+09:00"), AKIHABARA, author)


def stated(reading):
    return (reading.count, QUALIFIERS[reading.kind]) if reading and reading.kind in QUALIFIERS else (None, None)


@pytest.mark.parametrize("name", ["phrasings.txt", "forms.txt"])
def test_phrasings(name):
    wrong = []
    for line in lines_of(f"draw_posts/{name}"):
        label, text = line.split(" ", 1)
        count, qualifier = stated(read(text).get(ISLAND))
        if (got := f"{SIGNS[qualifier]}{count}" if count else "-") != label:
            wrong.append((got, line))
    assert wrong == []


@pytest.mark.parametrize(
    ("name", "right", "missed"),
    [("set-1", 142, 4), ("set-2", 110, 5), ("set-3", 120, 0), ("set-4", 117, 2), ("set-5", 157, 3)],
)
def test_posts_written_without_sight_of_the_rules(name, right, missed):
    score = Counter()
    for post in map(json.loads, (POSTS / f"{name}.jsonl").read_text("utf-8").splitlines()):
        (hall,) = AKIHABARA.resolve(post["hall"])
        got = stated(read(post["text"], f"2026-12-19T{post['time']}").get(hall))
        if got[0] or post["count"]:
            score["right" if got == (post["count"], post["qualifier"]) else "wrong" if got[0] else "missed"] += 1
    assert score == Counter(right=right, missed=missed)


def test_posts_about_any_of_the_halls():
    score = Counter()
    for post in map(json.loads, (POSTS / "shapes.jsonl").read_text("utf-8").splitlines()):
        found = read(post["text"], post["at"], post["author"])
        for hall in AKIHABARA:
            got, label = stated(found.get(hall)), tuple(post["counts"].get(hall.slug, ()))
            if got[0] or label:
                score["right" if got == label else "wrong" if got[0] else "missed"] += 1
    assert score == Counter(right=175, missed=2)


def test_a_line_is_no_count_before_its_own_halls_draw():
    both = "エスパス秋葉原 並び620人 アイランド秋葉原 並び600人"
    assert read(both, "2026-12-25T09:20") == {ESPASU: Count(620, "exact")}


@pytest.mark.parametrize(("occasion", "its_day", "another"), [("7の日", 17, 18), ("週末", 19, 21), ("イブ", 24, 25)])
def test_an_occasion_is_today_only_on_its_own_day(occasion, its_day, another):
    for text in (f"{occasion}のアイランド秋葉原、抽選1483人", f"アイランド秋葉原 {occasion}の抽選は1483人でした"):
        assert [bool(read(text, f"2026-12-{day}T09:50")) for day in (its_day, another)] == [True, False]


def test_the_halls_own_account_need_not_name_it():
    text = "本日は1480名様に抽選へご参加いただきました"
    assert (read(text, author="akiba_island"), read(text)) == ({ISLAND: Count(1480, "exact")}, {})


@pytest.mark.parametrize("nickname", ["アップル", "リンゴ", "島"])
def test_a_row_under_a_nickname_is_not_the_count_of_the_hall_above(nickname):
    assert read(f"アキバ\nエスパス 不明\n{nickname} 抽選142人") == {}
    assert read(f"アキバ\nエスパス 抽選356人\n{nickname} 抽選142人") == {ESPASU: Count(356, "exact")}


def test_a_clipped_name_ends_the_last_halls_turn_and_is_too_unsure_for_a_count():
    assert read("エスパス秋葉原は見てない。アップル 抽選142人") == read("秋葉原のアップルで整理券300人") == {}
    assert read("エスパス秋葉原、アップルパイ食べながら待機。抽選142人") == {ESPASU: Count(142, "exact")}


def test_taking_a_number_back():
    assert read("アイランド秋葉原 抽選1840人は間違いでした") == {ISLAND: Count(1840, "withdrawn")}


@pytest.mark.parametrize(
    ("later", "word"),
    [
        ("訂正、1840人ではなく1480人でした", Count(1480, "exact")),
        ("すみません、3人で来てます", None),
        ("さっきの抽選人数は間違いでした", Count(ANY_COUNT, "withdrawn")),
        ("訂正、55人ではなく45人でした", None),
        ("訂正、投資は35000でした", None),
        ("さっきの間違いでした。台番は512", None),
        ("訂正、一般の並びは40人でした", None),
        ("訂正、昨日の抽選は620人でした", None),
        ("訂正、パチンコの抽選は62人でした", None),
    ],
)
def test_a_correction_takes_back_only_what_it_is_about(later, word):
    at = datetime.fromisoformat("2026-12-25T11:00+09:00")
    assert read_follow_up(later, at, AKIHABARA, f"{ISLAND.name} 抽選1840人 一般55人", ISLAND) == word


@pytest.mark.parametrize(
    "later", ["すみません1480人でした", "ごめん、1480人だった", "↑1480人の間違い", "失礼しました。1480名様の間違いです"]
)
def test_a_correction_may_give_only_the_right_number(later):
    at = datetime.fromisoformat("2026-12-25T11:00+09:00")
    assert read_follow_up(later, at, AKIHABARA, f"{ISLAND.name} 抽選1840人", ISLAND) == Count(1480, "exact")


@pytest.mark.parametrize(
    ("at", "text", "expected"),
    [
        ("24T21:00", "明日は12時オープン！抽選は11:30です", time(11, 30)),
        ("24T21:00", "12/25(金)\n10:45 整列\n11:30 抽選\n12:00 開店", time(11, 30)),
        ("24T21:00", "明日の抽選時間\n9:20(パチンコ)\n9:35(スロット)", time(9, 35)),
        ("24T21:00", "あすは抽選受付 8:00〜8:20、抽選開始 ８時３０分", time(8, 30)),
        ("24T21:00", "明日の抽選は9:30から11:30に変更します", time(11, 30)),
        ("24T21:00", "明日の抽選は9:30ではなく、午後1時です", time(13)),
        ("24T21:00", "本日の抽選は9:30でした。明日の抽選は11時です", time(11)),
        ("24T21:00", "新台入替\n抽選 11:30", time(11, 30)),
        ("25T08:00", "本日は11時30分より抽選を行います", time(11, 30)),
        ("24T11:00", "明日の抽選は11:30です", None),
        ("24T21:00", "本日の抽選は11:30でした。明日もお待ちしております", None),
        ("24T21:00", "明後日の抽選は11:30です", None),
        ("24T21:00", "明日はパチンコの抽選が11:30です", None),
        ("24T21:00", "明日は抽選のあと、13時から取材です", None),
        ("24T21:00", "明日の抽選には9:20までにお越しください", None),
        ("24T21:00", "明日は15時から景品の抽選会！", None),
        ("25T08:00", "明日の抽選は11:30です", None),
    ],
)
def test_the_time_that_a_hall_gives_for_its_draw(at, text, expected):
    posted_at, day = datetime.fromisoformat(f"2026-12-{at}+09:00"), date(2026, 12, 25)
    assert read_draw_time(text, posted_at, AKIHABARA, "akiba_island", day) == expected
    assert read_draw_time(f"{ISLAND.name} {text}", posted_at, AKIHABARA, "mock_stranger", day) is None


@given(st.integers(30, 9999), st.sampled_from(["抽選{}人", "抽選は{}名でした", "{}人中12番", "{}人が抽選に参加"]))
def test_a_count_however_it_is_spelled(count, phrase):
    for spelling in spellings(count):
        assert read(f"{ISLAND.name} {phrase.format(spelling)}") == {ISLAND: Count(count, "exact")}


@given(
    st.permutations(list(AKIHABARA)),
    st.lists(st.integers(30, 9999), min_size=4, max_size=4),
    st.sampled_from(["{} {}人", "{}は{}名", "{1}人…{0}"]),
    st.sampled_from(["\n", "、", " / "]),
)
def test_each_hall_in_a_list_gets_its_own_count(halls, counts, line, separator):
    names = ["エスパス歌舞伎町", *(hall.name for hall in halls)]
    text = "今朝の抽選\n" + separator.join(map(line.format, names, counts))
    assert read(text) == {hall: Count(count, "exact") for hall, count in zip(halls, counts[1:], strict=True)}


@given(
    st.integers(1, 30_000),
    st.sampled_from(
        [
            "抽選{}番",
            "抽選{}枚",
            "昨日は抽選{}人",
            "抽選{}人？",
            "抽選の上限{}人",
            "一般{}人",
            "抽選{}人と予想",
            "抽選{}人なら",
        ]
    ),
)
def test_what_is_no_count_at_any_size(number, phrase):
    assert read(f"{ISLAND.name} {phrase.format(number)}") == {}


def assert_a_count_is_a_number_in_the_post(text):
    for author in ("", "akiba_island"):
        counts = {reading.count for reading in read(text, author=author).values()} - {ANY_COUNT}
        assert counts <= {number.value for number in find_numbers(text)}


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text(text):
    assert_a_count_is_a_number_in_the_post(f"{ISLAND.name} 抽選{text}")
