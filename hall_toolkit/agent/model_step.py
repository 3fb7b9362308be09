"""The graph's model step: asks, then makes the reply safe to show and to act on."""

import uuid
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolCall
from langchain_core.runnables import RunnableConfig

from hall_toolkit.agent.history import for_model
from hall_toolkit.agent.model import Model, ModelReply
from hall_toolkit.agent.prompt import system_prompt
from hall_toolkit.agent.state import TurnState
from hall_toolkit.core.results import DEMO_NOTICE, map_strings
from hall_toolkit.evidence.link_check import Checked, check_links
from hall_toolkit.evidence.supplied_links import SuppliedLinks
from hall_toolkit.runtime.pipeline import Pipeline

FAILURE = "hall_failure"  # in `response_metadata`, on a message that explains why there is no whole answer
UNPARSED = "unparsed_arguments"
_CALL_BLOCKS = ("tool_call", "tool_use", "function_call")
_NO_ANSWER_IN_TIME = "ツールを使える回数の上限までに、モデルが回答をまとめられませんでした。質問を絞ってください。"


def failure_message(problem: str) -> AIMessage:
    return AIMessage(check_links(problem, SuppliedLinks()).text, response_metadata={FAILURE: True})


class ModelStep:
    def __init__(self, pipeline: Pipeline, model: Model) -> None:
        self._pipeline = pipeline
        self._model = model

    def run(self, state: TurnState, config: RunnableConfig) -> dict[str, Any]:
        return self._update(state, self._model.ask(self._prompt(state), config, with_tools=self._may_call(state)))

    async def arun(self, state: TurnState, config: RunnableConfig) -> dict[str, Any]:
        reply = await self._model.aask(self._prompt(state), config, with_tools=self._may_call(state))
        return self._update(state, reply)

    def _may_call(self, state: TurnState) -> bool:
        return state.get("tool_rounds", 0) < self._pipeline.settings.max_rounds

    def _prompt(self, state: TurnState) -> list[BaseMessage]:
        system = system_prompt(self._pipeline, state, tools_are_off=not self._may_call(state))
        return [SystemMessage(system), *for_model(state["messages"])]

    def _update(self, state: TurnState, reply: ModelReply) -> dict[str, Any]:
        raw, problem, mask = reply.message, reply.problem, self._pipeline.keys.masker.content
        calls = map_strings(_calls_of(raw), mask) if self._may_call(state) and not problem else []
        if not (calls or problem or raw.text.strip()):
            problem = _NO_ANSWER_IN_TIME
        supplied = SuppliedLinks.in_thread(state["messages"], self._pipeline.tools)
        notes = [problem, DEMO_NOTICE if self._pipeline.settings.demo and not calls else None]
        checked = check_links("\n\n".join(filter(None, [mask(raw.text), *notes])), supplied)
        message = raw.model_copy(
            update={
                "id": str(uuid.uuid4()),  # a cached or scripted reply may repeat an id, and would replace its twin
                "content": _content(raw, checked, supplied, keep_calls=bool(calls)),
                "tool_calls": calls,
                "invalid_tool_calls": [],
                "additional_kwargs": map_strings(raw.additional_kwargs, mask) if calls else {},
                "response_metadata": raw.response_metadata | ({FAILURE: True} if problem else {}),
            }
        )
        return {
            "messages": [message],
            "tool_rounds": state.get("tool_rounds", 0) + bool(calls),
            "sources": checked.sources,
            "removed_links": list(dict.fromkeys([*state.get("removed_links", []), *checked.removed])),
        }


def _calls_of(message: AIMessage) -> list[ToolCall]:
    """With distinct ids. A call whose JSON was broken is kept, so that the model hears why it failed."""
    broken = [(call["name"], {UNPARSED: call["args"] or ""}, call["id"]) for call in message.invalid_tool_calls]
    calls: dict[str, ToolCall] = {}
    for name, args, call_id in [*((call["name"], call["args"], call["id"]) for call in message.tool_calls), *broken]:
        call_id = call_id if call_id and call_id not in calls else str(uuid.uuid4())
        calls[call_id] = ToolCall(name=name or "unnamed", args=args, id=call_id, type="tool_call")
    return list(calls.values())


def _content(raw: AIMessage, checked: Checked, supplied: SuppliedLinks, *, keep_calls: bool) -> str | list[Any]:
    """Changes as little as it can, because blocks carry Gemini's thought signatures."""
    if isinstance(raw.content, str):
        return checked.text
    blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in raw.content]
    texts = [block for block in blocks if block.get("type") == "text"]
    others = [
        block
        for block in blocks
        if block.get("type") != "text"
        and (keep_calls if block.get("type") in _CALL_BLOCKS else not _links_out(block, supplied))
    ]
    if checked.text == raw.text and len(texts) + len(others) == len(blocks):
        return raw.content
    extras = {name: value for block in texts for name, value in block.items() if name == "extras"}
    return [*others, {"type": "text", "text": checked.text, **extras}] if checked.text else others


def _links_out(block: dict[str, Any], supplied: SuppliedLinks) -> bool:
    """For reasoning and media blocks, which some viewers show."""
    shown = " ".join(str(block.get(name, "")) for name in ("thinking", "reasoning", "url", "image_url"))
    return "image" in str(block.get("type")) or bool(check_links(shown, supplied).removed)
