"""The errors that reach a caller, and the wording of those that more than one place raises."""

import math
from typing import Literal

from hall_toolkit.core.wording import DETAIL, Wording

Service = Literal["x", "grok"]
SERVICE_NAMES: dict[Service, str] = {"x": "X API", "grok": "Grok"}

CREDITS_BLOCK_SECONDS = 5 * 60
RATE_LIMIT_BLOCK_SECONDS = 15 * 60


class SettingsError(ValueError):
    """Something that the operator must fix. The message is one line and holds no secret."""


class HallError(Exception):
    """A call that gave no result. `code` names the cause, and `retryable` says whether it may work within minutes."""

    def __init__(self, code: str, message: str, retryable: bool = False) -> None:
        super().__init__(code, message, retryable)
        self.code, self.message, self.retryable = code, message, retryable

    def __str__(self) -> str:
        return self.message


class ToolError(ValueError):
    """A call that ends in error JSON. A ValueError, so that Pydantic validators can raise it."""

    def __init__(self, code: str, message: str, *, retryable: bool = False, block_seconds: int = 0) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.retryable = retryable
        self.block_seconds = block_seconds

    @property
    def is_refusal(self) -> bool:
        """Whether a guard stopped the call before any request."""
        return self.code.endswith(("_missing", "_blocked", "_call_limit", "_budget_exceeded", "state_unavailable"))


class StoreError(ToolError):
    """The store cannot be used. Its `str` is the cause alone, for the log."""

    def __init__(self, cause: str, *, is_passing: bool = False, may_have_run: bool = False) -> None:
        message = (
            f"利用状況の保存先を使えないため、中止しました（{cause}）。HALL_STATE_URL の指す先を確認してください。"
        )
        super().__init__("state_unavailable", message, retryable=is_passing)
        self.cause, self.may_have_run = cause, may_have_run

    def __str__(self) -> str:
        return self.cause


def excerpt(value: object, limit: int = 40) -> str:
    """A short, printable piece of someone else's text, for use in a message."""
    text = value if isinstance(value, str) else type(value).__name__
    shown = "".join(char if char.isprintable() else " " for char in text[:limit])
    return shown + ("…" if len(text) > limit else "")


def invalid(field: str, problem: str, code: str = "invalid_arguments") -> ToolError:
    return ToolError(code, f"{field}: {problem}")


def missing_extra(feature: str, extra: str) -> SettingsError:
    return SettingsError(
        f"{feature}には追加パッケージ（{extra} extra）が必要です。"
        f'リポジトリで pip install ".[{extra}]" を実行してください。'
    )


def key_missing(service: Service, variable: str) -> ToolError:
    return ToolError(
        "x_bearer_missing" if service == "x" else "grok_key_missing",
        f"{SERVICE_NAMES[service]} のキーが未設定です。環境変数か .env に {variable} を設定するか、"
        f"hall-toolkit keys set {variable} で登録してください。",
    )


def blocked(service: Service, cause: str, seconds_left: float) -> ToolError:
    reason = "クレジット不足" if cause.endswith("credits_depleted") else "利用制限"
    return ToolError(
        f"{service}_blocked",
        f"{SERVICE_NAMES[service]} は{reason}のため呼び出しを止めています（あと{math.ceil(seconds_left / 60)}分）。"
        f"{Wording.WAIT_OR_ANSWER}",
        retryable=True,
    )


def call_limit(service: Service, limit: int) -> ToolError:
    return ToolError(
        f"{service}_call_limit",
        f"{SERVICE_NAMES[service]} の呼び出しが今回の上限（{limit}回）に達しました。"
        f"{Wording.ANSWER_WITH_WHAT_IS_FOUND}",
    )


def daily_budget_exceeded(variable: str, budget_usd: float, needed_usd: float) -> ToolError:
    needed = f"（見込み ${needed_usd:.2f}）" if needed_usd >= 0.005 else ""
    return ToolError(
        "daily_budget_exceeded",
        f"この呼び出し{needed}は本日の予算 ${budget_usd:.2f} の残りに収まりません。"
        f"日本時間の0時を待つか、{variable} を引き上げてください。",
    )


def daily_budget_held(variable: str) -> ToolError:
    return ToolError(
        "daily_budget_exceeded",
        "本日の予算の残りは、実行中のほかの呼び出しが確保しています。"
        f"それが終わってから試すか、{variable} を引き上げてください。",
        retryable=True,
    )


def credits_depleted(service: Service) -> ToolError:
    return ToolError(
        f"{service}_credits_depleted",
        f"{SERVICE_NAMES[service]} のクレジットが尽きたか、支出上限に達しました。"
        "提供元のコンソールで残高と上限を確認してください。呼び出しは5分止めます。",
        block_seconds=CREDITS_BLOCK_SECONDS,
    )


def rate_limited(service: Service, *, monthly_cap: bool = False) -> ToolError:
    problem = (
        "の月間の取得上限に達しました。待っても回復しないため、提供元のコンソールで上限を確認してください。"
        if monthly_cap
        else "のレート制限に達しました。15分たってから試してください。"
    )
    return ToolError(
        f"{service}_rate_limit",
        f"{SERVICE_NAMES[service]} {problem}",
        retryable=not monthly_cap,
        block_seconds=RATE_LIMIT_BLOCK_SECONDS,
    )


def failed(service: Service, cause: str, *, detail: str = "", retryable: bool = False) -> ToolError:
    """`detail` is the service's own text; the pipeline masks the whole message."""
    return ToolError(
        "x_fetch_failed" if service == "x" else "grok_failed",
        f"{SERVICE_NAMES[service]} の呼び出しに失敗しました。{cause}"
        + (f"{DETAIL}{excerpt(detail, 300)}）" if detail else ""),
        retryable=retryable,
    )


def unreadable_reply(service: Service) -> ToolError:
    return failed(service, "応答が想定した形式ではありません。接続先の設定と提供元の障害情報を確認してください。")


def bad_status(service: Service, status: int, detail: str) -> ToolError:
    """For a status that neither service gives a meaning of its own."""
    if status >= 500 or status == 408:
        cause = f"提供元で障害か混雑が起きています（HTTP {status}）。少し待ってから試してください。"
        return failed(service, cause, detail=detail, retryable=True)
    if 300 <= status < 400:
        return failed(service, f"リダイレクト（HTTP {status}）には従いません。接続先の設定を確認してください。")
    return failed(service, f"リクエストが受け付けられませんでした（HTTP {status}）。", detail=detail)
