"""Coverage-guided fuzzing, with the properties' own checks. Needs `pip install atheris`.

python -m tests.fuzz query|date|links|claims|numbers|posts -max_total_time=180 -max_len=40 -len_control=0
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["hall_toolkit", "markdown_it", "linkify_it"]):
    from hall_toolkit.core.dates import parse_date
    from hall_toolkit.core.errors import ToolError
    from tests import test_claim_properties, test_draw_reading, test_numbers
    from tests import test_properties as properties

DATE = ["2026-12-1", "令和8年12月1日", "2026", "12", "29", "令和", "(火)", *"10-/.年月日R元８ ー"]


def assert_a_date_or_a_refusal(text):
    with suppress(ToolError):
        day = parse_date(text, "date")
        assert parse_date(day.isoformat(), "date") == day


TARGETS = {
    "claims": (test_claim_properties.assert_only_marks_are_added_and_only_once, test_claim_properties.PIECES),
    "numbers": (test_numbers.assert_numbers_stand_where_they_say, test_numbers.PIECES),
    "posts": (test_draw_reading.assert_a_count_is_a_number_in_the_post, test_draw_reading.PIECES),
    "query": (properties.assert_keeps_its_filters, properties.QUERY),
    "date": (assert_a_date_or_a_refusal, DATE),
    "links": (properties.assert_only_supplied_links_survive, properties.MARKDOWN),
}
check, pieces = TARGETS[sys.argv.pop(1)]
# An ASCII byte is itself, and any other is a piece of syntax that random bytes would seldom spell.
atheris.Setup(sys.argv, lambda data: check("".join(chr(b) if b < 128 else pieces[b % len(pieces)] for b in data)))
atheris.Fuzz()
