"""The stand-in model's rules: what a question means, which tools it needs next, and its answer. Keywords only."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from hall_toolkit.testing.grok_api import keywords
from hall_toolkit.testing.simulated_posts import HALLS, JST, WEEKDAYS, Body, short_name, words_in

Call = tuple[str, Body]
FETCH, GROK, LOOKUP = "fetch_hall_x_posts", "investigate_hall_with_grok", "lookup_x_posts"
DRAWS, IMAGES, FACTS = "get_hall_draw_counts", "read_post_images", "get_hall_facts"
_DAY = timedelta(days=1)


@dataclass
class Turn:
    system: str
    tools: dict[str, Body]  # each name on offer, and its declaration
    questions: list[str] = field(default_factory=list)  # the thread's, oldest first
    results: list[Call] = field(default_factory=list)  # since the last question
    image: bytes | None = None

    @property
    def question(self) -> str:
        return self.questions[-1] if self.questions else ""

    def add_question(self, text: str) -> None:
        if self.questions and not self.tools and (self.results or as_object(self.question)):
            return  # with tools off, this asks for the same answer again, mended
        self.questions.append(text)
        self.results.clear()

    def add_result(self, name: str, content: object) -> None:
        result = as_object(content)
        if "ok" in result:
            result = result["data"] if result["ok"] else {"error": result["error"]["message"]}
        self.results.append((name, result))

    def has_called(self, tool: str) -> bool:
        return any(name == tool for name, _ in self.results)

    def gathered(self, key: str) -> list[Body]:
        return [item for _, result in self.results for item in result.get(key) or ()]

    def posts(self) -> dict[str, Body]:
        return {post["id"]: post for post in self.gathered("posts")}


def as_object(content: object) -> Body:
    try:
        parsed = json.loads(content) if isinstance(content, str) else content
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}


_HALL = re.compile(r"([a-z0-9_-]+)（([^）]+)）")
_POST_URL = re.compile(r"https://(?:x|twitter)\.com/[A-Za-z0-9_]+/status/[0-9]+")
_DATE = re.compile(r"(?<![0-9])(?:([0-9]{4})[-/年])?([0-9]{1,2})[-/月]([0-9]{1,2})(?![0-9])")
_DAYS_AGO = {"一昨日|おととい": 2, "昨日|昨夜|昨晩|前日": 1, "今日|本日|今朝|当日": 0}
_DAYS_AGO |= {"明後日|あさって": -2, "明日|あした": -1}
_KINDS = {
    "visit": "来店|取材|収録|誰",
    "event": "周年|イベント",
    "new_machine": "新台|入替",
    "notice": "休業|店休",
    "result": "結果|差枚|全台|末尾",
}
_WAS_IT_UNUSUAL = re.compile("多かった[?のか]|少なかった|多い[?の方]|多め|少なめ|いつも|ふだん|普段|平常|珍し")


class Intent:
    """What the turn's question is about."""

    def __init__(self, turn: Turn) -> None:
        declared = json.dumps(turn.tools.get(FETCH) or turn.tools.get(GROK), ensure_ascii=False)
        halls = dict(_HALL.findall(declared)) or HALLS
        selection = re.search("今回の対象: (.*)", turn.system)
        selected = list(dict(_HALL.findall(selection[1]))) if selection else list(halls)
        article = re.search(r"記事の日付: (\d{4}-\d\d-\d\d)", turn.system)
        self.today = today = date.fromisoformat(article[1]) if article else datetime.now(JST).date()

        # A follow-up takes whatever it leaves out from the questions before it.
        texts = [unicodedata.normalize("NFKC", _POST_URL.sub(" ", each)) for each in reversed(turn.questions)]
        subject = next((text for text in texts if keywords(text, halls.values())), texts[0])
        if subject is texts[0]:
            texts = texts[:1]
        self.halls = next(filter(None, (_halls_in(text, halls) for text in texts)), selected)
        days = next(filter(None, (_days_in(text, today) for text in texts)), None)
        self.names_days = bool(days or article)
        self.first, self.last = days or (today, today)
        self.query = " OR ".join(keywords(subject, halls.values()))

        self.kinds = [kind for kind, words in _KINDS.items() if re.search(words, subject)]
        self.is_about_a_notice = bool(re.search("告知|案内|画像|写真", subject))
        self.is_about_a_count = bool(re.search("抽選|並び|人数|何人", subject)) and not self.is_about_a_notice
        self.is_about_facts = bool(self.kinds or "予定" in subject) and not self.is_about_a_count
        compares_halls = re.search("どちら|どの店", subject)
        self.asks_if_unusual = bool(_WAS_IT_UNUSUAL.search(subject)) and not self.kinds and not compares_halls


