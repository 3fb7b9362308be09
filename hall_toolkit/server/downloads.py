"""Serves a finished report's page and chart to whoever holds a link."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from hall_toolkit.core.report_document import read_report
from hall_toolkit.display.html import CONTENT_POLICY, render_page
from hall_toolkit.display.report_page import to_html, to_svg
from hall_toolkit.runtime.store.drivers import StoreError
from hall_toolkit.runtime.store.jobs import LINK_LENGTH, JobStore
from hall_toolkit.server.job_tools import LINK_PATH

_HEADERS = {
    "content-security-policy": f"{CONTENT_POLICY}; frame-ancestors 'none'",
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-robots-tag": "noindex",
}
_EXPIRED = (
    "日報のリンクは1時間で切れます。リンクが途中で欠けていることもあります。"
    "日報を頼んだアシスタントに「さっきの日報のリンクを出し直して」と伝えてください。"
    "日報は7日間残っていて、出し直しに料金はかかりません。"
)


def _refusal(status: int, title: str, message: str) -> Response:
    return Response(render_page("message.html", title=title, message=message), status, _HEADERS, "text/html")


def download_route(store: JobStore) -> Route:
    def download(request: Request) -> Response:
        token = request.path_params["token"]
        try:
            found = store.follow_link(token) if len(token) == LINK_LENGTH else None
        except StoreError:
            return _refusal(503, "いまは日報を開けません", "少し待ってから、同じリンクを開き直してください。")
        if not found:
            return _refusal(404, "このリンクは使えません", _EXPIRED)
        job, kind = found
        if kind == "chart":
            return Response(to_svg(read_report(job.outcome)), 200, _HEADERS, "image/svg+xml")
        return Response(to_html(read_report(job.outcome)), 200, _HEADERS, "text/html")

    return Route(LINK_PATH + "{token:path}", download)
