"""The three MCP tools for report jobs."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, NamedTuple

from mcp.types import ToolAnnotations
from pydantic import BeforeValidator, Field

from hall_toolkit.core.arguments import Arguments, for_halls, read_text
from hall_toolkit.core.dates import jst_iso
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.report_document import read_report
from hall_toolkit.core.results import Json, Result, to_json
from hall_toolkit.report.brief import ReportArguments, read_brief
from hall_toolkit.runtime.pipeline import Pipeline, failure
from hall_toolkit.runtime.store.jobs import KEEP_SECONDS, LINK_SECONDS, LIST_LIMIT, Job, JobStore
from hall_toolkit.server.job_queue import JobQueue

LINK_PATH = "/api/dl/"
_MAX_KEY = 200
_POLLING = "完了まで1〜2分かかるので、get_job_status での確認は15秒以上の間隔をあける。"
_LINKS = (
    "url と imageUrl は1時間有効で、知っていれば誰でも開ける。依頼者以外に渡したり、ログやチケットに転載したりしない。"
)
_FREE = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
_STARTS_A_JOB = _FREE.model_copy(update={"read_only_hint": False, "open_world_hint": True})


class StartArguments(ReportArguments):
    idempotency_key: Annotated[str, BeforeValidator(lambda key: read_text(key, "idempotency_key", _MAX_KEY))] = Field(
        description=f"この依頼を識別する文字列（{_MAX_KEY}文字以内）。"
        "結果が分からず送り直すときは同じ値、別の依頼には新しい値を使う。"
    )


class StatusArguments(Arguments):
    job_id: Annotated[str, BeforeValidator(lambda job_id: read_text(job_id, "job_id", 100).lower())] = Field(
        description="start_hall_report が返した jobId。"
    )


class NoArguments(Arguments):
    pass


class JobTool(NamedTuple):
    description: str
    schema: type[Arguments]
    run: Callable[[Any], Json]
    hints: ToolAnnotations = _FREE


class JobTools:
    """`public_url` is None over stdio, where there is nothing to serve a link."""

    def __init__(self, pipeline: Pipeline, store: JobStore, queue: JobQueue, public_url: str | None) -> None:
        self._pipeline = pipeline
        self._store = store
        self._queue = queue
        self._public_url = public_url
        self.tools = {
            "start_hall_report": JobTool(
                "店舗ごとの日報（抽選人数、予定と結果、要約、投稿の原文、記事の下書き）を作るジョブを登録し、"
                "すぐに jobId を返す。"
                "先の日なら、告知された予定のまとめになる。X と Grok の料金がかかる。"
                f"同じキーと同じ引数なら元のジョブを返し、二重には課金しない。{_POLLING}完成した{_LINKS}",
                for_halls(StartArguments, pipeline.halls),
                self._start,
                _STARTS_A_JOB,
            ),
            "get_job_status": JobTool(
                f"ジョブの状態（queued、running、succeeded、failed）と、完了していれば結果を返す。無料。{_POLLING}"
                f"{_LINKS}期限が切れたら、呼び直すと新しいリンクになる。",
                StatusArguments,
                self._status,
            ),
            "list_jobs": JobTool(
                f"直近7日のジョブを新しい順に{LIST_LIMIT}件まで返す。無料。ページ送りはない。", NoArguments, self._list
            ),
        }

    def call(self, name: str, raw: object) -> Result:
        """Blocks on the store."""
        tool = self.tools[name]
        try:
            data = tool.run(tool.schema.read(raw))
        except ToolError as error:
            return failure(error, self._pipeline.keys)
        return Result(to_json(data), ("result.markdown", "result.draft") if "result" in data else ())

    def _start(self, arguments: StartArguments) -> Json:
        brief = read_brief(self._pipeline, {name: getattr(arguments, name) for name in ReportArguments.model_fields})
        asked = {"date": arguments.date, "halls": sorted(arguments.halls or ()), "question": brief["question"]}
        if self._queue.problem:
            raise self._queue.problem
        job, is_reused = self._store.start(arguments.idempotency_key, asked, dict(brief))
        self._queue.wake()
        return {"jobId": job.id, "status": job.status, **({"reused": True} if is_reused else {})}

    def _status(self, arguments: StatusArguments) -> Json:
        job = self._store.get(arguments.job_id) if arguments.job_id.isprintable() else None
        if not job:
            raise ToolError(
                "not_found", "job_id: ジョブが見つかりません。保存は7日間です。list_jobs で確認してください。"
            )
        if job.status == "succeeded":
            return _heading(job) | {"result": self._result(job)}
        return _heading(job) | ({"error": job.outcome} if job.status == "failed" else {})

    def _list(self, _: NoArguments) -> Json:
        jobs = self._store.newest()
        return {"jobs": [_heading(job) | {"date": job.brief["date"], "halls": job.brief["halls"]} for job in jobs]}

    def _result(self, job: Job) -> Json:
        from hall_toolkit.display.report_draft import draft_markdown
        from hall_toolkit.display.report_markdown import to_markdown

        report = read_report(job.outcome)
        result = {"markdown": to_markdown(report), "draft": draft_markdown(report), "costUsd": report["cost_usd"]}
        if self._public_url:
            expires_at = min(time.time() + LINK_SECONDS, job.created_at + KEEP_SECONDS)
            for name, kind in (("url", "page"), ("imageUrl", "chart")):
                result[name] = self._public_url + LINK_PATH + self._store.new_link(job.id, kind, expires_at)
            result["expiresAt"] = _timestamp(expires_at)
        return result


def _timestamp(seconds: float) -> str | None:
    return jst_iso(datetime.fromtimestamp(seconds, UTC))


def _heading(job: Job) -> Json:
    return {"jobId": job.id, "status": job.status, "createdAt": _timestamp(job.created_at)}
