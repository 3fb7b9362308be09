"""The shapes of results, claims, state and events, for your own annotations."""

from hall_toolkit.agent.context import HallContext
from hall_toolkit.agent.counting import CallFinished, CallStarted
from hall_toolkit.agent.state import TurnState as AgentState
from hall_toolkit.checks.checker import CheckedAnswer
from hall_toolkit.core.shapes import (
    Claim,
    DrawGroup,
    DrawResult,
    DrawRow,
    DrawSource,
    ErrorFields,
    Fact,
    FactSource,
    FactsResult,
    FetchResult,
    GrokResult,
    GrokSource,
    ImageReading,
    ImagesResult,
    LookupResult,
    Media,
    NamedHall,
    Post,
    Review,
    SearchedHall,
    UsualCount,
)
from hall_toolkit.report.report_graph import ReportOutput as ReportState

__all__ = [
    "AgentState",
    "CallFinished",
    "CallStarted",
    "CheckedAnswer",
    "Claim",
    "DrawGroup",
    "DrawResult",
    "DrawRow",
    "DrawSource",
    "ErrorFields",
    "Fact",
    "FactSource",
    "FactsResult",
    "FetchResult",
    "GrokResult",
    "GrokSource",
    "HallContext",
    "ImageReading",
    "ImagesResult",
    "LookupResult",
    "Media",
    "NamedHall",
    "Post",
    "ReportState",
    "Review",
    "SearchedHall",
    "UsualCount",
]
