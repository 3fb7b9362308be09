"""`HallToolkit`: the tools for LangChain and as plain methods, and our model."""

from collections.abc import Iterable, Iterator, Mapping, Set, ValuesView
from datetime import date
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Required, Self, TypedDict, Unpack, cast

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool, BaseToolkit
from pydantic import ConfigDict, PrivateAttr

from hall_toolkit.core.errors import HallError, ToolError
from hall_toolkit.core.prices import Usage
from hall_toolkit.core.results import error_fields
from hall_toolkit.core.shapes import DrawResult, FactKind, FactsResult, FetchResult, GrokResult
from hall_toolkit.core.tool_names import DRAWS, FACTS, FETCH, GROK
from hall_toolkit.langchain_tools import runs_of_call, tools_of
from hall_toolkit.runtime.per_process import PerProcess
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.runtime.run import ActiveRuns
from hall_toolkit.runtime.settings import Settings
from hall_toolkit.services.gemini.access import COST, GeminiAccess
from hall_toolkit.services.reading_model import ReadingModel
from hall_toolkit.tools import build_pipeline, with_every_tool

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from hall_toolkit.checks.evidence import EvidenceTools
    from hall_toolkit.core.shapes import CheckedAnswer
    from hall_toolkit.draws.rows import GroupBy
    from hall_toolkit.testing import SimulatedServices


class _HallsAndDays(TypedDict, total=False):
    halls: Iterable[str] | None
    date_from: date | str | None
    date_to: date | str | None


class _PostsKeywords(_HallsAndDays, total=False):
    query: str | None
    username: str | None
    max_results: int | None
    time_from: str | None
    time_to: str | None
    replies_to: str | None


class _GrokKeywords(_HallsAndDays, total=False):
    question: Required[str]
    usernames: Iterable[str] | None


class _DrawsKeywords(_HallsAndDays, total=False):
    group_by: "GroupBy | None"
    refresh: bool


class _FactsKeywords(_HallsAndDays, total=False):
    kinds: Iterable[FactKind] | None


class HallToolkit(BaseToolkit):
    """The hall tools. Building one reads the settings, but needs no key and opens no connection.

    `reading_model` reads facts and reviews sentences in place of our Gemini. It must give structured output.
    """

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    settings: Settings
    _pipeline: Pipeline = PrivateAttr()
    _tools: list[BaseTool] = PrivateAttr()
    _extended: PerProcess[Pipeline] = PrivateAttr()

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        reading_model: "BaseChatModel | None" = None,
        _services: "SimulatedServices | None" = None,
    ) -> None:
        if reading_model is not None:
            require_model(reading_model, "reading_model")
            if getattr(reading_model, "callbacks", None) == [_ACCOUNTANT]:  # whoever asks it to read charges the run
                reading_model = reading_model.model_copy(update={"callbacks": None})
        super().__init__(settings=settings or Settings())  # type: ignore[call-arg]
        self._pipeline = build_pipeline(self.settings, _services, reading_model)
        self._tools = tools_of(self._pipeline)
        self._extended = PerProcess(partial(with_every_tool, self._pipeline))

    @classmethod
    def demo(
        cls,
        settings: Settings | None = None,
        *,
        services: "SimulatedServices | None" = None,
        reading_model: "BaseChatModel | None" = None,
    ) -> Self:
        """A toolkit on simulated services, with its state in memory. Pass `services` to choose posts or failures."""
        settings = (settings or Settings()).model_copy(update={"demo": True})
        return cls(settings, reading_model=reading_model, _services=services)

    def get_tools(self) -> list[BaseTool]:
        """`fetch_hall_x_posts` and `investigate_hall_with_grok`; in extended mode, every other tool after them."""
        return list(self._tools)

    def model(self) -> "BaseChatModel":
        """Our Gemini, with its daily budget and deadline, for any agent. Raises HallError if it has no key."""
        try:
            return counted_model(self._pipeline)
        except ToolError as error:
            raise HallError(**error_fields(error)) from None

    def posts(self, **arguments: Unpack[_PostsKeywords]) -> FetchResult:
        """Calls `fetch_hall_x_posts`. Raises HallError."""
        return cast(FetchResult, self._call(FETCH, arguments))

    def grok(self, **arguments: Unpack[_GrokKeywords]) -> GrokResult:
        """Calls `investigate_hall_with_grok`. Raises HallError."""
        return cast(GrokResult, self._call(GROK, arguments))

    def draws(self, **arguments: Unpack[_DrawsKeywords]) -> DrawResult:
        """Calls `get_hall_draw_counts`. Raises HallError."""
        return cast(DrawResult, self._call(DRAWS, arguments))

    def facts(self, **arguments: Unpack[_FactsKeywords]) -> FactsResult:
        """Calls `get_hall_facts`. Raises HallError."""
        return cast(FactsResult, self._call(FACTS, arguments))

    def check(
        self,
        text: str,
        evidence: Iterable[object],
        allow_links: Iterable[str] | None = None,
        evidence_tools: "EvidenceTools" = (),
    ) -> "CheckedAnswer":
        """`check_answer`, and then the reading model's review of each sentence, whatever `HALL_REVIEW` says."""
        from hall_toolkit.checks.checker import Checker, require_text  # slow, and a plain call needs neither
        from hall_toolkit.checks.review import Reviewer

        require_text(text)
        pipeline = self._pipeline
        checker = Checker(evidence, pipeline.halls, allow_links=allow_links or (), evidence_tools=evidence_tools)
        return Reviewer(checker, ReadingModel(pipeline), pipeline.keys.masker).review([checker.check(text)]).whole

    def _call(self, tool: str, arguments: Mapping[str, object]) -> object:
        given = {key: list(it) if isinstance(it, Set | ValuesView | Iterator) else it for key, it in arguments.items()}
        result = self._extended.get().call(tool, given, runs_of_call(None))
        if result.error:
            raise HallError(**result.error)
        return result.data


class _Accountant(BaseCallbackHandler):
    """Signs each reply of our model with its cost. Inside a tool, as in a subagent, the calling turn pays it too."""

    run_inline = True

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        for choice in chain.from_iterable(response.generations):
            if isinstance(choice, ChatGeneration):
                ActiveRuns().charge(Usage(model_cost_usd=choice.message.response_metadata.setdefault(COST, 0.0)))


_ACCOUNTANT = _Accountant()


def counted_model(pipeline: Pipeline) -> "BaseChatModel":
    return GeminiAccess(pipeline).model().model_copy(update={"callbacks": [_ACCOUNTANT]})


def require_model(model: object, name: str) -> None:
    if not (isinstance(model, Runnable) and hasattr(model, "bind_tools")):
        raise TypeError(f"{name} にはチャットモデルを渡してください（{type(model).__name__} は渡せません）。")


def pipeline_of(toolkit: HallToolkit) -> Pipeline:
    return toolkit._pipeline
