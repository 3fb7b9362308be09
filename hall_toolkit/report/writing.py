"""The graph's nodes that turn the evidence into the report: photos read, a summary a hall, and every form."""

from dataclasses import replace
from datetime import date
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import END
from langgraph.types import Command, Send

from hall_toolkit.agent.answering import Answer, Question
from hall_toolkit.agent.asking import Model
from hall_toolkit.agent.prompt import WRITING_RULES
from hall_toolkit.agent.thread import fit
from hall_toolkit.checks.checker import CheckedAnswer, Checker
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.plain_text import one_line
from hall_toolkit.core.prices import add_usd
from hall_toolkit.core.report_document import Report, Section, read_report
from hall_toolkit.core.results import Json, error_fields, to_json
from hall_toolkit.display import report_wording as wording
from hall_toolkit.display.report_draft import draft_markdown
from hall_toolkit.display.report_markdown import to_markdown
from hall_toolkit.display.report_page import to_html
from hall_toolkit.report.assembly import assemble, days_before
from hall_toolkit.report.calls import Journal, usage_of
from hall_toolkit.report.gaps import Gap, for_a_writer, gap_lines
from hall_toolkit.report.report_state import NO_READINGS, Readings, ReportState, SectionTask, Summary
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.settings import ClaimCheck
from hall_toolkit.services.photos import MAX_PHOTOS, PhotoReader


class Writing:
    def __init__(self, pipeline: Pipeline, model: Model, journal: Journal) -> None:
        self._pipeline = pipeline
        self._model = model
        self._journal = journal
        self._photos = PhotoReader(pipeline)

    def compile(self, state: ReportState) -> Command[Any]:
        brief, pipeline = state["brief"], self._pipeline
        found = [(search, state["outcomes"][search["name"]]) for search in state["searches"]]
        used = usage_of(found).fields()
        halls = pipeline.halls.resolve(brief["halls"])
        history = days_before(brief["date"], halls, pipeline.database, pipeline.settings.x_base_url)
        try:
            report = assemble(brief, pipeline.halls, found, history, is_demo=pipeline.settings.demo)
        except ToolError as error:
            return Command(update={"error": error_fields(error), **used}, goto=END)
        tasks = [Send("read", SectionTask(report=report, section=each)) for each in report["halls"] if each["posts"]]
        return Command(update={"report": report, **used}, goto=tasks or "render")

    def read(self, task: SectionTask) -> Command[str]:
        section = task["section"]
        readings = self._journal.once(
            f"photos:{section['slug']}", lambda: loop.run(read_notices(self._photos, section))
        )
        return _on_to_write(task, readings)

    async def aread(self, task: SectionTask) -> Command[str]:
        return _on_to_write(task, await loop.arun(read_notices(self._photos, task["section"])))

    def write(self, task: SectionTask) -> Json:
        slug, once = task["section"]["slug"], self._journal.once
        summary = once(f"summary:{slug}", lambda: read_summary(self._question(task).answer(self._model.ask)))
        return {"summaries": {slug: summary}}

    async def awrite(self, task: SectionTask) -> Json:
        summary = read_summary(await self._question(task).aanswer(self._model.aask))
        return {"summaries": {task["section"]["slug"]: summary}}

    def render(self, state: ReportState) -> Json:
        report = finish(read_report(state["report"] or {}), state.get("readings", {}), state["summaries"])
        forms = {"markdown": to_markdown(report), "html": to_html(report), "draft": draft_markdown(report)}
        return {"report": report, **forms, "model_cost_usd": report["model_cost_usd"]}

    def _question(self, task: SectionTask) -> Question:
        report, pipeline = read_report(task["report"]), self._pipeline
        [section] = [each for each in report["halls"] if each["slug"] == task["section"]["slug"]]
        section["images"] = task["section"].get("images", [])
        return summary_question(report, section, pipeline.halls, pipeline.settings.claim_check, pipeline.keys)


def _on_to_write(task: SectionTask, readings: Readings) -> Command[str]:
    section = task["section"] | {"images": readings["images"]}
    return Command(update={"readings": {section["slug"]: readings}}, goto=Send("write", task | {"section": section}))


