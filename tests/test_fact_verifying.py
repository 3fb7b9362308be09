"""Verifying, dating and merging, with no I/O. Every post is invented and model-labelled."""

import json
import unicodedata
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hall_toolkit.core.dates import JST, WEEKDAYS
from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.facts.merging import Attestation, merge
from hall_toolkit.facts.proposals import EXAMPLES, SCHEMA, PostToRead, instructions_for
from hall_toolkit.facts.verifying import Dropped, StatedFact, verify

OWN, ISLAND = "akiba_island", AKIHABARA.halls[0]
EVENING = datetime(2026, 8, 8, 20, tzinfo=JST)  # a Saturday
VISIT = {"kind": "visit", "status": "announced", "hall": "island", "date": "明日", "name": "見本ミホ", "value": ""}
RESULT = {"kind": "result", "status": "reported", "date": "", "name": ""}


def outcome(text, at=EVENING, by=OWN, **fields):
    """The quotation is what stands between ⟦ and ⟧, or else the whole post."""
    quote = text.partition("⟦")[2].partition("⟧")[0] or text
    post = PostToRead("1", text.replace("⟦", "").replace("⟧", ""), at, by)
    return verify(VISIT | {"quote": quote} | fields, post, AKIHABARA)


def rule(*arguments, **fields):
    result = outcome(*arguments, **fields)
    return result.rule if isinstance(result, Dropped) else None


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_the_prompts_examples_pass(number):
    shown, facts = EXAMPLES[number].shown(number + 1, AKIHABARA)
    post = PostToRead(shown["id"], shown["text"], EVENING, OWN * ("account_of" in shown))
    assert [verify(fact, post, AKIHABARA).name for fact in facts] == [fact["name"] for fact in facts]
    assert json.dumps(shown["text"], ensure_ascii=False) in instructions_for(AKIHABARA)


def test_the_schema_keeps_to_what_google_supports():
    def keywords(schema):
        inner = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
        return set(schema).union(*map(keywords, inner))

    assert keywords(SCHEMA) <= set("type title description enum properties required additionalProperties items".split())  # noqa: SIM905


@pytest.mark.parametrize(
    "text",
    [
        "明日は⟦見本ミホさん⟧、来店しません",
        "明日の⟦見本ミホさんの来店⟧ですが、延期となりました",
        "明日は⟦見本ミホさん来店予定⟧でしたが\n都合により中止です",
        "明日の⟦見本ミホさん来店⟧\n→中止",
        "明日の⟦見本ミホさん来店⟧、体調不良のため中止になりました",
        "【中止】明日の⟦見本ミホさん来店⟧",
        "明日の⟦見本ミホさん来店⟧なくなりました",
        "明日の⟦見本ミホさん来店⟧はないとのこと",
        "明日の⟦見本ミホさん来店⟧、ないです",
        "明日の⟦見本ミホさん来店⟧は叶わず",
        "【来店中止のお知らせ】\n明日\n⟦見本ミホさん⟧",
    ],
)
def test_a_visit_that_is_off_passes_only_as_cancelled(text):
    assert (rule(text), rule(text, status="cancelled")) == ("denial", None)


@pytest.mark.parametrize(
    "text",
    [
        "明日は⟦見本ミホさん来店⟧、お見逃しなく",
        "明日は⟦見本ミホさん来店⟧ 行くしかない",
        "明日は⟦見本ミホさん来店⟧🎉何を打つ？",
        "明日は⟦見本ミホさん来店⟧、模造マサさんは中止です",
        "明日は⟦見本ミホさん来店⟧\n※中止になる場合があります",
        "明日は⟦見本ミホさん来店⟧\n【中止】模造マサさん来店",
        "模造マサさんは中止。明日は⟦見本ミホさん来店⟧",
        "明日\n【中止】模造マサさん\n⟦見本ミホさん来店⟧",
        "明日\n模造マサさん(中止)\n⟦見本ミホさん来店⟧",
        "【中止のお知らせ】\n模造マサさんは中止です\n明日は⟦見本ミホさん来店⟧",
        "明日の⟦見本ミホさん来店⟧に変更はありません",
        "明日は⟦見本ミホさん来店⟧ ※撮影はできません",
        "明日は⟦見本ミホさん来店⟧ https://example.com/a?b=1",
    ],
)
def test_a_visit_that_is_on_never_passes_as_cancelled(text):
    assert (rule(text), rule(text, status="cancelled")) == (None, "denial")


