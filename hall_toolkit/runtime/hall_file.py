"""The user's own hall list, from TOML."""

import re
import tomllib
from pathlib import Path

from hall_toolkit.core.addresses import read_username
from hall_toolkit.core.errors import SettingsError, excerpt
from hall_toolkit.core.halls import Hall, HallList, fold
from hall_toolkit.core.plain_text import one_line

_MAX_NAME = 100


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
    entries = document.get("halls")
    if unknown := [name for name in document if name != "halls"]:
        raise SettingsError(f"{excerpt(unknown[0])} は使えません。店舗は [halls.<slug>] の表に書いてください。")
    if not isinstance(entries, dict) or not entries:
        raise SettingsError("[halls.<slug>] の表が1つ以上必要です。")
    halls: list[Hall] = []
    owners: dict[str, Hall] = {}
    for slug, entry in entries.items():
        try:
            hall = _read_hall(slug, entry)
            for spelling in hall.spellings:
                if (owner := owners.setdefault(fold(spelling), hall)) is not hall:
                    raise SettingsError(f"「{spelling}」は [halls.{owner.slug}] でも使われています。")
        except SettingsError as error:
            raise SettingsError(f"[halls.{excerpt(slug)}] {error}") from None
        halls.append(hall)
    return HallList(tuple(halls))


def _read_hall(slug: str, entry: object) -> Hall:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", slug):
        raise SettingsError("slug は40文字以内の半角英数字、_、- にしてください。")
    if not isinstance(entry, dict) or "name" not in entry:
        raise SettingsError('name = "店舗名" が必要です。')
    if unknown := [name for name in entry if name not in ("name", "aliases", "accounts")]:
        raise SettingsError(f"{excerpt(unknown[0])} という項目はありません（使える項目: name、aliases、accounts）。")
    aliases = dict.fromkeys(_read_name(alias, "aliases") for alias in _as_list(entry.get("aliases", [])))
    accounts = dict.fromkeys(_read_account(account) for account in _as_list(entry.get("accounts", [])))
    return Hall(slug.lower(), _read_name(entry["name"], "name"), tuple(aliases), tuple(accounts))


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


def _read_account(value: object) -> str:
    if username := read_username(value):
        return username
    raise SettingsError(f"accounts の「{excerpt(value)}」は X のユーザー名ではありません。")
