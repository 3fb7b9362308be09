"""What the model is asked about one hall, and what its summary is held against."""

from dataclasses import replace
from datetime import date
from typing import NotRequired

from langchain_core.messages import HumanMessage, SystemMessage
from typing_extensions import TypedDict

from hall_toolkit.answering.answer import Answer, Question
from hall_toolkit.answering.rules import WRITING_RULES
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.plain_text import one_line
from hall_toolkit.core.results import Json, to_json
from hall_toolkit.core.shapes import Claim
from hall_toolkit.evidence.check import CheckedAnswer, Checker
from hall_toolkit.gemini.request_size import fit
from hall_toolkit.report import wording
from hall_toolkit.report.document import Report, Section
from hall_toolkit.report.gaps import for_a_writer
from hall_toolkit.runtime.keys import Keys
from hall_toolkit.runtime.settings_arguments import ClaimCheck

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


class Summary(TypedDict):
    text: str | None
    problem: str | None
    removed: int
    claims: NotRequired[list[Claim]]  # the first release stored neither of these
    model_cost_usd: NotRequired[float]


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
