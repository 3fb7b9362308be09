"""How the simulated Grok and model tell what a question is about: by keywords, nothing cleverer."""

import re
from collections.abc import Iterable

_TOPICS = (("抽選", "並び"), ("新台", "入替"), ("取材", "来店"), ("評判", "雰囲気"), ("設定", "出玉"), ("開店", "告知"))
_FILLER = re.compile(
    "一?昨[日夜晩]|今日|本日|明日|前日|当日|今朝|最近|今週|様子|投稿|情報|話題|店舗|各店|状況|秋葉原|アキバ|ホール"
    "|[0-9０-９]+(?:日前|[年月日])"
)


def short_name(hall_name: str) -> str:
    leading_katakana = re.match("[ァ-ヶー]{3,}", hall_name)
    return leading_katakana[0] if leading_katakana else hall_name


def keywords(question: str, hall_names: Iterable[str]) -> list[str]:
    """Empty for a question about the halls in general."""
    known = [word for topic in _TOPICS if any(word in question for word in topic) for word in topic]
    for name in hall_names:
        question = question.replace(name, " ").replace(short_name(name), " ")
    return known or re.findall("[ァ-ヶー]{3,}|[一-龠]{2,}", _FILLER.sub(" ", question))[:5]
