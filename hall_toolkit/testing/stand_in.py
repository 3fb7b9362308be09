"""The stand-in model's rules: which tools a question needs, and an answer put together from their results."""

import json
import re
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from hall_toolkit.testing.posts import HALLS, JST
from hall_toolkit.testing.topics import keywords, short_name

Body = dict[str, Any]
Call = tuple[str, Body]
_FETCH, _GROK, _LOOKUP = "fetch_hall_x_posts", "investigate_hall_with_grok", "lookup_x_posts"
_HALL = re.compile(r"([a-z0-9_-]+)（([^）]+)）")
_POSTS_SHOWN = 3


@dataclass
class Turn:
    system: str
    question: str
    tools: dict[str, str]  # each name, and its declaration as JSON
    results: list[Call] = field(default_factory=list)

    def add_result(self, name: str, content: object) -> None:
        result = _as_object(content)
        if "ok" in result:
            result = result["data"] if result["ok"] else {"error": result["error"]["message"]}
        self.results.append((name, result))


def _as_object(content: object) -> Body:
    try:
        parsed = json.loads(content) if isinstance(content, str) else content
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}


def respond(turn: Turn) -> str | list[Call]:
    if "posts" in (evidence := _as_object(turn.question)):
        return _summarise(evidence["posts"])
    if turn.tools and not turn.results and (calls := _first_calls(turn)):
        return calls
    opened = {post["id"] for post in _posts(turn)}
    unopened = [
        source["url"]
        for _, result in turn.results
        for source in result.get("sources", [])
        if source["cited"] and source["post_id"] not in opened
    ]
    if unopened and _LOOKUP in turn.tools and all(name != _LOOKUP for name, _ in turn.results):
        return [(_LOOKUP, {"posts": unopened[:10]})]
    return _answer(turn)


def _first_calls(turn: Turn) -> list[Call]:
    if _FETCH not in turn.tools and _GROK not in turn.tools:
        return [(name, {}) for name in turn.tools if name in turn.question]
    halls = dict(_HALL.findall(turn.tools.get(_FETCH) or turn.tools[_GROK])) or HALLS
    selection = re.search("今回の対象: (.*)", turn.system)
    default = list(dict(_HALL.findall(selection[1]))) if selection else list(halls)
    asked = [slug for slug, name in halls.items() if short_name(name) in turn.question or slug in turn.question.lower()]
    common = {"halls": asked or default, **_period(turn)}
    words = keywords(turn.question, halls.values())
    calls = [
        (_FETCH, {**({"query": " OR ".join(words)} if words else {}), **common}),
        (_GROK, {"question": turn.question[:500], **common}),
    ]
    return [call for call in calls if call[0] in turn.tools]


def _period(turn: Turn) -> Body:
    today = datetime.now(JST).date()
    if article := re.search(r"記事の日付: (\d{4}-\d\d-\d\d)", turn.system):
        today = date.fromisoformat(article[1])
    back = next((days for word, days in (("一昨日", 2), ("昨日", 1)) if word in turn.question), 0)
    last = today - timedelta(days=back)
    first = last - timedelta(days=6 if re.search("最近|今週", turn.question) else 0 if back else 1)
    if written := re.findall(r"\d{4}-\d\d-\d\d", turn.question):
        return {"date_from": written[0], "date_to": written[-1]}
    return {"date_from": first.isoformat(), "date_to": last.isoformat()}


def _posts(turn: Turn) -> list[Body]:
    return list({post["id"]: post for _, result in turn.results for post in result.get("posts", [])}.values())


def _most_telling(posts: list[Body]) -> list[Body]:
    """Those with a count in them first, then the newest."""
    return sorted(posts, key=lambda post: (bool(re.search(r"\d[人台]", post["text"])), post["created_at"]))[::-1]


def _quote(post: Body) -> str:
    at = datetime.fromisoformat(post["created_at"]).astimezone(JST)
    words = " ".join(re.sub(r"https?://\S+", "", post["text"]).split())  # a short link is no source
    return f"- {at.month}/{at.day} {at:%H:%M}「{words}」[@{post['username']}]({post['url']})"


def _answer(turn: Turn) -> str:
    posts, parts = _posts(turn), []
    if posts:
        quotes = [_quote(post) for post in _most_telling(posts)[:_POSTS_SHOWN]]
        parts.append(
            "\n".join(
                [f"X で関連する投稿が{len(posts)}件見つかりました。主なものは次のとおりです（日本時間）。", "", *quotes]
            )
        )
    elif any("posts" in result for _, result in turn.results):
        parts.append(f"「{turn.question}」に当てはまる投稿は見つかりませんでした。")
    for name, result in turn.results:
        if "error" in result:
            parts.append(f"{name} では調べられませんでした。{result['error']}")
        elif "summary" in result:
            cited = re.findall(r"/status/(\d+)", result["summary"])
            if cited and set(cited) <= {post["id"] for post in posts}:
                parts.append(f"Grok の要約（二次情報）が挙げた{len(cited)}件は、いずれも原文で確認しました。")
            else:
                parts.append(f"Grok の要約（二次情報、原文は未確認）: {result['summary']}")
    return "\n\n".join(parts) or f"「{turn.question}」については、調べた結果がありません。"


def _summarise(posts: list[Body]) -> str:
    """For the report: one sentence for each kind of fact that the posts hold."""
    kinds = (
        (r"抽選は(\d+人)", "抽選は{}だったとの投稿があります"),
        (r"並びは(\d+人)", "その前の並びは{}ほどだったと伝えられています"),
        (r"新台(「.+?」が\d+台)", "新台{}入ったとの報告があります"),
        (r"(明日[\d/]+は\d+時開店)", "「{}」と告知されています"),
        (r"(取材と来店)", "{}のうわさもありますが、裏付けはありません"),
    )
    sentences = []
    for pattern, sentence in kinds:
        if found := [(match[1], post) for post in posts if (match := re.search(pattern, post["text"]))]:
            fact, post = max(found, key=lambda each: each[1]["created_at"])
            sentences.append(f"{sentence.format(fact)}（[@{post['username']}]({post['url']})）。")
    return "".join(sentences) or "\n".join(map(_quote, posts[:_POSTS_SHOWN])) or "投稿は見つかりませんでした。"
