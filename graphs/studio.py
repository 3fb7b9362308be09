"""The graphs that `langgraph dev` serves, on one shared toolkit."""

from langgraph.graph import MessagesState

from hall_toolkit import HallToolkit, create_report_graph
from hall_toolkit.agent.graph import Graph, agent_builder
from hall_toolkit.agent.state import DailyArticleContext, PaidArticleContext

toolkit = HallToolkit()


def _chat(name: str, context: type) -> Graph:
    """Its input form has only the messages: the other keys are for a parent graph."""
    return agent_builder(toolkit, context_schema=context, input_schema=MessagesState).compile(name=name)


paid_article_chat = _chat("paid_article_chat", PaidArticleContext)
daily_article_chat = _chat("daily_article_chat", DailyArticleContext)
daily_report = create_report_graph(toolkit=toolkit)
