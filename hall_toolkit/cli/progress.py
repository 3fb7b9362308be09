"""What goes to stderr while a graph runs, and after it: the calls, the checks and the cost."""

import asyncio
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from hall_toolkit.cli.terminal import warn
from hall_toolkit.core.errors import excerpt
from hall_toolkit.core.plain_text import one_line
from hall_toolkit.core.results import Json, to_json
from hall_toolkit.core.shapes import Claim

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


def check_lines(claims: Sequence[Claim], sources: Sequence[str], removed_links: Sequence[str]) -> list[str]:
    return [*_claim_lines(claims), *_link_lines(sources, len(removed_links))]


def _claim_lines(claims: Sequence[Claim]) -> list[str]:
    from hall_toolkit.display.claim_labels import MEANING, VERDICTS, doubtful, tally

    if not claims:
        return []
    lines = [tally(claims)]
    for claim in doubtful(claims):
        lines.append(f"  {VERDICTS[claim['verdict']]}「{excerpt(claim['text'])}」: {one_line(claim['reason'])}")
        lines += [f"    読む投稿: {claim['source']}"] if claim["source"] else []
    matched: dict[str | None, list[str]] = {}
    for claim in claims:
        if claim["verdict"] == "matched":
            matched.setdefault(claim["source"], []).append(f"「{excerpt(claim['text'])}」")
    for source, phrases in matched.items():
        lines.append(f"  {VERDICTS['matched']}{''.join(dict.fromkeys(phrases))} {source or ''}".rstrip())
    return [*lines, f"  {MEANING}"]


def _link_lines(sources: Sequence[str], removed: int) -> list[str]:
    if not (sources or removed):
        return []
    heading = f"リンク: 検索結果にあった URL {len(sources)}件（内容の保証ではありません）"
    return [heading + (f"、出どころが不明なため削除 {removed}件" if removed else ""), *(f"  {url}" for url in sources)]
