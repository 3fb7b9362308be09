"""Brings halls' facts up to date within one call's limits: buys what is unread, has it read, and keeps what holds."""

import asyncio
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import chain, pairwise

from hall_toolkit.core.addresses import time_of
from hall_toolkit.core.dates import jst_iso, now_jst
from hall_toolkit.core.errors import StoreError, ToolError
from hall_toolkit.core.halls import Hall, HallList
from hall_toolkit.core.prices import Usage, add_usd
from hall_toolkit.core.results import text_at
from hall_toolkit.core.shapes import Post
from hall_toolkit.facts.fact_searches import FactSearch, Interval, Position
from hall_toolkit.facts.merging import Attestation
from hall_toolkit.facts.proposals import PostToRead, propose
from hall_toolkit.facts.stored_facts import FactStore, Knowledge, key_of
from hall_toolkit.facts.verifying import StatedFact, verify
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.runtime.store.forgetting import forgotten_among
from hall_toolkit.runtime.store.ledger import digest
from hall_toolkit.runtime.tool import ServiceAccess
from hall_toolkit.services.photos import UNAVAILABLE, PhotoReader
from hall_toolkit.services.reading_model import ReadingModel
from hall_toolkit.services.x.client import PAGE, Allowance, OutOfTime, OverCap, PageTokenRefused, Wanted
from hall_toolkit.services.x.replies import Page

MAX_SECONDS = 90
_BUYING_SECONDS = 60  # which leaves time to read what was bought
_MAX_SEARCHES = 150  # X allows 450 in 15 minutes
_BATCH_POSTS, _BATCH_CHARACTERS = 20, 8_000
_PHOTOS_AT_ONCE = 6
_TURN_SECONDS = 15  # how long a gatherer that was killed keeps others waiting
_EDITABLE = timedelta(minutes=30)
_HOPELESS = 3  # bad replies, after which a post no longer suggests that the model itself is failing
_NOTES_LAST, _PROGRESS_LASTS = timedelta(days=8), timedelta(days=400)
_READ = "read"  # as a post's note; any other is the number of bad replies to batches that held it


@dataclass(eq=False)
class _Unread:
    """A post's text, or one of its photos."""

    post: PostToRead
    author_id: str
    photo_url: str = ""
    strikes: int = 0
    is_done: bool = False


@asynccontextmanager
async def turn_to_gather(database: Database, store: FactStore, started: float) -> AsyncIterator[None]:
    """Waits for any other call that is gathering, whose posts are then in the store. Raises OutOfTime."""
    holder = uuid.uuid4().hex

    async def take() -> bool:
        return await database.run(lambda: store.take_turn(holder, _TURN_SECONDS))

    async def hold() -> None:
        while True:
            await asyncio.sleep(_TURN_SECONDS / 3)
            with suppress(StoreError):
                await take()

    while not await take():
        if time.monotonic() - started >= _BUYING_SECONDS:
            raise OutOfTime
        await asyncio.sleep(0.1)
    holding = asyncio.create_task(hold())
    try:
        yield
    finally:
        holding.cancel()
        store.end_turn(holder)


