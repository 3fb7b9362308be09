"""What a tool hands to the pipeline. A tool knows its service; only the pipeline knows the guards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from hall_toolkit.core.arguments import Arguments, HallsAndDays
from hall_toolkit.core.dates import MAX_PERIOD_DAYS, Period
from hall_toolkit.core.errors import Service, ToolError
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.core.results import Headway
from hall_toolkit.core.shapes import ToolResult
from hall_toolkit.runtime.service_access import ServiceAccess
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.store.database import Database

A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class CallContext:
    settings: Settings
    halls: HallList
    selections: list[Sequence[str]]
    now: datetime
    not_before: datetime | None  # the report's "since last evening", which whole days cannot say

    def halls_and_days(self, asked: HallsAndDays, most_days: int = MAX_PERIOD_DAYS) -> tuple[Sequence[Hall], Period]:
        """Left out, they are the selected halls or else all, and today."""
        period = Period.between(asked.date_from, asked.date_to, most_days) or Period(self.now.date(), self.now.date())
        return self.halls.within(asked.halls, self.selections) or self.halls.halls, period


class PreparedCall:
    """A valid call that has not been sent. Making one spends nothing."""

    cache_key: object = None  # all that decides the answer; None for one that must not be shared or kept
    is_complete = True  # cleared by `send` for an answer that was cut off

    @cached_property
    def headway(self) -> Headway:
        return Headway()

    async def send(self, access: ServiceAccess) -> ToolResult:
        """Raises ToolError."""
        raise NotImplementedError

    async def despite(self, refusal: ToolError, database: Database) -> ToolResult:
        """What the store alone can answer, when the key, a cooldown or the run's limit has refused the call."""
        raise refusal


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    service: Service
    description: str
    schema: type[A]
    untrusted: tuple[str, ...]
    prepare: Callable[[A, CallContext], PreparedCall]
    guidance: str = ""  # its lines in the agent's prompt
    is_first_choice: bool = False  # for its kind of question, so those lines come first


AnyTool = Tool[Any]
