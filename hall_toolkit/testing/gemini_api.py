"""Gemini's `generateContent` over the stand-in model, so that the real client can be run against it.

Asked for JSON, as a reading model, it understands no text: it knows only what the simulator planted.
"""

import base64
import json
import re
from collections.abc import Iterator
from datetime import date

from hall_toolkit.testing.invented_days import InventedTimeline
from hall_toolkit.testing.simulated_posts import POST_ID, Body, PlantedFact, SimulatedPost, Timeline, short_name
from hall_toolkit.testing.stand_in import Turn, as_object, respond
from hall_toolkit.testing.truth import GUESTS, VISITORS

_SIGNATURE = "c2ltdWxhdGVk"
_CHARACTERS_A_TOKEN = 2
_VISITOR = re.compile("|".join((*VISITORS, *GUESTS, "[一-龠々ァ-ヶーA-Za-z]{2,12}(?=さん[がのも]?来店)")))
_IS_NO_ASSERTION = re.compile("中止|延期|ない|なかっ|ません|[?？]")


def gemini_error(status: int, text: str) -> Body:
    return {"error": {"code": status, "message": text, "status": "SIMULATED"}}


def candidate(parts: list[Body], finish: str = "STOP", asked: Body | None = None) -> Body:
    read, written = (
        len(json.dumps(each, ensure_ascii=False)) // _CHARACTERS_A_TOKEN if each else 0 for each in (asked, parts)
    )
    return {
        "candidates": [{"index": 0, "finishReason": finish, "content": {"role": "model", "parts": parts}}],
        "usageMetadata": {"promptTokenCount": read, "candidatesTokenCount": written, "totalTokenCount": read + written},
    }


def answer_gemini(body: Body, timeline: Timeline) -> tuple[int, Body]:
    contents: list[Body] = body["contents"]
    for content, following in zip(contents, [*contents[1:], {"parts": []}], strict=True):
        if _names(content, "functionCall") != _names(following, "functionResponse"):
            return 400, gemini_error(400, "Function responses must follow their calls, one each and in order.")
        if _names(content, "functionCall") and not any("thoughtSignature" in part for part in content["parts"]):
            return 400, gemini_error(400, "Function call is missing a thought_signature.")
    if body.get("generationConfig", {}).get("responseMimeType") == "application/json":
        value = structured_reply(_text(contents[-1]), timeline)
        return 200, candidate([{"text": json.dumps(value, ensure_ascii=False)}], asked=body)
    reply = respond(_turn(body))
    if isinstance(reply, str):
        return 200, candidate([{"text": reply}], asked=body)
    parts: list[Body] = [  # with no id, the adapter would invent one, and no two runs would send the same bytes
        {"functionCall": {"id": f"call-{len(contents)}-{i}", "name": name, "args": args}}
        for i, (name, args) in enumerate(reply)
    ]
    parts[0]["thoughtSignature"] = _SIGNATURE
    return 200, candidate(parts, asked=body)


def _turn(body: Body) -> Turn:
    tools_are_off = body.get("toolConfig", {}).get("functionCallingConfig", {}).get("mode") == "NONE"
    declared = [each for tool in body.get("tools", []) for each in tool.get("functionDeclarations", [])]
    tools = {} if tools_are_off else {each["name"]: each for each in declared}
    turn = Turn(_text(body.get("systemInstruction", {})), tools)
    for content in body["contents"]:
        if content.get("role") == "user" and _text(content):
            turn.add_question(_text(content))
        for part in content["parts"]:
            if response := part.get("functionResponse"):
                turn.add_result(response["name"], response["response"])
            if image := part.get("inlineData"):
                turn.image = base64.urlsafe_b64decode(image["data"])
    return turn


def _names(content: Body, kind: str) -> list[str]:
    return [part[kind]["name"] for part in content["parts"] if kind in part]


def _text(content: Body) -> str:
    return "".join(part.get("text", "") for part in content.get("parts", []))


def structured_reply(request: str, timeline: Timeline) -> Body:
    """To a request for a review, or for facts."""
    task = as_object(request)
    if "sentences" in task:
        return {"sentences": [_verdict(each, timeline) for each in task["sentences"]]}
    return {"facts": [fact for each in task.get("posts", ()) for fact in _proposals(each, timeline)]}


def _find(shown_id: str, timeline: Timeline) -> SimulatedPost | None:
    post_id = POST_ID.match(shown_id)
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