_LABEL = "画像の読み取り"


async def read_notices(reader: PhotoReader, section: Section) -> Readings:
    """Oldest first, as the evening before tells of this day, and this evening of the next."""
    read = await reader.read(post for post in section["posts"] if post.get("official"))
    images = [image | {"note": image["note"] and for_a_writer(image["note"])} for image in read.images]
    return Readings(images=images, photos_left=read.photos_left, model_cost_usd=read.model_cost_usd)


def unread_photos(readings: Readings, hall_name: str) -> list[Gap]:
    return [Gap(_LABEL, image["note"] or "", hall_name) for image in readings["images"] if image["text"] is None]


def photos_past_the_limit(readings: Readings, hall_name: str) -> list[Gap]:
    left = readings["photos_left"]
    why = f"読むのは1店舗{MAX_PHOTOS}枚までです。残りの{left}枚は、画像を直接見てください。"
    return [Gap(_LABEL, why, hall_name)] if left else []


_SYSTEM = f"""あなたは、パチスロ店の日報を書くライターの下書きを作ります。
渡された JSON の hall の店舗について、date の日とその前夜の投稿を日本語で要約してください。
- 3〜5文の段落1つにします。見出しや前置きは付けません。投稿の原文、時刻、件数は別に載るので、書き写しません。
- 抽選人数、店からの告知、取材・来店、新台の順に優先します。question があれば、まずそれに答えます。
- 抽選人数は draw_count に従い、その sources の投稿を出典にします。count が null なら、人数を決めつけません。
- posts は searched の範囲のものだけです。載っていない話題を「なかった」とは書きません。
- official が true の投稿だけが店の発表です。username が空の投稿は [投稿](URL) で示します。
- images は告知画像を AI が読み取った二次情報です。使うときは「画像の読み取りでは」と書きます。
- grok_summary は複数の店舗についての二次情報で、この店舗の部分だけを使います。
{WRITING_RULES}"""


def summary_question(report: Report, section: Section, halls: HallList, mode: ClaimCheck, keys: Keys) -> Question:
    [draw] = [row for row in report["draws"] if row["hall"] == section["slug"]]
    grok = report["grok"]
    asked = {
        "hall": section["name"],
        "date": report["date"],
        "question": report["question"],
        "draw_count": draw,
        "searched": wording.coverage_lines(section) if section["coverage"] else [],
        "posts": section["posts"],
        "images": section["images"],
        "grok_summary": grok and grok["summary"],
    }
    results: list[Json] = [
        {"source": "x_api", "mode": "keyword", "query": f'"{section["name"]}"', "posts": section["posts"]},
        {"source": "x_draw_counts", "days": [draw]},
        {"source": "x_post_images", "posts": [], "images": section["images"]},
    ]
    if grok:
        citations = [source["url"] for source in grok["sources"]]
        results.append({"source": "grok_x_search", "summary": grok["summary"], "citations": citations})
    evidence = [*results, ("user", report["question"] or "")]
    checker = Checker(evidence, halls, mode, today=date.fromisoformat(report["date"]), strangers_as_text=True)

    def check(text: str) -> CheckedAnswer:
        """Under the hall's heading, as it will stand, so that another hall's number in the same post is no match."""
        checked = checker.check(f"## {one_line(section['name'])}\n\n{text}")
        return replace(checked, text=checked.text.partition("\n\n")[2])

    messages = [SystemMessage(_SYSTEM), HumanMessage(to_json(fit([asked])[0]))]
    return Question(messages, check, keys, may_repair=mode == "repair")


def read_summary(answer: Answer) -> Summary:
    cost, checked = answer.usage.model_cost_usd, answer.checked
    if answer.error:
        return Summary(text=None, problem=for_a_writer(answer.error.message), removed=0, model_cost_usd=cost)
    removed = len(checked.removed_links)
    return Summary(text=checked.text.strip(), problem=None, removed=removed, claims=checked.claims, model_cost_usd=cost)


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
