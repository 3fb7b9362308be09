"""What X would charge: for each post and user that it returns, once in a UTC day."""

import threading
from datetime import UTC, datetime
from typing import Any

_MILLS = {"post": 5, "user": 10}


class XBill:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._day = datetime.now(UTC).date()
        self._charged: set[tuple[str, str]] = set()
        self._mills = 0

    @property
    def usd(self) -> float:
        return self._mills / 1000

    def charge(self, reply: dict[str, Any]) -> None:
        data, includes = reply.get("data", []), reply.get("includes", {})
        posts = [*(data if isinstance(data, list) else []), *includes.get("tweets", []), *includes.get("posts", [])]
        users = [*([data] if "username" in data else []), *includes.get("users", [])]
        items = {("post", post["id"]) for post in posts} | {("user", user["id"]) for user in users}
        with self._lock:
            if (today := datetime.now(UTC).date()) != self._day:
                self._day, self._charged = today, set()
            self._mills += sum(_MILLS[kind] for kind, _ in items - self._charged)
            self._charged |= items
