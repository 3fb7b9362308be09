"""A keyring in the working folder, so that no test touches the real one."""

from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import PasswordDeleteError


class FileKeyring(KeyringBackend):
    priority = 1

    def get_password(self, service, username):
        path = Path(f"{service}.{username}")
        return path.read_text() if path.exists() else None

    def set_password(self, service, username, password):
        Path(f"{service}.{username}").write_text(password)

    def delete_password(self, service, username):
        if not self.get_password(service, username):
            raise PasswordDeleteError
        Path(f"{service}.{username}").unlink()
