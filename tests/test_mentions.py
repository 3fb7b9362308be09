"""Which hall a text is about. The posts are invented."""

from dataclasses import replace

import pytest

from hall_toolkit.core.halls import AKIHABARA, Hall, HallList
from hall_toolkit.japanese.mentions import find_mentions, halls_of


def about(text, halls=AKIHABARA, author=""):
    return " ".join(hall.slug for hall in halls_of(text, halls, author))


@pytest.mark.parametrize(
    ("text", "slugs"),
    [
        ("ｱｲﾗﾝﾄﾞ 秋葉原に来た", "island"),
        ("アキバのエスパス最高", "espasu"),
        ("エスパス日拓秋葉原駅前店", "espasu"),
        ("ビッグアップル.秋葉原店", "bigapple"),
        ("アキバのビックアップル", "bigapple"),
        ("今日の秋葉原\nアイランド 1480人\nエスパス 386人", "island espasu"),
        ("アイランド 抽選1480人 #秋葉原", "island"),
        ("エスパス上野からエスパス秋葉原へ", "espasu"),
        ("エスパス歌舞伎町は1200人、秋葉原は400人", "espasu"),
        ("馬場のエスパス 抽選900人。明日は秋葉原", ""),
        ("エスパス 抽選900人。秋葉原はどうだろう", ""),
        ("アイランド 抽選1480人", ""),
        ("秋葉原でロングアイランドを飲んだ", ""),
        ("秋葉原で見たアイランドキッチン", ""),
        ("エスパス歌舞伎町に新台。秋葉原から移動します", ""),
        ("アキバは見送ってエスパスへ", ""),
        ("秋葉原 エスパス上野", ""),
        ("上野のエスパス。帰りに秋葉原", ""),
        ("エスパス架空台店に来た。秋葉原は混む", ""),
        ("エスパス日拓 新宿歌舞伎町店。エスパスは秋葉原も混む", ""),
    ],
)
def test_the_halls_of_a_post(text, slugs):
    assert about(text) == slugs


def test_a_halls_own_account_and_its_reporters():
    halls = HallList(tuple(replace(hall, reporters=("Demo_Counter",)) for hall in AKIHABARA))
    assert about("ご案内です", halls, "AKIBA_ISLAND") == "island"
    assert about("エスパス 386人", halls, "demo_counter") == "espasu"
    assert about("エスパス上野 386人", halls, "demo_counter") == ""


def test_two_branches_may_share_a_short_name():
    ueno = Hall("ueno", "エスパス上野本館", short_name="エスパス", area=("上野",))
    halls = HallList((*AKIHABARA, ueno))
    assert (about("上野のエスパス", halls), about("アキバのエスパス", halls)) == ("ueno", "espasu")


def test_each_part_of_a_text_has_its_hall():
    text = "ｱｲﾗﾝﾄﾞは1人、マルハン新宿は2人、千葉から来て3人、ビッグアップルは4人"
    mentions = find_mentions(text, AKIHABARA)
    assert [(text[each.start : each.end], each.hall and each.hall.slug, each.is_sure) for each in mentions] == [
        ("ｱｲﾗﾝﾄﾞ", "island", False),
        ("マルハン新宿", None, True),
        ("ビッグアップル", "bigapple", False),
    ]
