"""The one reader of Japanese, for posts and answers alike. No I/O. Internal."""

from datetime import date
from typing import TYPE_CHECKING

from hall_toolkit.core.halls import HallList

if TYPE_CHECKING:
    from hall_toolkit.japanese.document import Document


def read(text: str, halls: HallList, today: date, author: str = "") -> "Document":
    """A post. `today` is the JST day on which it was posted, and `author` its username, if known."""
    from hall_toolkit.japanese.document import Document  # its patterns are slow to compile, and most calls read nothing

    return Document(text, halls, today, is_post=True, author=author)


def read_answer(text: str, halls: HallList, today: date) -> "Document":
    """Markdown, such as an answer or a summary. `today` is the day that 今日 means in it."""
    from hall_toolkit.japanese.document import Document

    return Document(text, halls, today, is_post=False)
