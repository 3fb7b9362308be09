"""The draw-count tool as the report calls it: it also tells which posts it came across."""

from typing import cast

from hall_toolkit.core.shapes import DrawResult
from hall_toolkit.draws.counts import DrawCounts
from hall_toolkit.runtime.access import ServiceAccess

POSTS_SEEN = "posts_seen"


class CountSearch(DrawCounts):
    async def send(self, access: ServiceAccess) -> DrawResult:
        result = await super().send(access)
        return cast(DrawResult, {**result, POSTS_SEEN: sorted(self.seen)})
