"""The stand-in as a reading model. It understands no text: it knows only what the simulator planted."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from hall_toolkit.testing.simulated_posts import PlantedFact, SimulatedPost, short_name
from hall_toolkit.testing.timeline import InventedTimeline, Timeline
from hall_toolkit.testing.truth import GUESTS, VISITORS

Body = dict[str, Any]
_POST_ID = re.compile("[0-9]{1,19}")
_VISITOR = re.compile("|".join((*VISITORS, *GUESTS, "[一-龠々ァ-ヶーA-Za-z]{2,12}(?=さん[がのも]?来店)")))
_IS_NO_ASSERTION = re.compile("中止|延期|ない|なかっ|ません|[?？]")


def structured_reply(task: Body, timeline: Timeline) -> Body:
    """To a request for a review, or for facts."""
    if "sentences" in task:
        return {"sentences": [_verdict(each, timeline) for each in task["sentences"]]}
    return {"facts": [fact for each in task.get("posts", ()) for fact in _proposals(each, timeline)]}


def _find(shown_id: str, timeline: Timeline) -> SimulatedPost | None:
    post_id = _POST_ID.match(shown_id)
    return timeline.find(post_id[0]) if post_id else None


def _proposals(shown: Body, timeline: Timeline) -> Iterator[Body]:
    post = _find(shown["id"], timeline)
    for fact in post.facts if post else ():
        if fact.is_in_photo == ("-" in shown["id"]):
            yield {
                "post": shown["id"],
                "quote": fact.quote or shown["text"],
                "kind": fact.kind,
                "status": fact.status,
                "hall": fact.hall,
                "date": fact.date_words,
                "name": fact.name or "",
                "value": fact.value or "",
            }


def _verdict(sentence: Body, timeline: Timeline) -> Body:
    """Objects only to a visit that is known not to happen. The rest get no quotation, and so are unchecked."""
    text, reply = sentence["text"], {"n": sentence["n"], "source": "", "quote": ""}
    visits = None if _IS_NO_ASSERTION.search(text) else _known_visits(sentence, timeline)
    for name in () if visits is None else _VISITOR.findall(text):
        statuses = {fact.status for fact in visits or () if fact.name and (fact.name in name or name in fact.name)}
        if not statuses or ("cancelled" in statuses and "reported" not in statuses):
            reason = "この来店は中止になっています。" if statuses else "その日にその店舗へ来る人とは、名前が違います。"
            return reply | {"verdict": "contradicted", "reason": reason}
    return reply | {"verdict": "supported", "reason": ""}


def _known_visits(sentence: Body, timeline: Timeline) -> list[PlantedFact] | None:
    """Those of the posts that it links to, and of the halls and days that it means. None if nothing is known."""
    posts = filter(None, (_find(each, timeline) for each in sentence.get("links", ())))
    linked = [fact for post in posts for fact in post.facts if fact.kind == "visit"]
    if not isinstance(timeline, InventedTimeline):
        return linked or None
    words = " ".join([sentence["text"], *sentence.get("headings", ()), *sentence.get("columns", ())])
    halls = [slug for slug, name in timeline.halls.items() if short_name(name) in words] or [f.hall for f in linked]
    days = {*map(date.fromisoformat, sentence.get("days", ())), *(fact.date for fact in linked)}
    truths = [timeline.truth(hall, day) for hall in halls for day in days]
    return [fact for truth in truths for fact in truth.facts if fact.kind == "visit"] if truths else None
