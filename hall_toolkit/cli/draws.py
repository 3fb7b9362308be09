"""`draws`: the draw counts as a table, or in a file."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, cast

import typer
from rich.cells import cell_len

from hall_toolkit.cli.options import AsJson, Date, Demo, From, Halls, To, pipeline_for, typed_period
from hall_toolkit.cli.output import deliver, destination
from hall_toolkit.cli.terminal import warn
from hall_toolkit.core.shapes import DrawResult
from hall_toolkit.core.tool_names import DRAWS
from hall_toolkit.display import draw_labels
from hall_toolkit.display.cautions import for_a_reader


def draws(
    halls: Halls = None,
    date: Date = None,
    date_from: From = None,
    date_to: To = None,
    group_by: Annotated[
        str | None,
        typer.Option(metavar="単位", help="weekday（曜日）、last_digit（日付の末尾）、week（週）で集計する。"),
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="保存済みの日も検索し直す（有料）。")] = False,
    as_json: AsJson = False,
    out: Annotated[
        Path | None, typer.Option(metavar="ファイル", help="保存先。.csv、.html、.json のいずれか。")
    ] = None,
    demo: Demo = False,
) -> None:
    """朝の抽選人数を調べて履歴に残す。日付を省くと今日。保存済みの日は無料。

    \b
    例:
      hall-toolkit draws --date 昨日
      hall-toolkit draws --hall island --from 12/1 --to 今日 --group-by weekday
      hall-toolkit draws --from 12/1 --to 今日 --out 12月.csv
    """

    out = destination(out, (".csv", ".html", ".json"))
    pipeline = pipeline_for(demo, needs_extended=True)
    period = typed_period(date, date_from, date_to)
    outcome = pipeline.call(DRAWS, {"halls": halls, **period, "group_by": group_by, "refresh": refresh})
    result = cast(DrawResult, outcome.data)
    if out and not outcome.error:
        suffix = out.suffix.lower()
        if suffix == ".csv":
            deliver(draws_csv(result), out, encoding="utf-8-sig")  # without the mark, Excel reads it as Shift_JIS
        else:
            deliver(_page(result) if suffix == ".html" else json.dumps(result, ensure_ascii=False, indent=2), out)
        for caution in result["cautions"]:
            warn(f"※ {for_a_reader(caution)}")
    if as_json:
        deliver(outcome.render(pipeline.settings.response_format))
    elif outcome.error:
        warn(outcome.error["message"])
    elif not out:
        deliver(readable_draws(result))
    raise typer.Exit(1 if outcome.error else 0)


def _page(result: DrawResult) -> str:
    from hall_toolkit.display.draw_charts import draws_page

    return draws_page(result)


def readable_draws(result: DrawResult) -> str:
    names = {row["hall"]: row["hall_name"] for row in result["days"]}
    notes = list(dict.fromkeys(row["note"] for row in result["days"] if row["note"]))
    days = [["日付", "店舗", "人数", "状態", "出典"]]
    for row in result["days"]:
        status = draw_labels.status(row) + (f" *{notes.index(row['note']) + 1}" if row["note"] else "")
        first, *others = [url if row["count"] else f"{label} {url}" for label, url in draw_labels.links(row)] or [""]
        days.append([draw_labels.short_day(row["date"]), row["hall_name"], draw_labels.count(row), status, first])
        days += [["", "", "", "", other] for other in others]
    lines = list(_aligned(days, numbers=[2]))
    if result["groups"]:
        groups = [
            [
                names[each["hall"]],
                each["key"],
                *(f"{n:,}" for n in (each["days"], each["median"], each["min"], each["max"])),
            ]
            for each in result["groups"]
        ]
        lines += ["", *_aligned([["店舗", "区分", "日数", "中央値", "最小", "最大"], *groups], numbers=range(2, 6))]
    lines += ["", *(f"*{number} {for_a_reader(note)}" for number, note in enumerate(notes, 1))]
    lines += [
        f"※ {for_a_reader(caution)}" for caution in (draw_labels.MEANING, *result["cautions"]) if caution not in notes
    ]
    return "\n".join([*lines, f"費用: ${result['cost_usd']:.3f}"])


def draws_csv(result: DrawResult) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(["date", "hall", "hall_name", "status", "count", "qualifier", "url"])
    for row in result["days"]:
        url = draw_labels.links(row)[0][1] if row["count"] else None
        names = map(_as_text, (row["hall"], row["hall_name"]))
        writer.writerow([row["date"], *names, row["status"], row["count"], row["qualifier"], url])
    return sheet.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that opens like a formula."""
    return f"'{cell}" if cell.startswith(tuple("=+-@＝＋－＠")) else cell


def _aligned(rows: Sequence[Sequence[str]], numbers: Sequence[int]) -> Iterator[str]:
    """Never wraps or shortens a cell, as Rich's tables do, so that a link stays whole."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        yield "  ".join(gaps[i] + cell if i in numbers else cell + gaps[i] for i, cell in enumerate(row)).rstrip()
