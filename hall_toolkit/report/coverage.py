"""Which hall each post that was found is about, what the searches really covered, and what they left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from hall_toolkit.core.addresses import post_id_in, posted_at
from hall_toolkit.core.dates import jst_iso, read_instant
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.core.report_document import Coverage, Extent
from hall_toolkit.core.results import dig, list_at, text_at
from hall_toolkit.core.shapes import DrawSource, Post
from hall_toolkit.core.tool_names import FETCH
from hall_toolkit.japanese.mentions import find_mentions, halls_of
from hall_toolkit.japanese.topics import TOPIC_WORDS
from hall_toolkit.report.calls import Found, Outcome, Search, draw_rows, posts_in
from hall_toolkit.report.gaps import FULL_PAGE, NOT_SEARCHED, TOO_OLD, explain
from hall_toolkit.report.post_search import POST_SEARCH
from hall_toolkit.tools.fetch_hall_x_posts import MORE_POSTS


@dataclass(frozen=True)
class Sorted:
    by_hall: dict[str, list[Post]]  # official ones first, and otherwise oldest first
    unplaced: list[Post]


def sort_posts(found: Found, chosen: Sequence[Hall], known: HallList, window: tuple[datetime, datetime]) -> Sorted:
    """Leaves out muted posts, and those about another branch or a hall that was not chosen."""
    posts: dict[str, Post] = {}
    about: dict[str, set[str]] = {}
    for row in draw_rows(found):
        for source in row["sources"]:
            if post_id := post_id_in(source["url"]):
                about.setdefault(post_id, set()).add(row["hall"])
                posts |= {post_id: _without_author(post_id, source)} if "text" in source else {}
    for search, outcome in found:
        searched = known.resolve(search["arguments"].get("halls", ()))
        for post in posts_in(outcome):
            posts[post["id"]] = post
            if (slugs := _halls_meant(post, searched, known)) is not None:
                about.setdefault(post["id"], set()).update(slugs)
    timed = [(read_instant(post["created_at"]) or posted_at(post["id"]), post) for post in posts.values()]
    kept = [
        post | {"created_at": jst_iso(at) or ""}
        for at, post in timed
        if at and window[0] <= at < window[1]
        if post["id"] in about and not known.mute.hides(post["username"], post["text"])
    ]
    kept.sort(key=lambda post: post["created_at"])
    by_hall = {hall.slug: _own(hall, [post for post in kept if hall.slug in about[post["id"]]]) for hall in chosen}
    return Sorted(by_hall, [post for post in kept if not about[post["id"]]])


def _halls_meant(post: Post, searched: Sequence[Hall], known: HallList) -> set[str] | None:
    """None for a post about somewhere else, and empty for one that cannot be placed."""
    if named := halls_of(post["text"], known, post["username"]):
        return {hall.slug for hall in named}
    if any(mention.hall is None for mention in find_mentions(post["text"], known, post["username"])):
        return None
    # X also matches what the text does not show, such as a quoted post.
    return {searched[0].slug} if len(searched) == 1 and not searched[0].is_named_in(post["text"]) else set()


def _own(hall: Hall, posts: list[Post]) -> list[Post]:
    marked = [post | {"official": hall.owns(post["username"])} for post in posts]
    return sorted(marked, key=lambda post: not post["official"])


def _without_author(post_id: str, source: DrawSource) -> Post:
    at = source["posted_at_jst"]
    return Post(
        id=post_id,
        created_at=at,
        text=source["text"],
        username="",
        display_name="",
        url=source["url"],
        created_at_jst=at,
    )


@dataclass(frozen=True)
class HallCoverage:
    searches: list[Coverage]
    extent: Extent
    missing: list[str]
    why: str  # for what is missing


def has_more(outcome: Outcome) -> bool:
    return bool(dig(outcome, "data", "has_more")) or MORE_POSTS in list_at(outcome, "data", "cautions")


def oldest_of(outcome: Outcome) -> datetime | None:
    return min(_times(outcome), default=None)


def coverage_of(hall: Hall, found: Found, start: datetime) -> HallCoverage:
    ours = [
        (search, outcome)
        for search, outcome in found
        if search["tool"] in (POST_SEARCH, FETCH) and hall.slug in search["arguments"]["halls"]
    ]
    searches = [_coverage(hall, search, outcome) for search, outcome in ours if outcome["data"]]
    searches = [each for each in searches if each["reach"] != "with_words" or each["words"] or each["accounts"]]
    ended = [each for each in searches if not each["has_more"]]
    from_start = [each for each in ended if (read_instant(each["searched_from"]) or start) <= start]
    reaches = {each["reach"] for each in from_start}
    has_topics = "all" in reaches or any(
        each["reach"] == "with_words" and set(each["words"]) >= set(TOPIC_WORDS) for each in from_start
    )
    is_whole = has_topics and bool(reaches - {"with_words"})
    errors = [error for _, outcome in ours if (error := outcome["error"])]
    lacking = {
        "告知": hall.accounts and not any(each["accounts"] for each in from_start),
        "来店・新台": not has_topics,
        "そのほかの投稿": has_topics and not is_whole and errors,
    }
    missing = [label for label, is_lacking in lacking.items() if is_lacking]
    why = explain(errors[-1]) if errors else TOO_OLD if ended != from_start else FULL_PAGE if searches else NOT_SEARCHED
    extent: Extent = "whole" if is_whole else "key_posts" if has_topics else "partial" if searches else "failed"
    return HallCoverage(searches, extent, missing, why)


def _coverage(hall: Hall, search: Search, outcome: Outcome) -> Coverage:
    query, reach = text_at(outcome, "data", "query"), search["arguments"].get("reach", "all")
    start = text_at(outcome, "data", "searched_from") or search["not_before"]
    # The first release did not note when it searched, so only its newest post shows how far it got.
    end = text_at(outcome, "data", "searched_to") or jst_iso(max(_times(outcome), default=None)) or start
    names = [name for name in (hall.name, *hall.aliases) if f'"{name}"' in query]
    paired = [f"{name}（{'・'.join(hall.area)}と一緒のとき）" for name in hall.short_names if f"({name} (" in query]
    return Coverage(
        reach=reach,
        names=names + paired,
        words=search["arguments"].get("fewer_words", {}).get(hall.slug, search["arguments"].get("words", [])),
        accounts=[each for each in hall.accounts if f"from:{each}" in query and reach != "without_words"],
        searched_from=(jst_iso(oldest_of(outcome)) or end) if has_more(outcome) else start,
        searched_to=end,
        has_more=has_more(outcome),
    )


def _times(outcome: Outcome) -> list[datetime]:
    return [at for post in posts_in(outcome) if (at := read_instant(post["created_at"]))]
