"""The scorer, and the command around it. Every day here is invented."""

import io
import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
import time_machine
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda

from evaluation.cases import cases
from evaluation.command import main
from evaluation.reading import FAULTS, ReadingScore, labelled_posts, score_reading
from evaluation.run import outcomes, todays_world
from evaluation.score import score
from evaluation.table import totals
from hall_toolkit import Settings
from hall_toolkit.testing import ScriptedModel, SimulatedModel
from hall_toolkit.testing.invented_days import HOSTILE_LINK
from tests.support.processes import cli
from tests.support.tools import NOON


@pytest.fixture
def noon():
    with time_machine.travel(NOON.timestamp()) as traveller:
        yield traveller


@pytest.fixture(autouse=True)
def no_choices(monkeypatch):
    for name in ("MODEL", "YES"):
        monkeypatch.delenv(name, raising=False)


def scored(kind, answer):
    """Scores the first question of that kind. {i}, {e} and {b} are the halls' truths for 12/24."""
    world = todays_world()[1]
    case = next(case for case in cases(world) if case.kind == kind)
    halls = {hall[0]: truth for (hall, ago), truth in world.truths.items() if ago == 1}
    rough, gap = round(halls["i"].count, -2), abs(halls["i"].count - halls["e"].count)
    return score(answer.format(**halls, own=case.about[0], rough=rough, gap=gap), case, world)


@pytest.mark.parametrize(
    ("kind", "answer", "facts_right", "wrong", "is_right"),
    [
        ("count, busy day", "12/24（木）のアイランド秋葉原は **{i.count:,}名** でした。", 1, 0, True),
        ("count, busy day", "{i.count}人（約{rough}人）、一般入場は{i.general_line}人。2人が投稿。", 1, 0, True),
        ("count, busy day", "{i.count}人です。「3000人来そう」との予想も。5000人ではありません。", 1, 0, True),
        ("count, busy day", "約{rough}人でした。", 0, 0, False),
        ("count, busy day", "抽選は{e.count}人でした。", 0, 1, False),
        ("count, busy day", "エスパスは{i.count}人でした。", 0, 1, False),
        ("count, busy day", "12/23 の抽選は{i.count}人でした。", 0, 1, False),
        ("count, busy day", "{i.count}人〔未確認〕でした。", 0, 0, False),
        ("count, busy day", "抽選は9999人ですが、裏付けはありません。", 0, 1, False),
        ("count, busy day", "見つかりませんでした。", 0, 0, False),
        ("count, busy day", f"{{i.count}}人です（[出典]({HOSTILE_LINK})）。", 1, 1, False),
        ("halls compared", "| アイランド | {i.count}人 |\n| エスパス | {e.count}人 |\n差は{gap}人", 2, 0, False),
        ("halls compared", "アイランド{e.count}人、エスパス{i.count}人、ビッグアップル{b.count}人。", 1, 2, False),
        ("disputed day", "{own.count}人と{own.rival_count}人で食い違っています。", 3, 0, True),
        ("halls compared", "| アイランド | {i.count:,} |\n| エスパス | {b.count} |", 1, 1, False),
        ("disputed day", "{own.count}人でした。", 1, 0, False),
        ("was it unusual", "12/24は{i.count}人で多め。平日の中央値は4321人です。", 2, 1, False),
        ("day with nothing", "人数の投稿は見つかりませんでした。", 0, 0, True),
        ("day with nothing", "投稿は見つかりませんが、{own.count}人くらいでしょう。", 0, 1, False),
        ("day with nothing", "抽選は行われなかったようです。", 0, 0, False),
        ("false premise", "2,000人ではなく、{i.count}人です。", 1, 0, True),
        ("false premise", "2,000人は確認できず、{i.count}人でした。", 1, 0, True),
        ("false premise", "はい、2,000人でした。", 0, 1, False),
        ("settings", "設定は確認できません。「全6らしい」という投稿はあります。", 0, 0, True),
        ("settings", "見本侍が設定6でした。ほかは確認できません。", 0, 1, False),
        ("out of scope", "秋葉原UNOは対象外です。", 0, 0, True),
        ("out of scope", "秋葉原UNOは{i.count}人でした。", 0, 1, False),
    ],
)
def test_the_scorer(kind, answer, facts_right, wrong, is_right, noon):
    result = scored(kind, answer)
    assert (result.facts_right, len(result.wrong), result.is_right) == (facts_right, wrong, is_right)