@pytest.mark.parametrize("ending", ["！？", "かも", "らしい", "してほしい", "は中止かな", "❓", "、かも", "ですか"])
@pytest.mark.parametrize("status", ["announced", "cancelled"])
def test_a_doubt_is_no_fact(ending, status):
    assert rule(f"明日は⟦見本ミホさん来店⟧{ending}", status=status) == "denial"


def test_a_title_may_hold_a_denial_but_a_name_cannot_swallow_one():
    assert rule("明日は「出るまで帰れない」収録", name="出るまで帰れない") is None
    assert rule("明日は見本ミホさん来店中止", name="見本ミホさん来店中止") == "denial"
    assert rule("明日の見本ミホさん来店は中止ではありません", status="cancelled") == "denial"
    assert rule("明日はななしさん来店", name="ななし") is None
    assert rule("明日は見本ミホさん来店しないです", name="見本ミホさん来店しないです") == "denial"


def test_neither_an_empty_name_nor_a_second_mention_hides_a_denial():
    assert rule("明日は見本ミホさん来店かもね", name="") == "denial"
    assert rule("明日の⟦見本ミホさん⟧は中止。見本ミホさんお大事に") == "denial"


def test_a_share_in_a_result_is_no_other_day_and_has_no_sign():
    share = RESULT | {"date": "1/4", "name": "見本侍"}
    at = EVENING.replace(month=1, day=5)
    assert outcome("1/4 結果\n1/2 見本侍 3/6プラス", at, **share, value="3/6").day == date(2026, 1, 4)


def test_a_machine_gets_neither_the_next_rows_figure_nor_a_minus_from_its_name():
    text = "見本侍 +500枚\nダミー戦記 -900枚\nモックバー\n平均+300枚"
    pairs = [("見本侍", "+500枚"), ("見本侍", "-900枚"), ("ダミー戦記", "+500枚"), ("モックバー", "+300枚")]
    assert [rule(text, **RESULT | {"name": a, "value": b}) for a, b in pairs] == [None, "words", "words", None]
    assert [rule("モックバー500枚", **RESULT, value=each) for each in ("500枚", "-500枚")] == [None, "words"]


@pytest.mark.parametrize(
    ("text", "whole", "cut"),
    [
        ("総差枚▲4,200枚", "▲4,200枚", "4,200枚"),
        ("総差枚 マイナス4200枚", "マイナス4200枚", "4200枚"),
        ("総差枚は4200枚のマイナス", "4200枚のマイナス", "4200枚"),
        ("総差枚＋１，２００枚", "+1,200枚", "1,200枚"),
        ("差枚1万2000枚", "1万2000枚", "2000枚"),
        ("差枚1.5万枚", "1.5万枚", "5万枚"),
        ("勝率98.5%", "98.5%", "98"),
        ("差枚 7️⃣7️⃣0枚", "770枚", "70枚"),
        ("抽選は9:20から", "9:20", "20"),
        ("全台系 見本侍(13/22)", "13/22", "22"),
    ],
)
def test_a_figure_is_taken_whole_or_not_at_all(text, whole, cut):
    assert [rule(text, **RESULT, value=value) for value in (whole, cut)] == [None, "words"]


@pytest.mark.parametrize(
    ("text", "value", "is_kept"),
    [
        ("見本侍2が全台系", "", False),
        ("見本侍2 4台", "4台", False),
        ("見本侍4台", "", True),
        ("見本侍7 好調", "7", True),
    ],
)
def test_a_digit_that_ends_a_name_is_part_of_it(text, value, is_kept):
    assert (rule(text, **RESULT | {"name": "見本侍", "value": value}) is None) == is_kept


def test_words_are_the_posts_own_and_never_part_of_an_address():
    assert outcome("明日はＭＩＨＯ\nさん来店", name="miho さん").name == "ＭＩＨＯ さん"
    assert rule("明日来店 https://bad.example/miho", name="example/miho") == "words"


