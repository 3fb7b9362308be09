"""The searches for one hall's count. The main ones share out every post that names the hall, likeliest first.

Each leaves out what the earlier ones hold, so no post is paid for twice. That stays true if X ignores a
one-character term such as 人: the posts that it would have found then fall to a later search.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hall_toolkit.core.halls import Hall, Mute
from hall_toolkit.services.x.query import compose_query, with_mutes

_TOTALS = (
    *("訂正", "正しくは", "間違"),
    *("人中", "名中", "打ち切り", "打切", "抽選人数", "参加人数", "参加者", "抽選参加", "総数"),
    *("人でした", "名でした", "人参加", "人が抽選", "人くらい", "人ぐらい", "人前後", "人ほど", "人超え"),
)
_PEOPLE = ("人", "名")
_OTHER_PEOPLE = ("番", "昨日", "先週", "プレゼント", "上限", "先着", "予想")
_DRAW = ("抽選", "並び")
_OWN_TICKET = ("番", "番で", "番だ", "番引", "番から", "良番", "クソ番", "負け", "整理券")
_PEOPLE_IN_WORDS = (
    *("人で", "人だ", "人も", "人と", "人の", "人って", "人らしい", "人並", "人以上"),
    *("名で", "名が", "名の", "名様", "抽選約"),
)


@dataclass(frozen=True)
class Search:
    query: str
    author: str = ""  # where the query admits only the hall's own accounts, or only its reporters: one of them
    is_follow_up: bool = False  # for what else the accounts that gave a count wrote that morning


class Searches:
    def __init__(self, hall: Hall, mute: Mute, limit: int) -> None:
        self._hall, self._mute, self._limit = hall, mute, limit
        parts = [
            _any(_TOTALS),
            f"{_any(_PEOPLE)} {_none(_OTHER_PEOPLE, _TOTALS)}",
            f"{_any(_PEOPLE)} {_any(_OTHER_PEOPLE)} {_none(_TOTALS)}",
            f"{_any(_DRAW)} {_none(_OWN_TICKET, _PEOPLE, _TOTALS)}",
            f"{_any(_DRAW)} {_any(_OWN_TICKET)} {_none(_PEOPLE, _TOTALS)}",
            _none(_DRAW, _PEOPLE, _TOTALS),
        ]
        in_words = f"{_any(_PEOPLE_IN_WORDS)} {_none(_TOTALS)}"
        self._names, is_crowded = self._names_within(limit - max(map(len, [*parts, in_words])) - 1)
        self.totals, self.people, self.other_people, self.draw, self.tickets, self.rest = map(self._with, parts)
        self.people_in_words = self._with(in_words)
        every_name, self.is_trimmed = self._names_within(limit)
        self.everything = Search(with_mutes(every_name, mute, limit))
        if is_crowded:  # the others had no room for some of the hall's names
            self.rest = self.everything
        self.own = list(self._by(hall.accounts, "-is:retweet"))
        self.reporters = list(self._by(hall.reporters, f"{_any([hall.name, *hall.short_names][:3])} -is:retweet"))

    def for_counts(self, counts: Sequence[int]) -> Search:
        """Finds whoever else gave one of these numbers, which X can match whatever it does with 人."""
        return self._with(_any(list(dict.fromkeys(form for count in counts for form in (f"{count}", f"{count:,}")))))

    def follow_up(self, author_ids: Sequence[str]) -> Search:
        authors = " OR ".join(f"from:{each}" for each in author_ids)
        query = with_mutes(f"({authors}) -is:retweet", Mute(words=self._mute.words), self._limit)
        return Search(query, is_follow_up=True)

    def _with(self, words: str) -> Search:
        return Search(with_mutes(f"{self._names} {words}", self._mute, self._limit))

    def _names_within(self, room: int) -> tuple[str, bool]:
        return compose_query(None, [replace(self._hall, accounts=())], None, limit=room, other_spellings=True)

    def _by(self, accounts: Sequence[str], words: str) -> Iterator[Search]:
        heard = [account for account in accounts if not self._mute.hides(account, "")]
        size = (self._limit - len(words)) // len("from:123456789012345 OR ")
        for first in range(0, len(heard), size):
            authors = " OR ".join(f"from:{account}" for account in heard[first : first + size])
            yield Search(with_mutes(f"({authors}) {words}", Mute(words=self._mute.words), self._limit), heard[first])


def _any(words: Sequence[str]) -> str:
    return "(" + " OR ".join(f'"{word}"' for word in words) + ")"


def _none(*lists: Sequence[str]) -> str:
    return " ".join(f'-"{word}"' for words in lists for word in words)
