"""A page of posts as X writes it: with only the fields and expansions that were asked for."""

from collections.abc import Mapping, Sequence
from datetime import UTC
from typing import Any

from hall_toolkit.testing.photos import photo_url
from hall_toolkit.testing.posts import SimulatedPost
from hall_toolkit.testing.timeline import Timeline

Body = dict[str, Any]
Params = Mapping[str, str]
_SHORT_TEXT = 140
_NEWER_NAMES = {
    "note_tweet": "note_post",
    "referenced_tweets": "referenced_posts",
    "edit_history_tweet_ids": "edit_history_post_ids",
    "tweets": "posts",
}


def user_of(post: SimulatedPost) -> Body:
    return {"id": post.author_id, "name": post.display_name, "username": post.username}


def page(params: Params, posts: Sequence[SimulatedPost], timeline: Timeline) -> Body:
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
        includes["users"] = list({post.username: user_of(post) for post in posts}.values())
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
    if not (post.has_photo or post.has_video):
        return None
    kind, address = ("video", "preview_image_url") if post.has_video else ("photo", "url")
    return {"media_key": f"3_{post.id}", "type": kind, address: photo_url(post), "alt_text": post.image_alt}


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
        "text": text[:_SHORT_TEXT] + "…" * is_long,
        "edit_history_tweet_ids": _versions(post, edits),
        "created_at": f"{post.created_at.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z",
        "author_id": post.author_id,
        "conversation_id": post.conversation_id,
        "in_reply_to_user_id": post.reply_to and post.reply_to.author_id,
        "referenced_tweets": [{"type": kind, "id": each.id} for kind, each in _references(post)] or None,
        "attachments": media and {"media_keys": [media["media_key"]]},
        **({"note_tweet": {"text": text, **entities}} if is_long else entities),
    }
