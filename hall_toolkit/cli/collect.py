"""`collect`: the one line for cron. Silent when all is well, loud when not."""

from datetime import timedelta

import typer

from hall_toolkit.cli.options import Demo, in_flags, pipeline_for
from hall_toolkit.cli.output import warn
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.results import Json
from hall_toolkit.core.tool_names import DRAWS, FACTS
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.store.ledger import Ledger
from hall_toolkit.services.reading_model import ReadingModel

_XS_REACH = timedelta(days=7)  # early in the morning, it still has that day's draw


def collect(demo: Demo = False) -> None:
    """直近7日の抽選人数と、来店・新台・結果などの事実を集めて保存する。毎日の自動実行に使う。

    うまくいけば何も表示しない。失敗すると原因と対処を標準エラーに出し、終了コード 1 で終わる。

    \b
    例:
      hall-toolkit collect
    """
    problems = bring_up_to_date(pipeline_for(demo, needs_extended=True))
    for subject, cause in problems.items():
        warn(f"{subject}: {in_flags(cause)}")
    raise typer.Exit(1 if problems else 0)


def bring_up_to_date(pipeline: Pipeline) -> dict[str, str]:
    """What could not be, and why. With nothing amiss, the success is noted for `status`."""
    today = now_jst().date()
    causes = {"抽選人数": _until_done(pipeline, DRAWS, {"date_from": today - _XS_REACH, "date_to": today})}
    if not loop.run(ReadingModel(pipeline).why_missing()):
        causes["来店・新台などの事実"] = _until_done(pipeline, FACTS, {})
    if problems := {subject: cause for subject, cause in causes.items() if cause}:
        return problems
    pipeline.database.session(lambda: Ledger(pipeline.database).note_collected(pipeline.settings.x_base_url))
    return {}


def _until_done(pipeline: Pipeline, tool: str, arguments: Json) -> str | None:
    """Why it is not up to date, if it is not. A call can go on only if it got further, so the loop ends."""
    while not (result := pipeline.call(tool, arguments)).error:
        if not ((stop := result.headway.stop) and stop["can_go_on"]):
            return stop["message"] if stop else None
    return str(result.error["message"])
