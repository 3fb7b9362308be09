import pytest
from langchain.agents import create_agent

from hall_toolkit import HallToolkit, create_hall_agent
from hall_toolkit.testing import ScriptedModel, SimulatedServices
from hall_toolkit.testing.simulated_services import FAILURES
from tests.support.models import answer, question
from tests.support.tools import FETCH, GROK


def test_a_script_plays_in_order_across_turns_and_then_says_that_it_ran_out():
    model = ScriptedModel([[(FETCH, {"query": "抽選"}), (GROK, {"question": "評判は？"})], "一つ目。", "二つ目。"])
    agent = create_agent(model, HallToolkit.demo().get_tools())
    first = agent.invoke(question())
    assert [message.name for message in first["messages"] if message.type == "tool"] == [FETCH, GROK]
    assert (answer(first), answer(agent.invoke(question("次は？")))) == ("一つ目。", "二つ目。")
    assert model.requests[-1][-1].text == "次は？"
    with pytest.raises(IndexError, match="step 4, but its script has 3"):
        model.invoke("もう一度")


@pytest.mark.parametrize("steps", ["答え", [(FETCH, {})], [[FETCH]], [1]])
def test_a_malformed_script_is_refused_when_it_is_built(steps):
    with pytest.raises(ValueError, match="steps"):
        ScriptedModel(steps)


@pytest.mark.parametrize("failure", FAILURES["gemini"])
def test_the_demo_model_fails_on_demand(failure):
    services = SimulatedServices([])
    graph = create_hall_agent(toolkit=HallToolkit.demo(services=services))
    assert "hall_failure" not in graph.invoke(question())["messages"][-1].response_metadata
    services.fail("gemini", failure, times=3)
    assert graph.invoke(question())["messages"][-1].response_metadata["hall_failure"]
