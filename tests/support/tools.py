"""The tools as the tests call them, and invented replies for them to read."""

import json
from datetime import datetime

from hall_toolkit import HallToolkit, Settings
from hall_toolkit.core.dates import JST, now_jst
from hall_toolkit.core.prices import to_usd
from hall_toolkit.runtime.store.ledger import Ledger
from hall_toolkit.testing import SimulatedPost
from hall_toolkit.toolkit import pipeline_of

FETCH, GROK, LOOKUP = "fetch_hall_x_posts", "investigate_hall_with_grok", "lookup_x_posts"
KEYS = {
    "X_BEARER_TOKEN": "AAAAAAAAAAqW7planted%2Fx9Zk%3DtokenR4v8Lm2",
    "XAI_API_KEY": "xai-Pq81plantedGrokKey7Hs3Nd0Vb6",
    "GOOGLE_API_KEY": "AIzaT5y2plantedGeminiKeyJ9c4Xw",
}
NOON = datetime(2026, 12, 25, 12, tzinfo=JST)


class Outcome:
    def __init__(self, text):
        self.text = text
        self.envelope = json.loads(text.encode())
        self.data = self.envelope.get("data")
        error = self.envelope.get("error", {"code": "ok", "message": "", "retryable": None})
        self.code, self.message, self.retryable = error["code"], error["message"], error["retryable"]

    def __getitem__(self, name):
        assert self.data, self.text
        return self.data[name]

    def warns(self, words):
        return any(words in caution for caution in self["cautions"])


class Tools:
    def __init__(self, **settings):
        self.kit = HallToolkit(Settings(**{"response_format": "envelope", **settings}))
        self.by_name = {tool.name: tool for tool in self.kit.get_tools()}
        self.database = pipeline_of(self.kit).database

    def call(self, name, arguments):
        return Outcome(self.by_name[name].invoke(arguments))

    async def acall(self, name, arguments):
        return Outcome(await self.by_name[name].ainvoke(arguments))

    def fetch(self, **arguments):
        return self.call(FETCH, arguments or {"query": "抽選"})

    def grok(self, question="評判は？", **arguments):
        return self.call(GROK, {"question": question, **arguments})

    def lookup(self, *posts):
        return self.call(LOOKUP, {"posts": list(posts)})

    def spent(self, day=None, payee="x"):
        """On X and Grok together, or on Gemini."""
        day = day or now_jst().date()
        return to_usd(self.database.session(lambda: Ledger(self.database).against_budget(payee, day)))


def days(first, last=None):
    return {"date_from": first, "date_to": last or first}


def post_at(moment, text="アイランド秋葉原の抽選は100人", **fields):
    return SimulatedPost(text, created_at=datetime.fromisoformat(moment).replace(tzinfo=JST), **fields)


def x_page(*items, **more):
    posts = [
        {"id": str(101 + i), "text": "本文", "author_id": "7", "created_at": "2026-12-25T00:30:00.000Z", **item}
        for i, item in enumerate(items or [{}])
    ]
    includes = {"users": [{"id": "7", "username": "demo_user", "name": "架空"}], **more.pop("includes", {})}
    return {"data": posts, "includes": includes, "meta": {"result_count": len(posts)}, **more}


def grok_answer(text="要約です。", *urls, usd=0.1, **more):
    part = {"type": "output_text", "text": text, "annotations": [{"type": "url_citation", "url": url} for url in urls]}
    output = [{"type": "custom_tool_call", "name": "x_keyword_search"}, {"type": "message", "content": [part]}]
    return {"status": "completed", "output": output, "usage": {"cost_in_usd_ticks": round(usd * 1e10)}, **more}


def leaks_a_key(text):
    """Any ten characters of one, past the prefix that all such keys share."""
    return any(key[i : i + 10] in text for key in KEYS.values() for i in range(10, len(key) - 9))
