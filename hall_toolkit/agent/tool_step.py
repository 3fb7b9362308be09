"""The graph's tool step: one call, and what it used."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.config import get_stream_writer
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from hall_toolkit.agent.model_step import UNPARSED
from hall_toolkit.agent.progress import call_finished, call_started, usage_of
from hall_toolkit.agent.waves import Task
from hall_toolkit.core.errors import invalid
from hall_toolkit.core.results import Result, read_result
from hall_toolkit.core.usage import Usage
from hall_toolkit.runtime.pipeline import Pipeline, unknown_tool
from hall_toolkit.runtime.run import Run, inside
from hall_toolkit.runtime.run_table import RunTable

_leftovers = RunTable()


class ToolStep:
    def __init__(self, pipeline: Pipeline, tools: Sequence[BaseTool]) -> None:
        self._pipeline = pipeline
        self._tools = {tool.name: tool for tool in tools}
        if len(self._tools) < len(tools):
            raise ValueError("extra_tools に、ほかのツールと同じ名前のものがあります。")
        # ToolNode gives other people's tools what they expect: injected state, interrupts and commands.
        self._extras = ToolNode([tool for tool in tools if tool.name not in pipeline.tools], name="extra_tools")

    def run(self, task: Task, config: RunnableConfig) -> Any:
        runnable, tool_input = self._target(task)
        with self._counting(task) as run:
            return self._update(task, runnable.invoke(tool_input, config), run)

    async def arun(self, task: Task, config: RunnableConfig) -> Any:
        runnable, tool_input = self._target(task)
        with self._counting(task) as run:
            return self._update(task, await runnable.ainvoke(tool_input, config), run)

    def _target(self, task: Task) -> tuple[Runnable[Any, Any], Any]:
        call = task["call"]
        if call["name"] not in self._tools:
            error = unknown_tool(call["name"], self._tools)
        elif UNPARSED in call["args"]:
            error = invalid("引数", "JSON として読めませんでした。正しい JSON オブジェクトで呼び直してください。")
        elif call["name"] in self._pipeline.tools:
            return self._tools[call["name"]], call
        else:
            return self._extras, [call]
        content = Result.failure(error).render(self._pipeline.settings.response_format)
        refusal = ToolMessage(content, tool_call_id=call["id"], name=call["name"], status="error")
        return RunnableLambda(lambda _: refusal, name="refuse"), call

    @contextmanager
    def _counting(self, task: Task) -> Iterator[Run]:
        """Yields a run that counts this task alone, inside one that holds the turn's limits."""
        turn = Run(task["selected_halls"], used=Usage(*task["used"]))
        if task["call"]["name"] not in self._pipeline.tools:
            with _leftovers.locked() as table:  # a wave's extra tools share one remainder
                turn = entry.run if (entry := table.get(task["wave"])) else turn
                table.put([task["wave"]], turn)
        get_stream_writer()(call_started(task["call"]["name"], task["call"]["args"]))
        own = Run()
        with inside(turn, own):
            yield own

    def _update(self, task: Task, output: Any, run: Run) -> Any:
        spent = usage_of(run)
        name = task["call"]["name"]
        if isinstance(output, list):  # an extra tool gave a Command
            get_stream_writer()(call_finished(name, run, None))
            return [
                Command(update=spent),
                *(each if isinstance(each, Command) else Command(update=each) for each in output),
            ]
        reply = output if isinstance(output, ToolMessage) else output["messages"][0]
        error = read_result(reply.text).get("error", reply.text) if reply.status == "error" else None
        get_stream_writer()(call_finished(name, run, error))
        return {"held_replies" if task["is_early"] else "messages": [reply], **spent}