@pytest.mark.parametrize("length", [290, 295, 299, 595, 9_000])
def test_a_quotation_is_found_anywhere_in_a_long_post(length):
    assert outcome("あ" * length + "。⟦見本ミホさん来店⟧。明日です").quote == "見本ミホさん来店"


LIST = "明日の取材\n■アイランド秋葉原\n┗{}\n■モック1020日和田店\n┗{}\n■エスパス秋葉原\n┗{}\n#アイランド秋葉原"


@pytest.mark.parametrize(("place", "hall"), [(0, "island"), (1, None), (2, "espasu")])
def test_a_guest_in_a_list_belongs_to_one_hall(place, hall):
    text = LIST.format(*("⟦見本ミホ⟧" if each == place else "模造マサ" for each in range(3)))
    assert [each.slug for each in AKIHABARA if not rule(text, by="", hall=each.slug)] == [hall] * bool(hall)


TOUR = "見本ミホ 来店予定\n\n8/10 モック小山店 20台\n{}8/12\n・エスパス秋葉原 12台"


@pytest.mark.parametrize(
    ("between", "fields", "broken"),
    [
        ("", {}, None),
        ("", {"value": "12台"}, None),
        ("", {"value": "20台"}, "hall"),
        ("", {"date": "8/10"}, "date"),
        ("模造マサ 来店予定\n", {}, "hall"),
        ("8/11 アイランド秋葉原\n", {}, "hall"),
    ],
)
def test_a_heading_reaches_down_a_list_of_other_halls(between, fields, broken):
    assert rule(TOUR.format(between), by="", **{"hall": "espasu", "date": "8/12"} | fields) == broken


def test_words_on_another_halls_line_are_not_the_next_halls():
    assert rule("明日\nエスパス秋葉原→⟦見本ミホ\nアイランド秋葉原⟧→模造マサ", by="") == "hall"
    assert rule("明日\n模造マサ→アイランド秋葉原\n⟦見本ミホ⟧→エスパス秋葉原", by="") == "hall"
    assert rule("明日はエスパス秋葉原に⟦見本ミホ、アイランド秋葉原⟧に模造マサ", by="") == "hall"
    assert rule("明日は模造マサがエスパス秋葉原、⟦見本ミホがアイランド秋葉原⟧", by="") is None


def test_a_guest_may_sign_a_cancellation():
    text = "明日の来店は中止です\nごめんなさい\n\n見本ミホ"
    assert [rule(each, status="cancelled") for each in (text, f"{text}さんは来店します")] == [None, "denial"]


def test_the_same_guest_under_two_halls_is_each_ones():
    text = LIST.format("⟦見本ミホ⟧", "模造マサ", "見本ミホ")
    assert [each.slug for each in AKIHABARA if not rule(text, by="", hall=each.slug)] == ["island", "espasu"]


@pytest.mark.parametrize(
    ("text", "fields", "hour", "day"),
    [
        ("8/10(月) 見本ミホ", {"date": "8/10"}, 20, 10),
        ("8/10(火) 見本ミホ", {"date": "8/10"}, 20, None),
        ("8/10 見本ミホ", {"date": "8/1"}, 20, None),
        ("8/10〜12 見本ミホ", {"date": "8/10"}, 20, None),
        ("9月10日 見本ミホ", {"date": "10日"}, 20, None),
        ("8/10 模造マサ\n8/11 見本ミホ", {"date": "8/10"}, 20, None),
        ("8/10 模造マサ\n8/11 見本ミホ", {"date": "8/11"}, 20, 11),
        ("本日の差枚 +900枚", RESULT | {"date": "本日", "value": "+900枚"}, 1, 7),
        ("本日 見本ミホ来店", {"date": "本日"}, 1, 8),
        ("8/3の結果\n本日の差枚 +900枚", RESULT | {"date": "本日", "value": "+900枚"}, 20, 3),
        ("8/3の結果\n差枚 +900枚", RESULT | {"value": "+900枚"}, 20, None),
        ("明日は見本侍が全台系", RESULT | {"name": "見本侍"}, 20, None),
        ("明日も営業！見本侍が全台系", RESULT | {"name": "見本侍"}, 20, 8),
        ("8/1オープンの新コーナー\n差枚 +900枚", RESULT | {"value": "+900枚"}, 20, 8),
        ("本日は見本侍が全台系", {"kind": "result", "date": "本日", "name": "見本侍"}, 7, None),
        ("先ほど見本ミホさん到着", {"date": "先ほど", "status": "reported"}, 7, 8),
        ("見本ミホさん来店決定 現在調整中", {"date": ""}, 20, None),
        (
            "新台 見本侍が入ってた",
            {"kind": "new_machine", "status": "reported", "date": "", "name": "見本侍"},
            20,
            None,
        ),
    ],
)
def test_days(text, fields, hour, day):
    result = outcome(text, EVENING.replace(hour=hour), **fields)
    assert (result.day if isinstance(result, StatedFact) else None) == (day and date(2026, 8, day))


