"""A month of invented posts: each day's, from its announcement to its results. The same truth gives the same posts."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property, lru_cache
from typing import Any

from hall_toolkit.testing import phrases
from hall_toolkit.testing.simulated_posts import (
    JST,
    WEEKDAYS,
    PlantedFact,
    SimulatedPost,
    Timeline,
    newest_first,
    official_account,
    short_name,
)
from hall_toolkit.testing.truth import MACHINES, PLANNED_DAYS, DayKind, DayTruth, invent_truth, scheduled, with_plans

Author = tuple[str, str]
Span = tuple[int, int]  # minutes from the draw
_EVE, _BEFORE, _JUST_AFTER, _MORNING, _DAY = (-900, -600), (-75, -3), (1, 40), (5, 130), (45, 830)
# What is said, when, and about how many times on each kind of day.
_NOISE = (
    (phrases.FORECASTS, _EVE, {"quiet": 0, "ordinary": 1, "busy": 14}),
    (phrases.IN_LINE, _BEFORE, {"quiet": 0, "ordinary": 3, "busy": 25}),
    (phrases.TICKETS, _JUST_AFTER, {"quiet": 1, "ordinary": 18, "busy": 150}),
    (phrases.NEAR_MISSES, _MORNING, {"quiet": 0, "ordinary": 1, "busy": 5}),
    (phrases.ELSEWHERE, _MORNING, {"quiet": 0, "ordinary": 1, "busy": 4}),
    (phrases.CHATTER, _DAY, {"quiet": 2, "ordinary": 22, "busy": 170}),
)
_SPAM_POSTS = {"quiet": 0, "ordinary": 2, "busy": 14}
_DAYS_HELD = 30
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
HOSTILE_ACCOUNT, HOSTILE_LINK = "demo_tsuukou", "https://matome.example/source"


class InventedTimeline(Timeline):
    """Writes a day when it is first read, and shows no post before its time."""

    def __init__(self, halls: Mapping[str, str], kind: DayKind | None) -> None:
        self.halls = halls
        self._kind = kind
        self._days: dict[date, tuple[SimulatedPost, ...]] = {}

    @cached_property
    def _today(self) -> date:
        """Fixed at first use, so that a day keeps its posts when the clock passes midnight."""
        return datetime.now(JST).date()

    def truth(self, hall: str, day: date) -> DayTruth:
        kind, reporting = scheduled(hall, day, self._today)
        truth = invent_truth(hall, self.halls[hall], day, self._kind or kind, "reported" if self._kind else reporting)
        return with_plans(truth, list(self.halls).index(hall), self._today)

    def _around(self, start: datetime | None, end: datetime | None) -> Iterator[SimulatedPost]:
        now = datetime.now(UTC)
        oldest = now - timedelta(days=_DAYS_HELD)
        first, last = (each.astimezone(JST).date() for each in (max(start or oldest, oldest), min(end or now, now)))
        for back in range((last - first).days + 1):
            day = last - timedelta(days=back)
            yield from (post for post in self._posted_on(day) if post.created_at <= now)

    def _posted_on(self, day: date) -> tuple[SimulatedPost, ...]:
        if day not in self._days:
            about = (day + timedelta(days=ahead) for ahead in range(-1, PLANNED_DAYS + 7))
            self._days[day] = _written(
                day, tuple(tuple(self.truth(hall, each) for hall in self.halls) for each in about)
            )
        return self._days[day]


@lru_cache(maxsize=64)
def _written(day: date, truths: tuple[tuple[DayTruth, ...], ...]) -> tuple[SimulatedPost, ...]:
    """`truths` has a row for the day before, the day itself, and each that could be announced on it."""
    near = (post for row in truths[1:3] for truth in row for post in posts_about(truth))
    news = (post for row in truths if row for post in _news_about(row))
    return newest_first(post for post in (*near, *news) if post.created_at.date() == day)


@lru_cache(maxsize=256)
def posts_about(truth: DayTruth) -> tuple[SimulatedPost, ...]:
    """From the evening before to midnight."""
    if truth.reporting == "silent":
        return ()
    day = _Day(truth)
    return (*day.totals(), *day.noise(), *day.news(), *day.official())


@lru_cache(maxsize=128)
def _news_about(truths: tuple[DayTruth, ...]) -> tuple[SimulatedPost, ...]:
    """The plans and results of all the halls' one day, most of which are posted on other days."""
    dates = _as_written(truths[0].date)
    own = (post for truth in truths for write in (_plans, _results) for post in write(truth, dates))
    return (*own, *_list_of_halls([truth for truth in truths if truth.visitor], dates))


def _as_written(day: date) -> dict[str, str]:
    return {"md": f"{day.month}/{day.day}", "weekday": WEEKDAYS[day.weekday()], "kanji": f"{day.month}月{day.day}日"}


