"""`draws`: the draw counts as a table, or in a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from hall_toolkit.cli.options import AsJson, Date, Demo, From, Halls, To, in_flags, pipeline_for, typed_period
from hall_toolkit.cli.output import destination
from hall_toolkit.cli.presenting import aligned, csv_text, present
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.safe_text import one_line
from hall_toolkit.core.shapes import DrawResult, DrawRow
from hall_toolkit.display import draw_labels
from hall_toolkit.display.draw_charts import draws_page
from hall_toolkit.draws.notes import RECORDED, SOME_ARE_PROVISIONAL
from hall_toolkit.tools.get_hall_draw_counts import build

_TEN_YEARS = 3654  # days, with both ends
_GROUPS = "weekday（曜日）、last_digit（日付の末尾）、week（週）、day_type（日の種類）、visit（来店・取材）で集計する。"


def draws(
    halls: Halls = None,
    date: Date = None,
    date_from: From = None,
    date_to: To = None,
    group_by: Annotated[str | None, typer.Option(metavar="単位", help=_GROUPS)] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="保存済みの日も検索し直す（有料）。")] = False,
    as_json: AsJson = False,
    out: Annotated[
        Path | None, typer.Option(metavar="ファイル", help="保存先。.csv、.html、.json のいずれか。")
    ] = None,
    demo: Demo = False,
) -> None:
    """朝の抽選人数を調べて履歴に残す。日付を省くと今日、--from だけなら今日まで（最長10年）。確定した日は無料。

    \b
    例:
      hall-toolkit draws --date 昨日
      hall-toolkit draws --hall island --from 2025/1/1 --group-by day_type
      hall-toolkit draws --from 12/1 --out 12月.csv
    """
    out = destination(out, (".csv", ".html", ".json"))
    pipeline = pipeline_for(demo, needs_extended=True)
    period = typed_period(date, date_from, date_to or (date_from and now_jst().date().isoformat()))
    outcome = pipeline.call(
        build(pipeline, _TEN_YEARS), {"halls": halls, **period, "group_by": group_by, "refresh": refresh}
    )
    present(pipeline, outcome, _readable, as_json, out, {".csv": _sheet, ".html": draws_page})


def _sheet(result: DrawResult) -> str:
    return csv_text(_day_cells(result) if result["groups"] is None else _group_cells(result))


def _readable(result: DrawResult) -> str:

    rows = result["days"]
    notes = {note: number for number, note in enumerate(dict.fromkeys(filter(None, map(_note, rows))), 1)}
    has_usual, has_years = any(row["usual"] for row in rows), result["date_from"][:4] != result["date_to"][:4]
    days = [["日付", "店舗", "人数", "状態", *["ふだん"] * has_usual, "出典"]]
    for row in rows:
        day = draw_labels.short_day(row["date"], has_year=has_years)
        status = draw_labels.standing(row) + (f" *{notes[note]}" if (note := _note(row)) else "")
        cells = [day, row["hall_name"], draw_labels.count(row), status, *[draw_labels.usual(row)] * has_usual]
        first, *others = [url if row["count"] else f"{label} {url}" for label, url in draw_labels.links(row)] or [""]
        days += [[*cells, first], *([""] * len(cells) + [other] for other in others)]
    lines = list(aligned(days, numbers=[2]))
    if result["groups"]:
        _, *groups = _group_cells(result)
        cells_of_groups = [[str(name), str(key), *(f"{n:,}" for n in numbers)] for _, name, key, *numbers in groups]
        lines += ["", *aligned([["店舗", "区分", "日数", "中央値", "最小", "最大"], *cells_of_groups], range(2, 6))]
    lines += ["", *(f"*{number} {note}" for note, number in notes.items())]
    beyond_the_legend = (each for each in result["cautions"] if each not in (RECORDED, SOME_ARE_PROVISIONAL))
    cautions = map(in_flags, filter(None, (draw_labels.meaning(rows), *beyond_the_legend)))
    lines += [f"※ {caution}" for caution in cautions if caution not in notes]
    return "\n".join([*lines, f"費用: ${result['cost_usd']:.3f}"])


def _note(row: DrawRow) -> str:
    """The editor's own words are left as they are. That a count is provisional stands beside it already."""
    if row["status"] == "recorded":
        return one_line(row["note"] or "")
    return in_flags(row["note"] or "") if row["count"] is None else ""


def _day_cells(result: DrawResult) -> Iterator[list[object]]:

    yield ["date", "hall", "hall_name", "status", "count", "qualifier", "url"]
    for row in result["days"]:
        url = next((url for _, url in draw_labels.links(row) if row["count"]), None)
        yield [row["date"], row["hall"], row["hall_name"], row["status"], row["count"], row["qualifier"], url]


def _group_cells(result: DrawResult) -> Iterator[list[object]]:
    names = {row["hall"]: row["hall_name"] for row in result["days"]}
    yield ["hall", "hall_name", "key", "days", "median", "min", "max"]
    for each in result["groups"] or ():
        yield [each["hall"], names[each["hall"]], each["key"], each["days"], each["median"], each["min"], each["max"]]
