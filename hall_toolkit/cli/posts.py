"""`posts`: X's posts as people read them, in JST."""

from collections.abc import Iterator
from typing import Annotated

import typer

from hall_toolkit.cli.options import AsJson, Date, Demo, From, Halls, To, pipeline_for, typed_period
from hall_toolkit.cli.presenting import footer_lines, present, quoted
from hall_toolkit.core.addresses import is_id, post_id_in
from hall_toolkit.core.dates import jst_label
from hall_toolkit.core.results import list_at
from hall_toolkit.core.safe_text import one_line
from hall_toolkit.core.shapes import FetchResult, LookupResult, Post
from hall_toolkit.core.tool_names import FETCH, LOOKUP

_SHORTEST_BARE_ID = 17  # a shorter number is something to search for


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
    present(pipeline, pipeline.call(tool, arguments), _readable, as_json)


_RELATIONS = {"reply_to": "返信先", "quote_of": "引用元", "superseded_by": "編集済み。最新の版"}


def _readable(result: FetchResult | LookupResult) -> str:
    lines = [f"{result['count']}件（時刻は日本時間） {result.get('query', '')}".rstrip()]
    for post in result["posts"]:
        lines += ["", *_post(post)]
    lines += [f"開けなかった投稿（missing）: {post_id}" for post_id in list_at(result, "missing")]
    return "\n".join([*lines, *footer_lines(result)])


def _post(post: Post) -> Iterator[str]:
    author = f"{one_line(post['display_name'])} @{post['username']}" if post["username"] else "投稿者不明"
    # The mark comes before the time, where no display name can put one.
    yield f"{'[店舗の公式] ' if post.get('official') else ''}{jst_label(post['created_at'])}  {author}"
    yield quoted(post["text"])
    for media in post.get("media", ()):
        kind = "画像" if media["type"] == "photo" else "動画"
        yield f"  {kind}: {media['url']} {one_line(media['alt_text'])}".rstrip()
    yield from (f"  リンク: {link}" for link in post.get("links", ()))
    yield from (f"  {label}: {url}" for key, label in _RELATIONS.items() if (url := post.get(key)))
    yield f"  {post['url']}"
