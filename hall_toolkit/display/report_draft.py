"""The article to paste: the table, each hall's facts and summary, and the posts that they cite as X's own embeds."""

from collections.abc import Iterator
from dataclasses import dataclass

from hall_toolkit.core.addresses import post_id_in, read_username
from hall_toolkit.core.report_document import Report
from hall_toolkit.core.shapes import Post
from hall_toolkit.display import fact_labels
from hall_toolkit.display import report_wording as wording
from hall_toolkit.display.html import templates
from hall_toolkit.display.markdown import as_line, as_table, prose_markdown, without_shortcodes
from hall_toolkit.display.post_labels import calls_itself_official
from hall_toolkit.display.report_markdown import draw_cell, fact_items, join_blocks
from hall_toolkit.display.report_page import HallView, hall_views, posts_in

_MOST_EMBEDS = 5  # a hall; the other posts are still linked


@dataclass(frozen=True)
class _Embed:
    url: str
    post: Post | None  # None where the report holds only its address


@dataclass(frozen=True)
class _HallPart:
    hall: HallView
    embeds: list[_Embed]
    remarks: list[str]

    @property
    def name_in_table(self) -> str:
        return self.hall.section["name"] + ("" if self.hall.section["has_account"] else "※")

    @property
    def has_news(self) -> bool:
        return bool(self.hall.facts or self.hall.summary or self.embeds or self.remarks)


class _Draft:
    """What its Markdown and its HTML both lay out."""

    def __init__(self, report: Report) -> None:
        self.parts = list(_parts(report))
        self.has_usual = report["is_preview"] or any(row["usual"] for row in report["draws"])
        self.header = ["店舗", *["抽選人数"] * (not report["is_preview"]), *[wording.USUAL_HEADER] * self.has_usual]
        lacks_an_account = not all(section["has_account"] for section in report["halls"])
        self.notes = list(filter(None, [wording.legend(report), *[wording.NO_ACCOUNT] * lacks_an_account]))


def draft_markdown(report: Report) -> str:
    return without_shortcodes(join_blocks(_blocks(report, _Draft(report))))


def draft_html(report: Report) -> str:
    page = templates.get_template("draft.html").render(report=report, draft=_Draft(report), wording=wording)
    return page.replace("[", "&#91;")  # or WordPress would run a stranger's shortcode


def _blocks(report: Report, draft: _Draft) -> Iterator[str | None]:
    yield f"# {wording.title(report)}"
    yield from map(as_line, wording.memos(report))
    yield from (wording.notice(report), wording.as_of(report))
    rows = [
        [as_line(part.name_in_table)]
        + [draw_cell(part.hall.draw)] * (not report["is_preview"])
        + [as_line(wording.usual(part.hall.draw))] * draft.has_usual
        for part in draft.parts
    ]
    yield from (as_table(draft.header, rows), *draft.notes)
    for part in (part for part in draft.parts if part.has_news):
        hall = part.hall
        yield from (f"## {as_line(hall.section['name'])}", fact_items(hall.facts), prose_markdown(hall.summary))
        yield from (*map(as_line, part.remarks), *(embed.url for embed in part.embeds))
    yield wording.FOOTNOTE


def _parts(report: Report) -> Iterator[_HallPart]:
    """A post that several halls cite is embedded once, and an earlier version of one never."""
    posts = {post["id"]: post for post in sorted(posts_in(report), key=lambda post: post.get("official", False))}
    shown = {post_id for post_id, post in posts.items() if "superseded_by" in post}
    for hall in hall_views(report):
        ids = [post_id for post_id in hall.cited if post_id not in shown][:_MOST_EMBEDS]
        shown.update(ids)
        linked = [*hall.cited, *(post_id_in(url) or "" for fact in hall.facts for _, url in fact_labels.links(fact))]
        names = (posts[each]["username"] for each in linked if each in posts and calls_itself_official(posts[each]))
        remarks = [wording.self_styled(name) for name in dict.fromkeys(names)]
        if report["is_preview"] and (no_plans := wording.why_no_news(report, hall.section)):
            remarks.insert(0, no_plans)
        yield _HallPart(hall, [_embed(post_id, posts.get(post_id)) for post_id in ids], remarks)


def _embed(post_id: str, post: Post | None) -> _Embed:
    author = (read_username(post["username"]) if post else None) or "i"
    if author != author.strip("_") or "__" in author:  # one of WordPress's parsers would read emphasis
        author = "i"
    # WordPress knows an embed by twitter.com, not x.com.
    return _Embed(f"https://twitter.com/{author}/status/{post_id}", post)
