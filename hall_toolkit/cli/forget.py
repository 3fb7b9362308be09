"""`forget`: for a post that was deleted on X, or that its author wants gone."""

from typing import Annotated

import typer

from hall_toolkit.cli.options import note_if_simulated
from hall_toolkit.cli.output import say
from hall_toolkit.core import errors
from hall_toolkit.core.arguments import read_post_id
from hall_toolkit.purge import purge
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.store.database import open_database


def forget(posts: Annotated[list[str], typer.Argument(metavar="投稿...", help="投稿の URL か ID。")]) -> None:
    """投稿を抽選人数の履歴と予定・結果から消し、その投稿を含むジョブと Grok のキャッシュも削除する。以後も保存しない。

    \b
    例:
      hall-toolkit forget https://x.com/i/status/2004000000000000000
    """
    try:
        ids = dict.fromkeys(read_post_id(post, "投稿") for post in posts)
    except errors.ToolError as error:
        raise errors.SettingsError(error.message) from None
    note_if_simulated(settings := Settings())
    # No pipeline, which would read the hall file: a fault there must not keep a post from being deleted.
    database = open_database("sqlite://" if settings.demo else settings.state_url)
    for post_id, held in purge(database, ids).items():
        removed = (
            f"履歴{held.draw_rows}件から除き、予定・結果{held.facts}件、"
            f"ジョブ{held.jobs}件とキャッシュ{held.answers}件を削除しました。"
        )
        say(f"{post_id}: {removed if any(held) else '保存されていません。'}今後も保存しません。")
