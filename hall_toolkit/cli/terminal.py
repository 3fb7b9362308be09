"""All that the commands print goes through here, so that no post can act on the terminal."""

import logging
import os
import sys
from typing import TextIO

from hall_toolkit.core.plain_text import visible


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
