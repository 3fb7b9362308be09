"""xAI's Responses API with `x_search`. Its "summary" quotes the newest posts that match."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import islice

from hall_toolkit.testing.simulated_posts import JST, Body, SimulatedPost, Timeline, short_name

_CITED, _SEEN, _READ = 3, 2, 400
_TOPICS = (
    ("抽選", "並び"),
    ("新台", "入替"),
    ("取材", "来店"),
    ("結果", "差枚"),
    ("評判", "雰囲気"),
    ("設定", "出玉"),
    ("開店", "告知"),
)
_FILLER = re.compile(
    "一?昨[日夜晩]|今日|本日|明日|前日|当日|今朝|最近|今週|様子|投稿|情報|話題|店舗|各店|状況|秋葉原|アキバ|ホール"
    "|[0-9０-９]+(?:日前|[年月日])"
)


def keywords(question: str, hall_names: Iterable[str]) -> list[str]:
    """What a question is about, for the stand-in model too. Empty for one about the halls in general."""
    known = [word for topic in _TOPICS if any(word in question for word in topic) for word in topic]
    for name in hall_names:
        question = question.replace(name, " ").replace(short_name(name), " ")
    return known or re.findall("[ァ-ヶー]{3,}|[一-龠]{2,}", _FILLER.sub(" ", question))[:5]


def refusal(text: str, code: str = "invalid-argument") -> Body:
    return {"code": code, "error": text}


def answer_grok(path: str, body: Body, timeline: Timeline, hall_names: Iterable[str]) -> tuple[int, Body]:
    model = path.removeprefix("/v1/models/") if path.startswith("/v1/models/") else body.get("model", "")
    if not model.startswith("grok-"):
        return 400 if body else 404, refusal(f"Model not found: {model}")
    if path != "/v1/responses":
        return 200, {"id": model, "object": "model"}
    search = next((tool for tool in body.get("tools", []) if tool.get("type") == "x_search"), None)
    handles = search.get("allowed_x_handles") if search else None
    if handles is not None and not (0 < len(handles) <= 10 and all(re.fullmatch(r"\w+", each) for each in handles)):
        return 400, refusal("allowed_x_handles must hold 1 to 10 handles, without @")
    prompt = body["input"][-1]["content"]
    found = _search(search, prompt, timeline, list(hall_names)) if search else []
    return 200, _reply(model, found, did_search=search is not None)


def _search(search: Body, prompt: str, timeline: Timeline, hall_names: list[str]) -> list[SimulatedPost]:
    handles = [each.lower() for each in search.get("allowed_x_handles", [])]
    halls = [name for name in hall_names if name in prompt]
    words = keywords(prompt.rpartition("質問:")[2], hall_names)
    # The range is in UTC and leaves out its last day. Like a good Grok, this one also heeds a JST window in the prompt.
    first, stop = (_day(search.get(name)) for name in ("from_date", "to_date"))
    window = [datetime.fromisoformat(f"{each}+09:00") for each in re.findall(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", prompt)]
    found = (
        post
        for post in timeline.between(first, stop)
        if not post.is_repost
        and (len(window) < 2 or window[0] <= post.created_at.replace(microsecond=0) <= window[1])
        and (not handles or post.username.lower() in handles)
        and (not halls or any(name in post.text + post.display_name for name in halls))
        and (not words or any(word in post.text for word in words))
    )
    return sorted(islice(found, _READ), key=lambda post: not re.search(r"\d[人名台]", post.text))


def _day(written: object) -> datetime | None:
    """xAI silently ignores a date in any other format."""
    is_date = re.fullmatch(r"\d{4}-\d\d-\d\d", str(written))
    return datetime.fromisoformat(str(written)).replace(tzinfo=UTC) if is_date else None


def _reply(model: str, found: list[SimulatedPost], *, did_search: bool) -> Body:
    cited, seen = found[:_CITED], found[_CITED : _CITED + _SEEN]
    lines = [f"- {_told(post)}[[{number}]]({post.url})" for number, post in enumerate(cited, 1)]
    heading = f"関連する投稿が{len(found)}件見つかりました。" if found else "該当する投稿は見つかりませんでした。"
    text = "\n".join([heading, *lines])
    urls = [*(post.url for post in cited), *(f"https://x.com/i/status/{post.id}" for post in cited + seen)]
    part = {"type": "output_text", "text": text, "annotations": [{"type": "url_citation", "url": url} for url in urls]}
    output: list[Body] = [{"type": "reasoning", "summary": []}]
    usage: Body = {"cost_in_usd_ticks": (60 + 5 * len(cited + seen)) * 10**7}
    if did_search:
        output.append({"type": "custom_tool_call", "name": "x_keyword_search", "input": "{}"})
        usage["server_side_tool_usage_details"] = {"x_search_calls": 1}
    output.append({"type": "message", "role": "assistant", "content": [part]})
    return {"model": model, "status": "completed", "error": None, "output": output, "usage": usage}


def _told(post: SimulatedPost) -> str:
    at, words = post.created_at.astimezone(JST), post.text.replace("\n", " ")
    return f"{at.month}/{at.day} {at:%H:%M}、@{post.username} が「{words}」と投稿しています。"
