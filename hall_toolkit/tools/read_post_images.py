"""`read_post_images`: opens posts, and has Gemini write out what their photos say."""

from functools import partial
from typing import Annotated

from pydantic import Field

from hall_toolkit.core.arguments import post_ids
from hall_toolkit.core.prices import Usage
from hall_toolkit.core.shapes import ImagesResult, Post
from hall_toolkit.core.tool_names import IMAGES
from hall_toolkit.core.wording import Wording
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.tool import CallContext, PreparedCall, ServiceAccess, Tool
from hall_toolkit.services.photos import MAX_PHOTOS, PhotoReader, PhotoReadings
from hall_toolkit.services.x.replies import untrusted_fields
from hall_toolkit.tools.lookup_x_posts import Lookup, LookupArguments

MAX_POSTS = 3


class ImagesArguments(LookupArguments):
    posts: Annotated[list[str], post_ids(MAX_POSTS)] = Field(
        description=f"画像を読む投稿の URL か ID（1〜{MAX_POSTS}件）。"
    )


_GUIDANCE = f"""- 告知が画像のときは、内容を推測せず {IMAGES} で読みます。
  - 読み取りは誤ることがあるので、AI が画像から読み取った内容だと明記します。"""


def build(pipeline: Pipeline) -> Tool[ImagesArguments]:
    description = (
        "X の投稿を開き、付いている写真の文字を AI に書き起こさせる。店舗の告知は画像だけのことが多いので、"
        f"media のある公式の投稿に使う。1回に投稿{MAX_POSTS}件、写真{MAX_PHOTOS}枚まで。動画は読めない。"
        f"結果は二次情報。有料で、X の呼び出し（1つの質問につき{pipeline.settings.x_call_limit}回まで）に数える。"
    )
    untrusted = (*untrusted_fields(extended=True), "images[].text", "images[].url")
    return Tool(
        IMAGES, "x", description, ImagesArguments, untrusted, partial(_ImageCall, PhotoReader(pipeline)), _GUIDANCE
    )


class _ImageCall(PreparedCall):
    def __init__(self, reader: PhotoReader, arguments: ImagesArguments, context: CallContext) -> None:
        self._reader = reader
        self._lookup = Lookup(arguments, context)

    async def send(self, access: ServiceAccess) -> ImagesResult:
        opened = await self._lookup.send(access)
        readings = await self._reader.read(opened["posts"])
        access.runs.charge(Usage(model_cost_usd=readings["model_cost_usd"]))
        return ImagesResult(
            source="x_post_images",
            posts=opened["posts"],
            missing=opened["missing"],
            images=readings["images"],
            cautions=[*opened["cautions"], Wording.READING_IS_SECONDHAND, *_gaps(opened["posts"], readings)],
            cost_usd=opened["cost_usd"],
            model_cost_usd=readings["model_cost_usd"],
        )


def _gaps(posts: list[Post], readings: PhotoReadings) -> list[str]:
    left = readings["photos_left"]
    kinds = {media["type"] for post in posts for media in post.get("media", ())}
    conditions = {
        f"読むのは{MAX_PHOTOS}枚までのため、残りの{left}枚は読んでいません。": left,
        "動画と GIF の中身は読んでいません。": kinds - {"photo"},
        "開いた投稿に写真はありませんでした。": posts and "photo" not in kinds,
    }
    return [caution for caution, applies in conditions.items() if applies]
