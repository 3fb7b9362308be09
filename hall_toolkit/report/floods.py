"""What filled a page of the report's search, and would fill the next one too."""

from collections.abc import Sequence
from datetime import datetime

from hall_toolkit.core.dates import read_instant
from hall_toolkit.core.halls import Hall, fold
from hall_toolkit.core.shapes import Post
from hall_toolkit.report.topics import TOPIC_WORDS, topics_in
from hall_toolkit.x.arguments import MAX_RESULTS

_PACE_POSTS = 10
_COMMON_POSTS = 6  # on one page


def flood_in(page: list[Post], halls: Sequence[Hall], start: datetime) -> tuple[Sequence[Hall], list[str]]:
    """The halls that are flooded, and the words that do it. No hall, if the rest back to `start` should fit a page."""
    times = sorted(at for post in page if (at := read_instant(post["created_at"])))[:_PACE_POSTS]
    if not times or (times[0] - start) * len(times) < (times[-1] - times[0]) * MAX_RESULTS:
        return [], []
    about = [(post, [hall for hall in halls if _could_match(hall, post)]) for post in page]
    flooded = [hall for hall in halls if sum(hall in named for _, named in about) >= _COMMON_POSTS] or halls
    matches = [topics_in(post["text"]) for post, named in about if not named or set(named) & set(flooded)]
    words: list[str] = []
    while sum(map(bool, matches)) >= _COMMON_POSTS:
        words.append(max(TOPIC_WORDS, key=lambda word: sum(word in each for each in matches)))
        matches = [each - {words[-1]} for each in matches]
    return flooded, words


def _could_match(hall: Hall, post: Post) -> bool:
    """As X sees it, so that another branch's flood is laid at its own chain's door."""
    return any(fold(name) in fold(post["text"]) for name in (hall.name, *hall.aliases, *hall.short_names))
