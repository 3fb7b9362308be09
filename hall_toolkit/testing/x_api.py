"""The X API v2 endpoints that the toolkit uses: their query language, their pages and their bill."""

import math
import re
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from typing import NamedTuple

from hall_toolkit.testing.simulated_posts import POST_ID, Body, SimulatedPost, Timeline, as_searched, time_in_id

Matcher = Callable[[SimulatedPost], bool]
Params = Mapping[str, str]
_TRAITS: dict[str, Callable[[SimulatedPost], object]] = {
    "lang:ja": lambda post: True,
    "is:retweet": lambda post: post.is_repost,
    "is:reply": lambda post: post.reply_to,
    "is:quote": lambda post: post.quote_of,
    "has:images": lambda post: post.has_photo,
    "has:videos": lambda post: post.has_video,
    "has:video_link": lambda post: post.has_video,
    "has:media": lambda post: post.has_media,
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


class Clause(NamedTuple):
    matches: Matcher
    stands_alone: bool


def parse_query(query: str) -> Matcher:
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


def _any_of(tokens: list[str]) -> Clause:
    rules = [_all_of(tokens)]
    while tokens and tokens[-1] == "OR":
        tokens.pop()
        rules.append(_all_of(tokens))
    if len(rules) == 1:
        return rules[0]
    return Clause(lambda post: any(rule.matches(post) for rule in rules), all(rule.stands_alone for rule in rules))


def _all_of(tokens: list[str]) -> Clause:
    rules = []
    while tokens and tokens[-1] not in ("OR", ")"):
        rules.append(_one(tokens))
    if not rules:
        raise ValueError("no viable alternative at input")
    if len(rules) == 1:
        return rules[0]
    return Clause(lambda post: all(rule.matches(post) for rule in rules), any(rule.stands_alone for rule in rules))


def _one(tokens: list[str]) -> Clause:
    token = tokens.pop()
    if token == "-" and tokens and tokens[-1] != ")":
        negated = _one(tokens)
        return Clause(lambda post: not negated.matches(post), False)
    if token == "(":
        group = _any_of(tokens)
        if not tokens:
            raise ValueError("missing ')'")
        tokens.pop()
        return group
    if token == "AND" or re.match(r"""(since|until|filter|min_faves):|[^"]*['\[]""", token):
        raise ValueError(f"Reference to invalid operator or character in '{token}'")
    return _term(token)


def _term(token: str) -> Clause:
    operator, _, value = token.partition(":")
    value = as_searched(value.strip('"'))
    if operator in ("is", "has", "lang") and value:
        return Clause(lambda post: bool(_TRAITS.get(token, lambda _: False)(post)), False)
    if operator in _VALUES and value:
        return Clause(lambda post: value in (each.lower() for each in _VALUES[operator](post)), True)
    if operator == "url" and value:
        return Clause(lambda post: value in (post.link or "").lower(), True)
    words = as_searched(token.strip('"'))
    return Clause(lambda post: words in post.searchable, True)


_SHORT_TEXT = 140
_NEWER_NAMES = {
    "note_tweet": "note_post",
    "referenced_tweets": "referenced_posts",
    "edit_history_tweet_ids": "edit_history_post_ids",
    "tweets": "posts",
}


def _user(post: SimulatedPost) -> Body:
    return {"id": post.author_id, "name": post.display_name, "username": post.username}


def _page(params: Params, posts: Sequence[SimulatedPost], timeline: Timeline) -> Body:
    if not posts:
        return {}
    names = _NEWER_NAMES if "post.fields" in params else {}  # the reply follows the request's vocabulary
    expansions = params.get("expansions", "").split(",")
    fields = params.get("post.fields") or params.get("tweet.fields", "")
    asked = {"id", "text", "edit_history_tweet_ids", *fields.split(","), *(each.split(".")[0] for each in expansions)}
    referenced = list({each.id: each for post in posts for _, each in _references(post)}.values())
    edits = timeline.edits([*posts, *referenced])

    def item(post: SimulatedPost) -> Body:
        return _only(asked, {names.get(name, name): value for name, value in _item(post, edits).items()})

    includes: Body = {}
    if "author_id" in expansions:
        includes["users"] = list({post.username: _user(post) for post in posts}.values())
    if "attachments.media_keys" in expansions:
        media_fields = {"media_key", "type", *params.get("media.fields", "").split(",")}
        includes["media"] = [_only(media_fields, media) for post in posts if (media := _media(post))]
    if {"referenced_tweets.id", "referenced_posts", "referenced_posts.id"} & set(expansions):
        includes[names.get("tweets", "tweets")] = [item(post) for post in referenced]
    includes = {name: items for name, items in includes.items() if items}
    return {"data": [item(post) for post in posts], **({"includes": includes} if includes else {})}


def _only(names: set[str], item: Body) -> Body:
    return {name: value for name, value in item.items() if name in names and value is not None}


def _references(post: SimulatedPost) -> list[tuple[str, SimulatedPost]]:
    return [(kind, each) for kind, each in (("replied_to", post.reply_to), ("quoted", post.quote_of)) if each]


def _media(post: SimulatedPost) -> Body | None:
    if not post.has_media:
        return None
    kind, address = ("video", "preview_image_url") if post.has_video else ("photo", "url")
    url = f"https://media.demo.invalid/media/{post.id}.png"
    return {"media_key": f"3_{post.id}", "type": kind, address: url, "alt_text": post.image_alt}


def _versions(post: SimulatedPost, edits: Mapping[str, SimulatedPost]) -> list[str]:
    while post.id in edits:
        post = edits[post.id]
    ids = [post.id]
    while post.edit_of:
        post = post.edit_of
        ids.append(post.id)
    return ids[::-1]


def _item(post: SimulatedPost, edits: Mapping[str, SimulatedPost]) -> Body:
    links = [link for link in (post.link, post.quote_of and post.quote_of.url) if link]
    urls = [
        {"url": f"https://t.demo.invalid/{post.id[-6:]}{'q' * i}", "expanded_url": to} for i, to in enumerate(links)
    ]
    text = " ".join([post.text, *(each["url"] for each in urls)])
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    entities = {"entities": {"urls": urls}} if urls else {}
    is_long, media = len(text) > _SHORT_TEXT, _media(post)
    return {
        "id": post.id,
        "text": text[:_SHORT_TEXT] + "…" if is_long else text,
        "edit_history_tweet_ids": _versions(post, edits),
        "created_at": _stamp(post.created_at),
        "author_id": post.author_id,
        "conversation_id": post.conversation_id,
        "in_reply_to_user_id": post.reply_to and post.reply_to.author_id,
        "referenced_tweets": [{"type": kind, "id": each.id} for kind, each in _references(post)] or None,
        "attachments": media and {"media_keys": [media["media_key"]]},
        **({"note_tweet": {"text": text, **entities}} if is_long else entities),
    }


_MILLS = {"post": 5, "user": 10, "recent": 5, "all": 10}  # the last two are for a request for counts


class XBill:
    """A post or a user is charged for once a UTC day."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._day = datetime.now(UTC).date()
        self._charged: set[tuple[str, str]] = set()
        self._mills = 0

    @property
    def usd(self) -> float:
        return self._mills / 1000

    def charge(self, reply: Body, path: str) -> None:
        if "total_tweet_count" in reply.get("meta", {}):
            with self._lock:
                self._mills += _MILLS["all" if path.endswith("/all") else "recent"]
            return
        data, includes = reply.get("data", []), reply.get("includes", {})
        posts = [*(data if isinstance(data, list) else []), *includes.get("tweets", []), *includes.get("posts", [])]
        users = [*([data] if "username" in data else []), *includes.get("users", [])]
        items = {("post", post["id"]) for post in posts} | {("user", user["id"]) for user in users}
        with self._lock:
            if (today := datetime.now(UTC).date()) != self._day:
                self._day, self._charged = today, set()
            self._mills += sum(_MILLS[kind] for kind, _ in items - self._charged)
            self._charged |= items


_GRANULARITIES = {"minute": 60, "hour": 3600, "day": 86400}


def problem(kind: str, detail: str, **more: object) -> Body:
    return {"title": detail, "detail": detail, "type": f"https://api.x.com/2/problems/{kind}", **more}


def answer_x(path: str, params: Params, timeline: Timeline) -> tuple[int, Body]:
    try:
        if path in ("/2/tweets/search/recent", "/2/tweets/search/all"):
            return 200, _search(params, timeline, is_recent=path.endswith("recent"))
        if path in ("/2/tweets/counts/recent", "/2/tweets/counts/all"):
            return 200, _counts(params, timeline, is_recent=path.endswith("recent"))
        if name := re.fullmatch(r"/2/users/by/username/(\w{1,15})", path):
            own = next((post for post in timeline.between() if post.username.lower() == name[1].lower()), None)
            return 200, {"data": _user(own)} if own else {"errors": [_not_found(name[1])]}
        if user_id := re.fullmatch(r"/2/users/([0-9]+)/tweets", path):
            return 200, _posts_of(user_id[1], params, timeline)
        if path == "/2/tweets":
            return 200, _lookup(params, timeline)
    except ValueError as error:
        return 400, problem("invalid-request", "Invalid Request", errors=[{"message": str(error)}])
    if path == "/2/usage/tweets":
        return 200, {"data": {"project_usage": "0", "project_cap": "2000000"}}
    return 404, {"title": "Not Found"}


def _not_found(value: str) -> Body:
    return problem("resource-not-found", f"Could not find [{value}].", resource_id=value, value=value)


def _search(params: Params, timeline: Timeline, *, is_recent: bool) -> Body:
    matches, oldest = _read_search(params, is_recent=is_recent)
    return _newest(params, timeline, matches, range(10, 101 if is_recent else 501), oldest)


def _counts(params: Params, timeline: Timeline, *, is_recent: bool) -> Body:
    """One page: with no `start_time`, the archive's is of the last 30 days."""
    matches, oldest = _read_search(params, is_recent=is_recent)
    if not (width := _GRANULARITIES.get(params.get("granularity", "hour"))):
        raise ValueError(f"granularity must be one of {list(_GRANULARITIES)}")
    last = _time(params, "end_time") or datetime.now(UTC) - timedelta(seconds=30)
    first = _time(params, "start_time") or max(oldest, last - timedelta(days=30))
    if first >= last:
        raise ValueError("Invalid 'start_time': it must be before 'end_time'")
    hits = Counter(int(post.created_at.timestamp()) // width for post in timeline.between(first, last) if matches(post))
    inner = range(int(first.timestamp()) // width + 1, math.ceil(last.timestamp() / width))
    edges = [first, *(datetime.fromtimestamp(n * width, UTC) for n in inner), last]
    spans = [
        {"start": _stamp(start), "end": _stamp(end), "tweet_count": hits[int(start.timestamp()) // width]}
        for start, end in pairwise(edges)
    ]
    return {"data": spans, "meta": {"total_tweet_count": hits.total()}}


def _stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z"


def _read_search(params: Params, *, is_recent: bool) -> tuple[Matcher, datetime]:
    """The query as a test, and the earliest time that may be asked for."""
    query, now = params.get("query", ""), datetime.now(UTC)
    if len(query) > (512 if is_recent else 1024):
        raise ValueError("The query is too long")
    oldest = now - timedelta(days=7) if is_recent else datetime(2006, 3, 21, tzinfo=UTC)
    for name in ("start_time", "end_time"):
        if (moment := _time(params, name)) and not oldest <= moment <= now - timedelta(seconds=10):
            raise ValueError(f"Invalid '{name}': it is too old, or under 10 seconds old")
    return parse_query(query), oldest


def _posts_of(author_id: str, params: Params, timeline: Timeline) -> Body:
    excluded = params.get("exclude", "")

    def is_shown(post: SimulatedPost) -> bool:
        is_excluded = (post.is_repost and "retweets" in excluded) or (post.reply_to and "replies" in excluded)
        return post.author_id == author_id and not is_excluded

    return _newest(params, timeline, is_shown, range(5, 101))


def _time(params: Params, name: str) -> datetime | None:
    return datetime.strptime(params[name], "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=UTC) if name in params else None


def _newest(params: Params, timeline: Timeline, matches: Matcher, sizes: range, oldest: datetime | None = None) -> Body:
    if (size := int(params.get("max_results", 10))) not in sizes:
        raise ValueError(f"max_results must be between {sizes[0]} and {sizes[-1]}")
    start, end = _time(params, "start_time"), _time(params, "end_time")
    if start and end and start > end:
        raise ValueError("Invalid 'start_time': it must be before 'end_time'")
    token = (params.get("next_token") or params.get("pagination_token") or "").removeprefix("before")
    bounds = [each for each in (token, params.get("until_id")) if each]
    if not all(map(POST_ID.fullmatch, [*bounds, params.get("since_id", "0")])):
        raise ValueError("Invalid token or id")
    ids = range(int(params.get("since_id", -(2**63))) + 1, min(map(int, bounds), default=2**63))
    if bounds and not end:
        end = time_in_id(str(ids.stop)) + timedelta(seconds=1)
    found = (post for post in timeline.between(start or oldest, end) if matches(post) and int(post.id) in ids)
    posts = list(islice(found, size + 1))
    shown = posts[:size]
    meta: Body = {"newest_id": shown[0].id, "oldest_id": shown[-1].id} if shown else {}
    if len(posts) > size:
        meta["next_token"] = f"before{shown[-1].id}"
    return _page(params, shown, timeline) | {"meta": {"result_count": len(shown), **meta}}


def _lookup(params: Params, timeline: Timeline) -> Body:
    ids = params.get("ids", "").split(",")
    if len(ids) > 100 or not all(map(POST_ID.fullmatch, ids)):
        raise ValueError("ids must be 1 to 100 numbers")
    found = {each: timeline.find(each) for each in ids}
    errors = [_not_found(each) for each, post in found.items() if not post]
    return _page(params, list(filter(None, found.values())), timeline) | ({"errors": errors} if errors else {})
