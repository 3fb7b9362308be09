"""The X API v2 endpoints that the toolkit uses."""

import re
import zlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from hall_toolkit.testing.posts import SimulatedPost
from hall_toolkit.testing.x_query import parse_query

Body = dict[str, Any]
Params = Mapping[str, str]
_SHORT_TEXT = 140


def problem(kind: str, detail: str, **more: object) -> Body:
    return {"title": detail, "detail": detail, "type": f"https://api.x.com/2/problems/{kind}", **more}


def answer_x(path: str, params: Params, posts: Sequence[SimulatedPost]) -> tuple[int, Body]:
    try:
        if path in ("/2/tweets/search/recent", "/2/tweets/search/all"):
            return 200, _search(params, posts, is_recent=path.endswith("recent"))
        if name := re.fullmatch(r"/2/users/by/username/(\w{1,15})", path):
            user = next((_user(post) for post in posts if post.username.lower() == name[1].lower()), None)
            return 200, {"data": user} if user else {"errors": [_not_found(name[1])]}
        if user_id := re.fullmatch(r"/2/users/([0-9]+)/tweets", path):
            own = [post for post in posts if _user(post)["id"] == user_id[1]]
            kept = [post for post in own if not (post.is_repost and "retweets" in params.get("exclude", ""))]
            return 200, _newest(params, kept, range(5, 101))
        if path == "/2/tweets":
            return 200, _lookup(params, posts)
    except ValueError as error:
        return 400, problem("invalid-request", "Invalid Request", errors=[{"message": str(error)}])
    if path == "/2/usage/tweets":
        return 200, {"data": {"project_usage": "0", "project_cap": "2000000"}}
    return 404, {"title": "Not Found"}


def _not_found(value: str) -> Body:
    return problem("resource-not-found", f"Could not find [{value}].", resource_id=value, value=value)


def _search(params: Params, posts: Sequence[SimulatedPost], *, is_recent: bool) -> Body:
    query, now = params.get("query", ""), datetime.now(UTC)
    if len(query) > (512 if is_recent else 1024):
        raise ValueError("The query is too long")
    oldest = now - timedelta(days=7) if is_recent else datetime(2006, 3, 21, tzinfo=UTC)
    for name in ("start_time", "end_time"):
        if (moment := _time(params, name)) and not oldest <= moment <= now - timedelta(seconds=10):
            raise ValueError(f"Invalid '{name}': it is too old, or under 10 seconds old")
    matches = parse_query(query)
    return _newest(params, [post for post in posts if post.created_at >= oldest and matches(post)], range(10, 101))


def _time(params: Params, name: str) -> datetime | None:
    return datetime.strptime(params[name], "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=UTC) if name in params else None


def _newest(params: Params, posts: Sequence[SimulatedPost], sizes: range) -> Body:
    if (size := int(params.get("max_results", 10))) not in sizes:
        raise ValueError(f"max_results must be between {sizes[0]} and {sizes[-1]}")
    start, end = _time(params, "start_time"), _time(params, "end_time")
    inside = [post for post in posts if (not start or post.created_at >= start) and (not end or post.created_at < end)]
    inside.sort(key=lambda post: post.created_at, reverse=True)
    more = {"next_token": "simulated"} if len(inside) > size else {}
    return _page(params, inside[:size]) | {"meta": {"result_count": len(inside[:size]), **more}}


def _lookup(params: Params, posts: Sequence[SimulatedPost]) -> Body:
    ids, known = params.get("ids", "").split(","), {post.id: post for post in posts}
    if not all(re.fullmatch("[0-9]{1,19}", each) for each in ids):
        raise ValueError("ids must be numbers")
    errors = [_not_found(each) for each in ids if each not in known]
    return _page(params, [known[each] for each in ids if each in known]) | ({"errors": errors} if errors else {})


def _page(params: Params, posts: Sequence[SimulatedPost]) -> Body:
    """Holds only the fields and expansions that were asked for."""
    expansions = params.get("expansions", "").split(",")
    asked = {"id", "text", *params.get("tweet.fields", "").split(","), *(each.split(".")[0] for each in expansions)}
    includes: Body = {}
    if "author_id" in expansions:
        includes["users"] = list({post.username: _user(post) for post in posts}.values())
    if "attachments.media_keys" in expansions:
        media_fields = {"media_key", "type", *params.get("media.fields", "").split(",")}
        includes["media"] = [_only(media_fields, _photo(post)) for post in posts if post.image_alt is not None]
    data = [_only(asked, _item(post)) for post in posts]
    return {"data": data, **({"includes": includes} if includes else {})} if posts else {}


def _only(names: set[str], item: Body) -> Body:
    return {name: value for name, value in item.items() if name in names}


def _user(post: SimulatedPost) -> Body:
    return {"id": str(zlib.crc32(post.username.encode())), "name": post.display_name, "username": post.username}


def _photo(post: SimulatedPost) -> Body:
    url = f"https://media.demo.invalid/{post.id}.png"
    return {"media_key": f"3_{post.id}", "type": "photo", "url": url, "alt_text": post.image_alt}


def _item(post: SimulatedPost) -> Body:
    short_link = f"https://t.demo.invalid/{post.id[-6:]}"
    text = post.text + (f" {short_link}" if post.link else "")
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    entities = {"entities": {"urls": [{"url": short_link, "expanded_url": post.link}]}} if post.link else {}
    is_long = len(text) > _SHORT_TEXT
    return {
        "id": post.id,
        "text": text[:_SHORT_TEXT] + "…" * is_long,
        "created_at": f"{post.created_at.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
        "author_id": _user(post)["id"],
        **({"note_tweet": {"text": text, **entities}} if is_long else entities),
        **({"attachments": {"media_keys": [f"3_{post.id}"]}} if post.image_alt is not None else {}),
    }