def _halls_in(text: str, halls: dict[str, str]) -> list[str]:
    return [slug for slug, name in halls.items() if short_name(name) in text or slug in text.lower()]


def _days_in(text: str, today: date) -> tuple[date, date] | None:
    days = [today - timedelta(days=int(ago)) for ago in re.findall("([0-9]{1,3})日前", text)]
    for year, month, day in _DATE.findall(text):
        with suppress(ValueError):
            written = date(int(year or today.year), int(month), int(day))
            years = [written.year] if year else range(today.year - 1, today.year + 2)
            dates = [written.replace(year=each) for each in years]
            days.append(max([each for each in dates if (each - today).days <= 31], default=written))
    for words, ago in _DAYS_AGO.items():
        text, found = re.subn(words, " ", text)
        days += [today - timedelta(days=ago)] * found
    if not days and (named := _days_of_a_week(text, today)):
        return named
    if ahead := re.search("(?:これから|今後|この先)の?([1-8])週間", text):
        return today, today + timedelta(weeks=int(ahead[1]))
    if len(days) < 2 and re.search("最近|今週|週間|推移", text):
        last = max(days, default=today)
        days = [last - timedelta(days=6), last]
    return (min(days), max(days)) if days else None


def _days_of_a_week(text: str, today: date) -> tuple[date, date] | None:
    """来週, 土曜, or the rest of 今週 in a question about plans."""
    is_past = bool(re.search("結果|差枚|全台|抽選|並び|た[?の]", text))
    weeks = ("来週" in text) - ("先週" in text)
    monday = today + timedelta(weeks=weeks, days=-today.weekday())
    if weekday := re.search(f"([{WEEKDAYS}])曜", text):
        day = monday + timedelta(days=WEEKDAYS.index(weekday[1]))
        if "週" not in text and is_past and day > today:
            day -= timedelta(weeks=1)
        elif "週" not in text and not is_past and day < today:
            day += timedelta(weeks=1)
        return day, day
    sunday = monday + timedelta(days=6)
    if "週末" in text and not is_past:
        return sunday - _DAY, sunday
    if weeks:
        return monday, sunday
    return (today, sunday) if "今週" in text and not is_past else None


_POSTS_SHOWN = 3
_IN_A_PHOTO = "画像の読み取り（二次情報）では、"
_HEDGED = {"exact": "{:,}人", "about": "約{:,}人", "at_least": "{:,}人以上"}
_NEWS = ("取材|(?<!ご)来店", "新台")


def answer(turn: Turn) -> str:
    rows = sorted(turn.gathered("days"), key=lambda row: not row["sources"])
    lines = map(_draw, rows)
    if rows and (question := Intent(turn)).asks_if_unusual:
        latest = max((row["date"] for row in rows if row["count"]), default=str(question.today))
        first, last = (str(question.first), str(date.max)) if question.names_days else (latest, latest)
        lines = map(_compared, [row for row in rows if first <= row["date"] <= last])
    parts = [
        "\n".join(f"- {line}" for line in lines),
        _facts_found(turn),
        _found(turn),
        "\n".join(f"- {_reading(image)}" for image in turn.gathered("images")),
        *_remarks(turn),
    ]
    return "\n\n".join(filter(None, parts)) or "この質問については、調べた結果がありません。"


