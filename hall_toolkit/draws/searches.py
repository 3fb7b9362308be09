"""The searches for one hall's count. The main ones share out every post that names the hall, likeliest first.

Each leaves out what the earlier ones hold, so no post is paid for twice. That stays true if X ignores a
one-character term such as 人: the posts that it would have found then fall to a later search.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from hall_toolkit.core.halls import Hall, Mute
from hall_toolkit.japanese.counts import CORRECTION_WORDS
from hall_toolkit.runtime.store.ledger import digest
from hall_toolkit.services.x.query import any_of, compose_query, with_mutes

_TOTALS = (
    *("訂正", "正しくは", "間違"),
    *("人中", "名中", "打ち切り", "打切", "抽選人数", "参加人数", "参加者", "抽選参加", "総数"),
    *("人でした", "名でした", "人参加", "人が抽選", "人くらい", "人ぐらい", "人前後", "人ほど", "人超え"),
)
_PEOPLE = ("人", "名")
_OTHER_PEOPLE = "昨日 先週 プレゼント 上限 先着 予想 友人 隣の人 この人 人多 人気 すごい人".split()  # noqa: SIM905
_DRAW = ("抽選", "並び")
_OWN_TICKET = ("番", "番で", "番だ", "番引", "番から", "良番", "クソ番", "負け", "整理券")
_PEOPLE_IN_WORDS = (
    *("人で", "人だ", "人も", "人と", "人の", "人って", "人らしい", "人並", "人以上"),
    *("名で", "名が", "名の", "名様", "抽選約"),
)
_HALLS_OWN = (*_DRAW, *_PEOPLE, "抽せん", "名様", "名さま", "人数", "参加", "打ち切り", "整理券", "名で", "人で")
_AUTHOR = "from:1234567890123456789 OR "


@dataclass(frozen=True)
class Search:
    query: str
    keys: tuple[str, ...]  # under which its progress is kept
    author: str = ""  # where the query admits only the hall's own accounts, or only its reporters: one of them
    is_follow_up: bool = False  # for what the accounts that gave a count wrote later
    within: tuple[str, ...] = ()  # keys of searches whose progress spares this one


class Searches:
    def __init__(self, hall: Hall, mute: Mute, limit: int) -> None:
        self._hall, self._mute, self._limit = hall, mute, limit
        parts = [
            f"{any_of(_PEOPLE)} {_none(_OTHER_PEOPLE, _TOTALS)}",  # people
            f"{any_of(_DRAW)} {_none(_OWN_TICKET, _PEOPLE, _TOTALS)}",  # the draw alone, as with 123/1480
            f"{any_of(_PEOPLE)} {any_of(_OTHER_PEOPLE)} {_none(_TOTALS)}",  # people who are seldom the draw's
            _none(_DRAW, _OWN_TICKET, _PEOPLE, _TOTALS),  # chatter
            f"{any_of(_OWN_TICKET)} {_none(_PEOPLE, _TOTALS)}",  # ticket numbers
            f"{any_of(_PEOPLE_IN_WORDS)} {_none(_TOTALS)}",  # no share: people again, for when X ignores 人
        ]
        recap = f"({any_of(_TOTALS)} OR ({any_of([*_DRAW, '並ん'])} {any_of([*_PEOPLE, '名様'])}))"
        self._names, is_crowded = self._names_within(limit - max(map(len, [*parts, recap])) - 1)
        self.totals, self.recap, others = self._with(any_of(_TOTALS)), self._with(recap), self._with(_none(_TOTALS))
        *self.shares, self.people_in_words = (replace(self._with(part), within=others.keys) for part in parts)
        self.people = self.shares[0]
        self.bare_recap = self._with(f"抽選 {_none(_OWN_TICKET, _PEOPLE, _TOTALS)}")  # for when X ignores 人
        every_name, self.is_trimmed = self._names_within(limit)
        if is_crowded:  # the others had no room for some of the hall's names
            self.shares[-1] = self._search(every_name)
        self.others = replace(others, within=self.shares[-1].keys)  # the last share is read when the rest have been
        self.own = list(self._by(hall.accounts, any_of([*_HALLS_OWN, *CORRECTION_WORDS])))
        short_names = any_of([hall.name, *hall.short_names][:3])
        self.reporters = list(self._by(hall.reporters, short_names))
        self.reporters_recaps = list(self._by(hall.reporters, f"{short_names} {any_of(_DRAW)}"))
        self._later_words = [*CORRECTION_WORDS, "抽選", "人数", hall.short_name or hall.name]
        room = limit - len(any_of(self._later_words)) - len("() -is:retweet ")
        self.most_witnesses = max(1, room // len(f'{_AUTHOR}"1480" OR "1,480" OR '))

    def for_count(self, count: int) -> Search:
        """Finds whoever else gave this number, which X can match whatever it does with 人."""
        return self._with(any_of(_spellings([count])))

    def follow_up(self, author_ids: Sequence[str], counts: Iterable[int], keys: Sequence[str]) -> Search:
        """Only the posts that could change a witness's word, however much else they write."""
        words = any_of([*self._later_words, *_spellings(counts)])
        return Search(self._from(author_ids, words), tuple(keys), is_follow_up=True)

    def corrections(self, author_ids: Sequence[str], keys: Sequence[str]) -> Search:
        return Search(self._from(author_ids, any_of(CORRECTION_WORDS)), tuple(keys), is_follow_up=True)

    def _with(self, words: str) -> Search:
        return self._search(f"{self._names} {words}")

    def _search(self, query: str) -> Search:
        return Search(with_mutes(query, self._mute, self._limit), (digest(query)[:12],))

    def _names_within(self, room: int) -> tuple[str, bool]:
        return compose_query(None, [replace(self._hall, accounts=())], None, limit=room, other_spellings=True)

    def _by(self, accounts: Sequence[str], words: str) -> Iterator[Search]:
        heard = [account for account in accounts if not self._mute.hides(account, "")]
        size = max(1, (self._limit - len(f"() {words} -is:retweet")) // len(_AUTHOR))
        for first in range(0, len(heard), size):
            some = heard[first : first + size]
            yield Search(self._from(some, words), (digest(some, words)[:12],), some[0])

    def _from(self, authors: Sequence[str], words: str) -> str:
        query = f"({' OR '.join(f'from:{each}' for each in authors)}) {words} -is:retweet"
        return with_mutes(query, Mute(words=self._mute.words), self._limit)


def _spellings(counts: Iterable[int]) -> list[str]:
    return [form for count in sorted(counts) for form in (f"{count}", f"{count:,}")]


def _none(*lists: Sequence[str]) -> str:
    return " ".join(f'-"{word}"' for words in lists for word in words)
