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
Date = Annotated[str | None, typer.Option("--date", metavar="日付", help="対象の日（日本時間）。例: 2026-12-25")]


def settings_for(demo: bool, **defaults: Any) -> "Settings":
    from hall_toolkit.runtime.settings import Settings

    return (Settings(demo=True) if demo else Settings()).with_defaults(**defaults)


def pipeline_for(demo: bool, **defaults: Any) -> "Pipeline":
    from hall_toolkit.catalog import build_pipeline

    return build_pipeline(settings_for(demo, **defaults))
