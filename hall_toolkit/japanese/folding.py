"""Text in one width and one case, and when two texts are the same words: never fuzzily, since one word matters."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

_UNSEEN = "\u200b-\u200d\u2060\ufe0e\ufe0f\u20e3\ufeff"  # joiners, and what turns a digit into a keycap
_VOICING = "\u3099\u309aﾞﾟ"
_CIRCLED = "⓪①-⑳⓿❶-➓🔟"
JOINED = re.compile(f"[{_UNSEEN}{_VOICING}]+")  # to the character before
_RESIZED = re.compile(f"[{_UNSEEN}{_VOICING}{_CIRCLED}]")
_ENCLOSED = re.compile(f"[0-9０-９]\ufe0f?\u20e3|[{_CIRCLED}]\ufe0f?")
_ENCLOSED_RUN = re.compile(f"(?:{_ENCLOSED.pattern})+")
_A_FIGURE = re.compile("[ \u3000]?[1-9１-９](?!\ufe0f?\u20e3)")
_A_COUNTER = re.compile("/|の[つ付日]|周年|箇所|[月時確台人名枚円日](?![間曜認率数番気前時])")

_UNSAID = re.compile(r"[\s*`\\]++|~~|__")  # spaces, and what Markdown would swallow
_WAYS_TO_TYPE = {
    "「": "『", "」": "』", '"': "“”„〝〟″", "'": "‘’´′",
    "-": "‐‑‒–—―−─━ー➖", "+": "➕", "~": "〰∼", "|": "¦│", "...": "…⋯",
    "!": "❗❕", "?": "❓❔", "!!": "‼", "!?": "⁉", "??": "⁇",
    **{str(value): chr(ord("①") + value - 1) for value in range(1, 21)},
}  # fmt: skip
_SAME_MARKS = str.maketrans({each: mark for mark, ways in _WAYS_TO_TYPE.items() for each in ways})


@dataclass(frozen=True)
class Folded:
    text: str
    _origins: Sequence[int]  # one for each character, and one for the end

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` stands in the original."""
        return self._origins[start], self._origins[end]


def fold_width(text: str) -> Folded:
    """`ＡＴ１，４８０ｱｷﾊﾞ〜` becomes `at1,480アキバ~`. Folding folded text changes nothing, so its positions hold."""
    if not _RESIZED.search(text):
        is_folded = unicodedata.is_normalized("NFKC", text) and "〜" not in text and text == text.lower()
        return Folded(text if is_folded else "".join(map(_fold_character, text)), range(len(text) + 1))
    characters: list[str] = []
    origins: list[int] = []
    digits = dict(_enclosed_digits(text))
    for position, character in enumerate(text):
        if not JOINED.match(character):
            characters += digits.get(position) or _fold_character(character)
            origins += [position] * (len(characters) - len(origins))
        elif characters and len(voiced := unicodedata.normalize("NFKC", characters[-1] + character)) == 1:
            characters[-1] = voiced
    return Folded("".join(characters), [*origins, len(text)])


def _enclosed_digits(text: str) -> Iterator[tuple[int, str]]:
    """⑦ and 7️⃣ are digits. One that numbers a list is left in a circle, so that it joins no figure."""
    for run in _ENCLOSED_RUN.finditer(text):
        members, before = list(_ENCLOSED.finditer(text, *run.span())), text[run.start() - 1 : run.start()]
        is_a_bullet = len(members) == 1 and not before.strip() and not _A_COUNTER.match(text, run.end())
        is_apart = is_a_bullet or _A_FIGURE.match(text, run.end()) or (before.isdecimal() and not run[0][0].isdecimal())
        for member in members:
            value = int(unicodedata.numeric(member[0][0], 10))
            yield member.start(), chr(ord("①") + value - 1) if is_apart and value else str(value)


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    if unicodedata.category(character) == "No":  # as a plain digit, ² would join the number beside it
        return character
    folded = unicodedata.normalize("NFKC", character).lower().replace("〜", "~")
    return folded if len(folded) == 1 else character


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
