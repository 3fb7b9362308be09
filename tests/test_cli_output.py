"""People's dates, and paid work that reaches its destination whole or is kept elsewhere."""

import errno
import os
import re
import subprocess
from datetime import datetime
from pathlib import Path

import pytest
import time_machine

from hall_toolkit.cli.options import typed_day
from hall_toolkit.cli.output import deliver, destination
from hall_toolkit.core.dates import JST
from hall_toolkit.core.errors import SettingsError
from tests.support.processes import CLI, cli
from tests.support.tools import FETCH, Tools, grok_answer, post_at, x_page


@pytest.mark.parametrize(
    ("today", "typed", "meant"),
    [
        ("2027-01-01", "今日", "2027-01-01"),
        ("2027-01-01", "昨日", "2026-12-31"),
        ("2027-01-01", " 一昨日 ", "2026-12-30"),
        ("2027-01-01", "１２／２５", "2026-12-25"),
        ("2027-01-01", "12月25日(金)", "2026-12-25"),
        ("2026-12-31", "1/1", "2027-01-01"),
        ("2026-12-31", "1/31", "2027-01-31"),
        ("2026-12-31", "2/1", "2026-02-01"),
        ("2026-12-31", "2/29", "2024-02-29"),
    ],
)
def test_a_typed_day_is_the_latest_up_to_a_month_ahead_and_is_said_back(today, typed, meant, capsys):
    with time_machine.travel(datetime.fromisoformat(f"{today} 00:30").replace(tzinfo=JST)):
        assert typed_day(typed) == meant
    assert meant in capsys.readouterr().err


def test_a_day_that_does_not_exist_is_refused(upstream):
    done = cli("posts", "抽選", "--date", "2/30")
    assert (done.returncode, "2/30" in done.stderr, upstream.requests) == (1, True, [])


def test_posts_opens_urls_and_takes_times_in_the_plain_mode_too(upstream):
    first, second = (post_at(f"2026-12-24 09:{minute}", f"抽選は{minute}0人") for minute in (31, 50))
    upstream.has_posts(first, second)
    opened = cli("posts", first.url, f"{second.url}?s=20", "https://x.com/i/status/20").stdout
    assert all(part in opened for part in ("310人", "500人", "（missing）: 20"))
    timed = cli(
        "posts", "--user", "demo_user", "--date", "2026-12-24", "--time-from", "9時半", "--time-to", "9:45"
    ).stdout
    assert ("310人" in timed, "500人" in timed) == (True, False)
    assert cli("posts", first.url, "--hall", "island").returncode == 2


@pytest.mark.parametrize("out", ["missing/a.md", "folder.md", "a" * 300 + ".md", "a.txt"])
def test_a_destination_that_cannot_be_written_is_refused(out):
    Path("folder.md").mkdir()
    with pytest.raises(SettingsError, match="--out"):
        destination(Path(out), [".md"])


def test_a_file_is_replaced_through_its_link_and_keeps_its_mode():
    Path("real.md").write_text("old")
    Path("real.md").chmod(0o640)
    Path("link.md").symlink_to("real.md")
    deliver("新しい", destination(Path("link.md"), [".md"]))
    assert (Path("real.md").read_text("utf-8"), Path("real.md").stat().st_mode & 0o777) == ("新しい", 0o640)
    assert sorted(path.name for path in Path().iterdir()) == ["link.md", "real.md"]


def test_a_failed_write_leaves_the_old_file_and_prints_the_work(monkeypatch, capsys):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("a.md").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SettingsError, match="No space"):
        deliver("新しい", Path("a.md"))
    assert (Path("a.md").read_text(), capsys.readouterr().out, len(list(Path().iterdir()))) == ("old", "新しい\n", 1)


def test_work_for_a_closed_pipe_is_kept_in_a_file(upstream, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    upstream.script("grok", grok_answer("買った回答"))
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*CLI, "grok", "評判は？"], stdout=writer, stderr=subprocess.PIPE, encoding="utf-8", timeout=120
    )
    os.close(writer)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "買った回答" in Path(re.search(r"/\S+\.txt", done.stderr)[0]).read_text("utf-8")


def test_work_is_kept_when_there_is_no_stdout_at_all(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdout", None)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(SettingsError, match="保存しました"):
        deliver("買った回答")
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["買った回答"]


def test_call_prints_the_tools_string_to_the_letter(upstream):
    upstream.script("x", *[x_page({"text": "1\u200e2\u200f3\u061c\u202e\r\n"})] * 2)
    expected = Tools(response_format="flat").by_name[FETCH].invoke("抽選")
    assert cli("call", FETCH, '{"query": "抽選"}').stdout == f"{expected}\n"
