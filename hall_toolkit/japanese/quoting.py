"""When two texts are the same words. Never fuzzily: one changed word is the fault that matters."""

import re
from bisect import bisect_left

from hall_toolkit.japanese.folding import fold_width

_UNSAID = re.compile(r"[\s*`\\]++|~~|__")  # spaces, and what Markdown would swallow
_WAYS_TO_TYPE = {
    "「": "『", "」": "』", '"': "“”„〝〟″", "'": "‘’´′",
    "-": "‐‑‒–—―−─━ー➖", "+": "➕", "~": "〰∼", "|": "¦│", "...": "…⋯",
    "!": "❗❕", "?": "❓❔", "!!": "‼", "!?": "⁉", "??": "⁇",
    **{str(value): chr(ord("①") + value - 1) for value in range(1, 21)},
}  # fmt: skip
_SAME_MARKS = str.maketrans({each: mark for mark, ways in _WAYS_TO_TYPE.items() for each in ways})


def comparable(text: str) -> str:
    """Without what a quotation may change: width, case, spaces, emphasis and the way that a mark is typed."""
    return _UNSAID.sub("", fold_width(text).text).translate(_SAME_MARKS)


def find_quotation(quotation: str, text: str, start: int = 0) -> tuple[int, int] | None:
    """Where the quotation first stands in `text`, at or after `start`. A blank one stands nowhere."""
    words, whole = comparable(quotation), comparable(text)
    if not words or words not in whole:
        return None
    folded = fold_width(text)
    kept = _UNSAID.sub(lambda unsaid: " " * len(unsaid[0]), folded.text)
    spans = [folded.span(at, at + 1) for at, each in enumerate(kept) for _ in each.strip().translate(_SAME_MARKS)]
    at = whole.find(words, bisect_left(spans, (start,)))
    return None if at < 0 else (spans[at][0], spans[at + len(words) - 1][1])
