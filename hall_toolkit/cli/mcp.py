"""`mcp`: the MCP server."""

import os
import sys
from importlib.util import find_spec
from typing import Annotated

import typer

from hall_toolkit.cli.options import Demo, settings_for
from hall_toolkit.cli.output import log_to_stderr
from hall_toolkit.core.errors import missing_extra


def mcp(
    http: Annotated[bool, typer.Option("--http", help="標準入出力ではなく、HTTP の /mcp で提供する。")] = False,
    host: Annotated[str, typer.Option(help="待ち受けるアドレス。外部に開くには HALL_MCP_TOKEN が必要。")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="待ち受けるポート。")] = 8765,
    demo: Demo = False,
) -> None:
    """ツールと日報ジョブを MCP で提供する。

    \b
    例:
      hall-toolkit mcp
      hall-toolkit mcp --http --port 8765
    """
    if not all(map(find_spec, ("mcp", "dbos", "filelock"))):
        raise missing_extra("MCP サーバー", "mcp")
    log_to_stderr()
    settings = settings_for(demo).with_defaults(response_format="envelope")

    from hall_toolkit.server.serve import Host

    server, exit_code = Host(settings), 0
    try:
        if http:
            server.serve_http(host, port)
        else:
            server.serve_stdio()
    except KeyboardInterrupt:
        exit_code = 130
    server.close()
    sys.stderr.flush()
    # An orderly exit would wait for running jobs and then fail them. Left as they are, the next server resumes them.
    os._exit(exit_code)