@dataclass
class Harvest:
    access: ServiceAccess
    model: ReadingModel
    photos: PhotoReader | None  # None without our Gemini
    halls: HallList
    known: Knowledge
    cap_usd: float
    started: float  # by the monotonic clock

    model_cost_usd: float = 0.0
    dropped: int = 0  # proposals that their posts did not bear out
    photos_lost: int = 0  # unreadable for good
    photo_trouble: ToolError | None = None  # a download that the next call will try again
    has_advanced: bool = False
    _bought: Counter[Hall] = field(default_factory=Counter)  # posts
    _unread: dict[str, _Unread] = field(default_factory=dict)  # by id: all that this call has met
    _unmarked: list[tuple[FactSearch, Interval, list[_Unread]]] = field(default_factory=list)  # until those are read
    _queue: list[_Unread] = field(default_factory=list)
    _suspects: list[_Unread] = field(default_factory=list)  # were in a batch that got a bad reply
    _superseded: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._allowance = Allowance(self.access, self.halls, self.cap_usd, _MAX_SEARCHES, _BUYING_SECONDS, self.started)

    async def run(self) -> None:
        """Raises OutOfTime, OverCap or ToolError. What was found by then is in `known`."""
        for search in chain.from_iterable(self.known.searches.values()):
            search.waiting = search.progress.unread(self.known.reach)
        stop: Exception | None = None
        has_more = True
        while has_more and not stop:
            try:
                if not (has_more := await self._buy_a_batch()):
                    await self._reopen()
            except (OutOfTime, OverCap, ToolError) as error:
                stop = error
            queue, self._queue = self._queue, []
            await self._read(queue, 2 * _BATCH_POSTS)  # whatever stopped the buying
            if not queue:
                await self._read_suspects()
        await self._read_suspects()
        if stop:
            raise stop

    async def _buy_a_batch(self) -> bool:
        """The hall that has had least goes next. The first batch is one page, in case the model is failing."""
        is_proven = any(each.is_done for each in self._unread.values())
        while len(self._queue) < (_BATCH_POSTS if is_proven else 1):
            if not is_proven and sum(each.strikes < _HOPELESS for each in self._suspects) >= PAGE:
                break
            turns = {hall: its for hall, each in self.known.searches.items() if (its := [s for s in each if s.waiting])}
            if not turns:
                return False
            hall = min(turns, key=lambda each: (self._bought[each], not turns[each][0].author, -len(turns[each])))
            self._bought[hall] += await self._buy_page(turns[hall][0], hall)
        return True

    async def _buy_page(self, search: FactSearch, hall: Hall) -> int:
        wants_photos = bool(self.photos) and any(each.owns(search.author) for each in self.halls)
        wanted = Wanted(authors=search.needs_authors, ids=True, details=wants_photos)
        query, window = search.next_request()
        try:
            page = await self._allowance.search(wanted, query, window, search.next_token)
        except PageTokenRefused:
            search.next_token = ""
            return 0
        (start, end), unread = search.turn_page(page), await self._take_in(page, search.author)
        if page.is_whole:
            self.has_advanced |= bool(page.posts) and not unread
            # Cut at each post, so that a failure leaves only the unread to buy. One may have come for another hall.
            waits: dict[Position, list[_Unread]] = {Position.of(post["id"]): [] for post in page.posts}
            for each in self._unread.values():
                if not each.is_done and (each in unread or hall.is_named_in(each.post.text)):
                    waits.setdefault(Position.of(each.post.post_id), []).append(each)
            edges = [start, *sorted(at for at in waits if start < at < end), end]
            self._unmarked += [(search, interval, waits.get(interval[0], [])) for interval in pairwise(edges)]
            self._keep_progress()
        return len(page.posts)

    async def _take_in(self, page: Page, author: str) -> list[_Unread]:
        """Queues what has not been read, and gives all that the page still waits for."""
        self._drop_earlier_versions(page)
        posts = [post for post in page.posts if not self.halls.mute.hides(post["username"], post["text"])]
        met = [each for post in posts for each in _contents(post, page, author)]
        store, database = self.known.store, self.access.database
        versions = {post_id: {post_id, *origin.versions} for post_id, origin in page.origins.items()}
        notes, forgotten = await database.run(
            lambda: (store.notes(map(self._name_of, met)), forgotten_among(database, set().union(*versions.values())))
        )
        unread = []
        for each in met:
            note = notes.get(self._name_of(each), "0")
            if note == _READ or versions[each.post.post_id] & forgotten or each.post.post_id in self._superseded:
                continue
            earlier = self._unread.get(each.post.id)
            if not earlier or (author and not earlier.post.author):
                each.strikes = int(note) if note.isdecimal() else 0
                (self._suspects if each.strikes else self._queue).append(each)
                self._unread[each.post.id] = each
                if earlier:
                    earlier.is_done = True
            unread.append(self._unread[each.post.id])
        return unread

    def _name_of(self, unread: _Unread, *, as_anyones: bool = False) -> str:
        """A post is read again only for a new hall, or once its author turns out to be a hall or a reporter."""
        return digest(unread.post.id, bool(unread.post.author) and not as_anyones, sorted(map(key_of, self.halls)))

    def _drop_earlier_versions(self, page: Page) -> None:
        gone = {*page.not_found, *(each for origin in page.origins.values() for each in origin.versions[:-1])}
        for post_id in gone - self._superseded:
            self.known.store.drop(post_id)
        self._superseded |= gone
        for said in self.known.said.values() if gone else ():
            said[:] = [each for each in said if each.post_id not in gone]

    async def _reopen(self) -> None:
        """An edit that drops the hall's name, or every word that we search for, is seen only by opening the post."""
        store = self.known.store
        ids = sorted(await self.access.database.run(lambda: store.to_reopen(self.known.searches)))
        for some in (ids[first : first + PAGE] for first in range(0, len(ids), PAGE)):
            page = await self._allowance.open(Wanted(ids=True), some)
            self._drop_earlier_versions(page)
            for post_id in some if page.is_whole else ():
                store.settle(post_id)
                self.has_advanced = True

    async def _read_suspects(self) -> None:
        """Last, and in ever smaller batches, so that a post on which the model always fails holds up no other."""
        suspects, self._suspects = self._suspects, []
        for strikes in sorted({each.strikes for each in suspects}):
            await self._read([each for each in suspects if each.strikes == strikes], 5 if strikes == 1 else 1)

    async def _read(self, unread: list[_Unread], most: int) -> None:
        """Raises OutOfTime, or ToolError at the model's first failure."""
        unread = [each for each in unread if not each.is_done]
        gate = asyncio.Semaphore(_PHOTOS_AT_ONCE)
        stops: list[Exception] = []
        await asyncio.gather(*(self._transcribe(each, gate, stops) for each in unread if each.photo_url))
        batches: list[list[_Unread]] = []
        for each in (each for each in unread if not (each.is_done or each.photo_url)):
            size = sum(len(other.post.text) for other in (*batches[-1], each)) if batches else 0
            if not batches or len(batches[-1]) >= most or size > _BATCH_CHARACTERS:
                batches.append([])
            batches[-1].append(each)
        try:
            for batch in batches:
                await self._ask(batch)
        finally:
            self._keep_progress()
        if stops:
            raise stops[0]

    async def _transcribe(self, photo: _Unread, gate: asyncio.Semaphore, stops: list[Exception]) -> None:
        """Turns a photo into a text to read, gives it up for good, or leaves it for the next call."""
        async with gate:
            if stops or not self.photos or self._allowance.seconds_used >= _BUYING_SECONDS:
                stops.append(OutOfTime())
                return
            reading = await self.photos.read_one(photo.photo_url)
        self._charge(reading.cost_usd)
        if not (error := reading.error):
            photo.post, photo.photo_url = replace(photo.post, text=reading.text or ""), ""
            if self.halls.mute.hides("", photo.post.text):
                self._finish(photo)
        elif error.code == UNAVAILABLE and reading.is_passing:
            self.photo_trouble = error
        elif error.code == UNAVAILABLE or (photo.strikes and not reading.is_passing):
            self.photos_lost += 1
            self._finish(photo)
        else:
            self._strike(photo)
            stops.append(error)

    async def _ask(self, batch: list[_Unread]) -> None:
        if self._allowance.seconds_used >= MAX_SECONDS:
            raise OutOfTime
        reply = await propose(self.model, [each.post for each in batch], self.halls)
        self._charge(reply.cost_usd)
        if reply.error:
            for each in batch if reply.is_bad_reply else ():
                self._strike(each)
            raise reply.error
        shown = {each.post.id: each for each in batch}
        for proposal in reply.proposals:
            source = shown.get(text_at(proposal, "post"))
            # On a thread, since a long post must not hold up every other call.
            outcome = await asyncio.to_thread(verify, proposal, source.post, self.halls) if source else None
            if not (source and isinstance(outcome, StatedFact)):
                self.dropped += 1
            elif source.post.post_id not in self._superseded:
                self._keep(outcome, source)
        for each in batch:
            self._finish(each)

    def _keep(self, fact: StatedFact, source: _Unread) -> None:
        post, hall, day = source.post, fact.hall, fact.day.isoformat()
        said = Attestation(
            *(day, fact.until.isoformat() if fact.until else None, fact.kind, fact.status, fact.name, fact.value),
            post_id=post.post_id,
            posted_at=str(jst_iso(post.posted_at)),
            account=digest(day, hall.slug, source.author_id)[:16] if source.author_id else "",
            is_official=hall.owns(post.author),
            is_from_photo=post.id != post.post_id,
            quote=fact.quote,
        )
        settled = post.posted_at + _EDITABLE
        may_hide_an_edit = settled > now_jst() and not said.is_official  # a hall's every post is read anyway
        self.known.store.keep(hall, said, settled.timestamp() if may_hide_an_edit else None)
        if hall in self.known.said:
            self.known.said[hall].append(said)
            self.known.has_facts = True

    def _finish(self, unread: _Unread) -> None:
        unread.is_done = self.has_advanced = True
        for name in {self._name_of(unread), self._name_of(unread, as_anyones=True)}:
            self.known.store.note(name, _READ, _NOTES_LAST)

    def _strike(self, unread: _Unread) -> None:
        self.known.store.note(self._name_of(unread), str(unread.strikes + 1), _NOTES_LAST)

    def _keep_progress(self) -> None:
        read, unmarked, self._unmarked = defaultdict(list), self._unmarked, []
        for search, interval, unread in unmarked:
            if all(each.is_done for each in unread):
                read[search.progress].append(interval)
                read[search.texts].append(interval)
            else:
                self._unmarked.append((search, interval, unread))
        for progress, intervals in read.items():
            self.known.store.note(progress.name, progress.mark_read(intervals, self.known.reach), _PROGRESS_LASTS)

    def _charge(self, usd: float) -> None:
        self.model_cost_usd = add_usd(self.model_cost_usd, usd)
        self.access.runs.charge(Usage(model_cost_usd=usd))


def _contents(post: Post, page: Page, author: str) -> list[_Unread]:
    if not (at := time_of(post)):
        return []
    author_id = page.origins[post["id"]].author_id
    urls = [each["url"] for each in post.get("media", ()) if each["type"] == "photo"]
    photos = (_Unread(PostToRead(f"{post['id']}-{n}", "", at, author), author_id, url) for n, url in enumerate(urls, 1))
    return [_Unread(PostToRead(post["id"], post["text"], at, author), author_id), *photos]
