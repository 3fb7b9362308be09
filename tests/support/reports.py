"""Reports made from documents, for tests of how they are shown."""

from hall_toolkit.core.report_document import read_report
from hall_toolkit.display.report_draft import draft_html, draft_markdown
from hall_toolkit.display.report_markdown import to_markdown
from hall_toolkit.display.report_page import to_html
from tests.support.viewer import Page, rendered

POST, PHOTO = "https://x.com/demo_user/status/101", "https://media.example.com/a.jpg"
STRANGERS_LINK = "https://spam.example/a"


def document(summary="要約です。", text="本文", name="架空", grok=None, **section):
    post = {"id": "101", "created_at": "2026-12-25T09:30:00+09:00", "text": text, "username": "demo_user"}
    post |= {"display_name": name, "url": POST, "links": [STRANGERS_LINK]}
    post |= {"media": [{"type": "photo", "url": PHOTO, "alt_text": name}], "official": "images" in section}
    hall = {"slug": "island", "name": "アイランド秋葉原", "was_searched": True, "summary": summary, "posts": [post]}
    return read_report(
        {"date": "2026-12-25", "question": None, "made_at": "2026-12-25T12:00:00+09:00", "is_demo": False}
        | {"starts_at": "2026-12-24T17:00:00+09:00", "ends_at": "2026-12-26T00:00:00+09:00"}
        | {"halls": [hall | section], "other_posts": [], "gaps": [], "x_calls": 1, "grok_calls": 1, "cost_usd": 0.1}
        | {"grok": grok and {"summary": grok, "sources": [{"url": POST}]}}
    )


def pages(report):
    """The report as a reader would meet it, in a browser and in a Markdown viewer."""
    return Page(to_html(report)), rendered(to_markdown(report))


def drafts(report):
    return Page(draft_html(report)), rendered(draft_markdown(report))


def fact(name):
    about = {"date": "2026-12-25", "until": None, "hall": "island", "hall_name": "アイランド秋葉原", "kind": "visit"}
    said = {"status": "announced", "name": name, "value": None, "official": False, "secondhand": False}
    return about | said | {"sources": [{"url": POST, "posted_at_jst": "2026-12-25T09:30:00+09:00"}]}
