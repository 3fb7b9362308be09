"""Keeps the tool results of one request within a size, and so within a price."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from hall_toolkit.core.results import map_strings, to_json

MAX_RESULT_CHARACTERS = 200_000
_SHORTEST = 200  # ids, URLs and an ordinary post are never cut
_CUT = "…〔長いため、以下{}文字を省略〕"
_LEFT_OUT = {"note": "結果が多すぎるため、この結果は省略しました。"}


def fit(results: Sequence[object]) -> list[object]:
    """Each result is parsed JSON or plain text. The longest texts are cut first, all to one length, and say so.

    If even that is not enough, the earliest results are left out.
    """
    if _size(results) <= MAX_RESULT_CHARACTERS:
        return list(results)
    kept = list(results)
    sizes = [_size([_cut(each, _SHORTEST)]) for each in kept]
    excess = sum(sizes) - MAX_RESULT_CHARACTERS
    for i, size in enumerate(sizes):
        if excess > 0 and (saved := size - _size([_LEFT_OUT])) > 0:
            kept[i], excess = _LEFT_OUT, excess - saved
    lengths = range(_SHORTEST, MAX_RESULT_CHARACTERS)
    fitting = bisect_right(lengths, MAX_RESULT_CHARACTERS, key=lambda length: _size(_cut(kept, length)))
    return [_cut(each, lengths[max(fitting - 1, 0)]) for each in kept]


def _size(results: Sequence[object]) -> int:
    return len(to_json(list(results)))


def _cut(value: object, length: int) -> Any:
    def shorten(text: str) -> str:
        return min(text, text[:length] + _CUT.format(len(text) - length), key=len)

    return map_strings(value, shorten)
