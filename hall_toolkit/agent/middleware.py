"""`HallMiddleware`: the rules of a turn, in anyone's `create_agent`."""

import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractContextManager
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

from hall_toolkit.agent.answering import Answer, AsyncReview, Question
from hall_toolkit.agent.asking import ModelReply, ask_unseen, blocking, tool_choice_for_none, without_loop
from hall_toolkit.agent.counting import Finish, counting, refusal, unfinished_usage, without_turn_keys
from hall_toolkit.agent.state import TurnInput, TurnState, WorkingState, calls_used, upgraded
from hall_toolkit.agent.thread import last_request
from hall_toolkit.agent.turn import TurnRules, Update
from hall_toolkit.checks.evidence import EvidenceTools
from hall_toolkit.checks.review import Reviewer
from hall_toolkit.langchain_tools import HallTool, tools_of
from hall_toolkit.toolkit import HallToolkit


def _field(name: str, hint: Any) -> Any:
    """A key of our graph's state as `create_agent` declares it, which has one schema for input and output too."""
    if name in TurnInput.__annotations__:
        return NotRequired[hint]
    kind, *reducer = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    hidden = OmitFromInput if name in TurnState.__annotations__ else PrivateStateAttr
    return NotRequired[Annotated[kind, hidden, *reducer]]


_HINTS = get_type_hints(WorkingState, include_extras=True)
_FIELDS = {name: _field(name, hint) for name, hint in _HINTS.items() if name not in ("messages", "held_replies")}
MiddlewareState: Any = TypedDict("MiddlewareState", _FIELDS)  # type: ignore[misc]

_Request = ModelRequest[Any]
_Response = ModelResponse[Any]
_AsyncHandler = Callable[[_Request], Awaitable[_Response]]
_Concluded = ExtendedModelResponse[Any]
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
        self._rules = TurnRules(toolkit, instructions, allow_links, evidence_tools)
        self.tools = tools_of(self._rules.pipeline)

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: Any, runtime: Runtime[Any]) -> Update:
        update = self._rules.begin(upgraded(state), runtime.context)
        if state.get("structured_response") is not None:  # a turn that ends here would leave the last one's
            update["structured_response"] = None
        return update | {"jump_to": "end"} if update["error"] else update

    def wrap_model_call(self, request: _Request, handler: Callable[[_Request], _Response]) -> _Concluded:
        return without_loop(self._call_model(request, blocking(handler), blocking(Reviewer.review)))

    async def awrap_model_call(self, request: _Request, handler: _AsyncHandler) -> _Concluded:
        return await self._call_model(request, handler, Reviewer.areview)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _ToolOutput]) -> Any:
        with self._counting(request) as finish:
            return _with_usage(refusal(self._rules, request.tool_call) or handler(request), finish)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_ToolOutput]]
    ) -> Any:
        with self._counting(request) as finish:
            return _with_usage(refusal(self._rules, request.tool_call) or await handler(request), finish)

    async def _call_model(self, request: _Request, handler: _AsyncHandler, review: AsyncReview) -> _Concluded:
        question = self._question(request)

        async def ask(messages: list[BaseMessage], may_call: bool) -> ModelReply:
            async def send() -> ModelReply:
                return _reply_in(await handler(_narrowed(request, messages, may_call)))

            # `response_format` says what is raised, and a summary may mend an overflow. A failed repair is no error.
            is_repair = messages is not question.messages
            let_through = () if is_repair else (StructuredOutputError, ContextOverflowError)
            return await ask_unseen(send, question.pipeline.keys, let_through)

        answer = await question.aanswer(ask, review)
        message, update = self._rules.conclude(cast(Any, request.state), answer)
        called = {call["id"] for call in message.tool_calls}
        replies = [_requoted(each, answer) for each in answer.reply.tool_replies if each.tool_call_id in called]
        if last_round := last_request(request.state["messages"]):
            update |= (unfinished_usage(_wave_of(request.state), last_round.tool_calls) + answer.usage).fields()
        return ExtendedModelResponse(ModelResponse([message, *replies], answer.structured), Command(update=update))

    def _question(self, request: _Request) -> Question:
        theirs = {tool.name for tool in request.tools if not isinstance(tool, HallTool | dict)}
        ours = self._rules.pipeline.tools.keys() - theirs  # LangChain lets the caller's namesake replace ours
        question = self._rules.question(
            upgraded(request.state), request.messages, ours=ours, droppable=ours, has_role=bool(request.system_message)
        )
        # A repair would leave the text and the structured response saying different things.
        return replace(question, may_repair=False) if request.response_format else question

    def _counting(self, request: ToolCallRequest) -> AbstractContextManager[Finish]:
        state = upgraded(request.state)
        selections, results = state["hall_brief"]["selections"], state["hall_results"]
        return counting(self._rules, request.tool_call, selections, calls_used(state), _wave_of(state), results)


def _with_usage(output: Any, finish: Finish) -> Any:
    """One `Command` wherever it can be, which is all that middleware around ours expects."""
    outputs = output if isinstance(output, list) else [output]
    update = finish(outputs)
    if isinstance(output, ToolMessage):
        return Command(update={"messages": [output], **update})
    outputs = [without_turn_keys(each) if isinstance(each, Command) else each for each in outputs]
    if isinstance(output, Command) and not output.graph and isinstance(output.update, dict | None):
        return replace(output, update={**(outputs[0].update or {}), **update})
    return [Command(update=update), *outputs]


def _requoted(reply: ToolMessage, answer: Answer) -> ToolMessage:
    """LangChain itself answers a call that gives the structured response, and quotes the model as it does."""
    if answer.structured is None:  # a complaint
        return reply.model_copy(update={"status": "error", "content": answer.question.checker.check(reply.text).text})
    quoted = reply.text.replace(str(answer.reply.structured), str(answer.structured))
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


def _reply_in(response: _Response) -> ModelReply:
    message = next((each for each in response.result if isinstance(each, AIMessage)), AIMessage(""))
    if _GAVE_UP.match(message.text):
        raise RuntimeError(message.text)
    replies = [each for each in response.result if isinstance(each, ToolMessage)]
    return ModelReply(message, None, response.structured_response, replies)


def _wave_of(state: Any) -> str:
    return getattr(last_request(state["messages"]), "id", None) or "unnamed"
