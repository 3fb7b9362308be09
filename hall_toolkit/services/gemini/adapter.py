"""Gemini, as this toolkit uses it. Importing this module takes seconds, so it is only imported on first use."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

import httpx
from google.genai.types import Content
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatResult
from langchain_google_genai import ChatGoogleGenerativeAI
from pydantic import PrivateAttr

from hall_toolkit.core.results import dig
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.budget import Bill, Budget
from hall_toolkit.runtime.credentials import Keys
from hall_toolkit.runtime.http import HEADERS, MAX_REPLY_BYTES, note_when_written, proxy_for, read_body
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.runtime.store.database import Database
from hall_toolkit.services.gemini.access import COST, MAX_OUTPUT_TOKENS, estimate_for, price_of
from hall_toolkit.services.gemini.failures import explain_exception, is_passing

_BASE_URL = "https://generativelanguage.googleapis.com"
_RETRY_PAUSES = (0.5, 1.5)

_Send = Callable[[], Awaitable[ChatResult]]


class Gemini(ChatGoogleGenerativeAI):
    """Every request runs on the background loop, under the day's budget and one deadline."""

    _settings: Settings = PrivateAttr()
    _keys: Keys = PrivateAttr()
    _database: Database = PrivateAttr()

    def _generate(self, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any) -> ChatResult:
        return loop.run(self._buy(messages, options, partial(super()._agenerate, messages, stop, **options)))

    async def _agenerate(self, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any) -> ChatResult:
        return await loop.arun(self._buy(messages, options, partial(super()._agenerate, messages, stop, **options)))

    def _prepare_request(self, messages: list[BaseMessage], **options: Any) -> dict[str, Any]:
        request = super()._prepare_request(with_distinct_ids(messages), **options)
        restore_ids(request["contents"], messages)
        request["config"].candidate_count = None  # always sent by the adapter, and forbidden by Google's guide
        request["config"].store = False  # the adapter's own setting reaches only the Interactions route
        request["config"].max_output_tokens = self._output_cap(options)
        return request

    def _output_cap(self, options: dict[str, Any]) -> int:
        """What is reserved is what is sent, whatever a caller binds."""
        asked = dig(options, "generation_config", "max_output_tokens") or options.get("max_output_tokens")
        return int(asked or self.max_output_tokens or MAX_OUTPUT_TOKENS)

    async def _buy(self, messages: list[BaseMessage], options: dict[str, Any], send: _Send) -> ChatResult:
        """The day keeps the estimate for a request that may have been served, and whose price never came."""
        budget = Budget(self._database, "gemini", self._settings)
        try:
            async with budget.reserve(estimate_for(messages, self._output_cap(options), self._settings)) as bill:
                result = await self._within_deadline(send, bill)
                message = result.generations[0].message
                if isinstance(message, AIMessage) and message.usage_metadata:
                    message.response_metadata[COST] = price_of(message.usage_metadata, self._settings)
                    bill.add(message.response_metadata[COST])
                return result
        finally:
            await self._database.recorded()

    async def _within_deadline(self, send: _Send, bill: Bill) -> ChatResult:
        present_bill.set(bill)  # each request is a task of its own
        try:
            async with asyncio.timeout(self._settings.gemini_timeout):
                for pause in _RETRY_PAUSES:
                    try:
                        return await send()
                    except Exception as error:
                        if not (is_passing(error) and bill.is_known):
                            raise
                    await asyncio.sleep(pause)
                return await send()
        except Exception as error:
            failure = explain_exception(error, self._keys.masker, ours=True)
        raise failure  # out here, so that no tracer sees Google's own text, which can quote the key


def build_gemini(settings: Settings, key: str, keys: Keys, database: Database) -> Gemini:
    base_url = settings.google_gemini_base_url or _BASE_URL  # or the SDK would read the variable, placeholder and all
    proxy = proxy_for(base_url)
    options: dict[str, Any] = {
        "api_key": key,
        "base_url": base_url,
        "vertexai": False,
        "store": False,
        "max_output_tokens": MAX_OUTPUT_TOKENS,
        "client_args": {"trust_env": False, "transport": MeteredTransport(proxy=proxy), "follow_redirects": False},
        "timeout": settings.gemini_timeout,  # per read; it only keeps the SDK's own default from cutting in first
        "max_retries": 1,  # counts attempts; the SDK would also retry a timeout, which may have been billed
        "use_interactions_api": settings.gemini_interactions_api,
        "disable_streaming": True,  # no text may leave before it is checked
    }
    model = Gemini(model=settings.gemini_model, **options)
    model._settings, model._keys, model._database = settings, keys, database
    return model


_SIGNATURES = "__gemini_function_call_thought_signatures__"  # in `additional_kwargs`, by call id


def with_distinct_ids(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The adapter pairs a call with the thread's first result of that id, which may be an earlier round's."""
    renamed, round_number = [], 0
    for message in messages:
        if isinstance(message, AIMessage) and message.tool_calls:
            round_number += 1
            calls = [call | {"id": f"{round_number}/{call['id']}"} for call in message.tool_calls]
            signed = message.additional_kwargs.get(_SIGNATURES, {})
            signatures = {_SIGNATURES: {f"{round_number}/{call_id}": each for call_id, each in signed.items()}}
            update = {"tool_calls": calls, "additional_kwargs": message.additional_kwargs | signatures}
            message = message.model_copy(update=update)
        elif isinstance(message, ToolMessage):
            message = message.model_copy(update={"tool_call_id": f"{round_number}/{message.tool_call_id}"})
        renamed.append(message)
    return renamed


def restore_ids(contents: Sequence[Content], messages: Sequence[BaseMessage]) -> None:
    """`messages` answer every call, in order."""
    parts = [part for content in contents for part in content.parts or ()]
    calls = [part.function_call for part in parts if part.function_call]
    results = [part.function_response for part in parts if part.function_response]
    ids = [call["id"] for message in messages if isinstance(message, AIMessage) for call in message.tool_calls]
    for call, result, call_id in zip(calls, results, ids, strict=False):
        call.id = result.id = call_id


present_bill: ContextVar[Bill] = ContextVar("hall_toolkit_gemini_bill")


class MeteredTransport(httpx.AsyncHTTPTransport):
    """Giving the SDK a transport also keeps it off aiohttp, which it would prefer, and which follows redirects."""

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        bill = present_bill.get()
        was_known = bill.is_known  # the interactions route polls after it has been served
        request.extensions["trace"] = partial(note_when_written, bill)
        request.headers["accept-encoding"] = HEADERS["accept-encoding"]
        response = await super().handle_async_request(request)
        try:
            bill.is_known = was_known and not response.is_success
            body = await read_body(response, MAX_REPLY_BYTES)
        finally:
            await response.aclose()
        kind = {"content-type": response.headers.get("content-type", "")}
        return httpx.Response(response.status_code, headers=kind, content=body)

    def close(self) -> None:
        """The SDK gives this transport to its sync client too, which we never use."""
