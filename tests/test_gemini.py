"""Our Gemini, through its real adapter, against a loopback server."""

import asyncio
import base64
import json
import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hall_toolkit import HallToolkit, create_hall_agent
from hall_toolkit.agent import thread
from hall_toolkit.core.results import to_json
from hall_toolkit.services.gemini import adapter
from hall_toolkit.services.gemini.access import MAX_OUTPUT_TOKENS, GeminiAccess
from hall_toolkit.services.photos import transcribe
from hall_toolkit.services.reading_model import ReadingModel
from hall_toolkit.toolkit import pipeline_of
from tests.support.models import Scripted, answer, calling, gemini_reply, question
from tests.support.tools import FETCH, KEYS, Tools, leaks_a_key, x_page
from tests.support.upstream import wait_for


@pytest.fixture(autouse=True)
def _scripts_hold_no_review(monkeypatch):
    monkeypatch.setenv("HALL_REVIEW", "off")


BUSY, LIMITED = (
    (status, {"error": {"code": status, "message": "Check your billing details."}}) for status in (503, 429)
)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(adapter, "_RETRY_PAUSES", (0, 0))


def agent(**settings):
    return create_hall_agent(toolkit=Tools(**settings).kit)


def parts(body, kind):
    return [part[kind] for content in body["contents"] for part in content["parts"] if kind in part]


def test_the_bytes_sent_have_call_ids_and_signatures_and_no_candidate_count(run, upstream):
    upstream.script("gemini", calling("a", "b"), calling("c"), gemini_reply("回答"))
    run(agent(max_rounds=2), question())
    first, _, last = (json.loads(request.content) for request in upstream.sent("gemini"))
    assert [(call["id"], call["args"]["query"]) for call in parts(last, "functionCall")] == list(
        zip("abc", "abc", strict=True)
    )
    sent_back = [(each["id"], each["response"]["data"]["query"][1]) for each in parts(last, "functionResponse")]
    assert sent_back == list(zip("abc", "abc", strict=True))
    assert parts(last, "thoughtSignature") == ["c2lnbmVk"] * 2
    assert not any(b"candidateCount" in request.content for request in upstream.sent("gemini"))
    assert (last["tools"], last["toolConfig"]) == (first["tools"], {"functionCallingConfig": {"mode": "NONE"}})
    assert "toolConfig" not in first


def test_a_call_id_that_comes_again_goes_back_with_its_own_result(upstream):
    upstream.script("gemini", calling("a"), calling("a", query="b"), gemini_reply("回答"))
    agent().invoke(question())
    results = parts(upstream.body("gemini"), "functionResponse")
    assert [each["response"]["data"]["query"][1] for each in results] == ["a", "b"]


def test_a_busy_service_is_tried_twice_more(run, upstream):
    upstream.script("gemini", BUSY, LIMITED, gemini_reply("回答"), *[BUSY] * 3)
    assert answer(run(agent(), question())) == "回答"
    error = run(agent(), question())["error"]
    assert (error["code"], error["retryable"], upstream.count("gemini")) == ("model_failed", True, 6)


@pytest.mark.parametrize(
    ("status", "text", "named"),
    [
        (402, "Pay first.", "クレジット"),
        (429, "Your prepayment credits are depleted.", "クレジット"),
        (429, "The project has exceeded its monthly spending cap.", "クレジット"),
        (400, f"API key {KEYS['GOOGLE_API_KEY']} not valid.", "GOOGLE_API_KEY"),
        (404, "No such model.", "HALL_GEMINI_MODEL"),
    ],
)
def test_what_waiting_cannot_cure_is_named_and_not_retried(status, text, named, upstream):
    upstream.script("gemini", (status, {"error": {"code": status, "message": text}}))
    state = agent().invoke(question())
    assert (named in answer(state), state["error"]["retryable"], upstream.count("gemini")) == (True, False, 1)
    assert not leaks_a_key(str(state))


def test_the_deadline_ends_a_reply_that_drips(run, upstream):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 100000\r\n\r\n")
        while not upstream.closed.wait(0.05):
            handler.wfile.write(b" ")

    upstream.script("gemini", drip)
    error = run(agent(gemini_timeout=1), question())["error"]
    assert ("HALL_GEMINI_TIMEOUT" in error["message"], error["retryable"], upstream.count("gemini")) == (True, True, 1)


def test_a_redirect_is_not_followed(upstream):
    upstream.script("gemini", lambda handler: handler.answer(307, {}, {"location": f"{upstream.url}/v1beta/other"}))
    assert (agent().invoke(question())["error"]["code"], upstream.count("gemini")) == ("model_failed", 1)