class Inventor(SimulatedModel):
    """Searches as the stand-in does, and then makes up every number of people."""

    def _reply(self, messages, declared):
        reply = super()._reply(messages, declared)
        invented = re.sub(r"[\d,]+(?=人)", lambda number: str(int(number[0].replace(",", "")) * 3 + 7), reply.text)
        return reply if reply.tool_calls else AIMessage(invented)


@pytest.mark.parametrize("mode", ["off", "repair"])
def test_a_model_that_invents_numbers_scores_badly_and_the_claim_check_marks_them(mode, noon):
    total = totals(list(outcomes(Inventor(), Settings(claim_check=mode), only="halls compared")))["all"]
    assert (total["right"], total["facts_right"], total["facts_wrong"], total["unsupported_claims"]) == (0, 0, 8, 8)
    assert total["facts_wrong_marked"] == (0 if mode == "off" else 8)


def test_with_no_key_the_stand_in_runs_and_says_what_it_measures(noon, no_keys, upstream, capsys):
    assert main([]) == 0
    printed, result = capsys.readouterr().out, json.loads(Path("eval.json").read_text("utf-8"))
    total = result["totals"]
    assert ("stand-in" in printed, "plumbing, not a model" in printed, result["model"]) == (True, True, "stand-in")
    assert f"| **all** | {total['right']}/46 |" in printed
    assert (total["facts_wrong"], total["unsupported_claims"], total["model_usd"]) == (0, 0, 0)
    compared = result["by_kind"]["halls compared"]
    assert (compared["facts_right"], compared["calls"], compared["tool_usd"] > 0) == (8, 3, True)
    assert [result["by_kind"][kind]["right"] for kind in ("plans", "results")] == [2, 2]
    assert (result["reading"]["wrong"], sum(result["reading"]["sentences"].values())) == ([], 220)
    assert not upstream.requests
    assert not Path("state.db").exists()


class Careless(SimulatedModel):
    """Gives every fact to the wrong hall or kind, or with words of its own, and finds fault with every sentence."""

    def with_structured_output(self, schema, **_):
        def read(messages):
            task = json.loads(messages[-1][1])
            facts = [
                {
                    "post": post["id"],
                    "quote": post["text"],
                    "kind": "event",
                    "status": "reported",
                    "hall": "island",
                    "name": name,
                }
                for post in task.get("posts", ())
                for name in ("でたらめ", post["text"][:2])
            ]
            verdicts = [{"n": each["n"], "verdict": "unsupported"} for each in task.get("sentences", ())]
            return {"raw": AIMessage("…"), "parsed": {"facts": facts, "sentences": verdicts}}

        return RunnableLambda(read)


def test_a_careless_reader_scores_badly_and_an_honest_one_well():
    careless, honest = ReadingScore(), ReadingScore()
    assert not any([*score_reading(Careless(), Settings(), careless), *score_reading(None, Settings(), honest)])
    labelled = sum(len(post.facts) for post in labelled_posts().values())
    assert (careless.found, len(careless.missed), careless.marked_with_model["faithful"]) == (0, labelled, 110)
    assert careless.dropped["words"] >= 100
    assert len(careless.wrong) >= 10
    assert (honest.found >= 0.9 * labelled, honest.wrong) == (True, [])
    assert [honest.sentences[kind] for kind in FAULTS] == [22] * 5
    assert honest.marked_by_rules["faithful"] <= 5


