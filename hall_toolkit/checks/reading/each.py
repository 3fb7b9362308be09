"""The halls or days that a figure must be true of one by one: `どちらも200人以下`, `24日、25日とも`."""

import re
from typing import TypeVar

from hall_toolkit.checks.reading.anchors import Anchors
from hall_toolkit.checks.reading.plain import Span
from hall_toolkit.checks.reading.sentences import Sentence

T = TypeVar("T")

_REACH = 30
_LABEL = "(?:朝の|抽選|人数|並び|参加者|開店|閉店|新台)*+[はがもで、 ]*+"
_EACH = re.compile(
    r"(?:(?P<count>(?<![0-9])[2-9]|両)(?:店舗?|ホール)(?:とも|[はが]?(?:いずれも|すべて|全て))|どちらの?店?も|いずれも"
    rf"|ともに?|共に|揃って|そろって)(?={_LABEL}\Z)"
)
_TO_THE_LIST = re.compile(f"店?の?{_LABEL}")


def each_at(text: str, span: Span, sentence: Sentence) -> re.Match[str] | None:
    """The word that spreads the figure at `span` over several halls or days."""
    return _EACH.search(text, max(sentence.start, span[0] - _REACH), span[0])


def listed_before(word: re.Match[str], anchors: Anchors[T]) -> tuple[T, ...]:
    """`アイランドとエスパスは`, just before the word."""
    for anchor in anchors.between(word.start() - _REACH, word.start())[-2:]:
        if len(anchor.members) > 1 and _TO_THE_LIST.fullmatch(word.string, anchor.end, word.start()):
            return anchor.members
    return ()


def halls_counted(word: re.Match[str], sentence: Sentence, halls: Anchors[str], ours: frozenset[str]) -> frozenset[str]:
    """Those that its paragraph has named, or else all of ours, if they are as many as the word says."""
    named = {slug for each in halls.between(sentence.paragraph_start, word.start()) for slug in each.members} & ours
    if word["count"]:
        count = int(word["count"].replace("両", "2"))
        return next((frozenset(each) for each in (named, ours) if len(each) == count), frozenset())
    is_of_two = word[0].startswith("どちら") and word.start() == sentence.start and len(named) == 2
    return frozenset(named if is_of_two else ())
