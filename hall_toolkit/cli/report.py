"""`report`: the daily report, or a coming day's preview."""

import json
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from jinja2 import TemplateError
from pydantic import TypeAdapter, ValidationError

from hall_toolkit.cli.options import Date, Demo, Halls, settings_for, typed_day
from hall_toolkit.cli.output import deliver, destination, warn
from hall_toolkit.cli.progress import Progress, usage_line
from hall_toolkit.core.errors import SettingsError, ToolError, excerpt
from hall_toolkit.core.report_document import Report, read_report
from hall_toolkit.core.results import Json
from hall_toolkit.display.claim_labels import tallies
from hall_toolkit.display.report_draft import draft_html, draft_markdown
from hall_toolkit.display.report_markdown import to_markdown
from hall_toolkit.display.report_page import to_html

_MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm")
_NOT_FIT_TO_PUBLISH = 3


def report(
    date: Date = None,
    halls: Halls = None,
    question: Annotated[str | None, typer.Option("--question", metavar="観点", help="特に知りたいこと。")] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="保存先（.md、.html、.json）。省略時は Markdown を表示する。"),
    ] = None,
    draft: Annotated[
        bool, typer.Option("--draft", help="記事に貼る下書きにする。同じ名前のファイルは 名前.1.md などに残す。")
    ] = False,
    strict: Annotated[
        bool,
        typer.Option("--strict", help="不足や未確認の記述があれば保存せず、標準出力に出して終了コード 3 で終わる。"),
    ] = False,
    load: Annotated[
        Path | None,
        typer.Option("--load", metavar="FILE.json", help="保存した日報から作り直す。キーも料金も不要。"),
    ] = None,
    demo: Demo = False,
) -> None:
    """抽選人数、予定、告知、結果を店舗ごとにまとめた日報を作る。14日先までの日なら、予定をまとめる。

    \b
    例:
      hall-toolkit report --demo --out report.html
      hall-toolkit report --date 昨日 --out day.json
      hall-toolkit report --load day.json --draft --out article.md
    """
    out = destination(out, (*_MARKDOWN, *_HTML) if draft else (*_MARKDOWN, *_HTML, ".json"))
    suffix = out.suffix.lower() if out else ".md"
    if load and (date or halls or question or demo):
        raise typer.BadParameter("--load と、--date・--hall・--question・--demo は同時に指定できません。")
    if load:
        document, text = _loaded(load, suffix, is_draft=draft)
    else:
        document = _made({"date": typed_day(date), "halls": halls, "question": question}, demo)
        text = _in_form(document, suffix, is_draft=draft)
    for remark in _remarks(document):
        warn(remark)
    if document["x_was_down"] and not load:
        _hold_back(text, out, "X を1回も検索できなかった", 1)
    if strict and not document["complete"]:
        _hold_back(text, out, "日報に不足がある", _NOT_FIT_TO_PUBLISH)
    if strict and any(claim["verdict"] == "unsupported" for each in document["halls"] for claim in each["claims"]):
        _hold_back(text, out, "要約に未確認の記述がある", _NOT_FIT_TO_PUBLISH)
    deliver(text, out, keeps_old=draft)


def _made(asked: Json, demo: bool) -> Report:
    settings = settings_for(demo)

    from hall_toolkit import HallToolkit, create_report_graph

    state = Progress(settings).run(create_report_graph(toolkit=HallToolkit(settings)), asked)
    if error := state["error"]:
        raise ToolError(error["code"], error["message"].replace("question: ", "--question: "))
    warn(usage_line(state))
    document: Report = state["report"]
    return document


def _loaded(path: Path, suffix: str, *, is_draft: bool) -> tuple[Report, str]:
    """The document, and the form that was asked for. Raises SettingsError."""
    try:
        document = read_report(json.loads(path.expanduser().read_bytes()))
        TypeAdapter(Report).validate_python(document, strict=True)
        return document, _in_form(document, suffix, is_draft=is_draft)
    except OSError as error:
        raise SettingsError(f"--load: {path} を開けません（{error.strerror}）。") from None
    except json.JSONDecodeError as error:
        cause = f"{error.lineno}行目が JSON ではありません"
    except ValidationError as error:
        cause = f"{'.'.join(map(str, error.errors()[0]['loc']))} の値が正しくありません"
    except (ValueError, LookupError, TypeError, AttributeError, RuntimeError, ArithmeticError, TemplateError) as error:
        cause = f"項目が足りないか、形式が違います: {excerpt(str(error))}"
    raise SettingsError(f"--load: {path} を読めません（{cause}）。report で保存した .json を指定してください。")


def _hold_back(text: str, out: Path | None, cause: str, status: int) -> NoReturn:
    deliver(text)
    warn(f"{cause}ため、" + (f"{out} には保存せず、" if out else "") + f"終了コード {status} で終わります。")
    raise typer.Exit(status)


def _remarks(document: Report) -> list[str]:

    lines = [
        f"{each['name']}: {line}" for each in document["halls"] for line in tallies(each["claims"], each["review"])
    ]
    return [*lines, *(f"※ {gap}" for gap in document["gaps"])]


def _in_form(document: Report, suffix: str, *, is_draft: bool) -> str:

    if suffix in _HTML:
        return draft_html(document) if is_draft else to_html(document)
    if suffix in _MARKDOWN:
        return draft_markdown(document) if is_draft else to_markdown(document)
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