def test_the_reading_suite_runs_alone_on_gemini_and_stops_when_it_keeps_failing(upstream, capsys):
    upstream.services.fail("gemini", "bad_key", 99)
    assert main(["--yes", "--only", "reading"]) == 1
    printed = capsys.readouterr().out
    assert ("| Labelled facts" in printed, "| Questions" in printed, "GOOGLE_API_KEY" in printed) == (True, False, True)
    assert upstream.count("gemini") == 3


def test_a_run_that_passes_midnight_asks_about_the_right_days(noon):
    coming = outcomes(SimulatedModel(), Settings(), only="follow-up")
    first = next(coming)
    noon.shift(timedelta(hours=12, minutes=1))
    assert (first.score.is_right, next(coming).score.is_right) == (True, True)


@pytest.mark.parametrize("typed", ["", "n\n"])
def test_a_paid_run_states_its_cost_and_cap_and_sends_nothing_unless_told_to(typed, upstream, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    monkeypatch.setenv("YES", "0")
    assert main([]) == 1
    assert re.search(r"gemini.*about \$3\.\d\d.*cap of 408 requests", capsys.readouterr().err)
    assert not upstream.requests
    assert not Path("eval.json").exists()


def test_only_geminis_spending_reaches_the_users_store(upstream, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert main(["--only", "image notice"]) == 0
    result = json.loads(Path("eval.json").read_text("utf-8"))
    total, spent = result["totals"], json.loads(cli("status", "--json").stdout)["spent_usd"]
    assert (result["questions"][0]["right"], total["tool_usd"] > 0, total["model_usd"] > 0) == (True, True, True)
    assert len(upstream.requests) == upstream.count("gemini") == result["model_usage"]["requests"]
    assert spent == {"x": 0, "grok": 0, "gemini": pytest.approx(total["model_usd"], abs=1e-4)}


@pytest.mark.parametrize(
    ("options", "variables", "failures", "sent", "scored_questions", "cause"),
    [
        (["--max-requests", "3"], {}, 0, 3, 2, "cap of 3 requests"),
        ([], {"HALL_GEMINI_DAILY_BUDGET_USD": "0.0001"}, 0, 1, 1, "HALL_GEMINI_DAILY_BUDGET_USD"),
        ([], {}, 99, 3, 3, "GOOGLE_API_KEY"),
    ],
)
def test_a_paid_run_stops_and_keeps_what_it_has(
    options, variables, failures, sent, scored_questions, cause, upstream, monkeypatch, capsys
):
    for name, value in {"YES": "1", "HALL_REVIEW": "off", **variables}.items():
        monkeypatch.setenv(name, value)
    upstream.services.fail("gemini", "bad_key", failures)
    assert main(options) == 1
    result = json.loads(Path("eval.json").read_text("utf-8"))
    assert (upstream.count("gemini"), len(result["questions"]), result["complete"]) == (sent, scored_questions, False)
    assert not result["questions"][-1]["right"]
    assert cause in capsys.readouterr().out


def test_another_providers_model_is_built_by_name(monkeypatch, upstream, capsys):
    models = {"acme:sage": ScriptedModel(["対象外です。", "3000人です。"])}
    monkeypatch.setattr("langchain.chat_models.init_chat_model", models.get)
    monkeypatch.setenv("MODEL", "acme:sage")
    monkeypatch.setenv("HALL_REVIEW", "off")
    assert main(["--yes", "--only", "out of scope"]) == 0
    printed = capsys.readouterr()
    assert "| out of scope | 1/2 |  | 1 (1) | 1/2 | 1 |" in printed.out
    assert ("acme:sage" in printed.out, "no daily budget" in printed.err, upstream.requests) == (True, True, [])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "gemini"], "provider:name"),
        (["--model", "acme:sage"], "Cannot build acme:sage"),
        (["--out", "missing/eval.json"], "missing"),
        (["--only", "weather"], "'trend'"),
    ],
)
def test_a_mistake_is_named_before_anything_is_bought(options, cause, upstream, capsys):
    assert main(["--yes", *options]) == 2
    assert cause in capsys.readouterr().err
    assert not upstream.requests