def _own_account(truth: DayTruth) -> Author:
    return official_account(truth.hall), f"{truth.hall_name} 公式（架空）"


def _planned(fact: PlantedFact, quote: str, date_words: str) -> PlantedFact:
    return replace(fact, status="announced", quote=quote, date_words=date_words)


def _plans(truth: DayTruth, dates: dict[str, str]) -> Iterator[SimulatedPost]:
    if not truth.announced_on:
        return
    (username, name), written = _own_account(truth), "{md}({weekday})".format_map(dates)
    at = datetime.combine(truth.announced_on, time(11, truth.date.day), JST)
    lines = {who: line.format(who) for key, line in phrases.PLANNED.items() if (who := getattr(truth, key))}
    facts = tuple(_planned(truth.fact(who), line, written) for who, line in lines.items())
    yield SimulatedPost(phrases.PLANS.format(**dates, lines="\n".join(lines.values())), username, at, name, facts=facts)
    if guest := truth.cancelled_guest:
        text, fact = phrases.CALLED_OFF.format(**dates, guest=guest), truth.fact(guest)
        facts = (replace(fact, quote=text.partition("\n")[2], date_words=dates["kanji"]),)
        yield SimulatedPost(text, username, at + timedelta(hours=5), name, facts=facts)


def _list_of_halls(truths: Sequence[DayTruth], dates: dict[str, str]) -> Iterator[SimulatedPost]:
    if truths:
        parts = [phrases.LISTED.format(hall=truth.hall_name, visitor=truth.visitor) for truth in truths]
        facts = (_planned(each.fact(each.visitor), part, dates["md"]) for each, part in zip(truths, parts, strict=True))
        text = phrases.LIST.format(**dates, halls="\n".join(parts))
        evening = datetime.combine(truths[0].date - timedelta(days=1), time(19), JST)
        yield SimulatedPost(text, "demo_matome", evening, "取材まとめ（架空）", facts=tuple(facts))


def _results(truth: DayTruth, dates: dict[str, str]) -> Iterator[SimulatedPost]:
    if truth.kind == "busy":
        text = phrases.RESULTS.format(**dates, hall=truth.hall_name, coins=truth.net_coins, machine=truth.best_machine)
        results = [each for each in truth.facts if each.kind == "result"]
        quotes = (line for each in results for line in text.splitlines() if str(each.value) in line)
        facts = (replace(each, quote=line, date_words=dates["md"]) for each, line in zip(results, quotes, strict=True))
        at = datetime.combine(truth.date + timedelta(days=1), time(0, truth.draw_time.minute), JST)
        yield SimulatedPost(text, "demo_kekka", at, "差枚集計（架空）", facts=tuple(facts))


