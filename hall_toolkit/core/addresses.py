"""Usernames, post ids and URLs."""

import re
import unicodedata
from datetime import datetime

from hall_toolkit.core.dates import JST, read_instant
from hall_toolkit.core.shapes import Post

_SITE = r"(?:https?://)?(?:(?:www|mobile|m)\.)?(?:x|twitter)\.com/"
_NAME = r"[a-z0-9_]{1,15}"
_FLAGS = re.ASCII | re.IGNORECASE
_USERNAME = re.compile(rf"@?({_NAME})|{_SITE}@?({_NAME})(?:/(?:with_replies|media)?)?(?:[?#]\S*)?", _FLAGS)
_POST_URL = re.compile(rf"{_SITE}(?:i/web|{_NAME})/status(?:es)?/([0-9]{{1,19}})(?:[/?#]\S*)?", _FLAGS)
_WEB_URL = re.compile(r'(?i:https?)://[^\s<>"\\/?#][^\s<>"\\]*')
_SITE_PAGES = {"home", "search", "explore", "i", "intent", "share", "settings", "messages", "notifications"}
_SNOWFLAKE_EPOCH_MS = 1288834974657
_LAST_SEQUENTIAL_ID = 30_000_000_000  # ids from before November 2010 hold no time


def read_username(value: object) -> str | None:
    """The name in `name`, `@name`, `＠ｎａｍｅ` or a profile URL."""
    if not isinstance(value, str) or len(value) > 300:
        return None
    match = _USERNAME.fullmatch(unicodedata.normalize("NFKC", value).strip())
    if not match or (match[2] or "").lower() in _SITE_PAGES:
        return None
    return match[1] or match[2]


def is_id(value: object) -> bool:
    return isinstance(value, str) and value.isascii() and value.isdigit() and len(value) <= 19


def post_id_in(url: str) -> str | None:
    match = _POST_URL.fullmatch(url)
    return match[1] if match else None


def post_url(post_id: str, username: str) -> str:
    return f"https://x.com/{username or 'i'}/status/{post_id}"


def posted_at(post_id: str) -> datetime | None:
    if int(post_id) < _LAST_SEQUENTIAL_ID:
        return None
    return datetime.fromtimestamp(((int(post_id) >> 22) + _SNOWFLAKE_EPOCH_MS) // 1000, JST)


def time_of(post: Post) -> datetime | None:
    return read_instant(post["created_at"]) or posted_at(post["id"])


def web_url(value: object) -> str | None:
    """The value, if it is an http(s) URL that is safe to offer as a link."""
    return value if isinstance(value, str) and _WEB_URL.fullmatch(value) and value.isprintable() else None
