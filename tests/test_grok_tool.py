import pytest

from tests.support.tools import Tools, days, grok_answer, post_at

FLAT_KEYS = ["source", "question", "halls", "date_from", "date_to", "summary", "citations", "cautions"]


def test_the_request_is_cheap_private_and_names_what_was_asked(upstream):
    outcome = Tools().grok("評判は？", halls="espasu", usernames="@demo_narabi")
    body = upstream.body("grok")
    assert (body["model"], body["store"], body["max_turns"]) == ("grok-4.7", False, 3)
    assert body["reasoning"] == {"effort": "low"}
    assert body["tools"] == [{"type": "x_search", "allowed_x_handles": ["demo_narabi"]}]
    assert all(part in body["input"][1]["content"] for part in ("エスパス秋葉原", "@demo_narabi", "評判は？"))
    assert list(outcome.data) == FLAT_KEYS
    assert outcome["halls"] == [{"hall": "espasu", "hall_name": "エスパス秋葉原"}]


def test_the_operator_chooses_the_model_and_image_reading(upstream):
    Tools(grok_model="grok-4.20", grok_images=True).grok()
    body = upstream.body("grok")
    assert (body["model"], body["tools"][0]["enable_image_understanding"]) == ("grok-4.20", True)
    assert "reasoning" not in body


def test_citations_are_one_a_post_with_the_cited_first(upstream):
    cited, seen = post_at("2026-12-24 09:30"), post_at("2026-12-23 23:59")
    offered = [
        seen.url,
        f"https://x.com/i/status/{cited.id}",
        cited.url,
        "javascript:alert(1)",
        "https://x.com/i/user/7",
    ]
    upstream.script("grok", grok_answer(f"100人でした。[[1]]({cited.url})", *offered))
    outcome = Tools(extended=True).grok(**days("2026-12-24"))
    assert outcome["citations"] == [cited.url, seen.url, "https://x.com/i/user/7"]
    assert [(each["posted_at_jst"], each["cited"], each["in_period"]) for each in outcome["sources"]] == [
        ("2026-12-24T09:30:00+09:00", True, True),
        ("2026-12-23T23:59:00+09:00", False, False),
        (None, False, None),
    ]
    assert outcome.warns("期間外")
    assert outcome["cost_usd"] == 0.1


def test_messages_are_joined_and_leaked_markup_is_dropped(upstream):
    body = grok_answer('前半<citation id="1"/>{render_inline_citation citation_id=2}')
    body["output"] += [{"type": "unknown"}, *grok_answer('後半<grok:render type="a">3</grok:render>')["output"]]
    upstream.script("grok", body)
    assert Tools().grok()["summary"] == "前半\n後半"


@pytest.mark.parametrize(
    ("body", "caution"),
    [
        (grok_answer(), "根拠の URL がありません"),
        (grok_answer(status="incomplete"), "途中で切れて"),
        (grok_answer("https://x.com/a/status/9", "https://x.com/a/status/8"), "実在しない"),
        (grok_answer(output=grok_answer()["output"][1:]), "検索せずに"),
    ],
)
def test_a_weak_answer_says_why(body, caution, upstream):
    upstream.script("grok", body, grok_answer("https://x.com/a/status/8", "https://x.com/a/status/8"))
    assert Tools().grok().warns(caution)
    assert len(Tools().grok("別の質問")["cautions"]) == 3


@pytest.mark.parametrize(
    ("reply", "code", "retryable", "named"),
    [
        ((400, {"error": "Incorrect API key provided"}), "grok_failed", False, "XAI_API_KEY"),
        ((400, {"error": {"message": "Model not found: grok-0"}}), "grok_failed", False, "HALL_GROK_MODEL"),
        ((402, b""), "grok_credits_depleted", False, "クレジット"),
        ((403, {"error": "no credits"}), "grok_credits_depleted", False, "クレジット"),
        ((403, b"forbidden"), "grok_failed", False, "権限"),
        ((429, {"error": "over the spending limit"}), "grok_credits_depleted", False, "クレジット"),
        ((429, {"error": "slow down"}), "grok_rate_limit", True, "15分"),
        ((529, b"overloaded"), "grok_failed", True, "529"),
        ({"error": "invented outage"}, "grok_failed", True, "invented outage"),
        (grok_answer('<citation id="1"/> '), "grok_empty_answer", False, "空"),
    ],
)
def test_each_failure_is_named_and_not_retried(reply, code, retryable, named, upstream):
    upstream.script("grok", reply)
    outcome = Tools().grok()
    assert (outcome.code, outcome.retryable, upstream.count("grok")) == (code, retryable, 1)
    assert named in outcome.message


def test_a_count_of_no_searches_is_no_search(upstream):
    answer = grok_answer(usage={"server_side_tool_usage_details": {"x_search_calls": 0}})
    upstream.script("grok", answer | {"output": answer["output"][1:]})
    assert Tools().grok().warns("検索せずに")


def test_a_post_named_by_its_id_alone_is_cited(upstream):
    seen, cited = post_at("2026-12-24 09:30"), post_at("2026-12-24 09:31")
    upstream.script("grok", grok_answer(f"並びは300人（ID:{cited.id}）。{seen.id}0 は別の数。", seen.url, cited.url))
    outcome = Tools(extended=True).grok()
    assert [(each["post_id"], each["cited"]) for each in outcome["sources"]] == [(cited.id, True), (seen.id, False)]
    assert not outcome.warns("一覧にないリンク")


def test_urls_with_only_a_comma_between_them_are_both_cited(upstream):
    urls = [post_at(f"2026-12-24 09:{minute}").url for minute in (30, 31)]
    upstream.script("grok", grok_answer(f"並びは300人（{','.join(urls)}）", *urls))
    outcome = Tools(extended=True).grok()
    assert ([each["cited"] for each in outcome["sources"]], outcome.warns("一覧にないリンク")) == ([True, True], False)


@pytest.mark.parametrize(
    ("call", "counts", "searched"),
    [
        ({"type": "web_search_call"}, {"web_search_calls": 2, "x_search_calls": 0}, False),
        ({"type": "custom_tool_call", "name": "code_execution"}, {"code_interpreter_calls": 1}, False),
        ({"type": "x_search_call"}, {}, True),
        ({"type": "custom_tool_call", "name": "x_semantic_search"}, {}, True),
        ({"type": "reasoning"}, {"x_search_calls": 1}, True),
    ],
)
def test_grok_has_searched_only_if_it_searched_x(call, counts, searched, upstream):
    reply = grok_answer(usage={"num_server_side_tools_used": 2, "server_side_tool_usage_details": counts})
    upstream.script("grok", reply | {"output": [call, *reply["output"][1:]]})
    assert Tools().grok().warns("検索せずに") != searched
