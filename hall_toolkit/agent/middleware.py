"""`HallMiddleware`: the rules of a turn, in anyone's `create_agent`."""

import operator
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import Annotated, Any, NotRequired, cast, get_args, get_origin, get_type_hints

from langchain.agents.middleware import AgentMiddleware, hook_config
from langchain.agents.middleware.types import (
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    OmitFromInput,
    PrivateStateAttr,
)
from langchain.agents.structured_output import StructuredOutputError
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime
from langgraph.types import Command
from typing_extensions import TypedDict

from hall_toolkit.agent.answering import Answer, Question
from hall_toolkit.agent.asking import Errors, ModelReply, aask_unseen, ask_unseen, tool_choice_for_none
from hall_toolkit.agent.counting import CountedCall, refusal, unfinished_usage, unreadable_arguments, without_turn_keys
from hall_toolkit.agent.state import TurnBrief, TurnInput, TurnState, calls_used, upgraded
from hall_toolkit.agent.thread import last_request
from hall_toolkit.agent.turn import TurnRules, Update
from hall_toolkit.checks.evidence import EvidenceTools
from hall_toolkit.langchain_tools import HallTool, tools_of
from hall_toolkit.runtime.run import Run
from hall_toolkit.toolkit import HallToolkit, pipeline_of
from hall_toolkit.tools import driven_by_us


def _output_only(hint: Any) -> Any:
    kind, *reducer = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    return Annotated[kind, OmitFromInput, *reducer]


_FIELDS: dict[str, Any] = {
    name: hint if name in TurnInput.__annotations__ else _output_only(hint)
    for name, hint in get_type_hints(TurnState, include_extras=True).items()
    if name != "messages"
} | {
    "hall_brief": Annotated[TurnBrief, PrivateStateAttr],
    "hall_results": Annotated[list[dict[str, Any]], PrivateStateAttr, operator.add],
}

MiddlewareState: Any = TypedDict(  # type: ignore[misc]
    "MiddlewareState", {name: NotRequired[hint] for name, hint in _FIELDS.items()}
)


_Request = ModelRequest[Any]
_Response = ModelResponse[Any]
_ToolOutput = ToolMessage | Command[Any]
_GAVE_UP = re.compile(r"Model call failed after \d+ attempts? with ")  # ModelRetryMiddleware says so as the model


