"""Which call the report makes next. X's go one at a time, the most needed first, as each decides the next."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import chain, zip_longest

from hall_toolkit.core.addresses import post_id_in
from hall_toolkit.core.dates import JST, now_jst
from hall_toolkit.core.halls import Hall, fold
from hall_toolkit.core.results import list_at
from hall_toolkit.core.tool_names import DRAWS, FETCH, GROK, LOOKUP
from hall_toolkit.report.brief import Brief, window_of
from hall_toolkit.report.calls import Found, Outcome, Search, draw_rows, outcome_of, posts_in
from hall_toolkit.report.count_search import POSTS_SEEN
from hall_toolkit.report.coverage import has_more, oldest_of
from hall_toolkit.report.document import Reach
from hall_toolkit.report.post_search import POST_SEARCH
from hall_toolkit.report.topics import TOPIC_WORDS
from hall_toolkit.x.arguments import MAX_LOOKUP, MAX_RESULTS, MIN_RESULTS

QUIET_DAY_POSTS = 30
_SPARE_POSTS = 5  # a search also returns other branches' and muted posts
_FLOOD_POSTS = 6  # on a full page, a word this common would fill the next one too
_ROOM_FOR_HALLS = 380  # of X's 512 characters, beside the topic words
_DEFAULT_QUESTION = (
    "各店の抽選・並びの人数、新台、取材・来店、店からの告知について、どんな投稿がありますか。店ごとにまとめてください。"
)


def has_drawn(hall: Hall, day: str) -> bool:
    return datetime.combine(date.fromisoformat(day), hall.draw_time, JST) < now_jst()


def ask_grok(brief: Brief) -> Search:
    period = {"date_from": window_of(brief["date"])[0].date().isoformat(), "date_to": brief["date"]}
    return _search(brief, GROK, GROK, brief["halls"], **period, question=brief["question"] or _DEFAULT_QUESTION)


def first_release_searches(brief: Brief, finished: Sequence[str]) -> list[Search]:
    """The hall searches that a job paid for under the first release, by the names in its journal."""
    groups = (name.removeprefix(f"{FETCH}:") for name in finished if name.startswith(f"{FETCH}:"))
    return [_search(brief, FETCH, FETCH, group.split(",")) for group in groups]


def next_x_call(brief: Brief, halls: Sequence[Hall], found: Found, *, has_calls_left: bool) -> Search | None:
    """A needed call is made even past the run's limit, so that its refusal becomes a stated gap."""
    outcomes = {search["name"]: outcome for search, outcome in found}
    wanted = chain(_needed(brief, halls, found, outcomes), _open_sources(brief, found) if has_calls_left else ())
    return next((each for each in wanted if each["name"] not in outcomes), None)


def _needed(brief: Brief, halls: Sequence[Hall], found: Found, outcomes: dict[str, Outcome]) -> Iterator[Search]:
    """Read lazily: by the time that a step is reached, those before it have their outcomes."""
    day = brief["date"]
    if any(has_drawn(hall, day) for hall in halls):
        yield _search(brief, DRAWS, DRAWS, brief["halls"], date_from=day, date_to=day)
    whole = [search for search, each in found if search["tool"] == FETCH and each["data"] and not has_more(each)]
    groups = _groups([hall for hall in halls if not any(hall.slug in each["arguments"]["halls"] for each in whole)])
    firsts = [_posts(brief, "topics", group, "with_words", TOPIC_WORDS) for group in groups]
    yield from firsts
    for group, first in zip(groups, (outcomes[each["name"]] for each in firsts), strict=True):
        if has_more(first):
            yield from _older(brief, group, first)
        elif first["data"] and not _is_busy(found):
            size = max(MIN_RESULTS, QUIET_DAY_POSTS + _SPARE_POSTS - len(posts_in(first)))
            yield _posts(brief, "rest", group, "without_words", TOPIC_WORDS, size=size)


def _older(brief: Brief, halls: Sequence[Hall], full_page: Outcome) -> Iterator[Search]:
    """What the page did not reach, less the words that filled it, so that they cannot bury a notice."""
    texts, oldest = [fold(post["text"]) for post in posts_in(full_page)], oldest_of(full_page)
    words = [word for word in TOPIC_WORDS if sum(word in text for text in texts) < _FLOOD_POSTS]
    if words or any(hall.accounts for hall in halls):
        yield _posts(brief, "older", halls, "with_words", words, end=oldest and oldest + timedelta(seconds=1))


def _is_busy(found: Found) -> bool:
    """Whether the day is known to have more posts than a quiet one, so that the newest few would be noise."""
    seen = {post["id"] for _, outcome in found for post in posts_in(outcome)}
    seen.update(list_at(outcome_of(found, DRAWS), "data", POSTS_SEEN))
    return len(seen) >= QUIET_DAY_POSTS + _SPARE_POSTS


def _open_sources(brief: Brief, found: Found) -> Iterator[Search]:
    """A count's sources come with no author, and from the history with no text."""
    held = {post["id"] for _, outcome in found for post in posts_in(outcome)}
    by_turns = chain.from_iterable(zip_longest(*(row["sources"] for row in draw_rows(found))))
    ids = dict.fromkeys(post_id_in(source["url"]) for source in by_turns if source)
    if unopened := [post_id for post_id in ids if post_id and post_id not in held]:
        arguments = {"posts": unopened[:MAX_LOOKUP]}
        yield Search(name=LOOKUP, tool=LOOKUP, arguments=arguments, not_before=window_of(brief["date"])[0].isoformat())


def _groups(halls: Sequence[Hall]) -> list[list[Hall]]:
    """As few as X's longest query allows."""
    groups: list[list[Hall]] = []
    room = 0
    for hall in halls:
        length = len(f'"{hall.name}" OR ') + sum(len(f"from:{account} OR ") for account in hall.accounts)
        if length > room:
            groups.append([])
            room = _ROOM_FOR_HALLS
        groups[-1].append(hall)
        room -= length
    return groups


def _posts(
    brief: Brief,
    label: str,
    halls: Sequence[Hall],
    reach: Reach,
    words: Sequence[str],
    size: int = MAX_RESULTS,
    end: datetime | None = None,
) -> Search:
    start, midnight = window_of(brief["date"])
    span = {"start": start.isoformat(), "end": min(end or midnight, midnight).isoformat()}
    slugs = [hall.slug for hall in halls]
    return _search(brief, label, POST_SEARCH, slugs, reach=reach, words=list(words), size=size, **span)


def _search(brief: Brief, label: str, tool: str, halls: list[str], **arguments: object) -> Search:
    return Search(
        name=f"{label}:{','.join(halls)}",
        tool=tool,
        arguments={"halls": halls, **arguments},
        not_before=window_of(brief["date"])[0].isoformat(),
    )
