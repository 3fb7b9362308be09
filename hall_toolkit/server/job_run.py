"""Runs one job's report, buying nothing that an earlier attempt already bought."""

from collections.abc import Callable
from typing import cast

from hall_toolkit.agent.asking import Model
from hall_toolkit.core import errors
from hall_toolkit.core.errors import StoreError, ToolError
from hall_toolkit.core.prices import GROK_RESERVATION_USD, Usage
from hall_toolkit.core.results import Json, error_fields
from hall_toolkit.core.tool_names import GROK
from hall_toolkit.report.calls import NO_OUTCOME, Journal, T
from hall_toolkit.report.report_graph import report_builder
from hall_toolkit.runtime.pipeline import Pipeline, failure
from hall_toolkit.runtime.store.jobs import Job, JobStore

_CUT_OFF = (
    "回答を待つ間にサーバーが止まりました。二重の課金を避けるため、聞き直していません。必要なら作り直してください。"
)
_GROK_WAS_CUT_OFF = {
    **NO_OUTCOME,
    "error": error_fields(errors.failed("grok", _CUT_OFF, retryable=True)),
    **Usage(grok_calls=1, cost_usd=GROK_RESERVATION_USD).fields(),
    "has_asked": True,
}


class _JobIsOver(Exception):
    pass


class JobRunner:
    def __init__(self, pipeline: Pipeline, store: JobStore) -> None:
        self._pipeline = pipeline
        self._store = store
        self._model = Model(pipeline, None)

    def run(self, job_id: str) -> None:
        try:
            if not (self._store.mark_running(job_id) and (job := self._store.get(job_id))):
                return
            graph = report_builder(self._pipeline, self._model, _JobJournal(self._store, job)).compile()
            state = graph.invoke(job.brief)
            error = state["error"]
        except _JobIsOver:
            return
        except StoreError as trouble:
            error = failure(trouble, self._pipeline.keys).error
        except Exception as trouble:  # or the caller would poll for 15 minutes to learn nothing
            fault = ToolError("job_failed", f"レポートの作成中に予期しないエラーが起きました（{trouble!r}）。")
            error = failure(fault, self._pipeline.keys, log=True).error
        self._store.finish(job_id, "failed" if error else "succeeded", error or state["report"])


class _JobJournal(Journal):
    def __init__(self, store: JobStore, job: Job) -> None:
        self._store = store
        self._job = job

    def finished(self) -> dict[str, Json]:
        outcomes = {name: self._store.begin_call(self._job, name)[1] for name in self._store.finished_calls(self._job)}
        return {name: outcome for name, outcome in outcomes.items() if outcome}

    def once(self, name: str, work: Callable[[], T]) -> T:
        if not self._store.mark_running(self._job.id):
            raise _JobIsOver
        was_begun, outcome = self._store.begin_call(self._job, name)
        if outcome is None:
            # X bills a post once a day however often it is read, so only Grok is too dear to ask again.
            outcome = _GROK_WAS_CUT_OFF if was_begun and name.startswith(GROK) else cast(Json, work())
            self._store.end_call(self._job, name, outcome)
        return cast(T, outcome)
