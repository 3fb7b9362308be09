"""The examples in the README and the docs run, and their links lead somewhere."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from mcp import Client, StdioServerParameters

from tests.support.processes import CLI, ROOT, cli, python
from tests.support.tools import LOOKUP, Tools

PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def commands(page):
    lines = (shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines())
    return [words[1:] for words in lines if words and words[0].endswith("hall-toolkit")]


def each_page(having):
    return pytest.mark.parametrize("page", list(filter(having, PAGES)), ids=lambda page: page.name)


@each_page(lambda page: blocks(page, "python"))
def test_python_examples_print_what_their_comments_say(page, request):
    code = "\n".join(blocks(page, "python"))
    if "PostgresSaver" in code:
        request.getfixturevalue("postgres")
    printed = python(code)
    assert printed.strip()
    assert [line for line in re.findall("# → (.*)", code) if line not in printed.splitlines()] == []


ON_STDOUT = {
    "ask": r"\]\(https://x\.com/",
    "call": r'\A\{"source":"x_api"',
    "check": r"\S",
    "collect": r"\A\Z",
    "doctor": r"\A(✓ .*\n){4}\Z",
    "draws": r"人数.*状態",
    "facts": "来店|事実",
    "forget": r"\A[0-9]+: ",
    "grok": "関連する投稿",
    "posts": "件（時刻は日本時間）",
    "record": "記録",
    "report": r"\A# ",
    "status": "保存先|spent_usd",
}
IN_A_FILE = {".csv": r"\A\ufeff\w+,", ".html": "秋葉原", ".json": r"\A\{\n", ".md": "秋葉原"}


@each_page(commands)
def test_commands_give_what_their_page_promises(page):
    for words in commands(page):
        done = cli(*words, input="")
        assert done.returncode == 0, (words, done.stdout, done.stderr)
        if "--out" in words:
            out = Path(words[words.index("--out") + 1])
            assert (done.stdout, bool(re.search(IN_A_FILE[out.suffix], out.read_text("utf-8")))) == ("", True), words
        elif words[0] not in ("chat", "mcp"):  # with no input, these end at once
            assert re.search(ON_STDOUT[words[0]], done.stdout), (words, done.stdout)


@each_page(lambda page: True)
def test_links_lead_to_a_file_and_a_heading(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    for target in filter(None, (token.attrs.get("href") or token.attrs.get("src") for token in inline)):
        if not target.startswith("https://"):
            name, _, anchor = target.partition("#")
            path = page.parent / name if name else page
            assert path.exists(), target
            headings = re.findall("(?m)^#+ (.*)", path.read_text("utf-8")) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], target


def test_the_hall_file_loads():
    Path("halls.toml").write_text(*blocks(ROOT / "docs/halls.md", "toml"), "utf-8")
    assert "from:akiba_island" in Tools(halls_file="halls.toml", extended=True).fetch(halls="秋葉原アイランド")["query"]


def test_the_writers_hall_file_loads():
    Path("halls.toml").write_text(*blocks(ROOT / "README.ja.md", "toml"), "utf-8")
    query = Tools(halls_file="halls.toml", extended=True).fetch(halls=["mihon", "espasu"])["query"]
    assert all(term in query for term in ("from:demo_mihon", "エスパス秋葉原", "-from:demo_spam"))


async def test_the_cursor_configuration_starts_a_server():
    entry = json.loads(*blocks(ROOT / "docs/mcp.md", "json"))["mcpServers"]["hall-toolkit"]
    server = StdioServerParameters(command=CLI[0], args=[*CLI[1:], *entry["args"]], env=os.environ | entry["env"])
    async with Client(server) as client:
        assert LOOKUP in [tool.name for tool in (await client.list_tools()).tools]
