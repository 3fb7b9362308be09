"""A real loopback server for X, Grok and Gemini. It answers from the simulators unless a test scripts a reply."""

import gzip
import json
import socket
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from hall_toolkit.testing import SimulatedServices
from hall_toolkit.testing.simulated_services import content_type


def service_of(request):
    path = request.url.path
    return "gemini" if path.startswith("/v1beta/") else "grok" if path.startswith("/v1/") else "x"


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return outcome


class Upstream(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.services = SimulatedServices()
        self.requests = []
        self.sockets = []
        self.scripts = defaultdict(deque)
        self.gates = {}
        self.compresses = False
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *_):
        self.closed.set()
        for gate in self.gates.values():
            gate.set()
        self.shutdown()
        self.hang_up()
        self.server_close()

    def hang_up(self):
        for each in self.sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def has_posts(self, *posts):
        self.services = SimulatedServices(posts)

    def script(self, service, *replies):
        """Each is a JSON body, a (status, body) pair, or a function that is given the handler."""
        self.scripts[service].extend(replies)

    def hold(self, service):
        """Requests to the service are received, but not answered until the returned event is set."""
        gate = self.gates[service] = threading.Event()
        return gate

    def sent(self, service):
        return [request for request in self.requests if service_of(request) == service]

    def count(self, service):
        return len(self.sent(service))

    def params(self):
        return dict(self.sent("x")[-1].url.params)

    def body(self, service):
        return json.loads(self.sent(service)[-1].content)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.sockets.append(self.connection)
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        server = self.server
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = httpx.Request(self.command, server.url + self.path, headers=self.headers.items(), content=content)
        service = service_of(request)
        server.requests.append(request)
        if service in server.gates:
            server.gates[service].wait()
        try:
            reply = server.scripts[service].popleft()
        except IndexError:
            reply = server.services._answer(request)
        if callable(reply):
            self.close_connection = True
            reply(self)
        elif isinstance(reply, tuple) and reply[0] == 0:
            server.closed.wait()
        else:
            self.answer(*(reply if isinstance(reply, tuple) else (200, reply)))

    do_POST = do_GET

    def answer(self, status, body, headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        if self.server.compresses:
            body, headers = gzip.compress(body), {"content-encoding": "gzip"}
        self.send_response_only(status)
        closing = {"connection": "close"} if self.close_connection else {}
        defaults = {"content-type": content_type(body), "content-length": len(body), **closing}
        for name, value in (defaults | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
