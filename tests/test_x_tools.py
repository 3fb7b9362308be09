import pytest

from hall_toolkit.testing import SimulatedPost
from tests.support.tools import Tools, x_page

FLAT_KEYS = ["source", "mode", "query", "date_from", "date_to", "count", "posts", "cautions"]


def problem(kind):
    return {"type": f"https://api.twitter.com/2/problems/{kind}", "detail": "invented detail"}


def test_a_plain_result_has_exactly_the_documented_fields(upstream):
    upstream.script("x", x_page({}, {"author_id": "8"}))
    outcome = Tools().fetch(query="抽選", halls=["island", "espasu"], username="demo_user")
    assert list(outcome.data) == FLAT_KEYS
    query = '(抽選) ("アイランド秋葉原" OR "エスパス秋葉原") from:demo_user -is:retweet'
    assert outcome["query"] == upstream.params()["query"] == query
    assert list(outcome["posts"][0].items()) == [
        ("id", "101"),
        ("created_at", "2026-12-25T00:30:00.000Z"),
        ("text", "本文"),
        ("username", "demo_user"),
        ("display_name", "架空"),
        ("url", "https://x.com/demo_user/status/101"),
    ]
    assert outcome["posts"][1]["url"] == "https://x.com/i/status/102"
    assert "posts[].display_name" in outcome.envelope["untrusted"]["fields"]


@pytest.mark.parametrize("note", ["note_tweet", "note_post"])
def test_text_is_the_whole_post_with_only_xs_escapes_undone(note, upstream):
    upstream.script("x", x_page({"text": "途中まで…", note: {"text": "&lt;全文&gt; a?b=1&amp;copy=2 &amp;lt;"}}))
    assert Tools().fetch()["posts"][0]["text"] == "<全文> a?b=1&copy=2 &lt;"


def test_user_mode_drops_reposts_and_halls_and_remembers_the_id(upstream):
    upstream.has_posts(SimulatedPost("自分の投稿"), SimulatedPost("RT 他人の投稿", is_repost=True))
    outcome = Tools().fetch(username="demo_user", halls="island")
    assert (outcome["mode"], [post["text"] for post in outcome["posts"]]) == ("user", ["自分の投稿"])
    assert outcome.warns("halls")
    assert upstream.count("x") == 2
    assert Tools().fetch(username="DEMO_USER")["posts"] == outcome["posts"]
    assert upstream.count("x") == 3


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("resource-not-found", "見つかりません"),
        ("resource-unavailable", "凍結"),
        ("not-authorized-for-resource", "非公開"),
    ],
)
def test_an_absent_user_is_an_error_although_x_answers_200(kind, cause, upstream):
    upstream.script("x", {"errors": [problem(kind)]})
    tools = Tools()
    outcome = tools.fetch(username="demo_gone")
    assert (outcome.code, outcome.retryable, tools.spent()) == ("x_fetch_failed", False, 0)
    assert cause in outcome.message


def test_more_posts_are_announced_but_never_paged(upstream):
    outcome = Tools(extended=True).fetch(halls="island", max_results=10)
    assert (outcome["count"], outcome["has_more"], upstream.count("x")) == (10, True, 1)
    assert outcome.warns("ほかにも")


def test_no_posts_is_a_result_that_proves_nothing():
    outcome = Tools().fetch(query="存在しない語")
    assert outcome["posts"] == []
    assert outcome.warns("とは限りません")


def test_a_partly_broken_page_keeps_what_can_be_read(upstream):
    upstream.script("x", x_page({}, {"text": None}, errors=[problem("resource-not-found")]))
    outcome = Tools().fetch()
    assert outcome["count"] == 1
    assert outcome.warns("1件")


@pytest.mark.parametrize(
    ("reply", "code", "retryable", "named"),
    [
        ((400, {"errors": [{"message": "invented reason"}]}), "x_fetch_failed", False, "invented reason"),
        ((401, b""), "x_fetch_failed", False, "X_BEARER_TOKEN"),
        ((403, problem("client-forbidden")), "x_fetch_failed", False, "プロジェクト"),
        ((402, b""), "x_credits_depleted", False, "クレジット"),
        ((403, problem("spend-cap-reached")), "x_credits_depleted", False, "上限"),
        ((429, b"<html>"), "x_rate_limit", True, "15分"),
        ((429, problem("usage-capped")), "x_rate_limit", False, "月間"),
        ((503, b"<html>"), "x_fetch_failed", True, "503"),
    ],
)
def test_each_failure_is_named_and_not_retried(reply, code, retryable, named, upstream):
    upstream.script("x", reply)
    outcome = Tools().fetch()
    assert (outcome.code, outcome.retryable, upstream.count("x")) == (code, retryable, 1)
    assert named in outcome.message


def test_extended_mode_finds_other_spellings_and_the_official_account(upstream):
    upstream.has_posts(
        SimulatedPost("アイランド秋葉原に到着"),
        SimulatedPost("秋葉原アイランドに到着"),
        SimulatedPost("アキバのアイランドに到着"),
        SimulatedPost("無関係のアイランドキッチン"),
    )
    assert (Tools().fetch(halls="island")["count"], Tools(extended=True).fetch(halls="island")["count"]) == (1, 3)
    assert "from:akiba_island" in upstream.params()["query"]


def test_other_spellings_give_way_to_the_query_limit(tmp_path, upstream):
    entries = (f'[halls.h{i}]\nname = "架空ホール{i}"\naliases = ["{"別" * 40}{i}"]\n' for i in range(12))
    (tmp_path / "halls.toml").write_text("".join(entries), "utf-8")
    outcome = Tools(extended=True, halls_file="halls.toml").fetch(query="あ" * 200, halls=[f"h{i}" for i in range(12)])
    assert 470 < len(upstream.params()["query"]) <= 512
    assert all(f'"架空ホール{i}"' in outcome["query"] for i in range(12))
    assert outcome.warns("別表記")


def test_extended_posts_carry_jst_times_media_and_web_links_only(upstream):
    urls = [{"expanded_url": "https://example.com/a"}, {"expanded_url": "javascript:alert(1)"}, {"expanded_url": None}]
    media = [{"media_key": "v", "type": "video", "preview_image_url": "https://example.com/v.jpg"}]
    item = {"entities": {"urls": urls}, "attachments": {"media_keys": ["v"]}}
    upstream.script("x", x_page(item, {}, includes={"media": media}))
    outcome = Tools(extended=True).fetch()
    first, second = outcome["posts"]
    assert first["created_at_jst"] == "2026-12-25T09:30:00+09:00"
    assert first["links"] == ["https://example.com/a"]
    assert first["media"] == [{"type": "video", "url": "https://example.com/v.jpg", "alt_text": ""}]
    assert not {"media", "links"} & set(second)
    assert outcome["cost_usd"] == 0.02


def test_lookup_opens_posts_by_url_or_id_and_lists_the_missing(upstream):
    post = SimulatedPost("原文")
    upstream.has_posts(post)
    outcome = Tools(extended=True).lookup(f"https://twitter.com/i/web/status/{post.id}?s=20", post.id, "42")
    assert ([each["url"] for each in outcome["posts"]], outcome["missing"]) == ([post.url], ["42"])
    assert upstream.params()["ids"] == f"{post.id},42"
    assert Tools(extended=True).lookup("42")["missing"] == ["42"]
