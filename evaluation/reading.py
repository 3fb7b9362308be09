"""The reading suite: the facts that a model reads from invented posts, and the faults that its review catches."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path

from langchain_core.language_models import BaseChatModel

from evaluation.statements import UNSUPPORTED_MARK
from hall_toolkit import Settings
from hall_toolkit.checks.checker import Checker
from hall_toolkit.checks.review import Reviewer
from hall_toolkit.core.dates import JST
from hall_toolkit.core.halls import AKIHABARA
from hall_toolkit.core.results import Json
from hall_toolkit.facts.proposals import PostToRead, propose
from hall_toolkit.facts.verifying import Dropped, StatedFact, verify
from hall_toolkit.runtime import loop
from hall_toolkit.services.reading_model import ReadingModel
from hall_toolkit.testing import PlantedFact, SimulatedPost, SimulatedServices
from hall_toolkit.tools import build_pipeline

FAULTS = ("name", "machine", "day", "denial", "number")
_FAITHFUL = "faithful"
_FACT_REQUESTS, _REVIEW_REQUESTS = 5, 11
REQUESTS = _FACT_REQUESTS + _REVIEW_REQUESTS
_HALLS = replace(AKIHABARA, halls=tuple(replace(hall, accounts=(f"demo_{hall.slug}",)) for hall in AKIHABARA))
_TODAY = date(2026, 11, 16)  # the day after the last post


def _lines(name: str) -> list[Json]:
    return [json.loads(line) for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()]


def labelled_posts() -> dict[str, SimulatedPost]:
    def fact(label: Json) -> PlantedFact:
        days: Json = {key: date.fromisoformat(label[key]) for key in ("date", "until") if label[key]}
        return PlantedFact(**label | days)

    return {
        each["id"]: SimulatedPost(
            each["text"],
            each["author"],
            datetime.fromisoformat(each["posted_at"]).replace(tzinfo=JST),
            facts=tuple(map(fact, each["facts"])),
        )
        for each in _lines("reading_posts.jsonl")
    }


@dataclass
class ReadingScore:
    found: int = 0
    missed: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)  # passed verifying, and is no labelled fact
    dropped: Counter[str] = field(default_factory=Counter)  # by the rule that dropped it
    sentences: Counter[str] = field(default_factory=Counter)  # each of these is by kind of fault
    marked_by_rules: Counter[str] = field(default_factory=Counter)
    marked_with_model: Counter[str] = field(default_factory=Counter)
    misjudged: list[str] = field(default_factory=list)  # with the model
    model_usd: float = 0.0


def score_reading(model: BaseChatModel | None, settings: Settings, score: ReadingScore) -> Iterator[str | None]:
    """Adds to `score` a request at a time, and yields each one's failure. With no model, the stand-in reads."""
    posts, sentences = labelled_posts(), _lines("reading_sentences.jsonl")
    pipeline = build_pipeline(settings.model_copy(update={"demo": True}), SimulatedServices(posts.values()), model)
    reader = ReadingModel(pipeline)
    for first in range(_FACT_REQUESTS):
        yield _score_facts(reader, list(posts.values())[first::_FACT_REQUESTS], score)
    for first in range(_REVIEW_REQUESTS):  # by strides, so that no fault is shown beside its faithful twin
        batch = [(each, posts[each["post"]]) for each in sentences[first::_REVIEW_REQUESTS]]
        evidence = {"source": "x_api", "posts": [_as_result(post) for post in {p.id: p for _, p in batch}.values()]}
        checker = Checker([evidence], _HALLS, today=_TODAY)
        by_rules = [checker.check(f"{each['text'].rstrip('。')}（[投稿]({post.url})）。") for each, post in batch]
        reviewed = Reviewer(checker, reader, pipeline.keys.masker).review(by_rules)
        for (sentence, _), first_check, second in zip(batch, by_rules, reviewed.parts, strict=True):
            kind, is_marked = sentence["fault"] or _FAITHFUL, UNSUPPORTED_MARK in second.text
            score.sentences[kind] += 1
            score.marked_by_rules[kind] += UNSUPPORTED_MARK in first_check.text
            score.marked_with_model[kind] += is_marked
            score.misjudged += [f"{kind}: {second.text}"] if is_marked == (kind == _FAITHFUL) else []
        score.model_usd += reviewed.whole.model_cost_usd
        yield reviewed.whole.review_error


def _as_result(post: SimulatedPost) -> Json:
    is_official = any(hall.owns(post.username) for hall in _HALLS)
    shown = {"id": post.id, "text": post.text, "username": post.username, "url": post.url}
    return shown | {"created_at": post.created_at.isoformat()} | ({"official": True} if is_official else {})


def _score_facts(reader: ReadingModel, posts: Sequence[SimulatedPost], score: ReadingScore) -> str | None:
    owners = {account for hall in _HALLS for account in hall.accounts}  # gathering buys no other author
    shown = {
        post.id: PostToRead(
            post.id, post.text, post.created_at.astimezone(JST), post.username * (post.username in owners)
        )
        for post in posts
    }
    reply = loop.run(propose(reader, list(shown.values()), _HALLS))
    score.model_usd += reply.cost_usd
    given: dict[str, list[StatedFact]] = {post_id: [] for post_id in shown}
    for proposal in reply.proposals:
        post_id = str(proposal.get("post")) if isinstance(proposal, dict) else ""
        outcome = verify(proposal, shown[post_id], _HALLS) if post_id in shown else Dropped("form")
        if isinstance(outcome, Dropped):
            score.dropped[outcome.rule] += 1
        else:
            given[post_id].append(outcome)
    for post in posts:
        missed = [label for label in post.facts if not any(_is_same(fact, label) for fact in given[post.id])]
        wrong = [fact for fact in given[post.id] if not any(_is_same(fact, label) for label in post.facts)]
        score.found += len(post.facts) - len(missed)
        score.missed += [f"{each.hall} {each.date} {each.kind} {each.status}: {each.quote}" for each in missed]
        score.wrong += [f"{each.hall.slug} {each.day} {each.kind} {each.status}: {each.quote}" for each in wrong]
    return reply.error.message if reply.error else None


def _is_same(fact: StatedFact, label: PlantedFact) -> bool:
    """Either may have copied more of the post's words than the other, or have filed them as name or as value."""

    def words(*parts: str | None) -> list[str]:
        return ["".join(unicodedata.normalize("NFKC", part).casefold().split()) for part in parts if part]

    given = words(fact.name, fact.value)
    has_its_words = all(any(a in b or b in a for b in given) for a in words(label.name, label.value))
    about = (fact.hall.slug, fact.day, fact.until, fact.kind, fact.status)
    return has_its_words and about == (label.hall, label.date, label.until, label.kind, label.status)


def reading_tables(score: ReadingScore) -> str:
    facts = (score.found + len(score.missed), score.found, len(score.missed), len(score.wrong), score.dropped.total())
    lines = [
        "| Labelled facts | Found | Missed | Wrong | Dropped by verifying |\n|" + "---:|" * 5,
        f"| {' | '.join(map(str, facts))} |",
        "\n| Sentences | Marked by the rules alone | Marked with the review |\n|---|---:|---:|",
    ]
    for kind in filter(score.sentences.get, (*FAULTS, _FAITHFUL)):
        label = "Faithful (false alarms)" if kind == _FAITHFUL else f"Wrong {kind}"
        shares = (f"{each[kind]}/{score.sentences[kind]}" for each in (score.marked_by_rules, score.marked_with_model))
        lines.append(f"| {label} | {' | '.join(shares)} |")
    return "\n".join(lines)
