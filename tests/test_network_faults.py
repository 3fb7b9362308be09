"""Each fault gives a clear result, leaves the accounts right, and lets the next call work."""

import asyncio
import gzip
import json
import os
import socket
import struct
import sys
import zlib

import pytest

from hall_toolkit import run_scope
from tests.support.processes import python
from tests.support.tools import GROK, Tools, grok_answer, x_page
from tests.support.upstream import wait_for

MIB = 1024 * 1024
HEAD = b"HTTP/1.1 200 OK\r\n"


def reset(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    os.close(handler.connection.detach())


def stall(handler):
    handler.server.closed.wait()


def sends(opening, then=b"", every=0.0):
    def reply(handler):
        handler.wfile.write(opening)
        while then and not handler.server.closed.wait(every):
            handler.wfile.write(then)

    return reply


def answers(*arguments):
    return lambda handler: handler.answer(*arguments)


# The reply, the words that name the cause, and whether the reservation is kept.
FAULTS = {
    "reset": (reset, "途中で切れ", True),
    "closed without a word": (sends(b""), "途中で切れ", True),
    "not HTTP": (sends(b"SSH-2.0\r\n\r\n"), "途中で切れ", True),
    "stall": (stall, "タイムアウト", True),
    "dripped headers": (sends(HEAD + b"x-slow: ", b"a", 0.05), "タイムアウト", True),
    "dripped body": (sends(HEAD + b"\r\n", b" ", 0.05), "タイムアウト", True),
    "cut body": (sends(HEAD + b'content-length: 500\r\n\r\n{"data": ['), "途中で切れ", True),
    "HTML": ((200, b"<html>Sign in to the network</html>"), "形式", True),
    "a list": ((200, []), "形式", True),
    "an empty object": ((200, {}), "形式", True),
    "wrong types": ((200, {"data": "a", "output": "b"}), "形式", True),
    "deep nesting": ((200, b"[" * 100_000), "形式", True),
    "broken gzip": (answers(200, b"oops", {"content-encoding": "gzip"}), "形式", True),
    "endless body": (sends(HEAD + b"\r\n", b" " * MIB), "8 MiB", True),
    "redirect": (answers(302, b"", {"location": "/elsewhere"}), "リダイレクト", False),
    "an error with a stalled body": (sends(b"HTTP/1.1 503 No\r\n\r\n", b" ", 0.05), "503", False),
}


@pytest.mark.parametrize("service", ["x", "grok"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_reply(fault, service, upstream):
    reply, cause, is_kept = FAULTS[fault]
    upstream.script(service, reply)
    timeout = 0.5 if cause in ("タイムアウト", "503") else 30
    call = Tools.fetch if service == "x" else Tools.grok
    tools = Tools(x_timeout=timeout, grok_timeout=timeout)
    tools.spent()  # opens the store, which would otherwise use up a short deadline on a busy machine
    outcome = call(tools)
    assert outcome.code == ("x_fetch_failed" if service == "x" else "grok_failed")
    assert cause in outcome.message
    assert (len(upstream.requests), tools.spent()) == (1, 0.3 if is_kept else 0)
    assert call(Tools()).code == "ok"


def test_an_answer_slower_than_httpxs_default_timeout_arrives(upstream):
    upstream.script("grok", lambda handler: (handler.server.closed.wait(5.5), handler.answer(200, grok_answer())))
    assert Tools().grok().code == "ok"


def test_a_compressed_reply_is_read(upstream):
    upstream.script("x", answers(200, gzip.compress(json.dumps(x_page()).encode()), {"content-encoding": "gzip"}))
    assert Tools().fetch()["count"] == 1


CAPPED = """
import psutil, resource
from hall_toolkit import HallToolkit
fetch = HallToolkit().get_tools()[0]
fetch.invoke("抽選")
cap = psutil.Process().memory_info().vms + 200 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
print(fetch.invoke("抽選"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's address-space limit")
def test_half_a_gigabyte_of_gzip_is_refused_under_a_memory_cap(upstream):
    packer = zlib.compressobj(1, wbits=31)
    bomb = b"".join(packer.compress(bytes(MIB)) for _ in range(512)) + packer.flush()
    assert len(bomb) < 8 * MIB
    upstream.script("x", x_page(), answers(200, bomb, {"content-encoding": "gzip"}))
    assert "8 MiB" in python(CAPPED)


def test_a_connection_that_the_server_closed_while_idle_is_replaced(upstream):
    tools = Tools()
    tools.fetch(), tools.fetch()
    assert len(upstream.sockets) == 1
    upstream.hang_up()
    assert (tools.fetch().code, len(upstream.sockets)) == ("ok", 2)


async def test_a_cancelled_call_hangs_up_and_keeps_its_reservation(upstream):
    tools, hung_up = Tools(), []
    upstream.script("grok", lambda handler: hung_up.append(handler.rfile.read(1)), grok_answer(usd=0.1))
    with run_scope() as run:
        task = asyncio.create_task(tools.acall(GROK, {"question": "評判は？"}))
    await asyncio.to_thread(wait_for, lambda: upstream.count("grok"))
    task.cancel()
    await asyncio.to_thread(wait_for, lambda: hung_up, 20)
    assert (task.cancelled(), run.grok_calls, tools.spent()) == (True, 1, 0.3)
    assert (tools.grok().code, tools.spent()) == ("ok", 0.4)


INTERRUPTED = """
import os, signal, threading, sys
from hall_toolkit import HallToolkit
grok = HallToolkit().get_tools()[1]
grok.invoke("準備")
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    grok.invoke("評判は？")
except KeyboardInterrupt:
    print(grok.invoke("評判は？"))
"""


def test_ctrl_c_in_a_sync_call_lets_the_same_question_be_asked_again(upstream):
    upstream.script("grok", grok_answer(usd=0), stall, grok_answer("二度目", usd=0.1))
    assert json.loads(python(INTERRUPTED))["summary"] == "二度目"
    assert Tools().spent() == 0.4
