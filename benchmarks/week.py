"""What the editor's week costs: its facts, a morning of polls, and a day of `collect`. The days are invented."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

import time_machine
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult

from benchmarks.dollars import page_through
from benchmarks.rows import Row
from hall_toolkit import HallToolkit, Settings, create_report_graph
from hall_toolkit.cli.collect import bring_up_to_date
from hall_toolkit.testing import SimulatedModel, SimulatedServices
from hall_toolkit.testing.invented_days import posts_about
from hall_toolkit.testing.simulated_posts import HALLS, JST
from hall_toolkit.testing.truth import invent_truth
from hall_toolkit.toolkit import pipeline_of

_DAY = date(2026, 12, 12)
_NIGHT = datetime.combine(_DAY, time(1), JST)
_WEEK = timedelta(days=7) - timedelta(minutes=2)
_PHOTO_TOKENS = (1120, 100)  # in and out


class _Desk(BaseCallbackHandler):
    """A toolkit on invented days, and what Gemini would charge for its reading. A character counts as a token."""

    def __init__(self, services: SimulatedServices) -> None:
        self.services, self.requests, self.sent, self.received = services, 0, 0, 0
        reader = SimulatedModel(services=services, callbacks=[self])
        self.kit = HallToolkit.demo(Settings(extended=True), services=services, reading_model=reader)

    def on_chat_model_start(self, serialized: object, messages: Any, **_: Any) -> None:
        self.requests += 1
        self.sent += sum(len(message.text) for message in messages[0])

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        reply: Any = response.generations[0][0]
        self.received += len(reply.text) + sum(len(str(call["args"])) for call in reply.message.tool_calls)

    @property
    def gemini_usd(self) -> float:
        photos, prices = sum("/media/" in each.url.path for each in self.services.requests), self.kit.settings
        sent, received = self.sent + photos * _PHOTO_TOKENS[0], self.received + photos * _PHOTO_TOKENS[1]
        return (sent * prices.gemini_input_usd + received * prices.gemini_output_usd) / 1e6


def _paging(services: SimulatedServices, since: datetime) -> str:
    page_through(services, since, size=100, to_the_end=True, authors=False)
    return f"paging costs ${services.x_bill_usd:.2f}"


def weeks_facts(_: object) -> Iterator[Row]:
    with time_machine.travel(_NIGHT):
        desk = _Desk(services := SimulatedServices(every_day="busy"))
        days = {"date_from": _DAY - timedelta(days=7), "date_to": _DAY + timedelta(days=14)}
        result = desk.kit.facts(**days)
        while not all(each["complete"] for each in result["searched"]):
            result = desk.kit.facts(**days)
        posts = list(services.timeline.between(_NIGHT - _WEEK))
        planted = {(fact.hall, str(fact.date), fact.name) for post in posts for fact in post.facts}
        planted = {each for each in planted if str(days["date_from"]) <= each[1] <= str(days["date_to"])}
        found = planted & {(fact["hall"], fact["date"], fact["name"]) for fact in result["facts"]}
        paging = _paging(SimulatedServices(every_day="busy"), _NIGHT - _WEEK)
        detail = f"{len(posts):,} posts; {paging}; Gemini about ${desk.gemini_usd:.2f} in {desk.requests} requests"
        yield Row("X's dollars: a busy week's facts", round(services.x_bill_usd, 2), None, detail)
        yield Row("Facts missed in that week", len(planted - found), len(planted) // 20, f"of {len(planted)}")
        yield Row("X's dollars: the same again", desk.kit.facts(**days)["cost_usd"], 0)


def ten_polls(_: object) -> Iterator[Row]:
    posts = posts_about(invent_truth("island", HALLS["island"], _DAY, "busy", "unreported"))
    draw = datetime.combine(_DAY, time(9, 30), JST)
    moments = [draw + timedelta(minutes=16 * poll) for poll in range(1, 11)]

    def polled(times: list[datetime]) -> float:
        kit, usd = HallToolkit.demo(Settings(draw_budget_usd=10), services=SimulatedServices(posts)), 0.0
        for moment in times:
            with time_machine.travel(moment):
                result = kit.draws(halls=["island"])
            usd += result["cost_usd"]
        assert result["days"][0]["status"] == "not_found"
        return usd

    ten, one = polled(moments), polled(moments[-1:])
    paging = sum(draw <= post.created_at < moment for post in posts for moment in moments) * 0.005
    detail = f"${ten:.2f} against ${one:.2f} on the ledger; paging at each poll puts ${paging:.2f} there; no Gemini"
    yield Row("Ten polls of a busy morning with no count, over the last alone", round(ten / one, 2), 1.5, detail)


def first_report(_: object) -> Iterator[Row]:
    with time_machine.travel(_NIGHT):
        desk = _Desk(services := SimulatedServices(every_day="busy"))
        assert create_report_graph(toolkit=desk.kit).invoke({"date": str(_DAY - timedelta(days=1))})["report"]["facts"]
        detail = "with no `collect` before it, so it buys the week's facts"
        yield Row("X's dollars: the report after seven busy days", round(services.x_bill_usd, 2), None, detail)


def collecting(_: object) -> Iterator[Row]:
    for kind in ("quiet", "busy"):
        desk = _Desk(services := SimulatedServices(every_day=kind))
        for night, since in ((_NIGHT - timedelta(days=1), _WEEK), (_NIGHT, timedelta(days=1))):
            with time_machine.travel(night):
                x_usd, gemini_usd = services.x_bill_usd, desk.gemini_usd
                assert not bring_up_to_date(pipeline_of(desk.kit))
                detail = f"{_paging(SimulatedServices(every_day=kind), night - since)}; "
                detail += f"Gemini about ${desk.gemini_usd - gemini_usd:.2f}"
                what = "the first `collect`" if since == _WEEK else "the next day's `collect`"
                yield Row(f"X's dollars, {kind} days: {what}", round(services.x_bill_usd - x_usd, 2), None, detail)
