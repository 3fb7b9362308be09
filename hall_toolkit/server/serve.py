"""Runs the MCP server over stdio or HTTP, with the job queue beside it."""

import asyncio
import socket
import sys
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings

from hall_toolkit.catalog import build_pipeline
from hall_toolkit.core.errors import SettingsError
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.store.jobs import JobStore
from hall_toolkit.server.job_queue import JobQueue
from hall_toolkit.server.job_tools import JobTools
from hall_toolkit.server.mcp_tools import mcp_server
from hall_toolkit.server.origins import address_of, is_loopback


class Host:
    def __init__(self, settings: Settings) -> None:
        self._pipeline = build_pipeline(settings)
        self._store = JobStore(self._pipeline.database)
        self._queue = JobQueue(self._pipeline, self._store)

    def serve_stdio(self) -> None:
        async def serve(server: Server[Any]) -> None:
            async with stdio_server() as (reader, writer):
                await server.run(reader, writer, server.create_initialization_options())

        # Not asyncio.run: after Ctrl-C it would wait for the thread that is blocked reading stdin.
        asyncio.new_event_loop().run_until_complete(serve(self._start(None)))

    def serve_http(self, host: str, port: int) -> None:
        import uvicorn

        from hall_toolkit.server.connections import PromptRequests
        from hall_toolkit.server.downloads import download_route
        from hall_toolkit.server.http_guard import HttpGuard

        settings = self._pipeline.settings
        if not (settings.mcp_token or is_loopback(host)):
            raise SettingsError(f"{host} で公開するには HALL_MCP_TOKEN の設定が必要です。")
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise SettingsError(
                f"{host}:{port} で待ち受けられません（{error.strerror}）。--host と --port を確認してください。"
            ) from None
        address = address_of(host, listener.getsockname()[1])
        app = self._start(settings.public_url or address).streamable_http_app(
            json_response=True,
            stateless_http=True,  # so that any server behind a balancer can take any request
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # HttpGuard's job
            custom_starlette_routes=[download_route(self._store)],
        )
        print(f"MCP を {address}/mcp で提供しています。", file=sys.stderr, flush=True)
        guarded = HttpGuard(app, settings, address, checks_host=is_loopback(host))
        # No access log: its lines would hold the download links.
        config = uvicorn.Config(
            guarded, http=PromptRequests, access_log=False, log_level="warning", ws="none", timeout_graceful_shutdown=3
        )
        uvicorn.Server(config).run([listener])

    def close(self) -> None:
        self._pipeline.database.flush()
        self._queue.close()

    def _start(self, public_url: str | None) -> Server[Any]:
        self._queue.start()
        return mcp_server(self._pipeline, JobTools(self._pipeline, self._store, self._queue, public_url))
