"""The arguments of `fetch_hall_x_posts` and `lookup_x_posts`."""

import re
import unicodedata
from typing import Annotated

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo

from hall_toolkit.core.addresses import is_id, post_id_in, read_username
from hall_toolkit.core.arguments import DATE_FROM, DATE_TO, Absent, Arguments, Day, read_text
from hall_toolkit.core.dates import parse_clock
from hall_toolkit.core.errors import excerpt, invalid
from hall_toolkit.x.query_check import clean_query

MAX_QUERY = 200
MIN_RESULTS, DEFAULT_RESULTS, MAX_RESULTS = 10, 20, 50
MAX_LOOKUP = 10


def _read_query(value: object) -> str:
    return clean_query(read_text(value, "query", MAX_QUERY))


def _read_username(value: object) -> str:
    if username := read_username(value):
        return username
    raise invalid(
        "username",
        f"「{excerpt(value)}」は X のユーザー名ではありません。"
        "表示名ではなく、@ に続く半角英数字と _（15文字以内）を指定してください。",
    )


def _read_max_results(value: object) -> int:
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(\.0+)?", value.strip()):
        value = float(value)
    if isinstance(value, int | float) and value in range(MIN_RESULTS, MAX_RESULTS + 1):
        return int(value)
    raise invalid("max_results", f"{MIN_RESULTS}〜{MAX_RESULTS} の整数で指定してください。")


class MaybeRounded(str):
    """An id that came as a number too large for JSON clients to keep exact."""

    @classmethod
    def cautions(cls, missing: list[str]) -> list[str]:
        if rounded := [post_id for post_id in missing if isinstance(post_id, cls)]:
            return [
                f"ID {'、'.join(rounded)} は数値で届いたため、丸められたおそれがあります。文字列で指定してください。"
            ]
        return []


def read_post_id(value: object, field: str) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < 10**19 and value == int(value):
        return (MaybeRounded if value > 2**53 else str)(int(value))
    text = unicodedata.normalize("NFKC", value.strip()[:500]) if isinstance(value, str) else ""
    if post_id := text if is_id(text) else post_id_in(text):
        return post_id
    raise invalid(
        field,
        f"「{excerpt(value)}」から投稿を特定できません。"
        "https://x.com/…/status/… の URL か、投稿 ID の文字列を指定してください。",
    )


def post_ids(limit: int) -> PlainValidator:
    """For a `posts` field. A plain validator, because Pydantic's own would turn a MaybeRounded into a str."""

    def read(value: object) -> list[str]:
        ids: dict[str, None] = {}
        for each in value if isinstance(value, list | tuple) else [value]:
            ids[read_post_id(each, "posts")] = None
            if len(ids) > limit:
                raise invalid("posts", f"一度に開けるのは{limit}件までです。")
        return list(ids)

    return PlainValidator(read, json_schema_input_type=list[str])


def _read_clock(value: object, info: ValidationInfo) -> str:
    if (clock := parse_clock(value, str(info.field_name))) == "24:00" and info.field_name == "time_from":
        raise invalid("time_from", "24:00 から始めるときは、翌日の 0:00 として指定してください。")
    return clock


class FetchArguments(Arguments):
    query: Annotated[str | Absent, BeforeValidator(_read_query)] = Field(
        None,
        description=f'検索語（{MAX_QUERY}文字以内）。空白区切りはすべて含む、OR はいずれか、"…" は完全一致、'
        "-語 は除外。例: 抽選 OR 並び。店舗名は halls に、期間は date_from と date_to に指定する。",
    )
    username: Annotated[str | Absent, BeforeValidator(_read_username)] = Field(
        None,
        description="投稿者の X ユーザー名（半角英数字と _、15文字以内）。"
        "query なしで指定すると、その人の投稿一覧になる。",
    )
    halls: list[str] | Absent = Field(None, description="店舗名を含む投稿に絞る。複数ならいずれかの店舗。")
    date_from: Day = Field(None, description=DATE_FROM)
    date_to: Day = Field(None, description=DATE_TO)
    max_results: Annotated[int, BeforeValidator(_read_max_results)] = Field(
        DEFAULT_RESULTS,
        description=f"取得する件数（{MIN_RESULTS}〜{MAX_RESULTS}、省略時は{DEFAULT_RESULTS}）。多いほど費用がかかる。",
    )


class ExtendedFetchArguments(FetchArguments):
    time_from: Annotated[str | Absent, BeforeValidator(_read_clock)] = Field(
        None, description="date_from の日の、この時刻以降に絞る（日本時間、HH:MM）。日付を省くと今日。"
    )
    time_to: Annotated[str | Absent, BeforeValidator(_read_clock)] = Field(
        None, description="date_to の日の、この時刻までに絞る（日本時間、HH:MM、その分を含む）。日付を省くと今日。"
    )
    replies_to: Annotated[
        str | Absent, PlainValidator(lambda post: read_post_id(post, "replies_to"), json_schema_input_type=str)
    ] = Field(None, description="この投稿（URL か ID）に付いた返信を検索する。halls は使われない。")


class LookupArguments(Arguments):
    posts: Annotated[list[str], post_ids(MAX_LOOKUP)] = Field(
        description=f"開く投稿の URL か ID（1〜{MAX_LOOKUP}件）。"
    )
