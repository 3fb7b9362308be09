"""`record`: the counts that the editor knows, one at a time or from a sheet. Nothing else can write one."""

from pathlib import Path
from typing import Annotated

import typer

from hall_toolkit.cli.options import note_if_simulated, pipeline_for, typed_day
from hall_toolkit.cli.output import say, warn
from hall_toolkit.cli.sheets import read_count, read_day, read_note, read_sheet
from hall_toolkit.core import errors
from hall_toolkit.core.dates import Period, day_label
from hall_toolkit.display.draw_labels import people
from hall_toolkit.draws.history import History, RecordedCount
from hall_toolkit.facts.stored_facts import record_visits
from hall_toolkit.runtime.pipeline import Pipeline

_USAGE = "「店舗 日付 人数」、「店舗 日付 --remove」、「--file ファイル」のいずれかの形で指定してください。"


def record(
    hall: Annotated[str | None, typer.Argument(metavar="店舗", help="slug か店舗名。")] = None,
    day: Annotated[str | None, typer.Argument(metavar="日付", help="抽選の日。例: 昨日、2025/1/6")] = None,
    count: Annotated[str | None, typer.Argument(metavar="人数", help="例: 1480、約1500、800以上")] = None,
    note: Annotated[str | None, typer.Option(metavar="備考", help="どう確かめたかなど。表に出る。")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="その日の記録（人数と取材）を消す。")] = False,
    file: Annotated[
        list[Path] | None, typer.Option(metavar="ファイル", help="まとめて読み込む表（.csv、.txt、.xlsx）。")
    ] = None,
) -> None:
    """編集部が確かめた抽選人数を記録する。X の投稿より優先され、費用はかからない。

    表の列は「日付、店舗、人数」（備考と取材は任意）か、「日付と店舗ごとの列」。1行でも読めなければ、何も記録しない。

    \b
    例:
      hall-toolkit record island 昨日 1480 --note 店員に確認
      hall-toolkit record island 昨日 --remove
      hall-toolkit record --file 抽選人数.xlsx
    """
    pipeline = pipeline_for(demo=False)
    note_if_simulated(pipeline.settings)
    if file and len(file) == 1 and not (hall or note or remove):
        _load(pipeline, file[0])
    elif hall and day and not file and (not (count or note) if remove else count):
        _record_one(pipeline, hall, typed_day(day, "日付") or day, count, note)
    else:
        raise errors.SettingsError(_USAGE)


def _record_one(pipeline: Pipeline, name: str, typed: str, count: str | None, note: str | None) -> None:
    """With no count, it takes the day out."""
    try:
        (hall,), day = pipeline.halls.resolve([name], "店舗"), read_day(typed)
        recorded = read_count(count)._replace(note=read_note(note or "")) if count else None
    except ValueError as fault:
        raise errors.SettingsError(str(fault)) from None
    database = pipeline.database
    history = History(database, pipeline.settings.x_base_url)

    def write() -> str:
        if recorded:
            history.record({(hall, day): recorded})
            return f"{people(recorded.people, recorded.qualifier)}を記録しました（編集部確認）。"
        record_visits(database, {(hall, day): []})
        return "記録を消しました。" if history.remove_recorded(hall, day) else "人数の記録はありません。"

    say(f"{hall.name} {day_label(day)}: {database.transaction(write)}")


def _load(pipeline: Pipeline, path: Path) -> None:
    sheet, database = read_sheet(path, pipeline.halls), pipeline.database
    if sheet.passed_over:
        warn(f"{'、'.join(dict.fromkeys(sheet.passed_over))}は読み込みません（見出しが、店舗名や項目名と合いません）。")
    history, days = History(database, pipeline.settings.x_base_url), [day for _, day in sheet.counts]

    def write() -> int:
        kept = history.read({hall for hall, _ in sheet.counts}, Period(min(days), max(days))) if days else {}
        new = {}
        for (hall, day), count in sheet.counts.items():
            old = kept.get((day, hall.slug))
            if isinstance(old, RecordedCount):
                new[hall, day] = old if old[:2] == count[:2] and not count.note else count  # which keeps its note
            elif not (verdict := old and old.standing) or (verdict.count, verdict.qualifier) != count[:2]:
                new[hall, day] = count  # otherwise the row keeps its sources
        history.record(new)
        record_visits(database, sheet.visits)
        return len(new)

    recorded, visits = database.transaction(write), sum(map(len, sheet.visits.values()))
    span = f"（{min(days)}〜{max(days)}）" if days else ""
    say(f"人数{recorded:,}件{span}{f'と取材{visits:,}件' if visits else ''}を記録しました。")
    if same := len(sheet.counts) - recorded:
        say(f"{same:,}件は X の投稿による人数と同じなので、出典つきのまま残しました。")
