"""`make live`, against the simulators, so that it is known to work before anyone pays for it."""

import io
import re

import pytest

from evaluation.live import main
from tests.support.tools import Tools, leaks_a_key


def answers(printed):
    return dict(re.findall(r"(?m)^\| (.*?) \| (.*) \|$", printed)[1:])


def hits(count):
    return {"data": [{"start": "2026-12-25T00:00:00.000Z", "tweet_count": count}], "meta": {"total_tweet_count": count}}


def test_it_states_its_cost_and_sends_nothing_unless_told_to(upstream, monkeypatch, capsys):
    monkeypatch.delenv("YES", raising=False)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    assert (main([]), upstream.requests) == (1, [])
    assert "about $0.35" in capsys.readouterr().err


def test_it_answers_every_question_within_its_price_and_shows_no_post(upstream, capsys):
    assert main(["--yes"]) == 0
    printed = capsys.readouterr().out
    found = list(answers(printed).values())
    assert [each.partition(" (")[0] for each in found[:2]] == ["matched inside the word"] * 2
    assert (found[6:8], found[8][:8], found[9][:10]) == (["yes", "yes"], "10 posts", "searched X")
    assert [each[:4] for each in found[10:]] == ["yes:", "yes:"]
    assert Tools().spent() <= 0.33
    assert not leaks_a_key(printed)
    assert not re.search("demo_|[ぁ-んァ-ヶ一-龥]", "".join(found))


def test_it_tells_an_x_that_matches_whole_words_and_refuses_a_vocabulary(upstream, capsys):
    counts = [hits(count) for count in (200, 3, 200, 197, 80, 40, 0, 50, 0, 9, 9)]
    upstream.script("x", *counts, (400, {"errors": [{"message": "tweet.fields is not valid"}]}))
    assert main(["--yes"]) == 0
    assert [each.partition(" (")[0] for each in answers(capsys.readouterr().out).values()][:8] == [
        *("not matched inside it", "not matched inside it", "partly matched"),
        *("no such posts this week, so it cannot be told", "not matched inside it", "matched inside the word"),
        *("no", "yes"),
    ]


@pytest.mark.parametrize("schema", ["facts", "review"])
def test_a_refused_schema_is_a_named_failure_and_the_rest_is_still_asked(schema, upstream, capsys):
    refusal = (400, {"error": {"code": 400, "message": "Request contains an invalid argument."}})
    upstream.script(
        "gemini",
        *[lambda handler: handler.answer(*upstream.services._answer(upstream.requests[-1]))] * (schema == "review"),
        refusal,
    )
    assert main(["--yes"]) == 1
    failed = [question for question, answer in answers(capsys.readouterr().out).items() if answer.startswith("FAILED")]
    assert failed == [f"`gemini-3.8-flash` takes the {schema} schema"]
