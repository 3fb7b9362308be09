"""`draws`: the draw counts as a table, or in a file."""

import json
from pathlib import Path
from typing import Annotated, cast

import typer

from hall_toolkit.cli.dates import typed_period
from hall_toolkit.cli.options import AsJson, Date, Demo, From, Halls, To, pipeline_for
from hall_toolkit.cli.output import deliver, destination
from hall_toolkit.cli.terminal import warn
from hall_toolkit.core.shapes import DrawResult
from hall_toolkit.core.tool_names import DRAWS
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
    from hall_toolkit.cli.draw_tables import draws_csv, readable_draws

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
    from hall_toolkit.display.draws import draws_page

    return draws_page(result)
