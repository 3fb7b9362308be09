"""`ask` and `chat`: the agent."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from typing import Annotated

import typer

from hall_toolkit.cli.options import AsJson, Date, Demo, Halls, settings_for, typed_day
from hall_toolkit.cli.output import deliver, warn
from hall_toolkit.cli.progress import Progress, check_lines, usage_line
from hall_toolkit.core.results import Json, to_json

Instructions = Annotated[
    str | None, typer.Option("--instructions", metavar="指示", help="文体など、プロンプトに足す指示。")
]


def ask(
    question: Annotated[str, typer.Argument(help="質問。")],
    halls: Halls = None,
    date: Date = None,
    instructions: Instructions = None,
    as_json: AsJson = False,
    demo: Demo = False,
) -> None:
    """エージェントに質問する。回答は標準出力に、進行、照合の結果、費用は標準エラーに出る。

    \b
    例:
      hall-toolkit ask --demo 'アイランドの抽選人数は？'
      hall-toolkit ask '新台の話はある？' --hall espasu --date 昨日
      hall-toolkit ask '今日の並びは？' --instructions 'である調で、200字以内' --json
    """
    if not question.strip():
        raise typer.BadParameter("質問が空です。")
    state = _open_thread(demo, halls, date, instructions)(question)
    _show(state, as_json=as_json)
    if state["error"]:
        raise typer.Exit(1)


def chat(halls: Halls = None, date: Date = None, instructions: Instructions = None, demo: Demo = False) -> None:
    """エージェントと続けて話す。1行が1つの質問で、前のやり取りを踏まえて答える。入力の終わりで終了する。

    \b
    例:
      hall-toolkit chat --hall island
      hall-toolkit chat --date 昨日 < questions.txt
    """
    take_turn = _open_thread(demo, halls, date, instructions)
    has_failed = False
    for question in _questions():
        if problem := _problem_with(question):
            warn(f"この行は飛ばします。{problem}")
            has_failed = True
            continue
        try:
            _show(state := take_turn(question))
        except KeyboardInterrupt:
            if not sys.stdin.isatty():
                raise
            warn("この質問は中断しました。")  # and back to the prompt, as in a shell
            continue
        warn("")
        has_failed |= bool(state["error"])
        if state["error"] and state["error"]["code"] == "invalid_arguments":  # the flags, so every turn would fail
            break
    if has_failed:
        raise typer.Exit(1)


def _open_thread(demo: bool, halls: Halls, date: Date, instructions: Instructions) -> Callable[[str], Json]:
    settings, context = settings_for(demo), {"selected_halls": halls, "article_date": typed_day(date)}

    from langgraph.checkpoint.memory import InMemorySaver

    from hall_toolkit import HallToolkit, create_hall_agent

    graph = create_hall_agent(toolkit=HallToolkit(settings), checkpointer=InMemorySaver(), instructions=instructions)
    thread = graph.with_config(configurable={"thread_id": "cli"})
    return lambda question: Progress(settings).run(thread, {"messages": [("user", question)]}, context)


def _questions() -> Iterator[str]:
    is_typed = sys.stdin.isatty()
    if isinstance(sys.stdin, io.TextIOWrapper) and not is_typed:
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    return filter(None, map(str.strip, _typed_lines() if is_typed else sys.stdin))


def _typed_lines() -> Iterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.output import create_output

    warn("質問をどうぞ。終えるには Ctrl-D を押します。")
    session: PromptSession[str] = PromptSession("> ", output=create_output(sys.stderr))
    while True:
        try:
            yield session.prompt()
        except KeyboardInterrupt:  # drops the line, as in a shell
            continue
        except EOFError:
            return


def _problem_with(question: str) -> str | None:
    from hall_toolkit.checks.checker import MAX_CHARACTERS

    if re.search("[\0\ud800-\udfff\ufffd]", question):
        return "質問を読めません。文字コードを UTF-8 にしてください。"
    return f"質問は{MAX_CHARACTERS:,}文字までです。" if len(question) > MAX_CHARACTERS else None


def _show(state: Json, *, as_json: bool = False) -> None:
    from hall_toolkit.agent.state import TurnState

    answer = state["messages"][-1].text
    public = {key: state[key] for key in TurnState.__annotations__ if key != "messages"}
    deliver(to_json({"answer": answer, **public}) if as_json else answer)
    warn("\n".join(["", *check_lines(state), usage_line(state)]))
