"""`hall-toolkit draws`, and what `forget` refuses."""

import csv
import json
from datetime import timedelta
from pathlib import Path

import pytest

from hall_toolkit.core.dates import now_jst
from tests.support.draws import hall_file, witness
from tests.support.processes import cli

ASKED = ("draws", "--hall", "island", "--hall", "espasu", "--date", "昨日")


@pytest.fixture
def posts(upstream):
    day = (now_jst().date() - timedelta(days=1)).isoformat()
    rivals = [witness(count, f"09:2{i}", day=day, hall="エスパス秋葉原") for i, count in enumerate((620, 380))]
    upstream.has_posts(*(posts := [witness("約1500", day=day), *rivals]))
    return posts


def test_the_table_links_every_side(posts):
    table = cli(*ASKED, "--group-by", "week").stdout
    assert all(words in table for words in ("約1,500人", "食い違いあり", "380人との投稿", "中央値", "費用: $0.0"))
    assert all(f"/status/{post.id}" in table for post in posts)


def test_files(posts, monkeypatch):
    monkeypatch.setenv("HALL_HALLS_FILE", hall_file('[halls.espasu]\nname = "=1+1"\naliases = ["エスパス秋葉原"]'))
    assert [cli(*ASKED, "--out", f"d.{suffix}").returncode for suffix in ("csv", "json", "html")] == [0] * 3
    sheet = Path("d.csv").read_bytes()
    assert sheet.startswith(b"\xef\xbb\xbfdate,hall,hall_name,status,count,qualifier,url\r\n")
    assert [row[1:] for row in csv.reader(sheet.decode().splitlines())][1:] == [
        ["island", "アイランド秋葉原", "single", "1500", "about", f"https://x.com/i/status/{posts[0].id}"],
        ["espasu", "'=1+1", "disputed", "", "", ""],
    ]
    assert json.loads(Path("d.json").read_text("utf-8")) == json.loads(cli(*ASKED, "--json").stdout)
    assert "約1,500人" in Path("d.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "code", "named"),
    [
        (("draws", "--out", "missing/d.csv"), 2, "--out"),
        (("draws", "--out", "d.xlsx"), 2, ".csv"),
        (("draws", "--group-by", "month", "--out", "d.csv"), 1, "weekday"),
        (("draws", "--from", "2010-01-01"), 1, "--from / --to: 期間は10年"),
        (("forget", "https://example.com/1"), 2, "URL"),
    ],
)
def test_a_bad_request_buys_and_writes_nothing(words, code, named, upstream):
    done = cli(*words)
    assert (done.returncode, named in done.stderr, upstream.requests, list(Path().glob("d.*"))) == (code, True, [], [])


def test_from_alone_runs_to_today_and_a_failure_is_named_beside_the_history(posts, upstream):
    cli(*ASKED)
    upstream.script("x", (401, {"title": "Unauthorized"}))
    done = cli("draws", "--hall", "island", "--from", str(now_jst().date() - timedelta(days=400)), "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, len(result["days"]), result["days"][-2]["count"]) == (0, 401, 1500)
    assert ("X_BEARER_TOKEN" in done.stderr, "stopped" in result) == (True, False)
