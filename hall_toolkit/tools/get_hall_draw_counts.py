"""`get_hall_draw_counts`: the history first, then X for the days that it lacks."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from typing import Annotated, get_args

from pydantic import BeforeValidator, Field

from hall_toolkit.core.arguments import Absent, Day, HallsAndDays, for_halls
from hall_toolkit.core.dates import JST, MAX_PERIOD_DAYS
from hall_toolkit.core.errors import StoreError, ToolError, invalid
from hall_toolkit.core.halls import Hall, fold
from hall_toolkit.core.results import Stop
from hall_toolkit.core.shapes import DrawGroup, DrawResult, DrawRow
from hall_toolkit.core.tool_names import DRAWS, FETCH
from hall_toolkit.core.wording import Wording
from hall_toolkit.draws import notes
from hall_toolkit.draws.dossier import Dossier
from hall_toolkit.draws.gathering import Gathering
from hall_toolkit.draws.history import DayAndSlug, History, Kept
from hall_toolkit.draws.inquiry import Inquiry
from hall_toolkit.draws.rows import NO_VISIT, GroupBy, RowFindings, days_of, groups_of, rows_of, with_year_before
from hall_toolkit.draws.searches import Searches
from hall_toolkit.facts.stored_facts import FactStore
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.tool import CallContext, PreparedCall, ServiceAccess, Tool
from hall_toolkit.services.x.client import OutOfTime, OverCap
from hall_toolkit.services.x.query import RECENT, Window, limit_for
from hall_toolkit.services.x.replies import WITHHELD

_ARCHIVE_BEGINS = datetime(2006, 3, 22, tzinfo=JST)
_UNITS = "weekday（曜日）、last_digit（日付の末尾）、week（週）、day_type（特定日・土日祝・平日）、visit（来店・取材）"
logger = logging.getLogger(__name__)


def _read_group_by(value: object) -> str:
    if isinstance(value, str) and (name := fold(value[:40]).replace("-", "_")) in get_args(GroupBy):
        return name
    raise invalid("group_by", f"{_UNITS}のいずれかを指定してください。")


class DrawArguments(HallsAndDays):
    date_from: Day = Field(
        None,
        description="抽選があった日の開始（日本時間、YYYY-MM-DD）。date_to と必ず組で指定し、"
        f"両方を省くと今日。期間は最大{MAX_PERIOD_DAYS}日。",
    )
    date_to: Day = Field(None, description="抽選があった日の終了（その日を含む）。1日だけなら date_from と同じ日付。")
    group_by: Annotated[GroupBy | Absent, BeforeValidator(_read_group_by)] = Field(
        None,
        description=f"店舗ごとの中央値・最小・最大を groups に出す。区分は {_UNITS}。",
    )
    refresh: bool = Field(False, description="true なら、保存済みの日も有料で検索し直す。ふだんは指定しない。")


_GUIDANCE = f"""- 抽選・並びの人数は、日ごとの比較や推移も含めて、まず {DRAWS} で調べます。
  - 日付は抽選の日です。複数の店舗と日を1回で調べられ、曜日別などの集計は group_by に任せます。
  - count が null の日は人数を推測しません。not_searched は「調べていない」で、「投稿がない」ではありません。
  - 日付の指定がなく、今日の抽選がまだのときは、直近の抽選の人数をその日付とともに答えます。
  - 人数には sources の URL を添えます。single は1人だけの報告、disputed は報告の食い違いだと伝えます。
  - final が false の人数は暫定だと伝えます。多いか少ないかは、usual（同じ day_type の過去1年）と比べて答えます。"""


def build(pipeline: Pipeline, most_days: int = MAX_PERIOD_DAYS) -> Tool[DrawArguments]:
    settings, halls = pipeline.settings, pipeline.halls
    reach = "" if settings.x_archive else "7日より前の日は、保存済みの分だけ返る。"
    description = (
        "朝の入場抽選（並び）に参加した人数を、店舗と日ごとに出典つきで返す。人数の質問、店舗の比較、推移には、"
        f"{FETCH} より先にこれを使う。複数の店舗と日を1回にまとめること。{reach}"
        "status は agreed（2アカウント以上が一致、または店の発表）、single（1アカウントのみ）、disputed（食い違い）、"
        "not_found（調べたが人数の投稿なし）、not_searched（未調査。投稿がないという意味ではない）、"
        "recorded（編集部が確認した人数。出典の投稿はない）。final が false の行は暫定。"
        "usual は、同じ day_type の日の過去365日の人数（先の日付にも付く）。"
        "qualifier は exact、about（約）、at_least（以上、打ち切り）。"
        f"確定した日は無料、検索は1回で最大 ${settings.draw_budget_usd:.2f}。"
        f"X の呼び出し（1つの質問につき{settings.x_call_limit}回まで）の1回に数える。"
    )
    schema, untrusted = for_halls(DrawArguments, halls), ("days[].sources[].text",)
    prepare = partial(_DrawCounts, most_days)
    return Tool(DRAWS, "x", description, schema, untrusted, prepare, _GUIDANCE, is_first_choice=True)


class _DrawCounts(PreparedCall):
    def __init__(self, most_days: int, asked: DrawArguments, context: CallContext) -> None:
        self._asked, self._context = asked, context
        self._halls, self._period = context.halls_and_days(asked, most_days)
        self._kept: Kept = {}
        self._visits: Mapping[DayAndSlug, Sequence[str]] = {}
        self._inquiries: list[Inquiry] = []
        self._cannot_be_refreshed = False

    async def despite(self, refusal: ToolError, database: Database) -> DrawResult:
        await self._open(database)
        return self._result_despite(refusal, refusal.message, 0.0)

    async def send(self, access: ServiceAccess) -> DrawResult:
        history, context = await self._open(access.database), self._context
        cap_usd = context.settings.draw_budget_usd
        gathering = Gathering(access, history, context.halls, cap_usd, context.now, self._inquiries)
        stop, can_go_on, failure = notes.stopped_by(WITHHELD), False, None  # if any is left unfinished
        try:
            await gathering.run()
        except (OverCap, OutOfTime) as limit:
            stop = notes.over_cap(cap_usd) if isinstance(limit, OverCap) else notes.OUT_OF_SEARCHES
            can_go_on = gathering.searches > 0
        except ToolError as error:
            if error.code == "daily_budget_exceeded" and gathering.searches:  # it has run on what the day had left
                stop = notes.stopped_by(error.message)
            else:
                failure = error
        if not isinstance(failure, StoreError):
            with suppress(StoreError):  # the next call finds every check made, and concludes them again
                await gathering.conclude()
        if failure:
            return self._result_despite(failure, access.masked(failure), access.cost_usd)
        return self._result(stop, access.cost_usd, can_go_on=can_go_on)

    async def _open(self, database: Database) -> History:
        settings, halls, now = self._context.settings, self._context.halls, self._context.now
        history = History(database, settings.x_base_url)

        def read() -> None:
            history.name_old_rows(halls)
            self._kept = history.read(self._halls, with_year_before(self._period))
            if self._asked.group_by == "visit":
                self._visits = FactStore(database, settings.x_base_url).visits(self._halls, self._period)

        @cache
        def searches_for(hall: Hall, *, needs_archive: bool) -> Searches:
            return Searches(hall, halls.mute, limit_for(Window(needs_archive=needs_archive)))

        await database.run(read)
        reach = _ARCHIVE_BEGINS if settings.x_archive else now - RECENT
        rows = {
            (day, hall): stored
            for day in days_of(self._period)
            for hall in self._halls
            if isinstance(stored := self._kept.get((day, hall.slug), Dossier([])), Dossier)
        }
        under_way = {
            stored.redo.edition
            for (day, hall), stored in rows.items()
            if stored.redo and datetime.combine(day, hall.draw_time, JST) >= reach
        }
        edition = max(under_way, default=int(now.timestamp()))
        for (day, hall), stored in rows.items():
            is_refresh = self._asked.refresh and (stored.edition not in under_way or bool(stored.redo))
            if is_refresh or not stored.is_final:
                searches = searches_for(hall, needs_archive=day < (now - RECENT).date())
                dossier = stored.to_work_on(edition, is_refresh=is_refresh)
                if (inquiry := Inquiry(day, hall, searches, halls.mute, dossier, reach, now)).can_be_searched:
                    self._inquiries.append(inquiry)
                elif is_refresh and stored.standing:
                    self._cannot_be_refreshed = True
        return history

    def _result_despite(self, error: ToolError, cause: str, cost_usd: float) -> DrawResult:
        result = self._result(notes.stopped_by(cause), cost_usd)
        rows, needs_x = result["days"], bool(self._inquiries)
        if not any(row["status"] != "not_searched" or row["sources"] or (row["usual"] and not needs_x) for row in rows):
            raise error
        if not error.is_refusal:
            logger.warning("%s: %s", error.code, cause)
        return result

    def _result(self, stop: str, cost_usd: float, *, can_go_on: bool = False) -> DrawResult:
        """`stop` is why any inquiry is unfinished."""
        if any(not (each.is_up_to_date or (each.can_wait and can_go_on)) for each in self._inquiries):
            self.headway.stop = Stop(message=stop, can_go_on=can_go_on)
        findings = {(each.day, each.hall.slug): self._finding(each, stop) for each in self._inquiries}
        rows = rows_of(self._kept, self._halls, self._period, findings, notes.TOO_OLD)
        groups = groups_of(rows, self._asked.group_by, self._visits) if self._asked.group_by else None
        return DrawResult(
            source="x_draw_counts",
            date_from=self._period.first.isoformat(),
            date_to=self._period.last.isoformat(),
            days=rows,
            groups=groups,
            cautions=self._cautions(rows, groups or [], stop),
            cost_usd=cost_usd,
        )

    def _finding(self, inquiry: Inquiry, gap: str) -> RowFindings:
        dossier, stored = inquiry.dossier, self._kept.get((inquiry.day, inquiry.hall.slug))
        is_redoing = stored is not dossier and not inquiry.is_up_to_date
        if is_redoing and isinstance(stored, Dossier) and (stored.standing or not dossier.read):
            return RowFindings(stored, stored.standing, gap)  # it stands until its refresh is done
        return RowFindings(dossier, inquiry.standing, gap, inquiry.texts)

    @property
    def _is_unfinished(self) -> bool:
        return not all(each.is_up_to_date for each in self._inquiries)

    def _cautions(self, rows: Sequence[DrawRow], groups: Sequence[DrawGroup], stop: str) -> list[str]:
        statuses, asked = {row["status"] for row in rows}, self._asked
        is_stale = self._cannot_be_refreshed or (asked.refresh and self._is_unfinished and statuses != {"not_searched"})
        lines = [
            (Wording.COUNTS_ARE_UNTRUSTED, "recorded" not in statuses or any(row["sources"] for row in rows)),
            (stop, self._is_unfinished),
            (notes.NOT_REFRESHED, is_stale),
            (notes.NOT_SEARCHED, "not_searched" in statuses),
            (notes.SINGLE, "single" in statuses),
            (notes.RECORDED, "recorded" in statuses),
            (notes.SOME_ARE_PROVISIONAL, any(row["count"] is not None and not row["final"] for row in rows)),
            (notes.ROUGH_GROUPS, groups and any(row["qualifier"] in ("about", "at_least") for row in rows)),
            (notes.NO_VISIT_STORED, asked.group_by == "visit" and any(each["key"] == NO_VISIT for each in groups)),
            (notes.NAMES_TRIMMED, any(each.searches.is_trimmed for each in self._inquiries)),
        ]
        return [str(line) for line, applies in lines if applies]
