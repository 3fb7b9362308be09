"""The report's draw counts: its own day's, and the fortnight's from the history."""

import logging
from collections.abc import Sequence
from datetime import date, timedelta

from hall_toolkit.core.dates import Period
from hall_toolkit.core.halls import Hall
from hall_toolkit.core.shapes import DrawRow
from hall_toolkit.core.tool_names import DRAWS
from hall_toolkit.draws.rows import stored_rows
from hall_toolkit.draws.wording import not_yet_drawn
from hall_toolkit.report.calls import Found, draw_rows, outcome_of
from hall_toolkit.report.document import no_count
from hall_toolkit.report.gaps import NOT_SEARCHED, Gap, explain, for_a_writer
from hall_toolkit.report.plan import has_drawn
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.drivers import StoreError

_TREND_DAYS = 14
logger = logging.getLogger(__name__)


def counts_of(day: str, halls: Sequence[Hall], found: Found) -> tuple[list[DrawRow], list[Gap]]:
    """A draw that is still to come is no gap."""
    outcome, given = outcome_of(found, DRAWS), {row["hall"]: row for row in draw_rows(found)}
    why = explain(outcome["error"]) if outcome and outcome["error"] else NOT_SEARCHED
    rows, gaps = [], []
    for hall in halls:
        note = why if has_drawn(hall, day) else not_yet_drawn(hall)
        rows.append(row := given.get(hall.slug) or no_count(day, hall.slug, hall.name, note))
        if row["status"] == "not_searched" and row["note"] != not_yet_drawn(hall):
            gaps.append(Gap("抽選人数", for_a_writer(row["note"] or why), hall.name))
    return rows, gaps


def days_before(day: str, halls: Sequence[Hall], database: Database, x_base_url: str) -> list[DrawRow]:
    """The rest of the chart. It is free, so a store that is down costs only the chart."""
    last = date.fromisoformat(day) - timedelta(days=1)
    try:
        return stored_rows(database, x_base_url, halls, Period(last - timedelta(days=_TREND_DAYS - 2), last))
    except StoreError:
        logger.warning("The draw history could not be read, so the report's chart has one day.")
        return []
