import json
import os
import re
import time
from pathlib import Path

import pytest

from tests.support.processes import CLI, ROOT, cli, started
from tests.support.tools import FETCH, KEYS, Tools, grok_answer, leaks_a_key

KEY = KEYS["X_BEARER_TOKEN"]


@pytest.fixture
def keyring(monkeypatch, no_keys):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "tests.support.file_keyring.FileKeyring")
    return Path("hall-toolkit.X_BEARER_TOKEN")


def failures(done):
    return [line for line in done.stdout.splitlines() if line.startswith("✗")]


def test_doctor_checks_everything_and_buys_nothing(upstream):
    done = cli("doctor")
    assert (done.returncode, done.stdout.count("✓")) == (0, 4)
    assert [each.url.path for each in upstream.requests[:2]] == ["/2/tweets/search/recent", "/v1/models/grok-4.7"]
    assert (len(upstream.requests), "functionResponse" in str(upstream.body("gemini")), Tools().spent()) == (4, True, 0)


def test_doctor_names_each_variable_at_fault(upstream, monkeypatch):
    for service in ("x", "gemini"):
        upstream.services.fail(service, "bad_key")
    monkeypatch.setenv("HALL_GROK_MODEL", "retired")
    done = cli("doctor")
    remedies = [line.partition(": ")[2] for line in failures(done)]
    variables = ["X_BEARER_TOKEN", "HALL_GROK_MODEL", "GOOGLE_API_KEY"]
    assert [variable in remedy for variable, remedy in zip(variables, remedies, strict=True)] == [True] * 3
    assert (done.returncode, leaks_a_key(done.stdout + done.stderr)) == (1, False)


def test_doctor_without_a_store_names_it_and_buys_nothing_from_gemini(upstream):
    Path("state.db").write_text("not a database" * 100)
    assert ["HALL_STATE_URL" in line for line in failures(cli("doctor"))] == [True, True]
    assert upstream.count("gemini") == 0


def test_doctor_without_keys_sends_nothing(no_keys, upstream):
    assert ["未設定" in line for line in failures(cli("doctor"))] == [True] * 3
    assert not upstream.requests


@pytest.mark.parametrize("command", ["doctor", "status", "forget 2004000000000000000", "record island 昨日 1480"])
def test_a_demo_does_not_pass_for_the_real_services(command, monkeypatch):
    assert "模擬" not in cli(*command.split()).stdout
    monkeypatch.setenv("HALL_DEMO", "1")
    assert "模擬" in cli(*command.split()).stdout


def test_status_shows_spending_cooldowns_and_the_store(each_store, upstream):
    upstream.script("x", (429, b""))
    upstream.script("grok", grok_answer(usd=0.125))
    Tools().fetch(), Tools().grok()
    shown = cli("status").stdout
    for part in ("$0.125 / 予算 $10.00", "X API: 停止中、あと15分", os.environ["HALL_STATE_URL"].rpartition("/")[2]):
        assert part in shown
    assert "db-password" not in shown
    state = json.loads(cli("status", "--json").stdout)
    assert (state["spent_usd"], state["cooldowns"]["grok"]) == ({"x": 0, "grok": 0.125, "gemini": 0}, None)


@pytest.mark.parametrize("command", ["doctor", "status"])
def test_a_misspelt_variable_is_named_beside_the_real_one(command):
    Path(".env").write_text("HALL_DAILY_BUDGET=secret-value")
    done = cli(command)
    assert re.findall(r"HALL_\w+|secret", done.stderr) == ["HALL_DAILY_BUDGET", "HALL_DAILY_BUDGET_USD"]


def test_an_extended_tool_in_the_plain_mode_names_its_setting(upstream):
    done = cli("call", "get_hall_draw_counts", "{}")
    assert (done.returncode, "HALL_EXTENDED" in done.stdout, upstream.requests) == (1, True, [])


def test_a_stored_key_is_used_last_and_can_be_removed(keyring, upstream, monkeypatch):
    def token_sent():
        return cli("call", FETCH, '{"query": "a"}').returncode == 0 and upstream.requests[-1].headers["authorization"]

    done = cli("keys", "set", "X_BEARER_TOKEN", input=f" {KEY}\r\n")
    assert (done.returncode, leaks_a_key(done.stdout + done.stderr), token_sent()) == (0, False, f"Bearer {KEY}")
    with monkeypatch.context() as patch:
        patch.setenv("X_BEARER_TOKEN", "from-the-environment")
        assert token_sent() == "Bearer from-the-environment"
    assert (cli("keys", "remove", "x").returncode, token_sent()) == (0, False)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_the_prompt_hides_what_is_typed(keyring):
    screen, terminal = os.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with started([*CLI, "keys", "set", "x"], start_new_session=True, **streams) as process:
        shown = b""
        while not shown.rstrip().endswith(b":"):
            shown += os.read(screen, 1000)
        time.sleep(0.5)  # the prompt may be written just before echo is turned off
        os.write(screen, f"{KEY}\n".encode())
        assert process.wait(60) == 0
    shown += os.read(screen, 10_000)
    os.close(screen), os.close(terminal)
    assert (keyring.read_text(), leaks_a_key(shown.decode())) == (KEY, False)


def test_without_a_keyring_the_remedy_is_named():
    done = cli("keys", "set", "x", input=KEY)
    assert (done.returncode, ".env" in done.stderr, len(done.stderr.splitlines())) == (2, True, 1)


def test_a_key_typed_in_place_of_its_name_is_not_repeated(keyring):
    done = cli("keys", "set", KEY)
    assert (done.returncode, leaks_a_key(done.stderr)) == (2, False)
