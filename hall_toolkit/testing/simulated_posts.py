"""Posts as the simulators hold them: each with its planted facts and its photo, and all of them as a timeline.

A photo is a plain PNG that carries its words in a text chunk, which is where the stand-in model "sees" them.
"""

import re
import struct
import unicodedata
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, date, datetime, timedelta, timezone
from functools import cached_property
from typing import Any

Body = dict[str, Any]
Day = date  # for a class with a field named `date`
JST = timezone(timedelta(hours=9))
WEEKDAYS = "月火水木金土日"
POST_ID = re.compile("[0-9]{1,19}")
HALLS = {"island": "アイランド秋葉原", "espasu": "エスパス秋葉原", "bigapple": "ビッグアップル秋葉原"}
PNG = b"\x89PNG\r\n\x1a\n"
_WORDS = b"iTXtDescription\0\0\0\0\0"
_SIDE = 16
_ID_EPOCH_MS = 1288834974657
_EDIT_WINDOW = timedelta(hours=1)


@dataclass(frozen=True)
class PlantedFact:
    """What a post says. The stand-in proposes it with `quote` and `date_words`, and `date` is the day meant."""

    hall: str
    date: Day
    kind: str
    status: str
    name: str | None
    value: str | None = None
    until: Day | None = None
    _: KW_ONLY
    quote: str = field(default="", compare=False)  # the whole text, if blank
    date_words: str = field(default="", compare=False)
    is_in_photo: bool = field(default=False, compare=False)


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
    facts: tuple[PlantedFact, ...] = ()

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
    def has_media(self) -> bool:
        return self.has_video or self.image_alt is not None or self.image_text is not None

    @property
    def has_photo(self) -> bool:
        return self.has_media and not self.has_video

    @cached_property
    def searchable(self) -> str:
        return as_searched(self.text)


def newest_first(posts: Iterable[SimulatedPost]) -> tuple[SimulatedPost, ...]:
    return tuple(sorted(posts, key=lambda post: int(post.id), reverse=True))


class Timeline:
    def __init__(self, posts: Iterable[SimulatedPost] = ()) -> None:
        self._posts = newest_first(posts)

    def between(self, start: datetime | None = None, end: datetime | None = None) -> Iterator[SimulatedPost]:
        """Newest first, up to but not including `end`."""
        posts = self._around(start, end)
        return (
            post for post in posts if (not start or post.created_at >= start) and (not end or post.created_at < end)
        )

    def find(self, post_id: str) -> SimulatedPost | None:
        moment, second = time_in_id(post_id), timedelta(seconds=1)
        return next((post for post in self.between(moment - second, moment + second) if post.id == post_id), None)

    def edits(self, posts: Iterable[SimulatedPost]) -> dict[str, SimulatedPost]:
        """The next version of each post that was edited, by id, from the oldest of `posts` on."""
        times = [post.created_at for post in posts]
        nearby = self.between(min(times), max(times) + _EDIT_WINDOW) if times else ()
        return {post.edit_of.id: post for post in nearby if post.edit_of}

    def _around(self, start: datetime | None, end: datetime | None) -> Iterable[SimulatedPost]:
        newer = bisect_left(self._posts, -end.timestamp() - 1, key=lambda p: -p.created_at.timestamp()) if end else 0
        return self._posts[newer:]


def as_searched(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def time_in_id(post_id: str) -> datetime:
    return datetime.fromtimestamp(((int(post_id) >> 22) + _ID_EPOCH_MS) / 1000, UTC)


def official_account(slug: str) -> str:
    name = f"demo_{slug}"
    return name if re.fullmatch(r"\w{1,15}", name) else f"demo_{zlib.crc32(slug.encode()):x}"


def short_name(hall_name: str) -> str:
    leading_katakana = re.match("[ァ-ヶー]{3,}", hall_name)
    return leading_katakana[0] if leading_katakana else hall_name


def words_in(image: bytes) -> str | None:
    if (start := image.find(_WORDS)) < len(PNG):
        return None
    (length,) = struct.unpack(">I", image[start - 4 : start])
    return image[start + len(_WORDS) : start + 4 + length].decode(errors="replace")


def png_of(words: str) -> bytes:
    header = b"IHDR" + struct.pack(">IIBBBBB", _SIDE, _SIDE, 8, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + b"\xdd" * _SIDE) * _SIDE)
    chunks = (header, _WORDS + words.encode(errors="replace"), pixels, b"IEND")
    return PNG + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
