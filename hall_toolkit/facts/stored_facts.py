"""Facts without their quotations, kept for good, and the notes by which gathering goes on where it stopped.

Reads run on the store's thread. Writes that follow a purchase are deferred, so that a failing store loses no result.
"""

import json
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date, timedelta

from pydantic import TypeAdapter

from hall_toolkit.core.dates import Period
from hall_toolkit.core.halls import Hall
from hall_toolkit.facts.fact_searches import Interval, Position, SearchesByHall
from hall_toolkit.facts.merging import MAX_SPAN_DAYS, Attestation, bare_name, merge
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.forgetting import holds_nothing_forgotten
from hall_toolkit.runtime.store.ledger import digest, origin_of
from hall_toolkit.services.x.query import RECENT, TOO_FRESH

_EDITOR = ""  # as an origin: what the editor recorded holds for every X address
_OF_A_HALL = f"origin IN (:origin, '{_EDITOR}') AND hall = :hall"
_ROW = ":origin, :hall, :day, :post_id, :digest, :document"
_NOTE = (
    "INSERT INTO hall_fact_progress VALUES (:key, :document, :until) ON CONFLICT (digest) DO UPDATE"
    " SET document = excluded.document, expires_at = excluded.expires_at"
)
_NOBODY = "名前不明"
logger = logging.getLogger(__name__)


def key_of(hall: Hall) -> str:
    """Another hall under the same slug starts empty."""
    return digest(hall.slug, hall.name)[:16]


def _row(origin: str, hall: Hall, said: Attestation) -> dict[str, object]:
    document = json.dumps({key: value for key, value in asdict(said).items() if key != "quote"}, ensure_ascii=False)
    names = {"origin": origin, "hall": key_of(hall), "day": said.day, "post_id": said.post_id}
    return {**names, "digest": digest(document)[:16], "document": document}


class FactStore:
    def __init__(self, database: Database, base_url: str) -> None:
        self._database, self._origin = database, origin_of(base_url)

    def read(self, hall: Hall, period: Period) -> list[Attestation]:
        """With the days before the period, on which a span that reaches it may begin."""
        first = date.fromordinal(max(1, period.first.toordinal() - MAX_SPAN_DAYS))
        sql = f"SELECT document FROM hall_facts WHERE {_OF_A_HALL} AND day BETWEEN :first AND :last"
        days = {"first": first.isoformat(), "last": period.last.isoformat()}
        shape, whole = TypeAdapter(Attestation), []
        for (document,) in self._database.execute(sql, origin=self._origin, hall=key_of(hall), **days):
            try:
                whole.append(shape.validate_json(document))
            except ValueError:
                logger.warning("A stored fact of %s is damaged, and is left out.", hall.slug)
        return whole

    def has_any(self, halls: Iterable[Hall]) -> bool:
        sql = f"SELECT 1 FROM hall_facts WHERE {_OF_A_HALL} LIMIT 1"
        return any(self._database.execute(sql, origin=self._origin, hall=key_of(hall)) for hall in halls)

    def visits(self, halls: Iterable[Hall], period: Period) -> dict[tuple[date, str], list[str]]:
        """The names of the visits that stand, by day and slug. A name keeps one spelling throughout."""
        spellings: dict[str, str] = {}
        names: dict[tuple[date, str], dict[str, None]] = defaultdict(dict)
        for hall in halls:
            facts = merge(hall, (each for each in self.read(hall, period) if each.kind == "visit"))
            for fact in (fact for fact in facts if fact["status"] != "cancelled"):
                first = max(date.fromisoformat(fact["date"]), period.first)
                last = min(date.fromisoformat(fact["until"] or fact["date"]), period.last)
                for n in range((last - first).days + 1):
                    name = spellings.setdefault(bare_name(fact["name"]), fact["name"] or _NOBODY)
                    names[first + timedelta(n), hall.slug][name] = None
        return {key: list(each) for key, each in names.items()}

    def keep(self, hall: Hall, said: Attestation, reopen_at: float | None) -> None:
        """One statement, which also refuses a post that was forgotten while it was being read."""
        self._database.defer(
            f"INSERT INTO hall_facts SELECT {_ROW}, CAST(:reopen_at AS DOUBLE PRECISION)"
            f" WHERE {holds_nothing_forgotten('/status/' + said.post_id)} ON CONFLICT DO NOTHING",
            **_row(self._origin, hall, said),
            reopen_at=reopen_at,
        )

    def drop(self, post_id: str) -> None:
        sql = "DELETE FROM hall_facts WHERE origin = :origin AND post_id = :post_id"
        self._database.defer(sql, origin=self._origin, post_id=post_id)

    def to_reopen(self, halls: Iterable[Hall]) -> set[str]:
        """Posts that were read while they could still be edited, and now no longer can."""
        sql = "SELECT post_id FROM hall_facts WHERE origin = :origin AND hall = :hall AND reopen_at <= :now"
        found = (self._database.execute(sql, origin=self._origin, hall=key_of(hall), now=time.time()) for hall in halls)
        return {post_id for rows in found for (post_id,) in rows}

    def settle(self, post_id: str) -> None:
        sql = "UPDATE hall_facts SET reopen_at = NULL WHERE origin = :origin AND post_id = :post_id"
        self._database.defer(sql, origin=self._origin, post_id=post_id)

    def notes(self, names: Iterable[str]) -> dict[str, str]:
        """Those that exist, by name."""
        keys = {self._key(name): name for name in names}
        listed = "', '".join(keys)  # hexadecimal, so safe to write in
        sql = f"SELECT digest, document FROM hall_fact_progress WHERE digest IN ('{listed}')"
        return {keys[key]: str(document) for key, document in self._database.execute(sql)}

    def note(self, name: str, document: str, lasting: timedelta) -> None:
        self._database.defer(_NOTE, key=self._key(name), document=document, until=time.time() + lasting.total_seconds())

    def take_turn(self, holder: str, seconds: float) -> bool:
        """One gatherer at a time, in any process, so that no post is bought twice. Taking it again prolongs it."""
        is_free = "hall_fact_progress.expires_at <= :now OR hall_fact_progress.document = :document"
        now, sql = time.time(), f"{_NOTE} WHERE {is_free} RETURNING digest"
        return bool(self._database.execute(sql, key=self._key("turn"), document=holder, now=now, until=now + seconds))

    def end_turn(self, holder: str) -> None:
        sql = "DELETE FROM hall_fact_progress WHERE digest = :key AND document = :holder"
        self._database.defer(sql, key=self._key("turn"), holder=holder)

    def _key(self, name: str) -> str:
        return digest(self._origin, name)[:32]


