"""`ask`: the agent."""

from typing import Annotated

import typer

from hall_toolkit.cli.options import Date, Demo, Halls, settings_for
from hall_toolkit.cli.progress import Progress, usage_line
from hall_toolkit.cli.terminal import say, warn


def ask(
    question: Annotated[str, typer.Argument(help="質問。")], halls: Halls = None, date: Date = None, demo: Demo = False
) -> None:
    """エージェントに質問する。回答は標準出力に、進行と費用は標準エラーに出る。

    \b
    例:
      hall-toolkit ask --demo 'アイランドの抽選人数は？'
      hall-toolkit ask '新台の話はある？' --hall espasu --date 2026-12-25
    """
    if not question.strip():
        raise typer.BadParameter("質問が空です。")
    settings = settings_for(demo, extended=True)

    from hall_toolkit import HallToolkit, create_hall_agent
    from hall_toolkit.agent.model_step import FAILURE

    graph = create_hall_agent(toolkit=HallToolkit(settings))
    state = Progress(settings).run(
        graph, {"messages": [("user", question)]}, {"selected_halls": halls, "article_date": date}
    )
    answer = state["messages"][-1]
    say(answer.text)
    if state["sources"] or state["removed_links"]:
        warn(f"\nリンク: ツールの結果と一致 {len(state['sources'])}件、削除 {len(state['removed_links'])}件")
        for url in state["sources"]:
            warn(f"  ✓ {url}")
    warn(usage_line(state))
    if answer.response_metadata.get(FAILURE):
        raise typer.Exit(1)
