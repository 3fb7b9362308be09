"""Each service's share of the settings, under common names."""

from dataclasses import dataclass

from hall_toolkit.core.errors import Service
from hall_toolkit.runtime.settings import Settings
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


def endpoints_of(settings: Settings) -> dict[Service, Endpoint]:
    return {
        "x": Endpoint("x", settings.x_base_url, "x_bearer_token", settings.x_timeout, settings.x_call_limit),
        "grok": Endpoint(
            "grok", settings.grok_base_url, "xai_api_key", settings.grok_timeout, settings.grok_call_limit
        ),
    }
