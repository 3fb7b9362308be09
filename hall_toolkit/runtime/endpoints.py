"""Each service's share of the settings, under common names, and the connection that they lead to."""

from dataclasses import dataclass, field

import httpx

from hall_toolkit.core import errors
from hall_toolkit.core.errors import Service
from hall_toolkit.runtime.keys import Keys
from hall_toolkit.runtime.pool import Pool, pool_for
from hall_toolkit.runtime.settings import Settings, variable_of
from hall_toolkit.runtime.store.ledger import digest


@dataclass(frozen=True)
class Endpoint:
    service: Service
    base_url: str
    key_field: str
    timeout: float
    call_limit: int

    def scope(self, key: str) -> str:
        """Cooldowns and remembered answers hold for one service, address and credential."""
        return digest(self.service, self.base_url, key)

    def connect(self, keys: Keys, transport: httpx.AsyncBaseTransport | None) -> "Connection":
        """Blocks, to ask the keyring and to load certificates."""
        if not (key := keys.get(self.key_field)):
            raise errors.key_missing(self.service, variable_of(self.key_field))
        try:
            return Connection(self, key, self.scope(key), pool_for(self.service, self.base_url, transport))
        except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
            cause = "HTTP クライアントを準備できません。プロキシと証明書の環境変数を確認してください。"
            raise errors.failed(self.service, cause, detail=type(error).__name__) from None


@dataclass(frozen=True)
class Connection:
    endpoint: Endpoint
    key: str = field(repr=False)
    scope: str
    pool: Pool


def endpoints_of(settings: Settings) -> dict[Service, Endpoint]:
    return {
        "x": Endpoint("x", settings.x_base_url, "x_bearer_token", settings.x_timeout, settings.x_call_limit),
        "grok": Endpoint(
            "grok", settings.grok_base_url, "xai_api_key", settings.grok_timeout, settings.grok_call_limit
        ),
    }
