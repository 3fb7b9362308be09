"""Reads X's replies, in either vocabulary: as posts, or as the failure that they mean."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hall_toolkit.core import errors
from hall_toolkit.core.addresses import is_id, post_url, web_url
from hall_toolkit.core.dates import jst_iso, read_instant
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.halls import HallList
from hall_toolkit.core.prices import x_cost
from hall_toolkit.core.results import Json, dig, list_at, text_at
from hall_toolkit.core.shapes import Media, Post
from hall_toolkit.runtime.http import Reply

WITHHELD = "X が一部の投稿を返さなかったため、この結果には抜けがあります。少し待ってから調べ直してください。"
_USERNAME = re.compile("[A-Za-z0-9_]{1,50}")
_REPOST_OPENING = re.compile("RT @[A-Za-z0-9_]{1,50}: ")
_ARTICLE = re.compile(r"https?://(?:x|twitter)\.com/\w+/article/")


@dataclass(frozen=True)
class Origin:
    """What X said of a post that no result shows. Blank where it was not asked for."""

    author_id: str
    conversation_id: str
    versions: list[str]  # the ids of its edits, oldest first


@dataclass(frozen=True)
class Page:
    posts: list[Post]  # newest first
    items: list[Json]  # the posts as X sent them
    cautions: list[str]
    next_token: str
    cost_usd: float
    not_found: list[str]  # ids that X says do not exist; a protected post is not among them
    unavailable: list[str]  # ids that X says are protected or suspended

    @property
    def is_whole(self) -> bool:
        return WITHHELD not in self.cautions

    @cached_property
    def origins(self) -> dict[str, Origin]:
        """By post id."""
        return {
            item["id"]: Origin(text_at(item, "author_id"), text_at(item, "conversation_id"), _versions(item))
            for item in self.items
        }


def untrusted_fields(*, extended: bool) -> tuple[str, ...]:
    extra = ("posts[].media[].url", "posts[].media[].alt_text", "posts[].links[]") if extended else ()
    return ("posts[].text", "posts[].username", "posts[].display_name", *extra)


def read_page(body: Json, halls: HallList | None, author: Json | None = None, *, is_lookup: bool = False) -> Page:
    """With `halls`, posts get extended mode's keys. `author` stands in for the expansion, which costs money."""
    items = [] if body.get("data") is None else body["data"]
    if not isinstance(items, list):
        raise errors.unreadable_reply("x")
    readable = [item for item in items if is_id(dig(item, "id")) and isinstance(item.get("text"), str)]
    if items and not readable:
        raise errors.unreadable_reply("x")
    users, media = _by("id", list_at(body, "includes", "users")), _by("media_key", list_at(body, "includes", "media"))
    referred = _by("id", list_at(body, "includes", "tweets") or list_at(body, "includes", "posts"))
    posts, partial = [], []
    for item in readable:
        text, is_whole = _text(item, referred)
        post = _post(item, text, author or users.get(text_at(item, "author_id")))
        posts.append(_with_details(post, item, media, halls) if halls else post)
        partial += [] if is_whole else [post["id"]]
    cautions = []
    if skipped := len(items) - len(readable):
        cautions.append(f"形式の崩れた投稿{skipped}件を読めなかったため、除いています。")
    if partial:
        cautions.append(
            f"ID {'、'.join(partial)} はリポストか記事（Article）で、本文が途中までのおそれがあります。"
            "引用する前に、X で元の投稿を開いてください。"
        )
    cost_usd = x_cost(posts=len(items) + len(referred.keys() - {post["id"] for post in posts}), users=len(users))
    problems = [each for each in list_at(body, "errors") if not _is_about_an_expansion(each)]
    gone = {_subject(each): problem_kind(each) for each in problems if is_lookup and is_gone(each)}
    not_found = [post_id for post_id, kind in gone.items() if kind == "resource-not-found"]
    if any(not (is_lookup and is_gone(each)) for each in problems):
        cautions.append(WITHHELD)
    next_token = text_at(body, "meta", "next_token")
    return Page(posts, readable, cautions, next_token, cost_usd, not_found, sorted(gone.keys() - {*not_found}))


