"""The rates on invented, model-labelled answers that were written without sight of the rules."""

import json
from pathlib import Path

import pytest

from tests.support.evidence import score

MISSED = {
    # Labelled as faults, but faithful by the documented rules.
    2: [
        "⟦195名→160名⟧",  # its sentence has no link and no day, and another day's post gives 160
        "⟦末尾5に高設定があると周囲が話していた、との投稿あり→末尾5に高設定を投入⟧",  # its line is headed 【噂】
    ],
    5: [
        "⟦24→10⟧",  # a line headed 全体 is taken as a total, of any machine
        "⟦約250→約350⟧",  # marked, but so is the faithful number
    ],
}
MARKED = {5: ["約250人", "30人いないくらい"]}  # the answer goes back to its first day without saying so


@pytest.mark.parametrize(
    ("number", "answers", "faults"), [(1, 28, 93), (2, 28, 90), (3, 40, 120), (4, 40, 120), (5, 70, 140)]
)
def test_faults_are_caught_and_faithful_answers_pass(number, answers, faults):
    result = score(json.loads((Path(__file__).parent / f"claim_sets/set-{number}.json").read_text("utf-8")))
    assert (result.answers, result.faults) == (answers, faults)
    assert [claim["text"] for _, claims in result.marked for claim in claims] == MARKED.get(number, [])
    assert [site for _, site in result.missed] == MISSED.get(number, [])
