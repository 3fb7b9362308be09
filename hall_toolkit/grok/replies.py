"""Reads a Responses API reply: the answer, its sources and its price."""

import re
from dataclasses import dataclass

from hall_toolkit.core.addresses import post_id_in, posted_at, web_url
from hall_toolkit.core.dates import Period, jst_iso
from hall_toolkit.core.prices import GROK_TICKS_PER_USD
from hall_toolkit.core.results import Json, dig, list_at, text_at

_LEAKED_MARKUP = re.compile(
    r"<grok:render\b[^<>]*+(?<!/)>(?:[^<]|<(?!/?grok:render))*+</grok:render>"
    r"|<argument\b[^<>]*+>[^<]*+</argument>"
    r"|</?(?:grok:[a-z_]+|citation)\b[^<>]*+>"
    r"|\{render_inline_citation\b[^{}]*+\}"
)
_URL_IN_TEXT = re.compile(r"https?://(?:[!#-'*-;=?-Z_a-z~]|\([!#-'*-;=?-Z_a-z~]*+\))++")


@dataclass(frozen=True)
class Answer:
    summary: str
    citations: dict[str, bool]  # each URL, and whether the text cites it
    has_unbacked_link: bool
    did_search: bool
    is_cut_off: bool
    refusal: str

    def sources(self, period: Period | None) -> list[Json]:
        return [_source(url, is_cited, period) for url, is_cited in self.citations.items()]


def reported_cost(body: object) -> float | None:
    ticks = dig(body, "usage", "cost_in_usd_ticks")
    is_plausible = type(ticks) in (int, float) and 0 <= ticks < 10**6 * GROK_TICKS_PER_USD
    return ticks / GROK_TICKS_PER_USD if is_plausible else None


def read_answer(body: Json) -> Answer:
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
    did_search = any(text_at(item, "type").endswith("_call") for item in output) or any(
        dig(body, "usage", name) for name in ("num_server_side_tools_used", "server_side_tool_usage_details")
    )
    refusal = "".join(text_at(part, "refusal") for part in parts)
    is_cut_off = body.get("status") not in (None, "completed")
    return Answer(summary, citations, has_unbacked_link, did_search, is_cut_off, refusal)


def _identity(url: str) -> str:
    return post_id_in(url) or url


def _rank(summary: str, urls: list[str]) -> tuple[dict[str, bool], bool]:
    """One URL a post, those in the text first; and whether the text has a link that xAI does not vouch for."""
    first_form = {_identity(url): url for url in reversed(urls)}
    vouched = set(urls)
    cited: dict[str, str] = {}
    has_unbacked_link = False
    for match in _URL_IN_TEXT.finditer(summary):
        up_to_bracket = summary[match.start() : match.end() + 300].partition(")")[0]  # for a URL with Japanese in it
        forms = (up_to_bracket, match[0], match[0].rstrip(".,;:!?'*"))
        if url := next((form for form in forms if _identity(form) in first_form), None):
            cited.setdefault(_identity(url), url if url in vouched else first_form[_identity(url)])
        else:
            has_unbacked_link = True
    seen = [first_form[key] for key in map(_identity, urls) if key not in cited]
    return dict.fromkeys(cited.values(), True) | dict.fromkeys(seen, False), has_unbacked_link


def _source(url: str, is_cited: bool, period: Period | None) -> Json:
    post_id = post_id_in(url)
    moment = posted_at(post_id) if post_id else None
    return {
        "url": url,
        "post_id": post_id,
        "posted_at_jst": jst_iso(moment),
        "cited": is_cited,
        "in_period": moment in period if moment and period else None,
    }
