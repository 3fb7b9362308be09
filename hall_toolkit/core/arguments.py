"""What the tools' arguments have in common: blanks, dates, halls, post ids, and errors that name the field."""

import json
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, cast, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)
from pydantic.fields import FieldInfo
from pydantic.json_schema import SkipJsonSchema

from hall_toolkit.core.addresses import is_id, post_id_in
from hall_toolkit.core.dates import MAX_PERIOD_DAYS, parse_date
from hall_toolkit.core.errors import ToolError, excerpt, invalid
from hall_toolkit.core.halls import HallList

Absent = SkipJsonSchema[None]  # write `str | Absent`: strict clients refuse a property whose type is a union
_FREE_TEXT = ("query", "question")
_NULL_AS_TEXT = ("null", "None")


def is_blank(value: object) -> bool:
    return (
        value is None
        or (isinstance(value, str) and not value.strip())
        or (isinstance(value, list | tuple) and not value)
    )


def _as_python(value: Any) -> object:
    """pandas' and numpy's values, without importing either. A time stays one: numpy would make it an integer."""
    if type(value).__name__ == "datetime64":
        return value.astype("datetime64[s]").item() or "NaT"
    if hasattr(value, "tolist") and hasattr(value, "dtype"):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def _as_meant(name: str, field: FieldInfo, value: object) -> object:
    """Undoes what clients do on the way: a list sent as JSON text, and null sent as a word."""
    value = _as_python(value)
    is_list = list in map(get_origin, (field.annotation, *get_args(field.annotation)))
    if is_list and isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    alone = value[0] if isinstance(value, list) and len(value) == 1 else value
    is_null = alone is None or (isinstance(alone, str) and alone.strip() in _NULL_AS_TEXT)
    return None if is_null and not (field.is_required() or name in _FREE_TEXT) else value


def read_text(value: object, field: str, limit: int, too_long_code: str = "invalid_arguments") -> str:
    if not isinstance(value, str):
        raise invalid(field, "文字列で指定してください。")
    text = value.strip()
    if len(text) > limit:
        raise invalid(field, f"{limit}文字以内にしてください（今は{len(text)}文字です）。", too_long_code)
    if any("\ud800" <= char <= "\udfff" for char in text):
        raise invalid(field, "文字として読めないコードが含まれています。UTF-8 で入力し直してください。")
    return text


def _clean_date(value: object, info: ValidationInfo) -> str:
    return parse_date(value, info.field_name or "date").isoformat()


Day = Annotated[str | Absent, BeforeValidator(_clean_date)]
DATE_FROM = (
    "投稿日の開始（日本時間、YYYY-MM-DD）。イベントの開催日ではなく投稿された日。"
    f"date_to と必ず組で指定する。期間は最大{MAX_PERIOD_DAYS}日。"
)
DATE_TO = "投稿日の終了（日本時間、YYYY-MM-DD、その日を含む）。1日だけなら date_from と同じ日付。"


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)

    missing_code: ClassVar[str] = "invalid_arguments"

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, raw: object) -> dict[str, object]:
        fields = cls.model_fields
        known = "、".join(fields) or "なし"
        if not isinstance(raw, Mapping):
            raise invalid("引数", f"JSON オブジェクトで指定してください（使える項目: {known}）。")
        for name in raw:
            if name not in fields:
                raise invalid(excerpt(name), f"この項目はありません（使える項目: {known}）。")
        meant = {name: _as_meant(name, fields[name], value) for name, value in raw.items()}
        return {name: value for name, value in meant.items() if not is_blank(value)}

    @classmethod
    def read(cls, raw: object) -> Self:
        try:
            return cls.model_validate(raw)
        except ValidationError as error:
            first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), ToolError):
            raise cause
        field = str(first["loc"][0]) if first["loc"] else "引数"
        if first["type"] == "missing":
            raise invalid(field, "必須です。空でない値を指定してください。", cls.missing_code)
        raise invalid(field, "値の型が違います。ツールの説明どおりの形で指定してください。")


class HallsAndDays(Arguments):
    """Each tool that has these says what its days mean."""

    halls: list[str] | Absent = Field(None, description="調べる店舗。省略すると対象の全店舗。")
    date_from: Day = None
    date_to: Day = None


A = TypeVar("A", bound=Arguments)


def for_halls(schema: type[A], halls: HallList) -> type[A]:
    """The schema with its `halls` field limited to this list, and described by it."""
    return cast(type[A], _for_halls(schema, halls))


@lru_cache(maxsize=64)
def _for_halls(schema: type[Arguments], halls: HallList) -> type[Arguments]:
    slug: Any = Literal[tuple(hall.slug for hall in halls)]
    clean = BeforeValidator(lambda typed: [hall.slug for hall in halls.resolve(typed)])
    description = f"{schema.model_fields['halls'].description}値は {halls.describe()}。"
    field: Any = (Annotated[list[slug] | Absent, clean], Field(None, description=description))
    return create_model(schema.__name__, __base__=schema, halls=field)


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
