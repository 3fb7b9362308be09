"""Puts what was gathered into the report's document. No model has a hand in this."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import cast

from hall_toolkit.core.dates import Period, jst_iso, now_jst, read_instant
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.core.report_document import GrokPart, Report, Section, no_count
from hall_toolkit.core.results import DEMO_NOTICE, list_at
from hall_toolkit.core.shapes import DrawRow, GrokSource
from hall_toolkit.core.tool_names import DRAWS, GROK
from hall_toolkit.display.prose import checked_summary, sources_of
from hall_toolkit.draws.notes import not_yet_drawn
from hall_toolkit.draws.rows import stored_rows
from hall_toolkit.report.brief import Brief, window_of
from hall_toolkit.report.calls import Found, Outcome, draw_rows, outcome_of, usage_of
from hall_toolkit.report.coverage import coverage_of, sort_posts
from hall_toolkit.report.gaps import NOT_SEARCHED, Gap, explain, for_a_writer, gap_lines
from hall_toolkit.report.plan import has_drawn
from hall_toolkit.report.post_search import POST_SEARCH
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.drivers import StoreError
from hall_toolkit.tools.investigate_hall_with_grok import CUT_OFF, FIXED_CAUTIONS


def assemble(brief: Brief, known: HallList, found: Found, history: list[DrawRow], *, is_demo: bool) -> Report:
    """Raises ToolError when every source failed."""
    halls, (start, end) = known.resolve(brief["halls"]), window_of(brief["date"])
    posts = sort_posts(found, halls, known, (start, end))
    draws, gaps = counts_of(brief["date"], halls, found)
    sections = []
    for hall in halls:
        coverage = coverage_of(hall, found, start)
        missing = [gap.what for gap in gaps if gap.hall_name == hall.name]
        if coverage.missing:
            gaps.append(Gap(f"{'、'.join(coverage.missing)}の X 検索", coverage.why, hall.name))
        section = Section(
            slug=hall.slug,
            name=hall.name,
            was_searched=bool(coverage.searches),
            summary=None,
            posts=posts.by_hall[hall.slug],
            extent=coverage.extent,
            coverage=coverage.searches,
            missing=[*missing, *coverage.missing],
            images=[],
            claims=[],
        )
        sections.append(section)
    grok = grok_part(outcome_of(found, GROK), start)
    if not (grok.part or any(each["was_searched"] for each in sections) or any(map(_tells_something, draws))):
        raise _nothing_gathered(found)
    return Report(
        date=brief["date"],
        question=brief["question"],
        starts_at=start.isoformat(),
        ends_at=end.isoformat(),
        made_at=jst_iso(now_jst()) or "",
        is_demo=is_demo,
        halls=sections,
        other_posts=posts.unplaced,
        grok=grok.part,
        gaps=gap_lines([*gaps, *_page_notes(found), *grok.notes]),
        **usage_of(found).fields(),
        draws=draws,
        trend=[*history, *draws],
        complete=grok.is_whole and not gaps,
    )


def _tells_something(row: DrawRow) -> bool:
    return row["status"] != "not_searched" or bool(row["sources"])


def _page_notes(found: Found) -> list[Gap]:
    pages = (outcome for search, outcome in found if search["tool"] == POST_SEARCH)
    return [Gap("X 検索", note) for page in pages for note in list_at(page, "data", "cautions") if note != DEMO_NOTICE]


def _nothing_gathered(found: Found) -> ToolError:
    failures = [error for _, outcome in found if (error := outcome["error"])]
    return ToolError(
        failures[0]["code"],
        "材料が1件も集まらなかったため、レポートを作れません。" + " ".join(dict.fromkeys(map(explain, failures))),
        retryable=any(each["retryable"] for each in failures),
    )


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


@dataclass(frozen=True)
class GrokFindings:
    part: GrokPart | None
    notes: list[Gap]
    is_whole: bool


def grok_part(outcome: Outcome | None, start: datetime) -> GrokFindings:
    if not (outcome and (data := outcome["data"])):
        why = explain(outcome["error"]) if outcome and outcome["error"] else NOT_SEARCHED
        return GrokFindings(None, [Gap("Grok", why)], is_whole=False)
    notes = [each for each in data["cautions"] if each not in (DEMO_NOTICE, *FIXED_CAUTIONS)]
    sources = [source.copy() for source in cast(list[GrokSource], sources_of(data))]
    too_early = [
        each for each in sources if each.get("in_period") and (read_instant(each["posted_at_jst"]) or start) < start
    ]
    for source in too_early:  # the tool judges by whole days
        source["in_period"] = False
    notes += [f"根拠のうち{len(too_early)}件は、前日の17時より前の投稿です。"] if too_early else []
    part = GrokPart(summary=checked_summary(data), sources=sources)
    return GrokFindings(part, [Gap("Grok", note) for note in notes], is_whole=CUT_OFF not in notes)
