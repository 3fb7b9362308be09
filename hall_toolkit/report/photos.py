"""Reads the photos of a hall's own notices, which are often all that a notice says."""

from typing_extensions import TypedDict

from hall_toolkit.core.shapes import ImageReading
from hall_toolkit.images.reader import MAX_PHOTOS, PhotoReader
from hall_toolkit.report.document import Section
from hall_toolkit.report.gaps import Gap, for_a_writer

_LABEL = "画像の読み取り"


class Readings(TypedDict):
    images: list[ImageReading]
    photos_left: int
    model_cost_usd: float


NO_READINGS = Readings(images=[], photos_left=0, model_cost_usd=0.0)


async def read_notices(reader: PhotoReader, section: Section) -> Readings:
    """Oldest first, as the evening before tells of this day, and this evening of the next."""
    read = await reader.read(post for post in section["posts"] if post.get("official"))
    images = [image | {"note": image["note"] and for_a_writer(image["note"])} for image in read.images]
    return Readings(images=images, photos_left=read.photos_left, model_cost_usd=read.model_cost_usd)


def unread_photos(readings: Readings, hall_name: str) -> list[Gap]:
    return [Gap(_LABEL, image["note"] or "", hall_name) for image in readings["images"] if image["text"] is None]


def photos_past_the_limit(readings: Readings, hall_name: str) -> list[Gap]:
    left = readings["photos_left"]
    why = f"読むのは1店舗{MAX_PHOTOS}枚までです。残りの{left}枚は、画像を直接見てください。"
    return [Gap(_LABEL, why, hall_name)] if left else []
