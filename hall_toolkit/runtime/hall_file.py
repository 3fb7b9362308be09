"""The user's own hall list, from TOML."""

import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import time
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, StrictBool, ValidationError, model_validator
from pydantic_core import ErrorDetails

from hall_toolkit.core.addresses import read_username
from hall_toolkit.core.dates import parse_clock
from hall_toolkit.core.errors import SettingsError, ToolError, excerpt
from hall_toolkit.core.halls import AKIHABARA, Hall, HallList, Mute, fold, special_day_test
from hall_toolkit.core.safe_text import one_line
from hall_toolkit.runtime.settings import Settings

_MAX_NAME = 100
_BUILT_IN = {hall.slug: hall for hall in AKIHABARA}


def _read_name(value: object) -> str:
    name = one_line(value) if isinstance(value, str) else ""
    # A name goes into a query between double quotes, so it must not be able to close them.
    if not fold(name) or len(name) > _MAX_NAME or not name.isprintable() or re.search(r'["“”＂\\]', name):
        raise SettingsError(f"は、二重引用符、\\、見えない文字を含まない1〜{_MAX_NAME}文字の文字列にしてください。")
    return name


def _read_account(value: object) -> str:
    if username := read_username(value):
        return username
    raise SettingsError(f"の「{excerpt(value)}」は X のユーザー名ではありません。")


def _read_draw_time(value: object) -> time:
    with suppress(ToolError):
        if (clock := parse_clock(f"{value:%H:%M}" if isinstance(value, time) else value, "draw_time")) < "12:00":
            return time.fromisoformat(clock)
    raise SettingsError('は、正午より前の時刻を "9:30" の形で書いてください。')


def _read_special_day(value: object) -> str:
    with suppress(ValueError):
        special_day_test(written := _read_name(value))
        return written
    forms = "6のつく日、11日、ゾロ目、月末、第3土曜、10/20"
    raise SettingsError(f"の「{excerpt(value)}」を読めません。{forms} のいずれかの形で書いてください。")


def _each(read: Callable[[object], str]) -> BeforeValidator:
    """One value will do for a list, and repeats are dropped."""
    return BeforeValidator(lambda value: tuple(dict.fromkeys(map(read, value if isinstance(value, list) else [value]))))


_Name = Annotated[str, BeforeValidator(_read_name)]
_Words = Annotated[tuple[str, ...], _each(_read_name)]
_Accounts = Annotated[tuple[str, ...], _each(_read_account)]


class _Table(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, table: object) -> object:
        known = "、".join(cls.model_fields)
        if not isinstance(table, dict):
            raise SettingsError(f"表にしてください（使える項目: {known}）。")
        for name in table:
            if name == "extend" and name not in cls.model_fields:
                raise SettingsError("extend は、どの表よりも前（ファイルの先頭）に書いてください。")
            if name not in cls.model_fields:
                raise SettingsError(f"{excerpt(name)} という項目はありません（使える項目: {known}）。")
        return table


class _HallTable(_Table):
    """Only the keys that were given are used."""

    name: _Name = ""
    aliases: _Words = ()
    accounts: _Accounts = ()
    short_name: _Name = ""
    area: _Words = ()
    reporters: _Accounts = ()
    draw_time: Annotated[time | None, BeforeValidator(_read_draw_time)] = None
    special_days: Annotated[tuple[str, ...], _each(_read_special_day)] = ()


class _TopicsTable(_Table):
    words: _Words = ()


class _MuteTable(_TopicsTable):
    accounts: _Accounts = ()


class _HallFile(_Table):
    extend: StrictBool = False
    halls: dict[str, _HallTable] = {}
    mute: _MuteTable | None = None
    topics: _TopicsTable | None = None


def halls_in_use(settings: Settings) -> HallList:
    return load_halls(settings.halls_file) if settings.halls_file else AKIHABARA


def load_halls(path: Path) -> HallList:
    try:
        return _hall_list(_HallFile.model_validate(tomllib.loads(path.expanduser().read_text("utf-8-sig"))))
    except OSError as error:
        problem = f"開けません（{error.strerror}）。"
    except UnicodeDecodeError:
        problem = "文字コードを UTF-8 にして保存し直してください。"
    except RecursionError:
        problem = "括弧の入れ子が深すぎます。"
    except ValidationError as error:
        problem = _problem(error.errors()[0])
    except SettingsError as error:
        problem = str(error)
    except ValueError as error:  # TOML's own, or a number too long to read
        problem = f"TOML として読めません（{error}）。"
    raise SettingsError(f"HALL_HALLS_FILE（{path}）: {problem}")


def _problem(fault: ErrorDetails) -> str:
    place = [excerpt(part) for part in fault["loc"]]
    if place == ["extend"]:
        return "extend は、引用符を付けずに true か false と書いてください。"
    depth = 2 if place[:1] == ["halls"] else 1
    table = [f"[{'.'.join(place[:depth])}]"] if place else []
    cause = fault.get("ctx", {}).get("error", "[halls.<slug>] の形の表にしてください。")
    return " ".join([*table, *place[depth:], str(cause)])


def _hall_list(file: _HallFile) -> HallList:
    if not (file.halls or file.extend):
        raise SettingsError(
            "[halls.<slug>] の表が1つ以上必要です。組み込みの店舗を使うなら、先頭に extend = true と書いてください。"
        )
    halls, seen = dict(_BUILT_IN) if file.extend else {}, set()
    for typed, table in file.halls.items():
        slug, where = typed.lower(), f"[halls.{excerpt(typed)}]"
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", typed):
            raise SettingsError(f"{where} slug は40文字以内の半角英数字、_、- にしてください。")
        if slug in seen:
            raise SettingsError(f"{where} 大文字と小文字だけが違う slug が、ほかにもあります。")
        if not (table.name or slug in halls):
            raise SettingsError(
                f'{where} name = "店舗名" が必要です。組み込みの店舗を変えるなら、先頭に extend = true と書きます。'
            )
        seen.add(slug)
        new = Hall(slug, "", draw_time=_BUILT_IN[slug].draw_time) if slug in _BUILT_IN else Hall(slug, "")
        halls[slug] = replace(halls.get(slug, new), **table.model_dump(exclude_unset=True))
    _require_distinct_names(halls.values())
    mute = Mute(file.mute.accounts, file.mute.words) if file.mute else Mute()
    return HallList(tuple(halls.values()), mute, file.topics.words if file.topics else ())


def _require_distinct_names(halls: Iterable[Hall]) -> None:
    owners: dict[str, Hall] = {}
    for hall in halls:
        for spelling in hall.spellings:
            if (owner := owners.setdefault(fold(spelling), hall)) is not hall:
                raise SettingsError(f"[halls.{hall.slug}] 「{spelling}」は [halls.{owner.slug}] でも使われています。")
