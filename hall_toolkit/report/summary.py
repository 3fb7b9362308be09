"""Has the model summarise one hall's evidence."""

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from hall_toolkit.agent.asking import ModelReply
from hall_toolkit.agent.prompt import WRITING_RULES
from hall_toolkit.core.masking import Masker
from hall_toolkit.core.results import Json, dig, to_json
from hall_toolkit.evidence.link_check import check_links
from hall_toolkit.evidence.supplied_links import SuppliedLinks
from hall_toolkit.report.escaping import as_paragraphs

_SYSTEM = f"""あなたは、パチスロ店の日報を書くライターの下書きを作ります。
渡された JSON の hall の店舗について、date の日とその前夜の投稿を日本語で要約してください。
- 3〜5文の段落1つにします。見出しや前置きは付けません。投稿の原文、時刻、件数は別に載るので、書き写しません。
- 抽選・並びの人数、新台、取材・来店、店からの告知を優先します。question があれば、まずそれに答えます。
- official が true の投稿だけが店の発表です。
- grok_summary は複数の店舗についての二次情報で、この店舗の部分だけを使います。
{WRITING_RULES}"""


def summary_prompt(report: Json, section: Json) -> list[BaseMessage]:
    evidence = {
        "hall": section["name"],
        "date": report["date"],
        "question": report["question"],
        "x_search_succeeded": section["was_searched"],
        "posts": section["posts"],
        "grok_summary": dig(report, "grok", "summary"),
    }
    return [SystemMessage(_SYSTEM), HumanMessage(to_json(evidence))]


def read_summary(report: Json, section: Json, reply: ModelReply, masker: Masker) -> Json:
    supplied = SuppliedLinks()
    if reply.error:
        return {"text": None, "problem": reply.error.message, "removed": 0}
    supplied.add_text(report["question"])
    citations = [source["url"] for source in dig(report, "grok", "sources") or ()]
    supplied.add_result({"posts": section["posts"], "citations": citations})
    checked = check_links(masker.content(reply.message.text), supplied)
    return {"text": as_paragraphs(checked.text), "problem": None, "removed": len(checked.removed)}


def with_summaries(report: Json, summaries: dict[str, Json]) -> Json:
    halls = [section | {"summary": dig(summaries, section["slug"], "text")} for section in report["halls"]]
    problems = dict.fromkeys(f"要約: {each['problem']}" for each in summaries.values() if each["problem"])
    removed = sum(each["removed"] for each in summaries.values())
    link_note = [f"要約: 出典を確認できないリンク{removed}件を削除しました。"] if removed else []
    return report | {"halls": halls, "gaps": [*report["gaps"], *problems, *link_note]}
