"""`get_hall_draw_counts`: the history first, then X for the days that it lacks."""

import logging
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Annotated, get_args

from pydantic import BeforeValidator, Field

from hall_toolkit.core import errors
from hall_toolkit.core.arguments import Absent, Arguments, Day, for_halls
from hall_toolkit.core.dates import JST, MAX_PERIOD_DAYS, Period
from hall_toolkit.core.errors import ToolError, invalid
from hall_toolkit.core.halls import Hall, fold
from hall_toolkit.core.shapes import DrawResult, DrawRow
from hall_toolkit.core.tool_names import DRAWS, FETCH
from hall_toolkit.draws import wording
from hall_toolkit.draws.gathering import Gathering, OutOfSearches
from hall_toolkit.draws.history import History, Record
from hall_toolkit.draws.inquiry import Inquiry
from hall_toolkit.draws.rows import GroupBy, days_of, groups_of, row_of
from hall_toolkit.draws.searches import Searches
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.service_access import ServiceAccess
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.drivers import StoreError
from hall_toolkit.runtime.tool import CallContext, PreparedCall, Tool
from hall_toolkit.services.x.client import OverCap
from hall_toolkit.services.x.query import limit_for
from hall_toolkit.services.x.window import window_between


def _read_group_by(value: object) -> str:
    if isinstance(value, str) and (name := fold(value[:40]).replace("-", "_")) in get_args(GroupBy):
        return name
    raise invalid("group_by", "weekday（曜日）、last_digit（日付の末尾）、week（週）のいずれかを指定してください。")


class DrawArguments(Arguments):
    halls: list[str] | Absent = Field(None, description="調べる店舗。省略すると対象の全店舗。")
    date_from: Day = Field(
        None,
        description="抽選があった日の開始（日本時間、YYYY-MM-DD）。date_to と必ず組で指定し、"
        f"両方を省くと今日。期間は最大{MAX_PERIOD_DAYS}日。",
    )
    date_to: Day = Field(None, description="抽選があった日の終了（その日を含む）。1日だけなら date_from と同じ日付。")
    group_by: Annotated[GroupBy | Absent, BeforeValidator(_read_group_by)] = Field(
        None,
        description="店舗ごとの中央値・最小・最大を groups に出す。"
        "weekday は曜日別、last_digit は日付の末尾別、week は週別。",
    )
    refresh: bool = Field(False, description="true なら、保存済みの日も有料で検索し直す。ふだんは指定しない。")


_NOON = time(12)
logger = logging.getLogger(__name__)


_GUIDANCE = f"""- 抽選・並びの人数は、日ごとの比較や推移も含めて、まず {DRAWS} で調べます。
  - 日付は抽選の日です。複数の店舗と日を1回で調べられ、曜日別などの集計は group_by に任せます。
  - count が null の日は人数を推測しません。not_searched は「調べていない」で、「投稿がない」ではありません。
  - 日付の指定がなく、今日の抽選がまだのときは、直近の抽選の人数をその日付とともに答えます。
  - 人数には sources の URL を添えます。single は1人だけの報告、disputed は報告の食い違いだと伝えます。"""


def build(pipeline: Pipeline) -> Tool[DrawArguments]:
    settings, halls = pipeline.settings, pipeline.halls
    reach = "" if settings.x_archive else "7日より前の日は、保存済みの分だけ返る。"
    description = (
        "朝の入場抽選（並び）に参加した人数を、店舗と日ごとに出典つきで返す。人数の質問、店舗の比較、推移には、"
        f"{FETCH} より先にこれを使う。複数の店舗と日を1回にまとめること。{reach}"
        "status は agreed（2アカウント以上が一致、または店の発表）、single（1アカウントのみ）、disputed（食い違い）、"
        "not_found（調べたが人数の投稿なし）、not_searched（未調査。投稿がないという意味ではない）。"
        "qualifier は exact、about（約）、at_least（以上、打ち切り）。"
        f"保存済みの日は無料、検索は1回で最大 ${settings.draw_budget_usd:.2f}。"
        f"X の呼び出し（1つの質問につき{settings.x_call_limit}回まで）の1回に数える。"
    )
    schema, untrusted = for_halls(DrawArguments, halls), ("days[].sources[].text",)
    return Tool(DRAWS, "x", description, schema, untrusted, DrawCounts, _GUIDANCE, is_first_choice=True)


