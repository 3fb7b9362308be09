"""A tool's result as a command gives it: as JSON, in a file, or laid out for a terminal."""

import csv
import io
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from hall_toolkit.cli.options import in_flags
from hall_toolkit.cli.output import deliver, warn
from hall_toolkit.core.results import Json, Result
from hall_toolkit.core.shapes import FetchResult, GrokResult, LookupResult
from hall_toolkit.runtime.pipeline import Pipeline

_FORMULA_MARKS = tuple("=+-@＝＋－＠")


def present(
    pipeline: Pipeline,
    outcome: Result,
    readable: Callable[[Any], str],
    as_json: bool,
    out: Path | None = None,
    forms: Mapping[str, Callable[[Any], str]] | None = None,
) -> None:
    """`forms` writes a file by its suffix, and any other is JSON. Raises the ToolError of a call that failed."""
    stop = outcome.headway.stop
    if out and not outcome.error:
        _save(outcome.data, out, forms or {})
        for caution in outcome.data["cautions"]:
            if not (stop and caution == stop["message"]):
                warn(f"※ {in_flags(caution)}")
    if as_json:
        deliver(outcome.render(pipeline.settings.response_format))
    result = outcome.checked_data()
    if not (as_json or out):
        deliver(readable(result))
    if stop:
        warn(in_flags(stop["message"]))


def _save(result: Json, out: Path, forms: Mapping[str, Callable[[Any], str]]) -> None:
    suffix = out.suffix.lower()
    text = forms[suffix](result) if suffix in forms else json.dumps(result, ensure_ascii=False, indent=2)
    deliver(text, out, encoding="utf-8-sig" if suffix == ".csv" else "utf-8")  # or Excel reads it as Shift_JIS


def footer_lines(result: FetchResult | LookupResult | GrokResult) -> list[str]:
    cost = [f"費用: ${result['cost_usd']:.3f}"] if "cost_usd" in result else []
    return ["", *(f"※ {in_flags(caution)}" for caution in result["cautions"]), *cost]


def quoted(text: str) -> str:
    """Marks every line, so that a post cannot pass for the command's own output."""
    return "\n".join(f"  │ {line}" for line in text.split("\n"))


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
