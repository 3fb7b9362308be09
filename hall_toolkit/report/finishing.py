"""Adds what Gemini read and wrote to the document."""

from hall_toolkit.core.prices import add_usd
from hall_toolkit.report.document import Report
from hall_toolkit.report.gaps import Gap, gap_lines
from hall_toolkit.report.photos import NO_READINGS, Readings, photos_past_the_limit, unread_photos
from hall_toolkit.report.summary import Summary

_NO_SUMMARY = Summary(text=None, problem=None, removed=0)


def finish(report: Report, readings: dict[str, Readings], summaries: dict[str, Summary]) -> Report:
    sections, gaps, notes, cost = [], [], [], 0.0
    for section in report["halls"]:
        read, summary = readings.get(section["slug"], NO_READINGS), summaries.get(section["slug"], _NO_SUMMARY)
        lacking = unread_photos(read, section["name"])
        lacking += [Gap("要約", summary["problem"], section["name"])] if summary["problem"] else []
        finished = section.copy()
        finished["summary"], finished["claims"] = summary["text"], summary.get("claims", [])
        finished["images"] = read["images"]
        finished["missing"] = list(dict.fromkeys([*section["missing"], *(gap.what for gap in lacking)]))
        sections.append(finished)
        gaps += lacking
        notes += photos_past_the_limit(read, section["name"])
        if summary["removed"]:
            notes.append(
                Gap("要約", f"出典を確認できないリンク{summary['removed']}件を削除しました。", section["name"])
            )
        cost = add_usd(cost, add_usd(read["model_cost_usd"], summary.get("model_cost_usd", 0.0)))
    return report | {
        "halls": sections,
        "gaps": [*report["gaps"], *gap_lines([*gaps, *notes])],
        "complete": report["complete"] and not gaps,
        "model_cost_usd": cost,
    }
