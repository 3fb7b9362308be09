"""Report jobs, their paid calls and their download links. Every method blocks, and raises StoreError."""

import logging
import secrets
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass

from hall_toolkit.core.errors import StoreError, ToolError
from hall_toolkit.core.results import Json, error_fields, to_json
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.drivers import Row
from hall_toolkit.runtime.store.forgetting import delete_job, without_forgotten
from hall_toolkit.runtime.store.ledger import digest, read_object

FINISH_WITHIN_SECONDS = 15 * 60
KEEP_SECONDS = 7 * 24 * 60 * 60
LINK_SECONDS = 60 * 60
LINK_LENGTH = 49
LIST_LIMIT = 50

_SELECT = "SELECT id, attempt, arguments, status, outcome, created_at FROM hall_jobs WHERE expires_at > :now"
_UNFINISHED = "status IN ('queued', 'running') AND created_at > :oldest"
_EXPIRED = ToolError(
    "job_expired", "ジョブが15分以内に終わりませんでした。同じ idempotency_key でもう一度開始できます。", retryable=True
)
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    id: str
    attempt: int
    asked: Json  # the arguments before defaults were filled in
    brief: Json
    status: str
    outcome: Json  # the report, or the error
    created_at: float

    @classmethod
    def from_row(cls, row: Row) -> "Job | None":
        """None for a damaged one."""
        job_id, attempt, arguments, status, outcome, created_at = row
        arguments, outcome = read_object(arguments), read_object(outcome or "{}")
        if outcome is None or not arguments or not arguments.keys() >= {"asked", "brief"}:
            return None
        if status in ("queued", "running") and time.time() >= created_at + FINISH_WITHIN_SECONDS:
            status, outcome = "failed", error_fields(_EXPIRED)
        return cls(job_id, attempt, arguments["asked"], arguments["brief"], status, outcome, created_at)


class JobStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start(self, key: str, asked: Json, brief: Json) -> tuple[Job, bool]:
        """The key's job, and whether it was there already. Raises ToolError if the key had other arguments."""
        while True:
            latest = next(
                iter(self._select("AND key_digest = :key ORDER BY attempt DESC LIMIT 1", key=digest(key))), None
            )
            if latest and latest.asked != asked:
                raise ToolError(
                    "idempotency_conflict",
                    "idempotency_key: このキーは別の引数で使われています。"
                    "同じ引数で送り直すか、新しいキーにしてください。",
                )
            if latest and not (latest.status == "failed" and latest.outcome["retryable"]):
                return latest, True
            job = Job(str(uuid.uuid4()), latest.attempt + 1 if latest else 1, asked, brief, "queued", {}, time.time())
            if self._insert(job, digest(key)):  # else another server was first, and its job is the one to read
                return job, False

    def get(self, job_id: str) -> Job | None:
        return next(iter(self._select("AND id = :id", id=job_id)), None)

    def newest(self) -> list[Job]:
        return self._select(f"ORDER BY created_at DESC LIMIT {LIST_LIMIT}")

    def unfinished_ids(self) -> list[str]:
        sql = f"SELECT id FROM hall_jobs WHERE {_UNFINISHED} ORDER BY created_at"
        return [row[0] for row in self._database.query(sql, oldest=_oldest_live())]

    def mark_running(self, job_id: str) -> bool:
        """False for a job that has finished or expired."""
        sql = f"UPDATE hall_jobs SET status = 'running' WHERE id = :id AND {_UNFINISHED} RETURNING id"
        return bool(self._database.query(sql, id=job_id, oldest=_oldest_live()))

    def finish(self, job_id: str, status: str, outcome: Json) -> None:
        if status == "failed":
            logger.warning("Job %s failed: %s: %s", job_id, outcome["code"], outcome["message"])
        sql = f"UPDATE hall_jobs SET status = :status, outcome = :outcome WHERE id = :id AND {_UNFINISHED}"
        self._database.defer(sql, id=job_id, status=status, outcome=self._storable(outcome), oldest=_oldest_live())
        self._database.flush()

    def begin_call(self, job: Job, name: str) -> tuple[bool, Json | None]:
        """Notes that a call is about to be made. Gives whether it was begun before, and its outcome if it ended."""
        values = {"id": job.id, "name": name}
        sql = "INSERT INTO hall_job_calls VALUES (:id, :name, NULL, :expires_at) ON CONFLICT DO NOTHING RETURNING name"
        if self._database.query(sql, **values, expires_at=job.created_at + KEEP_SECONDS):
            return False, None
        rows = self._database.query("SELECT outcome FROM hall_job_calls WHERE job_id = :id AND name = :name", **values)
        return True, read_object(rows[0][0])

    def end_call(self, job: Job, name: str, outcome: Json) -> None:
        sql = "UPDATE hall_job_calls SET outcome = :outcome WHERE job_id = :id AND name = :name"
        self._database.defer(sql, id=job.id, name=name, outcome=self._storable(outcome))
        self._database.flush()

    def finished_calls(self, job: Job) -> list[str]:
        sql = "SELECT name FROM hall_job_calls WHERE job_id = :id AND outcome IS NOT NULL ORDER BY name"
        return [row[0] for row in self._database.query(sql, id=job.id)]

    def new_link(self, job_id: str, kind: str, expires_at: float) -> str:
        """Only a hash of the token is stored."""
        token = secrets.token_urlsafe(LINK_LENGTH)[:LINK_LENGTH]
        sql = "INSERT INTO hall_links VALUES (:digest, :id, :kind, :expires_at)"
        self._database.query(sql, digest=digest(token), id=job_id, kind=kind, expires_at=expires_at)
        return token

    def follow_link(self, token: str) -> tuple[Job, str] | None:
        sql = "SELECT job_id, kind FROM hall_links WHERE digest = :digest AND expires_at > :now"
        rows = self._database.query(sql, digest=digest(token), now=time.time())
        return (job, rows[0][1]) if rows and (job := self.get(rows[0][0])) else None

    def _select(self, clause: str, **values: object) -> list[Job]:
        jobs = []
        for row in self._database.query(f"{_SELECT} {clause}", now=time.time(), **values):
            if job := Job.from_row(row):
                jobs.append(job)
            else:  # left there, it would hold its key
                logger.warning("Job %s is damaged, and was deleted.", row[0])
                delete_job(self._database, row[0])
        return jobs

    def _storable(self, outcome: Json) -> str:
        document = to_json(outcome)
        with suppress(StoreError):  # what was paid for still waits for the store to come back
            return without_forgotten(self._database, document)
        return document

    def _insert(self, job: Job, key_digest: str) -> bool:
        # A row that has expired but not yet been swept would hold the key.
        self._database.query("DELETE FROM hall_jobs WHERE expires_at <= :now", now=job.created_at)
        return bool(
            self._database.query(
                "INSERT INTO hall_jobs VALUES (:id, :key, :attempt, :arguments, 'queued', NULL, :now, :expires_at)"
                " ON CONFLICT DO NOTHING RETURNING id",
                id=job.id,
                key=key_digest,
                attempt=job.attempt,
                arguments=to_json({"asked": job.asked, "brief": job.brief}),
                now=job.created_at,
                expires_at=job.created_at + KEEP_SECONDS,
            )
        )


def _oldest_live() -> float:
    return time.time() - FINISH_WITHIN_SECONDS
