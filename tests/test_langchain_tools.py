import asyncio
import inspect
import json

import pytest
from langchain.agents import create_agent
from langchain_core.tools import BaseTool, BaseToolkit, StructuredTool
from langchain_tests.integration_tests import ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests

import hall_toolkit
from hall_toolkit import HallToolkit, Settings
from hall_toolkit.testing import ScriptedModel, SimulatedServices
from tests.support.tools import FETCH, GROK, LOOKUP, Tools

EXAMPLES = {FETCH: {"halls": ["island"]}, GROK: {"question": "評判は？"}, LOOKUP: {"posts": ["20"]}}


class Standard:
    @property
    def tool_constructor(self):
        return Tools(extended=True).by_name[self.name]

    @property
    def tool_invoke_params_example(self):
        return EXAMPLES[self.name]


class TestFetchUnit(Standard, ToolsUnitTests):
    name = FETCH


class TestGrokUnit(Standard, ToolsUnitTests):
    name = GROK


class TestLookupUnit(Standard, ToolsUnitTests):
    name = LOOKUP


class TestFetchCalls(Standard, ToolsIntegrationTests):
    name = FETCH


class TestGrokCalls(Standard, ToolsIntegrationTests):
    name = GROK


class TestLookupCalls(Standard, ToolsIntegrationTests):
    name = LOOKUP


def test_the_public_names():
    names = ["HallMiddleware", "HallToolkit", "Settings", "check_answer", "create_hall_agent", "create_report_graph"]
    names = ["HallError", *names, "run_scope", "show"]
    assert dir(hall_toolkit) == names
    assert all(callable(getattr(hall_toolkit, name)) for name in names)


def test_a_toolkit_is_built_without_keys_and_touches_nothing(no_keys, tmp_path):
    kit = HallToolkit()
    assert isinstance(kit, BaseToolkit)
    assert [tool.name for tool in kit.get_tools() if isinstance(tool, StructuredTool)] == [FETCH, GROK]
    assert not list(tmp_path.iterdir())
    assert (Tools().fetch().code, Tools().grok().code) == ("x_bearer_missing", "grok_key_missing")


def test_the_private_hook_that_we_override_is_still_there():
    assert list(inspect.signature(BaseTool._to_args_and_kwargs).parameters) == ["self", "tool_input", "tool_call_id"]


@pytest.mark.parametrize(("arguments", "status"), [({"query": "抽選"}, "success"), ({"max_results": 1}, "error")])
def test_a_tool_call_gives_a_message_with_its_status(arguments, status):
    fetch = HallToolkit().get_tools()[0]
    message = fetch.invoke({"type": "tool_call", "name": FETCH, "id": "1", "args": arguments})
    assert (message.status, list(json.loads(message.content)) == ["error"]) == (status, status == "error")


def test_results_are_compact_and_unescaped():
    text = HallToolkit().get_tools()[0].invoke({"halls": "island"})
    assert text == json.dumps(json.loads(text), ensure_ascii=False, separators=(",", ":"))


def test_a_bare_string_is_validated_as_the_first_argument():
    tools = Tools()
    assert tools.call(FETCH, "抽選").text == tools.call(FETCH, '{"query": "抽選"}').text == tools.fetch().text
    assert tools.call(FETCH, "a) OR (b").code == "invalid_arguments"


def test_sync_calls_work_inside_a_running_loop_and_async_calls_across_loops():
    tools = Tools()

    async def both():
        return tools.fetch().code, (await tools.acall(FETCH, {"query": "抽選"})).code

    assert [asyncio.run(both()) for _ in range(3)] == [("ok", "ok")] * 3


def test_the_demo_says_so_and_touches_no_service_or_store(upstream, tmp_path):
    for tool in HallToolkit.demo(Settings(extended=True)).get_tools():
        assert (
            "架空"
            in json.loads(tool.invoke({"posts": ["20"]} if "posts" in tool.args else EXAMPLES.get(tool.name, {})))[
                "cautions"
            ][-1]
        )
    assert not upstream.requests
    assert not list(tmp_path.iterdir())


def test_the_demo_fails_on_demand():
    services = SimulatedServices()
    fetch = HallToolkit.demo(services=services).get_tools()[0]
    services.fail("x", "outage")
    assert ["error" in json.loads(fetch.invoke("抽選")) for _ in range(2)] == [True, False]
    with pytest.raises(ValueError, match="rate_limit"):
        services.fail("x", "earthquake")


async def test_a_trace_shows_the_models_arguments_and_not_the_injected_runtime():
    agent = create_agent(ScriptedModel([[(FETCH, EXAMPLES[FETCH])], "回答"]), HallToolkit.demo().get_tools())
    events = [event async for event in agent.astream_events({"messages": "抽選は？"})]
    assert [event["data"]["input"] for event in events if event["event"] == "on_tool_start"] == [EXAMPLES[FETCH]]
