"""How `chat` reads its questions, and what the progress says."""

import io
import sys

from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from typer.testing import CliRunner

from hall_toolkit import Settings
from hall_toolkit.cli import ask, build_app
from hall_toolkit.cli.progress import Progress
from tests.support.agents import our_graph
from tests.support.models import THREAD, Scripted, fetch, gemini_reply, grok, question
from tests.support.tools import FETCH


def test_a_typed_line_is_edited_and_dropped_as_in_a_shell(monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    with create_pipe_input() as keyboard, create_app_session(input=keyboard):
        keyboard.send_text("並ぶ\x7fびは？\x01昨日の\r打ちかけ\x03新台は？\r\x04")
        assert list(ask._typed_lines()) == ["昨日の並びは？", "新台は？"]


def test_a_line_that_cannot_be_asked_is_named_and_the_next_is_answered(upstream, monkeypatch):
    monkeypatch.setenv("HALL_REVIEW", "off")
    upstream.script("gemini", gemini_reply("答え"))
    done = CliRunner().invoke(build_app(), ["chat"], input=b"\xff\xfe\n" + b"a" * 200_001 + "\n次は？\n".encode())
    assert (done.exit_code, done.stdout.strip(), upstream.count("gemini")) == (1, "答え", 1)
    assert ("UTF-8" in done.stderr, "200,000文字" in done.stderr) == (True, True)


def test_ctrl_c_stops_a_typed_question_and_not_the_chat(monkeypatch, capsys):
    def stopped_once(_, graph, given, context):
        if given["messages"][0][1] == "止める":
            raise KeyboardInterrupt
        return graph.invoke(given, context=context)

    monkeypatch.setattr(Progress, "run", stopped_once)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(ask, "_typed_lines", lambda: iter(["止める", "抽選は？"]))
    ask.chat(demo=True)
    assert "これはデモです" in capsys.readouterr().out


def test_the_progress_is_a_writers_words_whatever_the_model_asks_for(capsys):
    calls = [fetch(query="抽選", halls=["island"]), fetch(halls=[{"a": 1}], date_from="12/1", username=5), grok()]
    Progress(Settings()).run(our_graph(Scripted(calls, "回答")).with_config(THREAD), question())
    said = capsys.readouterr().err
    assert all(
        part in said for part in ("X の投稿を取得しています（アイランド秋葉原、「抽選」）", "取得できませんでした")
    )
    assert not any(part in said for part in (FETCH, '{"', "date_from"))
