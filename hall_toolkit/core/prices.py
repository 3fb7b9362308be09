"""Every price that the toolkit knows, in US dollars, and what some calls used."""

from dataclasses import dataclass

from typing_extensions import TypedDict

from hall_toolkit.core.errors import Service

X_POST_USD = 0.005
X_USER_USD = 0.01
GROK_RESERVATION_USD = 0.30
GROK_TICKS_PER_USD = 10**10


def x_cost(*, posts: int = 0, users: int = 0) -> float:
    """The list price. It errs high: X bills an item once per UTC day, and may not bill expanded authors."""
    return round(posts * X_POST_USD + users * X_USER_USD, 6)


def to_micros(usd: float) -> int:
    """Sums are kept in whole millionths of a dollar, so that they never drift."""
    return round(usd * 1_000_000)


def to_usd(micros: int) -> float:
    return micros / 1_000_000


def add_usd(total: float, more: float) -> float:
    return round(total + more, 6)


class UsageFields(TypedDict):
    x_calls: int
    grok_calls: int
    cost_usd: float
    model_cost_usd: float


@dataclass(frozen=True)
class Usage:
    x_calls: int = 0
    grok_calls: int = 0
    cost_usd: float = 0.0  # X and Grok
    model_cost_usd: float = 0.0

    @classmethod
    def of_calls(cls, service: Service, count: int) -> "Usage":
        return cls(x_calls=count) if service == "x" else cls(grok_calls=count)

    def calls(self, service: Service) -> int:
        return self.x_calls if service == "x" else self.grok_calls

    def fields(self) -> UsageFields:
        """As public state and events spell it."""
        return UsageFields(
            x_calls=self.x_calls, grok_calls=self.grok_calls, cost_usd=self.cost_usd, model_cost_usd=self.model_cost_usd
        )

    def __add__(self, more: "Usage") -> "Usage":
        return Usage(
            self.x_calls + more.x_calls,
            self.grok_calls + more.grok_calls,
            add_usd(self.cost_usd, more.cost_usd),
            add_usd(self.model_cost_usd, more.model_cost_usd),
        )
