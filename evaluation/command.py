"""`python -m evaluation` prints a table and writes JSON. It exits 1 if it was declined or cut short."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from evaluation.candidate import STAND_IN, Candidate, Meter, choose
from evaluation.cases import cases
from evaluation.reading import REQUESTS as READING_REQUESTS
from evaluation.reading import ReadingScore, reading_tables, score_reading
from evaluation.run import Outcome, outcomes, todays_world
from evaluation.table import ALL, markdown, totals
from hall_toolkit import Settings
from hall_toolkit.cli.output import deliver, destination
from hall_toolkit.core.errors import SettingsError

# For one turn: the likely requests and their tokens, thinking included; and the default cap.
_REQUESTS, _INPUT_TOKENS, _OUTPUT_TOKENS, _MOST_REQUESTS = 4, 6000, 800, 8
_FAILURES_IN_A_ROW = 3
_READING = "reading"
_SIMULATED = "X and Grok are simulated and every post is invented, so their dollars were not spent."
_PLUMBING = (
    "The stand-in is a few keyword rules, and is handed the labelled facts: "
    "this measures the toolkit's plumbing, not a model."
)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _evaluate(_parser().parse_args(argv))
    except SettingsError as error:
        print(error, file=sys.stderr)
        return 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m evaluation", description="See docs/evaluation.md.")
    model, is_agreed = os.environ.get("MODEL"), os.environ.get("YES") == "1"
    parser.add_argument("--model", default=model, help=f"provider:name or {STAND_IN}; or set MODEL")
    parser.add_argument("--yes", action="store_true", default=is_agreed, help="spend without asking; or set YES=1")
    parser.add_argument("--max-requests", type=int, help=f"to the model; {_MOST_REQUESTS} a turn by default")
    parser.add_argument(
        "--only", default="", help="the kinds of question that contain this, as in 'trend'; or 'reading'"
    )
    parser.add_argument("--out", type=Path, default=Path("eval.json"))
    return parser


def _evaluate(asked: argparse.Namespace) -> int:
    settings, out, known = Settings(extended=True), destination(asked.out, [".json"]), cases(todays_world()[1])
    planned, reads = [case for case in known if asked.only in case.kind], asked.only in ("", _READING)
    if not (planned or reads):
        kinds = dict.fromkeys([_READING, *(case.kind for case in known)])
        raise SettingsError(f"--only: choose from {', '.join(map(repr, kinds))}.")
    turns, readings = sum(len(case.questions) for case in planned), READING_REQUESTS * reads
    meter = Meter(turns * _MOST_REQUESTS + readings if asked.max_requests is None else asked.max_requests)
    candidate = choose(asked.model, settings)
    if candidate.is_paid:
        print(_likely_cost(candidate, turns * _REQUESTS + readings, meter.cap, settings), file=sys.stderr)
        if not (asked.yes or agrees()):
            return 1
    candidate.model.callbacks = [meter]
    coming = outcomes(candidate.model, settings, asked.only, candidate.reader)
    done, stopped = _collect(coming, meter, shows_progress=candidate.is_paid)
    by_kind, notes = totals(done), [_SIMULATED, *([] if candidate.is_paid else [_PLUMBING])]
    tables, read = [markdown(by_kind)] if planned else [], ReadingScore()
    notes += [f"Stopped after {len(done)} of {len(planned)} questions: {stopped}"] if stopped else []
    if failed := sum(bool(each.error) for each in done):
        notes.append(f"The model failed on {failed} of the questions, which count as not right.")
    if reads and not stopped:
        failures, stopped = _read(score_reading(candidate.reader, settings, read), meter)
        tables.append(reading_tables(read))
        notes += [f"{failures} of the reading requests failed, and found or marked nothing."] if failures else []
        notes += [f"The reading suite stopped early: {stopped}"] if stopped else []
    document = {
        "model": candidate.name,
        "claim_check": settings.claim_check,
        "notes": notes,
        "complete": not stopped,
        "model_usage": {name: getattr(meter, name) for name in ("requests", "input_tokens", "output_tokens")},
        "totals": by_kind[ALL],
        "by_kind": {kind: total for kind, total in by_kind.items() if kind != ALL},
        "questions": [{"right": each.score.is_right, **asdict(each)} for each in done],
        "reading": vars(read) if reads else None,
    }
    heading = f"Model: {candidate.name}. Claim check: {settings.claim_check}. Requests: {meter.requests}."
    try:
        deliver("\n\n".join([heading, *tables, "\n".join(notes)]))
    finally:
        deliver(json.dumps(document, ensure_ascii=False, indent=1), out)
    return int(bool(stopped))


def _likely_cost(candidate: Candidate, likely: int, cap: int, settings: Settings) -> str:
    requests = min(cap, likely)
    usd = requests * (_INPUT_TOKENS * settings.gemini_input_usd + _OUTPUT_TOKENS * settings.gemini_output_usd) / 1e6
    limit = (
        f"It counts towards Gemini's daily budget of ${settings.gemini_daily_budget_usd:.2f}."
        if candidate.is_our_gemini
        else "That is at Gemini's prices: this model's are not known here, and no daily budget applies."
    )
    return (
        f"This asks {candidate.name}, which costs real money: likely about ${usd:.2f}, for {requests} requests of "
        f"{_INPUT_TOKENS + _OUTPUT_TOKENS:,} tokens. {limit} It stops at a cap of {cap} requests."
    )


def agrees() -> bool:
    print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    if not (is_agreed := sys.stdin.readline().strip().lower() in ("y", "yes")):
        print("Nothing was sent. YES=1 runs it without asking.", file=sys.stderr)
    return is_agreed


def _read(requests: Iterable[str | None], meter: Meter) -> tuple[int, str | None]:
    """How many failed, and the reason if the suite ended early."""
    failures: list[str | None] = []
    stopped = None
    try:
        for failure in requests:
            failures.append(failure)
            if meter.has_refused or sum(map(bool, failures[-_FAILURES_IN_A_ROW:])) == _FAILURES_IN_A_ROW:
                stopped = f"the cap of {meter.cap} requests was reached." if meter.has_refused else failure
                break
    except KeyboardInterrupt:
        stopped = "interrupted."
    return sum(map(bool, failures)), stopped


def _collect(coming: Iterable[Outcome], meter: Meter, *, shows_progress: bool) -> tuple[list[Outcome], str | None]:
    """What was paid for is kept, with the reason if the run ended early."""
    done: list[Outcome] = []
    try:
        for outcome in coming:
            done.append(outcome)
            if shows_progress:
                print("✓" if outcome.score.is_right else "✗", outcome.questions[-1], file=sys.stderr)
            if meter.has_refused:
                return done, f"the cap of {meter.cap} requests was reached."
            is_stuck = sum(bool(each.error) for each in done[-_FAILURES_IN_A_ROW:]) == _FAILURES_IN_A_ROW
            if outcome.error and (is_stuck or outcome.error["code"] != "model_failed"):
                return done, outcome.error["message"]
    except KeyboardInterrupt:
        return done, "interrupted."
    return done, None
