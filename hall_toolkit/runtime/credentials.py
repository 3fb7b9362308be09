"""API keys: from the settings, or else from the OS keyring, which is slow and so asked only on need."""

import logging
from urllib.parse import urlsplit

from hall_toolkit.core.errors import SettingsError
from hall_toolkit.core.safe_text import Masker
from hall_toolkit.runtime.settings import KEY_FIELDS, Settings, clean_key, variable_of

_KEYRING_SERVICE = "hall-toolkit"
_NO_KEYRING = "この環境では OS のキーリングを使えません。キーは環境変数か .env に設定してください。"
logger = logging.getLogger(__name__)


class Keys:
    def __init__(self, settings: Settings) -> None:
        secrets = {field: getattr(settings, field) for field in (*KEY_FIELDS, "mcp_token")}
        self._known = {field: secret.get_secret_value() for field, secret in secrets.items() if secret}
        if password := urlsplit(settings.state_url or "").password:
            self._known["state_url"] = password
        self.masker = Masker(self._known.values())

    def get(self, field: str) -> str | None:
        """May block on the keyring, so never call it on an event loop."""
        if field not in self._known and (key := _from_keyring(variable_of(field))):
            known = self._known | {field: key}
            self.masker = Masker(known.values())
            self._known = known
        return self._known.get(field)


def _from_keyring(variable: str) -> str | None:
    import keyring

    try:
        return clean_key(keyring.get_password(_KEYRING_SERVICE, variable))
    except Exception as error:  # each backend raises its own kinds, and all of them mean "no key here"
        logger.debug("The keyring gave no %s: %s", variable, type(error).__name__)
        return None


def require_keyring() -> None:
    import keyring

    if keyring.get_keyring().priority <= 0:  # the "fail" and "null" backends
        raise SettingsError(_NO_KEYRING)


def save_key(variable: str, key: str) -> None:
    import keyring

    try:
        keyring.set_password(_KEYRING_SERVICE, variable, key)
    except Exception:
        raise SettingsError(_NO_KEYRING) from None


def remove_key(variable: str) -> bool:
    """False if there was none to remove."""
    import keyring
    from keyring.errors import PasswordDeleteError

    try:
        keyring.delete_password(_KEYRING_SERVICE, variable)
    except PasswordDeleteError:
        return False
    except Exception:
        raise SettingsError(_NO_KEYRING) from None
    return True
