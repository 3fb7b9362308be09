"""`hall-toolkit record`, the sheets that it reads, and the usual count. Every count and name is invented."""

import csv
import json
from datetime import date
from pathlib import Path

import openpyxl
import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from hall_toolkit.cli import build_app, sheets
from hall_toolkit.core.errors import SettingsError, StoreError
from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.display.draw_charts import draws_card, trend_chart
from tests.support.draws import DAY, NEXT_DAY, draws, hall_file, jst, summary, witness
from tests.support.tools import days

HEADER = "日付,店舗,人数"


@pytest.fixture(autouse=True)
def _next_day():
    with time_machine.travel(jst("00:30", NEXT_DAY)):
        yield


def run(*words):
    return CliRunner().invoke(build_app(), words, catch_exceptions=False)


def written(*lines, encoding="utf-8", name="sheet.csv"):
    Path(name).write_bytes("".join(f"{line}\r\n" for line in lines).encode(encoding))
    return name


def load(*lines):
    return run("record", "--file", written(*lines))


def read(name):
    sheet = sheets.read_sheet(Path(name), AKIHABARA)
    return {f"{day:%m/%d} {hall.slug}": tuple(filter(None, count)) for (hall, day), count in sheet.counts.items()}


def row(day, **settings):
    return draws(days(day), **settings)["days"][0]


def test_a_recorded_count_wins_until_it_is_removed(each_store, upstream):
    upstream.has_posts(witness(1843))
    draws()
    run("record", "アイランド", "昨日", "約1,500人", "--note", "店員に確認")
    sent, [found] = upstream.count("x"), draws({"refresh": True})["days"]
    wanted = {"status": "recorded", "count": 1500, "qualifier": "about", "note": "店員に確認", "final": True}
    assert (found | wanted, found["sources"], upstream.count("x")) == (found, [], sent)
    run("record", "island", DAY, "--remove")
    assert summary(draws()) == [("single", 1843)]


@pytest.mark.parametrize(
    "words",
    [
        "island 昨日",
        "island 明日 300",
        "uno 昨日 300",
        "island 昨日 多め",
        "island 昨日 3 --remove",
        "island --file a.csv",
    ],
)
def test_a_slip_at_the_prompt_is_refused(words):
    with pytest.raises(SettingsError):
        run("record", *words.split())


@pytest.mark.parametrize(
    ("encoding", "gap"), [("cp932", ","), ("utf-8-sig", ","), ("utf-8", ";"), ("utf-16", "\t")], ids=str
)
def test_a_sheet_in_each_form_that_excel_saves(encoding, gap):
    lines = [
        *("抽選の記録|||", "", "人数 (人)|曜日|店舗|日付|備考"),
        '"1,203"|月|アイランド|2025/3/3 0:00|"﨑山①\n雨"',
        *("８００人超|火|エスパス|令和7年3月4日|－", "ー|水|エスパス|2025/3/5|", "|||2031/1/1|"),
        *("人数 (人)|曜日|店舗|日付|備考", "300くらい|木|bigapple|20250306|"),
    ]
    assert read(written(*(line.replace("|", gap) for line in lines), encoding=encoding)) == {
        "03/03 island": (1203, "exact", "﨑山①\n雨"),
        "03/04 espasu": (800, "at_least"),
        "03/06 bigapple": (300, "about"),
    }


@pytest.mark.parametrize(
    "day", ["平成31年3月4日 月曜日", "H31.3.4", "2019/3/4 9:30", "2019/3/4(祝)", "２０１９０３０４"]
)
def test_a_date_as_a_sheet_shows_it(day):
    assert sheets.read_day(day) == date(2019, 3, 4)


def test_a_count_merged_over_two_days_is_the_first_ones_alone():
    book = openpyxl.Workbook()
    for cells in (HEADER.split(","), [date(2025, 3, 3), "island", 500], [date(2025, 3, 4), "island"]):
        book.active.append(cells)
    book.active.merge_cells("C2:C3")
    book.save("sheet.xlsx")
    assert read("sheet.xlsx") == {"03/03 island": (500, "exact")}


