"""A loopback X and Grok that replay invented replies, in a process of its own, and count what they are asked."""

import asyncio
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.request import urlopen

SLOW = "/slow"  # under this prefix every reply takes a second
POSTS = 20

_USERS = [{"id": str(100 + i), "name": f"架空のアカウント{i}", "username": f"demo_user{i}"} for i in range(POSTS)]
_POSTS = [
    {
        "id": str(2_000_000_000_000_000_000 + i),
        "edit_history_tweet_ids": [str(2_000_000_000_000_000_000 + i)],
        "author_id": user["id"],
        "created_at": "2026-12-25T00:30:00.000Z",
        "text": f"架空の投稿です。アイランド秋葉原の抽選は{200 + i}人、一般入場の列は30人ほど。" * 2,
    }
    for i, user in enumerate(_USERS)
]
_CITATION = {"type": "url_citation", "url": f"https://x.com/i/status/{_POSTS[0]['id']}"}
_ANSWER = {"type": "output_text", "text": "架空の要約です。" * 50, "annotations": [_CITATION]}
_REPLIES = {
    "/2/users/by/": {"data": _USERS[0]},
    "/2/": {"data": _POSTS, "includes": {"users": _USERS}, "meta": {"result_count": POSTS}},
    "/v1/": {
        "status": "completed",
        "output": [{"type": "custom_tool_call"}, {"type": "message", "content": [_ANSWER]}],
        "usage": {"cost_in_usd_ticks": 10**9},
    },
}


async def _serve() -> None:
    bodies = {prefix: json.dumps(reply, ensure_ascii=False).encode() for prefix, reply in _REPLIES.items()}
    counts: Counter[str] = Counter()

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        is_new = True
        with suppress(asyncio.IncompleteReadError, asyncio.CancelledError, ConnectionError):
            while head := (await reader.readuntil(b"\r\n\r\n")).decode().lower():
                await reader.readexactly(int(head.partition("content-length:")[2].partition("\r")[0] or 0))
                path = head.split()[1]
                if path == "/counts":
                    body = json.dumps(counts).encode()
                else:
                    counts.update(requests=1, connections=int(is_new))
                    is_new = False
                    body = next(body for prefix, body in bodies.items() if path.removeprefix(SLOW).startswith(prefix))
                if path.startswith(SLOW):
                    await asyncio.sleep(1)
                status = b"HTTP/1.1 200 OK\r\ncontent-type: application/json; charset=utf-8\r\n"
                writer.write(b"%scontent-length: %d\r\n\r\n%s" % (status, len(body), body))
        writer.close()

    server = await asyncio.start_server(converse, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)  # ends with its parent


@contextmanager
def running() -> Iterator[str]:
    with subprocess.Popen([sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield f"http://127.0.0.1:{int(process.stdout.readline())}"


def counts(url: str) -> Counter[str]:
    with urlopen(f"{url}/counts") as reply:
        return Counter(json.load(reply))


if __name__ == "__main__":
    asyncio.run(_serve())
