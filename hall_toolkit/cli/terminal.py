"""All that the commands print goes through here, so that no post can act on the terminal."""

import logging
import sys

from hall_toolkit.core.plain_text import visible


def say(text: str = "") -> None:
    print(visible(text), flush=True)


def warn(text: str) -> None:
    print(visible(text), file=sys.stderr, flush=True)


def quoted(text: str) -> str:
    """Marks every line, so that a post cannot pass for the command's own output."""
    return "\n".join(f"  │ {line}" for line in text.split("\n"))


def log_to_stderr() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s", force=True)
