"""Reads xAI's replies: Grok's answer with its sources and price, or the failure that they mean."""

import re
from dataclasses import dataclass

from hall_toolkit.core import errors
from hall_toolkit.core.addresses import post_id_in, posted_at, web_url
from hall_toolkit.core.dates import Period, jst_iso
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.prices import GROK_TICKS_PER_USD
from hall_toolkit.core.results import Json, dig, list_at, text_at
from hall_toolkit.core.shapes import GrokSource
from hall_toolkit.runtime.http import Reply

_LEAKED_MARKUP = re.compile(
    r"<grok:render\b[^<>]*+(?<!/)>(?:[^<]|<(?!/?grok:render))*+</grok:render>"
    r"|<argument\b[^<>]*+>[^<]*+</argument>"
    r"|</?(?:grok:[a-z_]+|citation)\b[^<>]*+>"
    r"|\{render_inline_citation\b[^{}]*+\}"
)
_URL_OR_POST_ID = re.compile(
    r"https?://(?:(?!,https?://)[!#-'*-;=?-Z_a-z~]|\([!#-'*-;=?-Z_a-z~]*+\))++|(?P<id>[0-9]{15,}+)"
)


@dataclass(frozen=True)
class GrokAnswer:
    summary: str
    citations: dict[str, bool]  # each URL, and whether the text cites it
    has_unbacked_link: bool
    did_search: bool
    is_cut_off: bool
    refusal: str

    def sources(self, period: Period | None) -> list[GrokSource]:
        return [_source(url, is_cited, period) for url, is_cited in self.citations.items()]


def reported_cost(body: object) -> float | None:
    ticks = dig(body, "usage", "cost_in_usd_ticks")
    is_plausible = type(ticks) in (int, float) and 0 <= ticks < 10**6 * GROK_TICKS_PER_USD
    return ticks / GROK_TICKS_PER_USD if is_plausible else None


def read_answer(body: Json) -> GrokAnswer:
    output = list_at(body, "output")
    messages = [list_at(item, "content") for item in output if dig(item, "type") == "message"]
    texts = (
        "".join(text_at(part, "text") for part in parts if dig(part, "type") == "output_text") for parts in messages
    )
    summary = _LEAKED_MARKUP.sub("", "\n".join(filter(None, texts))).strip()
    parts = [part for parts in messages for part in parts]
    notes = [note for part in parts for note in list_at(part, "annotations") if dig(note, "type") == "url_citation"]
    offered = [dig(each, "url") or each for each in (*notes, *list_at(body, "citations"))]
    citations, has_unbacked_link = _rank(summary, [url for each in offered if (url := web_url(each))])
    refusal = "".join(text_at(part, "refusal") for part in parts)
    is_cut_off = body.get("status") not in (None, "completed")
    return GrokAnswer(summary, citations, has_unbacked_link, _searched_x(body), is_cut_off, refusal)


def _searched_x(body: Json) -> bool:
    """A search of the web, or any other of Grok's tools, reads no posts."""
    counts = (
        dig(body, "usage", "server_side_tool_usage_details", name) for name in ("x_search_calls", "x_posts_fetched")
    )
    calls = (item for item in list_at(body, "output") if text_at(item, "type").endswith("_call"))
    return any(counts) or any(text_at(call, key).startswith("x_") for call in calls for key in ("type", "name"))


def _identity(url: str) -> str:
    return post_id_in(url) or url


def _rank(summary: str, urls: list[str]) -> tuple[dict[str, bool], bool]:
    """One URL a post, those in the text first; and whether the text has a link that xAI does not vouch for."""
    first_form = {_identity(url): url for url in reversed(urls)}
    vouched = set(urls)
    cited: dict[str, str] = {}
    has_unbacked_link = False
    for match in _URL_OR_POST_ID.finditer(summary):
        up_to_bracket = summary[match.start() : match.end() + 300].partition(")")[0]  # for a URL with Japanese in it
        forms = (match[0],) if match["id"] else (up_to_bracket, match[0], match[0].rstrip(".,;:!?'*"))
        if url := next((form for form in forms if _identity(form) in first_form), None):
            cited.setdefault(_identity(url), url if url in vouched else first_form[_identity(url)])
        elif not match["id"]:
            has_unbacked_link = True
    seen = [first_form[key] for key in map(_identity, urls) if key not in cited]
    return dict.fromkeys(cited.values(), True) | dict.fromkeys(seen, False), has_unbacked_link


def _source(url: str, is_cited: bool, period: Period | None) -> GrokSource:
    post_id = post_id_in(url)
    moment = posted_at(post_id) if post_id else None
    return {
        "url": url,
        "post_id": post_id,
        "posted_at_jst": jst_iso(moment),
        "cited": is_cited,
        "in_period": moment in period if moment and period else None,
    }


_CREDITS = re.compile(r"credit|spending[ _-]limit", re.IGNORECASE)
_BAD_KEY = re.compile(r"api[ _-]?key", re.IGNORECASE)
_UNKNOWN_MODEL = re.compile(r"model.{0,80}(?:not found|does not exist)|unknown model", re.IGNORECASE)


def explain(reply: Reply, body: object) -> ToolError:
    status = reply.status
    detail = text_at(body, "error") or text_at(body, "error", "message") or reply.text
    if status == 402 or (status in (403, 429) and (_CREDITS.search(detail) or _CREDITS.search(reply.text))):
        return errors.credits_depleted("grok")
    if status == 429:
        return errors.rate_limited("grok")
    if status < 300:
        cause = "xAI 側でエラーが起きました。少し待ってから試してください。"
        return errors.failed("grok", cause, detail=detail, retryable=True)
    if status < 500 and _UNKNOWN_MODEL.search(detail):
        return errors.failed("grok", "モデルが見つかりません。HALL_GROK_MODEL を確認してください。", detail=detail)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(detail)):
        return errors.failed(
            "grok", "API キーが無効か、権限がありません。XAI_API_KEY を確認してください。", detail=detail
        )
    if status == 404:
        cause = "モデルか接続先が見つかりません（HTTP 404）。HALL_GROK_MODEL と HALL_GROK_BASE_URL を確認してください。"
        return errors.failed("grok", cause, detail=detail)
    return errors.bad_status("grok", status, detail)
