"""The shape of every result, with the keys in the order that they are written. `NotRequired` marks extended mode's."""

from dataclasses import dataclass, field
from typing import Literal, NotRequired

from typing_extensions import TypedDict  # on Python 3.11, Pydantic and Studio cannot read `typing`'s


class ErrorFields(TypedDict):
    code: str
    message: str
    retryable: bool


class Media(TypedDict):
    type: str  # photo, video or animated_gif
    url: str  # for a video, its preview
    alt_text: str


class Post(TypedDict):
    id: str
    created_at: str
    text: str
    username: str
    display_name: str
    url: str
    created_at_jst: NotRequired[str | None]
    media: NotRequired[list[Media]]
    links: NotRequired[list[str]]
    official: NotRequired[bool]
    reply_to: NotRequired[str]
    quote_of: NotRequired[str]
    superseded_by: NotRequired[str]


class FetchResult(TypedDict):
    source: Literal["x_api"]
    mode: Literal["keyword", "user"]
    query: str
    date_from: str | None
    date_to: str | None
    count: int
    posts: list[Post]
    cautions: list[str]
    has_more: NotRequired[bool]
    searched_from: NotRequired[str | None]
    searched_to: NotRequired[str | None]
    cost_usd: NotRequired[float]


class LookupResult(TypedDict):
    source: Literal["x_api"]
    count: int
    posts: list[Post]
    missing: list[str]
    cautions: list[str]
    cost_usd: float


class NamedHall(TypedDict):
    hall: str
    hall_name: str


class GrokSource(TypedDict):
    url: str
    post_id: str | None
    posted_at_jst: str | None
    cited: bool
    in_period: bool | None


class GrokResult(TypedDict):
    source: Literal["grok_x_search"]
    question: str
    halls: list[NamedHall]
    date_from: str | None
    date_to: str | None
    summary: str
    citations: list[str]
    cautions: list[str]
    sources: NotRequired[list[GrokSource]]
    cost_usd: NotRequired[float]


Qualifier = Literal["exact", "about", "at_least"]
DrawStatus = Literal["agreed", "single", "disputed", "not_found", "not_searched", "recorded"]


class DrawSource(TypedDict):
    url: str
    posted_at_jst: str
    count: int
    qualifier: Qualifier
    text: NotRequired[str]  # only when the post was fetched in this call


class UsualCount(TypedDict):
    """Over a hall's stored counts on that type of day, in the 365 days before."""

    days: int
    median: float
    min: int
    max: int


class DrawRow(TypedDict):
    date: str
    hall: str
    hall_name: str
    status: DrawStatus
    count: int | None
    qualifier: Qualifier | None
    sources: list[DrawSource]
    note: str | None
    final: bool
    day_type: str
    usual: UsualCount | None


class DrawGroup(TypedDict):
    hall: str
    key: str
    days: int
    median: float
    min: int
    max: int


class DrawResult(TypedDict):
    source: Literal["x_draw_counts"]
    date_from: str
    date_to: str
    days: list[DrawRow]
    groups: list[DrawGroup] | None
    cautions: list[str]
    cost_usd: float


class ImageReading(TypedDict):
    post_url: str
    url: str
    text: str | None
    note: str | None


class ImagesResult(TypedDict):
    source: Literal["x_post_images"]
    posts: list[Post]
    missing: list[str]
    images: list[ImageReading]
    cautions: list[str]
    cost_usd: float
    model_cost_usd: float


FactKind = Literal["visit", "event", "new_machine", "notice", "result"]
FactStatus = Literal["announced", "reported", "cancelled"]


class FactSource(TypedDict):
    url: str
    posted_at_jst: str
    quote: NotRequired[str]  # only when the post was read in this call


class Fact(TypedDict):
    date: str
    until: str | None
    hall: str
    hall_name: str
    kind: FactKind
    status: FactStatus
    name: str | None
    value: str | None
    official: bool
    secondhand: bool
    sources: list[FactSource]


# Not a class, since `from` is a keyword.
SearchedHall = TypedDict("SearchedHall", {"hall": str, "from": str | None, "to": str | None, "complete": bool})


class FactsResult(TypedDict):
    source: Literal["x_hall_facts"]
    date_from: str
    date_to: str
    facts: list[Fact]
    searched: list[SearchedHall]
    cautions: list[str]
    cost_usd: float
    model_cost_usd: float


ToolResult = FetchResult | LookupResult | GrokResult | DrawResult | ImagesResult | FactsResult

ClaimKind = Literal["number", "quote", "author", "setting", "statement"]
Verdict = Literal["matched", "secondhand", "unsupported"]


class Claim(TypedDict):
    text: str
    kind: ClaimKind
    verdict: Verdict
    source: str | None
    reason: str


class Review(TypedDict):
    """Numbers of sentences."""

    supported: int
    marked: int
    unchecked: int


@dataclass(frozen=True)
class CheckedAnswer:
    text: str  # with its marks, and without the links that nobody supplied
    sources: list[str]  # the posts and citations that it links to
    removed_links: list[str]
    claims: list[Claim]
    review: Review | None = None  # numbers of sentences; None if no model was asked
    review_error: str | None = None  # why the model that was asked gave no verdicts
    model_cost_usd: float = 0.0
    places: list[int] = field(default_factory=list, repr=False, compare=False)  # claims' starts, not counting marks