def _subject(problem: object) -> str:
    return text_at(problem, "resource_id") or text_at(problem, "value")


def _is_about_an_expansion(problem: object) -> bool:
    """An author, a photo or a quoted post that is gone, beside a post that came."""
    parameter = text_at(problem, "parameter")
    return (
        text_at(problem, "resource_type") in ("user", "media", "place", "poll")
        or text_at(problem, "section") == "includes"
        or bool(text_at(problem, "field"))
        or parameter.startswith(("referenced_", "attachments.", "author_id", "edit_history_", "entities.", "in_reply_"))
    )


def _by(key: str, items: list[Any]) -> dict[str, Json]:
    return {name: item for item in items if (name := text_at(item, key))}


def _note(item: Json) -> object:
    return item.get("note_tweet") or item.get("note_post")


def _versions(item: Json) -> list[str]:
    return list(filter(is_id, list_at(item, "edit_history_tweet_ids") or list_at(item, "edit_history_post_ids")))


def _referred_id(item: Json, *kinds: str) -> str | None:
    if not isinstance(references := item.get("referenced_tweets") or item.get("referenced_posts"), list):
        return None
    return next((each["id"] for each in references if dig(each, "type") in kinds and is_id(each.get("id"))), None)


def _text(item: Json, referred: dict[str, Json]) -> tuple[str, bool]:
    """The post's words, and whether they are all of them."""
    text = text_at(_note(item), "text") or text_at(item, "text")
    # X escapes only these three. html.unescape would also turn "&copy=2" in a URL into "©=2".
    text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    opening, original_id = _REPOST_OPENING.match(text), _referred_id(item, "retweeted", "reposted")
    if original := referred.get(original_id or ""):
        whole, is_whole = _text(original, {})
        return (opening[0] if opening else "") + whole, is_whole
    if original_id or opening:
        return text, not (original_id or text.endswith("…"))  # a cut need not leave a mark
    is_only_a_link = text.startswith("https://") and " " not in text
    if item.get("article") is None and not (is_only_a_link and any(map(_ARTICLE.match, _links(item)))):
        return text, True
    title, article = text_at(item, "article", "title"), text_at(item, "article", "plain_text")
    return "\n\n".join(filter(None, (text, title, article))), bool(article)


def _links(item: Json) -> list[str]:
    entities = [*list_at(_note(item), "entities", "urls"), *list_at(item, "entities", "urls")]
    urls = (web_url(dig(each, "expanded_url")) or web_url(dig(each, "url")) for each in entities)
    own_page = f"/status/{item['id']}/"  # its photo, or "show more"
    return [
        url
        for url in dict.fromkeys(urls)
        if url and not (url.startswith(("https://x.com/", "https://twitter.com/")) and own_page in f"{url}/")
    ]


def _post(item: Json, text: str, author: object) -> Post:
    username = text_at(author, "username")
    username = username if _USERNAME.fullmatch(username) else ""
    return Post(
        id=item["id"],
        created_at=text_at(item, "created_at"),
        text=text,
        username=username,
        display_name=text_at(author, "name"),
        url=post_url(item["id"], username),
    )


