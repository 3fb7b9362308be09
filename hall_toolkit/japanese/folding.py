"""Text in one width and one case, which remembers where each character came from."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

_UNSEEN = "\u200b-\u200d\u2060\ufe0e\ufe0f\u20e3\ufeff"  # joiners, and what turns a digit into a keycap
_VOICING = "\u3099\u309aﾞﾟ"
_SHRINKS = re.compile(f"[{_UNSEEN}{_VOICING}]")


@dataclass(frozen=True)
class Folded:
    text: str
    _origins: Sequence[int]  # one for each character, and one for the end

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` stands in the original."""
        return self._origins[start], self._origins[end]


def fold_width(text: str) -> Folded:
    """`ＡＴ１，４８０ｱｷﾊﾞ〜` becomes `at1,480アキバ~`. Folding folded text changes nothing, so its positions hold."""
    if not _SHRINKS.search(text):
        is_folded = unicodedata.is_normalized("NFKC", text) and "〜" not in text and text == text.lower()
        return Folded(text if is_folded else "".join(map(_fold_character, text)), range(len(text) + 1))
    characters: list[str] = []
    origins: list[int] = []
    for position, character in enumerate(text):
        if not _SHRINKS.match(character):
            characters.append(_fold_character(character))
            origins.append(position)
        elif characters and len(voiced := unicodedata.normalize("NFKC", characters[-1] + character)) == 1:
            characters[-1] = voiced
    return Folded("".join(characters), [*origins, len(text)])


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    if unicodedata.category(character) == "No":  # as plain digits, ① and ² would join the number beside them
        return character
    folded = unicodedata.normalize("NFKC", character).lower().replace("〜", "~")
    return folded if len(folded) == 1 else character
