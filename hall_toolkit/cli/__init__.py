"""The `hall-toolkit` command. LangChain and the claim check are imported only on use, so that the help is quick."""

import io
import logging
import sys
from importlib import import_module

import typer

from hall_toolkit.cli.options import HallCommand
from hall_toolkit.cli.output import warn
from hall_toolkit.core.errors import SettingsError

# In the order of the help. Each is the function of its name, in the file of its name; `chat` is beside `ask`.
_COMMANDS = (
    *("ask", "chat", "collect", "draws", "facts", "record", "report", "check"),
    *("posts", "grok", "call", "doctor", "status", "forget", "mcp", "keys"),
)


def build_app(typed: str = "") -> typer.Typer:
    """With only the command that was typed, if it is one, so that it does not wait for the others' imports."""
    app = typer.Typer(
        help="パチスロ店について X で何が言われているかを調べます。",
        epilog='キーなしで試す: hall-toolkit ask --demo "アイランドの抽選人数は？"',
        callback=lambda: None,  # or Typer would take a single command for the whole program
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # they can print local variables, keys among them
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [typed] if typed in _COMMANDS else _COMMANDS:
        command = getattr(import_module(f"{__name__}.{'ask' if name == 'chat' else name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(cls=HallCommand)(command)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Commands print each failure themselves; `call` and `mcp` turn the log back on.
    logging.getLogger().addHandler(logging.NullHandler())
    try:
        build_app("".join(sys.argv[1:2]))(prog_name="hall-toolkit")
    except SettingsError as error:
        warn(" ".join(str(error).splitlines()))
        sys.exit(2)
