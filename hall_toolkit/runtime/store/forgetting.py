"""Deletes the jobs and remembered answers that hold a post. Blocks, and raises StoreError."""

import re

from hall_toolkit.runtime.store.database import Database

_UNMISTAKABLE = 12  # digits; a shorter id could be any other number in a document


def delete_jobs_with(database: Database, post_id: str) -> int:
    places = (("hall_jobs", "id", "outcome"), ("hall_jobs", "id", "arguments"), ("hall_job_calls", "job_id", "outcome"))
    jobs = {job for place in places for job in _holders(database, *place, post_id)}
    for job in jobs:
        for table, column in (("hall_links", "job_id"), ("hall_jobs", "id"), ("hall_job_calls", "job_id")):
            database.query(f"DELETE FROM {table} WHERE {column} = :job", job=job)
    return len(jobs)


def delete_answers_with(database: Database, post_id: str) -> int:
    answers = _holders(database, "hall_memos", "digest", "document", post_id)
    for answer in answers:
        database.query("DELETE FROM hall_memos WHERE digest = :answer", answer=answer)
    return len(answers)


def _holders(database: Database, table: str, key: str, column: str, post_id: str) -> list[str]:
    before = "(?<![0-9])" if len(post_id) >= _UNMISTAKABLE else "/status/"
    rows = database.query(f"SELECT {key}, {column} FROM {table} WHERE {column} LIKE :post", post=f"%{post_id}%")
    return [name for name, document in rows if re.search(f"{before}{post_id}(?![0-9])", document)]