def test_an_empty_cell_removes_nothing():
    def loaded(cells):
        load(f"{HEADER},備考,取材", f"2025/3/3,island,{cells}")
        result = draws(days("2025-03-03") | {"group_by": "visit"})
        return result["days"][0]["note"], result["groups"][0]["key"]

    assert loaded("500,雨,架空太郎") == loaded("500,,") == loaded("500,-,-") == ("雨", "架空太郎")
    assert loaded("600,,なし") == (None, "なし")  # a note goes with its count


def test_every_tab_of_a_workbook_that_has_the_header():
    book = openpyxl.Workbook()
    book.active.append(["メモ"])
    long, wide = book.create_sheet("3月"), book.create_sheet("4月")
    for cells in (HEADER.split(","), [date(2025, 3, 3), "island", 1203.0], [None, "espasu", 410]):
        long.append(cells)
    long.merge_cells("A2:A3")
    wide["B3"], wide["C3"], wide["D3"], wide["B4"], wide["C4"] = "日付", "エスパス", "架空館", date(2025, 4, 1), 77
    book.save("sheet.xlsx")
    assert read("sheet.xlsx") == {
        "03/03 island": (1203, "exact"),
        "03/03 espasu": (410, "exact"),
        "04/01 espasu": (77, "exact"),
    }
    assert "列「架空館」" in run("record", "--file", "sheet.xlsx").stderr
    wide["C4"] = "多め"
    book.save("sheet.xlsx")
    with pytest.raises(SettingsError, match="シート「4月」の4行目"):
        read("sheet.xlsx")
    wide["C4"] = "#N/A"
    book.save("sheet.xlsx")
    with pytest.raises(SettingsError, match=r"4行目.*#N/A"):
        read("sheet.xlsx")
    wide["XFD1000000"] = "x"
    book.save("sheet.xlsx")
    with pytest.raises(SettingsError, match="XFD"):
        read("sheet.xlsx")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("3/4,island,500", "年から"),
        ("2027/1/1,island,500", "今日まで"),
        ("2025/3/4,架空館,500", "一覧にありません"),
        ("2025/3/4,island,1.480", "人数として"),
        ("2025/3/4,island,300 40", "人数として"),
        ("2025/3/4,island,500,#REF!", "Excel のエラー"),
        ("2025/3/4,island,1,480", "引用符"),
        ("2025/3/4,island,500,,余り", "見出しのない列"),
        ("2025/3/3,island,501", "別の人数"),
        ('2025/3/4,island,500,"閉じ忘れ', "引用符"),
        ("日付,アイランド,island", "2つ"),
    ],
)
def test_a_fault_names_its_line_and_nothing_is_stored(line, cause):
    with pytest.raises(SettingsError, match=f"の5行目.*{cause}"):
        load(f"{HEADER},備考", '2025/3/3,island,500,"二行の\n備考"', "", line, "2025/3/5,island,500")
    assert row("2025-03-03")["count"] is None


def test_too_many_rows(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 2)
    lines = [HEADER, *(f"2025/3/{n},island,500" for n in (1, 2, 3))]
    assert len(read(written(*lines[:-1]))) == 2
    with pytest.raises(SettingsError, match="2行まで"):
        read(written(*lines))


def test_a_store_that_fails_part_way_keeps_none(each_store, monkeypatch):
    def fail(*_):
        raise StoreError("ディスクがいっぱいです")

    monkeypatch.setattr("hall_toolkit.cli.record.record_visits", fail)
    assert (load(HEADER, "2025/3/3,island,500").exit_code, row("2025-03-03")["count"]) == (1, None)


@given(st.text('日付,店舗人数"\n\t2025/island約-\0', max_size=40), st.sampled_from(["csv", "xlsx"]))
def test_any_file_is_read_or_refused_in_words(text, suffix):
    try:
        counts = read(written(HEADER, text, name=f"sheet.{suffix}"))
    except SettingsError as error:
        counts = {str(error): ()}
    assert all(key.startswith("sheet.") or key.endswith("island") for key in counts)


