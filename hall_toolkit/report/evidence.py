"""Sorts the tools' results into the report's document. No model has a hand in this.

The document is plain JSON, and finished jobs store it: later releases may add keys, but must read these.
"""

from hall_toolkit.core.addresses import posted_at
from hall_toolkit.core.dates import jst_iso, now_jst, read_instant
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.halls import Hall
from hall_toolkit.core.results import DEMO_NOTICE, Json
from hall_toolkit.display.grok_summary import checked_summary, sources_of
from hall_toolkit.grok import investigate
from hall_toolkit.report.escaping import as_paragraphs
from hall_toolkit.report.plan import Brief, Search, window_of
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.x.replies import THIRD_PARTY_CAUTION

_ROUTINE_CAUTIONS = {THIRD_PARTY_CAUTION, DEMO_NOTICE, *investigate.FIXED_CAUTIONS}


def compile_evidence(pipeline: Pipeline, brief: Brief, found: list[tuple[Search, Json]]) -> Json:
    """Each search comes with its outcome: `data` or `error`, and what it used. Raises ToolError with no evidence."""
    halls = pipeline.halls.resolve(brief["halls"])
    start, end = window_of(brief["date"])
    report: Json = {
        "date": brief["date"],
        "question": brief["question"],
        "starts_at": jst_iso(start),
        "ends_at": jst_iso(end),
        "made_at": jst_iso(now_jst()),
        "is_demo": pipeline.settings.demo,
        "halls": [
            {"slug": each.slug, "name": each.name, "was_searched": False, "summary": None, "posts": []}
            for each in halls
        ],
        "other_posts": [],
        "grok": None,
        "gaps": [],
    }
    for search, outcome in found:
        group = pipeline.halls.resolve(search["arguments"]["halls"])
        is_grok = search["tool"] == investigate.NAME
        label = "Grok" if is_grok else f"X 検索（{'・'.join(hall.name for hall in group)}）"
        if outcome["error"]:
            notes = [outcome["error"]["message"]]
        else:
            notes = [each for each in outcome["data"]["cautions"] if each not in _ROUTINE_CAUTIONS]
            notes += _add_grok(report, outcome["data"]) if is_grok else _add_posts(report, group, outcome["data"])
        report["gaps"] += [f"{label}: {note}" for note in notes]
    if not (report["grok"] or report["other_posts"] or any(section["posts"] for section in report["halls"])):
        failures = [outcome["error"] for _, outcome in found if outcome["error"]]
        raise ToolError(
            failures[0]["code"],
            "材料が1件も集まらなかったため、レポートを作れません。"
            + " ".join(dict.fromkeys(each["message"] for each in failures)),
            retryable=any(each["retryable"] for each in failures),
        )
    return report


def _add_grok(report: Json, data: Json) -> list[str]:
    sources = sources_of(data)
    report["grok"] = {"summary": as_paragraphs(checked_summary(data)), "sources": sources}
    start, _ = window_of(report["date"])
    too_early = [
        each for each in sources if each.get("in_period") and (read_instant(each["posted_at_jst"]) or start) < start
    ]
    for source in too_early:  # the tool judges by whole days
        source["in_period"] = False
    return [f"根拠のうち{len(too_early)}件は、前日の17時より前の投稿です。"] if too_early else []


def _add_posts(report: Json, group: tuple[Hall, ...], data: Json) -> list[str]:
    start, end = window_of(report["date"])
    sections = {section["slug"]: section for section in report["halls"]}
    timed = [(read_instant(post["created_at"]) or posted_at(post["id"]), post) for post in data["posts"]]
    posts = {post["id"]: post | {"created_at": jst_iso(at)} for at, post in timed if at and start <= at < end}
    unplaced = dict(posts)
    for hall in group:
        own = [
            post | {"official": hall.owns(post["username"])}
            for post in posts.values()
            if len(group) == 1 or hall.owns(post["username"]) or hall.is_named_in(post["text"])
        ]
        own.sort(key=lambda post: (not post["official"], post["created_at"]))
        sections[hall.slug].update(was_searched=True, posts=own)
        for post in own:
            unplaced.pop(post["id"], None)
    report["other_posts"] += unplaced.values()
    notes = ["X の呼び出し回数が足りないため、まとめて検索し、本文の店舗名で振り分けました。"] if len(group) > 1 else []
    if outside := sum(post["id"] not in posts for _, post in timed):
        notes.append(f"対象の時間帯にない投稿{outside}件は載せていません。")
    return notes
