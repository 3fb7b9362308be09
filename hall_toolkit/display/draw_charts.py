"""Draw counts as a chart, a card and a page."""

from collections.abc import Sequence
from datetime import date
from itertools import count

from markupsafe import Markup

from hall_toolkit.core.results import DEMO_NOTICE
from hall_toolkit.core.shapes import DrawResult, DrawRow
from hall_toolkit.display import draw_labels
from hall_toolkit.display.html import render_page, templates

_LABELLED_DAYS = 14  # on a phone, more bars than this leave no room for a number on each
_MARKED_DAYS = 62  # nor more than this for a mark


def _by_hall(rows: Sequence[DrawRow]) -> list[list[DrawRow]]:
    halls: dict[str, list[DrawRow]] = {}
    for row in rows:
        halls.setdefault(row["hall"], []).append(row)
    return list(halls.values())


def trend_chart(rows: Sequence[DrawRow], *, is_demo: bool) -> Markup:
    """An SVG that stands alone. `rows` has every hall and day, oldest first."""
    days = [date.fromisoformat(day) for day in dict.fromkeys(row["date"] for row in rows)]
    is_roomy, marks_days = len(days) <= _LABELLED_DAYS, len(days) <= _MARKED_DAYS
    usuals = [usual["median"] for row in rows if marks_days and (usual := row["usual"])]
    has_recorded = any(row["status"] == "recorded" for row in rows)
    extras = {
        "~ 約　+ 以上": is_roomy,
        "日付は月曜": marks_days and not is_roomy,
        "点線の枠 暫定": marks_days and any(map(draw_labels.is_provisional, rows)),
        "橙の線 同じ種類の日の中央値": usuals,
    }
    legend = [
        f"濃い棒 裏づけあり{'・編集部確認' if has_recorded else ''}　薄い棒 1アカウントのみ",
        "　".join(words for words, applies in extras.items() if applies),
        "棒のない日は0人ではありません" + (": ? 食い違い　× 見つからず　· 未調査" if marks_days else ""),
        "デモ用の架空の人数です。" if is_demo else "",
    ]
    ends = [f"{day.month}/{day.day}" if marks_days else f"{day.year}/{day.month}" for day in (days[0], days[-1])]
    svg = templates.get_template("trend.svg").render(
        title="抽選人数の推移",
        period="〜".join(ends),
        days=days,
        halls=_by_hall(rows),
        scale=_round_number_over(max([1, *usuals, *(row["count"] or 0 for row in rows)])),
        ticks=_ticks(days),
        legend=list(filter(None, legend)),
        is_roomy=is_roomy,
        marks_days=marks_days,
        has_years=not marks_days,
    )
    return Markup(svg)


def _round_number_over(tallest: float) -> int:
    """The top of the scale. Its half is round too."""
    tops = (tenths * 10**power for power in count() for tenths in (10, 12, 16, 20, 24, 30, 40, 50, 60, 80))
    return int(next(top for top in tops if top >= tallest))


def _ticks(days: Sequence[date]) -> dict[date, str]:
    """The days that the axis names: Mondays, or as many months or years as fit."""
    if len(days) <= _MARKED_DAYS:
        return {day: f"{day.month}/{day.day}" for day in days if day.weekday() == 0}
    months = next((each for each in (1, 2, 3, 6) if len(days) <= each * 250), 12)
    firsts = (day for day in days if day.day == 1 and (day.month - 1) % months == 0)
    return {day: str(day.year) if day.month == 1 else f"{day.month}月" for day in firsts}


def draws_card(result: DrawResult) -> Markup:
    rows, is_one_day = result["days"], result["date_from"] == result["date_to"]
    card = templates.get_template("draws_card.html").render(
        result=result,
        tables=[rows] if is_one_day else _by_hall(rows),
        is_one_day=is_one_day,
        has_years=result["date_from"][:4] != result["date_to"][:4],
        names={row["hall"]: row["hall_name"] for row in rows},
        chart=rows and not is_one_day and trend_chart(rows, is_demo=DEMO_NOTICE in result["cautions"]),
    )
    return Markup(card)


def draws_page(result: DrawResult) -> str:
    """The whole page, for a file."""
    period = "〜".join(dict.fromkeys((result["date_from"], result["date_to"])))
    return render_page("draws_page.html", title=f"抽選人数 {period}", card=draws_card(result), result=result)
