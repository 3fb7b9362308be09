"""`forget`: for a post that was deleted on X, or that its author wants gone."""

from typing import Annotated

import typer

from hall_toolkit.cli.options import settings_for
from hall_toolkit.cli.terminal import say, warn
from hall_toolkit.core import errors


def forget(posts: Annotated[list[str], typer.Argument(metavar="投稿...", help="投稿の URL か ID。")]) -> None:
    """投稿を抽選人数の履歴から消し、その投稿を含むジョブと Grok のキャッシュも削除する。

    \b
    例:
      hall-toolkit forget https://x.com/i/status/2004000000000000000
    """
    from hall_toolkit.core.arguments import read_post_id
    from hall_toolkit.draws.history import forget_posts
    from hall_toolkit.runtime.store.database import open_database
    from hall_toolkit.runtime.store.drivers import StoreError
    from hall_toolkit.runtime.store.forgetting import delete_answers_with, delete_jobs_with

    try:
        ids = dict.fromkeys(read_post_id(post, "投稿") for post in posts)
    except errors.ToolError as error:
        raise errors.SettingsError(error.message) from None
    settings = settings_for(demo=False)
    database = open_database("sqlite://" if settings.demo else settings.state_url)
    try:
        held = forget_posts(database, ids)
        for post_id in ids:
            rows, jobs, answers = (
                held[post_id],
                delete_jobs_with(database, post_id),
                delete_answers_with(database, post_id),
            )
            removed = f"履歴{rows}件から除き、ジョブ{jobs}件とキャッシュ{answers}件を削除しました。"
            say(f"{post_id}: {removed if rows or jobs or answers else '保存されていません。'}")
        database.scrub()
    except StoreError as error:
        warn(errors.state_unavailable(str(error), retryable=error.is_passing).message)
        raise typer.Exit(1) from None
