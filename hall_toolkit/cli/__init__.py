"""The `hall-toolkit` command. Commands import what they need when they run, so that each starts quickly."""

import io
import logging
import pkgutil
import sys
from importlib import import_module

import typer

from hall_toolkit.cli import ask, keys
from hall_toolkit.cli.options import SingleValueCommand
from hall_toolkit.cli.terminal import warn
from hall_toolkit.core.errors import SettingsError

app = typer.Typer(
    help="パチスロ店について X で何が言われているかを調べます。",
    epilog='キーなしで試す: hall-toolkit ask --demo "アイランドの抽選人数は？"',
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they can print local variables, keys among them
    context_settings={"help_option_names": ["-h", "--help"]},
)
for found in pkgutil.iter_modules(__path__):
    if found.name != "keys" and callable(
        command := getattr(import_module(f"{__name__}.{found.name}"), found.name, None)
    ):
        app.command(cls=SingleValueCommand)(command)
app.command(cls=SingleValueCommand)(ask.chat)
app.add_typer(keys.keys, name="keys")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Commands print each failure themselves; `call` and `mcp` turn the log back on.
    logging.getLogger().addHandler(logging.NullHandler())
    try:
        app(prog_name="hall-toolkit")
    except SettingsError as error:
        warn(" ".join(str(error).splitlines()))
        sys.exit(2)
