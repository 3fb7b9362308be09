"""The flags that several commands share."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from hall_toolkit.runtime.pipeline import Pipeline
    from hall_toolkit.runtime.settings import Settings

Demo = Annotated[bool, typer.Option("--demo", help="架空の投稿で試す。キーも通信も不要。")]
AsJson = Annotated[bool, typer.Option("--json", help="JSON で出力する。")]
Halls = Annotated[
    list[str] | None,
    typer.Option("--hall", metavar="店舗", help="island、espasu、bigapple などの slug か店舗名。複数回指定できる。"),
]
Date = Annotated[str | None, typer.Option("--date", metavar="日付", help="対象の日（日本時間）。例: 昨日、12/25")]
From = Annotated[
    str | None, typer.Option("--from", "--date-from", metavar="日付", help="期間の最初の日。--to と組で。")
]
To = Annotated[str | None, typer.Option("--to", "--date-to", metavar="日付", help="期間の最後の日。")]


def settings_for(demo: bool, **defaults: Any) -> "Settings":
    from hall_toolkit.runtime.settings import Settings

    return (Settings(demo=True) if demo else Settings()).with_defaults(**defaults)


def pipeline_for(demo: bool, *, needs_extended: bool = False, **defaults: Any) -> "Pipeline":
    from hall_toolkit.catalog import build_pipeline

    settings = settings_for(demo, **defaults)
    return build_pipeline(settings.model_copy(update={"extended": True}) if needs_extended else settings)
