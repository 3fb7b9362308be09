"""The report as every form of it is laid out, and as one HTML page."""

from dataclasses import dataclass

from markdown_it.token import Token
from markupsafe import Markup

from hall_toolkit.checks.supplied_links import SuppliedLinks
from hall_toolkit.core.addresses import post_id_in
from hall_toolkit.core.report_document import Report, Section
from hall_toolkit.core.shapes import DrawRow, Post
from hall_toolkit.display import draw_labels
from hall_toolkit.display import report_wording as wording
from hall_toolkit.display.claim_labels import words_by_post
from hall_toolkit.display.draw_charts import trend_chart
from hall_toolkit.display.html import render_page
from hall_toolkit.display.prose import linked_in, read_prose
from hall_toolkit.japanese.topics import topics_in


@dataclass(frozen=True)
class HallView:
    section: Section
    draw: DrawRow
    summary: list[Token]
    cited: list[str]  # the ids of the posts that the table and the summary link to
    official: list[Post]
    public: list[Post]  # the cited first, then visits and new machines, then the rest
    words: dict[str | None, str]


def hall_views(report: Report) -> list[HallView]:
    links, draws = _links(report), {row["hall"]: row for row in report["draws"]}
    return [_hall_view(section, draws[section["slug"]], links) for section in report["halls"]]


def grok_prose(report: Report) -> list[Token]:
    return read_prose(report["grok"]["summary"], _links(report)) if report["grok"] else []


def _hall_view(section: Section, draw: DrawRow, links: SuppliedLinks) -> HallView:
    summary = read_prose(section["summary"] or "", links)
    urls = [*(url for _, url in draw_labels.links(draw)), *linked_in(summary)]
    cited = list(dict.fromkeys(filter(None, map(post_id_in, urls))))
    official = [post for post in section["posts"] if post.get("official")]
    public = [post for post in section["posts"] if not post.get("official")]
    public.sort(key=lambda post: (post["id"] not in cited, not topics_in(post["text"])))
    words = words_by_post([*draw["sources"], *section["posts"]])
    return HallView(section, draw, summary, cited, official, public, words)


def _links(report: Report) -> SuppliedLinks:
    """The sources themselves, and never a link that their authors wrote."""
    links = SuppliedLinks(strangers_as_text=True)
    links.add_result(
        {
            "posts": [post for section in report["halls"] for post in section["posts"]],
            "days": report["draws"],
            "citations": [source["url"] for source in report["grok"]["sources"]] if report["grok"] else [],
        }
    )
    links.add_text(report["question"])
    return links


def to_html(report: Report) -> str:
    return render_page(
        "report.html",
        title=wording.title(report),
        report=report,
        halls=hall_views(report),
        grok=grok_prose(report),
        chart=to_svg(report),
        wording=wording,
    )


def to_svg(report: Report) -> Markup:
    return trend_chart(report["trend"], is_demo=report["is_demo"])
