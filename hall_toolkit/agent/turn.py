"""The rules of a turn, written once. Our graph and the middleware only say when each applies."""

from collections.abc import Container, Iterable, Sequence
from datetime import date
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage
from langgraph.config import get_config
from langgraph.types import Overwrite

from hall_toolkit.agent.answering import Answer, Question
from hall_toolkit.agent.context import Brief, read_brief, warn_of_unread_keys
from hall_toolkit.agent.prompt import system_prompt
from hall_toolkit.agent.safe_message import calls_of, failure_message, safe_message
from hall_toolkit.agent.state import WorkingState, brief_of, runs_of
from hall_toolkit.agent.thread import for_model
from hall_toolkit.checks.checker import Checker
from hall_toolkit.checks.supplied_links import allowed_hosts
from hall_toolkit.core.dates import now_jst
from hall_toolkit.core.errors import ToolError
from hall_toolkit.core.prices import Usage
from hall_toolkit.core.results import DEMO_NOTICE, error_fields
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.services.gemini.failures import model_failed

Update = dict[str, Any]

_NO_ANSWER_IN_TIME = "ツールを使える回数の上限までに、モデルが回答をまとめられませんでした。質問を絞ってください。"


class TurnRules:
    def __init__(self, pipeline: Pipeline, instructions: str | None, allow_links: Iterable[str] | None) -> None:
        if not isinstance(instructions, str | None):
            raise TypeError("instructions は文字列で指定してください。")
        self._pipeline = pipeline
        self._instructions = instructions or ""
        self._allowed_hosts = allowed_hosts(allow_links or ())

    def begin(self, state: WorkingState, context: object) -> Update:
        """A fresh turn. With a bad context it has an `error`, and is over."""
        configurable = get_config()["configurable"]
        is_subgraph = "|" in configurable.get("checkpoint_ns", "")
        last_turns = brief_of(state)["selections"][0] if "tool_rounds" in state else []
        in_input = not is_subgraph and state.get("selected_halls") and state["selected_halls"] != last_turns
        warn_of_unread_keys(context, has_halls_elsewhere=bool(in_input or configurable.get("selected_halls")))
        update: Update = {name: Overwrite(zero) for name, zero in Usage().fields().items()}
        update |= {"tool_rounds": 0, "sources": [], "removed_links": [], "claims": [], "error": None}
        brief = Brief(selections=[[]], article_date=None, instructions="")
        try:
            self._pipeline.halls.allowed_by(ActiveRuns().selections)
            brief = read_brief(context, self._pipeline.halls, state.get("selected_halls") if is_subgraph else None)
        except ToolError as error:
            update |= {"messages": [failure_message(error)], "error": error_fields(error)}
        if is_subgraph:  # these keys go back to the parent, so they stay as it gave them
            shown = {"selected_halls": state.get("selected_halls", []), "article_date": state.get("article_date")}
        else:
            shown = {"selected_halls": brief["selections"][0], "article_date": brief["article_date"]}
        return update | shown | {"hall_brief": brief}

    def question(
        self,
        state: WorkingState,
        thread: Sequence[BaseMessage],
        droppable: Container[str],
        *,
        more_evidence: Sequence[object] = (),
        has_role: bool = False,
    ) -> Question:
        """The next request: our system prompt, then `thread`. Earlier turns' results of `droppable` are left out."""
        pipeline, brief = self._pipeline, brief_of(state)
        runs = runs_of(state)
        rounds = state.get("tool_rounds", 0)
        may_call = rounds < pipeline.settings.max_rounds
        mode = pipeline.settings.claim_check
        day = date.fromisoformat(brief["article_date"]) if brief["article_date"] else None
        prompt = system_prompt(
            pipeline.halls,
            selected=pipeline.halls.allowed_by(runs.selections),
            article_date=day,
            tools=pipeline.tools.values(),
            calls_left=pipeline.calls_left(runs) if may_call else None,
            instructions=[self._instructions, brief["instructions"]],
            has_role=has_role,
        )
        evidence = [*state["messages"], *more_evidence]
        today = day or now_jst().date()
        checker = Checker(evidence, pipeline.halls, mode, allow_links=self._allowed_hosts, today=today)
        messages = [SystemMessage(prompt), *for_model(thread, droppable, rounds)]
        return Question(messages, checker.check, pipeline.keys, may_repair=mode == "repair", may_call=may_call)

    def conclude(
        self, state: WorkingState, question: Question, answer: Answer, *, is_structured: bool = False
    ) -> tuple[AIMessage, Update]:
        """The message for the thread, and the rest of the state. A structured answer's call is no round."""
        checked, error = answer.checked, answer.error
        calls = calls_of(answer.raw) if not error and (is_structured or question.may_call) else []
        if not (calls or error or answer.raw.text.strip()):
            error = model_failed(_NO_ANSWER_IN_TIME)
        notice = DEMO_NOTICE if self._pipeline.settings.demo and not (calls or is_structured) else None
        message = safe_message(answer, question, calls=calls, error=error, notice=notice)
        return message, {
            "tool_rounds": state.get("tool_rounds", 0) + bool(calls and not is_structured),
            "model_cost_usd": answer.usage.model_cost_usd,
            "sources": checked.sources,
            "removed_links": list(dict.fromkeys([*state.get("removed_links", []), *checked.removed_links])),
            "claims": checked.claims,
            "error": error_fields(error) if error else None,
        }
