"""A post's words and those around it, which its card and its Markdown have in common."""

import re
import unicodedata
from itertools import groupby

from hall_toolkit.core.halls import fold
from hall_toolkit.core.safe_text import visible
from hall_toolkit.core.shapes import Media, Post

READING = "AI による画像の読み取り（二次情報。画像と見比べてください）"
UNVERIFIED = "公式かどうかは未確認"
_DEMO_MEDIA = "https://media.demo.invalid/"
_RELATED = {
    "reply_to": "返信先の投稿",
    "quote_of": "引用元の投稿",
    "superseded_by": "この投稿は編集されています（最新版）",
}
_MOST_MARKS = 6  # in a row; no script or emoji needs more
_MAY_BE_A_STACK = re.compile(rf"[^\w\s\x00-\x7f]{{{_MOST_MARKS + 1},}}")


def legible(text: str) -> str:
    """Without control characters, or stacks of combining marks, which no browser can wrap."""

    def trimmed(run: re.Match[str]) -> str:
        groups = groupby(run[0], lambda char: unicodedata.category(char) in ("Mn", "Me", "Mc", "Cf"))
        return "".join("".join(chars)[: _MOST_MARKS if are_marks else None] for are_marks, chars in groups)

    return _MAY_BE_A_STACK.sub(trimmed, visible(text))


def related(post: Post) -> list[tuple[str, str]]:
    """Labels and URLs."""
    return [(label, str(url)) for key, label in _RELATED.items() if (url := post.get(key))]


def author(post: Post) -> str:
    return f"@{post['username']}" if post.get("username") else "投稿者名は未取得"


def calls_itself_official(post: Post) -> bool:
    name = fold(f"{post.get('display_name') or ''} {post.get('username') or ''}")
    return not post.get("official") and ("公式" in name or "official" in name)


def moving_picture(media: Media) -> str | None:
    """X gives only a still of these."""
    kind = {"video": "動画", "animated_gif": "GIF 動画"}.get(media.get("type", ""))
    return kind and f"{kind}（これは静止画です。再生は X で）"


def is_invented(url: object) -> bool:
    return str(url).startswith(_DEMO_MEDIA)