class DrawCounts(PreparedCall):
    def __init__(self, asked: DrawArguments, context: CallContext) -> None:
        self._asked, self._context = asked, context
        self._period = Period.between(asked.date_from, asked.date_to) or Period(context.now.date(), context.now.date())
        halls = context.halls.within(asked.halls, context.selections) or context.halls.halls
        self._wanted = [(day, hall) for day in days_of(self._period) for hall in halls]
        self._stored: dict[tuple[date, str], Record] = {}
        self._inquiries: dict[tuple[date, Hall], Inquiry] = {}
        self._out_of_reach: dict[tuple[date, Hall], str] = {}

    async def despite(self, refusal: ToolError, database: Database) -> DrawResult:
        try:
            await self._open(database)
        except StoreError:
            raise refusal from None
        return self._result_despite(refusal, refusal.message, 0.0)

    async def send(self, access: ServiceAccess) -> DrawResult:
        await self._open(access.database)
        cap_usd = self._context.settings.draw_budget_usd
        gathering = Gathering(access, self._context.halls, cap_usd, list(self._inquiries.values()), self._keep)
        try:
            await gathering.run()
        except OverCap:
            return self._result(wording.over_cap(cap_usd), access.cost_usd)
        except OutOfSearches:
            return self._result(wording.OUT_OF_SEARCHES, access.cost_usd)
        except StoreError as error:
            outage = errors.state_unavailable(str(error), retryable=error.is_passing)
            return self._result_despite(outage, access.masked(outage), access.cost_usd)
        except ToolError as error:
            if error.code == "daily_budget_exceeded" and gathering.pages:  # it has run on what the day had left
                return self._result(wording.stopped_by(error.message), access.cost_usd)
            return self._result_despite(error, access.masked(error), access.cost_usd)
        return self._result(None, access.cost_usd)

    async def _open(self, database: Database) -> None:
        self._history = History(database, self._context.settings.x_base_url)
        self._stored = await database.run(lambda: self._history.read(self._period))
        for day, hall in self._wanted:
            record = Record() if self._asked.refresh else self._stored.get((day, hall.slug), Record())
            if not record.is_finished:
                self._begin(day, hall, record)

    def _begin(self, day: date, hall: Hall, record: Record) -> None:
        start, noon = (datetime.combine(day, clock, JST) for clock in (hall.draw_time, _NOON))
        now, has_archive = self._context.now, self._context.settings.x_archive
        try:
            window = window_between(start, noon, now, is_search=True, has_archive=has_archive)
        except ToolError:
            window = None
        if window and window.start == start:  # half a morning could miss the correction
            searches = Searches(hall, self._context.halls.mute, limit_for(window))
            self._inquiries[day, hall] = Inquiry(day, hall, window, searches, record)
        else:
            self._out_of_reach[day, hall] = wording.not_yet_drawn(hall) if day >= now.date() else wording.TOO_OLD

    def _keep(self, inquiry: Inquiry) -> None:
        day, slug = inquiry.day, inquiry.hall.slug
        if inquiry.record.is_finished and not inquiry.is_final:  # a later page has undone the agreement
            self._history.drop(day, slug)
        inquiry.record.is_finished = inquiry.is_final
        if self._asked.refresh and (old := self._stored.get((day, slug))):
            if old.is_finished and not inquiry.is_answered:  # it stands until there is something better
                return
            self._history.drop(day, slug)
            del self._stored[day, slug]
        if inquiry.is_final or inquiry.window.end:
            self._history.keep(day, slug, inquiry.record)

    def _result_despite(self, error: ToolError, cause: str, cost_usd: float) -> DrawResult:
        result = self._result(wording.stopped_by(cause), cost_usd)
        if all(row["status"] == "not_searched" and not row["sources"] for row in result["days"]):
            raise error
        if not error.is_refusal:
            logger.warning("%s: %s", error.code, cause)
        return result

    def _result(self, stop: str | None, cost_usd: float) -> DrawResult:
        """`stop` is why the searches ended early."""
        rows = [self._row(day, hall, stop) for day, hall in self._wanted]
        return DrawResult(
            source="x_draw_counts",
            date_from=self._period.first.isoformat(),
            date_to=self._period.last.isoformat(),
            days=rows,
            groups=groups_of(rows, self._asked.group_by) if self._asked.group_by else None,
            cautions=self._cautions(rows, stop),
            cost_usd=cost_usd,
        )

    def _row(self, day: date, hall: Hall, stop: str | None) -> DrawRow:
        inquiry, stored = self._inquiries.get((day, hall)), self._stored.get((day, hall.slug), Record())
        if inquiry and inquiry.is_answered:
            return row_of(day, hall, inquiry.record, inquiry.texts, None)
        if stored.is_finished:
            return row_of(day, hall, stored, {}, None)
        if inquiry:
            return row_of(day, hall, inquiry.record, inquiry.texts, stop)
        return row_of(day, hall, stored, {}, self._out_of_reach[day, hall])

    def _cautions(self, rows: Sequence[DrawRow], stop: str | None) -> list[str]:
        inquiries, statuses = self._inquiries.values(), {row["status"] for row in rows}
        unfinished = [each for each in inquiries if not each.is_answered]
        is_stale = self._asked.refresh and (unfinished or self._out_of_reach) and self._stored
        is_rough = any(row["qualifier"] in ("about", "at_least") for row in rows)
        lines = [
            (wording.THIRD_PARTY, True),
            (stop, unfinished),
            (wording.NOT_REFRESHED, is_stale),
            (wording.NOT_SEARCHED, "not_searched" in statuses),
            (wording.SINGLE, "single" in statuses),
            (wording.BEFORE_NOON, any(each.is_answered and not each.is_final for each in inquiries)),
            (wording.ROUGH_GROUPS, self._asked.group_by and is_rough),
            (wording.NAMES_TRIMMED, any(each.searches.is_trimmed for each in inquiries)),
        ]
        return [line for line, applies in lines if line and applies]