def summary(evidence: Body) -> str:
    """For the report: the count, the notice, and the day's news."""
    posts, row = _most_telling(evidence["posts"]), evidence.get("draw_count")
    counts = [_draw(row)] if row and row["sources"] else []
    notices = [_reading(image) for image in evidence.get("images", []) if image["text"]][:1]
    facts = [_fact(fact) for fact in evidence.get("facts", ()) if not fact["secondhand"]]
    # Where there are facts they tell the news, since a post may be about another day.
    subjects = (*(() if counts else [r"抽選.{0,3}\d+[人名]"]), *(() if "facts" in evidence else _NEWS))
    news = [next((post for post in posts if re.search(words, post["text"])), None) for words in subjects]
    quotes = dict.fromkeys(_quote(post) for post in news if post)
    return "".join([*counts, *notices, *facts, *quotes] or map(_quote, posts[:1])) or "投稿は見つかりませんでした。"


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


def _compared(row: Body) -> str:
    if row["count"] is None:
        return _draw(row)
    if not (usual := row.get("usual")):
        return f"{_draw(row)}同じ種類の日の記録が足りないため、ふだんとは比べられません。"
    ratio = row["count"] / max(1, usual["median"])
    verdict = "多め" if ratio > 1.25 else "少なめ" if ratio < 0.8 else "同じ程度"
    median = f"{usual['median']:,.1f}".removesuffix(".0")
    usually = f"{row['hall_name']}の{row['day_type']}の中央値は{median}人です。"
    return f"{_draw(row)}{usually}この日は、ふだんと比べて{verdict}でした。"


_TOLD = {
    "announced": "予定されていると投稿されています",
    "reported": "あったと投稿されています",
    "cancelled": "中止になったと投稿されています",
}


def _facts_found(turn: Turn) -> str:
    if not any("facts" in result for _, result in turn.results):
        return ""
    lines = "\n".join(f"- {_fact(fact)}" for fact in turn.gathered("facts"))
    if not all(row["complete"] for row in turn.gathered("searched")):
        return f"{lines}\n\nまだ読めていない投稿があるため、ほかにもあるかもしれません。".lstrip()
    return lines or "読んだ投稿には見つかりませんでした。予定や出来事がないとは限りません。"


def _fact(fact: Body) -> str:
    day, words = date.fromisoformat(fact["date"]), " ".join(filter(None, (fact["name"], fact["value"])))
    subject = f"{day.month}/{day.day}（{WEEKDAYS[day.weekday()]}）の{fact['hall_name']}は、"
    if fact["kind"] == "visit":
        told = f"{words}の来店・取材が{_TOLD[fact['status']]}"
    else:
        before = "新台の" if fact["kind"] == "new_machine" else ""
        after = "は中止" if fact["status"] == "cancelled" else ""
        told = f"{before}{words}{after}と投稿されています"
    source = f"[投稿]({fact['sources'][0]['url']})" if fact["sources"] else "編集部確認"
    return f"{_IN_A_PHOTO if fact['secondhand'] else ''}{subject}{told}（{source}）。"


def _people(counted: Body) -> str:
    return _HEDGED[counted["qualifier"]].format(counted["count"])


def _found(turn: Turn) -> str:
    if posts := list(turn.posts().values()):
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
    return f"{_IN_A_PHOTO}{lines}とあります（[投稿]({image['post_url']})）。"


def _remarks(turn: Turn) -> Iterator[str]:
    for name, result in turn.results:
        if "error" in result:
            yield f"{name} では調べられませんでした。{result['error']}"
        elif "summary" in result:
            cited = re.findall(r"/status/(\d+)", result["summary"])
            if cited and set(cited) <= set(turn.posts()):
                yield f"Grok の要約（二次情報）が挙げた{len(cited)}件は、いずれも原文で確認しました。"
            else:
                yield f"Grok の要約（二次情報、原文は未確認）: {result['summary']}"


