"""What `Settings(...)` takes, for editors and type checkers. It is looser than the fields: a key may be a `str`."""

from pathlib import Path
from typing import Literal, TypedDict

from pydantic import SecretStr

from hall_toolkit.core.results import ResponseFormat

ClaimCheck = Literal["off", "mark", "repair"]


class SettingsArguments(TypedDict, total=False):
    x_bearer_token: str | SecretStr | None
    xai_api_key: str | SecretStr | None
    google_api_key: str | SecretStr | None
    gemini_api_key: str | SecretStr | None
    mcp_token: str | SecretStr | None
    x_base_url: str | None
    grok_base_url: str | None
    x_media_url: str | None
    google_gemini_base_url: str | None
    public_url: str | None
    state_url: str | None
    grok_model: str | None
    gemini_model: str | None
    x_timeout: float | None
    grok_timeout: float | None
    gemini_timeout: float | None
    grok_cache_seconds: float | None
    daily_budget_usd: float | None
    draw_budget_usd: float | None
    gemini_daily_budget_usd: float | None
    gemini_input_usd: float | None
    gemini_output_usd: float | None
    x_call_limit: int | None
    grok_call_limit: int | None
    max_rounds: int | None
    mcp_calls_per_minute: int | None
    gemini_interactions_api: bool | None
    extended: bool | None
    x_archive: bool | None
    grok_images: bool | None
    demo: bool | None
    halls_file: str | Path | None
    response_format: ResponseFormat | None
    claim_check: ClaimCheck | None
