"""The report in Chromium, and from the command line."""

import json
import re
from pathlib import Path

import pytest
import time_machine

from hall_toolkit import HallToolkit, create_report_graph
from hall_toolkit.testing import SimulatedPost, SimulatedServices
from tests.support.processes import cli
from tests.support.programs import browse
from tests.support.tools import NOON

PHONE = """<iframe id="page" src="report.html" width="390" height="720" style="border:0"></iframe><pre id="out"></pre>
<script>page.onload = () => {
  const d = page.contentDocument, all = selector => [...d.querySelectorAll(selector)];
  const inView = each => each.getBoundingClientRect().bottom <= 720 && each.getBoundingClientRect().right <= 390;
  out.textContent = JSON.stringify({
    rows: all(".overview tbody tr").filter(inView).map(row => row.innerText),
    border: page.contentWindow.getComputedStyle(d.querySelector("td")).borderTopStyle,
    fits: d.documentElement.scrollWidth <= 390, screens: d.documentElement.scrollHeight / 720,
    scripts: d.scripts.length, posts: all(".post").length,
    open: all(".post").filter(each => each.checkVisibility()).length,
    chartScale: d.querySelector("svg").getBoundingClientRect().width / d.querySelector("svg").viewBox.baseVal.width,
  });
}</script>"""


def on_a_phone(chromium, html):
    Path("report.html").write_text(html, "utf-8")
    Path("phone.html").write_text(f"<meta charset=utf-8>{PHONE}", "utf-8")
    flags = ("--allow-file-access-from-files", "--hide-scrollbars", "--dump-dom")
    return json.loads(
        re.search('id="out">(.*?)</pre>', browse(chromium, Path("phone.html").absolute().as_uri(), *flags))[1]
    )


def busy_day(*failing):
    services = SimulatedServices(every_day="busy")
    for service in failing:
        services.fail(service, "outage", times=100)
    with time_machine.travel(NOON):
        return create_report_graph(toolkit=HallToolkit.demo(services=services)).invoke({"date": "2026-12-24"})


def test_a_phones_first_screen_has_every_count_and_a_busy_day_stays_short(chromium):
    state = busy_day()
    seen = on_a_phone(chromium, state["html"])
    for row, draw in zip(seen["rows"], state["report"]["draws"], strict=True):
        assert all(part in row for part in (draw["hall_name"], f"{draw['count']:,}人", "出典"))
    assert (seen["fits"], seen["scripts"], seen["border"], seen["chartScale"] > 0.95) == (True, 0, "solid", True)
    assert (seen["open"] <= 15 < seen["posts"], seen["screens"] < 10) == (True, True)


def test_a_phones_first_screen_says_what_is_missing(chromium):
    rows = on_a_phone(chromium, busy_day("x")["html"])["rows"]
    assert [all(part in row for part in ("未調査", "検索できず", "不足")) for row in rows] == [True] * 3


def test_printing_opens_what_was_folded(chromium):
    html = busy_day()["html"]
    # A headless browser cannot report on its print layout, so the page's print rules are applied to the screen.
    as_printed = re.sub('<meta http-equiv="Content-Security-Policy".*', "", html).replace("@media print", "@media all")
    seen = on_a_phone(chromium, as_printed)
    assert seen["open"] == seen["posts"] > 15


@pytest.mark.parametrize(
    ("flags", "opening", "part"),
    [
        (("--out", "a.md"), "# ホール日報", "## 費用"),
        (("--out", "a.HTML"), "<!doctype html>", "<svg"),
        (("--out", "a.json"), "{", '"complete": true'),
        (("--draft", "--out", "a.md"), "# ホール日報", "\nhttps://twitter.com/"),
        (("--draft", "--out", "a.html"), "<!doctype html>", "twitter-tweet"),
    ],
)
def test_the_command_writes_the_format_of_its_file(flags, opening, part):
    assert cli("report", "--demo", "--date", "昨日", "--strict", *flags).returncode == 0
    written = Path(flags[-1]).read_text("utf-8")
    assert (written.startswith(opening), part in written) == (True, True)


def test_a_bad_destination_is_refused_before_anything_is_bought(upstream):
    for flags in (("--out", "a.pdf"), ("--out", "missing/a.md"), ("--draft", "--out", "a.json")):
        assert cli("report", *flags).returncode == 2
    assert not upstream.requests


def test_strict_leaves_the_file_alone_and_prints_what_was_paid_for(upstream):
    upstream.has_posts(SimulatedPost("アイランド秋葉原に新台"))
    upstream.services.fail("grok", "outage")
    Path("a.json").write_text("前回")
    done = cli("report", "--strict", "--out", "a.json")
    assert (done.returncode, Path("a.json").read_text(), json.loads(done.stdout)["complete"]) == (3, "前回", False)
