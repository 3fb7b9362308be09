"""The stand-in model behind Gemini's `generateContent`, so that the real client can be run against it."""

import json
from typing import Any

from hall_toolkit.testing.stand_in import Turn, respond

Body = dict[str, Any]
_SIGNATURE = "c2ltdWxhdGVk"


def gemini_error(status: int, text: str) -> Body:
    return {"error": {"code": status, "message": text, "status": "SIMULATED"}}


def candidate(parts: list[Body], finish: str = "STOP") -> Body:
    return {
        "candidates": [{"index": 0, "finishReason": finish, "content": {"role": "model", "parts": parts}}],
        "usageMetadata": {"promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0},
    }


def answer_gemini(body: Body) -> tuple[int, Body]:
    contents: list[Body] = body["contents"]
    for content, following in zip(contents, [*contents[1:], {"parts": []}], strict=True):
        if _names(content, "functionCall") != _names(following, "functionResponse"):
            return 400, gemini_error(400, "Function responses must follow their calls, one each and in order.")
        if _names(content, "functionCall") and not any("thoughtSignature" in part for part in content["parts"]):
            return 400, gemini_error(400, "Function call is missing a thought_signature.")
    start = max(i for i, content in enumerate(contents) if content["role"] == "user" and _text(content))
    declared = [each for tool in body.get("tools", []) for each in tool.get("functionDeclarations", [])]
    tools = {each["name"]: json.dumps(each, ensure_ascii=False) for each in declared}
    turn = Turn(_text(body.get("systemInstruction", {})), _text(contents[start]), tools)
    for part in (part for content in contents[start:] for part in content["parts"]):
        if response := part.get("functionResponse"):
            turn.add_result(response["name"], response["response"])
    reply = respond(turn)
    if isinstance(reply, str):
        return 200, candidate([{"text": reply}])
    parts: list[Body] = [{"functionCall": {"name": name, "args": args}} for name, args in reply]
    parts[0]["thoughtSignature"] = _SIGNATURE
    return 200, candidate(parts)


def _names(content: Body, kind: str) -> list[str]:
    return [part[kind]["name"] for part in content["parts"] if kind in part]


def _text(content: Body) -> str:
    return "".join(part.get("text", "") for part in content.get("parts", []))
