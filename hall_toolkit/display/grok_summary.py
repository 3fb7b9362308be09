"""Grok's answer as the cards and the report show it."""

from hall_toolkit.core.results import Json, list_at, text_at
from hall_toolkit.evidence.link_check import check_links
from hall_toolkit.evidence.supplied_links import SuppliedLinks


def checked_summary(result: Json) -> str:
    """It may link only to its own citations."""
    supplied = SuppliedLinks()
    supplied.add_result(result)
    return check_links(text_at(result, "summary"), supplied).text


def sources_of(result: Json) -> list[Json]:
    """Outside extended mode there are only URLs."""
    return list_at(result, "sources") or [{"url": url} for url in list_at(result, "citations")]