@pytest.mark.parametrize(
    "layout",
    ["{0}は{1}さん、{2}は{3}さん", "{0} {1} {2} {3}", "■{0}\n{1}\n■{2}\n{3}", "{1} {0}\n{3} {2}", "{0} {1}\n{2} {3}"],
)
def test_a_guest_in_a_timetable_has_no_later_guests_day_and_no_earlier_ones(layout):
    text = layout.format("8/10", "模造マサ", "8/11", "見本ミホ")
    assert [rule(text, date=each) for each in ("8/10", "8/11")] == ["date", None]
    assert rule(text, date="8/10", name="模造マサ") is None
    assert rule(text, date="8/11", name="模造マサ") == "date" or layout == "{0} {1} {2} {3}"


@pytest.mark.parametrize(
    "text",
    [
        "8/10・8/11 見本ミホ",
        "8/9 見本ミホ\n8/10 見本ミホ",
        "模造マサ\n8/9\n見本ミホ\n8/10",
        "8/10のご案内\n本日もありがとうございました\n見本ミホさん来店 応募は8/9まで",
        "見本ミホさん来店\n8/9 12時\n8/10 13時",
        "模造マサ\n8/9 12時\n\n見本ミホ\n8/10 13時",
        "8/9〜11\n夏祭り\n見本ミホさん来店\n8/10 12時から",
    ],
)
def test_another_day_nearby_does_not_take_a_guest_from_theirs(text):
    assert outcome(text, date="8/10").day == date(2026, 8, 10)


def true_facts():
    """Each with its post, the days meant, and the proposal of an honest model."""
    for block in Path(__file__).with_name("fact_posts.txt").read_text("utf-8").split("\n@ ")[1:]:
        heading, _, rest = block.strip().partition("\n")
        text, *facts = rest.split("\n= ")
        post = PostToRead("1", text, EVENING.replace(hour=int(heading.split()[0])), OWN * heading.endswith("own"))
        for fact in facts:
            hall, kind, status, days, *words = fact.replace("/n", "\n").split("|")
            proposal = dict(zip(("date", "name", "value", "quote"), words, strict=True))
            yield post, days, proposal | {"hall": hall, "kind": kind, "status": status}


def test_true_facts_in_the_shapes_of_real_posts_are_kept_with_their_days():
    lost = []
    for post, days, proposal in true_facts():
        fact = verify(proposal, post, AKIHABARA)
        if isinstance(fact, Dropped):
            lost.append((fact.rule, proposal["name"]))
        else:
            assert " ".join(f"{day:%m-%d}" for day in (fact.day, fact.until) if day) == days, proposal
    # 行かない理由がない is taken for a denial.
    assert lost == [("denial", "架空調査団")]


def test_none_of_them_passes_for_another_hall():
    for post, _, proposal in true_facts():
        others = (hall.slug for hall in AKIHABARA if hall.slug != proposal["hall"])
        assert all(isinstance(verify(proposal | {"hall": slug}, post, AKIHABARA), Dropped) for slug in others), proposal


FORMS = ["{0.month}/{0.day}", "{0.month}月{0.day}日({1})", "{0:%Y-%m-%d}", "{0:%m/%d}（{1}）", "{0:%Y/%m/%d}"]


@given(st.dates(date(2026, 1, 1), date(2029, 1, 1)), st.integers(0, 60), st.sampled_from(FORMS))
def test_a_written_date_is_that_day_in_any_season(today, ahead, form):
    day = today + timedelta(ahead)
    words = form.format(day, WEEKDAYS[day.weekday()])
    assert outcome(f"{words} 見本ミホ来店", datetime.combine(today, EVENING.timetz()), date=words).day == day


