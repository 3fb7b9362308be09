"""A post and its photo, as the simulators hold them."""

import re
import unicodedata
import zlib
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from functools import cached_property

JST = timezone(timedelta(hours=9))
HALLS = {"island": "アイランド秋葉原", "espasu": "エスパス秋葉原", "bigapple": "ビッグアップル秋葉原"}
_ID_EPOCH_MS = 1288834974657


@dataclass(frozen=True)
class SimulatedPost:
    text: str
    username: str = "demo_user"
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC) - timedelta(minutes=5))
    display_name: str = "架空のアカウント"
    image_alt: str | None = None  # gives the post an image with this description
    link: str | None = None
    is_repost: bool = False
    _: KW_ONLY
    image_text: str | None = None  # gives the post a photo with these words in it
    has_video: bool = False
    reply_to: "SimulatedPost | None" = None
    quote_of: "SimulatedPost | None" = None
    edit_of: "SimulatedPost | None" = None

    @cached_property
    def id(self) -> str:
        milliseconds = int(self.created_at.timestamp() * 1000) - _ID_EPOCH_MS
        return str(milliseconds << 22 | zlib.crc32(ascii((self.username, self.text)).encode()) >> 10)

    @property
    def url(self) -> str:
        return f"https://x.com/{self.username}/status/{self.id}"

    @property
    def author_id(self) -> str:
        return str(zlib.crc32(self.username.encode()))

    @property
    def conversation_id(self) -> str:
        return self.reply_to.conversation_id if self.reply_to else self.id

    @property
    def has_photo(self) -> bool:
        return not self.has_video and (self.image_alt is not None or self.image_text is not None)

    @cached_property
    def searchable(self) -> str:
        return as_searched(self.text)


def as_searched(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def time_in_id(post_id: str) -> datetime:
    return datetime.fromtimestamp(((int(post_id) >> 22) + _ID_EPOCH_MS) / 1000, UTC)


def official_account(slug: str) -> str:
    name = f"demo_{slug}"
    return name if re.fullmatch(r"\w{1,15}", name) else f"demo_{zlib.crc32(slug.encode()):x}"
