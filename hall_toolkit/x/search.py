"""One page of a search, for a tool that sends several."""

import math

from hall_toolkit.runtime.access import ServiceAccess
from hall_toolkit.x.client import Order, buy
from hall_toolkit.x.replies import Page
from hall_toolkit.x.window import Window


async def search_page(
    access: ServiceAccess,
    order: Order,
    query: str,
    window: Window,
    next_token: str | None = None,
    most_usd: float = math.inf,
) -> Page:
    """`Wanted(ids=True)` tells accounts and edits apart without buying authors. Raises as `buy` does."""
    return await buy(access, order, lambda x: x.search(query, window, next_token), most_usd)
