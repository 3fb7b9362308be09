"""Tool results as people read them, in JST."""

from collections.abc import Iterator, Sequence

from hall_toolkit.cli.terminal import quoted
from hall_toolkit.core.addresses import post_id_in, posted_at
from hall_toolkit.core.dates import jst_label, time_label
from hall_toolkit.core.plain_text import one_line
from hall_toolkit.core.shapes import FetchResult, GrokResult, LookupResult, Post
from hall_toolkit.display.cautions import for_a_reader

_RELATIONS = {"reply_to": "返信先", "quote_of": "引用元", "superseded_by": "編集済み。最新の版"}


def readable_posts(result: FetchResult | LookupResult, missing: Sequence[str]) -> str:
    lines = [f"{result['count']}件（時刻は日本時間） {result.get('query', '')}".rstrip()]
    for post in result["posts"]:
        lines += ["", *_post(post)]
    lines += [f"開けなかった投稿（missing）: {post_id}" for post_id in missing]
    return "\n".join([*lines, *_footer(result)])


def readable_grok(result: GrokResult) -> str:
    lines = ["Grok の要約（二次情報）", quoted(result["summary"])]
    if result["citations"]:
        lines += ["", "根拠（時刻は日本時間）"]
    for url in result["citations"]:
        moment = posted_at(post_id) if (post_id := post_id_in(url)) else None
        lines.append(f"  {time_label(moment)}  {url}" if moment else f"  {url}")
    return "\n".join([*lines, *_footer(result)])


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


def _footer(result: FetchResult | LookupResult | GrokResult) -> list[str]:
    cost = [f"費用: ${result['cost_usd']:.3f}"] if "cost_usd" in result else []
    return ["", *(f"※ {for_a_reader(caution)}" for caution in result["cautions"]), *cost]
