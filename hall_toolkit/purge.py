"""Forgets posts everywhere that the store could hold them. Blocks, and raises StoreError."""

from collections.abc import Collection
from typing import NamedTuple

from hall_toolkit.draws.history import forget_posts
from hall_toolkit.facts.stored_facts import forget_facts
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.forgetting import (
    delete_answers_with,
    delete_jobs_with,
    forgotten_among,
    mark_forgotten,
)


class Purged(NamedTuple):
    """How many of each held the post."""

    draw_rows: int
    facts: int
    jobs: int
    answers: int


def purge(database: Database, post_ids: Collection[str], *, spares_unfinished: bool = False) -> dict[str, Purged]:
    mark_forgotten(database, post_ids)  # first, so that no call in flight can put one back
    rows, facts = forget_posts(database, post_ids), forget_facts(database, post_ids)
    purged = {}
    for post_id in post_ids:
        jobs = delete_jobs_with(database, post_id, spares_unfinished=spares_unfinished)
        purged[post_id] = Purged(rows[post_id], facts[post_id], jobs, delete_answers_with(database, post_id))
    database.scrub()
    return purged


def purge_missing(database: Database, base_url: str, post_ids: Collection[str]) -> None:
    """For posts that X has not found. Only that address's own sources go, since a test server finds no real post.

    A job that is running stays, as it may be the one that asked.
    """
    held = forget_posts(database, post_ids, base_url) + forget_facts(database, post_ids, base_url)
    if sources := forgotten_among(database, post_ids).union(held):
        purge(database, sources, spares_unfinished=True)