def respond(turn: Turn) -> str | list[Call]:
    if turn.image is not None:
        return words_in(turn.image) or "（文字は読み取れませんでした）"
    if "posts" in (evidence := as_object(turn.question)):
        return summary(evidence)
    return [call for call in _next_calls(turn) if call[0] in turn.tools] or answer(turn)


def _next_calls(turn: Turn) -> list[Call]:
    if FETCH not in turn.tools and GROK not in turn.tools:
        return [] if turn.results else [(name, {}) for name in turn.tools if name in turn.question]
    question, urls = Intent(turn), _POST_URL.findall(turn.question)
    reads_images = question.is_about_a_notice and IMAGES in turn.tools
    if urls and LOOKUP in turn.tools:
        opening = (IMAGES, {"posts": urls[:3]}) if reads_images else (LOOKUP, {"posts": urls[:10]})
        return [] if turn.results else [opening]
    if question.asks_if_unusual and DRAWS in turn.tools:  # with the days before, as the demo's history starts empty
        return [] if turn.results else [(DRAWS, _scope(question.halls, question.first - 6 * _DAY, question.last))]
    if question.is_about_a_count and DRAWS in turn.tools:
        return _for_a_count(turn, question)
    if question.is_about_facts and not reads_images and FACTS in turn.tools:
        return [] if turn.results else [_for_facts(question)]
    return _for_a_notice(turn, question) if reads_images else _for_anything_else(turn, question)


def _for_a_count(turn: Turn, question: Intent) -> list[Call]:
    if not turn.results:
        return [(DRAWS, _scope(question.halls, question.first, question.last))]
    if question.names_days:
        return []
    rows = turn.gathered("days")
    waiting = [row["hall"] for row in rows if row["count"] is None and row["status"] != "disputed"]
    if waiting and len(turn.results) == 1:  # perhaps not drawn yet: the latest is yesterday's
        return [(DRAWS, _scope(waiting, question.today - _DAY, question.today - _DAY))]
    if rows and not any(row["sources"] for row in rows) and not turn.has_called(FETCH):
        return [_search(question, question.query)]
    return []


def _for_facts(question: Intent) -> Call:
    first, last, kinds = question.first, question.last, question.kinds
    if not question.names_days:
        first, last = (first - _DAY, last) if kinds == ["result"] else (first, last + 7 * _DAY)
    return FACTS, _scope(question.halls, first, last) | ({"kinds": kinds} if kinds else {})


def _for_a_notice(turn: Turn, question: Intent) -> list[Call]:
    if not turn.results:
        return [_search(question, "has:images")]
    notices = [post["url"] for post in turn.posts().values() if post.get("official") and post.get("media")]
    return [(IMAGES, {"posts": notices[:3]})] if notices and not turn.has_called(IMAGES) else []


def _for_anything_else(turn: Turn, question: Intent) -> list[Call]:
    if not turn.results:
        return [_search(question, question.query), (GROK, {"question": turn.question[:500], **_posted(question)})]
    opened = turn.posts()
    unopened = [each["url"] for each in turn.gathered("sources") if each["cited"] and each["post_id"] not in opened]
    return [(LOOKUP, {"posts": unopened[:10]})] if unopened and not turn.has_called(LOOKUP) else []


def _search(question: Intent, query: str) -> Call:
    return FETCH, ({"query": query} if query else {}) | _posted(question)


def _posted(question: Intent) -> Body:
    """Today takes in the day before, when its notices were posted."""
    return _scope(question.halls, min(question.first, question.today - _DAY), question.last)


def _scope(halls: list[str], first: date, last: date) -> Body:
    return {"halls": halls, "date_from": first.isoformat(), "date_to": last.isoformat()}
