"""Claims about posts in the shapes that people really write: shares, signs, keycaps, night hours, lists of halls."""

import json
from pathlib import Path

import pytest

from hall_toolkit import check_answer
from tests.support.evidence import HALL, lines_of, post, search, unsupported, versions


def said(text):
    return post("mock_a" if HALL in text else "akiba_island", "25 22:10", text)


FORMS = [line.split(" ⇒ ") for line in lines_of("claim_sets/forms.txt")]


def test_the_faithful_answer_passes_and_each_fault_is_caught():
    alarms, missed = [], []
    for text, answer in FORMS:
        source = said(text)
        faithful, *faulty = (each.format(url=source["url"]) for each in versions(answer))
        alarms += [(text, faithful, claim["reason"]) for claim in unsupported(faithful, [search(source)])]
        missed += [(text, each) for each in faulty if not unsupported(each, [search(source)])]
    assert (alarms, missed) == ([], [])


def test_sentences_written_without_sight_of_the_rules():
    misjudged = []
    for pair in map(json.loads, (Path(__file__).parent / "claim_sets/pairs.jsonl").read_text("utf-8").splitlines()):
        source = post(pair["author"], f"{pair['at']}:00+09:00", pair["post"])
        for key in ("faithful", "faulty"):
            is_marked = bool(unsupported(pair[key].format(url=source["url"]), [search(source)]))
            misjudged += [pair[key]] if is_marked == (key == "faithful") else []
    assert misjudged == []


@pytest.mark.parametrize("name", ["claim_sets/forms.txt", "draw_posts/forms.txt", "draw_posts/phrasings.txt"])
def test_a_post_copied_word_for_word_is_not_marked(name):
    posts = [line.split(" ⇒ ")[0] if "claim" in name else line.split(" ", 1)[1] for line in lines_of(name)]
    claims = ((text, claim) for text in posts for claim in check_answer(text, [search(said(text))]).claims)
    assert [each for each in claims if each[1]["verdict"] != "matched" and each[1]["kind"] != "setting"] == []
