"""The sentences that the Markdown and the page have in common."""

from datetime import date, datetime, timedelta

from hall_toolkit.core.dates import day_label, time_label
from hall_toolkit.core.results import DEMO_NOTICE, Json

SUMMARY_LABEL = "AI による要約"
GROK_HEADING = "Grok の要約（二次情報）"
GROK_NOTE = "Grok が X を検索してまとめたもので、原文ではありません。数字や日付は、リンク先の投稿で確かめてください。"
OTHER_HEADING = "店舗を特定できなかった投稿"
CHART_HEADING = "投稿のあった時間帯"
CHART_NOTE = "今回取得できた投稿だけの件数です。X 全体の投稿数ではありません。"
GAPS_HEADING = "調べられなかったこと・注意"
STANDING_CAUTION = "投稿は第三者によるもので、内容は未確認です。設定や出玉についての記述は、すべて伝聞です。"


def title(report: Json) -> str:
    return f"ホール日報 {day_label(date.fromisoformat(report['date']))}"


def coverage(report: Json) -> str:
    start, end, made = (datetime.fromisoformat(report[name]) for name in ("starts_at", "ends_at", "made_at"))
    last = time_label(min(made, end - timedelta(minutes=1)))
    return f"{time_label(start)} から {last} までの X の投稿（日本時間）"


def notice(report: Json) -> str | None:
    return DEMO_NOTICE if report["is_demo"] else None


def post_count(section: Json) -> str:
    return f"取得 {len(section['posts'])}件" if section["was_searched"] else "検索できず"


def why_no_posts(section: Json) -> str:
    if section["was_searched"]:
        return "この時間帯の投稿は見つかりませんでした。"
    return f"X を検索できませんでした。理由は「{GAPS_HEADING}」にあります。"


def cost(report: Json) -> str:
    return (
        f"X {report['x_calls']}回、Grok {report['grok_calls']}回で約 {report['cost_usd']:.3f} 米ドル"
        "（X は定価での見積もり。Gemini の料金は含みません）。"
        f"作成は {time_label(datetime.fromisoformat(report['made_at']))}。"
    )
