"""Draw counts for a terminal, and for a spreadsheet."""

import csv
import io
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from hall_toolkit.core.shapes import DrawResult
from hall_toolkit.display import draw_labels
from hall_toolkit.display.cautions import for_a_reader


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