@dataclass
class Knowledge:
    """What the store holds of the halls and days that were asked for, and what this call has added."""

    store: FactStore
    searches: SearchesByHall
    said: dict[Hall, list[Attestation]]
    reach: Interval
    has_facts: bool  # on any day

    @classmethod
    def load(cls, store: FactStore, searches: SearchesByHall, asked: Sequence[Hall], period: Period) -> "Knowledge":
        """`searches` are every hall's, since what was bought for one is not bought for another."""
        every = {each for hall in searches.values() for search in hall for each in (search.progress, search.texts)}
        notes, now = store.notes(each.name for each in every), int(time.time())
        for each in every:
            each.load(notes.get(each.name, "[]"))
        said = {hall: store.read(hall, period) for hall in asked}
        reach = Position(now - int(RECENT.total_seconds())), Position(now - TOO_FRESH.seconds)
        return cls(store, {hall: searches[hall] for hall in asked}, said, reach, store.has_any(asked))

    def is_complete(self, hall: Hall) -> bool:
        return not any(search.progress.unread(self.reach) for search in self.searches[hall])


def record_visits(database: Database, visits: Mapping[tuple[Hall, date], Sequence[str]]) -> None:
    """Replaces the editor's visits of each hall and day; no names removes them. Call it inside a transaction."""
    database.execute_many(
        "DELETE FROM hall_facts WHERE origin = :origin AND hall = :hall AND day = :day",
        [{"origin": _EDITOR, "hall": key_of(hall), "day": day.isoformat()} for hall, day in visits],
    )
    database.execute_many(
        f"INSERT INTO hall_facts VALUES ({_ROW}, NULL) ON CONFLICT DO NOTHING",
        [
            _row(_EDITOR, hall, Attestation(day.isoformat(), None, "visit", "reported", name, None))
            for (hall, day), names in visits.items()
            for name in names
        ],
    )


def forget_facts(database: Database, post_ids: Collection[str], base_url: str | None = None) -> Counter[str]:
    """Blocks, and gives how many facts each post had: at that X address, or at any."""
    sql = "DELETE FROM hall_facts WHERE post_id = :post_id AND origin LIKE :origin RETURNING post_id"
    origin = origin_of(base_url) if base_url else "_%"
    return Counter(row[0] for post_id in post_ids for row in database.query(sql, post_id=post_id, origin=origin))
