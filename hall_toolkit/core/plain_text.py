"""Makes a stranger's text safe to print."""

import re

_ACTS_ON_A_TERMINAL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f]")  # unseen, yet between digits they reverse a number


def visible(text: str) -> str:
    """Control characters and direction overrides become U+FFFD. Line breaks and tabs stay."""
    return _ACTS_ON_A_TERMINAL.sub("\ufffd", _DIRECTION_MARKS.sub("", text).replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(text.split())
