"""Grok's answer as the report holds it."""

from dataclasses import dataclass
from datetime import datetime
from typing import cast

from hall_toolkit.core.dates import read_instant
from hall_toolkit.core.results import DEMO_NOTICE
from hall_toolkit.core.shapes import GrokSource
from hall_toolkit.display.grok_summary import checked_summary, sources_of
from hall_toolkit.grok.investigate import CUT_OFF, FIXED_CAUTIONS
from hall_toolkit.report.calls import Outcome
from hall_toolkit.report.document import GrokPart
from hall_toolkit.report.gaps import NOT_SEARCHED, Gap, explain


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
