"""A model that says what a test tells it to."""

import json
import uuid
from collections.abc import Callable

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from tests.support.tools import FETCH, GROK

THREAD = {"configurable": {"thread_id": "1"}}


def fetch(**arguments):
    return FETCH, arguments or {"query": "抽選"}


def grok(question="評判は？", **arguments):
    return GROK, {"question": question, **arguments}


class Scripted(BaseChatModel):
    """The nth reply of each turn is `steps[n]`, and the last step repeats.

    A step is text, a list of (tool, arguments), a message, or a function from the messages to one of those.
    """

    steps: list
    asked: list = Field(default_factory=list)

    def __init__(self, *steps):
        super().__init__(steps=list(steps))

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self.bind(has_tools=True)

    def _generate(self, messages, stop=None, run_manager=None, has_tools=False, **_):
        self.asked.append((messages, has_tools))
        start = max(i for i, message in enumerate(messages) if message.type == "human")
        step = self.steps[min(sum(message.type == "ai" for message in messages[start:]), len(self.steps) - 1)]
        step = step(messages) if callable(step) else step
        if isinstance(step, list):
            step = AIMessage("", tool_calls=[{"name": n, "args": a, "id": uuid.uuid4().hex} for n, a in step])
        return ChatResult(generations=[ChatGeneration(message=AIMessage(step) if isinstance(step, str) else step)])


def question(text="抽選は？"):
    return {"messages": [("user", text)]}


def replies(state):
    return [message for message in state["messages"] if message.type == "tool"]


def answer(state):
    return state["messages"][-1].text


def gemini_reply(content, finish="STOP", tokens=(0, 0, 0)):
    """Gemini's own JSON, from a text or a list of parts. `tokens` are the prompt's, the answer's and the thoughts'."""
    parts = [{"text": content}] if isinstance(content, str) else content
    usage = dict(zip(("promptTokenCount", "candidatesTokenCount", "thoughtsTokenCount"), tokens, strict=True))
    candidate = {"finishReason": finish, "content": {"role": "model", "parts": parts}}
    return {"candidates": [candidate], "usageMetadata": usage | {"totalTokenCount": sum(tokens)}}


def calling(*ids, query=None):
    """Gemini's JSON for a round of searches, each for its own id."""
    calls = [{"functionCall": {"id": each, "name": FETCH, "args": {"query": query or each}}} for each in ids]
    return gemini_reply([calls[0] | {"thoughtSignature": "c2lnbmVk"}, *calls[1:]])


class Reviewing(BaseChatModel):
    """A reading model. `rule` gives a sentence's verdicts, or raises; `tasks` holds what it was shown."""

    rule: Callable
    tasks: list = Field(default_factory=list)

    def __init__(self, rule):
        super().__init__(rule=rule)

    @property
    def _llm_type(self):
        return "reviewing"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        self.tasks.append(json.loads(messages[-1].text))
        verdicts = [{"n": each["n"], **ruling} for each in self.tasks[-1]["sentences"] for ruling in self.rule(each)]
        call = {"name": "SentenceReview", "args": {"sentences": verdicts}, "id": "1"}
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=[call]))])
