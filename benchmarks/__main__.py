"""`python -m benchmarks [measure…]` prints a Markdown table, and exits 1 if a limit is missed."""

import argparse
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks import calls, server
from benchmarks.calls import Bench
from benchmarks.dollars import dollars
from benchmarks.growth import claim_check, draw_reader, facts, review, sheet, usual
from benchmarks.week import collecting, first_report, ten_polls, weeks_facts

MEASURES = {
    each.__name__: each
    for each in (
        calls.upstream_use,  # first, while the process has no connection to reuse
        dollars,
        weeks_facts,
        ten_polls,
        collecting,
        first_report,
        claim_check,
        review,
        draw_reader,
        facts,
        sheet,
        usual,
        calls.parallel_turn,
        calls.one_call,
        calls.cold_start,
        calls.memory,
        calls.full_store,
        calls.load,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; all by default")
    names = parser.parse_args().measures or list(MEASURES)
    if unknown := set(names) - set(MEASURES):
        parser.error(f"no such measure: {', '.join(unknown)}")
    missed = False
    with server.running() as url, tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in [name for name in os.environ if name.startswith("HALL_")]:
            del os.environ[name]
        os.environ.update(
            X_BEARER_TOKEN="benchmark-token",
            XAI_API_KEY="xai-benchmark-key",
            HALL_X_BASE_URL=url,
            HALL_GROK_BASE_URL=url,
            HALL_STATE_URL=f"sqlite:///{folder}/state.db",
            HALL_DAILY_BUDGET_USD="1000000",
            LANGSMITH_TRACING="false",
            NO_PROXY="127.0.0.1",
        )
        print("| Measure | Result | Limit | Detail |\n|---|---:|---:|---|")
        for row in (row for name in names for row in MEASURES[name](Bench(url, Path(folder)))):
            missed |= row.is_missed
            mark, limit = " MISSED" if row.is_missed else "", "" if row.limit is None else row.limit
            print(f"| {row.what} | {row.figure}{mark} | {limit} | {row.detail} |", flush=True)
    return int(missed)


sys.exit(main())
