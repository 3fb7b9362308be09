import traceback
from pathlib import Path

import pytest

from hall_toolkit import HallToolkit, Settings, create_hall_agent
from hall_toolkit.runtime.settings import variable_of
from tests.support.models import Scripted, question
from tests.support.processes import ROOT
from tests.support.tools import FETCH, Tools

HALLS = '[halls.kaku]\nname = "架空会館"\naliases = ["かくう会館"]\naccounts = ["@demo_kaku"]\n'


def test_arguments_beat_the_environment_which_beats_dotenv(monkeypatch):
    Path(".env").write_text("HALL_X_TIMEOUT=1\nHALL_GROK_TIMEOUT=1\nHALL_MAX_ROUNDS=1\nHALL_X_CALL_LIMIT=1\n")
    for name, value in (("HALL_X_TIMEOUT", "2"), ("HALL_GROK_TIMEOUT", "2"), ("HALL_X_CALL_LIMIT", " ")):
        monkeypatch.setenv(name, value)
    settings = Settings(x_timeout=3)
    assert (settings.x_timeout, settings.grok_timeout, settings.max_rounds, settings.x_call_limit) == (3, 2, 1, 1)


def test_dotenv_opens_as_windows_saves_it_and_other_lines_are_ignored(no_keys):
    text = '\ufeffGEMINI_API_KEY = " key-1 "\r\nOTHER=$1\r\nnot a setting\r\nHALL_EXTENDED=on\r\n'
    Path(".env").write_bytes(text.encode() + "# 別のアプリ\r\n".encode("cp932"))
    settings = Settings()
    assert (settings.google_api_key.get_secret_value(), settings.extended) == ("key-1", True)


def test_dotenv_in_utf16_is_not_silently_ignored():
    Path(".env").write_text("HALL_DAILY_BUDGET_USD=1", "utf-16")
    with pytest.raises(ValueError, match="UTF-8"):
        Settings()


@pytest.mark.parametrize(
    "name", ["HALL_X_TIMEOUT", "HALL_STATE_URL", "HALL_X_BASE_URL", "HALL_EXTENDED", "XAI_API_KEY", "HALL_GROK_MODEL"]
)
def test_a_bad_setting_is_named_but_its_value_is_not(name, monkeypatch):
    monkeypatch.setenv(name, "s3cret value")
    with pytest.raises(ValueError, match=name) as raised:
        HallToolkit()
    assert "s3cret" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("budget", ["nan", "inf", "-1"])
def test_the_budget_must_be_a_real_amount(budget):
    with pytest.raises(ValueError, match="HALL_DAILY_BUDGET_USD"):
        Settings(daily_budget_usd=budget)


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    assert [field for field in Settings.model_fields if f"`{variable_of(field)}`" not in page] == []


@pytest.mark.parametrize("saved", [HALLS.encode(), HALLS.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_hall_file_replaces_the_list_in_searches_schemas_and_prompts(saved):
    Path("halls.toml").write_bytes(saved)
    tools, model = Tools(halls_file="halls.toml", extended=True), Scripted("はい")
    assert tools.fetch(halls="かくう会館")["query"] == '("架空会館" OR from:demo_kaku OR "かくう会館") -is:retweet'
    assert tools.fetch(halls="island").code == "invalid_arguments"
    create_hall_agent(model, tools.kit).invoke(question())
    for shown in (str(tools.by_name[FETCH].args), model.asked[0][0][0].text):
        assert "架空会館" in shown
        assert "island" not in shown


@pytest.mark.parametrize(
    ("more", "named"),
    [
        ("[halls.b]\n", r"\[halls.b\].*name"),
        ('[halls.b]\nname = "B"\nalias = ["C"]', r"\[halls.b\].*alias"),
        ("[halls.b]\nname = 'B\" OR \"C'", r"\[halls.b\].*name"),
        ('[halls.b]\nname = "B"\naccounts = ["a OR b"]', r"\[halls.b\].*a OR b"),
        ('[halls.b]\nname = "かくう会館"', r"\[halls.b\].*halls.kaku"),
        ('[hall.b]\nname = "B"', "hall という項目"),
        ("[halls.b", "TOML"),
    ],
)
def test_a_faulty_hall_file_names_the_entry(more, named):
    Path("halls.toml").write_text(HALLS + more, "utf-8")
    with pytest.raises(ValueError, match=named):
        Tools(halls_file="halls.toml")


def test_an_unreadable_hall_file_says_why():
    with pytest.raises(ValueError, match="開けません"):
        Tools(halls_file="halls.toml")
    Path("halls.toml").write_text(HALLS, "cp932")
    with pytest.raises(ValueError, match="UTF-8"):
        Tools(halls_file="halls.toml")


@pytest.mark.parametrize("placeholder", ["${X_BEARER_TOKEN}", " ${env:X_BEARER_TOKEN} ", "${input:token}"])
def test_a_placeholder_is_unset_so_the_next_place_is_asked(placeholder, monkeypatch, upstream):
    monkeypatch.setenv("X_BEARER_TOKEN", placeholder)
    monkeypatch.setenv("HALL_MAX_ROUNDS", placeholder)
    assert (Tools().fetch().code, Settings().max_rounds, upstream.requests) == ("x_bearer_missing", 10, [])
    Path(".env").write_text("X_BEARER_TOKEN=from-the-file\n")
    assert Settings().x_bearer_token.get_secret_value() == "from-the-file"
