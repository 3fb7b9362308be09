"""The user's own hall list, from TOML."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import time
from pathlib import Path
from typing import Any

from hall_toolkit.core.addresses import read_username
from hall_toolkit.core.dates import parse_clock
from hall_toolkit.core.errors import SettingsError, ToolError, excerpt
from hall_toolkit.core.halls import AKIHABARA, Hall, HallList, Mute, fold
from hall_toolkit.core.plain_text import one_line
from hall_toolkit.runtime.settings import Settings

_MAX_NAME = 100
_BUILT_IN = {hall.slug: hall for hall in AKIHABARA}
_Readers = Mapping[str, Callable[[object, str], object]]


def halls_in_use(settings: Settings) -> HallList:
    return load_halls(settings.halls_file) if settings.halls_file else AKIHABARA


def load_halls(path: Path) -> HallList:
    try:
        return _read_halls(tomllib.loads(path.expanduser().read_text("utf-8-sig")))
    except OSError as error:
        problem = f"開けません（{error.strerror}）。"
    except UnicodeDecodeError:
        problem = "文字コードを UTF-8 にして保存し直してください。"
    except tomllib.TOMLDecodeError as error:
        problem = f"TOML として読めません（{error}）。"
    except SettingsError as error:
        problem = str(error)
    raise SettingsError(f"HALL_HALLS_FILE（{path}）: {problem}")


def _read_halls(document: dict[str, object]) -> HallList:
    entries, extend = document.get("halls", {}), document.get("extend", False)
    if unknown := [name for name in document if name not in ("extend", "halls", "mute")]:
        raise SettingsError(f"{excerpt(unknown[0])} は使えません。使えるのは extend、[halls.<slug>]、[mute] です。")
    if not isinstance(extend, bool):
        raise SettingsError("extend は、引用符を付けずに true か false と書いてください。")
    if not isinstance(entries, dict) or not (entries or extend):
        raise SettingsError(
            "[halls.<slug>] の表が1つ以上必要です。組み込みの店舗を使うなら、先頭に extend = true と書いてください。"
        )
    halls, slugs = dict(_BUILT_IN) if extend else {}, Counter(map(str.lower, entries))
    for slug, entry in entries.items():
        with _in_table(f"halls.{excerpt(slug)}"):
            if slugs[slug.lower()] > 1:
                raise SettingsError("大文字と小文字だけが違う slug が、ほかにもあります。")
            halls[slug.lower()] = _read_hall(slug, entry, halls.get(slug.lower()))
    _require_distinct_names(halls.values())
    with _in_table("mute"):
        mute = Mute(**_read_table(document.get("mute", {}), {"accounts": _read_accounts, "words": _read_names}))
    return HallList(tuple(halls.values()), mute)


@contextmanager
def _in_table(name: str) -> Iterator[None]:
    try:
        yield
    except SettingsError as error:
        raise SettingsError(f"[{name}] {error}") from None


def _require_distinct_names(halls: Iterable[Hall]) -> None:
    owners: dict[str, Hall] = {}
    for hall in halls:
        for spelling in hall.spellings:
            if (owner := owners.setdefault(fold(spelling), hall)) is not hall:
                raise SettingsError(f"[halls.{hall.slug}] 「{spelling}」は [halls.{owner.slug}] でも使われています。")


def _read_hall(slug: str, entry: object, built_in: Hall | None) -> Hall:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", slug):
        raise SettingsError("slug は40文字以内の半角英数字、_、- にしてください。")
    readers: _Readers = {
        "name": _read_name,
        "aliases": _read_names,
        "accounts": _read_accounts,
        "short_name": _read_name,
        "area": _read_names,
        "reporters": _read_accounts,
        "draw_time": _read_draw_time,
    }
    given = _read_table(entry, readers)
    if built_in:
        return replace(built_in, **given)
    if "name" not in given:
        raise SettingsError('name = "店舗名" が必要です。組み込みの店舗を変えるなら、先頭に extend = true と書きます。')
    if namesake := _BUILT_IN.get(slug.lower()):
        given.setdefault("draw_time", namesake.draw_time)
    return Hall(slug.lower(), **given)


def _read_table(table: object, readers: _Readers) -> dict[str, Any]:
    known = "、".join(readers)
    if not isinstance(table, dict):
        raise SettingsError(f"表にしてください（使える項目: {known}）。")
    if "extend" in table:
        raise SettingsError("extend は、どの表よりも前（ファイルの先頭）に書いてください。")
    if unknown := [name for name in table if name not in readers]:
        raise SettingsError(f"{excerpt(unknown[0])} という項目はありません（使える項目: {known}）。")
    return {name: readers[name](value, name) for name, value in table.items()}


def _read_names(value: object, field: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_read_name(name, field) for name in _as_list(value)))


def _read_accounts(value: object, field: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_read_account(account, field) for account in _as_list(value)))


def _read_draw_time(value: object, field: str) -> time:
    with suppress(ToolError):
        if (clock := parse_clock(f"{value:%H:%M}" if isinstance(value, time) else value, field)) < "12:00":
            return time.fromisoformat(clock)
    raise SettingsError(f'{field} は、正午より前の時刻を "9:30" の形で書いてください。')


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _read_name(value: object, field: str) -> str:
    name = one_line(value) if isinstance(value, str) else ""
    # A name goes into a query between double quotes, so it must not be able to close them.
    if not fold(name) or len(name) > _MAX_NAME or not name.isprintable() or re.search(r'["“”＂\\]', name):
        raise SettingsError(
            f"{field} は、二重引用符、\\、見えない文字を含まない1〜{_MAX_NAME}文字の文字列にしてください。"
        )
    return name


def _read_account(value: object, field: str) -> str:
    if username := read_username(value):
        return username
    raise SettingsError(f"{field} の「{excerpt(value)}」は X のユーザー名ではありません。")
