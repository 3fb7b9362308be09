"""A paid call of the report, what came of it, and where a job keeps that. Jobs and paused threads store both."""

from collections.abc import Callable
from typing import TypeVar, cast

from typing_extensions import TypedDict

from hall_toolkit.core.prices import Usage
from hall_toolkit.core.results import Json, list_at
from hall_toolkit.core.shapes import DrawRow, ErrorFields, Post
from hall_toolkit.core.tool_names import DRAWS


class Search(TypedDict):
    name: str
    tool: str
    arguments: Json
    not_before: str


class Outcome(TypedDict):
    data: Json | None  # the tool's flat result
    error: ErrorFields | None
    x_calls: int
    grok_calls: int
    cost_usd: float


Found = list[tuple[Search, Outcome]]


def usage_of(found: Found) -> Usage:
    return sum((Usage(each["x_calls"], each["grok_calls"], each["cost_usd"]) for _, each in found), Usage())


def outcome_of(found: Found, tool: str) -> Outcome | None:
    return next((outcome for search, outcome in found if search["tool"] == tool), None)


def posts_in(outcome: Outcome) -> list[Post]:
    return cast(list[Post], list_at(outcome, "data", "posts"))


def draw_rows(found: Found) -> list[DrawRow]:
    return cast(list[DrawRow], list_at(outcome_of(found, DRAWS), "data", "days"))


T = TypeVar("T")


class Journal:
    """This one keeps nothing."""

    def finished(self) -> list[str]:
        return []

    def once(self, name: str, work: Callable[[], T]) -> T:
        """The outcome of a piece of work, which is JSON, and may have been kept from before a restart."""
        return work()
