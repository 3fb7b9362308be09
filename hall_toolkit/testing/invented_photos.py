"""Photos: a plain PNG that carries its words in a text chunk, which is where the stand-in model "sees" them."""

import re
import struct
import zlib

from hall_toolkit.testing.simulated_posts import SimulatedPost
from hall_toolkit.testing.timeline import Timeline

PNG = b"\x89PNG\r\n\x1a\n"
_WORDS = b"iTXtDescription\0\0\0\0\0"
_SIDE = 16


def photo_url(post: SimulatedPost) -> str:
    return f"https://media.demo.invalid/media/{post.id}.png"


def answer_media(path: str, timeline: Timeline) -> tuple[int, bytes]:
    named = re.fullmatch(r"/media/([0-9]{1,19})\.png", path)
    post = timeline.find(named[1]) if named else None
    if not post or not (post.has_photo or post.has_video):
        return 404, b""
    return 200, _png(post.image_text or post.image_alt or "")


def words_in(image: bytes) -> str | None:
    if (start := image.find(_WORDS)) < len(PNG):
        return None
    (length,) = struct.unpack(">I", image[start - 4 : start])
    return image[start + len(_WORDS) : start + 4 + length].decode(errors="replace")


def _png(words: str) -> bytes:
    header = b"IHDR" + struct.pack(">IIBBBBB", _SIDE, _SIDE, 8, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + b"\xdd" * _SIDE) * _SIDE)
    chunks = (header, _WORDS + words.encode(errors="replace"), pixels, b"IEND")
    return PNG + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
