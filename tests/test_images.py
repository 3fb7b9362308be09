"""`read_post_images`: what is downloaded, what Gemini is sent, and what a failure leaves."""

import base64
import json

import pytest

from hall_toolkit import HallToolkit, Settings, run_scope
from hall_toolkit.runtime.http import Pool
from hall_toolkit.testing import SimulatedPost, SimulatedServices
from tests.support.tools import Outcome, leaks_a_key, x_page

PNG = {"content-type": "image/png"}
READING = "周年イベント 抽選9:30"


def sends(status, body, headers):
    return lambda handler: handler.answer(status, body, headers)


def reading(text=READING, finish="STOP"):
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": finish}
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 200, "totalTokenCount": 1200}
    return {"candidates": [candidate], "usageMetadata": usage}


def images_tool(kit):
    return next(tool for tool in kit.get_tools() if tool.name == "read_post_images")


@pytest.fixture
def read(upstream):
    def read(*names, downloads=(), kind="photo", **settings):
        urls = [name if "/" in name else f"https://pbs.twimg.com/media/{name}.png" for name in names]
        media = [{"media_key": str(i), "type": kind, "url": url} for i, url in enumerate(urls)]
        keys = {"media_keys": [each["media_key"] for each in media]}
        upstream.script("x", x_page({"attachments": keys}, includes={"media": media}), *downloads)
        kit = HallToolkit(Settings(extended=True, response_format="envelope", x_media_url=upstream.url, **settings))
        return Outcome(images_tool(kit).invoke({"posts": ["101"]}))

    return read


def test_a_photo_is_downloaded_with_no_key_and_read_with_no_tools(read, upstream):
    upstream.script("gemini", reading())
    with run_scope() as run:
        outcome = read("a", downloads=[sends(200, b"pixels", PNG)])
    url = "https://pbs.twimg.com/media/a.png"
    assert outcome["images"] == [{"post_url": outcome["posts"][0]["url"], "url": url, "text": READING, "note": None}]
    assert (run.x_calls, run.usage.model_cost_usd, outcome["model_cost_usd"]) == (1, 0.003, 0.003)
    download, asked = upstream.sent("x")[-1], upstream.body("gemini")
    assert (download.url.path, leaks_a_key(str(download.headers.raw))) == ("/media/a", False)
    assert (base64.b64encode(b"pixels").decode() in json.dumps(asked), asked.get("tools")) == (True, None)
    assert "images[].text" in outcome.envelope["untrusted"]["fields"]


@pytest.mark.parametrize(
    "url",
    [
        "http://pbs.twimg.com/media/a.png",
        "https://pbs.twimg.com.invalid/media/a.png",
        "https://pbs.twimg.com@media.invalid/a.png",
        "https://pbs.twimg.com/media/../../2/tweets",
        "https://media.demo.invalid/media/1.png",
    ],
)
def test_nothing_but_xs_media_host_is_downloaded(url, read, upstream):
    [image] = read(url)["images"]
    assert (image["text"], "取得しません" in image["note"], len(upstream.requests)) == (None, True, 1)


@pytest.mark.parametrize(
    ("download", "cause"),
    [
        (sends(302, b"", PNG | {"location": "/media/moved.png"}), "302"),
        (sends(200, b"<svg/>", {"content-type": "image/svg+xml"}), "形式"),
        (sends(200, bytes(5 * 2**20 + 1), PNG), "5 MiB"),
        (lambda handler: handler.server.closed.wait(), "時間内"),
    ],
)
def test_a_bad_image_has_a_note_and_the_other_still_comes(download, cause, read, upstream):
    upstream.script("gemini", reading())
    images = read("a", "b", downloads=[download, sends(200, b"pixels", PNG)], x_timeout=3)["images"]
    bad, good = sorted(images, key=lambda image: image["text"] or "")
    assert (bad["text"], cause in bad["note"], good["text"]) == (None, True, READING)
    assert (upstream.count("x"), upstream.count("gemini")) == (3, 1)


def test_four_photos_are_read_and_the_rest_are_owned_up_to(read, upstream):
    upstream.script("gemini", *[reading()] * 4)
    outcome = read(*"abcdef", downloads=[sends(200, b"pixels", PNG)] * 4)
    assert (len(outcome["images"]), upstream.count("gemini"), outcome.warns("残りの2枚")) == (4, 4, True)
    assert read("a", kind="video").warns("動画")


def test_a_reading_that_was_cut_off_is_paid_for_but_not_given(read, upstream):
    upstream.script("gemini", reading("周年", "MAX_TOKENS"))
    outcome = read("a", downloads=[sends(200, b"pixels", PNG)])
    assert (outcome["images"][0]["text"], outcome["model_cost_usd"]) == (None, 0.003)


def test_a_spent_gemini_budget_leaves_the_posts(read, upstream):
    outcome = read("a", downloads=[sends(200, b"pixels", PNG)], gemini_daily_budget_usd=0)
    assert "HALL_GEMINI_DAILY_BUDGET_USD" in outcome["images"][0]["note"]
    assert (len(outcome["posts"]), upstream.count("gemini")) == (1, 0)


def test_the_demo_reads_its_own_photos(upstream):
    notice = SimulatedPost("ご案内", image_text=READING)
    kit = HallToolkit.demo(Settings(extended=True), services=SimulatedServices([notice]))
    assert json.loads(images_tool(kit).invoke({"posts": [notice.url]}))["images"][0]["text"] == READING
    assert not upstream.requests


def test_every_property_of_every_tool_has_one_plain_type():
    for tool in HallToolkit(Settings(extended=True)).get_tools():
        for schema in (tool.args_schema, tool.tool_call_schema):
            properties = schema.model_json_schema()["properties"]
            assert [name for name, field in properties.items() if not isinstance(field.get("type"), str)] == []


def test_a_proxy_that_cannot_be_used_for_photos_leaves_the_posts(read, monkeypatch):
    monkeypatch.setattr("hall_toolkit.services.photos.pool_for", lambda *_: Pool(proxy="gopher://127.0.0.1:1"))
    outcome = read("a")
    assert (len(outcome["posts"]), "通信に失敗" in outcome["images"][0]["note"]) == (1, True)


@pytest.mark.parametrize("address", ["a.jpg", "a.jpg:small", "a.jpg?name=small", "a?format=jpg&name=900x900"])
def test_a_photo_is_fetched_large_in_its_own_format(address, read, upstream):
    read(f"https://pbs.twimg.com/media/{address}", downloads=[sends(200, b"pixels", PNG)])
    assert upstream.sent("x")[-1].url.raw_path == b"/media/a?format=jpg&name=large"