@given(st.integers(1, 99_999), st.sampled_from(["{}", "{:,}", "{}人", " {}名 "]), st.sampled_from(["", "約", "以上"]))
def test_a_count_is_read_however_it_is_typed(number, form, hedge):
    typed = hedge * (hedge == "約") + form.format(number) + hedge * (hedge == "以上")
    assert sheets.read_count(typed)[:2] == (number, {"": "exact", "約": "about", "以上": "at_least"}[hedge])


def test_our_own_csv_changes_nothing_but_what_was_edited(upstream):
    upstream.has_posts(witness(1483), witness(700, day="2026-12-24"))
    run("record", "island", "2026-12-23", "800以上", "--note", "店頭で確認")
    before = json.loads(run("draws", "--hall", "island", "--from", "12/23", "--to", DAY, "--json").stdout)["days"]
    run("draws", "--hall", "island", "--from", "12/23", "--to", DAY, "--out", "ours.csv")
    Path("ours.csv").write_bytes(Path("ours.csv").read_bytes().replace(b",700,", b",707,"))
    assert not run("record", "--file", "ours.csv").stderr
    after = draws(days("2026-12-23", DAY))
    assert (summary(after), after["days"][0]) == ([("recorded", 800), ("recorded", 707), ("single", 1483)], before[0])


def test_day_types_and_the_usual_count():
    halls = hall_file('[halls.island]\nspecial_days = ["7のつく日"]')
    counts = {"2024/4/8": 1, "2024/4/9": 200, "2025/3/3": 301, "2025/3/4": 900, "2025/3/5": 400, "2025/4/9": 5}
    load(HEADER, *(f"{day},island,{count}" for day, count in (counts | {"2025/3/7": 2000, "2025/3/20": 700}).items()))
    types = {"2025-03-07": "7のつく日", "2025-03-20": "土日祝", "2025-03-22": "土日祝", "2025-04-09": "平日"}
    assert {day: row(day, halls_file=halls)["day_type"] for day in types} == types
    assert row("2025-04-09", halls_file=halls)["usual"] == {"days": 4, "median": 350.5, "min": 200, "max": 900}
    assert row("2025-03-22", halls_file=halls)["usual"] is None


def test_visits_make_groups_and_go_with_their_day(each_store):
    lines = ["2025/3/3,island,900,=架空TV、架空太郎", "2025/3/4,island,700,架空太郎", "2025/3/5,island,300,"]
    load(f"{HEADER},取材", *lines)
    asked = ("draws", "--hall", "island", "--from", "2025/3/1", "--to", "2025/3/31", "--group-by", "visit")

    def groups():
        run(*asked, "--out", "groups.csv")
        return [cells[2:5] for cells in csv.reader(Path("groups.csv").read_text("utf-8-sig").splitlines())][1:]

    assert groups() == [["'=架空TV", "1", "900"], ["架空太郎", "2", "800"], ["なし", "1", "300"]]
    run("record", "island", "2025/3/3", "--remove"), run("record", "island", "2025/3/3", "500")
    assert groups() == [["架空太郎", "1", "700"], ["なし", "2", "400"]]


def test_every_view_shows_the_usual_count_and_that_a_count_is_provisional(upstream):
    load(HEADER, *(f"2026/12/{n},island,617" for n in (1, 2, 3)))
    upstream.has_posts(witness(1483))
    with time_machine.travel(jst("10:05")):
        views = run("draws", "--hall", "island").stdout, draws_card(draws().data)
        chart = trend_chart(draws(days("2026-12-24", DAY))["days"], is_demo=False)
    assert all(words in view for view in views for words in ("1,483人", "暫定", "平日の中央値 617人（3日）"))
    assert all(words in chart for words in (">1,600<", ">800<", "点線の枠 暫定"))
