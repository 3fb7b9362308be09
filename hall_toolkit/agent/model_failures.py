"""Says, in words for the writer, why the model gave no answer."""

from langchain_core.messages import AIMessage

from hall_toolkit.core.errors import excerpt
from hall_toolkit.core.masking import Masker
from hall_toolkit.core.results import dig

KEY_MISSING = (
    "Gemini の API キーが未設定です。環境変数か .env に GOOGLE_API_KEY を設定するか、"
    "hall-toolkit keys set GOOGLE_API_KEY で登録してください。キーなしで試すには --demo（HALL_DEMO=1）を使います。"
)
_BLOCKED = ("SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "RECITATION", "IMAGE_SAFETY")
_BAD_CALL = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "MALFORMED_RESPONSE")


class ModelFailure(Exception):
    """Its message is masked and ready to show."""


def explain_reply(reply: AIMessage) -> str | None:
    """Gemini raises nothing for an empty, blocked, malformed or cut-off reply."""
    finish = str(reply.response_metadata.get("finish_reason", ""))
    if block := dig(reply.response_metadata, "prompt_feedback", "block_reason"):
        reason = getattr(block, "name", block)
        return f"質問か投稿が Gemini の安全フィルターに止められました（{reason}）。質問を変えてください。"
    if reply.tool_calls or reply.invalid_tool_calls:
        return None
    if finish in _BLOCKED:
        return f"回答が Gemini の安全フィルターに止められました（{finish}）。質問を変えてください。"
    if finish in _BAD_CALL:
        return f"Gemini が形式の正しくない応答を返しました（{finish}）。もう一度質問してください。"
    if finish == "MAX_TOKENS":
        return "Gemini の回答が長さの上限で途切れました（MAX_TOKENS）。質問を絞ってください。"
    if not reply.text.strip():
        return f"モデルの応答が空でした（{finish or '理由は不明'}）。もう一度質問してください。"
    return None


def explain_exception(error: Exception, masker: Masker) -> str:
    if isinstance(error, ModelFailure):
        return str(error)
    codes = (getattr(each, name, None) for each in (error, error.__cause__) for name in ("code", "status_code"))
    status = next((code for code in codes if isinstance(code, int)), 0)
    kind = type(error).__name__
    if status in (401, 403) or "API key" in str(error):
        cause = "API キーが無効か、権限がありません。GOOGLE_API_KEY を確認してください。"
    elif status == 404:
        cause = "モデルが見つかりません。HALL_GEMINI_MODEL を確認してください。"
    elif status == 429:
        cause = "レート制限か利用枠の上限に達しました。時間をおくか、GOOGLE_API_KEY の利用枠を確認してください。"
    elif status >= 500:
        cause = "提供元で障害か混雑が起きています。少し待ってから試してください。"
    elif "Timeout" in kind:
        cause = "タイムアウトしました（HALL_GEMINI_TIMEOUT）。少し待ってから試してください。"
    elif "Connect" in kind:
        cause = "接続できません。ネットワークと GOOGLE_GEMINI_BASE_URL を確認してください。"
    else:
        cause = "もう一度試してください。"
    return f"Gemini（モデル）の呼び出しに失敗しました。{cause}（詳細: {excerpt(masker.error(f'{kind} {error}'), 300)}）"
