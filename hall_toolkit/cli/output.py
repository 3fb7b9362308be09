"""All that the commands write. No post can act on the terminal, and paid work is written whole and never lost."""

import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import TextIO

from hall_toolkit.core.errors import SettingsError
from hall_toolkit.core.safe_text import visible


def say(text: str = "") -> None:
    print(visible(text), flush=True)


def warn(text: str) -> None:
    try:
        if sys.stderr:  # without one, `print` would write to stdout
            print(visible(text), file=sys.stderr, flush=True)
    except OSError:  # nobody is reading the progress, which is no reason to drop the work
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """For a closed pipe, or Python would fail on it again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def log_to_stderr() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s", force=True)


def destination(out: Path | None, suffixes: Collection[str]) -> Path | None:
    """`--out`, once it is known to be writable. Raises SettingsError, which exits 2."""
    if out is None:
        return None
    if out.suffix.lower() not in suffixes:
        raise SettingsError(f"--out: ファイル名の末尾は {'、'.join(suffixes)} のいずれかにしてください。")
    try:
        path = out.expanduser()
        target = path.resolve()
        if target.exists():
            target.open("ab").close()  # also fails for a folder, and for a file that Excel holds open
        tempfile.TemporaryFile(dir=target.parent).close()
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SettingsError(
            f"--out: {out} には書き込めません（{cause}）。フォルダーがあるか、権限があるかを確認してください。"
        ) from None
    return path


def deliver(text: str, out: Path | None = None, *, encoding: str = "utf-8", keeps_old: bool = False) -> None:
    """Writes `text` to the file, or else to stdout. If that fails it goes elsewhere, and the exit is 2.

    With `keeps_old`, a file that is there already is first copied aside, as someone may have edited it.
    """
    if out is None:
        if not _print(text):
            raise SettingsError(f"標準出力に書き込めないため、{_rescue(text)}")
        return
    try:
        if keeps_old and out.is_file():
            warn(f"元の {out} は {_copy_aside(out)} に残しました。")
        _replace(out.resolve(), text.encode(encoding, "replace"))
    except OSError as error:
        elsewhere = "標準出力に出しました。" if _print(text) else _rescue(text)
        raise SettingsError(f"--out: {out} に書き込めないため（{error.strerror}）、{elsewhere}") from None
    warn(f"{out} に保存しました。")


def _copy_aside(path: Path) -> Path:
    """To `NAME.1` with its suffix, or the next number that is free."""
    content, number = path.read_bytes(), 1
    while True:
        kept = path.with_name(f"{path.stem}.{number}{path.suffix}")
        try:
            kept.touch(exist_ok=False)  # takes the name, even from another process
        except FileExistsError:
            number += 1
            continue
        try:
            shutil.copymode(path, kept)
            _replace(kept, content)
        except OSError:
            kept.unlink()
            raise
        return kept


def _replace(target: Path, content: bytes) -> None:
    if target.exists() and not target.is_file():  # a pipe or a device
        target.write_bytes(content)
        return
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".hall-toolkit-") as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def _print(text: str) -> bool:
    try:
        print(visible(text).rstrip("\n"), flush=True)
    except OSError:
        silence(sys.stdout)
        return False
    return sys.stdout is not None  # started without one, `print` does nothing


def _rescue(text: str) -> str:
    try:
        with tempfile.NamedTemporaryFile("wb", prefix="hall-toolkit-", suffix=".txt", delete=False) as file:
            file.write(text.encode("utf-8", "replace"))
    except OSError:
        warn(text)
        return "標準エラー出力に出しました。"
    return f"{file.name} に保存しました。"
