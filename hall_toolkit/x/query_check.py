"""Refuses a query that could escape its parentheses, or that X is known to reject."""

import re
import unicodedata
from dataclasses import dataclass

from hall_toolkit.core.errors import ToolError, invalid
from hall_toolkit.x.operators import checked_term, stands_alone

_AREA = re.compile(r"-?(?:point_radius|(?:geo_)?bounding_box):\[[-+0-9. kmi]{1,100}\](?![^ ()])")
_TOKEN = re.compile(rf'-?\(|\)|{_AREA.pattern}|(?:"[^"]*"|[^ ()"])+')
_PHRASE = re.compile(r'"[^"]*"')
_URL_TEXT = r'[^ "()、。「」『』（）]'
_PHRASE_OR_URL = re.compile(
    rf'"[^"]*"|(?P<operator>(?<![^ (])-?(?:url:)?)?[「『]?(?P<url>(?i:https?)://(?:{_URL_TEXT}|\({_URL_TEXT}*\))*)[」』]?'
)
_WHOLE_PHRASE = re.compile(r'-?(?:[a-z_]+:)?"[^"]*"')


@dataclass
class _Group:
    """The part of a query that is inside one pair of parentheses."""

    branch_has_terms: bool = False
    branch_has_keyword: bool = False
    earlier_branches_have_keywords: bool = True

    def add(self, *, is_keyword: bool) -> None:
        self.branch_has_terms = True
        self.branch_has_keyword |= is_keyword

    def end_branch(self) -> bool:
        """Whether every branch of the OR so far has a keyword."""
        if not self.branch_has_terms:
            raise _refuse("OR の前後と括弧の中には語が必要です。")
        self.earlier_branches_have_keywords &= self.branch_has_keyword
        self.branch_has_terms = self.branch_has_keyword = False
        return self.earlier_branches_have_keywords


def _refuse(problem: str) -> ToolError:
    return invalid("query", problem)


def clean_query(typed: str) -> str:
    query = re.sub("[“”＂]", '"', re.sub(r"\s", " ", typed))
    _check_characters(query)  # first, because an unpaired quote would hide from the tokens
    query = _TOKEN.sub(lambda token: checked_term(token[0]), _PHRASE_OR_URL.sub(_quoted, query))
    can_stand_alone(query)
    return query


def _quoted(found: re.Match[str]) -> str:
    """A URL becomes a term of its own, since Japanese puts no space around one."""
    if not found["url"]:
        return found[0]
    before = " " if found["operator"] is None else found["operator"]
    after = "" if found.string[found.end() :][:1] in " )" else " "
    return f'{before}"{found["url"]}"{after}'


def can_stand_alone(query: str) -> bool:
    """False if X would need a hall or an author beside it. Raises ToolError for a malformed query."""
    _check_characters(query)
    groups = [_Group()]
    for token in _TOKEN.findall(query):
        if token == "-(":
            raise _refuse("括弧ごとの除外はできません。-新台 -来店 のように、語ごとに - を付けてください。")
        if token == "(":
            groups.append(_Group())
        elif token == ")":
            if len(groups) == 1:
                raise _refuse("対応する ( のない ) があります。括弧の組を合わせてください。")
            closed = groups.pop()
            groups[-1].add(is_keyword=closed.end_branch())
        elif token == "OR":
            groups[-1].end_branch()
        else:
            _check_term(token)
            groups[-1].add(is_keyword=stands_alone(token))
    if len(groups) > 1:
        raise _refuse("閉じていない ( があります。括弧の組を合わせてください。")
    return groups[0].end_branch()


def _check_characters(query: str) -> None:
    if any(unicodedata.category(char) == "Cc" for char in query):
        raise _refuse("制御文字は使えません。取り除いてください。")
    if re.search(r'\\(?:["()]|\Z)', query):
        raise _refuse("引用符や括弧の直前と末尾には \\ を置けません。取り除いてください。")
    if query.count('"') % 2:
        raise _refuse('閉じていない " があります。引用符の組を合わせてください。')
    # X may read a full-width parenthesis as a plain one. Closing early only sheds a filter next to an OR.
    depth, widened = 0, unicodedata.normalize("NFKC", _PHRASE.sub(" ", query))
    for char in widened if "OR" in widened else "":
        depth += (char == "(") - (char == ")")
        if depth < 0:
            raise _refuse("開く前に閉じている括弧があります。括弧の組を合わせてください。")


def _check_term(term: str) -> None:
    if term == "AND":
        raise _refuse("AND は使えません。すべてを含めたい語は空白で区切ってください。")
    if not term.strip("-") or any(not phrase[1:-1].strip() for phrase in _PHRASE.findall(term)):
        raise _refuse('語のない - や "" は使えません。取り除いてください。')
    if not _AREA.fullmatch(term) and (symbol := re.search(r"['\[\]]", _PHRASE.sub("", term))):
        raise _refuse(f'{symbol[0]} はそのままでは使えません。取り除くか、語全体を "…" で囲んでください。')
    if re.search("[()]", term) and not _WHOLE_PHRASE.fullmatch(term):
        raise _refuse('括弧を含む "…" の前後には空白を入れてください。')
