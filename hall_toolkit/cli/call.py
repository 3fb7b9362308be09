"""`call`: one tool call, as JSON."""

import json
import sys
from typing import Annotated

import typer

from hall_toolkit.cli.options import Demo, settings_for
from hall_toolkit.cli.output import deliver, log_to_stderr
from hall_toolkit.core.errors import invalid
from hall_toolkit.core.results import Result
from hall_toolkit.tools import build_pipeline

_MAX_STDIN_BYTES = 1024 * 1024


def call(
    tool: Annotated[str, typer.Argument(help="ツールの名前。")],
    arguments: Annotated[str, typer.Argument(metavar="JSON", help="引数の JSON。- なら標準入力から読む。")],
    demo: Demo = False,
) -> None:
    """ツールを1回呼び、結果の JSON だけを出力する。エラーなら終了コードは 1。

    \b
    例:
      hall-toolkit call fetch_hall_x_posts '{"halls": ["island"], "query": "抽選"}'
      hall-toolkit call investigate_hall_with_grok - < question.json
    """
    log_to_stderr()
    pipeline = build_pipeline(settings_for(demo))
    text = sys.stdin.buffer.read(_MAX_STDIN_BYTES + 1) if arguments == "-" else arguments
    try:
        if len(text) > _MAX_STDIN_BYTES:
            raise ValueError("1 MiB を超えています")
        raw = json.loads(text)
    except (ValueError, RecursionError) as error:
        result = Result.failure(
            invalid("引数", f"JSON として読めません（{error}）。UTF-8 の JSON オブジェクトを渡してください。")
        )
    else:
        result = pipeline.call(tool, raw)
    deliver(result.render(pipeline.settings.response_format))
    raise typer.Exit(1 if result.error else 0)
