"""`doctor`: the connection test. Each check gives what it found, or raises with the variable and the remedy."""

from collections.abc import Callable
from urllib.parse import quote

import typer

from hall_toolkit.cli.options import Demo, note_if_simulated, pipeline_for
from hall_toolkit.cli.output import say, warn
from hall_toolkit.cli.status import name_unknown_variables
from hall_toolkit.core import errors
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import Service, SettingsError, ToolError
from hall_toolkit.core.results import Json, dig
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.budget import Bill
from hall_toolkit.runtime.http import MeteredClient, Reply
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.store.ledger import Ledger
from hall_toolkit.runtime.store.schema import FORMAT_VERSION
from hall_toolkit.services.x.client import PAGE
from hall_toolkit.services.x.query import free_query
from hall_toolkit.services.x.replies import body_of, no_data
from hall_toolkit.services.xai import explain


def doctor(demo: Demo = False) -> None:
    """キー、モデル、保存先を確かめる。投稿や Grok の回答は買わない（Gemini は短く2回呼ぶ）。

    \b
    例:
      hall-toolkit doctor
    """
    try:
        name_unknown_variables()
        pipeline = pipeline_for(demo)
    except SettingsError as error:
        warn(str(error))
        raise typer.Exit(1) from None
    note_if_simulated(pipeline.settings)
    checks: dict[str, Callable[[Pipeline], str]] = {
        "X API（X_BEARER_TOKEN）": _check_x,
        "Grok（XAI_API_KEY）": _check_grok,
        "Gemini（GOOGLE_API_KEY）": _check_gemini,
        "保存先（HALL_STATE_URL）": _check_store,
    }
    has_failed = False
    for subject, check in checks.items():
        try:
            say(f"✓ {subject}: {check(pipeline)}")
        except ToolError as error:
            say(f"✗ {subject}: {pipeline.keys.masker.error(error.message)}")
            has_failed = True
    raise typer.Exit(1 if has_failed else 0)


def _get(pipeline: Pipeline, service: Service, path: str, params: Json | None = None) -> Reply:
    """Past the guards, since these requests are free, and a cooldown is one of the things to diagnose."""
    connection = pipeline.endpoints[service].connect(pipeline.keys, pipeline.transport)
    return loop.run(MeteredClient(connection, Bill(0)).request(path, params=params))


def _check_x(pipeline: Pipeline) -> str:
    # A token can be valid and still not be allowed to search.
    body = body_of(_get(pipeline, "x", "/2/tweets/search/recent", {"query": free_query(), "max_results": PAGE}))
    if "meta" not in body and "data" not in body:
        raise no_data(body)
    return "トークンは有効で、検索できます。"


def _check_grok(pipeline: Pipeline) -> str:
    reply = _get(pipeline, "grok", f"/v1/models/{quote(pipeline.settings.grok_model, safe='')}")
    body = reply.json()
    if reply.status != 200 or dig(body, "error"):
        raise explain(reply, body)
    if not dig(body, "id"):
        raise errors.unreadable_reply("grok")
    return f"キーは有効で、{pipeline.settings.grok_model} を使えます。"


def _check_gemini(pipeline: Pipeline) -> str:
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
    from langchain_core.tools import StructuredTool

    from hall_toolkit.agent.asking import Model

    ping = StructuredTool.from_function(lambda: "ok", name="ping", description="接続を確かめる。")
    model, name = Model(pipeline, None, [ping]), pipeline.settings.gemini_model
    messages: list[BaseMessage] = [HumanMessage("ping ツールを1回呼び、その結果を一言で答えてください。")]

    def ask() -> AIMessage:
        reply = model.ask(messages, may_call=True)
        if reply.error:
            raise reply.error
        return reply.message

    first = ask()
    if not first.tool_calls:
        return f"{name} は応答しました。ただしツールを呼ばなかったため、ツールの往復は未確認です（HALL_GEMINI_MODEL）。"
    messages += [first, *(ToolMessage("ok", tool_call_id=call["id"], name=call["name"]) for call in first.tool_calls)]
    ask()
    return f"{name} とツールの往復ができました。"


def _check_store(pipeline: Pipeline) -> str:
    # Reserving nothing proves that the store can be written.
    pipeline.database.session(lambda: Ledger(pipeline.database).reserve("x", now_jst().date(), 0, 1))
    return f"{pipeline.database.driver.location} を読み書きできます（形式の版 {FORMAT_VERSION}）。"
