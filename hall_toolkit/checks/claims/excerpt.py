"""Quotes the words that a matched figure came from."""

from hall_toolkit.checks.claims.source import Fact
from hall_toolkit.checks.claims.values import spelled
from hall_toolkit.checks.reading.plain import URL
from hall_toolkit.core.plain_text import one_line, visible

_EXCERPT = 20  # characters on each side


def where_it_stands(fact: Fact) -> str:
    source, figure = fact.source, fact.figure
    if fact.is_posting_time:
        return f"投稿された時刻（日本時間 {spelled(figure)}）と合っています。"
    if not (source.document and fact.statement):
        return f"{source.name}で{fact.statistic and fact.statistic + 'が'}{spelled(figure)}とされています。"
    sentence, text = fact.statement.sentence, source.document.text
    start = figure.start - len(text[max(sentence.start, figure.start - _EXCERPT) : figure.start].rpartition(URL)[2])
    end = figure.end + len(text[figure.end : min(sentence.end, figure.end + _EXCERPT)].partition(URL)[0])
    words = one_line(visible(source.document.plain.written(start, end)))
    return f"{source.name}に「{'…' * (start > sentence.start)}{words}{'…' * (end < sentence.end)}」とあります。"
