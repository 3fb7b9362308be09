"""`grok`: Grok's summary and its sources."""

from typing import Annotated

import typer

from hall_toolkit.cli.options import AsJson, Date, Demo, From, Halls, To, pipeline_for, typed_period
from hall_toolkit.cli.presenting import footer_lines, present, quoted
from hall_toolkit.core.addresses import post_id_in, posted_at
from hall_toolkit.core.dates import time_label
from hall_toolkit.core.shapes import GrokResult
from hall_toolkit.core.tool_names import GROK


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
    pipeline = pipeline_for(demo)
    present(pipeline, pipeline.call(GROK, arguments), _readable, as_json)


def _readable(result: GrokResult) -> str:
    lines = ["Grok の要約（二次情報）", quoted(result["summary"])]
    if result["citations"]:
        lines += ["", "根拠（時刻は日本時間）"]
    for url in result["citations"]:
        moment = posted_at(post_id) if (post_id := post_id_in(url)) else None
        lines.append(f"  {time_label(moment)}  {url}" if moment else f"  {url}")
    return "\n".join([*lines, *footer_lines(result)])