def _with_details(post: Post, item: Json, known_media: dict[str, Json], halls: HallList) -> Post:
    post["created_at_jst"] = jst_iso(read_instant(item.get("created_at")))
    attached = [known_media.get(key) for key in list_at(item, "attachments", "media_keys") if isinstance(key, str)]
    media = [
        Media(type=text_at(each, "type"), url=url, alt_text=text_at(each, "alt_text"))
        for each in attached
        if (url := web_url(dig(each, "url")) or web_url(dig(each, "preview_image_url")))
    ]
    if media:
        post["media"] = media
    if links := _links(item):
        post["links"] = links
    if any(hall.owns(post["username"]) for hall in halls):
        post["official"] = True
    if answered := _referred_id(item, "replied_to"):
        post["reply_to"] = post_url(answered, "")
    if quoted := _referred_id(item, "quoted"):
        post["quote_of"] = post_url(quoted, "")
    if (versions := _versions(item)) and versions[-1] != post["id"]:
        post["superseded_by"] = post_url(versions[-1], post["username"])
    return post


_BILLING_STOPS = {"credits-depleted", "spend-cap-reached", "credits"}
_USER_PROBLEMS = {
    "resource-not-found": "が見つかりません。つづりを確認してください。",
    "resource-unavailable": "は凍結されているか、利用できない状態です。",
    "not-authorized-for-resource": "は非公開のため、投稿を取得できません。",
}


def problem_kind(problem: object) -> str:
    return text_at(problem, "type").rpartition("/")[2]  # the host before it varies


def is_gone(problem: object) -> bool:
    return problem_kind(problem) in _USER_PROBLEMS  # a post goes missing in the same ways as a user


def body_of(reply: Reply) -> Json:
    """The body of a successful reply. Raises ToolError for any other."""
    body = reply.json()
    if not 200 <= reply.status < 300:
        raise _explain(reply, body)
    if not isinstance(body, dict):
        raise errors.unreadable_reply("x")
    return body


def is_too_soon(reply: Reply) -> bool:
    """The archive takes a request a second. Its 429 for that has requests remaining, and soon passes."""
    remaining = reply.headers.get("x-rate-limit-remaining", "")
    is_capped = problem_kind(reply.json()) == "usage-capped" if reply.status == 429 else True
    return reply.was_paced and not is_capped and remaining.isdecimal() and int(remaining) > 0


def no_data(body: Json, username: str | None = None) -> ToolError:
    """X answers 200 for a user who is missing, suspended or protected."""
    for problem in list_at(body, "errors"):
        if username and (cause := _USER_PROBLEMS.get(problem_kind(problem))):
            if "suspended" in text_at(problem, "detail"):
                cause = _USER_PROBLEMS["resource-unavailable"]
            return errors.failed("x", f"ユーザー @{username} {cause}")
    if detail := _detail(body):
        return errors.failed("x", "X がエラーを返しました。", detail=detail)
    return errors.unreadable_reply("x")


def _detail(body: object) -> str:
    problems = list_at(body, "errors")[:3]
    messages = (text_at(each, "message") or text_at(each, "detail") or text_at(each, "title") for each in problems)
    return " / ".join(filter(None, messages)) or text_at(body, "detail") or text_at(body, "title")


def _explain(reply: Reply, body: object) -> ToolError:
    kinds = {problem_kind(problem) for problem in (body, *list_at(body, "errors"))}
    detail = _detail(body) or reply.text
    if reply.status == 402 or kinds & _BILLING_STOPS:
        return errors.credits_depleted("x")
    if is_too_soon(reply):
        return ToolError(
            "x_rate_limit", "X API への要求の間隔が短すぎました。数秒たってから試してください。", retryable=True
        )
    if reply.status == 429:
        return errors.rate_limited("x", monthly_cap="usage-capped" in kinds)
    if reply.status == 401:
        return errors.failed("x", "認証できません（HTTP 401）。X_BEARER_TOKEN を発行し直してください。", detail=detail)
    if reply.status == 403:
        cause = "権限がありません（HTTP 403）。X_BEARER_TOKEN のアプリがプロジェクトに登録済みか確認してください。"
        return errors.failed("x", cause, detail=detail)
    if reply.status == 400:
        return errors.failed(
            "x", "検索条件が拒否されました（HTTP 400）。query と期間を見直してください。", detail=detail
        )
    return errors.bad_status("x", reply.status, detail)
