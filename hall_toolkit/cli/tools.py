"""`call`, `posts` and `grok`: one tool call."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hall_toolkit.cli.dates import typed_period
from hall_toolkit.cli.options import AsJson, Date, Demo, From, Halls, To, pipeline_for
from hall_toolkit.cli.output import deliver
from hall_toolkit.cli.readable import readable_grok, readable_posts
from hall_toolkit.cli.terminal import log_to_stderr, warn
from hall_toolkit.core.addresses import is_id, post_id_in
from hall_toolkit.core.errors import invalid
from hall_toolkit.core.results import Json, ResponseFormat, Result
from hall_toolkit.core.tool_names import FETCH, GROK, LOOKUP

if TYPE_CHECKING:
    from hall_toolkit.runtime.pipeline import Pipeline

_MAX_STDIN_BYTES = 1024 * 1024
_SHORTEST_BARE_ID = 17  # a shorter number is something to search for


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
    query: Annotated[list[str] | None, typer.Argument(help="検索語（例: '抽選 OR 並び'）か、開く投稿の URL。")] = None,
    halls: Halls = None,
    username: Annotated[
        str | None,
        typer.Option("--user", "--username", metavar="名前", help="投稿者。これだけなら、その人の投稿一覧。"),
    ] = None,
    date: Date = None,
    date_from: From = None,
    date_to: To = None,
    time_from: Annotated[str | None, typer.Option(metavar="時刻", help="この時刻以降。例: 9:30")] = None,
    time_to: Annotated[str | None, typer.Option(metavar="時刻", help="この時刻まで（その分を含む）。")] = None,
    replies_to: Annotated[str | None, typer.Option(metavar="URL", help="この投稿への返信を探す。")] = None,
    max_results: Annotated[
        str | None, typer.Option("--max", "--max-results", metavar="件数", help="10〜50。省略時は 20。")
    ] = None,
    as_json: AsJson = False,
    demo: Demo = False,
) -> None:
    """X の投稿を原文のまま表示する。

    \b
    例:
      hall-toolkit posts '抽選 OR 並び' --hall island --date 昨日 --time-from 9:30 --time-to 10:00
      hall-toolkit posts https://x.com/i/status/2004000000000000000
      hall-toolkit posts --user akiba_island --max 10 --json
    """
    added = {"time_from": time_from, "time_to": time_to, "replies_to": replies_to}
    added = {name: value for name, value in added.items() if value}
    filters = {"username": username, "halls": halls, "max_results": max_results, **added}
    filters |= typed_period(date, date_from, date_to)
    words = query or []
    urls = " ".join(words).split()
    to_open = bool(urls) and all(post_id_in(url) or (is_id(url) and len(url) >= _SHORTEST_BARE_ID) for url in urls)
    if to_open and any(filters.values()):
        raise typer.BadParameter(
            "投稿の URL を開くときは、ほかの条件を付けられません。返信は --replies-to で探せます。"
        )
    pipeline = pipeline_for(demo, needs_extended=to_open or bool(added))
    tool, arguments = (LOOKUP, {"posts": urls}) if to_open else (FETCH, {"query": " ".join(words), **filters})
    result = _run(pipeline, tool, arguments, as_json)
    deliver(readable_posts(result, result.get("missing", ())))


def grok(
    question: Annotated[str, typer.Argument(help="調べたいこと。")],
    halls: Halls = None,
    usernames: Annotated[
        list[str] | None, typer.Option("--user", "--username", metavar="名前", help="この人の投稿に絞る。10人まで。")
    ] = None,
    date: Date = None,
    date_from: From = None,
    date_to: To = None,
    as_json: AsJson = False,
    demo: Demo = False,
) -> None:
    """Grok に X を調べさせ、要約と根拠を表示する。

    \b
    例:
      hall-toolkit grok '最近の評判は？' --hall espasu --from 2026-12-01 --to 2026-12-25
    """
    arguments = {"question": question, "halls": halls, "usernames": usernames, **typed_period(date, date_from, date_to)}
    deliver(readable_grok(_run(pipeline_for(demo), GROK, arguments, as_json)))


def _run(pipeline: "Pipeline", tool: str, arguments: Json, as_json: bool) -> Any:
    result = pipeline.call(tool, arguments)
    if as_json:
        _print_json(result, pipeline.settings.response_format)
    if result.error:
        warn(result.error["message"])
        raise typer.Exit(1)
    return result.data


def _print_json(result: Result, response_format: ResponseFormat) -> None:
    deliver(result.render(response_format))
    raise typer.Exit(1 if result.error else 0)
