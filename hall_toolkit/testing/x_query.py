"""X's query language, as far as the simulator knows it. Words match as substrings; how X splits Japanese is unknown."""

import re
from collections.abc import Callable
from typing import NamedTuple

from hall_toolkit.testing.posts import SimulatedPost, as_searched

_TRAITS: dict[str, Callable[[SimulatedPost], object]] = {
    "lang:ja": lambda post: True,
    "is:retweet": lambda post: post.is_repost,
    "is:reply": lambda post: post.reply_to,
    "is:quote": lambda post: post.quote_of,
    "has:images": lambda post: post.has_photo,
    "has:videos": lambda post: post.has_video,
    "has:video_link": lambda post: post.has_video,
    "has:media": lambda post: post.has_photo or post.has_video,
    "has:links": lambda post: post.link or post.quote_of,
    "has:hashtags": lambda post: "#" in post.searchable,
    "has:mentions": lambda post: re.search("@[a-z0-9_]", post.searchable),
}
_VALUES: dict[str, Callable[[SimulatedPost], tuple[str, ...]]] = {
    "from": lambda post: (post.username, post.author_id),
    "to": lambda post: (post.reply_to.username, post.reply_to.author_id) if post.reply_to else (),
    "conversation_id": lambda post: (post.conversation_id,),
    "in_reply_to_tweet_id": lambda post: (post.reply_to.id,) if post.reply_to else (),
    "quotes_of_tweet_id": lambda post: (post.quote_of.id,) if post.quote_of else (),
}


class Rule(NamedTuple):
    matches: Callable[[SimulatedPost], bool]
    stands_alone: bool


def parse_query(query: str) -> Callable[[SimulatedPost], bool]:
    """Raises ValueError, in X's manner, for a query that X would reject."""
    if query.count('"') % 2:
        raise ValueError("no viable alternative at character '\"'")
    tokens = re.findall(r'(?:url:)?"[^"]*"|[()]|-(?=\S)|[^\s()"]+', query)[::-1]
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
    if len(rules) == 1:
        return rules[0]
    return Rule(lambda post: any(rule.matches(post) for rule in rules), all(rule.stands_alone for rule in rules))


def _all_of(tokens: list[str]) -> Rule:
    rules = []
    while tokens and tokens[-1] not in ("OR", ")"):
        rules.append(_one(tokens))
    if not rules:
        raise ValueError("no viable alternative at input")
    if len(rules) == 1:
        return rules[0]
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
    return _term(token)


def _term(token: str) -> Rule:
    operator, _, value = token.partition(":")
    value = as_searched(value.strip('"'))
    if operator in ("is", "has", "lang") and value:
        return Rule(lambda post: bool(_TRAITS.get(token, lambda _: False)(post)), False)
    if operator in _VALUES and value:
        return Rule(lambda post: value in (each.lower() for each in _VALUES[operator](post)), True)
    if operator == "url" and value:
        return Rule(lambda post: value in (post.link or "").lower(), True)
    words = as_searched(token.strip('"'))
    return Rule(lambda post: words in post.searchable, True)
