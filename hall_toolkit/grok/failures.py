"""What xAI's error replies mean. Its statuses are ambiguous, so the text decides."""

import re

from hall_toolkit.core import errors
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import text_at
from hall_toolkit.runtime.http import Reply

_CREDITS = re.compile(r"credit|spending[ _-]limit", re.IGNORECASE)
_BAD_KEY = re.compile(r"api[ _-]?key", re.IGNORECASE)
_UNKNOWN_MODEL = re.compile(r"model.{0,80}(?:not found|does not exist)|unknown model", re.IGNORECASE)


def explain(reply: Reply, body: object) -> ToolError:
    status = reply.status
    detail = text_at(body, "error") or text_at(body, "error", "message") or reply.text
    if status == 402 or (status in (403, 429) and (_CREDITS.search(detail) or _CREDITS.search(reply.text))):
        return errors.credits_depleted("grok")
    if status == 429:
        return errors.rate_limited("grok")
    if status < 300:
        cause = "xAI 側でエラーが起きました。少し待ってから試してください。"
        return errors.failed("grok", cause, detail=detail, retryable=True)
    if status < 500 and _UNKNOWN_MODEL.search(detail):
        return errors.failed("grok", "モデルが見つかりません。HALL_GROK_MODEL を確認してください。", detail=detail)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(detail)):
        return errors.failed(
            "grok", "API キーが無効か、権限がありません。XAI_API_KEY を確認してください。", detail=detail
        )
    if status == 404:
        cause = "モデルか接続先が見つかりません（HTTP 404）。HALL_GROK_MODEL と HALL_GROK_BASE_URL を確認してください。"
        return errors.failed("grok", cause, detail=detail)
    return errors.bad_status("grok", status, detail)
