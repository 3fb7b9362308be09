"""The graphs that `langgraph dev` serves, on one shared toolkit."""

from hall_toolkit import HallToolkit, Settings, create_report_graph
from hall_toolkit.agent.graph import agent_builder
from hall_toolkit.agent.state import DailyArticleContext, PaidArticleContext

toolkit = HallToolkit(Settings().with_defaults(extended=True))

paid_article_chat = agent_builder(toolkit, PaidArticleContext).compile(name="paid_article_chat")
daily_article_chat = agent_builder(toolkit, DailyArticleContext).compile(name="daily_article_chat")
daily_report = create_report_graph(toolkit=toolkit)
