"""The names that we use and LangChain and LangGraph do not promise. An upgrade that moves one fails here by name.

`_prepare_request` and the key of Gemini's thought signatures are pinned by the requests in test_gemini.py.
"""

import inspect
from typing import Annotated, NotRequired

import pytest
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import ModelRetryMiddleware, SummarizationMiddleware
from langchain.agents.middleware.types import OmitFromInput, PrivateStateAttr
from langchain_anthropic import ChatAnthropic
from langchain_core.runnables import ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import StructuredTool, tool
from langchain_core.tools.base import FILTERED_ARGS
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

from hall_toolkit.agent.asking import tool_choice_for_none
from hall_toolkit.testing import ScriptedModel
from tests.support.models import Scripted, answer, question


@pytest.fixture
def config_in_a_tool():
    """What a tool sees in an agent that is a subgraph, while a client listens."""
    seen = []

    @tool
    def look() -> str:
        """Notes its config, and the state behind it."""
        config = ensure_config()
        read = config["configurable"]["__pregel_read"]
        seen.append(config | {"state": read(list(read.args[1]))})
        return "済"

    child = create_agent(Scripted([("look", {})], "回答"), [look])
    list(
        StateGraph(MessagesState)
        .add_node("child", child)
        .add_edge(START, "child")
        .compile()
        .stream(question(), stream_mode="messages")
    )
    return seen[0]


def test_pregel_read_and_lc_tool_call_id_lead_from_a_tool_to_its_call(config_in_a_tool):
    [call] = config_in_a_tool["state"]["messages"][-1].tool_calls
    assert config_in_a_tool["metadata"]["lc_tool_call_id"] == call["id"]


def test_pregel_runtime_names_the_checkpoint(config_in_a_tool):
    assert config_in_a_tool["configurable"]["__pregel_runtime"].execution_info.checkpoint_id


def test_a_subgraphs_namespace_has_a_bar(config_in_a_tool):
    assert config_in_a_tool["configurable"]["checkpoint_ns"].count("|") == 1


def test_a_streaming_handler_has_tap_output_aiter(config_in_a_tool):
    assert any(hasattr(each, "tap_output_aiter") for each in config_in_a_tool["callbacks"].handlers)


def test_var_child_runnable_config_is_what_a_nested_call_inherits():
    token = var_child_runnable_config.set({"tags": ["ours"]})
    try:
        assert ensure_config()["tags"] == ["ours"]
    finally:
        var_child_runnable_config.reset(token)


def test_a_summary_is_signed_with_lc_source():
    summarising = SummarizationMiddleware(Scripted("要約"), trigger=("messages", 2), keep=("messages", 1))
    state = create_agent(Scripted("回答"), middleware=[summarising]).invoke({"messages": ["一", ("ai", "二"), "三"]})
    assert state["messages"][0].additional_kwargs["lc_source"] == "summarization"


def test_a_retry_that_gives_up_says_so_in_these_words():
    agent = create_agent(ScriptedModel([]), middleware=[ModelRetryMiddleware(max_retries=0)])
    assert answer(agent.invoke(question())).startswith("Model call failed after 1 attempt with ")


def test_private_state_attr_and_omit_from_input_shape_the_schemas():
    class State(AgentState):
        hidden: NotRequired[Annotated[int, PrivateStateAttr]]
        given_out: NotRequired[Annotated[int, OmitFromInput]]

    agent = create_agent(Scripted(), state_schema=State)
    names = [
        {"hidden", "given_out"} & set(each["properties"])
        for each in (agent.get_input_jsonschema(), agent.get_output_jsonschema())
    ]
    assert names == [set(), {"given_out"}]


def test_the_tool_methods_that_we_override_and_filtered_args():
    assert list(inspect.signature(StructuredTool._to_args_and_kwargs).parameters) == [
        "self",
        "tool_input",
        "tool_call_id",
    ]
    assert list(inspect.signature(StructuredTool._filter_injected_args).parameters) == ["self", "tool_input"]
    assert "callbacks" in FILTERED_ARGS


def test_llm_type_tells_the_vendors_apart():
    claude, gpt = ChatAnthropic(model="m", api_key="k"), ChatOpenAI(api_key="k")
    azure = AzureChatOpenAI(api_key="k", azure_endpoint="http://127.0.0.1", api_version="1")
    models = [
        claude,
        gpt,
        azure,
        ChatGoogleGenerativeAI(model="m"),
        gpt.with_fallbacks([azure]),
        gpt.with_fallbacks([claude]),
    ]
    assert list(map(tool_choice_for_none, models)) == [{"type": "none"}, "none", "none", "none", "none", None]
