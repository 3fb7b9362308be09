"""What goes to stderr while a graph runs, and after it: the calls, the checks and the cost."""

import asyncio
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.live import Live
from rich.text import Text

from hall_toolkit.cli.options import in_flags
from hall_toolkit.cli.output import warn
from hall_toolkit.core.errors import excerpt
from hall_toolkit.core.results import Json, list_at, text_at
from hall_toolkit.core.safe_text import one_line
from hall_toolkit.core.shapes import Claim, Review
from hall_toolkit.core.tool_names import DRAWS, FACTS, FETCH, GROK, IMAGES, LOOKUP
from hall_toolkit.display.claim_labels import VERDICTS, by_source, doubtful, meaning, phrase, tallies
from hall_toolkit.runtime.hall_file import halls_in_use
from hall_toolkit.runtime.settings import Settings

if TYPE_CHECKING:
    from hall_toolkit.agent.graph import Graph


_WORK = {
    FETCH: "X の投稿",
    GROK: "Grok の調査",
    LOOKUP: "出典の投稿",
    DRAWS: "抽選人数",
    IMAGES: "告知の画像",
    FACTS: "予定と結果",
    "search_posts_for_report": "日報の投稿",
}


class Progress:
    def __init__(self, settings: Settings) -> None:

        self._hall_names = {hall.slug: hall.name for hall in halls_in_use(settings)}
        self._started = time.monotonic()
        self._x_left, self._grok_left = settings.x_call_limit, settings.grok_call_limit
        self._cost_usd = 0.0
        self._running: Counter[str] = Counter()

    def run(self, graph: "Graph", graph_input: Json, context: Json | None = None) -> Json:
        """The final state. Async inside, so that Ctrl-C stops the calls in flight at once."""

        live = Live(self, console=Console(stderr=True), transient=True, redirect_stdout=False)
        with live if sys.stderr.isatty() else nullcontext():
            return asyncio.run(self._follow(graph, graph_input, context))

    def __rich__(self) -> Any:

        doing = "、".join(+self._running) or "モデルの応答"
        return Text(f"{self._clock()} {doing}を待っています… {self._balance()}", style="dim")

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
        work = _WORK.get(event["tool"], "そのほかの情報")
        if event["event"] == "call_started":
            self._running[work] += 1
            warn(f"{self._clock()} {work}を取得しています{self._about(event['arguments'])}")
            return
        self._running[work] -= 1
        self._x_left -= event["x_calls"]
        self._grok_left -= event["grok_calls"]
        self._cost_usd += event["cost_usd"]
        outcome, cause = (
            ("できませんでした", f": {one_line(in_flags(event['error']))}") if event["error"] else ("しました", "")
        )
        warn(f"{self._clock()} {work}を取得{outcome}{self._balance()}{cause}")

    def _about(self, asked: Json) -> str:
        """A model wrote these arguments, and they have not been validated."""
        halls = list_at(asked, "halls") or [text_at(asked, "halls")]
        days = dict.fromkeys(filter(None, (text_at(asked, key) for key in ("date", "date_from", "date_to"))))
        users = [text_at(asked, "username"), *list_at(asked, "usernames")[:3]]
        words, posts = text_at(asked, "query") or text_at(asked, "question"), list_at(asked, "posts")
        parts = [
            "・".join(excerpt(self._hall_names.get(str(hall), hall)) for hall in halls[:5]),
            "〜".join(map(excerpt, days)),
            *(f"@{excerpt(user).lstrip('@')}" for user in users if user),
            words and f"「{excerpt(words)}」",
            f"{len(posts)}件" * bool(posts),
        ]
        return f"（{about}）" if (about := "、".join(filter(None, parts))) else ""

    def _clock(self) -> str:
        return f"[{time.monotonic() - self._started:4.1f}秒]"

    def _balance(self) -> str:
        return f"（残り X {self._x_left}回・Grok {self._grok_left}回、${self._cost_usd:.3f}）"


def usage_line(state: Json) -> str:
    calls = f"呼び出し: X {state['x_calls']}回、Grok {state['grok_calls']}回、${state['cost_usd']:.3f}"
    return f"{calls}。Gemini: ${state.get('model_cost_usd', 0):.3f}（概算）"


def check_lines(state: Json) -> list[str]:
    return _claim_lines(state["claims"], state["review"]) + _link_lines(state["sources"], len(state["removed_links"]))


def doubt_lines(claim: Claim, place: str = "") -> list[str]:

    said = f"  {place}{VERDICTS[claim['verdict']]}「{excerpt(phrase(claim))}」: {one_line(claim['reason'])}"
    return [said, *([f"    読む投稿: {claim['source']}"] if claim["source"] else [])]


def _claim_lines(claims: Sequence[Claim], review: Review | None) -> list[str]:

    if not (lines := tallies(claims, review)):
        return []
    lines += [line for claim in doubtful(claims) for line in doubt_lines(claim)]
    for source, matched in by_source(claim for claim in claims if claim["verdict"] == "matched").items():
        phrases = dict.fromkeys(f"「{excerpt(claim['text'])}」" for claim in matched)
        lines.append(f"  {VERDICTS['matched']}{''.join(phrases)} {source or ''}".rstrip())
    return [*lines, f"  {meaning(review)}"]


def _link_lines(sources: Sequence[str], removed: int) -> list[str]:
    if not (sources or removed):
        return []
    heading = f"リンク: 検索結果にあった URL {len(sources)}件（内容の保証ではありません）"
    return [heading + (f"、出どころが不明なため削除 {removed}件" if removed else ""), *(f"  {url}" for url in sources)]
