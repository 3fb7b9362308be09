"""The evidence as the reviewing model is shown it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hall_toolkit.checks.evidence import Shown, as_text
from hall_toolkit.core.addresses import post_id_in, posted_at, web_url
from hall_toolkit.core.dates import read_instant
from hall_toolkit.core.results import Json, dig, list_at, text_at

_ROWS = {"days": "抽選人数の記録", "groups": "抽選人数の集計", "facts": "投稿から読み取った予定や結果"}
_URL = re.compile(r"https?://[!#-'*-;=?-Z^_a-z~]++")


@dataclass(frozen=True, eq=False)
class Exhibit:
    id: str
    text: str
    urls: tuple[str, ...]  # a sentence that links to any of them rests on this
    about: Json


def key_of(url: str) -> str:
    return post_id_in(url) or url.rstrip("/.,")


def exhibits_of(shown: Shown) -> list[Exhibit]:
    """Each once, and the newest results first, since an answer most likely rests on those."""
    results = shown.results[::-1]
    posts = [post for result in results for post in list_at(result, "posts")]
    edited = {key_of(text_at(post, "url")) for post in posts if dig(post, "superseded_by")}
    # A post that a count rests on has no author there, so it serves only if it was not fetched whole.
    posts += [each for result in results for row in list_at(result, "days") for each in list_at(row, "sources")]
    by_id: dict[str, Exhibit] = {}
    for post in filter(None, map(_post, posts)):
        if post.id not in edited:
            by_id.setdefault(post.id, post)
    others: dict[tuple[str, tuple[str, ...]], Json] = {}
    for result in results:
        for text, urls, about in _findings(result, by_id):
            current = tuple(url for url in urls if web_url(url) and key_of(url) not in edited)
            if text and (current or not urls):
                others.setdefault((text, current), about)
    for text in map(as_text, reversed(shown.foreign)):
        others.setdefault((text, tuple(_URL.findall(text))), {"kind": "編集部の資料"})
    numbered = [Exhibit(f"s{n}", text, urls, about) for n, ((text, urls), about) in enumerate(others.items(), 1)]
    return [*numbered, *by_id.values()]


def _post(post: object) -> Exhibit | None:
    url = web_url(dig(post, "url"))
    texts = [text_at(post, "text"), *(text_at(each, "alt_text") for each in list_at(post, "media"))]
    if not (url and any(texts)):
        return None
    about = {
        "kind": "店の公式アカウントの投稿" if dig(post, "official") is True else "投稿",
        "author": text_at(post, "username"),
        "author_name": text_at(post, "display_name")[:50],
        "posted_at_jst": _jst_time(post, url),
    }
    return Exhibit(key_of(url), "\n".join(filter(None, texts)), (url,), {key: it for key, it in about.items() if it})


def _jst_time(post: object, url: str) -> str:
    stamps = (read_instant(text_at(post, key)) for key in ("created_at_jst", "created_at", "posted_at_jst"))
    moment = next(filter(None, stamps), None) or ((post_id := post_id_in(url)) and posted_at(post_id))
    return (
        f"{moment.date()}({'月火水木金土日'[moment.weekday()]}) {moment.hour:02}:{moment.minute:02}" if moment else ""
    )


def _findings(result: Json, posts: dict[str, Exhibit]) -> Iterator[tuple[str, list[str], Json]]:
    """All that a result says beside its posts, each with the URLs that it rests on."""
    for image in list_at(result, "images"):
        url = text_at(image, "post_url")
        post = posts.get(key_of(url))
        about = (post.about if post else {"posted_at_jst": _jst_time(None, url)}) | {"kind": "投稿の画像の読み取り"}
        yield text_at(image, "text"), [url, text_at(image, "url")], about
    for key, kind in _ROWS.items():
        for row in list_at(result, key):
            sources = [each for each in list_at(row, "sources") if isinstance(each, dict)]
            wordless = {"sources": [{key: it for key, it in each.items() if key != "text"} for each in sources]}
            urls = [text_at(each, "url") for each in sources]
            yield as_text(row | wordless if sources else row), urls, {"kind": kind}
    period = "〜".join(filter(None, (text_at(result, key) for key in ("date_from", "date_to"))))
    citations = [url for url in list_at(result, "citations") if isinstance(url, str)]
    yield text_at(result, "summary"), citations, {"kind": "Grok の要約", "period": period}
