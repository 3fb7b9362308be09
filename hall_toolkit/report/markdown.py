"""The report as Markdown, to paste into an article."""

from collections.abc import Iterator

from hall_toolkit.core.dates import jst_label
from hall_toolkit.core.results import Json
from hall_toolkit.report import wording
from hall_toolkit.report.chart import hourly_counts
from hall_toolkit.report.escaping import as_line, as_target, as_text


def to_markdown(report: Json) -> str:
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _blocks(report: Json) -> Iterator[str | None]:
    yield from (f"# {wording.title(report)}", wording.coverage(report), wording.notice(report))
    yield report["question"] and f"観点: {as_line(report['question'])}"
    for section in report["halls"]:
        yield f"## {as_line(section['name'])}（{wording.post_count(section)}）"
        if section["summary"]:
            yield from (f"**{wording.SUMMARY_LABEL}**", section["summary"])
        yield from map(_post, section["posts"]) if section["posts"] else [wording.why_no_posts(section)]
    if report["other_posts"]:
        yield from (f"## {wording.OTHER_HEADING}", *map(_post, report["other_posts"]))
    if grok := report["grok"]:
        yield from (f"## {wording.GROK_HEADING}", wording.GROK_NOTE, grok["summary"])
        yield "\n".join(f"{number}. {_source(source)}" for number, source in enumerate(grok["sources"], 1))
    yield from (f"## {wording.CHART_HEADING}", _hour_table(report), wording.CHART_NOTE)
    yield f"## {wording.GAPS_HEADING}"
    yield "\n".join(f"- {as_line(gap)}" for gap in [*report["gaps"], wording.STANDING_CAUTION])
    yield from ("## 費用", wording.cost(report))


def _link(label: str, url: str) -> str:
    return f"[{as_line(label)}]({as_target(url)})"


def _post(post: Json) -> str:
    author = _link(f"@{post['username']}" if post["username"] else "投稿者不明", post["url"])
    official = "【公式】" if post.get("official") else ""
    heading = f"**{jst_label(post['created_at'])}** {official}{as_line(post['display_name'])} {author}"
    quote = "  \n".join(f"> {line}".rstrip() for line in as_text(post["text"]).split("\n"))
    images = [f"!{_link(media['alt_text'] or '投稿の画像', media['url'])}" for media in post.get("media", ())]
    links = [f"投稿内のリンク: {_link(url, url)}" for url in post.get("links", ())]
    return "\n\n".join([heading, quote, *images, *links])


def _source(source: Json) -> str:
    label = f"{jst_label(source['posted_at_jst'])} の投稿" if source.get("posted_at_jst") else source["url"]
    marks = {"（期間外）": source.get("in_period") is False, "（本文での引用なし）": source.get("cited") is False}
    return _link(label, source["url"]) + "".join(mark for mark, applies in marks.items() if applies)


def _hour_table(report: Json) -> str:
    hours, counts = hourly_counts(report)
    rows = [["日本時間", *(as_line(section["name"]) for section in report["halls"])], ["---", *["---:"] * len(counts)]]
    for hour, *in_hour in zip(hours, *counts, strict=True):
        if any(in_hour):
            cells = (str(n) if each["was_searched"] else "—" for n, each in zip(in_hour, report["halls"], strict=True))
            rows.append([f"{hour.month}/{hour.day} {hour.hour}時台", *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
