"""`call`, `posts` and `grok`: one tool call."""

import json
import sys
from typing import Annotated

import typer

from hall_toolkit.cli.options import Date, Demo, Halls, pipeline_for
from hall_toolkit.cli.readable import print_grok, print_posts
from hall_toolkit.cli.terminal import log_to_stderr, warn
from hall_toolkit.core.errors import invalid
from hall_toolkit.core.results import Json, ResponseFormat, Result

_MAX_STDIN_BYTES = 1024 * 1024
_From = Annotated[
    str | None, typer.Option("--from", "--date-from", metavar="日付", help="期間の最初の日。--to と組で。")
]
_To = Annotated[str | None, typer.Option("--to", "--date-to", metavar="日付", help="期間の最後の日。")]
_AsJson = Annotated[bool, typer.Option("--json", help="ツールの JSON をそのまま出力する。")]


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
    pipeline = pipeline_for(demo)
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


def posts(
    query: Annotated[str | None, typer.Argument(help="検索語。例: '抽選 OR 並び'")] = None,
    halls: Halls = None,
    username: Annotated[
        str | None,
        typer.Option("--user", "--username", metavar="名前", help="投稿者。これだけなら、その人の投稿一覧。"),
    ] = None,
    date: Date = None,
    date_from: _From = None,
    date_to: _To = None,
    max_results: Annotated[
        str | None, typer.Option("--max", "--max-results", metavar="件数", help="10〜50。省略時は 20。")
    ] = None,
    as_json: _AsJson = False,
    demo: Demo = False,
) -> None:
    """X の投稿を原文のまま表示する。

    \b
    例:
      hall-toolkit posts '抽選 OR 並び' --hall island --date 2026-12-25
      hall-toolkit posts --user akiba_island --max 10 --json
    """
    arguments = {"query": query, "username": username, "halls": halls, "max_results": max_results}
    print_posts(_run("fetch_hall_x_posts", arguments | _period(date, date_from, date_to), as_json, demo))


def grok(
    question: Annotated[str, typer.Argument(help="調べたいこと。")],
    halls: Halls = None,
    usernames: Annotated[
        list[str] | None, typer.Option("--user", "--username", metavar="名前", help="この人の投稿に絞る。10人まで。")
    ] = None,
    date: Date = None,
    date_from: _From = None,
    date_to: _To = None,
    as_json: _AsJson = False,
    demo: Demo = False,
) -> None:
    """Grok に X を調べさせ、要約と根拠を表示する。

    \b
    例:
      hall-toolkit grok '最近の評判は？' --hall espasu --from 2026-12-01 --to 2026-12-25
    """
    arguments = {"question": question, "halls": halls, "usernames": usernames}
    print_grok(_run("investigate_hall_with_grok", arguments | _period(date, date_from, date_to), as_json, demo))


def _period(date: str | None, date_from: str | None, date_to: str | None) -> Json:
    if date and (date_from or date_to):
        raise typer.BadParameter("--date と、--from・--to は同時に指定できません。")
    return {"date_from": date or date_from, "date_to": date or date_to}


def _run(tool: str, arguments: Json, as_json: bool, demo: bool) -> Json:
    pipeline = pipeline_for(demo)
    result = pipeline.call(tool, arguments)
    if as_json:
        _print_json(result, pipeline.settings.response_format)
    if result.error:
        warn(result.error["message"])
        raise typer.Exit(1)
    return result.data


def _print_json(result: Result, response_format: ResponseFormat) -> None:
    print(result.render(response_format), flush=True)  # already free of control characters
    raise typer.Exit(1 if result.error else 0)
