"""What a tool hands to the pipeline. A tool knows its service; only the pipeline knows the guards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

from hall_toolkit.core.arguments import Arguments
from hall_toolkit.core.errors import Service
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.results import Json
from hall_toolkit.runtime.http import MeteredClient
from hall_toolkit.runtime.settings import Settings

A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class CallContext:
    settings: Settings
    halls: HallList
    selections: list[Sequence[str]]
    now: datetime
    not_before: datetime | None  # the report's "since last evening", which whole days cannot say


@dataclass
class Memo:
    """A fact that spares a request next time. The pipeline fills `value` from the store, and stores a new one."""

    key: str
    seconds: float
    value: Json | None = None


class PreparedCall:
    """A valid call that has not been sent. Making one spends nothing."""

    memo: Memo | None = None
    cache_key: object = None  # all that decides the answer; None for one that must not be shared or kept
    is_complete = True  # cleared by `send` for an answer that was cut off

    @property
    def reservation_usd(self) -> float:
        raise NotImplementedError

    async def send(self, session: MeteredClient) -> Json:
        """The flat result. Raises ToolError."""
        raise NotImplementedError


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    service: Service
    description: str
    schema: type[A]
    untrusted: tuple[str, ...]
    plan: Callable[[A, CallContext], PreparedCall]


AnyTool = Tool[Any]
