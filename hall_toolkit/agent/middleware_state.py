"""The turn's state, as `create_agent` wants it declared."""

import operator
from typing import Annotated, Any, NotRequired, get_args, get_origin, get_type_hints

from langchain.agents.middleware.types import OmitFromInput, PrivateStateAttr
from typing_extensions import TypedDict

from hall_toolkit.agent.context import Brief
from hall_toolkit.agent.state import TurnInput, TurnState


def _output_only(hint: Any) -> Any:
    kind, *reducer = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    return Annotated[kind, OmitFromInput, *reducer]


_FIELDS: dict[str, Any] = {
    name: hint if name in TurnInput.__annotations__ else _output_only(hint)
    for name, hint in get_type_hints(TurnState, include_extras=True).items()
    if name != "messages"
} | {
    "hall_brief": Annotated[Brief, PrivateStateAttr],
    # The turn's results, which stay evidence after other middleware has summarised them away.
    "hall_results": Annotated[list[dict[str, Any]], PrivateStateAttr, operator.add],
}

MiddlewareState: Any = TypedDict(  # type: ignore[misc]
    "MiddlewareState", {name: NotRequired[hint] for name, hint in _FIELDS.items()}
)
