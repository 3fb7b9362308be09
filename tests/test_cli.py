import json
import signal
import subprocess
import sys

import pytest

from hall_toolkit.cli.options import in_flags
from hall_toolkit.testing import SimulatedPost
from hall_toolkit.types import AgentState
from tests.support.models import calling, gemini_reply
from tests.support.processes import CLI, cli, python, started
from tests.support.tools import FETCH, Tools, grok_answer, x_page
from tests.support.upstream import wait_for


@pytest.fixture(autouse=True)
def _scripts_hold_no_review(monkeypatch):
    monkeypatch.setenv("HALL_REVIEW", "off")


HOSTILE = "\x1b]0;title\x07\x1b[2J\x9b31m\r\u202e[bold red]太字[/] 抽選"


def in_process(*arguments, setup=""):
    return f"import sys; {setup}\nfrom hall_toolkit.cli import main\nsys.argv[1:] = {list(arguments)!r}\n"


def test_ask_prints_the_answer_on_stdout_and_progress_on_stderr(upstream):
    post = SimulatedPost("アイランド秋葉原の新台は123台")
    upstream.has_posts(post)
    done = cli("ask", "どんな投稿がある？", "--hall", "island")
    assert (done.returncode, "123台" in done.stdout, post.url in done.stdout, FETCH in done.stdout) == (
        0,
        True,
        True,
        False,
    )
    for part in (
        "X の投稿を取得",
        "Grok の調査を取得",
        "秒]",
        "残り X 2回",
        post.url,
        f"X 1回、Grok 1回、${Tools().spent():.3f}",
    ):
        assert part in done.stderr


def test_ask_demo_needs_no_keys_and_ask_without_them_says_so(no_keys, upstream):
    demo, real = cli("ask", "--demo", "アイランドの抽選人数は？"), cli("ask", "抽選は？")
    assert (demo.returncode, "/status/" in demo.stdout, "架空" in demo.stdout) == (0, True, True)
    assert (real.returncode, "GOOGLE_API_KEY" in real.stdout) == (1, True)
    assert not upstream.requests


def test_call_imports_no_langchain():
    report = "try: main()\nfinally: print([name for name in sys.modules if name.startswith('lang')])"
    result, imported = python(in_process("call", FETCH, '{"query": "抽選"}') + report).splitlines()
    assert (json.loads(result)["source"], imported) == ("x_api", "[]")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_call_reads_stdin_and_writes_utf8_whatever_the_locale(encoding, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp932")
    done = subprocess.run(
        [*CLI, "call", FETCH, "-"], input='{"query": "抽選"}\r\n'.encode(encoding), capture_output=True
    )
    assert (done.returncode, json.loads(done.stdout)["query"]) == (0, "(抽選) -is:retweet")


@pytest.mark.parametrize(
    ("tool", "text", "named"),
    [
        (FETCH, "{oops", "JSON"),
        (FETCH, "[]", "オブジェクト"),
        (FETCH, " " * 2**20 + "{}", "1 MiB"),
        ("nope", "{}", FETCH),
    ],
    ids=["broken", "a list", "too large", "unknown tool"],
)
def test_call_answers_bad_input_with_error_json(tool, text, named):
    done = cli("call", tool, "-", input=text)
    assert (done.returncode, named in json.loads(done.stdout)["error"]) == (1, True)


def test_posts_and_grok_are_readable_in_jst_or_json(upstream):
    upstream.script("x", x_page(), x_page())
    assert "12/25（金）09:30  架空 @demo_user\n  │ 本文\n" in cli("posts", "抽選", "--hall", "island").stdout
    assert json.loads(cli("posts", "抽選", "--max", "10", "--json").stdout)["count"] == 1
    assert upstream.params()["max_results"] == "10"
    assert "二次情報" in cli("grok", "評判は？", "--user", "@demo_narabi", "--date", "2026/12/1").stdout
    assert upstream.body("grok")["tools"][0]["to_date"] == "2026-12-02"
    refused = cli("posts", "--hall", "uno")
    assert (refused.returncode, refused.stdout, "対象外" in refused.stderr) == (1, "", True)


@pytest.mark.parametrize(
    "command",
    [("posts", "抽選"), ("posts", "抽選", "--json"), ("grok", "a"), ("ask", "抽選は？"), ("report",)],
    ids=" ".join,
)
def test_a_post_never_acts_on_the_terminal(command, upstream):
    upstream.has_posts(SimulatedPost(f"アイランド秋葉原{HOSTILE}", display_name=HOSTILE))
    if command[0] == "grok":
        upstream.script("grok", grok_answer(HOSTILE))
    done = subprocess.run([*CLI, *command], capture_output=True)
    printed = (done.stdout + done.stderr).decode()
    assert "[bold red]太字" in printed.replace("\\", "")
    assert not set(printed) & set("\x1b\x07\x9b\r\u202e")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("command", [("ask", "評判は？"), ("grok", "a"), ("report",)], ids=" ".join)
def test_ctrl_c_ends_a_waiting_command_cleanly(command, upstream, monkeypatch):
    monkeypatch.setenv("HALL_GROK_TIMEOUT", "600")
    upstream.hold("grok")
    program = in_process(*command, setup="import signal; signal.signal(signal.SIGINT, signal.default_int_handler)")
    with started([sys.executable, "-c", program + "main()"], stderr=subprocess.PIPE) as process:
        wait_for(lambda: upstream.count("grok"))
        process.send_signal(signal.SIGINT)
        _, complaints = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in complaints) == (130, False)
    assert Tools().spent() >= 0.3


