"""The graph's tool step: one call, and what it used."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, patch_config
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from hall_toolkit.agent.context import ContextDict
from hall_toolkit.agent.counting import CountedCall, refusal, unreadable_arguments
from hall_toolkit.agent.waves import Task
from hall_toolkit.core.results import ResponseFormat
from hall_toolkit.core.usage import Usage
from hall_toolkit.runtime.pipeline import unknown_tool
from hall_toolkit.runtime.run import Run


class ToolStep:
    def __init__(self, ours: Sequence[BaseTool], extras: Sequence[BaseTool], response_format: ResponseFormat) -> None:
        self._ours = {tool.name: tool for tool in ours}
        self._names = [tool.name for tool in (*ours, *extras)]
        if len(set(self._names)) < len(self._names):
            raise ValueError("extra_tools に、ほかのツールと同じ名前のものがあります。")
        # ToolNode gives other people's tools what they expect: injected state and context, interrupts and commands.
        self._extras = ToolNode(extras, name="extra_tools")
        self._response_format: ResponseFormat = response_format

    def run(self, task: Task, config: RunnableConfig) -> Any:
        counted, (runnable, tool_input) = self._counted(task), self._target(task["call"])
        with counted.running() as own:
            return _update(task, runnable.invoke(tool_input, _with_readable_context(config)), counted, own)

    async def arun(self, task: Task, config: RunnableConfig) -> Any:
        counted, (runnable, tool_input) = self._counted(task), self._target(task["call"])
        with counted.running() as own:
            return _update(task, await runnable.ainvoke(tool_input, _with_readable_context(config)), counted, own)

    def _counted(self, task: Task) -> CountedCall:
        selections = task.get("selections") or [task["selected_halls"]]
        wave = None if task["call"]["name"] in self._ours else task["wave"]
        return CountedCall(task["call"], selections, Usage(*task["used"]), wave)

    def _target(self, call: ToolCall) -> tuple[Runnable[Any, Any], Any]:
        error = unreadable_arguments(call) if call["name"] in self._names else unknown_tool(call["name"], self._names)
        if error:
            return RunnableLambda(lambda _: refusal(call, error, self._response_format), name="refuse"), call
        return (self._ours[call["name"]], call) if call["name"] in self._ours else (self._extras, [call])


def _with_readable_context(config: RunnableConfig) -> RunnableConfig:
    runtime = config["configurable"]["__pregel_runtime"]
    if type(runtime.context) is not dict:
        return config
    return patch_config(
        config, configurable={"__pregel_runtime": runtime.override(context=ContextDict(runtime.context))}
    )


def _update(task: Task, output: Any, counted: CountedCall, own: Run) -> Any:
    if isinstance(output, list):  # an extra tool gave a Command
        commands = [each if isinstance(each, Command) else Command(update=each) for each in output]
        return [Command(update=counted.finish(own, output)), *commands]
    reply = output if isinstance(output, ToolMessage) else output["messages"][0]
    return {"held_replies" if task["is_early"] else "messages": [reply], **counted.finish(own, reply)}
