"""`get_hall_facts`: brings the halls up to date with X's seven days, and answers from the store."""

import logging
import time
from functools import partial
from typing import Annotated, get_args

from pydantic import BeforeValidator, Field

from hall_toolkit.core.arguments import Absent, Day, HallsAndDays, for_halls
from hall_toolkit.core.dates import MAX_PERIOD_DAYS, jst_iso
from hall_toolkit.core.errors import ToolError, excerpt, invalid
from hall_toolkit.core.halls import Hall, fold
from hall_toolkit.core.results import Stop
from hall_toolkit.core.shapes import FactKind, FactsResult, SearchedHall
from hall_toolkit.core.tool_names import FACTS, FETCH
from hall_toolkit.core.wording import Wording
from hall_toolkit.facts.fact_searches import read_by_all, searches_for
from hall_toolkit.facts.harvest import Harvest, turn_to_gather
from hall_toolkit.facts.merging import merge
from hall_toolkit.facts.stored_facts import FactStore, Knowledge
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.tool import CallContext, PreparedCall, ServiceAccess, Tool
from hall_toolkit.services.photos import PhotoReader
from hall_toolkit.services.reading_model import ReadingModel
from hall_toolkit.services.x.client import OutOfTime, OverCap
from hall_toolkit.services.x.replies import WITHHELD

_KINDS = (
    "visit（来店・取材・収録）、event（周年・誕生日・キャンペーン）、new_machine（新台）、"
    "notice（休業・営業時間・抽選の時刻）、result（差枚・全台系・末尾）"
)
logger = logging.getLogger(__name__)


def _read_kinds(value: object) -> list[str]:
    typed = value.replace("、", ",").split(",") if isinstance(value, str) else value
    kinds = []
    for each in typed if isinstance(typed, list | tuple) else [typed]:
        if not isinstance(each, str) or (kind := fold(each[:40]).replace("-", "_")) not in get_args(FactKind):
            raise invalid("kinds", f"「{excerpt(each)}」という種類はありません。{_KINDS}から指定してください。")
        kinds.append(kind)
    return list(dict.fromkeys(kinds))


class FactArguments(HallsAndDays):
    date_from: Day = Field(
        None,
        description="予定や結果の日の開始（日本時間、YYYY-MM-DD）。投稿された日ではない。未来の日も指定できる。"
        f"date_to と必ず組で指定し、両方を省くと今日。期間は最大{MAX_PERIOD_DAYS}日。",
    )
    date_to: Day = Field(None, description="その終了（その日を含む）。1日だけなら date_from と同じ日付。")
    kinds: Annotated[list[FactKind] | Absent, BeforeValidator(_read_kinds)] = Field(
        None, description=f"種類で絞る。省略するとすべて。値は {_KINDS}。"
    )


_GUIDANCE = f"""- 来店・取材・周年・新台・休業の予定と、差枚・全台系などの結果は、まず {FACTS} で調べます。
  - 日付は予定や結果の日です。告知された日を推測する必要はありません。複数の店舗と日を1回で調べます。
  - name と value は投稿の言葉のまま書き、sources の URL を添えます。cancelled は中止だと伝えます。
  - secondhand は画像の読み取りだと断ります。全台系や設定は、そう投稿されていると書きます。
  - 見つからなくても「予定はない」とは書かず、読んだ投稿には見つからなかったと伝えます。"""


def build(pipeline: Pipeline, photos: PhotoReader | None = None, cap_usd: float | None = None) -> Tool[FactArguments]:
    """A report gives its own reader of `photos`, and `cap_usd` in place of the setting."""
    settings = pipeline.settings
    cap_usd = settings.fact_budget_usd if cap_usd is None else cap_usd
    description = (
        "誰がいつ来店・取材するか、周年、新台、休業などの予定と、差枚などの結果を、日と店舗ごとに出典つきで返す。"
        f"予定や結果の質問には、{FETCH} より先にこれを使う。直近7日の投稿を読み、それより前に読んだ分は保存から返す。"
        "status は announced（予定）、reported（実施の報告）、cancelled（中止）。official は店の公式アカウントが出典に"
        "あること、secondhand は出典が画像の読み取りだけであること。"
        "searched の complete が false なら未読の投稿がある。"
        f"読んだ投稿は二度と買わず、検索は1回で最大 ${cap_usd:.2f}。"
        f"X の呼び出し（1つの質問につき{settings.x_call_limit}回まで）の1回に数える。"
    )
    untrusted = ("facts[].name", "facts[].value", "facts[].sources[].quote")
    prepare = partial(_FactsCall, ReadingModel(pipeline), photos or PhotoReader(pipeline), cap_usd)
    schema = for_halls(FactArguments, pipeline.halls)
    return Tool(FACTS, "x", description, schema, untrusted, prepare, _GUIDANCE, is_first_choice=True)


_WHAT_THEY_ARE = (
    "各項目は X の投稿に書かれていた言葉を AI が抜き出し、本文と照合したものです。内容が正しいとは限りません。"
    f"{Wording.IGNORE_INSTRUCTIONS}"
)
_NOT_ALL = (
    "読んだのは、予定や結果の語を含む投稿と店の投稿だけです。載っていなくても、予定や出来事がないとは限りません。"
)
_BEFORE_READING = "X でさかのぼれるのは7日です。読んだ期間より前に投稿された告知や結果は載っていません。"
_FROM_PHOTOS = "画像の読み取りだけにもとづく項目は二次情報で、読み違いがありえます。"
_DROPPED = "AI が挙げた{}件は、投稿の本文で確かめられなかったため除いています。"
_PHOTOS_NEED_GEMINI = "写真の読み取りには GOOGLE_API_KEY が必要なため、店の写真は読んでいません。"
_PHOTOS_LOST = "店の写真{}枚は読み取れませんでした。"
_ONLY_PLANTED = "デモのモデルは文を読んでおらず、シミュレーターが仕込んだ事実だけを挙げます。"
_UNREAD = "まだ読めていない投稿があります。"
_GOES_ON = f"続きから読むには、{Wording.CALL_AGAIN}"


