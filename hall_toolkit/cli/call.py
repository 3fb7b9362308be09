"""`call`: one tool call, as JSON."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hall_toolkit.cli.options import Demo, in_flags, settings_for
from hall_toolkit.cli.output import deliver
from hall_toolkit.cli.terminal import log_to_stderr, warn
from hall_toolkit.core.errors import invalid
from hall_toolkit.core.results import Json, ResponseFormat, Result
from hall_toolkit.core.shapes import FetchResult, GrokResult, LookupResult

if TYPE_CHECKING:
    from hall_toolkit.runtime.pipeline import Pipeline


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
    from hall_toolkit.tools import build_pipeline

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
    _print_json(result, pipeline.settings.response_format)


def data_or_exit(pipeline: "Pipeline", tool: str, arguments: Json, as_json: bool) -> Any:
    result = pipeline.call(tool, arguments)
    if as_json:
        _print_json(result, pipeline.settings.response_format)
    if result.error:
        is_one_day = arguments.get("date_from") and arguments["date_from"] == arguments["date_to"]
        warn(in_flags(result.error["message"], is_one_day=bool(is_one_day)))
        raise typer.Exit(1)
    return result.data


def _print_json(result: Result, response_format: ResponseFormat) -> None:
    deliver(result.render(response_format))
    raise typer.Exit(1 if result.error else 0)


def footer_lines(result: FetchResult | LookupResult | GrokResult) -> list[str]:
    cost = [f"費用: ${result['cost_usd']:.3f}"] if "cost_usd" in result else []
    return ["", *(f"※ {in_flags(caution)}" for caution in result["cautions"]), *cost]
