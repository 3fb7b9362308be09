"""Cooldowns, spending and remembered answers. Reads run on the store's thread; writes after a call are deferred."""

import hashlib
import json
import logging
import time
from collections.abc import Collection
from datetime import date
from typing import Literal

from hall_toolkit.core.results import Json
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.forgetting import holds_nothing_forgotten

Payee = Literal["x", "grok", "gemini"]
PAYEES: tuple[Payee, ...] = ("x", "grok", "gemini")  # each a column of hall_spending
logger = logging.getLogger(__name__)


def digest(*parts: object) -> str:
    """Names a row after keys, questions or tokens without storing them."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def origin_of(base_url: str) -> str:
    """A test server's posts must never pass for X's, so what is learned is kept by address."""
    return digest(base_url.rstrip("/"))


def read_object(document: str) -> Json | None:
    """None for a stored document that is damaged."""
    try:
        kept = json.loads(document)
    except (TypeError, ValueError, RecursionError):
        return None
    return kept if isinstance(kept, dict) else None


def _sharing_a_budget(payee: Payee) -> tuple[Payee, ...]:
    return ("gemini",) if payee == "gemini" else ("x", "grok")


def room_needed(payee: Payee, micros: int) -> int:
    """Gemini is asked while the day has anything left. Even nothing does not fit once the budget is reached."""
    return 1 if payee == "gemini" else max(micros, 1)


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    def cooldown(self, scope: str) -> tuple[str, float] | None:
        """The cause, and the seconds left."""
        rows = self._database.execute("SELECT cause, expires_at FROM hall_cooldowns WHERE scope = :scope", scope=scope)
        left = rows[0][1] - time.time() if rows else 0
        return (rows[0][0], left) if left > 0 else None

    def block(self, scope: str, cause: str, seconds: float) -> None:
        self._database.defer(
            "INSERT INTO hall_cooldowns VALUES (:scope, :cause, :expires_at) ON CONFLICT (scope) DO UPDATE"
            " SET cause = excluded.cause, expires_at = excluded.expires_at"
            " WHERE excluded.expires_at > hall_cooldowns.expires_at",
            scope=scope,
            cause=cause,
            expires_at=time.time() + seconds,
        )

    def reserve(self, payee: Payee, day: date, micros: int, budget_micros: int) -> bool:
        """One statement checks and adds, so racing processes cannot both take the last dollar."""
        room = budget_micros - room_needed(payee, micros)
        total = " + ".join(f"hall_spending.{each}" for each in _sharing_a_budget(payee))
        return room >= 0 and bool(
            self._database.execute(
                "INSERT INTO hall_spending VALUES (:day, :x, :grok, :gemini) ON CONFLICT (day) DO UPDATE"
                f" SET {payee} = hall_spending.{payee} + excluded.{payee} WHERE {total} <= :room RETURNING day",
                day=day.isoformat(),
                room=room,
                **{each: micros * (each == payee) for each in PAYEES},
            )
        )

    def adjust(self, payee: Payee, day: date, micros: int) -> None:
        if micros:
            sql = f"UPDATE hall_spending SET {payee} = {payee} + :micros WHERE day = :day"
            self._database.defer(sql, day=day.isoformat(), micros=micros)

    def spent(self, day: date) -> dict[Payee, int]:
        sql = f"SELECT {', '.join(PAYEES)} FROM hall_spending WHERE day = :day"
        rows = self._database.execute(sql, day=day.isoformat())
        return dict(zip(PAYEES, rows[0], strict=True)) if rows else dict.fromkeys(PAYEES, 0)

    def against_budget(self, payee: Payee, day: date) -> int:
        spent = self.spent(day)
        return sum(spent[each] for each in _sharing_a_budget(payee))

    def note_collected(self, base_url: str) -> None:
        self._database.execute(
            "INSERT INTO hall_collected VALUES (:origin, :now) ON CONFLICT (origin)"
            " DO UPDATE SET collected_at = excluded.collected_at",
            origin=origin_of(base_url),
            now=time.time(),
        )

    def last_collected(self, base_url: str) -> float | None:
        sql = "SELECT collected_at FROM hall_collected WHERE origin = :origin"
        rows = self._database.execute(sql, origin=origin_of(base_url))
        return rows[0][0] if rows else None

    def recall(self, key: str, max_age: float, required: Collection[str] = ()) -> tuple[Json, float] | None:
        """The document, and its age in seconds. One that is no JSON object with the `required` keys is as none."""
        now = time.time()
        rows = self._database.execute(
            "SELECT document, stored_at FROM hall_memos"
            " WHERE digest = :key AND expires_at > :now AND stored_at > :oldest",
            key=key,
            now=now,
            oldest=now - max_age,
        )
        if not rows:
            return None
        if (kept := read_object(rows[0][0])) is None or not kept.keys() >= set(required):
            logger.warning("A cached answer is damaged, and will be asked for again.")
            return None
        return kept, max(0.0, now - rows[0][1])

    def remember(self, key: str, document: str, seconds: float) -> None:
        now = time.time()
        self._database.defer(
            "INSERT INTO hall_memos SELECT :key, :document, :now, :expires_at"
            f" WHERE {holds_nothing_forgotten(document)} ON CONFLICT (digest) DO UPDATE"
            " SET document = excluded.document, stored_at = excluded.stored_at, expires_at = excluded.expires_at",
            key=key,
            document=document,
            now=now,
            expires_at=now + seconds,
        )
