"""What X's error replies mean."""

from hall_toolkit.core import errors
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.results import Json, list_at, text_at
from hall_toolkit.runtime.http import Reply

_BILLING_STOPS = {"credits-depleted", "spend-cap-reached", "credits"}
_USER_PROBLEMS = {
    "resource-not-found": "が見つかりません。つづりを確認してください。",
    "resource-unavailable": "は凍結されているか、利用できない状態です。",
    "not-authorized-for-resource": "は非公開のため、投稿を取得できません。",
}


def problem_kind(problem: object) -> str:
    return text_at(problem, "type").rpartition("/")[2]  # the host before it varies


def is_gone(problem: object) -> bool:
    return problem_kind(problem) in _USER_PROBLEMS  # a post goes missing in the same ways as a user


def body_of(reply: Reply) -> Json:
    """The body of a successful reply. Raises ToolError for any other."""
    body = reply.json()
    if not 200 <= reply.status < 300:
        raise _explain(reply, body)
    if not isinstance(body, dict):
        raise errors.unreadable_reply("x")
    return body


def no_data(body: Json, username: str | None = None) -> ToolError:
    """X answers 200 for a user who is missing, suspended or protected."""
    for problem in list_at(body, "errors"):
        if username and (cause := _USER_PROBLEMS.get(problem_kind(problem))):
            if "suspended" in text_at(problem, "detail"):
                cause = _USER_PROBLEMS["resource-unavailable"]
            return errors.failed("x", f"ユーザー @{username} {cause}")
    if detail := _detail(body):
        return errors.failed("x", "X がエラーを返しました。", detail=detail)
    return errors.unreadable_reply("x")


def _detail(body: object) -> str:
    problems = list_at(body, "errors")[:3]
    messages = (text_at(each, "message") or text_at(each, "detail") or text_at(each, "title") for each in problems)
    return " / ".join(filter(None, messages)) or text_at(body, "detail") or text_at(body, "title")


def _explain(reply: Reply, body: object) -> ToolError:
    kinds = {problem_kind(problem) for problem in (body, *list_at(body, "errors"))}
    detail = _detail(body) or reply.text
    if reply.status == 402 or kinds & _BILLING_STOPS:
        return errors.credits_depleted("x")
    if reply.status == 429:
        return errors.rate_limited("x", monthly_cap="usage-capped" in kinds)
    if reply.status == 401:
        return errors.failed("x", "認証できません（HTTP 401）。X_BEARER_TOKEN を発行し直してください。", detail=detail)
    if reply.status == 403:
        cause = "権限がありません（HTTP 403）。X_BEARER_TOKEN のアプリがプロジェクトに登録済みか確認してください。"
        return errors.failed("x", cause, detail=detail)
    if reply.status == 400:
        return errors.failed(
            "x", "検索条件が拒否されました（HTTP 400）。query と期間を見直してください。", detail=detail
        )
    return errors.bad_status("x", reply.status, detail)
