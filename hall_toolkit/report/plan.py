"""Which call the report makes next. X's go one at a time, the most needed first, as each decides the next."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import chain, zip_longest

from hall_toolkit.core.addresses import post_id_in
from hall_toolkit.core.dates import JST, now_jst, read_instant
from hall_toolkit.core.halls import Hall, HallList, fold
from hall_toolkit.core.report_document import Reach
from hall_toolkit.core.shapes import Post
from hall_toolkit.core.tool_names import DRAWS, FETCH, GROK, LOOKUP
from hall_toolkit.japanese.mentions import halls_of
from hall_toolkit.japanese.topics import TOPIC_WORDS, topics_in
from hall_toolkit.report.brief import Brief, window_of
from hall_toolkit.report.calls import Found, Outcome, Search, draw_rows, posts_in
from hall_toolkit.report.coverage import has_more, oldest_of, sort_posts
from hall_toolkit.report.post_search import POST_SEARCH
from hall_toolkit.tools.fetch_hall_x_posts import MAX_RESULTS, MIN_RESULTS
from hall_toolkit.tools.lookup_x_posts import MAX_LOOKUP

QUIET_DAY_POSTS = 30
_SPARE_POSTS = 5  # a search also returns other branches' and muted posts
_ROOM_FOR_HALLS = 380  # of X's 512 characters, beside the topic words
_ROOM_BESIDE_TWO_LISTS = 300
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


def next_x_call(brief: Brief, known: HallList, found: Found, *, has_calls_left: bool) -> Search | None:
    """A needed call is made even past the run's limit, so that its refusal becomes a stated gap."""
    outcomes = {search["name"]: outcome for search, outcome in found}
    wanted = chain(_needed(brief, known, found, outcomes), _open_sources(brief, found) if has_calls_left else ())
    return next((each for each in wanted if each["name"] not in outcomes), None)


def _needed(brief: Brief, known: HallList, found: Found, outcomes: dict[str, Outcome]) -> Iterator[Search]:
    """Read lazily: by the time that a step is reached, those before it have their outcomes."""
    day, halls = brief["date"], known.resolve(brief["halls"])
    if any(has_drawn(hall, day) for hall in halls):
        yield _search(brief, DRAWS, DRAWS, brief["halls"], date_from=day, date_to=day)
    whole = [search for search, each in found if search["tool"] == FETCH and each["data"] and not has_more(each)]
    groups = _groups([hall for hall in halls if not any(hall.slug in each["arguments"]["halls"] for each in whole)])
    firsts = [_posts(brief, "topics", group, "with_words", TOPIC_WORDS) for group in groups]
    yield from firsts
    for group, first in zip(groups, (outcomes[each["name"]] for each in firsts), strict=True):
        if has_more(first):
            yield from _older(brief, group, first)
        elif first["data"] and _posts_known(brief, known, found) < QUIET_DAY_POSTS:  # or the newest would be noise
            held = sum(bool(halls_of(post["text"], known, post["username"])) for post in posts_in(first))
            size = max(MIN_RESULTS, QUIET_DAY_POSTS + _SPARE_POSTS - held)
            yield _posts(brief, "rest", group, "without_words", TOPIC_WORDS, size=size)


def _older(brief: Brief, halls: Sequence[Hall], full_page: Outcome) -> Iterator[Search]:
    """What the page did not reach, less what would fill the next one too, so that a flood cannot bury a notice."""
    flooded, words = flood_in(posts_in(full_page), halls, window_of(brief["date"])[0])
    if len(_groups(halls, _ROOM_BESIDE_TWO_LISTS)) > 1:
        flooded = halls
    left = [word for word in TOPIC_WORDS if word not in words]
    if left or len(flooded) < len(halls) or any(hall.accounts for hall in halls):
        end = (oldest := oldest_of(full_page)) and oldest + timedelta(seconds=1)
        fewer = {hall.slug: left for hall in flooded}
        yield _posts(brief, "older", halls, "with_words", TOPIC_WORDS, end=end, fewer_words=fewer)


def _posts_known(brief: Brief, known: HallList, found: Found) -> int:
    """The fewest posts that the halls can have had."""
    by_hall = sort_posts(found, known.resolve(brief["halls"]), known, window_of(brief["date"])).by_hall
    marks = {post["id"] for posts in by_hall.values() for post in posts}
    return len(marks)


def _open_sources(brief: Brief, found: Found) -> Iterator[Search]:
    """A count's sources come with no author, and from the history with no text."""
    held = {post["id"] for _, outcome in found for post in posts_in(outcome)}
    by_turns = chain.from_iterable(zip_longest(*(row["sources"] for row in draw_rows(found))))
    ids = dict.fromkeys(post_id_in(source["url"]) for source in by_turns if source)
    if unopened := [post_id for post_id in ids if post_id and post_id not in held]:
        arguments = {"posts": unopened[:MAX_LOOKUP]}
        yield Search(name=LOOKUP, tool=LOOKUP, arguments=arguments, not_before=window_of(brief["date"])[0].isoformat())


def _groups(halls: Sequence[Hall], room_each: int = _ROOM_FOR_HALLS) -> list[list[Hall]]:
    """As few as X's longest query allows."""
    groups: list[list[Hall]] = []
    room = 0
    for hall in halls:
        length = len(f'"{hall.name}" OR ') + sum(len(f"from:{account} OR ") for account in hall.accounts)
        if length > room:
            groups.append([])
            room = room_each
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
    **more: object,
) -> Search:
    start, midnight = window_of(brief["date"])
    span = {"start": start.isoformat(), "end": min(end or midnight, midnight).isoformat()}
    slugs = [hall.slug for hall in halls]
    return _search(brief, label, POST_SEARCH, slugs, reach=reach, words=list(words), size=size, **span, **more)


def _search(brief: Brief, label: str, tool: str, halls: list[str], **arguments: object) -> Search:
    return Search(
        name=f"{label}:{','.join(halls)}",
        tool=tool,
        arguments={"halls": halls, **arguments},
        not_before=window_of(brief["date"])[0].isoformat(),
    )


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
