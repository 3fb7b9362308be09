"""X's query language, as far as the simulator knows it. Words match as substrings; how X splits Japanese is unknown."""

import re
from collections.abc import Callable
from typing import NamedTuple

from hall_toolkit.testing.posts import SimulatedPost


class Rule(NamedTuple):
    matches: Callable[[SimulatedPost], bool]
    stands_alone: bool


def parse_query(query: str) -> Callable[[SimulatedPost], bool]:
    """Raises ValueError, in X's manner, for a query that X would reject."""
    if query.count('"') % 2:
        raise ValueError("no viable alternative at character '\"'")
    tokens = re.findall(r'"[^"]*"|[()]|-(?=\S)|[^\s()"]+', query)[::-1]
    rule = _any_of(tokens)
    if tokens:
        raise ValueError("extraneous input ')'")
    if not rule.stands_alone:
        raise ValueError("Rules must contain at least one positive, non-stopword clause")
    return rule.matches


def _any_of(tokens: list[str]) -> Rule:
    rules = [_all_of(tokens)]
    while tokens and tokens[-1] == "OR":
        tokens.pop()
        rules.append(_all_of(tokens))
    return Rule(lambda post: any(rule.matches(post) for rule in rules), all(rule.stands_alone for rule in rules))


def _all_of(tokens: list[str]) -> Rule:
    rules = []
    while tokens and tokens[-1] not in ("OR", ")"):
        rules.append(_one(tokens))
    if not rules:
        raise ValueError("no viable alternative at input")
    return Rule(lambda post: all(rule.matches(post) for rule in rules), any(rule.stands_alone for rule in rules))


def _one(tokens: list[str]) -> Rule:
    token = tokens.pop()
    if token == "-" and tokens and tokens[-1] != ")":
        negated = _one(tokens)
        return Rule(lambda post: not negated.matches(post), False)
    if token == "(":
        group = _any_of(tokens)
        if not tokens:
            raise ValueError("missing ')'")
        tokens.pop()
        return group
    if token == "AND" or re.match(r"""(since|until|filter|min_faves):|[^"]*['\[]""", token):
        raise ValueError(f"Reference to invalid operator or character in '{token}'")
    if token.startswith("from:"):
        return Rule(lambda post: post.username.lower() == token[5:].lower(), True)
    if token.startswith(("is:", "has:", "lang:")):
        return Rule(lambda post: token in _traits(post), False)
    return Rule(lambda post: token.strip('"').lower() in post.text.lower(), True)


def _traits(post: SimulatedPost) -> set[str]:
    image = post.image_alt is not None
    traits = {
        "lang:ja": True,
        "is:retweet": post.is_repost,
        "has:images": image,
        "has:media": image,
        "has:links": post.link,
    }
    return {name for name, applies in traits.items() if applies}
