"""The draw history: numbers, post ids and hashes, kept for good, and the counts that the editor has recorded.

A row belongs to a hall's slug and name. `History` runs on the database's thread. All raises StoreError.
"""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from datetime import date, datetime
from functools import cache
from typing import NamedTuple, get_args

from pydantic import TypeAdapter

from hall_toolkit.core.dates import JST, Period, now_jst
from hall_toolkit.core.halls import Hall
from hall_toolkit.core.shapes import Qualifier
from hall_toolkit.draws.dossier import Dossier
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.forgetting import forgotten_among
from hall_toolkit.runtime.store.ledger import origin_of, read_object
from hall_toolkit.services.x.query import RECENT

_OF_A_HALL = "name = :name AND hall = :hall"
_IN_PERIOD = "day BETWEEN :first AND :last"
_ONE_ROW = f"{_OF_A_HALL} AND origin = :origin AND day = :day"
logger = logging.getLogger(__name__)


class RecordedCount(NamedTuple):
    people: int
    qualifier: Qualifier
    note: str | None = None


DayAndSlug = tuple[date, str]
Kept = dict[DayAndSlug, Dossier | RecordedCount]


class History:
    def __init__(self, database: Database, base_url: str) -> None:
        """Each address has its own rows. The editor's counts hold for all."""
        self._database = database
        self._origin = origin_of(base_url)

    def read(self, halls: Collection[Hall], period: Period) -> Kept:
        self.name_old_rows(halls)
        kept: Kept = {}
        for hall in halls:
            values = {**_key(hall), "first": period.first.isoformat(), "last": period.last.isoformat()}
            sql = f"SELECT day, document FROM hall_draws WHERE {_OF_A_HALL} AND origin = :origin AND {_IN_PERIOD}"
            for day, document in self._database.execute(sql, **values, origin=self._origin):
                if dossier := _loaded(document, day, hall):
                    kept[date.fromisoformat(day), hall.slug] = dossier
            sql = f"SELECT day, people, qualifier, note FROM hall_recorded WHERE {_OF_A_HALL} AND {_IN_PERIOD}"
            for day, people, qualifier, note in self._database.execute(sql, **values):
                if isinstance(people, int) and qualifier in get_args(Qualifier):
                    kept[date.fromisoformat(day), hall.slug] = RecordedCount(people, qualifier, note)
                else:
                    logger.warning("The recorded count of %s on %s is damaged.", hall.slug, day)
        return kept

    def name_old_rows(self, halls: Iterable[Hall]) -> None:
        """Format 2 knew only slugs. Its rows take the name that their slug has when they are first read."""
        unnamed = {row[0] for row in self._database.execute("SELECT DISTINCT hall FROM hall_draws WHERE name = ''")}
        for hall in halls:
            if hall.slug in unnamed:
                sql = "UPDATE hall_draws SET name = :name WHERE name = '' AND hall = :hall"
                self._database.execute(sql, **_key(hall))

    def keep(self, day: date, hall: Hall, dossier: Dossier, *, is_up_to_date: bool) -> None:
        """Joins it with the stored row, so that neither of two processes undoes the other's work."""
        key = {**_key(hall), "origin": self._origin, "day": day.isoformat()}
        while True:
            rows = self._database.execute(f"SELECT document FROM hall_draws WHERE {_ONE_ROW}", **key)
            old = rows[0][0] if rows else None
            stored = _loaded(old, key["day"], hall) if rows else Dossier([])
            if not stored:
                self._database.execute(f"DELETE FROM hall_draws WHERE {_ONE_ROW}", **key)
            elif _swap(self._database, key, old, new := stored.updated_by(dossier, is_up_to_date=is_up_to_date)):
                break
        # Asked after the write: `forget` marks a post before it looks for it, so one of the two sees the other.
        forget_posts(self._database, forgotten_among(self._database, new.post_ids))

    def record(self, counts: Mapping[tuple[Hall, date], RecordedCount]) -> None:
        self._database.execute_many(
            "INSERT INTO hall_recorded VALUES (:name, :hall, :day, :people, :qualifier, :note)"
            " ON CONFLICT (name, hall, day)"
            " DO UPDATE SET people = excluded.people, qualifier = excluded.qualifier, note = excluded.note",
            [{**_key(hall), "day": day.isoformat(), **count._asdict()} for (hall, day), count in counts.items()],
        )

    def remove_recorded(self, hall: Hall, day: date) -> bool:
        sql = f"DELETE FROM hall_recorded WHERE {_OF_A_HALL} AND day = :day RETURNING day"
        return bool(self._database.execute(sql, **_key(hall), day=day.isoformat()))


