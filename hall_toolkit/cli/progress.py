"""Runs a graph, and shows on stderr what it is doing."""

import asyncio
import sys
import time
from collections import Counter
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from hall_toolkit.cli.terminal import warn
from hall_toolkit.core.errors import excerpt
from hall_toolkit.core.plain_text import one_line
from hall_toolkit.core.results import Json, to_json

if TYPE_CHECKING:
    from hall_toolkit.agent.graph import Graph
    from hall_toolkit.runtime.settings import Settings


class Progress:
    def __init__(self, settings: "Settings") -> None:
        self._started = time.monotonic()
        self._x_left, self._grok_left = settings.x_call_limit, settings.grok_call_limit
        self._cost_usd = 0.0
        self._running: Counter[str] = Counter()

    def run(self, graph: "Graph", graph_input: Json, context: Json | None = None) -> Json:
        """The final state. Async inside, so that Ctrl-C stops the calls in flight at once."""
        from rich.console import Console
        from rich.live import Live

        live = Live(self, console=Console(stderr=True), transient=True, redirect_stdout=False)
        with live if sys.stderr.isatty() else nullcontext():
            return asyncio.run(self._follow(graph, graph_input, context))

    def __rich__(self) -> Any:
        from rich.text import Text

        doing = "、".join(+self._running) or "モデル"
        return Text(f"{self._clock()} {doing} を待っています… {self._balance()}", style="dim")

    async def _follow(self, graph: "Graph", graph_input: Json, context: Json | None) -> Json:
        state: Json = {}
        chunks: Any = graph.astream(graph_input, context=context, stream_mode=["custom", "values"])
        async for mode, chunk in chunks:
            if mode == "values":
                state = chunk
            else:
                self._show(chunk)
        return state

    def _show(self, event: Json) -> None:
        tool = excerpt(event["tool"])
        if event["event"] == "call_started":
            self._running[tool] += 1
            warn(f"{self._clock()} → {tool} {excerpt(to_json(event['arguments']), 120)}")
            return
        self._running[tool] -= 1
        self._x_left -= event["x_calls"]
        self._grok_left -= event["grok_calls"]
        self._cost_usd += event["cost_usd"]
        mark, cause = ("✗", f" {one_line(event['error'])}") if event["error"] else ("←", "")
        warn(f"{self._clock()} {mark} {tool} {self._balance()}{cause}")

    def _clock(self) -> str:
        return f"[{time.monotonic() - self._started:4.1f}秒]"

    def _balance(self) -> str:
        return f"（残り X {self._x_left}回・Grok {self._grok_left}回、${self._cost_usd:.3f}）"


def usage_line(state: Json) -> str:
    calls = f"呼び出し: X {state['x_calls']}回、Grok {state['grok_calls']}回、${state['cost_usd']:.3f}"
    return f"{calls}。Gemini: ${state.get('model_cost_usd', 0):.3f}（概算）"
