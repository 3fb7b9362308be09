"""The report as Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from hall_toolkit.core.addresses import web_url
from hall_toolkit.core.dates import jst_label
from hall_toolkit.core.report_document import Report, Section
from hall_toolkit.core.safe_text import one_line
from hall_toolkit.core.shapes import Claim, DrawRow, Fact, GrokSource, ImageReading, Media, Post
from hall_toolkit.display import claim_labels, draw_labels, fact_labels, post_labels
from hall_toolkit.display import report_wording as wording
from hall_toolkit.display.markdown import as_line, as_link, as_quote, as_table, as_text_in_a_line, prose_markdown
from hall_toolkit.display.report_page import HallView, grok_prose, hall_views


def to_markdown(report: Report) -> str:
    return join_blocks(_blocks(report))


def join_blocks(blocks: Iterable[str | None]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def draw_cell(row: DrawRow) -> str:
    status, links = wording.standing(row), [as_link(*each) for each in draw_labels.links(row)]
    return " ".join([status if row["count"] is None else f"**{draw_labels.count(row)}**（{status}）", *links])


def fact_items(facts: Iterable[Fact]) -> str:
    """Our labels come before a stranger's words, and in bold, which those cannot be."""
    return "\n".join(
        f"- **{wording.fact_label(fact)}** {as_text_in_a_line(one_line(wording.fact_words(fact)))}"
        + "".join(f" {as_link(*link)}" for link in fact_labels.links(fact))
        for fact in facts
    )


def _blocks(report: Report) -> Iterator[str | None]:
    halls = hall_views(report)
    yield from (f"# {wording.title(report)}", wording.made(report), wording.notice(report))
    rows = [
        [as_line(hall.section["name"]), _count(report, hall.draw), _holdings(report, hall.section)] for hall in halls
    ]
    yield from (as_table(wording.table_header(report), rows), wording.legend(report))
    yield wording.shortfall(report) and f"{wording.shortfall(report)}。理由は「{wording.GAPS_HEADING}」にあります。"
    yield report["question"] and f"観点: {as_line(report['question'])}"
    for hall in halls:
        yield from _hall(report, hall)
    yield from _posts(f"## {wording.OTHER_HEADING}", report["other_posts"])
    if grok := report["grok"]:
        yield from (f"## {wording.GROK_HEADING}", wording.GROK_NOTE, prose_markdown(grok_prose(report)))
        yield "### Grok の出典" if grok["sources"] else None
        yield "\n".join(f"{number}. {_source(source)}" for number, source in enumerate(grok["sources"], 1))
    yield from (f"## {wording.TREND_HEADING}", _trend(report), wording.TREND_NOTE)
    yield from (f"## {wording.GAPS_HEADING}", _list([*report["gaps"], wording.STANDING_CAUTION]))
    yield from ("## 費用", wording.cost(report))


def _count(report: Report, row: DrawRow) -> str:
    if report["is_preview"]:
        return as_line(wording.usual(row))
    return " ".join(filter(None, (draw_cell(row), as_line(draw_labels.usual(row)))))


def _holdings(report: Report, section: Section) -> str:
    held = wording.holdings(report, section) + ("" if section["has_account"] else f"、{wording.NO_NOTICES}")
    return as_line(held + (f"（不足: {'、'.join(section['missing'])}）" if section["missing"] else ""))


def _hall(report: Report, hall: HallView) -> Iterator[str | None]:
    section = hall.section
    yield from (f"## {as_line(section['name'])}", fact_items(hall.facts))
    if hall.summary:
        yield from (f"### {wording.SUMMARY_LABEL}", prose_markdown(hall.summary))
    yield claim_labels.review_tally(section["review"])
    if section["claims"]:
        yield f"### {claim_labels.tally(section['claims'])}"
        yield "\n".join(map(_claim, claim_labels.doubtful(section["claims"])))
        yield claim_labels.meaning(section["review"])
    # The official mark is a heading, which no name or post can make.
    yield from _posts(f"### {wording.OFFICIAL_HEADING}", hall.official, section["images"])
    yield from _posts(f"### {wording.PUBLIC_HEADING}", hall.public)
    yield wording.why_no_news(report, section)
    if section["coverage"]:
        yield from (f"### {wording.coverage_heading(section)}", _list(wording.coverage_lines(section)))


def _claim(claim: Claim) -> str:
    source = f" {as_link('投稿を開く', url)}" if (url := web_url(claim["source"])) else ""
    phrase = as_line(claim_labels.phrase(claim))
    return f"- {claim_labels.VERDICTS[claim['verdict']]}: {phrase} — {as_line(claim['reason'])}{source}"


def _posts(heading: str, posts: list[Post], readings: Sequence[ImageReading] = ()) -> Iterator[str | None]:
    yield heading if posts else None
    for post in posts:
        name = f"（表示名: {as_line(post['display_name'])}）" if post["display_name"] else ""
        doubt = f" ※{post_labels.UNVERIFIED}" if post_labels.calls_itself_official(post) else ""
        yield f"**{jst_label(post['created_at'])}** {as_link(post_labels.author(post), post['url'])}{doubt}{name}"
        yield as_quote(post["text"])
        for media in post.get("media", ()):
            yield from _media(media, next((each for each in readings if each["url"] == media["url"]), None))
        yield from (f"投稿内のリンク: {as_line(url)}" for url in post.get("links", ()))
        yield from (as_link(*link) for link in post_labels.related(post))


def _media(media: Media, reading: ImageReading | None) -> Iterator[str | None]:
    description = media["alt_text"] or "投稿の画像"
    is_real = not post_labels.is_invented(media["url"])
    yield f"!{as_link(description, media['url'])}" if is_real else f"（デモ用の架空の画像: {as_line(description)}）"
    yield post_labels.moving_picture(media)
    if reading:
        yield reading["text"] and f"{post_labels.READING}\n\n{as_quote(reading['text'])}"
        yield reading["note"] and as_line(reading["note"])


def _source(source: GrokSource) -> str:
    label = f"{jst_label(source['posted_at_jst'])} の投稿" if source.get("posted_at_jst") else source["url"]
    marks = {"（期間外）": source.get("in_period") is False, "（本文での引用なし）": source.get("cited") is False}
    return as_link(label, source["url"]) + "".join(mark for mark, applies in marks.items() if applies)


def _trend(report: Report) -> str | None:
    days = [list(rows) for _, rows in groupby(report["trend"], lambda row: row["date"])]
    table = [
        [draw_labels.short_day(rows[0]["date"]), *map(_trend_cell, rows)]
        for rows in days
        if any(row["status"] != "not_searched" for row in rows)
    ]
    return as_table(["日付", *(as_line(section["name"]) for section in report["halls"])], table) if table else None


def _trend_cell(row: DrawRow) -> str:
    return draw_labels.status(row) if row["count"] is None else draw_labels.count(row)


def _list(lines: Iterable[str]) -> str:
    return "\n".join(f"- {as_line(line)}" for line in lines)
