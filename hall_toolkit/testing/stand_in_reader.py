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
        return {"sentences": [verdict for each in task["sentences"] for verdict in _objections(each, timeline)]}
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


def _objections(sentence: Body, timeline: Timeline) -> Iterator[Body]:
    """Only to a visit that is known not to happen. Any other sentence is left out, and so is unchecked."""
    text = sentence["text"]
    if _IS_NO_ASSERTION.search(text) or (visits := _known_visits(sentence, timeline)) is None:
        return
    for name in _VISITOR.findall(text):
        statuses = {fact.status for fact in visits if fact.name and (fact.name in name or name in fact.name)}
        if not statuses or ("cancelled" in statuses and "reported" not in statuses):
            reason = "この来店は中止になっています。" if statuses else "その日にその店舗へ来る人とは、名前が違います。"
            yield {"n": sentence["n"], "source": "", "quote": "", "verdict": "contradicted", "reason": reason}
            return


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
