"""The rules of a turn, written once. Our graph and the middleware only say when each applies."""

from collections.abc import Collection, Container, Iterable, Sequence
from datetime import datetime
from itertools import takewhile
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage
from langgraph.config import get_config
from langgraph.types import Overwrite

from hall_toolkit.agent.answering import Answer, Question
from hall_toolkit.agent.prompt import system_prompt
from hall_toolkit.agent.safe_message import calls_of, failure_message, safe_message
from hall_toolkit.agent.state import CleanContext, TurnBrief, WorkingState, read_context, warn_of_unread_keys
from hall_toolkit.agent.thread import for_model, is_too_long
from hall_toolkit.checks.checker import MAX_CHARACTERS, Checker
from hall_toolkit.checks.evidence import EvidenceTools, names_of
from hall_toolkit.checks.link_check import allowed_hosts
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import ToolError, invalid
from hall_toolkit.core.prices import Usage
from hall_toolkit.core.results import DEMO_NOTICE, error_fields
from hall_toolkit.core.tool_names import ALL_TOOLS
from hall_toolkit.langchain_tools import parents_results
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.services.gemini.failures import model_failed
from hall_toolkit.toolkit import HallToolkit, pipeline_of
from hall_toolkit.tools import driven_by_us

Update = dict[str, Any]

_NO_ANSWER_IN_TIME = "ツールを使える回数の上限までに、モデルが回答をまとめられませんでした。質問を絞ってください。"


class TurnRules:
    def __init__(
        self,
        toolkit: HallToolkit | None,
        instructions: str | None = None,
        allow_links: Iterable[str] | None = None,
        evidence_tools: EvidenceTools = (),
    ) -> None:
        if not isinstance(instructions, str | None):
            raise TypeError("instructions は文字列で指定してください。")
        self.pipeline = driven_by_us(pipeline_of(toolkit or HallToolkit()))
        self.evidence_tools = names_of(evidence_tools)
        self._instructions = instructions or ""
        self._allowed_hosts = allowed_hosts(allow_links or ())

    def begin(self, state: WorkingState, context: object) -> Update:
        """A fresh turn. With a bad context or question it has an `error`, and is over."""
        configurable = get_config()["configurable"]
        is_subgraph = "|" in configurable.get("checkpoint_ns", "")
        last_turns = state["hall_brief"]["selections"][0] if "tool_rounds" in state else []
        in_input = not is_subgraph and state.get("selected_halls") and state["selected_halls"] != last_turns
        warn_of_unread_keys(context, has_halls_elsewhere=bool(in_input or configurable.get("selected_halls")))
        update: Update = {name: Overwrite(zero) for name, zero in Usage().fields().items()}
        update |= {"tool_rounds": 0, "sources": [], "removed_links": [], "claims": [], "review": None, "error": None}
        given, runs = CleanContext(selections=[[]], article_date=None, instructions=""), ActiveRuns()
        try:
            _refuse_long_question(state["messages"])
            self.pipeline.halls.allowed_by(runs.selections)
            given = read_context(context, self.pipeline.halls, state.get("selected_halls") if is_subgraph else None)
        except ToolError as error:
            update |= {"messages": [failure_message(error)], "error": error_fields(error)}
        brief = TurnBrief(**given, started_at=now_jst().isoformat(), calls=self.pipeline.calls_left(runs))
        if is_subgraph:  # these keys go back to the parent, so they stay as it gave them
            shown = {"selected_halls": state.get("selected_halls", []), "article_date": state.get("article_date")}
        else:
            shown = {"selected_halls": brief["selections"][0], "article_date": brief["article_date"]}
        return update | shown | {"hall_brief": brief}

    def question(
        self,
        state: WorkingState,
        thread: Sequence[BaseMessage],
        *,
        ours: Collection[str],
        droppable: Container[str],
        has_role: bool = False,
    ) -> Question:
        """The next request: our system prompt, then `thread`. Earlier turns' results of `droppable` are left out.

        `ours` names the tools that no namesake of the caller's has replaced.
        """
        pipeline, brief, rounds = self.pipeline, state["hall_brief"], state.get("tool_rounds", 0)
        prompt = system_prompt(pipeline, brief, ours, self._instructions, has_role=has_role)
        checker = Checker(
            self._evidence(state, ours),
            pipeline.halls,
            pipeline.settings.claim_check,
            allow_links=self._allowed_hosts,
            evidence_tools=self.evidence_tools,
            today=datetime.fromisoformat(brief["article_date"] or brief["started_at"]).date(),
        )
        messages = [SystemMessage(prompt), *for_model(thread, droppable, rounds)]
        return Question.of(pipeline, messages, checker, may_call=rounds < pipeline.settings.max_rounds)

    def conclude(self, state: WorkingState, answer: Answer) -> tuple[AIMessage, Update]:
        """The thread's message, and the rest of the state. A call that gives a structured response is no round."""
        checked, error, is_structured = answer.checked, answer.error, answer.structured is not None
        calls = calls_of(answer.reply.message) if not error and (is_structured or answer.question.may_call) else []
        if not (calls or error or answer.reply.message.text.strip()):
            error = model_failed(_NO_ANSWER_IN_TIME)
        notice = DEMO_NOTICE if self.pipeline.settings.demo and not (calls or is_structured) else None
        return safe_message(answer, calls, error, notice), {
            "tool_rounds": state.get("tool_rounds", 0) + bool(calls and not is_structured),
            "model_cost_usd": answer.usage.model_cost_usd,
            "sources": checked.sources,
            "removed_links": list(dict.fromkeys([*state.get("removed_links", []), *checked.removed_links])),
            "claims": checked.claims,
            "review": checked.review,
            "error": error_fields(error) if error else None,
        }

    def _evidence(self, state: WorkingState, ours: Collection[str]) -> list[object]:
        """What was recorded of a call stands for its message. A history that the caller passed in has only messages."""
        recorded = {record["tool_call_id"] for record in state["hall_results"]}
        namesakes = {*ALL_TOOLS} - {*ours, *self.evidence_tools}

        def counts(message: BaseMessage) -> bool:
            if isinstance(message, ToolMessage):
                return message.tool_call_id not in recorded and message.name not in namesakes
            return not is_too_long(message)

        return [*(parents_results.get() or ()), *filter(counts, state["messages"]), *state["hall_results"]]


def _refuse_long_question(thread: Sequence[BaseMessage]) -> None:
    if any(map(is_too_long, takewhile(lambda message: not isinstance(message, AIMessage), reversed(thread)))):
        raise invalid("質問", f"{MAX_CHARACTERS:,}文字までです。短くして、もう一度質問してください。")
