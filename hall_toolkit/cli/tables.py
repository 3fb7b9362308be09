"""Rows of cells, lined up for a terminal or written for a spreadsheet."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator, Sequence

from rich.cells import cell_len

CSV_ENCODING = "utf-8-sig"  # without the mark, Excel reads it as Shift_JIS
_FORMULA_MARKS = tuple("=+-@＝＋－＠")


def aligned(rows: Sequence[Sequence[str]], numbers: Collection[int] = ()) -> Iterator[str]:
    """Never wraps or shortens a cell, as Rich's tables do, so that a link stays whole."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        yield "  ".join(gaps[i] + cell if i in numbers else cell + gaps[i] for i, cell in enumerate(row)).rstrip()


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    sheet = io.StringIO()
    csv.writer(sheet).writerows(map(_as_text, row) for row in rows)
    return sheet.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that opens like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_MARKS) else cell
