"""Says, in words for the writer, why a model gave no whole answer. Gemini is blamed only for its own failures."""

import re
from traceback import walk_tb
from typing import TYPE_CHECKING

from hall_toolkit.core.errors import StoreError, ToolError, excerpt
from hall_toolkit.core.results import dig
from hall_toolkit.core.safe_text import Masker
from hall_toolkit.core.wording import DETAIL, Wording
from hall_toolkit.runtime.http import TooLarge

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage


_KEY = "GOOGLE_API_KEY"
# Where vendors say why a reply ended, and their words for an early end.
_FINISH_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "normalized_finish_reason", "status")
_TOO_LONG = r"length|max_\w*tokens|model_length|model_context_window_exceeded"
_FILTERED = r"\w*(safety|prohibited_content|recitation|blocklist|spii|model_armor|filter|refusal|guardrail)\w*"
_MALFORMED = r"malformed_\w+|unexpected_tool_call|too_many_tool_calls"
_EARLY = re.compile(rf"{_TOO_LONG}|{_FILTERED}|{_MALFORMED}|error\w*|failed|incomplete|cancelled|pause_turn", re.I)
# Not "billing": an ordinary 429 says "check your plan and billing details".
_NO_CREDIT = re.compile(r"\bcredits?\b|prepay|spend(ing)?[ _-](cap|limit)|insufficient_quota", re.I)


def model_failed(message: str, *, retryable: bool = False) -> ToolError:
    return ToolError("model_failed", message, retryable=retryable)


def key_missing() -> ToolError:
    return model_failed(
        "Gemini の API キーが未設定です。環境変数か .env に GOOGLE_API_KEY を設定するか、"
        "hall-toolkit keys set GOOGLE_API_KEY で登録してください。キーなしで試すには --demo（HALL_DEMO=1）を使います。"
    )


def explain_reply(reply: "AIMessage") -> ToolError | None:
    """Adapters raise nothing for an empty, blocked, malformed or cut-off reply."""
    about = reply.response_metadata
    is_gemini = about.get("model_provider") == "google_genai"
    whose = "Gemini の" if is_gemini else "モデルの"
    if block := dig(about, "prompt_feedback", "block_reason"):
        reason = excerpt(str(getattr(block, "name", block)))
        return model_failed(f"質問か投稿が{whose}安全フィルターに止められました（{reason}）。{Wording.ASK_OTHERWISE}")
    if is_gemini and about.get("finish_reason") != "STOP":
        return _ended_early(whose, str(about.get("finish_reason") or "理由は不明"))
    for finish in (str(about.get(key)) for key in _FINISH_KEYS):
        if _EARLY.fullmatch(finish):
            return _ended_early(whose, finish)
    if any(isinstance(block, dict) and block.get("type") == "refusal" for block in reply.content):
        return _ended_early(whose, "refusal")
    if not (reply.text.strip() or reply.tool_calls or reply.invalid_tool_calls):
        return model_failed(f"{whose}応答が空でした。{Wording.ASK_AGAIN}", retryable=True)
    return None


def _ended_early(whose: str, finish: str) -> ToolError:
    named = f"（{excerpt(finish)}）"
    if re.fullmatch(_TOO_LONG, finish, re.I):
        return model_failed(f"{whose}応答が長さの上限で途切れました{named}。{Wording.ASK_FOR_LESS}")
    if re.fullmatch(_FILTERED, finish, re.I):
        return model_failed(f"{whose}応答が安全フィルターに止められました{named}。{Wording.ASK_OTHERWISE}")
    problem = "形式の正しくないものでした" if re.fullmatch(_MALFORMED, finish, re.I) else "途中で止まりました"
    return model_failed(f"{whose}応答は{problem}{named}。{Wording.ASK_AGAIN}", retryable=True)


def is_passing(error: Exception) -> bool:
    """A refusal that cost nothing, and that the same request may get past."""
    return (_status(error) == 429 or _status(error) >= 500) and not _is_out_of_credit(error)


def explain_exception(error: Exception, masker: Masker, *, ours: bool = False) -> ToolError:
    """`ours` is for the Gemini that we build, which our own variables configure."""
    if isinstance(error, ToolError):
        return masker.failure(error) if isinstance(error, StoreError) else error  # a driver's words may be in it
    # By the traceback, as a fallback may have changed the model, and a connection error is only httpx's.
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    is_gemini = ours or any(module.startswith("langchain_google_genai") for module in modules)
    cause, variable, retryable = _cause_of(error)
    hint = f"{variable} を確認してください。" if variable and (ours or (is_gemini and variable == _KEY)) else ""
    detail = excerpt(masker.error(f"{type(error).__name__} {error}".strip()), 300)
    whose = "Gemini（モデル）" if is_gemini else "モデル"
    return model_failed(f"{whose}の呼び出しに失敗しました。{cause}{hint}{DETAIL}{detail}）", retryable=retryable)


def _cause_of(error: Exception) -> tuple[str, str | None, bool]:
    """With the variable that sets it right for our Gemini, and whether waiting may."""
    status, kind = _status(error), type(error).__name__
    if _is_out_of_credit(error):
        return "クレジットが尽きたか、支出上限に達しました。提供元で残高と上限を確認してください。", None, False
    if status in (401, 403) or "API key" in str(error):
        return "API キーが無効か、権限がありません。", _KEY, False
    if status == 404:
        return "その名前のモデルが見つかりません。", "HALL_GEMINI_MODEL", False
    if status == 429:
        return "レート制限か利用枠の上限に達しました。時間をおくか、利用枠を確認してください。", None, True
    if status >= 500:
        return "提供元で障害か混雑が起きています。少し待ってから試してください。", None, True
    if status == 408 or "Timeout" in kind:
        return "時間内に応答がありませんでした（タイムアウト）。", "HALL_GEMINI_TIMEOUT", True
    if re.search("Connect|Proxy|ReadError|WriteError|RemoteProtocol", kind):
        return "ネットワークか接続先に問題があり、接続できません。", "GOOGLE_GEMINI_BASE_URL", True
    if isinstance(error, TooLarge):
        return "応答が上限の 8 MiB を超えました。", None, False
    return "", None, getattr(error, "is_retryable", False) is True


def _status(error: Exception) -> int:
    codes = (getattr(each, name, None) for each in (error, error.__cause__) for name in ("code", "status_code"))
    return next((code for code in codes if isinstance(code, int)), 0)


def _is_out_of_credit(error: Exception) -> bool:
    return _status(error) == 402 or (_status(error) in (400, 403, 429) and bool(_NO_CREDIT.search(str(error))))
