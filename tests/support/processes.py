"""The product in other processes."""

import json
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support.tools import Outcome
from tests.support.upstream import wait_for

ROOT = Path(__file__).parents[2]
CLI = [sys.executable, "-m", "hall_toolkit"]


def cli(*arguments, **options):
    return subprocess.run([*CLI, *arguments], capture_output=True, encoding="utf-8", timeout=120, **options)


def python(code, *arguments, **options):
    """What the program prints."""
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, encoding="utf-8", timeout=240, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def started(command, **options):
    with subprocess.Popen(command, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.kill()


class HttpServer:
    """`hall-toolkit mcp --http`, spoken to in plain JSON-RPC."""

    def __init__(self, *arguments):
        self.log = Path(f"server-{uuid.uuid4().hex}.log").absolute()
        with self.log.open("w") as log:
            command = [*CLI, "mcp", "--http", "--port", "0", *arguments]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        self.client = httpx.Client(timeout=60)

    def __enter__(self):
        words = wait_for(lambda: self.output().split())
        self.url = next(word for word in words if word.endswith("/mcp"))
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.kill()
        self.process.wait()

    def output(self):
        return self.log.read_text("utf-8")

    def post(self, body, **headers):
        headers = {"accept": "application/json, text/event-stream", "content-type": "application/json", **headers}
        return self.client.post(self.url, content=json.dumps(body) if isinstance(body, dict) else body, headers=headers)

    def call(self, name, **arguments):
        return Outcome(self.post(tool_call(name, arguments)).json()["result"]["content"][0]["text"])

    def finished(self, job_id):
        def status():
            job = self.call("get_job_status", job_id=job_id).data
            return job if job and job["status"] in ("succeeded", "failed") else None

        return wait_for(status, 180)


def tool_call(name, arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
