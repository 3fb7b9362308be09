"""What the stand-in model writes. It only repeats its evidence, with the link beside it."""

import re
from collections.abc import Iterator
from datetime import date, datetime

from hall_toolkit.testing.posts import JST
from hall_toolkit.testing.turn import Body, Turn

_POSTS_SHOWN = 3
_HEDGED = {"exact": "{:,}人", "about": "約{:,}人", "at_least": "{:,}人以上"}
_NEWS = ("取材|(?<!ご)来店", "新台")


def answer(turn: Turn) -> str:
    rows = sorted(turn.gathered("days"), key=lambda row: not row["sources"])
    parts = [
        "\n".join(f"- {_draw(row)}" for row in rows),
        _found(turn),
        "\n".join(f"- {_reading(image)}" for image in turn.gathered("images")),
        *_remarks(turn),
    ]
    return "\n\n".join(filter(None, parts)) or "この質問については、調べた結果がありません。"


def summary(evidence: Body) -> str:
    """For the report: the count, the notice, and one post for each kind of news."""
    posts, row = _most_telling(evidence["posts"]), evidence.get("draw_count")
    counts = [_draw(row)] if row and row["sources"] else []
    notices = [_reading(image) for image in evidence.get("images", []) if image["text"]][:1]
    subjects = _NEWS if counts else (r"抽選.{0,3}\d+[人名]", *_NEWS)
    news = [next((post for post in posts if re.search(words, post["text"])), None) for words in subjects]
    quotes = dict.fromkeys(_quote(post) for post in news if post)
    return "".join([*counts, *notices, *quotes] or map(_quote, posts[:1])) or "投稿は見つかりませんでした。"


def _draw(row: Body) -> str:
    day = date.fromisoformat(row["date"])
    subject = f"{day.month}/{day.day} の{row['hall_name']}の抽選"
    if row["count"] is not None:
        links = "、".join([f"[投稿]({each['url']})" for each in row["sources"] if each["count"] == row["count"]][:3])
        alone = "が、ほかの投稿の裏付けはありません" if row["status"] == "single" else ""
        return f"{subject}は{_people(row)}と投稿されています{alone}（{links}）。"
    if row["status"] == "disputed":
        sides = {each["count"]: f"{_people(each)}（[投稿]({each['url']})）" for each in row["sources"]}
        return f"{subject}は、{'と'.join(sides.values())}で投稿が食い違っています。"
    outcome = "見つかりませんでした" if row["status"] == "not_found" else "確認できていません"
    cause = "".join((row["note"] or "").partition("。")[:2])  # the rest is advice on calling again
    return f"{subject}の人数は{outcome}。{cause}"


def _people(counted: Body) -> str:
    return _HEDGED[counted["qualifier"]].format(counted["count"])


def _found(turn: Turn) -> str:
    if posts := turn.posts():
        quotes = "\n".join(f"- {_when(post)} {_quote(post)}" for post in _most_telling(posts)[:_POSTS_SHOWN])
        return f"X で関連する投稿が{len(posts)}件見つかりました。主なものは次のとおりです（日本時間）。\n\n{quotes}"
    return "当てはまる投稿は見つかりませんでした。" if any("posts" in result for _, result in turn.results) else ""


def _most_telling(posts: list[Body]) -> list[Body]:
    """Those with a count in them first, then the newest. One with a link, or since edited, comes last."""

    def rank(post: Body) -> tuple[bool, bool, str]:
        is_plain = not (post.get("superseded_by") or "://" in post["text"])
        return is_plain, bool(re.search(r"\d[人名台]", post["text"])), post["created_at"]

    return sorted(posts, key=rank, reverse=True)


def _when(post: Body) -> str:
    at = datetime.fromisoformat(post["created_at"]).astimezone(JST)
    return f"{at.month}/{at.day} {at:%H:%M}"


def _quote(post: Body) -> str:
    words = " ".join(re.sub(r"https?://\S+", "…", post["text"]).split())  # a short link is no source
    author = f"@{post['username']}" if post["username"] else "投稿"
    return f"「{words}」と投稿されています（[{author}]({post['url']})）。"


def _reading(image: Body) -> str:
    if not image["text"]:
        return f"[画像]({image['post_url']})は読み取れませんでした。{image['note'] or ''}"
    lines = "、".join(filter(None, map(str.strip, image["text"].splitlines())))
    return f"画像の読み取り（二次情報）では、{lines}とあります（[投稿]({image['post_url']})）。"


def _remarks(turn: Turn) -> Iterator[str]:
    opened = {post["id"] for post in turn.posts()}
    for name, result in turn.results:
        if "error" in result:
            yield f"{name} では調べられませんでした。{result['error']}"
        elif "summary" in result:
            cited = re.findall(r"/status/(\d+)", result["summary"])
            if cited and set(cited) <= opened:
                yield f"Grok の要約（二次情報）が挙げた{len(cited)}件は、いずれも原文で確認しました。"
            else:
                yield f"Grok の要約（二次情報、原文は未確認）: {result['summary']}"
