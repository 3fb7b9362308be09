"""Makes one fact of what several posts say, and settles whether it still stands. No I/O."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import get_args

from hall_toolkit.core.addresses import is_id, post_url
from hall_toolkit.core.halls import Hall
from hall_toolkit.core.shapes import Fact, FactKind, FactSource, FactStatus
from hall_toolkit.japanese.folding import fold_width

MAX_SPAN_DAYS = 31
_KINDS: tuple[FactKind, ...] = get_args(FactKind)
_STRONGEST_FIRST: tuple[FactStatus, ...] = ("cancelled", "reported", "announced")
_NOT_THE_NAME = re.compile("さん|(?:の?(?:来店|取材))+$")


@dataclass(frozen=True)
class Attestation:
    """One post's word for one fact or, with no post, the editor's. Days and times are ISO 8601, in JST."""

    day: str
    until: str | None
    kind: FactKind
    status: FactStatus
    name: str | None
    value: str | None
    post_id: str = ""
    posted_at: str = ""
    account: str = ""  # a hash that differs by hall and day, so that the store cannot be used to follow anyone
    is_official: bool = False
    is_from_photo: bool = False
    quote: str = field(default="", compare=False)  # never stored

    def __post_init__(self) -> None:
        """Raises ValueError for what a damaged store may hold."""
        days = date.fromisoformat(self.until or self.day) - date.fromisoformat(self.day)
        if not 0 <= days.days < MAX_SPAN_DAYS or (self.post_id and not is_id(self.post_id)):
            raise ValueError("not a fact")

    @property
    def topic(self) -> tuple[str, str]:
        """What a cancellation has to name."""
        return self.kind, bare_name(self.name) or _plain(self.name)

    @property
    def subject(self) -> tuple[str, ...]:
        return self.day, *self.topic, bare_name(self.value)

    @property
    def order(self) -> tuple[bool, str, int]:
        """The editor has the last word."""
        return not self.post_id, self.posted_at, int(self.post_id or 0)


def _plain(words: str | None) -> str:
    return "".join(fold_width(words or "").text.split())


def bare_name(name: str | None) -> str:
    """Empty for a name that names nobody."""
    return _NOT_THE_NAME.sub("", _plain(name))


def merge(hall: Hall, attestations: Iterable[Attestation]) -> list[Fact]:
    """By day, whatever their order."""
    standing: dict[tuple[str, ...], list[Attestation]] = defaultdict(list)
    cancellations: dict[tuple[str, ...], list[Attestation]] = defaultdict(list)
    for each in sorted(attestations, key=lambda each: (each.order, each.is_from_photo, repr(each))):
        (cancellations[each.topic] if each.status == "cancelled" else standing[each.subject]).append(each)
    facts, upheld = [], set()
    for sources in standing.values():
        against = [each for each in cancellations.get(sources[0].topic, ()) if _cancels(each, sources)]
        upheld.update(against)
        facts.append(_fact(hall, sources, against))
    beside: dict[tuple[str, ...], list[Attestation]] = defaultdict(list)
    for each in (each for group in cancellations.values() for each in group if each not in upheld):
        beside[each.subject].append(each)
    facts += [_fact(hall, sources, ()) for sources in beside.values()]
    return sorted(facts, key=lambda fact: (fact["date"], _KINDS.index(fact["kind"])))


def _cancels(cancellation: Attestation, sources: Sequence[Attestation]) -> bool:
    """A stranger cannot call off a visit, and a stranger's stale list does not bring one back."""
    is_of_its_day = cancellation.day <= sources[0].day <= (cancellation.until or cancellation.day)
    values = {bare_name(cancellation.value), bare_name(sources[0].value)} - {""}
    if not (is_of_its_day and bare_name(cancellation.name)) or len(values) > 1:
        return False
    its_own = {each for each in sources if each.account and each.account == cancellation.account}
    earlier = [each for each in sources if each.order < cancellation.order]
    later = [each for each in sources if each.order > cancellation.order]
    may_cancel = any(cancellation.is_official or each in its_own for each in earlier)
    is_back_on = any(each.is_official or each.status == "reported" or each in its_own for each in later)
    return may_cancel and not is_back_on


def _fact(hall: Hall, sources: Sequence[Attestation], against: Sequence[Attestation]) -> Fact:
    status = min((each.status for each in (*against, *sources)), key=_STRONGEST_FIRST.index)
    best = min(sources, key=lambda each: (bool(each.post_id), each.is_from_photo, not each.is_official))
    spans = sorted((each for each in sources if each.until), key=lambda each: (each.is_official, each.order))
    posted = [each for each in (*against, *sources) if each.post_id]
    return Fact(
        date=best.day,
        until=spans[-1].until if spans else None,
        hall=hall.slug,
        hall_name=hall.name,
        kind=best.kind,
        status=status,
        name=best.name,
        value=best.value,
        official=any(each.is_official for each in posted),
        secondhand=all(each.is_from_photo for each in (*against, *sources)),
        sources=list(_sources(posted, status)),
    )


def _sources(posted: Sequence[Attestation], status: FactStatus) -> Iterator[FactSource]:
    """Each post once. The first is the one to cite, and says what the status says. The hall's own come next."""
    ranked = sorted(posted, key=lambda each: (each.status != status, each.is_from_photo, not each.is_official))
    by_post: dict[str, Attestation] = {}
    for each in (*ranked[:1], *sorted(ranked, key=lambda each: not each.is_official)):
        by_post.setdefault(each.post_id, each)
    for each in by_post.values():
        source = FactSource(url=post_url(each.post_id, ""), posted_at_jst=each.posted_at)
        yield source | {"quote": each.quote} if each.quote else source
