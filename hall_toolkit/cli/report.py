"""`report`: the daily report."""

import os
from pathlib import Path
from typing import Annotated

import typer

from hall_toolkit.cli.options import Date, Demo, Halls, settings_for
from hall_toolkit.cli.progress import Progress, usage_line
from hall_toolkit.cli.terminal import say, warn
from hall_toolkit.core.errors import SettingsError

_FORMATS = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}


def report(
    date: Date = None,
    halls: Halls = None,
    question: Annotated[str | None, typer.Option("--question", metavar="観点", help="特に知りたいこと。")] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="保存先（.md か .html）。省略時は Markdown を表示する。"),
    ] = None,
    demo: Demo = False,
) -> None:
    """前日の17時からの投稿を店舗ごとにまとめた日報を作る。

    \b
    例:
      hall-toolkit report --demo --out report.html
      hall-toolkit report --date 2026-12-25 --hall island --out island.md
    """
    out = out and _writable(out.expanduser())
    settings = settings_for(demo, extended=True)

    from hall_toolkit import HallToolkit, create_report_graph

    graph = create_report_graph(toolkit=HallToolkit(settings))
    state = Progress(settings).run(graph, {"date": date, "halls": halls, "question": question})
    if state["error"]:
        warn(state["error"]["message"])
        raise typer.Exit(1)
    for gap in state["report"]["gaps"]:
        warn(f"※ {gap}")
    warn(usage_line(state))
    if not out:
        say(state["markdown"].rstrip())
        return
    try:
        out.write_text(state[_FORMATS[out.suffix.lower()]], "utf-8")
    except OSError as error:
        say(state["markdown"].rstrip())  # it has been paid for
        raise SettingsError(f"--out: {out} に書き込めないため、標準出力に出しました（{error.strerror}）。") from None
    warn(f"{out} に保存しました。")


def _writable(out: Path) -> Path:
    """Checked before anything is bought."""
    if out.suffix.lower() not in _FORMATS:
        raise SettingsError("--out: ファイル名の末尾は .md か .html にしてください。")
    if out.is_dir() or not out.parent.is_dir() or not os.access(out if out.exists() else out.parent, os.W_OK):
        raise SettingsError(f"--out: {out} には書き込めません。フォルダーがあるか、権限があるかを確認してください。")
    return out