class HallMiddleware(AgentMiddleware[Any, Any, Any]):
    """Gives an agent the hall tools, their prompt and limits, and checks its links and claims before anyone sees them.

    List it first. `instructions` are added to the prompt, `allow_links` names hosts that the answer may link to, and
    `evidence_tools` names those of your tools whose results are evidence.
    """

    state_schema = MiddlewareState

    def __init__(
        self,
        toolkit: HallToolkit | None = None,
        *,
        instructions: str | None = None,
        allow_links: Iterable[str] | None = None,
        evidence_tools: EvidenceTools = (),
    ) -> None:
        pipeline = driven_by_us(pipeline_of(toolkit or HallToolkit()))
        self.tools = tools_of(pipeline)
        self._names = {tool.name for tool in self.tools}
        self._settings, self._keys = pipeline.settings, pipeline.keys
        self._rules = TurnRules(pipeline, instructions, allow_links, evidence_tools)

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: Any, runtime: Runtime[Any]) -> Update:
        update = self._rules.begin(upgraded(state), runtime.context)
        if state.get("structured_response") is not None:  # a turn that ends here would leave the last one's
            update["structured_response"] = None
        return update | {"jump_to": "end"} if update["error"] else update

    def wrap_model_call(
        self, request: _Request, handler: Callable[[_Request], _Response]
    ) -> ExtendedModelResponse[Any]:
        question, responses = self._question(request), list[_Response]()

        def ask(messages: list[BaseMessage], may_call: bool) -> ModelReply:
            def send() -> AIMessage:
                responses.append(handler(_narrowed(request, messages, may_call)))
                return _reply_in(responses[-1])

            return _with_structured(ask_unseen(send, self._keys, _theirs_to_handle(responses)), responses)

        return self._conclude(request, question, question.answer(ask), responses)

    async def awrap_model_call(
        self, request: _Request, handler: Callable[[_Request], Awaitable[_Response]]
    ) -> ExtendedModelResponse[Any]:
        question, responses = self._question(request), list[_Response]()

        async def ask(messages: list[BaseMessage], may_call: bool) -> ModelReply:
            async def send() -> AIMessage:
                responses.append(await handler(_narrowed(request, messages, may_call)))
                return _reply_in(responses[-1])

            return _with_structured(await aask_unseen(send, self._keys, _theirs_to_handle(responses)), responses)

        return self._conclude(request, question, await question.aanswer(ask), responses)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _ToolOutput]) -> Any:
        counted = self._counted(request)
        with counted.running() as own:
            return _with_usage(self._refusal(request) or handler(request), counted, own)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_ToolOutput]]
    ) -> Any:
        counted = self._counted(request)
        with counted.running() as own:
            return _with_usage(self._refusal(request) or await handler(request), counted, own)

    def _question(self, request: _Request) -> Question:
        theirs = {tool.name for tool in request.tools if not isinstance(tool, HallTool | dict)}
        ours = self._names - theirs  # LangChain lets the caller's namesake replace a middleware's tool
        question = self._rules.question(
            upgraded(request.state), request.messages, ours=ours, droppable=ours, has_role=bool(request.system_message)
        )
        # A repair would leave the text and the structured response saying different things.
        return replace(question, may_repair=False) if request.response_format else question

    def _conclude(
        self, request: _Request, question: Question, answer: Answer, responses: list[_Response]
    ) -> ExtendedModelResponse[Any]:
        first = responses[0] if responses and not answer.error else ModelResponse([])
        # LangChain itself answers a call that gives the structured response, and quotes the model as it does.
        replies = [each for each in first.result if isinstance(each, ToolMessage)]
        structured_by = {each.name or "" for each in replies}
        message, update = self._rules.conclude(cast(Any, request.state), question, answer, structured_by)
        called = {call["id"] for call in message.tool_calls}
        replies = [_requoted(each, first, question, answer) for each in replies if each.tool_call_id in called]
        if last_round := last_request(request.state["messages"]):
            update |= (unfinished_usage(_wave_of(request.state), last_round.tool_calls) + answer.usage).fields()
        return ExtendedModelResponse(ModelResponse([message, *replies], answer.structured), Command(update=update))

    def _counted(self, request: ToolCallRequest) -> CountedCall:
        state = upgraded(request.state)
        call, selections, named = request.tool_call, state["hall_brief"]["selections"], self._rules.evidence_tools
        used, results = calls_used(state), state["hall_results"]
        return CountedCall(call, selections, used, _wave_of(state), named, self._settings, results)

    def _refusal(self, request: ToolCallRequest) -> ToolMessage | None:
        error = unreadable_arguments(request.tool_call)
        return refusal(request.tool_call, error, self._settings.response_format) if error else None


def _with_usage(output: Any, counted: CountedCall, own: Run) -> Any:
    """One `Command` wherever it can be, which is all that middleware around ours expects."""
    outputs = output if isinstance(output, list) else [output]
    update = counted.finish(own, outputs)
    if isinstance(output, ToolMessage):
        return Command(update={"messages": [output], **update})
    outputs = [without_turn_keys(each) if isinstance(each, Command) else each for each in outputs]
    if isinstance(output, Command) and not output.graph and isinstance(output.update, dict | None):
        return replace(output, update={**(outputs[0].update or {}), **update})
    return [Command(update=update), *outputs]


def _theirs_to_handle(responses: list[_Response]) -> Errors:
    """`response_format` says what is raised, and a summary may mend an overflow. A failed repair is no error."""
    return () if responses else (StructuredOutputError, ContextOverflowError)


def _with_structured(reply: ModelReply, responses: list[_Response]) -> ModelReply:
    return reply if reply.error else replace(reply, structured=responses[-1].structured_response)


def _requoted(reply: ToolMessage, response: _Response, question: Question, answer: Answer) -> ToolMessage:
    if answer.structured is None:  # a complaint
        return reply.model_copy(update={"status": "error", "content": question.check(reply.text).text})
    quoted = reply.text.replace(str(response.structured_response), str(answer.structured))
    return reply.model_copy(update={"content": quoted})


def _narrowed(request: _Request, messages: list[BaseMessage], may_call: bool) -> _Request:
    """Our prompt travels among the messages, where other middleware that sets the system prompt cannot replace it."""
    request = request.override(messages=cast(Any, messages))
    if may_call:
        return request
    # With a response format, LangChain forces a call, which must then be the one that answers.
    if (choice := tool_choice_for_none(request.model)) and not request.response_format:
        return request.override(tool_choice=choice)
    return request.override(tools=[], tool_choice=None)


def _reply_in(response: _Response) -> AIMessage:
    reply = next((each for each in response.result if isinstance(each, AIMessage)), AIMessage(""))
    if _GAVE_UP.match(reply.text):
        raise RuntimeError(reply.text)
    return reply


def _wave_of(state: Any) -> str:
    return getattr(last_request(state["messages"]), "id", None) or "unnamed"
