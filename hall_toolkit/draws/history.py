"""The draw history: numbers, post ids and hashes, kept for good."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import NamedTuple

from hall_toolkit.core.dates import Period
from hall_toolkit.draws.agreement import Testimony, without
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.ledger import digest

_FINISHED = 2**31 - 1  # as `progress`: further than any search that was cut short


class Place(NamedTuple):
    """How far one search has been read."""

    pages: int = 0
    posts: int = 0
    next_token: str = ""
    oldest: str = ""  # when the last post read was written

    @property
    def is_end(self) -> bool:
        return self.pages > 0 and not self.next_token


@dataclass
class Record:
    """What is known of one hall's draw on one day."""

    testimonies: list[Testimony] = field(default_factory=list)
    places: dict[str, Place] = field(default_factory=dict)  # by a hash of the search
    is_finished: bool = False
    seen: set[str] = field(default_factory=set)  # a `mark_of` each post read, by which the report knows a busy day

    def to_json(self) -> str:
        places = {} if self.is_finished else self.places
        testimonies = [asdict(each) for each in self.testimonies]
        return json.dumps({"testimonies": testimonies, "places": places, "seen": sorted(self.seen)})

    @classmethod
    def from_row(cls, progress: int, document: str) -> "Record":
        kept = json.loads(document)
        places = {key: Place(*place) for key, place in kept["places"].items()}
        testimonies = [Testimony(**each) for each in kept["testimonies"]]
        return cls(testimonies, places, progress == _FINISHED, set(kept.get("seen", ())))


def mark_of(post_id: str) -> str:
    """Enough to count a day's posts, and too little to find one."""
    return digest(post_id)[:4]


class History:
    def __init__(self, database: Database, base_url: str) -> None:
        """A test server's counts must never pass for X's, so each address has its own."""
        self._database = database
        self._origin = digest(base_url.rstrip("/"))

    def read(self, period: Period) -> dict[tuple[date, str], Record]:
        """Runs on the database's thread."""
        rows = self._database.execute(
            "SELECT day, hall, progress, document FROM hall_draws"
            " WHERE origin = :origin AND day BETWEEN :first AND :last",
            origin=self._origin,
            first=period.first.isoformat(),
            last=period.last.isoformat(),
        )
        return {(date.fromisoformat(day), hall): Record.from_row(*rest) for day, hall, *rest in rows}

    def keep(self, day: date, slug: str, record: Record) -> None:
        """One statement, which never puts a shorter search in place of another process's longer one."""
        self._database.defer(
            "INSERT INTO hall_draws VALUES (:origin, :day, :hall, :progress, :document) ON CONFLICT (origin, day, hall)"
            " DO UPDATE SET progress = excluded.progress, document = excluded.document"
            " WHERE excluded.progress >= hall_draws.progress",
            origin=self._origin,
            day=day.isoformat(),
            hall=slug,
            progress=_FINISHED if record.is_finished else sum(place.pages for place in record.places.values()),
            document=record.to_json(),
        )

    def drop(self, day: date, slug: str) -> None:
        self._database.defer(
            "DELETE FROM hall_draws WHERE origin = :origin AND day = :day AND hall = :hall",
            origin=self._origin,
            day=day.isoformat(),
            hall=slug,
        )


def forget_posts(database: Database, post_ids: Collection[str]) -> Counter[str]:
    """Takes the posts out of every address's history. Blocks, and gives the number of rows that held each.

    They leave a row together: one by one, they would leave the count that they had outvoted.
    """
    held: Counter[str] = Counter()
    row = "origin = :origin AND day = :day AND hall = :hall AND document = :old RETURNING day"
    select = "SELECT origin, day, hall, progress, document FROM hall_draws WHERE document LIKE :post"
    for post_id in post_ids:
        while found := database.query(select, post=f'%"post_id": "{post_id}"%'):  # again, if another process wrote
            for origin, day, hall, progress, old in found:
                record, key = Record.from_row(progress, old), {"origin": origin, "day": day, "hall": hall, "old": old}
                gone = {each.post_id for each in record.testimonies if each.post_id in post_ids}
                record.testimonies = without(record.testimonies, gone)
                if record.testimonies:
                    done = database.query(
                        f"UPDATE hall_draws SET document = :new WHERE {row}", **key, new=record.to_json()
                    )
                else:
                    done = database.query(f"DELETE FROM hall_draws WHERE {row}", **key)
                held.update(gone if done else ())
    return held
