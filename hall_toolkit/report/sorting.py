"""Files the posts that were found under the halls that they are about."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from hall_toolkit.core.addresses import post_id_in, posted_at
from hall_toolkit.core.dates import jst_iso, read_instant
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.core.mentions import find_mentions, halls_of
from hall_toolkit.core.shapes import DrawSource, Post
from hall_toolkit.report.calls import Found, draw_rows, posts_in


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
