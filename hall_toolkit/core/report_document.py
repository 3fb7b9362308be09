"""The report's document. Finished jobs store it, so later releases may add keys, but must read these."""

from typing import Literal, cast

from typing_extensions import TypedDict

from hall_toolkit.core.prices import UsageFields
from hall_toolkit.core.results import Json
from hall_toolkit.core.shapes import Claim, DrawRow, GrokSource, ImageReading, Post

# Every post that names the hall; those with one of `words`; those with none of them.
Reach = Literal["all", "with_words", "without_words"]
# `whole`: every post, to the end. `key_posts`: notices, visits and new machines, to the end, but not the rest.
Extent = Literal["whole", "key_posts", "partial", "failed", "unknown"]


class Coverage(TypedDict):
    """One search that answered, as far as it concerns one hall."""

    reach: Reach
    names: list[str]
    words: list[str]
    accounts: list[str]
    searched_from: str
    searched_to: str
    has_more: bool  # its page was full, so `searched_from` is its oldest post


class Section(TypedDict):
    slug: str
    name: str
    was_searched: bool
    summary: str | None
    posts: list[Post]
    extent: Extent
    coverage: list[Coverage]
    missing: list[str]  # short labels; the causes are in `gaps`
    images: list[ImageReading]
    claims: list[Claim]


class GrokPart(TypedDict):
    summary: str
    sources: list[GrokSource]


class Report(UsageFields):
    date: str
    question: str | None
    starts_at: str
    ends_at: str
    made_at: str
    is_demo: bool
    halls: list[Section]
    other_posts: list[Post]
    grok: GrokPart | None
    gaps: list[str]
    draws: list[DrawRow]
    trend: list[DrawRow]
    complete: bool


def read_report(stored: Json | Report) -> Report:
    """The first release kept no counts, and no record of the hours that it had searched."""
    old = cast(Json, stored)
    sections: list[Json] = [
        {"extent": "unknown" if section["was_searched"] else "failed", "coverage": [], "missing": []}
        | {"images": [], "claims": [], **section}
        for section in old["halls"]
    ]
    draws = [
        no_count(old["date"], each["slug"], each["name"], "この日報には抽選人数がありません。") for each in sections
    ]
    added = {"draws": draws, "trend": draws, "complete": False, "model_cost_usd": 0.0}
    return cast(Report, added | old | {"halls": sections})


def no_count(day: str, slug: str, name: str, why: str) -> DrawRow:
    return DrawRow(
        date=day, hall=slug, hall_name=name, status="not_searched", count=None, qualifier=None, sources=[], note=why
    )