def test_proxy_variables_hold_with_an_ipv6_exception(upstream, monkeypatch):
    upstream.script("gemini", gemini_reply("直接"), gemini_reply("経由"))
    monkeypatch.setenv("no_proxy", "127.0.0.1,[::1]")
    assert answer(agent().invoke(question())) == "直接"
    seen = []
    monkeypatch.setattr(adapter, "proxy_for", lambda url: seen.append(url) or "http://127.0.0.1:1")
    assert ("接続できません" in answer(agent().invoke(question())), seen) == (True, [upstream.url])


@pytest.mark.parametrize("finish", ["MAX_TOKENS", "SAFETY", "OTHER", "LANGUAGE", None])
@pytest.mark.parametrize("reply", [gemini_reply("今日の並びは"), calling("a")], ids=["text", "call"])
def test_only_stop_is_a_whole_reply(reply, finish, upstream):
    upstream.script("gemini", reply | {"candidates": [reply["candidates"][0] | {"finishReason": finish}]})
    state = agent().invoke(question())
    assert (state["error"]["code"], upstream.count("x")) == ("model_failed", 0)
    assert "Gemini" in answer(state)


def test_replies_are_priced_until_the_day_reaches_its_budget(run, upstream):
    upstream.script("gemini", *[gemini_reply("回答", tokens=(1_000_000, 100_000, 100_000))] * 2)
    states = [run(agent(), question()) for _ in range(3)]
    assert [(each["model_cost_usd"], each["cost_usd"]) for each in states] == [(3, 0), (3, 0), (0, 0)]
    assert (states[2]["error"]["code"], upstream.count("gemini")) == ("daily_budget_exceeded", 2)
    assert "HALL_GEMINI_DAILY_BUDGET_USD" in answer(states[2])
    assert Tools(daily_budget_usd=1).grok().code == "ok"


ESTIMATE = {"gemini_input_usd": 0, "gemini_output_usd": 40_000 / MAX_OUTPUT_TOKENS}  # $0.04 for any request


@pytest.mark.parametrize("interactions", [False, True])
@pytest.mark.parametrize(
    ("replies", "spent"),
    [([(0, {})], 0.04), ([BUSY, (200, b"<html>")], 0.04), ([{}], 0.04), ([BUSY] * 3, 0), ([(400, {})], 0)],
    ids=["timeout", "broken", "no usage", "busy", "refused"],
)
def test_the_day_keeps_an_estimate_for_what_may_have_been_served(replies, spent, interactions, upstream):
    upstream.script("gemini", *replies)
    timeout = 3 if replies == [(0, {})] else 60
    state = agent(gemini_timeout=timeout, gemini_interactions_api=interactions, **ESTIMATE).invoke(question())
    assert (Tools().spent(payee="gemini"), state["model_cost_usd"], upstream.count("gemini")) == (
        spent,
        0,
        len(replies),
    )


def test_a_request_that_was_never_written_costs_nothing():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"https://127.0.0.1:{silent.getsockname()[1]}"
        state = agent(gemini_timeout=1, google_gemini_base_url=url).invoke(question())
    assert ("タイムアウト" in answer(state), Tools().spent(payee="gemini")) == (True, 0)


async def test_cancelled_requests_use_up_the_day(upstream):
    upstream.hold("gemini")
    graph = agent(gemini_daily_budget_usd=0.05, **ESTIMATE)
    for sent in (1, 2):
        turn = asyncio.create_task(graph.ainvoke(question()))
        await asyncio.to_thread(wait_for, lambda sent=sent: upstream.count("gemini") == sent)
        turn.cancel()
        await asyncio.wait([turn])
    error = (await graph.ainvoke(question()))["error"]
    assert (error["code"], upstream.count("gemini")) == ("daily_budget_exceeded", 2)


@pytest.mark.parametrize(("tokens", "sent"), [(MAX_OUTPUT_TOKENS, 2), (100, 8)])
def test_parallel_requests_wait_for_those_in_flight_and_stop_at_the_budget(tokens, sent, upstream):
    upstream.script("gemini", *[gemini_reply("回答", tokens=(0, tokens, 0))] * 8)
    states = agent(gemini_daily_budget_usd=0.05, **ESTIMATE).batch([question()] * 8, {"max_concurrency": 8})
    assert (sum(not each["error"] for each in states), upstream.count("gemini")) == (sent, sent)
    assert Tools().spent(payee="gemini") == pytest.approx(sent * tokens / MAX_OUTPUT_TOKENS * 0.04, abs=1e-5)


def test_a_reply_may_be_compressed_but_not_over_8_mib(upstream):
    upstream.compresses = True
    upstream.script("gemini", gemini_reply("回答"), gemini_reply("a" * 9_000_000))
    assert answer(agent().invoke(question())) == "回答"
    assert "8 MiB" in agent().invoke(question())["error"]["message"]


