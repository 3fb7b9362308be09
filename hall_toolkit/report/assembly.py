"""Puts what was gathered into the report's document. No model has a hand in this."""

from hall_toolkit.core.dates import jst_iso, now_jst
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.results import DEMO_NOTICE, list_at
from hall_toolkit.core.shapes import DrawRow
from hall_toolkit.core.tool_names import GROK
from hall_toolkit.report.brief import Brief, window_of
from hall_toolkit.report.calls import Found, outcome_of, usage_of
from hall_toolkit.report.counts import counts_of
from hall_toolkit.report.coverage import coverage_of
from hall_toolkit.report.document import Report, Section
from hall_toolkit.report.gaps import Gap, explain, gap_lines
from hall_toolkit.report.grok_part import grok_part
from hall_toolkit.report.post_search import POST_SEARCH
from hall_toolkit.report.sorting import sort_posts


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
