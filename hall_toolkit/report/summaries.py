"""The model's part of the report: the halls' photos read, a checked summary a hall, and the finished document."""

from datetime import date

from langchain_core.messages import HumanMessage, SystemMessage
from typing_extensions import TypedDict

from hall_toolkit.agent.answering import Answer, Question
from hall_toolkit.agent.prompt import WRITING_RULES
from hall_toolkit.agent.thread import fit
from hall_toolkit.checks.checker import Checker
from hall_toolkit.core.prices import add_usd
from hall_toolkit.core.report_document import Report, Section
from hall_toolkit.core.results import Json, to_json
from hall_toolkit.core.shapes import Claim, Review
from hall_toolkit.display.report_wording import coverage_lines
from hall_toolkit.report.calls import FACTS_SOURCES_OPENED
from hall_toolkit.report.gaps import Gap, gap_lines, with_remedy
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.services.photos import MAX_PHOTOS, PhotoReader, PhotoReadings

_SYSTEM = f"""あなたは、パチスロ店の日報を書くライターの下書きを作ります。
渡された JSON の hall の店舗について、date の日のことを日本語で要約してください。読むのは有料記事の読者です。
- 3〜5文の段落1つにします。見出しや前置きは付けません。投稿の原文、時刻、件数は別に載るので、書き写しません。
- その日の催し（周年、取材・来店）、抽選人数、結果、店からの告知、新台の順に優先します。
- question があれば、まずそれに答えます。now より後のことは、予定として書きます。
- 抽選人数は draw_count に従い、その sources の投稿を出典にします。count が null なら、人数を決めつけません。
- draw_count の final が false なら暫定の人数です。usual は同じ種類の日（day_type）のこれまでの人数です。
- facts は、その日について投稿から読み取った予定と結果です。status が cancelled のものは、中止と書きます。
- posts には前の日や翌朝の投稿もあります。ほかの日のことは省くか、その日付を書きます。
- posts は searched の範囲のものだけです。載っていない話題を「なかった」とは書きません。
- official が true の投稿だけが店の発表です。username が空の投稿は [投稿](URL) で示します。
- images は告知画像を AI が読み取った二次情報です。使うときは「画像の読み取りでは」と書きます。
- grok_summary は複数の店舗についての二次情報で、この店舗の部分だけを使います。
{WRITING_RULES}"""
_PHOTOS, _SUMMARY = "画像の読み取り", "要約"


class HallSummary(TypedDict):
    text: str | None
    problem: str | None
    removed: int  # links
    claims: list[Claim]
    review: Review | None
    review_problem: str | None
    model_cost_usd: float


_NO_SUMMARY = HallSummary(
    text=None, problem=None, removed=0, claims=[], review=None, review_problem=None, model_cost_usd=0.0
)


async def read_notices(reader: PhotoReader, section: Section) -> PhotoReadings:
    """In the posts' order, which has those that speak of the day first."""
    read = await reader.read(post for post in section["posts"] if post.get("official"))
    return read | {
        "images": [image | {"note": image["note"] and with_remedy(image["note"])} for image in read["images"]]
    }


def summary_question(report: Report, section: Section, pipeline: Pipeline) -> Question:
    [draw] = [row for row in report["draws"] if row["hall"] == section["slug"]]
    facts, grok = [fact for fact in report["facts"] if fact["hall"] == section["slug"]], report["grok"]
    facts = [fact | {"sources": fact["sources"][:FACTS_SOURCES_OPENED]} for fact in facts]
    asked = {
        "hall": section["name"],
        "date": report["date"],
        "now": report["made_at"],
        "question": report["question"],
        "draw_count": draw,
        "facts": facts,
        "searched": coverage_lines(section),
        "posts": section["posts"],
        "images": section["images"],
        "grok_summary": grok and grok["summary"],
    }
    others = [post for each in report["halls"] if each["slug"] != section["slug"] for post in each["posts"]]
    groks = {source.get("post_id") for source in grok["sources"]} if grok else set()
    results: list[Json] = [
        {"source": "x_api", "posts": [*report["cited_posts"], *(post for post in others if post["id"] in groks)]},
        {"source": "x_api", "mode": "keyword", "query": f'"{section["name"]}"', "posts": section["posts"]},
        {"source": "x_draw_counts", "days": [draw]},
        {"source": "x_hall_facts", "facts": facts},
        {"source": "x_post_images", "posts": [], "images": section["images"]},
    ]
    if grok:
        citations = [source["url"] for source in grok["sources"]]
        results.append({"source": "grok_x_search", **grok, "citations": citations})
    mode, day = pipeline.settings.claim_check, date.fromisoformat(report["date"])
    evidence = [*results, ("user", report["question"] or "")]
    # Under the hall's heading, as it will stand, so that another hall's number in the same post is no match.
    checker = Checker(
        evidence,
        pipeline.halls,
        mode,
        today=day,
        strangers_as_text=True,
        heading=section["name"],
        undated_is_today=True,
    )
    return Question.of(pipeline, [SystemMessage(_SYSTEM), HumanMessage(to_json(fit([asked])[0]))], checker)


def summary_of(answer: Answer) -> HallSummary:
    summary, checked = _NO_SUMMARY | {"model_cost_usd": answer.usage.model_cost_usd}, answer.checked
    if answer.error:
        return summary | {"problem": with_remedy(answer.error.message)}
    return summary | {
        "text": checked.text.strip(),
        "removed": len(checked.removed_links),
        "claims": checked.claims,
        "review": checked.review,
        "review_problem": checked.review_error and with_remedy(checked.review_error),
    }


def finish(report: Report, readings: dict[str, PhotoReadings], summaries: dict[str, HallSummary]) -> Report:
    sections, gaps, notes, cost = [], [], [], report["model_cost_usd"]
    for section in report["halls"]:
        read = readings.get(section["slug"], PhotoReadings(images=[], photos_left=0, model_cost_usd=0.0))
        summary, name = summaries.get(section["slug"], _NO_SUMMARY), section["name"]
        causes = [(_PHOTOS, image["note"]) for image in read["images"] if image["text"] is None]
        causes += [(_SUMMARY, summary["problem"]), ("要約の文の点検", summary["review_problem"])]
        lacking = [Gap(what, why, name) for what, why in causes if why]
        finished = section.copy()
        finished["summary"], finished["images"] = summary["text"], read["images"]
        finished["claims"], finished["review"] = [*summary["claims"]], summary["review"]
        finished["missing"] = list(dict.fromkeys([*section["missing"], *(gap.what for gap in lacking)]))
        sections.append(finished)
        gaps += lacking
        if left := read["photos_left"]:
            why = f"読むのは1店舗{MAX_PHOTOS}枚までです。残りの{left}枚は、画像を直接見てください。"
            notes.append(Gap(_PHOTOS, why, name))
        if summary["removed"]:
            notes.append(Gap(_SUMMARY, f"出典を確認できないリンク{summary['removed']}件を削除しました。", name))
        cost = add_usd(cost, add_usd(read["model_cost_usd"], summary["model_cost_usd"]))
    return report | {
        "halls": sections,
        "gaps": [*report["gaps"], *gap_lines([*gaps, *notes])],
        "complete": report["complete"] and not gaps,
        "model_cost_usd": cost,
    }
