"""Time and memory at the usual size and at ten times it, on the posts of invented busy days."""

import gc
import re
import timeit
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from datetime import date, timedelta
from functools import partial
from io import StringIO
from itertools import count, islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

import httpx

from benchmarks.rows import LeftOut, Row, paired
from hall_toolkit import HallToolkit, Settings, check_answer
from hall_toolkit.checks.checker import Checker
from hall_toolkit.checks.review import Reviewer
from hall_toolkit.cli.record import record
from hall_toolkit.core.dates import Period, now_jst
from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.core.results import Json
from hall_toolkit.core.safe_text import Masker
from hall_toolkit.draws.agreement import Testimony, weigh
from hall_toolkit.draws.rows import stored_rows
from hall_toolkit.japanese.counts import read_counts
from hall_toolkit.services.reading_model import StructuredReply
from hall_toolkit.testing import PlantedFact, SimulatedPost, SimulatedServices
from hall_toolkit.testing.invented_days import posts_about
from hall_toolkit.testing.simulated_posts import HALLS
from hall_toolkit.testing.truth import invent_truth
from hall_toolkit.toolkit import pipeline_of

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


def _text_and_evidence(scale: int, run: int) -> tuple[str, list[Json]]:
    posts = _busy_posts(_POSTS * scale, offset=run * 10 + 500 * scale)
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
    return text, [{"source": "x_api", "posts": shown}]


def _checking(scale: int, run: int) -> Callable[[], None]:
    (text, evidence), settings = _text_and_evidence(scale, run), Settings()

    def check() -> None:
        checked = check_answer(text, evidence, settings=settings)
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


def _tenfold(what: str, work: Callable[[int, int], Callable[[], None]], pairs: int) -> Iterator[Row]:
    """`work` makes one run's input, for a scale and a run's number, and gives what is to be measured."""
    larger, usual = (_fresh(partial(work, scale), pairs + 2) for scale in (10, 1))
    gc.freeze()  # or only the longer run would meet full collections of this process's libraries and inputs
    timed = paired(f"{what}: time", _TWELVEFOLD, larger, usual, pairs)
    gc.unfreeze()
    yield timed
    peaks = []
    for run in (larger, usual):
        tracemalloc.start()
        run()
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    yield Row(
        f"{what}: memory", round(peaks[0] / peaks[1], 1), _TWELVEFOLD, "{:.1f} MB against {:.1f} MB".format(*peaks)
    )


class _InstantReviewer:
    """Supports each linked sentence with the end of its source, and doubts every tenth."""

    async def ask(self, instructions: str, task: Json, schema: Json) -> StructuredReply:
        texts = {each["id"]: each["text"] for each in task["sources"]}
        rulings = [
            {"n": each["n"], "source": source, "quote": texts[source][-12:], "reason": "違います"}
            | {"verdict": "supported" if each["n"] % 10 else "contradicted"}
            for each in task["sentences"]
            for source in each.get("links", ())
        ]
        return StructuredReply({"sentences": rulings})


def _reviewing(scale: int, run: int) -> Callable[[], None]:
    text, evidence = _text_and_evidence(scale, run)
    checked = (checker := Checker(evidence, AKIHABARA)).check(text)

    def work() -> None:
        tally = Reviewer(checker, _InstantReviewer(), Masker([])).review([checked]).whole.review
        assert tally["supported"] >= 5 * scale

    return work


def review(_: object) -> Iterator[Row]:
    seconds = timeit.repeat(_fresh(partial(_reviewing, 1), _PAIRS + 1), number=1, repeat=_PAIRS + 1)[1:]
    what = f"The review without its model, {_CHARACTERS:,} characters against {_POSTS} posts, in ms"
    yield Row(what, round(median(seconds) * 1000, 1), 20, f"the median of {_PAIRS}")
    yield from _tenfold("The review, ten times both", _reviewing, _PAIRS)


class _TimedServices(SimulatedServices):
    """The simulated X scans its posts for every page, which is no part of our time."""

    seconds = 0.0

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        started = timeit.default_timer()
        response = await super().handle_async_request(request)
        self.seconds += timeit.default_timer() - started
        return response


def _harvesting(scale: int, run: int) -> Callable[[], LeftOut]:
    now, posts = now_jst(), []
    for number in range(_POSTS * scale):
        at, name = now - timedelta(minutes=5 * number + 5), f"架空{run}の{number}号"
        fact = PlantedFact("island", at.date(), "visit", "reported", name, date_words="本日")
        posts.append(
            SimulatedPost(f"本日アイランド秋葉原に{name}さんが来店しました", f"demo_{number}", at, facts=(fact,))
        )
    kit = HallToolkit.demo(Settings(fact_budget_usd=100), services=(services := _TimedServices(posts)))

    def work() -> LeftOut:
        while not (found := kit.facts(halls=["island"], date_from=now.date() - timedelta(days=7), date_to=now.date()))[
            "searched"
        ][0]["complete"]:
            assert found["cost_usd"]
        assert len(found["facts"]) == len(posts)
        return LeftOut(services.seconds)

    return work


def facts(_: object) -> Iterator[Row]:
    yield from _tenfold(f"Facts from {_POSTS * 10:,} posts over {_POSTS}", _harvesting, 5)


def _sheet_of(days: int) -> Path:
    path, last = Path(f"{days}-days.csv"), now_jst().date()
    rows = (f"{last - timedelta(days=ago)},{hall},{100 + ago * 7 % 900}" for ago in range(days) for hall in HALLS)
    path.write_text("\n".join(["日付,店舗,人数", *rows]), "utf-8")
    return path


def _recording(scale: int, run: int) -> Callable[[], None]:
    path = _sheet_of(3333 * scale)

    def work() -> None:
        with (
            patch.dict("os.environ", HALL_STATE_URL=f"sqlite:///sheet-{scale}-{run}.db"),
            redirect_stdout(StringIO()) as said,
        ):
            record(file=[path])
        assert f"{9999 * scale:,}件" in said.getvalue()

    return work


def sheet(_: object) -> Iterator[Row]:
    yield from _tenfold("Recording a sheet of 99,990 rows over 9,999", _recording, 5)


def usual(_: object) -> Iterator[Row]:
    with patch.dict("os.environ", HALL_STATE_URL="sqlite:///usual.db"), redirect_stdout(StringIO()):
        record(file=[_sheet_of(365 * 11)])
        pipeline, today = pipeline_of(HallToolkit()), now_jst().date()

    def listing(scale: int, _: int) -> Callable[[], None]:
        def work() -> None:
            period = Period(today - timedelta(days=365 * scale - 1), today)
            rows = stored_rows(pipeline.database, pipeline.settings.x_base_url, AKIHABARA.halls, period)
            assert sum(bool(row["usual"]) for row in rows) == 365 * scale * len(HALLS)

        return work

    yield from _tenfold("Ten years of rows with `usual` over one", listing, 7)