def forget_posts(database: Database, post_ids: Collection[str], base_url: str | None = None) -> Counter[str]:
    """Takes the posts out of one address's history, or every address's. Blocks, and gives how many rows held each.

    They leave a row together: one by one, they would leave the count that they had outvoted.
    """
    held: Counter[str] = Counter()
    select = (
        "SELECT name, hall, origin, day, document FROM hall_draws WHERE origin LIKE :origin AND document LIKE :post"
    )
    origins = origin_of(base_url) if base_url else "%"
    for post_id in post_ids:
        # Asked again until none is left, since another process may write meanwhile.
        while found := database.query(select, origin=origins, post=f'%"post_id":"{post_id}"%'):
            for *names, old in found:
                key = dict(zip(("name", "hall", "origin", "day"), names, strict=True))
                dossier = _loaded(old, key["day"], Hall(key["hall"], key["name"]))
                if not dossier or post_id not in dossier.post_ids:
                    database.query(f"DELETE FROM hall_draws WHERE {_ONE_ROW}", **key)
                    held[post_id] += 1
                elif _swap(database, key, old, dossier.forgetting(post_ids)):
                    held.update(dossier.post_ids.intersection(post_ids))
    return held


def _key(hall: Hall) -> dict[str, str]:
    return {"name": hall.name, "hall": hall.slug}


@cache
def _codec() -> TypeAdapter[Dossier]:
    return TypeAdapter(Dossier)


def _swap(database: Database, key: Mapping[str, str], old: str | None, new: Dossier | None) -> bool:
    """False if another process has written since `old` was read."""
    if new is None:
        sql = f"DELETE FROM hall_draws WHERE {_ONE_ROW} AND document = :old"
    elif old is None:
        sql = "INSERT INTO hall_draws VALUES (:name, :hall, :origin, :day, :new) ON CONFLICT DO NOTHING"
    else:
        sql = f"UPDATE hall_draws SET document = :new WHERE {_ONE_ROW} AND document = :old"
    document = new and _codec().dump_json(new, exclude_defaults=True).decode()
    return bool(database.query(f"{sql} RETURNING day", **key, old=old, new=document))


def _loaded(document: object, day: str, hall: Hall) -> Dossier | None:
    """None for a damaged row."""
    try:
        if not isinstance(document, str) or "\ufffd" in document:
            raise ValueError
        drawn_at = datetime.combine(date.fromisoformat(day), hall.draw_time, JST)
        dossier = _upgraded(document) if document.startswith('{"format_2"') else _codec().validate_json(document)
    except (ValueError, LookupError, TypeError):
        logger.warning("The draw row of %s on %s is damaged, and is taken as none.", hall.slug, day)
        return None
    if dossier.needs_redo and dossier.earned and drawn_at < now_jst() - RECENT:
        dossier.is_final = True  # it was kept for good, and it is too late to check it
    return dossier


def _upgraded(document: str) -> Dossier:
    """Format 2 kept a row for good without today's checks, so it stands only until it has been searched again."""
    old = read_object(document) or {}
    dossier = _codec().validate_python({"testimonies": old["format_2"]["testimonies"], "needs_redo": True})
    if old["is_finished"]:
        dossier.earned = (dossier.verdict.status, dossier.verdict.count)
    return dossier
