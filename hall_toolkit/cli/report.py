"""`report`: the daily report."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hall_toolkit.cli.options import Date, Demo, Halls, settings_for, typed_day
from hall_toolkit.cli.output import deliver, destination
from hall_toolkit.cli.progress import Progress, usage_line
from hall_toolkit.cli.terminal import warn

if TYPE_CHECKING:
    from hall_toolkit.core.report_document import Report

_MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm")
_INCOMPLETE = 3


def report(
    date: Date = None,
    halls: Halls = None,
    question: Annotated[str | None, typer.Option("--question", metavar="観点", help="特に知りたいこと。")] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="保存先（.md、.html、.json）。省略時は Markdown を表示する。"),
    ] = None,
    draft: Annotated[bool, typer.Option("--draft", help="記事に貼る下書き（表、要約、X の埋め込み）にする。")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="不足があれば保存せず、標準出力に出して終了コード 3 で終わる。")
    ] = False,
    demo: Demo = False,
) -> None:
    """抽選人数、告知、来店、新台を店舗ごとにまとめた日報を作る（前日の17時からの投稿）。

    \b
    例:
      hall-toolkit report --demo --out report.html
      hall-toolkit report --date 昨日 --hall island --draft --out island.md
    """
    out = destination(out, (*_MARKDOWN, *_HTML) if draft else (*_MARKDOWN, *_HTML, ".json"))
    asked, settings = {"date": typed_day(date), "halls": halls, "question": question}, settings_for(demo)

    from hall_toolkit import HallToolkit, create_report_graph

    state = Progress(settings).run(create_report_graph(toolkit=HallToolkit(settings)), asked)
    if state["error"]:
        warn(state["error"]["message"])
        raise typer.Exit(1)
    document: Report = state["report"]
    for remark in _remarks(document):
        warn(remark)
    warn(usage_line(state))
    text = _in_form(document, out.suffix.lower() if out else ".md", is_draft=draft)
    if strict and not document["complete"]:
        deliver(text)
        warn("日報に不足があるため、" + (f"{out} には保存せず、" if out else "") + "終了コード 3 で終わります。")
        raise typer.Exit(_INCOMPLETE)
    deliver(text, out)


def _remarks(document: "Report") -> list[str]:
    from hall_toolkit.display.claim_labels import tally

    checks = [f"{section['name']}の{tally(section['claims'])}" for section in document["halls"] if section["claims"]]
    return [*checks, *(f"※ {gap}" for gap in document["gaps"])]


def _in_form(document: "Report", suffix: str, *, is_draft: bool) -> str:
    from hall_toolkit.display.report_draft import draft_html, draft_markdown
    from hall_toolkit.display.report_markdown import to_markdown
    from hall_toolkit.display.report_page import to_html

    if suffix in _HTML:
        return draft_html(document) if is_draft else to_html(document)
    if suffix in _MARKDOWN:
        return draft_markdown(document) if is_draft else to_markdown(document)
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
