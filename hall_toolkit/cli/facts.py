"""`facts`: plans and results by day, as a table or in a file."""

from contextlib import suppress
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from hall_toolkit.cli.options import AsJson, Date, Demo, From, Halls, To, in_flags, pipeline_for, typed_period
from hall_toolkit.cli.output import destination
from hall_toolkit.cli.presenting import aligned, csv_text, present
from hall_toolkit.core.dates import now_jst, parse_date
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.safe_text import visible
from hall_toolkit.core.shapes import FactsResult
from hall_toolkit.core.tool_names import FACTS
from hall_toolkit.display import fact_labels
from hall_toolkit.display.draw_labels import short_day

_AHEAD = timedelta(days=7)
_KINDS_HELP = "visit（来店・取材）、event、new_machine、notice、result で絞る。複数回指定できる。"


def facts(
    halls: Halls = None,
    date: Date = None,
    date_from: From = None,
    date_to: To = None,
    kinds: Annotated[list[str] | None, typer.Option("--kind", metavar="種類", help=_KINDS_HELP)] = None,
    as_json: AsJson = False,
    out: Annotated[Path | None, typer.Option(metavar="ファイル", help="保存先。.csv か .json。")] = None,
    demo: Demo = False,
) -> None:
    """来店・取材、新台、休業などの予定と結果を、日ごとに示す。日付を省くと今日から7日先まで。

    \b
    例:
      hall-toolkit facts
      hall-toolkit facts --hall island --date 昨日 --kind result
      hall-toolkit facts --from 12/1 --to 12/31 --kind visit --out 来店.csv
    """
    out = destination(out, (".csv", ".json"))
    pipeline = pipeline_for(demo, needs_extended=True)
    period = _with_defaults(**typed_period(date, date_from, date_to))
    outcome = pipeline.call(FACTS, {"halls": halls, "kinds": kinds and ",".join(kinds), **period})
    present(pipeline, outcome, _readable, as_json, out, {".csv": _sheet})


def _with_defaults(date_from: str | None, date_to: str | None) -> dict[str, str | None]:
    """From today, and to a week after today or after a later `--from`."""
    first = today = now_jst().date()
    with suppress(ToolError):  # the tool will name it
        first = parse_date(date_from or today, "date_from")
    return {"date_from": date_from or today.isoformat(), "date_to": date_to or (max(first, today) + _AHEAD).isoformat()}


def _readable(result: FactsResult) -> str:
    rows = []
    for fact in result["facts"]:
        notes = [*([fact_labels.days(fact)] if fact["until"] else []), *fact_labels.notes(fact)]
        words = visible(fact_labels.words(fact)) + (f"［{'、'.join(notes)}］" if notes else "")
        url = fact["sources"][0]["url"] if fact["sources"] else ""
        rows.append(["", fact["hall_name"], fact_labels.kind(fact), fact_labels.status(fact), words, url])
    lines = [] if rows else [fact_labels.NONE_FOUND]
    for day, group in groupby(zip(result["facts"], aligned(rows), strict=True), key=lambda each: each[0]["date"]):
        lines += [short_day(day), *(line for _, line in group)]
    costs = f"費用: X ${result['cost_usd']:.3f}、モデル ${result['model_cost_usd']:.3f}"
    cautions = (f"※ {in_flags(caution)}" for caution in result["cautions"])
    return "\n".join([*lines, "", fact_labels.coverage(result["searched"]), *cautions, costs])


_COLUMNS = ("date", "until", "hall", "hall_name", "kind", "status", "name", "value", "official", "secondhand")


def _sheet(result: FactsResult) -> str:
    rows: list[list[object]] = [[*_COLUMNS, "url"]]
    for fact in result["facts"]:
        cells = (fact.get(column) for column in _COLUMNS)
        url = fact["sources"][0]["url"] if fact["sources"] else ""
        rows.append([*(visible(cell) if isinstance(cell, str) else cell for cell in cells), url])
    return csv_text(rows)
