"""The claim check and the draw reader, at the usual size and at ten times it, on the posts of invented busy days."""

import re
import timeit
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from itertools import count, islice
from statistics import median

from benchmarks.rows import Row, paired
from hall_toolkit import Settings, check_answer
from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.draws.agreement import Testimony, weigh
from hall_toolkit.japanese.counts import read_counts
from hall_toolkit.testing import SimulatedPost
from hall_toolkit.testing.invented_days import posts_about
from hall_toolkit.testing.simulated_posts import HALLS
from hall_toolkit.testing.truth import invent_truth

_POSTS, _CHARACTERS, _TWELVEFOLD, _PAIRS = 150, 2000, 12, 15


def _busy_posts(size: int, offset: int = 0) -> list[SimulatedPost]:
    """Fifty from each hall and day, so that ten times as many is the same mix."""
    days = (date(2026, 1, 1) + timedelta(days=offset + each) for each in count())
    whole = (posts_about(invent_truth(*hall, day, "busy", "reported")) for day in days for hall in HALLS.items())
    return list(islice((post for posts in whole for post in (*posts[:10], *posts[10 :: len(posts) // 41][:40])), size))


def _fresh(work: Callable[[int], Callable[[], None]], times: int) -> Callable[[], None]:
    """Each run gets new input, made beforehand, so that no cache can serve it."""
    runs = iter([work(run) for run in range(times)])
    return lambda: next(runs)()


def _answer(posts: Sequence[SimulatedPost]) -> str:
    """One wrong number, and then a dozen or so posts retold."""
    text = f"抽選は4,321人でした（[投稿]({posts[0].url})）。\n\n"
    for post in (each for each in posts[::7] if not re.search("[本今明]日|先月", each.text)):  # it spans many days
        words, day = " ".join(post.text.split()), f"{post.created_at.month}/{post.created_at.day}"
        line = f"- {day} の{words}とのことです（[@{post.username}]({post.url})）。\n"
        text += line if len(text + line) < _CHARACTERS - 2 else ""
    return f"{text}\n".ljust(_CHARACTERS - 1, "あ") + "\n"


def _checking(scale: int, run: int) -> Callable[[], None]:
    posts, settings = _busy_posts(_POSTS * scale, offset=run * 10 + 500 * scale), Settings()
    shown = [
        {
            "id": post.id,
            "created_at": post.created_at.isoformat(),
            "text": post.text,
            "username": post.username,
            "display_name": post.display_name,
            "url": post.url,
        }
        for post in posts
    ]
    text = "".join(_answer(posts[start : start + _POSTS]) for start in range(0, len(posts), _POSTS))

    def check() -> None:
        checked = check_answer(text, [{"source": "x_api", "posts": shown}], settings=settings)
        verdicts = [claim["verdict"] for claim in checked.claims]
        assert verdicts.count("matched") >= 10 * scale
        assert verdicts.count("unsupported") >= scale

    return check


def claim_check(_: object) -> Iterator[Row]:
    seconds = timeit.repeat(_fresh(partial(_checking, 1), _PAIRS + 1), number=1, repeat=_PAIRS + 1)[1:]
    what = f"`check_answer`, {_CHARACTERS:,} characters against {_POSTS} posts"
    yield Row(f"{what}, in ms", round(median(seconds) * 1000, 1), 50, f"the median of {_PAIRS}")
    larger, usual = (_fresh(partial(_checking, scale), _PAIRS + 1) for scale in (10, 1))
    yield paired("The same with ten times both, over that", _TWELVEFOLD, larger, usual, _PAIRS)


def _count(posts: Sequence[SimulatedPost]) -> None:
    said = [
        Testimony(post.created_at.isoformat(), post.id, post.username, post.text, reading.count, reading.kind)
        for post in posts
        for reading in read_counts(post.text, post.created_at, AKIHABARA).values()
    ]
    assert weigh(said).sources


def draw_reader(_: object) -> Iterator[Row]:
    many, few = (partial(_count, _busy_posts(_POSTS * scale)) for scale in (10, 1))
    yield paired(f"Reading and weighing {_POSTS * 10:,} posts over {_POSTS}", _TWELVEFOLD, many, few, _PAIRS)
    posts = _busy_posts(_POSTS)
    passage = "\n".join(post.text for post in posts[::3])[:999] + "\n"
    long, short = (partial(read_counts, passage * scale, posts[0].created_at, AKIHABARA) for scale in (10, 1))
    yield paired("Reading a post of 10,000 characters over one of 1,000", _TWELVEFOLD, long, short, _PAIRS)
