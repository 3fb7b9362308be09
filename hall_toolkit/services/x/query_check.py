"""Refuses a query that could escape its parentheses, or that X is known to reject, and names the remedy."""

import re
import unicodedata
from dataclasses import dataclass

from hall_toolkit.core.errors import ToolError, excerpt, invalid

_STANDALONE = {
    *("from", "to", "url", "context", "entity", "conversation_id", "list"),
    *("in_reply_to_tweet_id", "in_reply_to_status_id", "quotes_of_tweet_id", "quotes_of_status_id"),
    *("retweets_of", "retweets_of_tweet_id", "retweets_of_status_id"),
    *("place", "place_country", "point_radius", "bounding_box", "geo_bounding_box"),
    *("min_replies", "min_likes", "min_reposts"),
}
_NEED_A_KEYWORD = {"is", "has", "lang"}
_VALUES = {
    "is": ("reply", "quote", "verified", "retweet", "nullcast"),
    "has": (
        "images",
        "media",
        "videos",
        "links",
        "hashtags",
        "cashtags",
        "mentions",
        "geo",
        "media_link",
        "video_link",
    ),
}
_DATES = "期間は date_from と date_to に指定してください。"
_WEBSITE_ONLY = {
    **dict.fromkeys(("since", "until", "since_time", "until_time", "since_id", "max_id", "within_time"), _DATES),
    **dict.fromkeys(("filter", "exclude", "include"), "画像つきは has:images、返信の除外は -is:reply と書きます。"),
    **dict.fromkeys(("near", "within", "geocode"), "場所は place: か point_radius: で指定します。"),
    "min_faves": "min_likes: を使ってください。",
    "min_retweets": "min_reposts: を使ってください。",
}
_OPERATOR = re.compile(r"(-?)([A-Za-z_]+):(.*)")


def _refuse(problem: str) -> ToolError:
    return invalid("query", problem)


def _stands_alone(term: str) -> bool:
    operator = _OPERATOR.fullmatch(term)
    return not term.startswith("-") and not (operator and operator[2].lower() in _NEED_A_KEYWORD)


def _checked_term(term: str) -> str:
    """The term, quoted if X would mistake it for an operator. Raises ToolError for an operator that cannot work."""
    if not (operator := _OPERATOR.fullmatch(term)):
        return term
    minus, typed, value = operator.groups()
    name = typed.lower()
    if name in _WEBSITE_ONLY:
        raise _refuse(f"{name}: は X のサイト専用で、API では使えません。{_WEBSITE_ONLY[name]}")
    if name not in _STANDALONE | _NEED_A_KEYWORD:
        if "_" in name or (typed == name and '"' in value):
            raise _refuse(f'{excerpt(name)}: という演算子はありません。語として探すなら "…" で囲んでください。')
        return f'{minus}"{name}:{value}"' if typed == name else term  # `re:zero`
    if not value:
        raise _refuse(f"{name}: の直後に、空白を入れずに値を書いてください。")
    if value.lower() not in _VALUES.get(name, (value.lower(),)):
        raise _refuse(f"{name}: に指定できるのは {'、'.join(_VALUES[name])} です。")
    if not minus and (name.startswith("retweets_of") or f"{name}:{value}".lower() in ("is:retweet", "is:nullcast")):
        raise _refuse(f"リポストと広告は検索の対象外のため、{excerpt(term)} では何も見つかりません。外してください。")
    return f'{minus}url:"{value}"' if name == "url" and re.fullmatch(r'[^"]*[:/][^"]*', value) else term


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


def clean_query(typed: str) -> str:
    query = re.sub("[“”＂]", '"', re.sub(r"\s", " ", typed))
    _check_characters(query)  # first, because an unpaired quote would hide from the tokens
    query = _TOKEN.sub(lambda token: _checked_term(token[0]), _PHRASE_OR_URL.sub(_quoted, query))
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
            groups[-1].add(is_keyword=_stands_alone(token))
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
