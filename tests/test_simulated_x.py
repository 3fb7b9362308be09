"""The simulated X, asked directly, as any client would ask it."""

import json
from datetime import UTC, timedelta

import httpx
import pytest
import time_machine

from hall_toolkit.testing import SimulatedPost, SimulatedServices
from hall_toolkit.testing.invented_days import posts_about
from hall_toolkit.testing.simulated_posts import HALLS, words_in
from tests.support.tools import NOON

TODAY = NOON.date()


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(NOON.timestamp(), tick=False) as traveller:
        yield traveller


def get(services, path="/2/tweets/search/recent", **params):
    params = {name.replace("__", "."): value for name, value in params.items()}
    request = httpx.Request("GET", f"https://x.invalid{path}", params=params, headers={"authorization": "Bearer a"})
    return json.loads(services._answer(request)[1])


def post(text, minutes_ago, username="demo_user", **more):
    return SimulatedPost(text, username, NOON - timedelta(minutes=minutes_ago), **more)


def ago(days):
    return TODAY - timedelta(days=days)


ROOT = post("抽選は１２３人 #稼働", 50, "demo_root")
REPLY = post("@demo_root ありがとう", 40, reply_to=ROOT)
DEEPER = post("どういたしまして", 30, "demo_root", reply_to=REPLY)
QUOTE = post("多いな", 25, quote_of=ROOT)
SLIP = post("99人", 20, "demo_slip")
EDIT = post("98人", 15, "demo_slip", edit_of=SLIP)
PHOTO = post("告知", 10, image_text="上限 500名\n集合 9:00", link="https://example.com/a")
VIDEO = post("動画", 5, has_video=True)
POSTS = [ROOT, REPLY, DEEPER, QUOTE, SLIP, EDIT, PHOTO, VIDEO]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("123人", [ROOT]),
        ("#稼働 OR 多いな", [QUOTE, ROOT]),
        (f"conversation_id:{ROOT.id}", [DEEPER, REPLY, ROOT]),
        (f"in_reply_to_tweet_id:{ROOT.id}", [REPLY]),
        (f"quotes_of_tweet_id:{ROOT.id}", [QUOTE]),
        ("to:DEMO_root", [REPLY]),
        (f"from:{ROOT.author_id} -is:reply", [ROOT]),
        ("from:demo_user is:quote", [QUOTE]),
        ("from:demo_user has:images", [PHOTO]),
        ("from:demo_user has:media -has:videos", [PHOTO]),
        ('url:"https://example.com/a"', [PHOTO]),
    ],
)
def test_operators(query, found):
    assert [each["id"] for each in get(SimulatedServices(POSTS), query=query)["data"]] == [each.id for each in found]


@pytest.mark.parametrize(
    "params",
    [{"query": "has:images"}, {"query": "a AND b"}, {"max_results": 9}, {"next_token": "made-up"}, {"until_id": "x"}],
)
def test_a_bad_request_is_refused_and_free(params):
    services = SimulatedServices(POSTS)
    assert get(services, **{"query": "人", **params})["type"].endswith("invalid-request")
    assert services.x_bill_usd == 0


def test_fields_come_only_when_asked_for_and_in_the_vocabulary_asked_in():
    services, ids = SimulatedServices(POSTS), f"{DEEPER.id},{SLIP.id}"
    assert [list(each) for each in get(services, "/2/tweets", ids=ids)["data"]] == [
        ["id", "text", "edit_history_tweet_ids"]
    ] * 2
    reply = get(services, "/2/tweets", ids=ids, tweet__fields="author_id,conversation_id,referenced_tweets")
    deeper, slip = reply["data"]
    assert (deeper["author_id"], deeper["conversation_id"], "includes" in reply) == (ROOT.author_id, ROOT.id, False)
    assert deeper["referenced_tweets"] == [{"type": "replied_to", "id": REPLY.id}]
    assert (slip["edit_history_tweet_ids"], "referenced_tweets" in slip) == ([SLIP.id, EDIT.id], False)
    newer = get(services, "/2/tweets", ids=DEEPER.id, post__fields="created_at", expansions="referenced_posts")
    assert newer["data"][0]["referenced_posts"][0]["id"] == newer["includes"]["posts"][0]["id"] == REPLY.id


def test_posts_and_users_are_billed_once_in_a_utc_day(clock):
    services = SimulatedServices(POSTS)
    get(services, query="from:demo_slip")
    get(services, query="from:demo_slip")
    assert services.x_bill_usd == 0.01
    get(services, query="from:demo_slip", expansions="author_id")
    assert services.x_bill_usd == 0.02
    clock.shift(timedelta(days=1))
    get(services, query="from:demo_slip")
    assert services.x_bill_usd == 0.03


