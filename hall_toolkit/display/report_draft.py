"""The article to paste: the table and the summaries, with the posts that they cite as X's own embeds."""

from collections.abc import Iterator
from dataclasses import dataclass

from hall_toolkit.core.addresses import read_username
from hall_toolkit.core.report_document import Report
from hall_toolkit.core.shapes import Post
from hall_toolkit.display import draw_labels
from hall_toolkit.display import report_wording as wording
from hall_toolkit.display.html import templates
from hall_toolkit.display.markdown import as_line, as_table, prose_markdown
from hall_toolkit.display.report_markdown import draw_cell, join_blocks
from hall_toolkit.display.report_page import HallView, hall_views

_FOOTNOTE = "X の投稿をもとにしています。店舗の公式アカウント以外の内容は、店舗の発表ではありません。"


@dataclass(frozen=True)
class _Embed:
    url: str
    post: Post | None  # None where the report holds only its address


def draft_markdown(report: Report) -> str:
    return join_blocks(_blocks(report))


def draft_html(report: Report) -> str:
    return templates.get_template("draft.html").render(
        report=report, halls=hall_views(report), articles=_articles(report), wording=wording, footnote=_FOOTNOTE
    )


def _blocks(report: Report) -> Iterator[str | None]:
    rows = [[as_line(hall.section["name"]), draw_cell(hall.draw)] for hall in hall_views(report)]
    yield from (f"# {wording.title(report)}", wording.notice(report))
    yield from (as_table(wording.TABLE_HEADER[:2], rows), draw_labels.MEANING)
    for hall, embeds in _articles(report):
        yield from (f"## {as_line(hall.section['name'])}", prose_markdown(hall.summary))
        yield from (embed.url for embed in embeds)
    yield _FOOTNOTE


def _articles(report: Report) -> list[tuple[HallView, list[_Embed]]]:
    """The halls with something to print. A post that several of them cite is embedded once."""
    posts = {post["id"]: post for section in report["halls"] for post in section["posts"]}
    articles, embedded = [], set[str]()
    for hall in hall_views(report):
        embeds = [_embed(post_id, posts.get(post_id)) for post_id in hall.cited if post_id not in embedded]
        embedded.update(hall.cited)
        if hall.summary or embeds:
            articles.append((hall, embeds))
    return articles


def _embed(post_id: str, post: Post | None) -> _Embed:
    # WordPress knows an embed by twitter.com, not x.com.
    author = read_username(post["username"]) if post else None
    return _Embed(f"https://twitter.com/{author or 'i'}/status/{post_id}", post)
