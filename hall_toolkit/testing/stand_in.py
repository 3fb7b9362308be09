"""The stand-in model's rules: which tools a question needs next, or else its answer."""

from datetime import date, timedelta

from hall_toolkit.testing.answers import answer, summary
from hall_toolkit.testing.photos import words_in
from hall_toolkit.testing.question import Question, read_question
from hall_toolkit.testing.turn import DRAWS, FETCH, GROK, IMAGES, LOOKUP, Body, Call, Turn, as_object

_DAY = timedelta(days=1)


def respond(turn: Turn) -> str | list[Call]:
    if turn.image is not None:
        return words_in(turn.image) or "（文字は読み取れませんでした）"
    if "posts" in (evidence := as_object(turn.question)):
        return summary(evidence)
    return [call for call in _next_calls(turn) if call[0] in turn.tools] or answer(turn)


def _next_calls(turn: Turn) -> list[Call]:
    if FETCH not in turn.tools and GROK not in turn.tools:
        return [] if turn.results else [(name, {}) for name in turn.tools if name in turn.question]
    question = read_question(turn)
    reads_images = question.is_about_a_notice and IMAGES in turn.tools
    if question.post_urls and LOOKUP in turn.tools:
        opening = (IMAGES, {"posts": question.post_urls[:3]}) if reads_images else _lookup(question.post_urls)
        return [] if turn.results else [opening]
    if question.is_about_a_count and DRAWS in turn.tools:
        return _for_a_count(turn, question)
    return _for_a_notice(turn, question) if reads_images else _for_anything_else(turn, question)


def _for_a_count(turn: Turn, question: Question) -> list[Call]:
    if not turn.results:
        return [(DRAWS, {"halls": question.halls, **_period(*(question.days or (question.today,) * 2))})]
    rows = turn.gathered("days")
    waiting = [row["hall"] for row in rows if row["count"] is None and row["status"] != "disputed"]
    if waiting and not question.days and len(turn.results) == 1:  # perhaps not drawn yet: the latest is yesterday's
        return [(DRAWS, {"halls": waiting, **_period(question.today - _DAY, question.today - _DAY)})]
    if rows and not any(row["sources"] for row in rows) and not question.days and not turn.times_called(FETCH):
        return [_search(question, " OR ".join(question.words))]
    return []


def _for_a_notice(turn: Turn, question: Question) -> list[Call]:
    if not turn.results:
        return [_search(question, "has:images")]
    notices = [post["url"] for post in turn.posts() if post.get("official") and post.get("media")]
    return [(IMAGES, {"posts": notices[:3]})] if notices and not turn.times_called(IMAGES) else []


def _for_anything_else(turn: Turn, question: Question) -> list[Call]:
    if not turn.results:
        asked = {"question": turn.question[:500], **_scope(question)}
        return [_search(question, " OR ".join(question.words)), (GROK, asked)]
    opened = {post["id"] for post in turn.posts()}
    unopened = [each["url"] for each in turn.gathered("sources") if each["cited"] and each["post_id"] not in opened]
    return [_lookup(unopened)] if unopened and not turn.times_called(LOOKUP) else []


def _lookup(urls: list[str]) -> Call:
    return LOOKUP, {"posts": urls[:10]}


def _search(question: Question, query: str) -> Call:
    return FETCH, {**({"query": query} if query else {}), **_scope(question)}


def _scope(question: Question) -> Body:
    """Today takes in the day before, when its notices were posted."""
    first, last = question.days or (question.today, question.today)
    return {"halls": question.halls, **_period(min(first, question.today - _DAY), last)}


def _period(first: date, last: date) -> Body:
    return {"date_from": first.isoformat(), "date_to": last.isoformat()}
