"""Composes the query that is sent to X."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from hall_toolkit.core.errors import invalid
from hall_toolkit.core.halls import Hall, Mute
from hall_toolkit.services.x.query_check import can_stand_alone
from hall_toolkit.services.x.window import Window

_NO_MUTE = Mute()
_KATAKANA = re.compile("[ァ-ヺー]+")


def limit_for(window: Window) -> int:
    return 1024 if window.needs_archive else 512


def compose_query(
    query: str | None,
    halls: Sequence[Hall],
    username: str | None,
    *,
    limit: int,
    other_spellings: bool,
    mute: Mute = _NO_MUTE,
) -> tuple[str, bool]:
    """The query, and whether any other spelling had to be left out to keep it within `limit`."""
    if query and not (halls or username or can_stand_alone(query)):
        raise invalid("query", "除外（-語）や is:、has:、lang: だけでは検索できません。語か halls を加えてください。")

    def around(terms: list[str]) -> str:
        names = f"({' OR '.join(terms)})" if len(terms) > 1 else "".join(terms)
        parts = (query and f"({query})", names, username and f"from:{username}", "-is:retweet")
        return " ".join(filter(None, parts))

    terms = [f'"{hall.name}"' for hall in halls]
    if len(around(terms)) > limit:
        raise invalid("halls", f"検索式が X の上限（{limit}文字）を超えます。店舗を減らすか query を短くしてください。")
    is_trimmed = False
    # Each hall's best extra term comes before any hall's second best.
    for rank in zip_longest(*map(_extra_terms, halls)) if other_spellings else ():
        for term in rank:
            if term is None or term in terms:
                continue
            if len(around([*terms, term])) <= limit:
                terms.append(term)
            else:
                is_trimmed = True
    return with_mutes(around(terms), mute, limit), is_trimmed


def with_mutes(query: str, mute: Mute, limit: int) -> str:
    """Leaves muted posts unbought, as far as there is room. The caller must still hide those that come."""
    words = (word for word in mute.words if word.isprintable() and not {'"', "\\"} & set(word))
    for term in (*(f' -"{word}"' for word in words), *(f" -from:{account}" for account in mute.accounts)):
        if len(query) + len(term) <= limit:
            query += term
    return query


def _term(word: str) -> str:
    """A word from a hall file, which must not act as an operator."""
    return word if word.isalpha() and not word.isascii() else f'"{word}"'


def _extra_terms(hall: Hall) -> list[str]:
    paired = [f"({_term(name)} ({' OR '.join(map(_term, hall.area))}))" for name in hall.short_names if hall.area]
    # X may take a run of katakana as one word, in which neither half would be found.
    halves = [(name, word) for name in hall.short_names for word in hall.area if _KATAKANA.fullmatch(name + word)]
    joined = [run for name, word in halves for run in (word + name, name + word)]
    accounts = [f"from:{account}" for account in hall.accounts]
    return [*accounts, *(f'"{alias}"' for alias in hall.aliases), *paired, *joined]