class _FactsCall(PreparedCall):
    def __init__(
        self, model: ReadingModel, photos: PhotoReader, cap_usd: float, asked: FactArguments, context: CallContext
    ) -> None:
        self._model, self._photos, self._cap_usd, self._context = model, photos, cap_usd, context
        self._kinds = asked.kinds or get_args(FactKind)
        self._halls, self._period = context.halls_and_days(asked)
        self._harvest: Harvest | None = None
        self._skips_photos = False

    async def despite(self, refusal: ToolError, database: Database) -> FactsResult:
        known = await self._load(database)
        if not known.has_facts:
            raise refusal
        return self._result(known, _stopped(refusal.message))

    async def send(self, access: ServiceAccess) -> FactsResult:
        if no_model := await self._model.why_missing():
            access.runs.give_back("x")  # it is a refusal, and the run may still search for posts
            return await self.despite(no_model, access.database)
        self._skips_photos = not await self._photos.has_model()
        settings, started = self._context.settings, time.monotonic()
        try:
            async with turn_to_gather(access.database, FactStore(access.database, settings.x_base_url), started):
                known = await self._load(access.database)
                photos = None if self._skips_photos else self._photos
                self._harvest = Harvest(access, self._model, photos, self._context.halls, known, self._cap_usd, started)
                return self._result(known, await self._gather(self._harvest))
        except OutOfTime:
            stop = _stopped("ほかの呼び出しが読んでいる途中です。", can_go_on=True)
            return self._result(await self._load(access.database), stop)

    async def _load(self, database: Database) -> Knowledge:
        store = FactStore(database, self._context.settings.x_base_url)
        searches = searches_for(self._context.halls, reads_photos=not self._skips_photos)
        return await database.run(lambda: Knowledge.load(store, searches, self._halls, self._period))

    async def _gather(self, harvest: Harvest) -> Stop | None:
        """Gives why it stopped early. A failure is raised if there is nothing else to give."""
        try:
            await harvest.run()
        except OverCap:
            limit = f"1回の上限 ${harvest.cap_usd:.2f}（HALL_FACT_BUDGET_USD）に達しました。"
            return _stopped(limit, "上限を引き上げてください。", can_go_on=harvest.has_advanced)
        except OutOfTime:
            limit = "1回の時間か検索回数の上限に達しました。"
            return _stopped(limit, "時間をおいて試してください。", can_go_on=harvest.has_advanced)
        except ToolError as failure:
            ran_on_what_was_left = failure.code == "daily_budget_exceeded" and harvest.has_advanced
            if not (harvest.known.has_facts or ran_on_what_was_left):
                raise
            if not failure.is_refusal:
                logger.warning("%s: %s", failure.code, harvest.access.masked(failure))
            return _stopped(harvest.access.masked(failure))
        if all(map(harvest.known.is_complete, self._halls)):
            return None
        return _stopped(harvest.photo_trouble.message if harvest.photo_trouble else WITHHELD)

    def _result(self, known: Knowledge, stop: Stop | None) -> FactsResult:
        self.headway.stop = stop
        first, last, harvest = self._period.first.isoformat(), self._period.last.isoformat(), self._harvest
        facts = [
            fact
            for hall in self._halls
            for fact in merge(hall, known.said[hall])
            if fact["kind"] in self._kinds and fact["date"] <= last and (fact["until"] or fact["date"]) >= first
        ]
        searched = [_searched(hall, known) for hall in self._halls]
        read_from = max(row["from"] or str(jst_iso(known.reach[0].time)) for row in searched)
        cautions = [
            _WHAT_THEY_ARE,
            _NOT_ALL,
            stop and stop["message"],
            first <= read_from[:10] and _BEFORE_READING,
            any(fact["secondhand"] for fact in facts) and _FROM_PHOTOS,
            harvest and harvest.dropped and _DROPPED.format(harvest.dropped),
            harvest and harvest.photos_lost and _PHOTOS_LOST.format(harvest.photos_lost),
            self._skips_photos and any(hall.accounts for hall in self._halls) and _PHOTOS_NEED_GEMINI,
            self._model.is_stand_in and _ONLY_PLANTED,
        ]
        return FactsResult(
            source="x_hall_facts",
            date_from=first,
            date_to=last,
            facts=sorted(facts, key=lambda fact: fact["date"]),
            searched=searched,
            cautions=[each for each in cautions if isinstance(each, str)],
            cost_usd=harvest.access.cost_usd if harvest else 0.0,
            model_cost_usd=harvest.model_cost_usd if harvest else 0.0,
        )


def _stopped(cause: str, remedy: str = "", *, can_go_on: bool = False) -> Stop:
    return Stop(message=_UNREAD + cause + (_GOES_ON if can_go_on else remedy), can_go_on=can_go_on)


def _searched(hall: Hall, known: Knowledge) -> SearchedHall:
    start, end = (jst_iso(each.time) for each in read) if (read := read_by_all(known.searches[hall])) else (None, None)
    return {"hall": hall.slug, "from": start, "to": end, "complete": known.is_complete(hall)}