async def test_a_photo_is_served_with_no_key_and_holds_its_words():
    services = SimulatedServices(POSTS)
    fields = {"expansions": "attachments.media_keys", "media__fields": "url,preview_image_url"}
    video, photo = get(services, query="告知 OR 動画", **fields)["includes"]["media"]
    assert (video["type"], "url" in video, "preview_image_url" in video) == ("video", False, True)
    async with httpx.AsyncClient(transport=services) as client:
        image, none = await client.get(photo["url"]), await client.get(photo["url"].replace(PHOTO.id, ROOT.id))
    assert (image.headers["content-type"], words_in(image.content)) == ("image/png", PHOTO.image_text)
    assert none.status_code == 404


def test_paging_gives_each_post_of_a_busy_day_once_and_newest_first():
    services, ids, token = SimulatedServices(), [], {}
    start = f"{(NOON - timedelta(hours=12)).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    while token is not None:
        reply = get(services, query="アイランド", start_time=start, max_results=30, **token)
        ids += [int(each["id"]) for each in reply["data"]]
        token = {"next_token": reply["meta"]["next_token"]} if "next_token" in reply["meta"] else None
    posts = services.timeline.between()
    morning = [each for each in posts if "アイランド" in each.text and each.created_at.date() == TODAY]
    assert ids == sorted((int(each.id) for each in morning if each.created_at <= NOON), reverse=True)
    assert len(ids) > 150
    assert services.x_bill_usd == len(ids) * 5 / 1000


def test_the_last_week_holds_every_kind_of_day_and_keeps_it_past_midnight(clock):
    services = SimulatedServices()
    week = [services.truth(hall, ago(days)) for days in range(7) for hall in HALLS]
    assert [each.kind for each in week[:6]] == ["busy"] * 6
    assert {each.reporting for each in week} == {"reported", "capped", "disputed", "unreported", "silent"}
    clock.shift(timedelta(days=3))
    assert [services.truth(each.hall, each.date) for each in week] == week
    assert services.truth("island", ago(-3)).kind == "busy"


@pytest.mark.parametrize("hall", HALLS)
def test_a_busy_day_has_hundreds_of_posts_the_count_in_a_few_and_the_cap_only_in_a_photo(hall):
    truth = SimulatedServices().truth(hall, ago(1))
    posts = posts_about(truth)
    giving = [each for each in posts if any(f"{truth.count}{unit}" in each.searchable for unit in "人名")]
    assert len(posts) > 300
    assert 2 <= len(giving) <= 6
    [notice] = [each for each in posts if each.has_photo]
    assert (notice.created_at.date(), f"{truth.cap}名" in notice.image_text) == (ago(2), True)
    assert str(truth.cap) not in notice.text + notice.image_alt


def test_a_quiet_day_and_its_eve_have_under_thirty_posts():
    evening = (NOON - timedelta(days=4)).replace(hour=17)
    posts = list(SimulatedServices().timeline.between(evening, evening + timedelta(hours=31)))
    assert 12 <= len(posts) < 30


def test_your_own_halls_get_days_too_and_your_own_posts_have_no_truth():
    services = SimulatedServices(halls={"kaku": "架空会館"}, every_day="ordinary")
    assert services.truth("kaku", TODAY).kind == "ordinary"
    assert get(services, query="架空会館")["meta"]["result_count"] == 10
    for mistake, cause in (
        (lambda: services.truth("island", TODAY), "kaku"),
        (lambda: SimulatedServices([]).truth("island", TODAY), "your own posts"),
        (lambda: SimulatedServices(every_day="wild"), "busy"),
    ):
        with pytest.raises(ValueError, match=cause):
            mistake()


@pytest.mark.parametrize(("reach", "usd"), [("recent", 0.005), ("all", 0.01)])
def test_counts_read_no_posts_and_are_billed_by_the_request(reach, usd):
    services = SimulatedServices([post("抽選", 70), post("抽選です", 65), post("抽選でした", 5), post("別の話", 5)])
    start = f"{(NOON - timedelta(minutes=150)).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    reply = get(services, f"/2/tweets/counts/{reach}", query="抽選", start_time=start)
    assert [(each["start"][11:16], each["tweet_count"]) for each in reply["data"]] == [
        ("00:30", 0),
        ("01:00", 2),
        ("02:00", 1),
    ]
    assert "errors" in get(services, f"/2/tweets/counts/{reach}", query="抽選", granularity="week")
    assert (reply["meta"], services.x_bill_usd) == ({"total_tweet_count": 3}, usd)
