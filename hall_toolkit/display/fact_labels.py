"""Facts in a writer's words. A name and a value are a stranger's text, and whoever shows them escapes them."""

from hall_toolkit.core.dates import jst_label
from hall_toolkit.core.shapes import Fact, FactKind, FactStatus, SearchedHall
from hall_toolkit.display.draw_labels import short_day

_KINDS: dict[FactKind, str] = {
    "visit": "来店・取材",
    "event": "イベント",
    "new_machine": "新台",
    "notice": "お知らせ",
    "result": "結果",
}
_STATUSES: dict[FactStatus, str] = {"announced": "予定", "reported": "報告", "cancelled": "中止"}
_LINKS_SHOWN = 3
NONE_FOUND = "読んだ投稿には、この期間の予定や結果は見つかりませんでした。"


def kind(fact: Fact) -> str:
    return _KINDS[fact["kind"]]


def status(fact: Fact) -> str:
    return _STATUSES[fact["status"]]


def words(fact: Fact) -> str:
    name, value = fact["name"] or "", fact["value"] or ""
    return (value if name in value else f"{name} {value}".strip()) or "（内容は出典を参照）"


def days(fact: Fact) -> str:
    return "〜".join(short_day(day) for day in (fact["date"], fact["until"]) if day)


def notes(fact: Fact) -> list[str]:
    applies = {"公式": fact["official"], "画像の読み取り": fact["secondhand"], "編集部確認": not fact["sources"]}
    return [note for note, holds in applies.items() if holds]


def links(fact: Fact) -> list[tuple[str, str]]:
    """Labels and URLs, the best source first."""
    urls = [source["url"] for source in fact["sources"][:_LINKS_SHOWN]]
    return [("出典" if len(urls) == 1 else f"出典{number}", url) for number, url in enumerate(urls, 1)]


def coverage(searched: list[SearchedHall]) -> str:
    """The posting times that were read for every one of the halls."""
    starts, ends = [row["from"] or "" for row in searched], [row["to"] or "" for row in searched]
    if not (starts and all(starts) and max(starts) < min(ends)):
        return "すべての検索を読み終えた期間は、まだありません。"
    return f"読んだ投稿: {jst_label(max(starts))} 〜 {jst_label(min(ends))}（日本時間）"
