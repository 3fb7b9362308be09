"""Puts each question to our agent, on simulated X and Grok and a throwaway store."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from evaluation.cases import Case, World, cases
from evaluation.score import Score, score
from hall_toolkit import HallToolkit, Settings, check_answer, create_hall_agent
from hall_toolkit.core.shapes import ErrorFields
from hall_toolkit.testing import SimulatedServices
from hall_toolkit.testing.simulated_posts import JST

_THREAD: RunnableConfig = {"configurable": {"thread_id": "evaluation"}}


@dataclass(frozen=True)
class Outcome:
    kind: str
    questions: tuple[str, ...]
    answer: str
    score: Score
    unsupported: list[str]
    calls: int
    tool_usd: float  # what X and Grok would have cost
    model_usd: float  # known for our Gemini alone
    error: ErrorFields | None


def todays_world() -> tuple[SimulatedServices, World]:
    services = SimulatedServices()
    return services, World.of(services, datetime.now(JST).date())


def outcomes(
    model: BaseChatModel, settings: Settings, only: str = "", reader: BaseChatModel | None = None
) -> Iterator[Outcome]:
    """`only` keeps the kinds of question that contain it."""
    settings = settings.model_copy(update={"extended": True, "halls_file": None})
    for index, planned in enumerate(cases(todays_world()[1])):
        if only in planned.kind:
            services, world = todays_world()  # anew each time, or "yesterday" would go wrong at midnight
            yield _ask(
                cases(world)[index], world, model, HallToolkit.demo(settings, services=services, reading_model=reader)
            )


def _ask(case: Case, world: World, model: BaseChatModel, toolkit: HallToolkit) -> Outcome:
    graph = create_hall_agent(model, toolkit, InMemorySaver())
    turns: list[dict[str, Any]] = [graph.invoke({"messages": [("user", each)]}, _THREAD) for each in case.questions]
    *evidence, reply = turns[-1]["messages"]
    error = next(filter(None, (turn["error"] for turn in turns)), None)
    claims = turns[-1]["claims"]
    if toolkit.settings.claim_check == "off":
        claims = check_answer(reply.text, evidence, settings=toolkit.settings).claims
    return Outcome(
        kind=case.kind,
        questions=case.questions,
        answer=reply.text,
        score=score("" if error else reply.text, case, world),  # a failure's own words are no honest "not found"
        unsupported=[claim["text"] for claim in claims if claim["verdict"] == "unsupported"],
        calls=sum(turn["x_calls"] + turn["grok_calls"] for turn in turns),
        tool_usd=round(sum(turn["cost_usd"] for turn in turns), 6),
        model_usd=round(sum(turn["model_cost_usd"] for turn in turns), 6),
        error=error,
    )
