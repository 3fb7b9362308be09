"""Every price that the toolkit knows, in US dollars."""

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
