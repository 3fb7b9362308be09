"""The sentences that the forms of the report have in common."""

import re
from collections import Counter
from datetime import date
from html import unescape

from hall_toolkit.checks.link_check import MARK
from hall_toolkit.core.dates import day_label, jst_label
from hall_toolkit.core.report_document import Coverage, Report, Section
from hall_toolkit.core.results import DEMO_NOTICE
from hall_toolkit.core.shapes import DrawRow, Fact
from hall_toolkit.display import draw_labels, fact_labels

USUAL_HEADER = "ふだんの人数（中央値）"
NO_NOTICES = "店の告知は未収集"
SUMMARY_LABEL = "AI による要約"
OFFICIAL_HEADING = "店の公式アカウントの投稿"
PUBLIC_HEADING = "そのほかのアカウントの投稿"
GROK_HEADING = "Grok の要約（二次情報）"
GROK_NOTE = "Grok が X を検索してまとめたもので、原文ではありません。数字や日付は、リンク先の投稿で確かめてください。"
OTHER_HEADING = "店舗を特定できなかった投稿"
TREND_HEADING = "直近14日の抽選人数"
TREND_NOTE = "これまでに調べて保存してある日の人数です。人数のない日は、0人という意味ではありません。"
GAPS_HEADING = "調べられなかったこと・注意"
STANDING_CAUTION = "投稿は第三者によるもので、内容は未確認です。設定や出玉についての記述は、すべて伝聞です。"

_PREVIEW_LEGEND = "ふだんの人数は、同じ種類の日の抽選人数のこれまでの記録で、当日の予想ではありません。"
_NO_PLANS = "この日の予定は、読んだ範囲の投稿には見つかっていません。予定がないという意味ではありません。"
_PLANS_UNREAD = "この日の予定は、調べきれていません。予定がないという意味ではありません。"
_NO_POSTS = {
    "whole": "検索した範囲を最後まで調べましたが、投稿は見つかりませんでした。",
    "key_posts": "来店・新台などの検索には該当がありませんでした。それ以外の投稿があったかは分かりません。",
    "partial": "検索が途中までのため、この店舗の投稿があったかは分かりません。",
    "failed": f"X を検索できなかったため、投稿があったかは分かりません。理由は「{GAPS_HEADING}」にあります。",
    "unknown": "検索した範囲の記録がないため、投稿があったかは分かりません。",
}


def title(report: Report) -> str:
    return f"{'ホールの予定' if report['is_preview'] else 'ホール日報'} {day_label(date.fromisoformat(report['date']))}"


def table_header(report: Report) -> list[str]:
    return ["店舗", USUAL_HEADER, "予定と不足"] if report["is_preview"] else ["店舗", "抽選人数", "投稿と不足"]


def made(report: Report) -> str:
    return f"{jst_label(report['made_at'])} 作成。時刻は日本時間です。"


def notice(report: Report) -> str | None:
    return DEMO_NOTICE if report["is_demo"] else None


def shortfall(report: Report) -> str | None:
    if report["complete"]:
        return None
    has_grok = report["grok"] or report["is_preview"]
    return "この日報には不足があります" + ("" if has_grok else "（Grok の要約もありません）")


def legend(report: Report) -> str:
    return _PREVIEW_LEGEND if report["is_preview"] else draw_labels.meaning(report["draws"])


def standing(row: DrawRow) -> str:
    """As it is written inside brackets."""
    return draw_labels.status(row) + (f"・{draw_labels.PROVISIONAL}" if draw_labels.is_provisional(row) else "")


def fact_label(fact: Fact) -> str:
    kind, status = fact["kind"], fact["status"]
    marks = {
        fact_labels.status(fact): (kind, status) not in (("result", "reported"), ("notice", "announced")),  # evident
        fact_labels.days(fact): fact["until"],
        # Only the hall can give notice or call something off, so a reader would take either for its word.
        "伝聞": not fact["official"] and (kind == "notice" or status == "cancelled"),
    }
    about = [mark for mark, applies in marks.items() if applies] + fact_labels.notes(fact)
    return fact_labels.kind(fact) + (f"（{'、'.join(about)}）" if about else "")


def fact_words(fact: Fact) -> str:
    """A result is hearsay, and no reader may take it for ours."""
    return fact_labels.words(fact) + ("との投稿" if fact["kind"] == "result" else "")


def usual(row: DrawRow) -> str:
    """Under `USUAL_HEADER`, which says that it is the median."""
    median = row["usual"] and row["usual"]["median"]
    return f"{row['day_type']} {'約' if median % 1 else ''}{median:,.0f}人" if median else "記録が足りません"


def holdings(report: Report, section: Section) -> str:
    count, extent = len(section["posts"]), section["extent"]
    if report["is_preview"]:
        kinds = Counter(fact_labels.status(fact) for fact in report["facts"] if fact["hall"] == section["slug"])
        tally = "、".join(f"{status}{number}件" for status, number in kinds.items())
        return tally or ("調べきれず" if section["missing"] else "予定は見つからず")
    if extent == "whole":
        return f"全{count}件" if count else "該当なし"
    if count:
        return f"主な{count}件" if extent == "key_posts" else f"一部の{count}件"
    return {"key_posts": "来店・新台などは該当なし", "failed": "検索できず"}.get(extent, "調べきれず")


