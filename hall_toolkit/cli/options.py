"""The flags that several commands share, and dates as people type them."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from hall_toolkit.cli.output import say, warn
from hall_toolkit.core.dates import day_label, now_jst
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.tool_names import DRAWS, FETCH, GROK
from hall_toolkit.core.wording import DETAIL, for_a_writer
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.tools import build_pipeline, driven_by_us, with_every_tool

Demo = Annotated[bool, typer.Option("--demo", help="架空の投稿で試す。キーも通信も不要。")]
AsJson = Annotated[bool, typer.Option("--json", help="JSON で出力する。")]
Halls = Annotated[
    list[str] | None,
    typer.Option("--hall", metavar="店舗", help="island、espasu、bigapple などの slug か店舗名。複数回指定できる。"),
]
Date = Annotated[str | None, typer.Option("--date", metavar="日付", help="対象の日（日本時間）。例: 昨日、12/25")]
From = Annotated[str | None, typer.Option("--from", "--date-from", metavar="日付", help="期間の最初の日。")]
To = Annotated[str | None, typer.Option("--to", "--date-to", metavar="日付", help="期間の最後の日。")]


_IN_A_COMMAND = {
    "date_from": "--from",
    "date_to": "--to",
    "article_date": "--date",
    "date": "--date",
    "selected_halls": "--hall",
    "halls": "--hall",
    "usernames": "--user",
    "username": "--user",
    "max_results": "--max",
    "kinds": "--kind",
    "query": "検索語",
    "question": "質問",
    "posts": "投稿",
    **{name: "--" + name.replace("_", "-") for name in ("time_from", "time_to", "replies_to", "group_by")},
    FETCH: "hall-toolkit posts",
    GROK: "hall-toolkit grok",
    DRAWS: "hall-toolkit draws",
}
# What was typed is repeated in 「」, and a service's words and a path are their own.
_FIELD_OR_TOOL = re.compile(
    rf"「[^」]*」|{DETAIL}.*|hall-toolkit \w+|(?<![\w./\\-])[a-z_]+(?![\w./\\-])", re.ASCII | re.DOTALL
)


class HallCommand(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except ToolError as error:
            warn(in_flags(Keys(Settings()).masker.error(error.message), is_one_day=bool(ctx.params.get("date"))))
            raise typer.Exit(1) from None

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Click would keep the last of a repeated flag, and the file or day before it would be lost in silence."""
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for flag in given:
            if flag.name in ("out", "date", "date_from", "date_to") and given.count(flag) > 1:
                raise typer.BadParameter(f"{flag.opts[0]} は1回だけ指定できます。", ctx)
        return super().parse_args(ctx, args)


def in_flags(message: str, *, is_one_day: bool = False) -> str:
    """A tool's error or caution for someone at a prompt. With `is_one_day`, the period was given as `--date`."""
    names = _IN_A_COMMAND | (dict.fromkeys(("date_from", "date_to"), "--date") if is_one_day else {})
    worded = _FIELD_OR_TOOL.sub(lambda word: names.get(word[0], word[0]), for_a_writer(message))
    return worded.replace("--date / --date", "--date")


def settings_for(demo: bool) -> Settings:
    return Settings(demo=True) if demo else Settings()


def pipeline_for(demo: bool, *, needs_extended: bool = False) -> Pipeline:
    """For every command but `call` and `mcp`, which hand the tools to other programs."""
    return (with_every_tool if needs_extended else driven_by_us)(build_pipeline(settings_for(demo)))


def note_if_simulated(settings: Settings, tell: Callable[[str], None] = say) -> None:
    """For a command that speaks of the keys or the store, which HALL_DEMO replaces."""
    if settings.demo:
        tell("※ デモ（--demo か HALL_DEMO）の模擬サービスについての結果です。実際のキーと保存先は見ていません。")


_DAYS_AHEAD = 31  # a date with no year is the latest such day up to this far off
_DAYS_AGO = {
    **dict.fromkeys(("明後日", "あさって"), -2),
    **dict.fromkeys(("明日", "あした", "あす", "tomorrow"), -1),
    **dict.fromkeys(("今日", "きょう", "本日", "today"), 0),
    **dict.fromkeys(("昨日", "きのう", "yesterday"), 1),
    **dict.fromkeys(("一昨日", "おととい"), 2),
}
_WITHOUT_YEAR = re.compile(r"([0-9]{1,2})[-/.月]([0-9]{1,2})日?(?:\([月火水木金土日](?:曜日?)?\))?")


def typed_day(typed: str | None, flag: str = "--date") -> str | None:
    """`昨日` or `12/25` as YYYY-MM-DD. Anything else is left for the tool to read, or to refuse."""
    if not (typed and (day := _day_meant(typed, now_jst().date()))):
        return typed
    warn(f"{flag} {typed.strip()}: {day.isoformat()}、{day_label(day)}として扱います。")
    return day.isoformat()


def typed_period(day: str | None, first: str | None, last: str | None) -> dict[str, str | None]:
    """`--date`, or `--from` and `--to`, as a tool's arguments."""
    if day and (first or last):
        raise typer.BadParameter("--date と、--from・--to は同時に指定できません。")
    day = typed_day(day)
    return {"date_from": day or typed_day(first, "--from"), "date_to": day or typed_day(last, "--to")}


def _day_meant(typed: str, today: date) -> date | None:
    text = "".join(unicodedata.normalize("NFKC", typed[:60]).lower().split())
    if text in _DAYS_AGO:
        return today - timedelta(days=_DAYS_AGO[text])
    if month_day := _WITHOUT_YEAR.fullmatch(text):
        latest = today + timedelta(days=_DAYS_AHEAD)
        for year in range(latest.year, latest.year - 5, -1):  # far enough back for 29 February
            with suppress(ValueError):
                if (day := date(year, int(month_day[1]), int(month_day[2]))) <= latest:
                    return day
    return None
