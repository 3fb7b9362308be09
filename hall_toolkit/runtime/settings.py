"""Settings: from arguments, then the environment, then `.env`."""

import io
import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypedDict, Unpack
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError

from hall_toolkit.core.errors import SettingsError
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
    fact_budget_usd: float | None
    gemini_daily_budget_usd: float | None
    gemini_input_usd: float | None
    gemini_output_usd: float | None
    x_call_limit: int | None
    grok_call_limit: int | None
    max_rounds: int | None
    mcp_calls_per_minute: int | None
    gemini_interactions_api: bool | None
    extended: bool | None
    review: bool | None
    x_archive: bool | None
    grok_images: bool | None
    demo: bool | None
    halls_file: str | Path | None
    response_format: ResponseFormat | None
    claim_check: ClaimCheck | None


KEY_FIELDS = ("x_bearer_token", "xai_api_key", "google_api_key")
_UNPREFIXED = (*KEY_FIELDS, "google_gemini_base_url")


def variable_of(field: str) -> str:
    return field.upper() if field in _UNPREFIXED else f"HALL_{field.upper()}"


def clean_key(value: object) -> str | None:
    if value is None:
        return None
    text = value.get_secret_value() if isinstance(value, SecretStr) else str(value)
    key = text.strip().removeprefix("Bearer ").strip()
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise ValueError("a key must fit in an HTTP header")
    return key or None


