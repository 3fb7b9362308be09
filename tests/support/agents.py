"""The two ways to get an agent with our rules, for tests that must hold of both."""

import pytest
from langchain.agents import create_agent
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import interrupt

from hall_toolkit import HallMiddleware, create_hall_agent
from tests.support.tools import Tools


def our_graph(model, tools=(), *, instructions=None, allow_links=None, evidence_tools=(), **settings):
    options = {"instructions": instructions, "allow_links": allow_links, "evidence_tools": evidence_tools}
    return create_hall_agent(model, Tools(**settings).kit, InMemorySaver(), tools, **options)


def with_middleware(
    model, tools=(), *, instructions=None, allow_links=None, evidence_tools=(), beside=(), agent=None, **settings
):
    options = {"instructions": instructions, "allow_links": allow_links, "evidence_tools": evidence_tools}
    ours = HallMiddleware(Tools(**settings).kit, **options)
    return create_agent(model, tools, middleware=[ours, *beside], checkpointer=InMemorySaver(), **agent or {})


each_agent = pytest.mark.parametrize("build", [our_graph, with_middleware])


@tool
def confirm() -> str:
    """Asks the writer."""
    return interrupt("続けますか？")


def counters(state):
    return state["x_calls"], state["grok_calls"], state["tool_rounds"]


def prompt_of(model, request=-1):
    return "\n".join(message.text for message in model.asked[request][0] if message.type == "system")


def verdicts(state):
    return {claim["text"]: claim["verdict"] for claim in state["claims"]}
