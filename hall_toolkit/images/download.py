"""Fetches one photo from X's media host: with no key and no redirect, and bounded in type, size and time."""

import asyncio
import re
import zlib
from dataclasses import dataclass

import httpx

from hall_toolkit.runtime.http import HEADERS, TooLarge, read_body
from hall_toolkit.runtime.pool import pool_for
from hall_toolkit.runtime.settings import Settings

MAX_IMAGE_BYTES = 5 * 1024 * 1024
_TYPES = ("image/jpeg", "image/png", "image/webp")  # those that Gemini reads
_PHOTO = re.compile(r"https://([a-z.]+)((?:/[\w-][\w.:-]*)+(?:\?[\w=&.-]*)?)", re.ASCII)


class Unavailable(Exception):
    """Why the photo could not be had, in a writer's words."""


@dataclass(frozen=True)
class Photo:
    content: bytes
    media_type: str


async def download(url: str, settings: Settings, transport: httpx.AsyncBaseTransport | None) -> Photo:
    address = _PHOTO.fullmatch(url)
    if not address or address[1] not in ("pbs.twimg.com", *(["media.demo.invalid"] if transport else [])):
        raise Unavailable("X の画像サーバー以外にある画像は取得しません。")
    try:
        pool = await asyncio.to_thread(pool_for, "media", settings.x_media_url, transport)
        async with asyncio.timeout(settings.x_timeout), pool.client() as client:
            request = httpx.Request("GET", settings.x_media_url + address[2], headers=HEADERS)
            response = await client.send(request, stream=True)
            try:
                return await _read(response)
            finally:
                await response.aclose()
    except TimeoutError:
        raise Unavailable("画像の取得が時間内に終わりませんでした。") from None
    except TooLarge:
        raise Unavailable("画像が上限の 5 MiB を超えています。") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, zlib.error, ValueError, ImportError):  # a bad proxy too
        raise Unavailable("画像サーバーとの通信に失敗しました。") from None


async def _read(response: httpx.Response) -> Photo:
    if response.status_code != 200:
        raise Unavailable(f"画像を取得できませんでした（HTTP {response.status_code}）。")
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in _TYPES or not (content := await read_body(response, MAX_IMAGE_BYTES)):
        raise Unavailable("読み取れる形式（JPEG、PNG、WebP）の画像ではありません。")
    return Photo(content, media_type)
