"""The report in Chromium, and from the command line."""

import json
import re
from functools import cache
from pathlib import Path

import pytest
import time_machine
from typer.testing import CliRunner

from hall_toolkit import HallToolkit, Settings, create_report_graph
from hall_toolkit.cli import build_app
from hall_toolkit.cli.report import report as report_command
from hall_toolkit.core.errors import SettingsError
from hall_toolkit.display.report_draft import draft_html, draft_markdown
from hall_toolkit.testing import SimulatedPost, SimulatedServices
from tests.support.processes import cli
from tests.support.programs import browse
from tests.support.reports import document
from tests.support.tools import NOON

PHONE = """<iframe id="page" src="report.html" width="390" height="720" style="border:0"></iframe><pre id="out"></pre>
<script>page.onload = () => {
  const d = page.contentDocument, all = selector => [...d.querySelectorAll(selector)];
  const inView = each => each.getBoundingClientRect().bottom <= 720 && each.getBoundingClientRect().right <= 390;
  out.textContent = JSON.stringify({
    rows: all(".overview tbody tr").filter(inView).map(row => row.innerText),
    border: page.contentWindow.getComputedStyle(d.querySelector("tbody tr")).borderTopStyle,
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


@cache
def busy_day(*failing):
    services = SimulatedServices(every_day="busy")
    for service in failing:
        services.fail(service, "outage", times=1000)
    with time_machine.travel(NOON):
        kit = HallToolkit.demo(Settings(draw_budget_usd=5), services=services)
        if not failing:
            for day in (21, 22, 23):  # for the usual counts
                kit.draws(date_from=f"2026-12-{day}", date_to=f"2026-12-{day}")
        return create_report_graph(toolkit=kit).invoke({"date": "2026-12-24"})


def test_a_phones_first_screen_has_every_count_and_a_busy_day_stays_short(chromium):
    state = busy_day()
    seen = on_a_phone(chromium, state["html"])
    for row, draw in zip(seen["rows"], state["report"]["draws"], strict=True):
        assert all(part in row for part in (draw["hall_name"], f"{draw['count']:,}人", "出典", "平日の中央値"))
    assert (seen["fits"], seen["scripts"], seen["border"], seen["chartScale"] > 0.95) == (True, 0, "solid", True)
    assert (seen["open"] <= 15 < seen["posts"], seen["screens"] < 12) == (True, True)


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


def test_no_article_is_lost_to_a_new_draft_or_to_an_outage(upstream):
    Path("a.1.md").write_text("前々回")
    Path("a.md").write_text("前回")
    Path("day.json").write_text(json.dumps(document()))
    done = cli("report", "--load", "day.json", "--draft", "--out", "a.md")
    assert (done.returncode, "a.2.md" in done.stderr, upstream.requests) == (0, True, [])
    kept = {path.name: path.read_text("utf-8") for path in Path().glob("a*")}
    assert kept == {"a.md": draft_markdown(document()), "a.1.md": "前々回", "a.2.md": "前回"}
    upstream.services.fail("x", "outage", times=100)
    done = cli("report", "--draft", "--out", "a.md")
    assert (done.returncode, done.stdout.startswith("# ホール日報")) == (1, True)
    assert {path.name: path.read_text("utf-8") for path in Path().glob("a*")} == kept


def run_command(*flags):
    return CliRunner().invoke(build_app(), ["report", *flags])


def test_strict_refuses_an_unsupported_claim():
    claim = {"text": "9人", "kind": "number", "verdict": "unsupported", "source": None, "reason": "ありません。"}
    for claims, status in (([claim], 3), ([], 0)):
        Path("day.json").write_text(json.dumps(document(claims=claims) | {"complete": True}), "utf-16")
        assert run_command("--load", "day.json", "--strict", "--out", "a.md").exit_code == status
        assert Path("a.md").exists() == (status == 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *((content, "") for content in ("", "[]", '{"halls": [1]}', "[" * 100_000, {"draws": []}, None)),
        *[("{\n\n# 日報", "3行目"), ({"date": "昨日"}, "昨日"), ({"gaps": [1]}, "gaps.0")],
    ],
    ids=range(9),
)
def test_load_names_a_file_that_is_no_report(content, cause):
    if content is not None:
        Path("bad.json").write_text(content if isinstance(content, str) else json.dumps(document() | content))
    with pytest.raises(SettingsError, match=rf"--load: bad\.json.*{cause}"):
        report_command(load=Path("bad.json"), out=Path("a.md"))
    assert not Path("a.md").exists()


def test_an_error_names_the_flag():
    for flags in (("--date", "2999-01-01"), ("--hall", "uno"), ("--question", "あ" * 501)):
        done = run_command(*flags)
        assert (done.exit_code, done.stderr.startswith(f"{flags[0]}: ")) == (1, True)


def test_check_marks_nothing_in_a_draft_with_gaps_usual_counts_and_results(upstream):
    with time_machine.travel(NOON):
        kit = HallToolkit(Settings(daily_budget_usd=100, fact_budget_usd=5))
        for day in (21, 22, 23):
            kit.draws(halls=["island"], date_from=f"2026-12-{day}", date_to=f"2026-12-{day}")
        upstream.services.fail("grok", "rate_limit")
        state = create_report_graph(toolkit=kit).invoke({"date": "2026-12-24", "halls": ["island"]})
        assert all(part in state["draft"] for part in ("編集メモ", "| 平日 ", "全台系との投稿"))
        for name, text in (("a.md", state["draft"]), ("a.html", draft_html(state["report"]))):
            Path(name).write_text(text, "utf-8")
            done = CliRunner().invoke(build_app(), ["check", name])
            assert done.exit_code == 0, done.stderr
