"""What a hall file may say about halls and mutes."""

from dataclasses import replace
from datetime import date, time, timedelta
from pathlib import Path

import pytest

from hall_toolkit.core.errors import SettingsError
from hall_toolkit.core.halls import AKIHABARA, Hall, Mute, special_day_test
from hall_toolkit.runtime.hall_file import load_halls


def load(text):
    Path("halls.toml").write_text(text, "utf-8")
    return load_halls(Path("halls.toml"))


def test_extending_changes_only_the_keys_given():
    halls = load("""
        extend = true
        [halls.Island]
        reporters = ["@demo_counter", "https://x.com/demo_counter"]
        [halls.kaku]
        name = "架空会館上野"
        short_name = "架空会館"
        area = "上野"
        [mute]
        accounts = ["demo_spam"]
        words = ["無料配布"]
    """)
    island, *others = AKIHABARA
    added = Hall("kaku", "架空会館上野", short_name="架空会館", area=("上野",), draw_time=time(9))
    assert halls.halls == (replace(island, reporters=("demo_counter",)), *others, added)
    assert halls.mute == Mute(("demo_spam",), ("無料配布",))


def test_a_replacing_file_keeps_only_a_built_in_halls_draw_time():
    assert load('[halls.espasu]\nname = "エスパス秋葉原"').halls == (
        Hall("espasu", "エスパス秋葉原", draw_time=time(9, 15)),
    )


@pytest.mark.parametrize("typed", ['"7:30"', '"07:30"', '"７：３０"', '"7時半"', '"7時30分"', "07:30:00"])
def test_draw_times(typed):
    assert load(f"extend = true\n[halls.island]\ndraw_time = {typed}").halls[0].draw_time == time(7, 30)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('extend = "true"', "extend は"),
        ('[mute]\nwords = ["配布"]', "extend = true"),
        ('[halls.island]\naliases = ["島"]', r"\[halls.island\].*extend = true"),
        ("[halls.island]\nextend = true", "先頭"),
        ('extend = true\n[halls.island]\ndraw_time = "12:00"', "draw_time"),
        ("extend = true\n[halls.island]\ndraw_time = 9.30", "draw_time"),
        ('extend = true\n[halls.island]\nreporters = ["a b"]', "reporters"),
        ("extend = true\n[halls.island]\narea = ['\" OR \"']", "area"),
        ('extend = true\n[halls.b]\nname = "秋葉原エスパス"', "halls.espasu"),
        ("extend = true\n[halls.island]\n[halls.ISLAND]", "slug"),
        ('extend = true\n[mute]\nword = ["配布"]', r"\[mute\] word "),
        ('extend = true\nmute = ["配布"]', r"\[mute\]"),
        ('extend = true\nhalls = ["島"]', r"\[halls.<slug>\]"),
        ('extend = true\n[topics]\naccounts = ["demo"]', r"\[topics\] accounts "),
        *(
            (f'extend = true\n[halls.island]\nspecial_days = ["{day}"]', f"special_days の「{day}」")
            for day in ("32日", "2/30", "第6土曜", "たまに")
        ),
        pytest.param("extend = " + "[" * 3000 + "]" * 3000, "入れ子", id="nested"),
        pytest.param("extend = " + "9" * 5000, "TOML", id="long number"),
    ],
)
def test_a_fault_is_named(text, named):
    with pytest.raises(SettingsError, match=named):
        load(text)


@pytest.mark.parametrize(
    ("written", "days"),
    [
        ("７の付く日", [7, 17, 27]),
        ("0のつく日", [10, 20]),
        ("毎月 8日", [8]),
        ("ゾロ目", [2, 11, 22]),
        ("月末", [29]),
        ("第三金曜日", [18]),
        ("2月14日", [14]),
        ("3/14", []),
    ],
)
def test_special_days_of_a_leap_february(written, days):
    halls = load(f'extend = true\n[halls.island]\nspecial_days = "{written}"\n[topics]\nwords = "抽選会"')
    assert (halls.halls[0].special_days, halls.topic_words) == ((written,), ("抽選会",))
    february = (date(2028, 2, 1) + timedelta(days=each) for each in range(29))
    assert [day.day for day in filter(special_day_test(written), february)] == days
