"""Forgotten posts: the hashes that keep them out, and their removal from jobs and remembered answers.

Whatever takes a Database blocks, and raises StoreError.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from hall_toolkit.core.results import list_at, to_json
from hall_toolkit.runtime.store.database import Database

# An id with under twelve digits could be any other number in a document.
_POST_ID = re.compile("(?:(?<=/status/)[0-9]{1,19}|(?<![0-9])[0-9]{12,19})(?![0-9])")
_NAMING_KEYS = ("id", "post_id", "url", "post_url")
_NO_COUNT = {"status": "not_searched", "count": None, "qualifier": None, "final": False}  # for a draw row
_AT_ONCE = 500


def mark_forgotten(database: Database, post_ids: Iterable[str]) -> None:
    rows = [{"digest": _hash(post_id)} for post_id in post_ids]
    database.session(
        lambda: database.execute_many("INSERT INTO hall_forgotten VALUES (:digest) ON CONFLICT DO NOTHING", rows)
    )


def forgotten_among(database: Database, post_ids: Iterable[str]) -> set[str]:
    ids = list(post_ids)
    batches = (ids[first : first + _AT_ONCE] for first in range(0, len(ids), _AT_ONCE))
    hashes = {row[0] for batch in batches for row in database.query(_select_forgotten(batch))}
    return {post_id for post_id in ids if _hash(post_id) in hashes}


def holds_nothing_forgotten(document: str) -> str:
    """A condition in SQL, so that one statement checks and writes."""
    return f"NOT EXISTS ({_select_forgotten(set(_POST_ID.findall(document)))})"


def without_forgotten(database: Database, document: str) -> str:
    """The JSON, less each forgotten post and each line of text that cites one."""
    gone = forgotten_among(database, set(_POST_ID.findall(document)))
    return to_json(_stripped(json.loads(document), gone)) if gone else document


def delete_jobs_with(database: Database, post_id: str, *, spares_unfinished: bool = False) -> int:
    """A job that is spared loses only the post, which must be marked already."""
    places = (("hall_jobs", "id", "outcome"), ("hall_jobs", "id", "arguments"), ("hall_job_calls", "job_id", "outcome"))
    jobs = {job for place in places for job in _holders(database, *place, post_id)}
    if spares_unfinished:
        for (job,) in database.query("SELECT id FROM hall_jobs WHERE status IN ('queued', 'running')"):
            if job in jobs:
                jobs.remove(job)
                _strip_calls(database, job)
    for job in jobs:
        delete_job(database, job)
    return len(jobs)


def delete_job(database: Database, job: str) -> None:
    for table, column in (("hall_links", "job_id"), ("hall_jobs", "id"), ("hall_job_calls", "job_id")):
        database.query(f"DELETE FROM {table} WHERE {column} = :job", job=job)


def delete_answers_with(database: Database, post_id: str) -> int:
    answers = _holders(database, "hall_memos", "digest", "document", post_id)
    for answer in answers:
        database.query("DELETE FROM hall_memos WHERE digest = :answer", answer=answer)
    return len(answers)


def _hash(post_id: str) -> str:
    return hashlib.sha256(f"post {post_id}".encode()).hexdigest()


def _select_forgotten(post_ids: Collection[str]) -> str:
    hashes = "', '".join(map(_hash, post_ids))  # hexadecimal, so safe to write in
    return f"SELECT digest FROM hall_forgotten WHERE digest IN ('{hashes}')"


def _holders(database: Database, table: str, key: str, column: str, post_id: str) -> list[str]:
    rows = database.query(f"SELECT {key}, {column} FROM {table} WHERE {column} LIKE :post", post=f"%{post_id}%")
    return [name for name, document in rows if post_id in _POST_ID.findall(str(document))]


def _strip_calls(database: Database, job: str) -> None:
    calls = database.query("SELECT name, outcome FROM hall_job_calls WHERE job_id = :job", job=job)
    for name, outcome in calls:
        stripped = None
        with suppress(json.JSONDecodeError):  # a damaged one is as a call that never ended
            stripped = outcome and without_forgotten(database, outcome)
        if stripped != outcome:
            sql = "UPDATE hall_job_calls SET outcome = :outcome WHERE job_id = :job AND name = :name"
            database.query(sql, job=job, name=name, outcome=stripped)


def _stripped(value: Any, gone: set[str]) -> Any:
    def cites(text: object) -> bool:
        return isinstance(text, str) and not gone.isdisjoint(_POST_ID.findall(text))

    def has_lost_its_sources(item: dict[str, Any]) -> bool:
        return bool(sources := list_at(item, "sources")) and all(map(is_gone, sources))

    def is_gone(item: object) -> bool:
        if not isinstance(item, dict):
            return cites(item)
        # A fact with no source would pass for the editor's own.
        return any(cites(item.get(key)) for key in _NAMING_KEYS) or ("kind" in item and has_lost_its_sources(item))

    if isinstance(value, dict):
        uncounted = _NO_COUNT if "qualifier" in value and has_lost_its_sources(value) else {}
        return {key: _stripped(item, gone) for key, item in value.items() if not cites(key)} | uncounted
    if isinstance(value, list):
        return [_stripped(item, gone) for item in value if not is_gone(item)]
    return "\n".join(line for line in value.split("\n") if not cites(line)) if cites(value) else value
