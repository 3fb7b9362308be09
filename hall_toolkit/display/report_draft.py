"""The article to paste: the table, each hall's facts and summary, and the posts that they cite as X's own embeds."""

from collections.abc import Iterator
from typing import NamedTuple

from hall_toolkit.core.addresses import post_id_in, read_username
from hall_toolkit.core.report_document import Report
from hall_toolkit.core.shapes import Post
from hall_toolkit.display import fact_labels
from hall_toolkit.display import report_wording as wording
from hall_toolkit.display.html import templates
from hall_toolkit.display.markdown import as_line, as_table, prose_markdown
from hall_toolkit.display.post_labels import calls_itself_official
from hall_toolkit.display.report_markdown import draw_cell, fact_items, join_blocks
from hall_toolkit.display.report_page import HallView, hall_views, posts_in

_MOST_EMBEDS = 5  # a hall; the other posts are still linked


class _HallPart(NamedTuple):
    hall: HallView
    embeds: dict[str, Post | None]  # by URL; None where the report holds only the address
    remarks: list[str]


class _Draft:
    """What its Markdown and its HTML both lay out."""

    def __init__(self, report: Report) -> None:
        halls = hall_views(report)
        self.rows = [(hall.section["name"] + ("" if hall.section["has_account"] else "※"), hall.draw) for hall in halls]
        self.has_usual = report["is_preview"] or any(row["usual"] for row in report["draws"])
        columns = {"店舗": True, "抽選人数": not report["is_preview"], wording.USUAL_HEADER: self.has_usual}
        self.header = [label for label, is_shown in columns.items() if is_shown]
        lacks_an_account = not all(section["has_account"] for section in report["halls"])
        self.notes = list(filter(None, [wording.legend(report), wording.NO_ACCOUNT if lacks_an_account else ""]))
        self.parts = list(_parts(report, halls))


def draft_markdown(report: Report) -> str:
    """WordPress runs `[gallery]` however its bracket was escaped, but not with a word joiner after it."""
    return join_blocks(_blocks(report, _Draft(report))).replace("\\[", "\\[\u2060")


def draft_html(report: Report) -> str:
    page = templates.get_template("draft.html").render(report=report, draft=_Draft(report), wording=wording)
    return page.replace("[", "&#91;")  # or WordPress would run a stranger's shortcode


def _blocks(report: Report, draft: _Draft) -> Iterator[str | None]:
    yield f"# {wording.title(report)}"
    yield from map(as_line, wording.memos(report))
    yield from (wording.notice(report), wording.as_of(report))
    rows = [
        [as_line(name)]
        + ([] if report["is_preview"] else [draw_cell(draw)])
        + ([as_line(wording.usual(draw))] if draft.has_usual else [])
        for name, draw in draft.rows
    ]
    yield from (as_table(draft.header, rows), *draft.notes)
    for hall, embeds, remarks in draft.parts:
        yield from (f"## {as_line(hall.section['name'])}", fact_items(hall.facts), prose_markdown(hall.summary))
        yield from (*map(as_line, remarks), *embeds)
    yield wording.FOOTNOTE


def _parts(report: Report, halls: list[HallView]) -> Iterator[_HallPart]:
    """Of the halls that have news. A post that several halls cite is embedded once, and an earlier version never."""
    posts = {post["id"]: post for post in sorted(posts_in(report), key=lambda post: post.get("official", False))}
    shown = {post_id for post_id, post in posts.items() if "superseded_by" in post}
    for hall in halls:
        ids = [post_id for post_id in hall.cited if post_id not in shown][:_MOST_EMBEDS]
        shown.update(ids)
        linked = [*hall.cited, *(post_id_in(url) or "" for fact in hall.facts for _, url in fact_labels.links(fact))]
        names = (posts[each]["username"] for each in linked if each in posts and calls_itself_official(posts[each]))
        remarks = [f"@{name} {wording.SELF_STYLED}" for name in dict.fromkeys(names)]
        if report["is_preview"] and (no_plans := wording.why_no_news(report, hall.section)):
            remarks.insert(0, no_plans)
        if hall.facts or hall.summary or ids or remarks:
            yield _HallPart(hall, {_embed_url(each, posts.get(each)): posts.get(each) for each in ids}, remarks)


def _embed_url(post_id: str, post: Post | None) -> str:
    author = (read_username(post["username"]) if post else None) or "i"
    if author != author.strip("_") or "__" in author:  # one of WordPress's parsers would read emphasis
        author = "i"
    return f"https://twitter.com/{author}/status/{post_id}"  # WordPress knows no embed by x.com
