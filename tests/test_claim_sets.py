"""The rates on invented, model-labelled answers that were written without sight of the rules."""

import json
from pathlib import Path

import pytest

from tests.support.evidence import score

# Labelled as faults, but faithful by the documented rules.
MISLABELLED = {
    1: [],
    2: [
        "⟦195名→160名⟧",  # its sentence has no link and no day, and another day's post gives 160
        "⟦末尾5に高設定があると周囲が話していた、との投稿あり→末尾5に高設定を投入⟧",  # its line is headed 【噂】
    ],
}


@pytest.mark.parametrize(("number", "faults"), [(1, 93), (2, 90)])
def test_faults_are_caught_and_no_faithful_answer_is_marked(number, faults):
    result = score(json.loads((Path(__file__).parent / f"claim_sets/set-{number}.json").read_text("utf-8")))
    assert (result.answers, result.faults) == (28, faults)
    assert result.marked == []
    assert [site for _, site in result.missed] == MISLABELLED[number]