def _check_base_url(url: str) -> str:
    parts = urlsplit(url)
    is_plain = url.isprintable() and not (parts.username or parts.query or parts.fragment or " " in url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not is_plain:
        raise ValueError("not a base URL")
    return url.rstrip("/")


def _clean_state_url(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    if scheme == "sqlite" and separator and (not rest or rest.startswith("/")):
        return "sqlite://" if rest in ("/", "/:memory:") else url
    if scheme in ("postgresql", "postgres", "postgresql+psycopg") and separator and urlsplit(url):
        return f"postgresql://{rest}"
    raise ValueError("not a store URL")


# A description says what to write instead, and becomes the error message.
_Key = Annotated[
    SecretStr | None, BeforeValidator(clean_key), Field(description="空白や全角文字を含まない、発行されたままのキー")
]
_Url = Annotated[str, AfterValidator(_check_base_url)]
_URL_HINT = Field(description="http:// か https:// で始まる URL")
_Seconds = Annotated[float, Field(gt=0, le=3600, description="0 より大きく 3600 以下の秒数")]
_Count = Annotated[int, Field(ge=0, description="0 以上の整数")]
_Dollars = Annotated[float, Field(ge=0, le=1_000_000, description="0 以上 1000000 以下の金額（米ドル）")]
_ANY_CASE = BeforeValidator(lambda name: str(name).lower())
_SWITCH_HINT = Field(description="on か off（1 か 0、true か false も可）")
_Switch = Annotated[bool, _SWITCH_HINT]
_Model = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._:/-]*$", description="半角のモデル名")]


class Settings(BaseModel):
    """Each field is its environment variable in lower case, without `HALL_`. See docs/settings.md."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, str_strip_whitespace=True)

    x_bearer_token: _Key = None
    xai_api_key: _Key = None
    google_api_key: _Key = None

    x_base_url: Annotated[_Url, _URL_HINT] = "https://api.x.com"
    grok_base_url: Annotated[_Url, _URL_HINT] = "https://api.x.ai"
    x_media_url: Annotated[_Url, _URL_HINT] = "https://pbs.twimg.com"
    google_gemini_base_url: Annotated[_Url | None, _URL_HINT] = None
    x_timeout: _Seconds = 15
    grok_timeout: _Seconds = 45
    gemini_timeout: _Seconds = 90
    grok_model: _Model = "grok-4.7"
    gemini_model: _Model = "gemini-3.8-flash"
    gemini_interactions_api: _Switch = False

    x_call_limit: _Count = 3
    grok_call_limit: _Count = 2
    max_rounds: _Count = 10
    daily_budget_usd: _Dollars = 10
    draw_budget_usd: _Dollars = 1
    fact_budget_usd: _Dollars = 1
    gemini_daily_budget_usd: _Dollars = 5
    gemini_input_usd: _Dollars = 1.50
    gemini_output_usd: _Dollars = 7.50
    grok_cache_seconds: float = Field(default=900, ge=0, allow_inf_nan=False, description="0 以上の秒数")
    state_url: Annotated[str, AfterValidator(_clean_state_url)] | None = Field(
        default=None, repr=False, description="sqlite:///パス、sqlite://、postgresql://… のいずれか"
    )

    response_format: Annotated[ResponseFormat, _ANY_CASE, Field(description="flat か envelope")] = "flat"
    claim_check: Annotated[ClaimCheck, _ANY_CASE, Field(description="off、mark、repair のいずれか")] = "repair"
    extended: Annotated[bool | None, _SWITCH_HINT] = None  # unset: on for what we drive, off for what we hand over
    review: Annotated[bool | None, _SWITCH_HINT] = None  # unset: on where no text goes to a vendor that was not chosen
    x_archive: _Switch = False
    grok_images: _Switch = False
    halls_file: Path | None = Field(default=None, description="TOML ファイルのパス")
    demo: _Switch = False

    mcp_token: _Key = None
    mcp_calls_per_minute: int = Field(default=60, ge=1, description="1 以上の整数")
    public_url: Annotated[_Url | None, _URL_HINT] = None

    def __init__(self, **arguments: Unpack[SettingsArguments]) -> None:
        given: dict[str, Any] = dict(arguments)
        if "gemini_api_key" in given:
            given.setdefault("google_api_key", given.pop("gemini_api_key"))
        values = _from_variables(_read_dotenv()) | _from_variables(dict(os.environ)) | given
        try:
            super().__init__(**{name: value for name, value in values.items() if _is_set(value)})
        except ValidationError as error:
            field = str(error.errors()[0]["loc"][0])
        else:
            return
        # Raised out here so that the ValidationError, which holds the value, is not chained to it.
        if field not in Settings.model_fields:
            raise SettingsError(f"{field} という設定はありません。名前を確認してください。")
        hint = Settings.model_fields[field].description
        raise SettingsError(f"{variable_of(field)}（{field}）の値が正しくありません。指定できる値: {hint}。")

    def with_defaults(self, **defaults: Unpack[SettingsArguments]) -> Self:
        """A copy with other defaults. Whatever an argument, the environment or `.env` has set stays."""
        unset = {name: value for name, value in defaults.items() if name not in self.model_fields_set}
        return self.model_copy(update=unset)


def unknown_variables() -> dict[str, str]:
    """Each `HALL_…` variable that is set but means nothing, with the real one that it most resembles."""
    known = [variable_of(field) for field in Settings.model_fields]
    unknown = sorted({name for name in (*_read_dotenv(), *os.environ) if name.upper().startswith("HALL_")} - {*known})
    return {name: get_close_matches(name.upper(), known, n=1, cutoff=0)[0] for name in unknown}


def _is_set(value: object) -> bool:
    """An MCP client passes `${NAME}` on when it has no such variable."""
    text = value.get_secret_value() if isinstance(value, SecretStr) else value
    return not re.fullmatch(r"(?:\$\{[^{}]*\})?", text.strip()) if isinstance(text, str) else value is not None


def _from_variables(variables: dict[str, Any]) -> dict[str, Any]:
    names = [("google_api_key", "GEMINI_API_KEY"), *((field, variable_of(field)) for field in Settings.model_fields)]
    return {field: variables[name].strip() for field, name in names if _is_set(variables.get(name))}


def _read_dotenv() -> dict[str, Any]:
    path = Path(".env")
    if not path.is_file():
        return {}
    from dotenv import dotenv_values

    try:
        text = path.read_text("utf-8-sig", errors="replace")  # another program's line may be in any encoding
    except OSError as error:
        raise SettingsError(f".env を読めません（{error.strerror}）。") from None
    if "\0" in text:
        raise SettingsError(".env を読めません。文字コードを UTF-8 にして保存し直してください。")
    return dict(dotenv_values(stream=io.StringIO(text), interpolate=False))