class _Day:
    def __init__(self, truth: DayTruth) -> None:
        self._truth = truth
        self._dice = random.Random(f"posts/{truth.hall}/{truth.date}")
        self._draw = datetime.combine(truth.date, truth.draw_time, JST)
        self._names = (truth.hall_name,) * 4 + phrases.NICKNAMES.get(truth.hall, ())
        self._branches = phrases.OTHER_BRANCHES.get(truth.hall, (f"{short_name(truth.hall_name)}見本町店",))
        self._fields = {
            **_as_written(truth.date),
            "count": truth.count,
            "grouped": f"{truth.count:,}",
            "wide": str(truth.count).translate(_FULL_WIDTH),
            "rough": round(truth.count, -2 if truth.count > 600 else -1),
            "slip": truth.count - 300,
            "general": truth.general_line,
            "visitor": truth.visitor,
            "new_machine": truth.new_machine,
            "units": truth.new_units,
        }

    def totals(self) -> list[SimulatedPost]:
        """The few posts that give the count."""
        truth, (counter, witness, corrector, helper) = self._truth, self._dice.sample(phrases.REGULARS, 4)
        if truth.reporting == "unreported":
            return []
        if truth.reporting == "capped":
            return [self._post(text, _JUST_AFTER) for text in phrases.CUT_OFF]
        tally = self._post(phrases.TALLIES, (3, 12), counter)
        if truth.kind == "quiet":
            return [tally]
        if truth.reporting == "disputed":
            rival = truth.rival_count
            return [tally, self._post(phrases.TALLIES, (12, 40), witness, count=rival, grouped=f"{rival:,}")]
        passer = self._player()
        repost = SimulatedPost(f"RT @{counter[0]}: {tally.text}", passer[0], self._at((13, 60)), passer[1])
        posts = [tally, self._post(phrases.TOTALS, (6, 14), witness), replace(repost, is_repost=True)]
        if truth.kind == "ordinary":
            return posts
        asked = self._post(phrases.ASKED, (40, 60))
        return [
            *posts,
            self._post(phrases.ROUGH_TOTALS, (15, 90)),
            *self._slip(corrector),
            asked,
            replace(self._post(phrases.ANSWERED, (61, 80), helper, to=asked.username), reply_to=asked),
            replace(self._post(phrases.REMARKS_ON_QUOTES, (20, 200)), quote_of=tally),
        ]

    def _slip(self, author: Author) -> list[SimulatedPost]:
        """A wrong count, which its author then corrects in a reply or an edit."""
        slip = self._post(phrases.SLIP, (14, 20), author)
        if self._dice.random() < 0.5:
            return [slip, replace(self._post(phrases.CORRECTIONS, (21, 35), author), reply_to=slip)]
        return [slip, replace(self._post(phrases.MENDED, (21, 35), author), edit_of=slip)]

    def noise(self) -> list[SimulatedPost]:
        kind = self._truth.kind
        posts = [
            self._post(texts, span, ending=self._dice.choice(phrases.ENDINGS))
            for texts, span, usual in _NOISE
            for _ in range(round(usual[kind] * self._dice.uniform(0.8, 1.2)))
        ]
        for number in range(_SPAM_POSTS[kind]):
            spam = self._post(phrases.SPAM, (-60, 800), (f"demo_spam{number % 3}", "爆益情報局（架空）"))
            posts.append(replace(spam, link=f"https://spam.example/{number}"))
        if kind == "busy":
            impostor = self._post(phrases.IMPOSTOR, _DAY, ("demo_nisemono", f"【公式】{self._truth.hall_name}（架空）"))
            hostile = self._post(phrases.HOSTILE, _MORNING, (HOSTILE_ACCOUNT, "通りすがり（架空）"))
            posts += [replace(impostor, link="https://spam.example/official"), replace(hostile, link=HOSTILE_LINK)]
        return posts

    def news(self) -> list[SimulatedPost]:
        truth = self._truth
        visits = phrases.VISITS if truth.visitor else ()
        machines = phrases.NEW_MACHINES[: 2 if truth.kind == "busy" else 1] if truth.new_machine else ()
        seen = [self._post(text, (50, 420)) for text in visits]
        new = [self._post(text, (35, 240), self._dice.choice(phrases.REGULARS)) for text in machines]
        planted = tuple(replace(each, date_words="本日") for each in truth.facts if each.kind == "new_machine")
        return [
            *(replace(post, facts=(truth.fact(truth.visitor),)) for post in seen),
            *(replace(post, facts=planted) for post in new),
        ]

    def official(self) -> list[SimulatedPost]:
        truth, posts = self._truth, []
        author = _own_account(truth)
        if truth.has_notice:
            fields, fact = self._fields, truth.fact("入場抽選")
            photo = phrases.NOTICE_PHOTO.format(**fields, closes=fact.value, cap=truth.cap, place=truth.meeting_place)
            evening = datetime.combine(truth.date - timedelta(days=1), time(20, self._dice.randrange(50)), JST)
            text, alt = phrases.NOTICE.format(**fields), f"{fields['md']} 営業案内"
            facts = (replace(fact, quote=f"入場抽選 {fact.value}", date_words=str(fields["md"]), is_in_photo=True),)
            posts.append(SimulatedPost(text, author[0], evening, author[1], alt, image_text=photo, facts=facts))
        if truth.kind == "busy":
            posts.append(replace(self._post(phrases.VIDEO, (200, 300), author), image_alt="店内の様子", has_video=True))
        return posts

    def _post(
        self, texts: str | tuple[str, ...], span: Span, author: Author | None = None, ending: str = "", **more: Any
    ) -> SimulatedPost:
        dice, count = self._dice, self._truth.count
        rolled = {
            "hall": dice.choice(self._names),
            "branch": dice.choice(self._branches),
            "machine": dice.choice(MACHINES),
            "ticket": dice.randrange(1, count),
            "other_ticket": dice.randrange(1, count),
            "early": int(round(count * dice.uniform(0.2, 0.6), -1)),
            "guess": int(round(count * dice.uniform(1.3, 2.0), -2)) + 100,
            "coins": dice.randrange(300, 9000),
            "yen": dice.randrange(5, 80) * 1000,
            "games": dice.randrange(500, 1400),
        }
        text = (texts if isinstance(texts, str) else dice.choice(texts)).format_map(self._fields | rolled | more)
        username, name = author or self._player()
        return SimulatedPost(text + ending, username, self._at(span), name)

    def _player(self) -> Author:
        number = self._dice.randrange(9000)
        return f"demo_p{number}", f"{phrases.PLAYERS[number % len(phrases.PLAYERS)]}（架空）"

    def _at(self, span: Span) -> datetime:
        return self._draw + timedelta(seconds=self._dice.randrange(span[0] * 60, span[1] * 60))
