"""The words around a post, which its card and its Markdown have in common."""

from hall_toolkit.core.halls import fold
from hall_toolkit.core.shapes import Media, Post

READING = "AI による画像の読み取り（二次情報。画像と見比べてください）"
UNVERIFIED = "公式かどうかは未確認"
_DEMO_MEDIA = "https://media.demo.invalid/"


def author(post: Post) -> str:
    return f"@{post['username']}" if post.get("username") else "投稿者名は未取得"


def calls_itself_official(post: Post) -> bool:
    name = fold(post.get("display_name") or "")
    return not post.get("official") and ("公式" in name or "official" in name)


def moving_picture(media: Media) -> str | None:
    """X gives only a still of these."""
    kind = {"video": "動画", "animated_gif": "GIF 動画"}.get(media.get("type", ""))
    return kind and f"{kind}（これは静止画です。再生は X で）"


def is_invented(url: object) -> bool:
    return str(url).startswith(_DEMO_MEDIA)
