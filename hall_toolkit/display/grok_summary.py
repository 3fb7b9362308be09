"""Grok's answer as the cards and the report show it."""

from hall_toolkit.core.results import Json, list_at, text_at
from hall_toolkit.evidence.link_check import check_links
from hall_toolkit.evidence.supplied_links import SuppliedLinks


def links_of(result: Json) -> SuppliedLinks:
    """It may link only to its own citations."""
    links = SuppliedLinks()
    links.add_result(result)
    return links


def checked_summary(result: Json) -> str:
    return check_links(text_at(result, "summary"), links_of(result)).text


def sources_of(result: Json) -> list[Json]:
    """Outside extended mode there are only URLs."""
    return list_at(result, "sources") or [{"url": url} for url in list_at(result, "citations")]
