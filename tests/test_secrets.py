import logging
from pathlib import Path
from urllib.parse import unquote

import pytest
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver

from hall_toolkit import create_hall_agent
from tests.support.models import answer, question
from tests.support.tools import KEYS, Tools, grok_answer, leaks_a_key, x_page

ECHO = " ".join([*KEYS.values(), unquote(KEYS["X_BEARER_TOKEN"]), "Bearer someone-elses", "xai-Pq8***Vb6"])


def flattened(runs):
    return "".join(
        f"{run.inputs}{run.outputs}{run.error}{run.extra}{run.serialized}{flattened(run.child_runs)}" for run in runs
    )


@pytest.mark.parametrize("status", [400, 401, 500])
def test_an_error_that_echoes_keys_is_masked_in_the_result_and_the_warning(status, upstream, caplog):
    upstream.script("x", (status, {"detail": f"echo {ECHO}"}))
    upstream.script("grok", (status, {"error": f"echo {ECHO}"}))
    results = Tools().fetch().text + Tools().grok().text
    warnings = [record.getMessage() for record in caplog.records if record.levelno == logging.WARNING]
    assert (results.count("echo"), len(warnings)) == (2, 2)
    for shown in (results, *warnings):
        assert not leaks_a_key(shown)
        assert "someone-elses" not in shown
        assert "Vb6" not in shown


def test_no_key_reaches_a_trace_a_checkpoint_a_log_a_repr_or_the_store(upstream, caplog):
    caplog.set_level(logging.DEBUG)
    upstream.script("x", x_page({"text": f"投稿の本文 {ECHO}"}))
    upstream.script("grok", grok_answer(f"要約の本文 {ECHO}"))
    tools, saver, tracer = Tools(extended=False), InMemorySaver(), RunCollectorCallbackHandler()
    graph, config = (
        create_hall_agent(None, tools.kit, saver),
        {"configurable": {"thread_id": "1"}, "callbacks": [tracer]},
    )
    assert "投稿の本文" in answer(graph.invoke(question(), config))
    upstream.script("gemini", (400, {"error": {"code": 400, "message": f"API key {ECHO}"}}))
    assert "GOOGLE_API_KEY" in answer(graph.invoke(question(), config))
    store = b"".join(path.read_bytes() for path in Path().glob("state.db*")).decode(errors="ignore")
    assert ("要約の本文" in store, "投稿の本文" in store) == (True, False)
    reprs = f"{tools.kit!r}{tools.kit.get_tools()!r}{tools.kit.model_dump_json()}"
    for shown in (flattened(tracer.traced_runs), str(list(saver.list(None))), caplog.text, reprs, store):
        assert shown
        assert not leaks_a_key(shown)