@pytest.mark.parametrize("command", [("ask", "a"), ("call", FETCH, "{}"), ("status",), ("mcp",)], ids=" ".join)
def test_a_bad_setting_is_one_line(command, monkeypatch):
    monkeypatch.setenv("HALL_X_TIMEOUT", "soon")
    done = cli(*command)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert "HALL_X_TIMEOUT" in done.stderr


@pytest.mark.parametrize(("module", "command", "extra"), [("dbos", "mcp", "mcp"), ("psycopg", "status", "postgres")])
def test_a_missing_extra_is_one_line(module, command, extra, monkeypatch):
    monkeypatch.setenv("HALL_STATE_URL", "postgresql:///hall")
    program = in_process(command, setup=f"sys.modules[{module!r}] = None") + "main()"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert (done.returncode, len(done.stderr.splitlines()), f".[{extra}]" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("command", ["ask", "report", "posts", "grok", "call", "doctor", "status", "mcp", "keys set"])
def test_help_has_examples(command):
    assert f"  hall-toolkit {command}" in cli(*command.split(), "--help").stdout


def test_ask_says_which_claims_did_not_match_and_which_post_to_read(upstream, monkeypatch):
    upstream.has_posts(post := SimulatedPost("アイランド秋葉原の抽選は300人、新台は12台"))
    monkeypatch.setenv("HALL_CLAIM_CHECK", "mark")
    text = f"新台は12台、抽選は870人です（[出典]({post.url})）。"
    upstream.script("gemini", calling("抽選"), gemini_reply(text, tokens=(2000, 0, 0)))
    done = cli("ask", "抽選は？", "--json", "--date", "今日", "--instructions", "である調にする。")
    result = json.loads(done.stdout)
    assert (done.returncode, result["answer"], result["error"]) == (0, text.replace("人", "人〔未確認〕"), None)
    assert set(result) == {"answer", *AgentState.__annotations__} - {"messages"}
    assert "である調にする。" in str(upstream.body("gemini")["systemInstruction"])
    for part in ("2件中1件", "未確認「870人」", f"読む投稿: {post.url}", result["article_date"], "Gemini: $0.003"):
        assert part in done.stderr
    lines = done.stderr.replace(post.id, "").splitlines()  # an id comes from the clock, and may hold any digits
    assert [("12台" in line, "870" in line) for line in lines if "✓" in line] == [(True, False)]


def test_chat_keeps_one_thread_and_goes_on_after_a_failure(upstream):
    upstream.script("gemini", gemini_reply("答え一"), gemini_reply("", "SAFETY"), gemini_reply("答え三"))
    done = cli("chat", input="\ufeff問い一\r\n\n問い二\n問い三")
    assert (done.returncode, done.stdout.splitlines()[::2]) == (1, ["答え一", "答え三"])
    asked = [each["parts"][0]["text"] for each in upstream.body("gemini")["contents"] if each["role"] == "user"]
    assert asked == ["問い一", "問い二", "問い三"]


def test_an_error_names_flags_and_commands_but_repeats_what_was_typed():
    old = cli("posts", "抽選", "--date", "2020-01-06").stderr
    assert (old.startswith("--date: "), "--user" in old, "hall-toolkit grok" in old, "_" in old) == (
        True,
        True,
        True,
        False,
    )
    assert in_flags("halls: 「query」は店舗の一覧にありません。") == "--hall: 「query」は店舗の一覧にありません。"


def test_a_path_in_an_error_is_not_taken_for_a_field(tmp_path, monkeypatch):
    (tmp_path / "posts").write_text("a file, where the store's folder should be")
    monkeypatch.setenv("HALL_STATE_URL", f"sqlite:///{tmp_path}/posts/state.db")
    done = cli("posts", "抽選")
    assert (done.returncode, f"{tmp_path}/posts/state.db" in done.stderr) == (1, True)


def test_a_repeated_destination_is_refused_before_anything_is_bought(upstream):
    done = cli("draws", "--out", "a.csv", "--out=b.csv")
    assert (done.returncode, "--out" in done.stderr, upstream.requests) == (2, True, [])
