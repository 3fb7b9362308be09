"""The sentences that the Markdown and the page have in common."""

from datetime import date

from hall_toolkit.core.dates import day_label, jst_label
from hall_toolkit.core.report_document import Coverage, Report, Section
from hall_toolkit.core.results import DEMO_NOTICE

TABLE_HEADER = ["店舗", "抽選人数", "投稿と不足"]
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

_NO_POSTS = {
    "whole": "上の範囲を最後まで検索しましたが、投稿は見つかりませんでした。",
    "key_posts": "来店・新台などの検索には該当がありませんでした。それ以外の投稿があったかは分かりません。",
    "partial": "検索が途中までのため、この店舗の投稿があったかは分かりません。",
    "failed": f"X を検索できなかったため、投稿があったかは分かりません。理由は「{GAPS_HEADING}」にあります。",
    "unknown": "検索した範囲の記録がないため、投稿があったかは分かりません。",
}
_CROWDED_OUT = "ほかの店舗などの投稿で件数の上限に達したため、この店舗の投稿があったかは分かりません。"


def title(report: Report) -> str:
    return f"ホール日報 {day_label(date.fromisoformat(report['date']))}"


def made(report: Report) -> str:
    return f"{jst_label(report['made_at'])} 作成。時刻は日本時間です。"


def notice(report: Report) -> str | None:
    return DEMO_NOTICE if report["is_demo"] else None


def shortfall(report: Report) -> str | None:
    if report["complete"]:
        return None
    return "この日報には不足があります" + ("" if report["grok"] else "（Grok の要約もありません）")


def post_count(section: Section) -> str:
    count, extent = len(section["posts"]), section["extent"]
    if extent == "whole":
        return f"全{count}件" if count else "該当なし"
    if count:
        return f"主な{count}件" if extent == "key_posts" else f"一部の{count}件"
    return {"key_posts": "来店・新台などは該当なし", "failed": "検索できず"}.get(extent, "調べきれず")


def why_no_posts(section: Section) -> str:
    is_crowded_out = section["extent"] == "partial" and any(each["has_more"] for each in section["coverage"])
    return _CROWDED_OUT if is_crowded_out else _NO_POSTS[section["extent"]]


def coverage_heading(section: Section) -> str:
    """The hours that were searched for all the words, and what for."""
    first = section["coverage"][0]
    if section["extent"] != "partial":  # a later search may have gone on where the first stopped
        first = first | {"searched_from": min(each["searched_from"] for each in section["coverage"])}
    what = {"whole": "店名を含む投稿すべて", "key_posts": "来店・新台などの投稿"}.get(section["extent"], "途中まで")
    return f"検索した範囲: {_hours(first)}、{what}"


def coverage_lines(section: Section) -> list[str]:
    searches = section["coverage"]
    lines = [f"{_subject(each)}: {_hours(each)}（{_ending(each)}）" for each in searches]
    if all(each["reach"] == "with_words" for each in searches):
        lines.append("それ以外の投稿は検索していません。")
    if not any(each["accounts"] for each in searches):
        lines.append("公式アカウントが未登録のため、店の告知は見分けられません。")
    lists = [each["names"] for each in searches if each["names"]]
    if names := [name for name in searches[0]["names"] if all(name in each for each in lists)]:
        lines.append(f"店名の表記: {'、'.join(names)}")
    return lines


def _subject(search: Coverage) -> str:
    words, own = "・".join(search["words"]), [f"@{account} の投稿" for account in search["accounts"]]
    if search["reach"] == "with_words":
        return "と、".join([*own, *([f"店名と「{words}」のどれかを含む投稿"] if words else [])])
    return "と、".join([*own, "店名を含む投稿" if search["reach"] == "all" else "店名を含む、それ以外の投稿"])


def _hours(search: Coverage) -> str:
    return f"{jst_label(search['searched_from'])}〜{jst_label(search['searched_to'])}"


def _ending(search: Coverage) -> str:
    return "件数の上限に達し、これより前には届いていません" if search["has_more"] else "最後まで検索"


def cost(report: Report) -> str:
    model = f"Gemini は約 {report['model_cost_usd']:.3f} 米ドル" if report["model_cost_usd"] else "Gemini の料金は別"
    return (
        f"X {report['x_calls']}回、Grok {report['grok_calls']}回で約 {report['cost_usd']:.3f} 米ドル"
        f"（X は定価での見積もり）。{model}です。"
    )
