"""The draw-count tool as the report calls it: it also tells which posts it has read, now or before."""

from typing import cast

from hall_toolkit.core.shapes import DrawResult
from hall_toolkit.draws.counts import DrawCounts
from hall_toolkit.runtime.access import ServiceAccess

POSTS_SEEN = "posts_seen"


class CountSearch(DrawCounts):
    async def send(self, access: ServiceAccess) -> DrawResult:
        result = await super().send(access)
        records = [inquiry.record for inquiry in self._inquiries.values()]
        records += filter(None, (self._stored.get((day, hall.slug)) for day, hall in self._wanted))
        return cast(DrawResult, {**result, POSTS_SEEN: sorted({mark for record in records for mark in record.seen})})
