"""Hands jobs to DBOS, which queues them, gives each to one server, and recovers those of a server that died.

DBOS recovers work by executor id, so each live server needs its own: the lowest numbered seat that it could lock. The
operating system or PostgreSQL frees a seat when its holder dies, so the seats also tell which servers are alive.
"""

import itertools
import logging
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hall_toolkit.core.errors import StoreError, excerpt
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.store.drivers import PostgreSQL, SQLite
from hall_toolkit.runtime.store.jobs import KEEP_SECONDS, JobStore

# DBOS only resumes work of the same version and names, so these stay fixed across releases.
_APPLICATION_VERSION = "1"
_WORKFLOW = "hall_report"
_QUEUE = "hall_reports"

_JOBS_AT_ONCE = 3  # their reservations together fit the default daily budget
_TICK_SECONDS = 1.0
_TICKS_BEFORE_ADOPTING = 4  # after PostgreSQL restarts, a live server needs a tick to take its seat again
logger = logging.getLogger(__name__)


class FileSeats:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[int, FileLock] = {}

    def queue_url(self) -> str:
        self._folder.mkdir(exist_ok=True)
        return f"sqlite:///{self._folder / 'queue.db'}"

    def take(self, number: int) -> bool:
        """True if this server now holds the seat, or already did."""
        if number not in self._held:
            lock = FileLock(self._folder / f"server-{number}.lock", thread_local=False)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                return False
            self._held[number] = lock
        return True

    def leave(self, number: int) -> None:
        self._held.pop(number).release()


class PostgreSQLSeats:
    def __init__(self, url: str) -> None:
        self._driver = PostgreSQL(url)
        self._held: set[int] = set()

    def queue_url(self) -> str:
        return self._driver.url

    def take(self, number: int) -> bool:
        if not self._driver.is_open():
            self._held.clear()
            self._driver.close()
            self._driver.open()
            self._driver.execute("SET tcp_keepalives_idle = 30", {})  # frees the seats of a machine that lost power
        if number not in self._held and self._ask("pg_try_advisory_lock", number):
            self._held.add(number)
        return number in self._held

    def leave(self, number: int) -> None:
        self._held.discard(number)
        self._ask("pg_advisory_unlock", number)

    def _ask(self, function: str, number: int) -> bool:
        return bool(self._driver.execute(f"SELECT {function}(hashtext('hall_seat'), :seat)", {"seat": number})[0][0])


class JobQueue:
    """One a process, because DBOS is. A single thread does all the talking to DBOS, so no tool call waits for it."""

    def __init__(self, pipeline: Pipeline, store: JobStore) -> None:
        self._pipeline = pipeline
        self._store = store
        self._wake = threading.Event()
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._seat = 0
        self._workflow: Any = None
        self._vacant_ticks: Counter[int] = Counter()
        self.problem: StoreError | None = None

    def start(self) -> None:
        threading.Thread(target=self._keep_going, name="hall-toolkit-jobs", daemon=True).start()

    def wake(self) -> None:
        self._wake.set()

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def _keep_going(self) -> None:
        for tick in itertools.count():
            self._wake.clear()
            try:
                self._tick(clear_out=tick % 3600 == 0)
                self.problem = None
            except Exception as error:  # whatever DBOS or the store raises, the next tick tries again
                cause = excerpt(self._pipeline.keys.masker.error(str(error)), 200)
                if not self.problem:
                    logger.warning("Jobs cannot run for now: %s", cause)
                self.problem = StoreError(f"ジョブの実行基盤を使えません: {cause}", is_passing=True)
            self._wake.wait(_TICK_SECONDS)

    def _tick(self, *, clear_out: bool) -> None:
        from dbos import DBOS, SetWorkflowID

        unfinished = self._store.unfinished_ids()
        self._workflow = self._workflow or self._launch()
        self._seats.take(self._seat)
        known = _workflows(workflow_ids=unfinished) if unfinished else []
        known_ids = {workflow.workflow_id for workflow in known}
        for job_id in unfinished:
            if job_id not in known_ids:
                with SetWorkflowID(job_id):  # so that two servers enqueueing it make one workflow
                    DBOS.enqueue_workflow(_QUEUE, self._workflow, job_id)
        self._adopt({int(each.executor_id) for each in known if each.status == "PENDING"} - {self._seat})
        expired_before = datetime.fromtimestamp(time.time() - KEEP_SECONDS, UTC)
        if clear_out and (old := _workflows(end_time=expired_before.isoformat())):
            DBOS.delete_workflows([workflow.workflow_id for workflow in old])

    def _adopt(self, busy_seats: set[int]) -> None:
        """Queues again what was running on a seat that has stayed empty."""
        from dbos import DBOS

        vacant: Counter[int] = Counter()
        for seat in filter(self._seats.take, busy_seats):
            try:
                vacant[seat] = self._vacant_ticks[seat] + 1
                if vacant[seat] >= _TICKS_BEFORE_ADOPTING:
                    for workflow in _workflows(status="PENDING", executor_id=str(seat)):
                        DBOS.resume_workflow(workflow.workflow_id, queue_name=_QUEUE)
            finally:
                self._seats.leave(seat)
        self._vacant_ticks = vacant

    def _launch(self) -> Callable[[str], None]:
        from dbos import DBOS, WorkflowSerializationFormat

        url = self._seats.queue_url()
        self._seat = next(filter(self._seats.take, itertools.count()))
        DBOS.destroy(destroy_registry=True)  # whatever a failed launch left behind
        DBOS(
            config={
                "name": "hall-toolkit",
                "system_database_url": url,
                "application_version": _APPLICATION_VERSION,
                "executor_id": str(self._seat),
                "enable_otlp": False,
                "log_level": "ERROR",
            }
        )

        # DBOS holds only the id, as JSON. The evidence is in the store, under its format version and its expiry.
        @DBOS.workflow(name=_WORKFLOW, serialization_type=WorkflowSerializationFormat.PORTABLE)
        def workflow(job_id: str) -> None:
            self._run_job(job_id)

        DBOS.launch()
        DBOS.register_queue(_QUEUE, worker_concurrency=_JOBS_AT_ONCE, polling_interval_sec=0.25)
        return workflow

    @cached_property
    def _run_job(self) -> Callable[[str], None]:
        # Imported here, so that an editor that never asks for a report does not wait for LangChain.
        from hall_toolkit.server.job_run import JobRunner

        return JobRunner(self._pipeline, self._store).run

    @cached_property
    def _seats(self) -> FileSeats | PostgreSQLSeats:
        driver = self._pipeline.database.driver
        if isinstance(driver, PostgreSQL):
            return PostgreSQLSeats(driver.url)
        if isinstance(driver, SQLite) and driver.path:
            return FileSeats(driver.path.with_name(f"{driver.path.name}-jobs"))
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        return FileSeats(Path(self._scratch.name))


def _workflows(**filters: Any) -> list[Any]:
    from dbos import DBOS

    return DBOS.list_workflows(name=_WORKFLOW, load_input=False, load_output=False, **filters)