def test_nothing_is_sent_without_the_store(upstream, tmp_path):
    (tmp_path / "state.db").write_text("not a database" * 100)
    assert (agent().invoke(question())["error"]["code"], upstream.requests) == ("state_unavailable", [])


def test_the_longest_posts_are_cut_for_the_model_and_kept_in_the_thread(upstream):
    upstream.script("x", x_page(*[{"text": "長" * 24_000}] * 15, {"text": "短" * 5_000}))
    state = create_hall_agent(model := Scripted([(FETCH, {"query": "a"})], "回答"), Tools().kit).invoke(question())
    shown = model.asked[-1][0][-1].text
    texts = [post["text"] for post in json.loads(shown)["data"]["posts"]]
    assert 199_000 < len(shown) <= 200_000 < len(state["messages"][2].text)
    assert (["省略" in text for text in texts], texts[-1]) == ([True] * 15 + [False], "短" * 5_000)


@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 3000), max_size=12) | st.integers(0, 9000), max_size=8))
def test_results_always_fit_and_stay_whole_when_they_can(shapes):
    results = ['"\n' * each if isinstance(each, int) else {"posts": ["あ" * n for n in each]} for each in shapes]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(thread, "MAX_RESULT_CHARACTERS", 5000)
        fitted = thread.fit(results)
    assert (len(fitted), len(to_json(fitted)) <= 5000) == (len(results), True)
    assert (fitted == results) == (len(to_json(results)) <= 5000)


def gemini_of(kit):
    return GeminiAccess(pipeline_of(kit))


async def test_an_image_goes_as_bytes_with_no_tools_and_its_reading_is_priced(upstream):
    tokens = (1000, 200, 0)
    upstream.script("gemini", gemini_reply("新台12台\n", tokens=tokens), gemini_reply("新", "MAX_TOKENS", tokens))
    gemini = gemini_of(Tools(gemini_daily_budget_usd=0.005).kit)
    whole, cut, refused = [await transcribe(gemini, b"\x89PNG", "image/png") for _ in range(3)]
    assert (whole.text, whole.error, whole.cost_usd) == ("新台12台", None, 0.003)
    assert (cut.text, cut.error.code, cut.cost_usd) == (None, "model_failed", 0.003)
    assert (refused.error.code, upstream.count("gemini")) == ("daily_budget_exceeded", 2)
    (image,) = parts(upstream.body("gemini"), "inlineData")
    assert (base64.urlsafe_b64decode(image["data"]), "tools" in upstream.body("gemini")) == (b"\x89PNG", False)


async def test_a_reading_without_a_key_names_it(no_keys):
    assert "GOOGLE_API_KEY" in (await transcribe(gemini_of(HallToolkit()), b"", "image/png")).error.message


@pytest.mark.parametrize(
    "bound", [{}, {"max_output_tokens": 60_000}, {"generation_config": {"max_output_tokens": 900}}]
)
def test_a_request_stores_nothing_and_reserves_the_output_that_it_allows(bound, upstream):
    upstream.script("gemini", {"candidates": []})  # with no usage, so the day keeps the reservation
    Tools(gemini_input_usd=0, gemini_output_usd=10).kit.model().bind(**bound).invoke("こんにちは")
    body, cap = upstream.body("gemini"), bound.get("generation_config", bound).get("max_output_tokens", 16_384)
    assert (body["store"], body["generationConfig"]["maxOutputTokens"]) == (False, cap)
    assert Tools().spent(payee="gemini") == cap / 100_000


@pytest.mark.parametrize(
    ("reply", "finish", "value"),
    [('{"n": [1]}', "STOP", {"n": [1]}), ('{"n": [1', "MAX_TOKENS", {}), ("[1]", "STOP", {}), ("無理です", "STOP", {})],
)
async def test_the_reading_model_gives_only_a_whole_object_and_always_its_cost(reply, finish, value, upstream):
    upstream.script("gemini", gemini_reply(reply, finish, (1000, 200, 0)))
    schema = {"title": "Numbers", "type": "object"}
    read = await ReadingModel(pipeline_of(Tools().kit)).ask("数を挙げる", {"posts": []}, schema)
    assert (read.value, bool(read.error), read.was_answered, read.cost_usd) == (value, not value, True, 0.003)
    config = upstream.body("gemini")["generationConfig"]
    assert (config["responseJsonSchema"], *config["thinkingConfig"].values()) == (schema, "LOW")


def test_a_placeholder_for_the_address_never_reaches_the_sdk(monkeypatch):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", "${GOOGLE_GEMINI_BASE_URL}")
    client = gemini_of(Tools().kit).model().client
    assert client._api_client.get_read_only_http_options()["base_url"] == "https://generativelanguage.googleapis.com"
