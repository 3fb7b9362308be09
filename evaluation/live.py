"""`python -m evaluation.live` asks the real services what their documents leave open, and prints no post's text."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from functools import partial

from evaluation.command import agrees
from hall_toolkit import Settings
from hall_toolkit.checks.checker import Checker
from hall_toolkit.checks.review import Reviewer
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import SettingsError, ToolError
from hall_toolkit.core.prices import GROK_RESERVATION_USD, x_cost
from hall_toolkit.core.results import Json, dig, list_at
from hall_toolkit.core.safe_text import one_line, visible
from hall_toolkit.core.tool_names import FETCH, GROK, LOOKUP
from hall_toolkit.facts.proposals import PostToRead, propose
from hall_toolkit.facts.verifying import StatedFact, verify
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.pipeline import Pipeline, failure
from hall_toolkit.runtime.run import ActiveRuns, run_scope
from hall_toolkit.runtime.tool import ServiceAccess
from hall_toolkit.services.reading_model import ReadingModel
from hall_toolkit.services.x.client import PAGE, Vocabulary, Wanted
from hall_toolkit.services.x.query import Window, free_query
from hall_toolkit.services.x.replies import body_of, no_data
from hall_toolkit.tools import build_pipeline, with_every_tool
from hall_toolkit.tools.investigate_hall_with_grok import NO_SEARCH

# Posts that hold the longer words, and a term that is part of them. The draw searches rest on the first three.
_PARTS = (
    ("One character", '抽選 "人でした"', '"人"'),
    ("One character, negated", '抽選 "人でした"', '-"人"'),
    ("The start of a kanji word", '"抽選人数"', '"抽選"'),
    ("The end of a katakana run", "ビッグアップル", "アップル"),
    ("Half of a katakana name", "アキバエスパス", "エスパス"),
    ("Katakana joined by ・", '"パチンコ・スロット"', "スロット"),
)
_COUNTS_USD = 0.005  # a request, which reads no posts
_GEMINI_USD = 0.03  # a guess, for two short requests
_LIKELY_GROK_USD = 0.10


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m evaluation.live", description="See docs/evaluation.md.")
    is_agreed = os.environ.get("YES") == "1"
    parser.add_argument("--yes", action="store_true", default=is_agreed, help="spend without asking; or set YES=1")
    asked = parser.parse_args(argv)
    try:
        pipeline = with_every_tool(build_pipeline(Settings(grok_cache_seconds=0)))
    except SettingsError as error:
        print(error, file=sys.stderr)
        return 2
    x_usd = 2 * len(_PARTS) * _COUNTS_USD + x_cost(posts=PAGE + 1, users=PAGE + 1)
    print(
        f"This calls X, Grok and Gemini with your keys, and costs real money: about "
        f"${x_usd + _LIKELY_GROK_USD + _GEMINI_USD:.2f}. X is at most ${x_usd:.2f}, and one Grok question reserves "
        f"${GROK_RESERVATION_USD:.2f}. It counts towards the daily budgets.",
        file=sys.stderr,
    )
    if not (asked.yes or agrees()):
        return 1
    has_failed = False
    print("| Question | Answer |\n|---|---|")
    with run_scope(x_limit=2, grok_limit=1) as run:
        for question, probe in _probes(pipeline):
            try:
                answer = probe()
            except ToolError as error:
                answer, has_failed = f"FAILED: {failure(error, pipeline.keys).error['message']}", True
            print(f"| {question} | {visible(one_line(answer)).replace('|', '/')} |", flush=True)
    source = "the simulators (HALL_DEMO)" if pipeline.settings.demo else pipeline.settings.x_base_url
    print(f"\nAsked {source} on {now_jst():%Y-%m-%d}. X and Grok: ${run.cost_usd:.3f}. No post's text is shown.")
    return int(has_failed)


def _probes(pipeline: Pipeline) -> Iterator[tuple[str, Callable[[], str]]]:
    now = now_jst()
    week = Window(now - timedelta(days=6), now - timedelta(minutes=1))  # closed, so that both counts see the same posts
    for name, whole, term in _PARTS:
        yield f"{name}: `{term}` among `{whole}`", partial(_matching, pipeline, whole, term, week)
    vocabularies: tuple[Vocabulary, ...] = ("tweet.fields", "post.fields")
    for vocabulary in vocabularies:
        yield f"X takes `{vocabulary}`", partial(_takes, pipeline, vocabulary)
    yield "A search, and opening its first post", partial(_search, pipeline)
    yield "Grok searches X and gives its price", partial(_grok, pipeline)
    yield f"`{pipeline.settings.gemini_model}` takes the facts schema", partial(_facts, pipeline)
    yield f"`{pipeline.settings.gemini_model}` takes the review schema", partial(_review, pipeline)


def _x(pipeline: Pipeline) -> ServiceAccess:
    connection = pipeline.endpoints["x"].connect(pipeline.keys, pipeline.transport)
    access = ServiceAccess(connection, pipeline.database, pipeline.settings, pipeline.keys, ActiveRuns())
    loop.run(access.refuse_if_blocked())
    return access


def _matching(pipeline: Pipeline, whole: str, term: str, window: Window) -> str:
    async def count(access: ServiceAccess, query: str) -> int:
        params = {"query": f"{query} -is:retweet", "granularity": "day", **window.params()}
        async with access.reserve(_COUNTS_USD) as client:
            body = body_of(await client.request("/2/tweets/counts/recent", params=params))
            client.bill(_COUNTS_USD)
        if body.get("errors") or "meta" not in body:
            raise no_data(body)
        return sum(dig(day, "tweet_count") or dig(day, "post_count") or 0 for day in list_at(body, "data"))

    def hits(query: str) -> int:
        return loop.run(count(_x(pipeline), query))

    if not (total := hits(whole)):
        return "no such posts this week, so it cannot be told"
    kept = hits(f"{whole} {term}")
    share = 1 - kept / total if term.startswith("-") else kept / total
    verdict = (
        "matched inside the word" if share >= 0.9 else "not matched inside it" if share <= 0.1 else "partly matched"
    )
    return f"{verdict} ({kept} of {total} posts remain)"


def _takes(pipeline: Pipeline, vocabulary: Vocabulary) -> str:
    params = {"query": free_query(), "max_results": PAGE} | Wanted(authors=True, ids=True, details=True).params(
        vocabulary
    )
    access = _x(pipeline)

    async def ask() -> str:
        async with access.reserve(0) as client:
            reply = await client.request("/2/tweets/search/recent", params=params)
            if reply.status != 400:
                body_of(reply)
                client.bill(0)
            return "no (HTTP 400)" if reply.status == 400 else "yes"

    return loop.run(ask())


def _call(pipeline: Pipeline, tool: str, arguments: Json) -> Json:
    return pipeline.call(tool, arguments).checked_data()


def _search(pipeline: Pipeline) -> str:
    posts = _call(pipeline, FETCH, {"halls": [hall.slug for hall in pipeline.halls][:3], "max_results": PAGE})["posts"]
    if not posts:
        return "no posts"
    is_same = [each["text"] for each in _call(pipeline, LOOKUP, {"posts": [posts[0]["id"]]})["posts"]] == [
        posts[0]["text"]
    ]
    having = (
        f"{sum(bool(post.get(key)) for post in posts)} with `{key}`" for key in ("username", "created_at_jst", "media")
    )
    return f"{len(posts)} posts: {', '.join(having)}. Opened, its text is {'the same' if is_same else 'NOT the same'}."


def _grok(pipeline: Pipeline) -> str:
    result = _call(pipeline, GROK, {"question": "最近の抽選人数の投稿は？", "halls": [pipeline.halls.halls[0].slug]})
    searched = "did NOT search X" if NO_SEARCH in result["cautions"] else "searched X"
    return f"{searched}, {len(result['citations'])} citations, ${result['cost_usd']:.3f}"


def _invented_post(pipeline: Pipeline) -> PostToRead:
    return PostToRead("1", f"明日は{pipeline.halls.halls[0].name}に架空太郎さんが来店します", now_jst())


def _facts(pipeline: Pipeline) -> str:
    post = _invented_post(pipeline)
    reply = loop.run(propose(ReadingModel(pipeline), [post], pipeline.halls))
    if reply.error:
        raise reply.error
    verified = sum(isinstance(verify(each, post, pipeline.halls), StatedFact) for each in reply.proposals)
    return (
        f"yes: {len(reply.proposals)} proposed and {verified} verified, of 1 invented fact, for ${reply.cost_usd:.3f}"
    )


def _review(pipeline: Pipeline) -> str:
    post, url = _invented_post(pipeline), "https://x.com/i/status/1"
    checker = Checker([{"source": "x_api", "posts": [{"id": post.id, "url": url, "text": post.text}]}], pipeline.halls)
    checked = checker.check(f"見本花子さんが来店します（[投稿]({url})）。")
    whole = Reviewer(checker, ReadingModel(pipeline), pipeline.keys.masker).review([checked]).whole
    if whole.review_error:
        raise ToolError("model_failed", whole.review_error)
    return f"yes: it {'caught' if whole.claims else 'MISSED'} an invented wrong name, for ${whole.model_cost_usd:.3f}"


if __name__ == "__main__":
    sys.exit(main())
