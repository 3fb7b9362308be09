"""Reads the photos of posts that have already been bought."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

import httpx

from hall_toolkit.core.prices import add_usd
from hall_toolkit.core.shapes import ImageReading, Post
from hall_toolkit.gemini.access import GeminiAccess
from hall_toolkit.gemini.transcription import transcribe
from hall_toolkit.images.download import Unavailable, download
from hall_toolkit.runtime.settings import Settings

MAX_PHOTOS = 4


@dataclass(frozen=True)
class Readings:
    images: list[ImageReading]  # one that could not be read has a note in place of its text
    photos_left: int  # past the limit
    model_cost_usd: float


@dataclass(frozen=True)
class PhotoReader:
    settings: Settings
    gemini: GeminiAccess
    transport: httpx.AsyncBaseTransport | None

    async def read(self, posts: Iterable[Post]) -> Readings:
        """The first few photos, in the posts' order. Never raises. Run it on the background loop."""
        photos = {
            media["url"]: post["url"] for post in posts for media in post.get("media", ()) if media["type"] == "photo"
        }
        read = await asyncio.gather(*(self._read_one(url, photos[url]) for url in list(photos)[:MAX_PHOTOS]))
        return Readings([image for image, _ in read], len(photos) - len(read), add_usd(0, sum(usd for _, usd in read)))

    async def _read_one(self, url: str, post_url: str) -> tuple[ImageReading, float]:
        try:
            photo = await download(url, self.settings, self.transport)
        except Unavailable as cause:
            return ImageReading(post_url=post_url, url=url, text=None, note=f"{cause}投稿を開いて確認してください。"), 0
        reading = await transcribe(self.gemini, photo.content, photo.media_type)
        note = reading.error.message if reading.error else None
        return ImageReading(post_url=post_url, url=url, text=reading.text, note=note), reading.cost_usd
