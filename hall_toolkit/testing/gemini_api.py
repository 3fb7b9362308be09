"""The stand-in model behind Gemini's `generateContent`, so that the real client can be run against it."""

import base64
import json
from typing import Any

from hall_toolkit.testing.stand_in import Turn, as_object, respond
from hall_toolkit.testing.stand_in_reader import structured_reply
from hall_toolkit.testing.timeline import Timeline

Body = dict[str, Any]
_SIGNATURE = "c2ltdWxhdGVk"
_CHARACTERS_A_TOKEN = 2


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
        value = structured_reply(as_object(_text(contents[-1])), timeline)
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
    tools = {} if tools_are_off else {each["name"]: json.dumps(each, ensure_ascii=False) for each in declared}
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
