"""The report as every form of it is laid out, and as one HTML page."""

from markdown_it.token import Token
from markupsafe import Markup

from hall_toolkit.checks.link_check import SuppliedLinks
from hall_toolkit.core.addresses import post_id_in
from hall_toolkit.core.halls import fold
from hall_toolkit.core.report_document import Report, Section
from hall_toolkit.core.results import Json
from hall_toolkit.core.shapes import Post
from hall_toolkit.display import draw_labels, fact_labels
from hall_toolkit.display import report_wording as wording
from hall_toolkit.display.claim_labels import words_by_post
from hall_toolkit.display.draw_charts import trend_chart
from hall_toolkit.display.html import render_page, templates
from hall_toolkit.display.prose import linked_in, read_prose


class HallView:
    def __init__(self, report: Report, section: Section, links: SuppliedLinks) -> None:
        self.section = section
        [self.draw] = [row for row in report["draws"] if row["hall"] == section["slug"]]
        self.facts = [fact for fact in report["facts"] if fact["hall"] == section["slug"]]
        self.summary = read_prose(section["summary"] or "", links)
        self.words = words_by_post([*self.draw["sources"], *posts_in(report)])

        # The ids of the posts that the table, the facts and the summary link to. Those who only repeat the count last.
        witnesses = {post_id_in(source["url"]) for source in self.draw["sources"]}
        urls = [url for _, url in draw_labels.links(self.draw)]
        urls += [url for fact in self.facts for _, url in fact_labels.links(fact)[:1]]
        urls += sorted(linked_in(self.summary), key=lambda url: post_id_in(url) in witnesses)
        self.cited = list(dict.fromkeys(filter(None, map(post_id_in, urls))))

        # A plan may have been announced days before the hours that were searched, and a result after them.
        behind_facts = {post_id_in(source["url"]) for fact in self.facts for source in fact["sources"]}
        posts = [*section["posts"], *(post for post in report["cited_posts"] if post["id"] in behind_facts)]
        self.official = [post for post in posts if post.get("official")]
        topics = {word for search in section["coverage"] for word in search["words"]}
        self.public = sorted(  # the cited first, then those with a word that was searched for, then the rest
            (post for post in posts if not post.get("official")),
            key=lambda post: (post["id"] not in self.cited, not any(word in fold(post["text"]) for word in topics)),
        )


def hall_views(report: Report) -> list[HallView]:
    links = _links(report)
    return [HallView(report, section, links) for section in report["halls"]]


def grok_prose(report: Report) -> list[Token]:
    return read_prose(report["grok"]["summary"], _links(report)) if report["grok"] else []


def posts_in(report: Report) -> list[Post]:
    return [*report["cited_posts"], *(post for section in report["halls"] for post in section["posts"])]


def _links(report: Report) -> SuppliedLinks:
    """The sources themselves, and never a link that their authors wrote."""
    links = SuppliedLinks(strangers_as_text=True)
    cited = [source["url"] for source in report["grok"]["sources"]] if report["grok"] else []
    links.add_result({"posts": posts_in(report), "days": report["draws"], "facts": report["facts"], "citations": cited})
    links.add_text(report["question"])
    return links


def to_html(report: Report) -> str:
    return render_page("report_page.html", **_values(report), is_page=True)


def to_card(report: Report) -> str:
    """For a notebook, where X's terms forbid a frame, and a link within the page would leave it."""
    return templates.get_template("report_card.html").render(_values(report), is_page=False)


def _values(report: Report) -> Json:
    parts = {"halls": hall_views(report), "grok": grok_prose(report), "chart": to_svg(report)}
    return {"title": wording.title(report), "report": report, "wording": wording, **parts}


def to_svg(report: Report) -> Markup:
    return trend_chart(report["trend"], is_demo=report["is_demo"])
