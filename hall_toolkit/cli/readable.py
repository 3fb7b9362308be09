"""Tool results as people read them, in JST."""

from hall_toolkit.cli.terminal import quoted, say
from hall_toolkit.core.addresses import post_id_in, posted_at
from hall_toolkit.core.dates import jst_label, time_label
from hall_toolkit.core.plain_text import one_line
from hall_toolkit.core.results import Json


def print_posts(result: Json) -> None:
    say(f"{result['count']}件（時刻は日本時間） {result['query']}")
    for post in result["posts"]:
        author = f"{one_line(post['display_name'])} @{post['username']}" if post["username"] else "投稿者不明"
        say(f"\n{jst_label(post['created_at'])}  {author}\n{quoted(post['text'])}")
        for media in post.get("media", ()):
            say(f"  画像: {media['url']} {one_line(media['alt_text'])}".rstrip())
        for link in post.get("links", ()):
            say(f"  リンク: {link}")
        say(f"  {post['url']}")
    _print_footer(result)


def print_grok(result: Json) -> None:
    say(f"Grok の要約（二次情報）\n{quoted(result['summary'])}")
    if result["citations"]:
        say("\n根拠（時刻は日本時間）")
    for url in result["citations"]:
        moment = posted_at(post_id) if (post_id := post_id_in(url)) else None
        say(f"  {time_label(moment)}  {url}" if moment else f"  {url}")
    _print_footer(result)


def _print_footer(result: Json) -> None:
    say()
    for caution in result["cautions"]:
        say(f"※ {caution}")
    if "cost_usd" in result:
        say(f"費用: ${result['cost_usd']:.3f}")
