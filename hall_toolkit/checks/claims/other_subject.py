"""Whether a fact is a figure of something else: another line, another machine, another item of its post."""

from itertools import islice

from hall_toolkit.checks.claims.not_the_count import RETRACTED, other_than_the_count
from hall_toolkit.checks.claims.source import Fact
from hall_toolkit.checks.reading.document import Statement

NEIGHBOURS = 40
_NEVER_IMPLIED = {"一般入場": "一般", "再整列": "再整列"}  # a post about these says so


def other_subject(claim: Statement, around: str, fact: Fact) -> str | None:
    meant, given = claim.subject.topics, fact.subject.topics
    if meant and given and meant.isdisjoint(given):
        return f"{'・'.join(sorted(meant))}ではなく、{'・'.join(sorted(given))}についてのものです。"
    may_be_unsaid = not given and len(meant) == 1 and fact.source.kind != "own"
    if may_be_unsaid and _NEVER_IMPLIED.get(min(meant), "") not in fact.source.words:
        return f"{min(meant)}の人数とは書かれていません。"
    if _is_of_another_machine(claim, around, fact):
        return "別の機種についてのものです。"
    return "同じ投稿の別の項目についてのものです。" if _has_a_closer_neighbour(claim, fact) else None


def _is_of_another_machine(claim: Statement, around: str, fact: Fact) -> bool:
    """A name that we do not know may be a nickname, so it differs only if the other text lacks it."""
    meant, given = claim.subject, fact.subject
    if meant.unlisted_machine:
        return bool(given.machines or given.unlisted_machine) and meant.unlisted_machine[:3] not in fact.source.words
    if meant.machines and given.unlisted_machine:
        return given.unlisted_machine[:3] not in around and meant.machines.isdisjoint(fact.source.machines)
    machines = given.machines or (frozenset() if given.is_total else fact.source.machines)
    return bool(meant.machines and machines) and meant.machines.isdisjoint(machines)


def _has_a_closer_neighbour(claim: Statement, fact: Fact) -> bool:
    """Whether the claim's words are those of another figure in the same post."""
    meant, given = claim.subject, fact.subject
    neighbours = list(islice(fact.source.facts.values(), NEIGHBOURS))
    neighbours = [each for each in neighbours if (each.halls, each.days) == (fact.halls, fact.days)]
    if fact.figure.unit == "bare" and claim.figure.unit == "people" and fact.source.kind != "own":
        return any(each.figure.unit == "people" and each.subject.topics == meant.topics for each in neighbours)
    if not meant.words or (claim.figure.unit == "people" and meant.topics & given.topics):
        return False
    shared = meant.words & given.words
    for other in neighbours:
        if other.figure.unit == fact.figure.unit and other.figure.values != fact.figure.values:
            is_other_machine = meant.machines & given.machines and not meant.machines & other.subject.machines
            is_unlike = given.words - meant.words or (meant.topics and meant.topics == other.subject.topics)
            if is_unlike and not is_other_machine and meant.words & other.subject.words > shared:
                is_denied = other.statement and other.statement.stance.is_denied
                return not (is_denied or RETRACTED in other_than_the_count(other))
    return False
