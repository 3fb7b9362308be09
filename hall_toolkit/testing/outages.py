"""The failures that the simulators can give on demand, in each service's own shape."""

from typing import Any

from hall_toolkit.testing.gemini_api import candidate, gemini_error
from hall_toolkit.testing.grok_api import refusal
from hall_toolkit.testing.x_api import problem

STALL = 0  # in place of a status: never answer

FAILURES: dict[str, dict[str, tuple[int, dict[str, Any]]]] = {
    "x": {
        "bad_key": (401, {"title": "Unauthorized", "type": "about:blank"}),
        "credits": (402, problem("credits-depleted", "No credits are left.")),
        "spend_cap": (403, problem("spend-cap-reached", "The spend cap was reached.")),
        "rate_limit": (429, {"title": "Too Many Requests", "type": "about:blank"}),
        "monthly_cap": (429, problem("usage-capped", "The monthly cap was reached.")),
        "outage": (503, {"title": "Service Unavailable", "type": "about:blank"}),
        "timeout": (STALL, {}),
    },
    "grok": {
        "bad_key": (400, refusal("The API key is not correct.")),
        "credits": (403, refusal("The team has no credits left.", "permission-denied")),
        "spend_cap": (429, refusal("The team is over its spending limit.", "resource-exhausted")),
        "rate_limit": (429, refusal("Too many requests this minute.", "resource-exhausted")),
        "outage": (200, refusal("No first token arrived.", "unavailable")),
        "empty": (200, {"status": "completed", "output": [], "usage": {"cost_in_usd_ticks": 10**8}}),
        "timeout": (STALL, {}),
    },
    "gemini": {
        "bad_key": (400, gemini_error(400, "API key not valid.")),
        "credits": (429, gemini_error(429, "Your prepayment credits are depleted.")),
        "rate_limit": (429, gemini_error(429, "The quota is used up.")),
        "outage": (503, gemini_error(503, "The model is overloaded.")),
        "empty": (200, candidate([])),
        "blocked": (200, candidate([], "SAFETY")),
        "malformed": (200, candidate([], "MALFORMED_FUNCTION_CALL")),
        "timeout": (STALL, {}),
    },
}
