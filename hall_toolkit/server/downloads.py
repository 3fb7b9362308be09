"""Serves a finished report's page and chart to whoever holds a link."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from hall_toolkit.core.report_document import read_report
from hall_toolkit.display.html import CONTENT_POLICY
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


def download_route(store: JobStore) -> Route:
    def download(request: Request) -> Response:
        token = request.path_params["token"]
        try:
            found = store.follow_link(token) if len(token) == LINK_LENGTH else None
        except StoreError:
            return PlainTextResponse("保存先に接続できません。少し待ってから開き直してください。", 503, _HEADERS)
        if not found:
            return PlainTextResponse(
                "リンクが違うか、期限が切れています。get_job_status で取り直してください。", 404, _HEADERS
            )
        job, kind = found
        if kind == "chart":
            return Response(to_svg(read_report(job.outcome)), 200, _HEADERS, "image/svg+xml")
        return Response(to_html(read_report(job.outcome)), 200, _HEADERS, "text/html")

    return Route(LINK_PATH + "{token:path}", download)
