"""The report's document. Finished jobs store it, so later releases may add keys, but must read these."""

from typing import Literal, cast

from typing_extensions import TypedDict

from hall_toolkit.core.prices import UsageFields
from hall_toolkit.core.results import Json
from hall_toolkit.core.shapes import Claim, DrawRow, Fact, GrokSource, ImageReading, Post, Review

# Every post that names the hall; those with one of `words`; those with none of them.
Reach = Literal["all", "with_words", "without_words"]
# `whole`: every post, to the end. `key_posts`: notices, visits, new machines and results, but not the rest.
Extent = Literal["whole", "key_posts", "partial", "failed", "unknown"]


class Coverage(TypedDict):
    """One search that answered, as far as it concerns one hall."""

    reach: Reach
    names: list[str]
    words: list[str]
    accounts: list[str]
    searched_from: str
    searched_to: str
    has_more: bool  # it is not whole; if it was cut short, `searched_from` is its oldest post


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
    review: Review | None
    has_account: bool  # without one of its own that we know, a hall's notices are not collected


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
    facts: list[Fact]
    cited_posts: list[Post]  # opened for a fact or for Grok, and among no hall's posts
    is_preview: bool
    x_was_down: bool  # it was asked, and answered no search


def read_report(stored: Json | Report) -> Report:
    """A document of any released version, in today's shape.

    Format 1 kept no counts, and no record of the hours that it had searched. Format 2 had no facts and no review.
    """
    old = cast(Json, stored)
    sections: list[Json] = [
        {"extent": "unknown" if section["was_searched"] else "failed", "coverage": [], "missing": []}
        | {"images": [], "claims": [], "review": None, "has_account": _searched_an_account(section), **section}
        for section in old["halls"]
    ]
    unknown = [
        no_count(old["date"], each["slug"], each["name"], "この日報には抽選人数がありません。") for each in sections
    ]
    added: Json = {"draws": unknown, "trend": unknown, "complete": False, "model_cost_usd": 0.0}
    added |= {"facts": [], "cited_posts": [], "is_preview": False, "x_was_down": False}
    new = old | (added | old) | {"halls": sections}  # in the stored order
    return cast(Report, new | {key: read_rows(new[key], old["made_at"][:10]) for key in ("draws", "trend")})


def read_rows(stored: list[Json], made_on: str) -> list[DrawRow]:
    """Format 2's rows had no usual count, and did not say that a count could change on its own day."""
    added = ({"final": row["date"] < made_on, "day_type": "", "usual": None} for row in stored)
    return [cast(DrawRow, row | (more | row)) for row, more in zip(stored, added, strict=True)]


def _searched_an_account(section: Json) -> bool:
    return not section.get("coverage") or any(each["accounts"] for each in section["coverage"])


def no_count(day: str, slug: str, name: str, why: str) -> DrawRow:
    row: Json = {"date": day, "hall": slug, "hall_name": name, "status": "not_searched", "count": None}
    return read_rows([row | {"qualifier": None, "sources": [], "note": why}], day)[0]