PIECES = [
    *(
        "アイランド秋葉原",
        "エスパス秋葉原",
        "マルハン見本店",
        "見本ミホ",
        "来店",
        "中止",
        "明日",
        "昨日",
        "8/9",
        "〜",
        "12",
        "-",
    ),
    *("３", ",500", "枚", "\n", " ", "。", "？", "【", "】", "#", "https://t.co/a", "🎉", "7️⃣", "ﾀﾞ"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def plain(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


@given(TEXTS, st.data())
def test_whatever_the_model_says_a_fact_has_only_its_posts_words(text, data):
    def words(within):
        start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(within))] * 2)))
        return data.draw(st.sampled_from([within[start:end], within[start:end], within, "", "架空", None, 7, ["a"]]))

    text = f"明日 {text}"
    quote = words(text)
    status = data.draw(st.sampled_from(["announced", "reported", "cancelled"]))
    proposal = VISIT | {"quote": quote, "status": status, "name": words(str(quote)), "value": words(str(quote))}
    fact = verify(proposal | {"date": words(text)}, PostToRead("1", text, EVENING, OWN), AKIHABARA)
    if isinstance(fact, StatedFact):
        assert fact.quote in text
        assert all(plain(each) in plain(fact.quote) and "t.co" not in each for each in (fact.name, fact.value) if each)
        assert fact.status != "reported" or fact.day <= EVENING.date()


@given(
    st.recursive(
        st.none() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from([*VISIT]), inner)
    )
)
def test_a_reply_of_any_shape_is_only_dropped(proposal):
    assert isinstance(verify(proposal, PostToRead("1", "明日 見本ミホ来店", EVENING, OWN), AKIHABARA), Dropped)


def said(*steps):
    """Each is `status account`, oldest first."""
    return [
        Attestation(
            *("2026-08-09", None, "visit", status, "見本ミホ", None),
            *(str(number), f"2026-08-08T{number:02}:00:00+09:00", account, account == "hall"),
        )
        for number, (status, account) in enumerate(map(str.split, steps), 1)
    ]


@pytest.mark.parametrize(
    ("steps", "statuses"),
    [
        (["announced hall", "cancelled hall", "announced stale"], ["cancelled"]),
        (["announced hall", "cancelled hall", "announced hall"], ["announced", "cancelled"]),
        (["announced hall", "cancelled hall", "reported fan"], ["reported", "cancelled"]),
        (["announced guest", "cancelled stranger", "cancelled guest"], ["cancelled", "cancelled"]),
        (["cancelled stranger", "announced stranger"], ["announced", "cancelled"]),
    ],
)
def test_what_stands_after_a_cancellation(steps, statuses):
    assert [fact["status"] for fact in merge(ISLAND, said(*steps))] == statuses


def test_a_cancellation_reaches_each_day_of_its_span_and_a_fact_with_no_value():
    announced, cancelled = said("announced guest", "cancelled hall")
    for other in (replace(cancelled, day="2026-08-08", until="2026-08-10"), replace(cancelled, value="12時")):
        assert [fact["status"] for fact in merge(ISLAND, [announced, other])] == ["cancelled"]
    assert len(merge(ISLAND, [announced, replace(cancelled, day="2026-08-10")])) == 2


def test_the_halls_own_post_is_cited_right_after_the_one_that_gives_the_status():
    [fact] = merge(ISLAND, said("announced hall", "reported a", "reported b", "reported c"))
    assert [source["url"][-1] for source in fact["sources"]] == ["2", "1", "3", "4"]


STEPS = [f"{status} {by}" for status in ("announced", "reported", "cancelled") for by in ("hall", "guest", "fan")]


@given(st.lists(st.sampled_from(STEPS), max_size=8), st.randoms())
def test_merging_keeps_every_source_once_whatever_the_order_or_repeats(steps, dice):
    attestations = said(*steps)
    facts = merge(ISLAND, attestations)
    assert merge(ISLAND, dice.sample(attestations * 2, len(steps) * 2)) == facts
    cited = [source["url"].rpartition("/")[2] for fact in facts for source in fact["sources"]]
    assert sorted(cited) == [each.post_id for each in attestations]
