"""The sources that a claim is held against, indexed so that a long thread does not slow each claim, and the outcome."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter

from hall_toolkit.checks.evidence import indexed, link_key
from hall_toolkit.checks.sources import Datum, Entry, Source
from hall_toolkit.core.addresses import post_id_in
from hall_toolkit.core.shapes import Verdict
from hall_toolkit.japanese.figures import Unit

MOST_TRIED = 300  # data or sources for one claim, which keeps the time linear
_NAMES_GROK = re.compile("grok|グロック")
_NAMES_AN_IMAGE = re.compile("画像|読み取|文字起こし")

_VALUE = itemgetter(0)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    url: str | None
    reason: str
    source: Source | None = None  # what supports it; None for a sum
    datum: Datum | None = None

    @property
    def is_supported(self) -> bool:
        return self.verdict != "unsupported"


def unsupported(reason: str, url: str | None = None) -> Judgement:
    return Judgement("unsupported", url, reason)


def supported(source: Source, reason: str, datum: Datum | None = None) -> Judgement:
    url = datum.url if datum else source.url
    if source.is_secondhand:
        return Judgement("secondhand", url, f"{reason}元の投稿や画像で確かめてください。", source, datum)
    return Judgement("matched", url, reason, source, datum)


class Scope:
    def __init__(self, sources: Sequence[Source], urls: tuple[str, ...] = ()) -> None:
        self.sources = sources
        self.urls = urls  # the posts that the claim links to; none when it is held against everything
        self.name = "リンク先の投稿" if urls else "取得した資料"
        self._by_unit: dict[Unit, Sequence[Entry]] = {}

    def data(self, unit: Unit, low: float, high: float, nearest: float = 0) -> Iterator[Datum]:
        """Those whose value is in this range, starting from the end that `nearest` is on."""
        is_downward = nearest >= high > low
        entries: Sequence[Entry]
        if self.urls or len(self.sources) == 1:  # a long source may be in many scopes, and is indexed only once
            within = (_within(source.by_value(unit), low, high, is_downward) for source in self.sources)
            entries = sorted(chain.from_iterable(within), key=_VALUE)
        else:
            if unit not in self._by_unit:
                self._by_unit[unit] = sorted((each for one in self.sources for each in one.by_value(unit)), key=_VALUE)
            entries = self._by_unit[unit]
        entries = _within(entries, low, high, is_downward)
        for _, source, entry in reversed(entries) if is_downward else entries:
            if (datum := entry if isinstance(entry, Datum) else source.data.get(entry)) and self._cites(datum):
                yield datum

    def holding(self, words: str) -> Sequence[Source]:
        """The sources that hold these words."""
        if len(self.sources) <= MOST_TRIED:  # too few to be worth an index
            return [source for source in self.sources if words in source.words]
        lists = [self._by_pair.get(words[i : i + 2], []) for i in range(len(words) - 1)]
        return [source for source in min(lists, key=len, default=self.sources)[:MOST_TRIED] if words in source.words]

    def with_number(self, value: float) -> "Scope":
        """The sources in which this number is written, so that the rest need not be read."""
        return self._by_number.get(value) or Scope([])

    def by(self, author: str | None) -> "Scope":
        """What this account posted; for None, what any hall's own account did."""
        return self._by_author.get(author) or Scope([], self.urls)

    def _cites(self, datum: Datum) -> bool:
        """Grok's word on one post does not support a link to another."""
        if not datum.cited or datum.source.cited_keys.isdisjoint(self._keys):
            return True
        return not self._keys.isdisjoint(map(link_key, datum.cited[:MOST_TRIED]))

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(map(link_key, self.urls))

    @cached_property
    def _by_pair(self) -> dict[str, list[Source]]:
        return indexed(self.sources, lambda each: set(map(str.__add__, each.words, each.words[1:])))

    @cached_property
    def _by_number(self) -> dict[float, "Scope"]:
        return {value: Scope(each) for value, each in indexed(self.sources, lambda each: each.numbers).items()}

    @cached_property
    def _by_author(self) -> dict[str | None, "Scope"]:
        posts = indexed(self.sources, lambda each: [each.author, None] if each.is_official else [each.author])
        return {author: Scope(theirs, self.urls) for author, theirs in posts.items()}


class Scopes:
    """`photos` gives the post that each photo's URL belongs to."""

    def __init__(self, sources: Sequence[Source], photos: dict[str, str]) -> None:
        self.everything = Scope(sources)
        self._photos = photos
        self._linked: dict[tuple[tuple[str, ...], bool, bool], Scope] = {}
        self._by_key = indexed(sources, _keys_of)
        self._unlinked = indexed(sources, lambda each: [str(each.kind)] if each.is_secondhand or not each.url else [])

    def of(self, urls: tuple[str, ...], sentence: str = "") -> Scope:
        """A sentence that names Grok or an image rests on those as well as on its links."""
        key = (urls[:MOST_TRIED], bool(_NAMES_GROK.search(sentence)), bool(_NAMES_AN_IMAGE.search(sentence)))
        if key not in self._linked:
            self._linked[key] = self._scope(*key)
        return self._linked[key]

    def _is_a_post(self, url: str) -> bool:
        return bool(post_id_in(url)) or any(source.kind != "own" for source in self._by_key.get(link_key(url), ()))

    def _scope(self, urls: tuple[str, ...], with_grok: bool, with_images: bool) -> Scope:
        posts = tuple(url for url in (self._photos.get(each, each) for each in urls) if self._is_a_post(url))
        if not posts:
            return self.everything
        sources = [source for url in (*posts, *urls) for source in self._by_key.get(link_key(url), ())]
        is_wanted = {"draws": True, "grok": with_grok, "own": len(posts) < len(urls)}
        is_wanted["image"] = with_images and not any(source.kind == "image" for source in sources)
        sources += [source for kind in is_wanted if is_wanted[kind] for source in self._unlinked.get(kind, [])[:20]]
        return Scope(list(dict.fromkeys(sources)), posts)


def _keys_of(source: Source) -> Iterator[str]:
    written = source.document.plain.urls_in(0, len(source.document.text)) if source.kind == "own" else ()
    return map(link_key, filter(None, (source.url, *source.citations, *written)))


def _within(entries: Sequence[Entry], low: float, high: float, is_downward: bool) -> Sequence[Entry]:
    """As many as are tried, from the end that is tried first."""
    first, last = bisect_left(entries, low, key=_VALUE), bisect_right(entries, high, key=_VALUE)
    start = max(first, last - MOST_TRIED) if is_downward else first
    return entries[start : min(last, start + MOST_TRIED)]
