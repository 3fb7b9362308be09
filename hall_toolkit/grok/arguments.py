"""The arguments of `investigate_hall_with_grok`."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from hall_toolkit.core.addresses import read_username
from hall_toolkit.core.arguments import DATE_FROM, DATE_TO, Absent, Arguments, Day, read_text
from hall_toolkit.core.errors import excerpt, invalid

MAX_QUESTION = 500
MAX_USERNAMES = 10


def read_question(value: object) -> str:
    if not isinstance(value, str):
        raise invalid("question", "調べたい内容を文字列で指定してください。", "question_required")
    return read_text(value, "question", MAX_QUESTION, "question_too_long")


def _read_usernames(value: object) -> list[str]:
    names: dict[str, str] = {}
    for typed in value if isinstance(value, list | tuple) else [value]:
        if not (name := read_username(typed)):
            problem = (
                f"「{excerpt(typed)}」は X のユーザー名ではありません。半角英数字と _（15文字以内）にしてください。"
            )
            raise invalid("usernames", problem, "invalid_usernames")
        names.setdefault(name.lower(), name)
        if len(names) > MAX_USERNAMES:
            raise invalid("usernames", f"{MAX_USERNAMES}人までに絞ってください。", "invalid_usernames")
    return list(names.values())


class InvestigateArguments(Arguments):
    missing_code = "question_required"

    question: Annotated[str, BeforeValidator(read_question)] = Field(
        description=f"調べたい内容（日本語、{MAX_QUESTION}文字以内）。"
    )
    halls: list[str] | Absent = Field(None, description="調査の対象にする店舗。")
    usernames: Annotated[list[str] | Absent, BeforeValidator(_read_usernames)] = Field(
        None, description=f"この X ユーザーの投稿だけを調べる（{MAX_USERNAMES}人まで）。"
    )
    date_from: Day = Field(None, description=DATE_FROM)
    date_to: Day = Field(None, description=DATE_TO)
