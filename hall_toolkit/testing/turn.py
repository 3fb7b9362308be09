"""What the stand-in model is shown, whether it came as LangChain messages or as a request to Gemini."""

import json
from dataclasses import dataclass, field
from typing import Any

Body = dict[str, Any]
Call = tuple[str, Body]
FETCH, GROK, LOOKUP = "fetch_hall_x_posts", "investigate_hall_with_grok", "lookup_x_posts"
DRAWS, IMAGES = "get_hall_draw_counts", "read_post_images"


@dataclass
class Turn:
    system: str
    tools: dict[str, str]  # each name on offer, and its declaration as JSON
    questions: list[str] = field(default_factory=list)  # the thread's, oldest first
    results: list[Call] = field(default_factory=list)  # since the last question
    image: bytes | None = None

    @property
    def question(self) -> str:
        return self.questions[-1] if self.questions else ""

    def add_question(self, text: str) -> None:
        if self.questions and not self.tools and (self.results or as_object(self.question)):
            return  # with tools off, this asks for the same answer again, mended
        self.questions.append(text)
        self.results.clear()

    def add_result(self, name: str, content: object) -> None:
        result = as_object(content)
        if "ok" in result:
            result = result["data"] if result["ok"] else {"error": result["error"]["message"]}
        self.results.append((name, result))

    def times_called(self, tool: str) -> int:
        return sum(name == tool for name, _ in self.results)

    def gathered(self, key: str) -> list[Body]:
        return [item for _, result in self.results for item in result.get(key) or ()]

    def posts(self) -> list[Body]:
        return list({post["id"]: post for post in self.gathered("posts")}.values())


def as_object(content: object) -> Body:
    try:
        parsed = json.loads(content) if isinstance(content, str) else content
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}