def why_no_news(report: Report, section: Section) -> str | None:
    if report["is_preview"]:
        has_facts = any(fact["hall"] == section["slug"] for fact in report["facts"])
        return None if has_facts else _PLANS_UNREAD if section["missing"] else _NO_PLANS
    return None if section["posts"] else _NO_POSTS[section["extent"]]


def coverage_heading(section: Section) -> str:
    """The hours that were searched for all the words, and what for."""
    searches = [each for each in section["coverage"] if each["names"]] or section["coverage"]
    cut_short = [each["searched_from"] for each in searches if each["has_more"] and section["extent"] == "partial"]
    start = max(cut_short) if cut_short else min(each["searched_from"] for each in searches)
    hours = _hours(start, min(each["searched_to"] for each in searches))
    what = {"whole": "店名を含む投稿すべて", "key_posts": "来店・新台などの投稿"}.get(section["extent"], "途中まで")
    return f"検索した範囲: {hours}、{what}"


def coverage_lines(section: Section) -> list[str]:
    searches = section["coverage"]
    lines = [
        f"{_subject(each)}: {_hours(each['searched_from'], each['searched_to'])}"
        + ("（途中までで、抜けがあります）" if each["has_more"] else "（最後まで検索）")
        for each in searches
    ]
    if searches and all(each["reach"] == "with_words" for each in searches):
        lines.append("それ以外の投稿は載せていません。")
    if not section["has_account"]:
        lines.append("公式アカウントが未登録のため、店の告知は集めていません。")
    lists = [each["names"] for each in searches if each["names"]]
    if lists and (names := [name for name in lists[0] if all(name in each for each in lists)]):
        lines.append(f"店名の表記: {'、'.join(names)}")
    return lines


def _subject(search: Coverage) -> str:
    words, own = "・".join(search["words"]), [f"@{account} の投稿" for account in search["accounts"]]
    if search["reach"] == "with_words":
        return "と、".join([*own, *([f"店名と「{words}」のどれかを含む投稿"] if words else [])])
    return "と、".join([*own, "店名を含む投稿" if search["reach"] == "all" else "店名を含む、それ以外の投稿"])


def _hours(start: str, end: str) -> str:
    return f"{jst_label(start)}〜{jst_label(end)}"


def cost(report: Report) -> str:
    model = f"Gemini は約 {report['model_cost_usd']:.3f} 米ドル" if report["model_cost_usd"] else "Gemini の料金は別"
    return (
        f"X {report['x_calls']}回、Grok {report['grok_calls']}回で約 {report['cost_usd']:.3f} 米ドル"
        f"（X は定価での見積もり）。{model}です。"
    )


# The draft's own lines. `is_fixed_line` must know each.
MEMO = "【編集メモ・公開前に削除】"
FOOTNOTE = "X の投稿をもとにしています。店舗の公式アカウント以外の内容は、店舗の発表ではありません。"
NO_ACCOUNT = "※の店舗は公式アカウントを確認できていないため、店の告知は集めていません。"
_AS_OF = "時点（日本時間）の情報です。"
SELF_STYLED = "は公式を名乗っていますが、店舗のアカウントかどうかは確認できていません。"
_FIXED = re.compile(
    rf"{MEMO}.*|(ホール日報|ホールの予定) \d+年\d+月\d+日（.）|\d+/\d+（.）\d+:\d+ {_AS_OF}|@\w+ {SELF_STYLED}"
    rf"|{FOOTNOTE}|{NO_ACCOUNT}|{DEMO_NOTICE}|{_NO_PLANS}|{_PLANS_UNREAD}|{_PREVIEW_LEGEND}"
    rf"|({'|'.join(draw_labels.LEGEND)})+"
)


def as_of(report: Report) -> str:
    return f"{jst_label(report['made_at'])} {_AS_OF}"


def memos(report: Report) -> list[str]:
    """What the writer has to settle before publishing."""
    lines = [] if report["complete"] else [*report["gaps"]] or ["この日報には不足があります。"]
    if unsupported := sum(claim["verdict"] == "unsupported" for each in report["halls"] for claim in each["claims"]):
        lines.append(f"投稿で確かめられなかった記述が{unsupported}件あります。印の付いた箇所を直すか、削ってください。")
    if any(MARK in (each["summary"] or "") for each in report["halls"]):
        lines.append("出どころのないリンクを消した箇所があります。印を消し、出典を確かめてください。")
    return [MEMO + line for line in lines]


def is_fixed_line(line: str) -> bool:
    """Whether a line of the Markdown or HTML draft is one of ours that claims nothing about a hall."""
    text = unescape(re.sub(r"<[^<>]*>|\\|^[#> ]+", "", line)).strip()
    return bool(_FIXED.fullmatch(text))
