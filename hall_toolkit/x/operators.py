"""X's search operators, and what to tell someone who writes one that the API lacks."""

import re

from hall_toolkit.core.errors import excerpt, invalid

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


def stands_alone(term: str) -> bool:
    operator = _OPERATOR.fullmatch(term)
    return not term.startswith("-") and not (operator and operator[2].lower() in _NEED_A_KEYWORD)


def checked_term(term: str) -> str:
    """The term, quoted if X would mistake it for an operator. Raises ToolError for an operator that cannot work."""
    if not (operator := _OPERATOR.fullmatch(term)):
        return term
    minus, typed, value = operator.groups()
    name = typed.lower()
    if name in _WEBSITE_ONLY:
        raise invalid("query", f"{name}: は X のサイト専用で、API では使えません。{_WEBSITE_ONLY[name]}")
    if name not in _STANDALONE | _NEED_A_KEYWORD:
        if "_" in name or (typed == name and '"' in value):
            raise invalid(
                "query", f'{excerpt(name)}: という演算子はありません。語として探すなら "…" で囲んでください。'
            )
        return f'{minus}"{name}:{value}"' if typed == name else term  # `re:zero`
    if not value:
        raise invalid("query", f"{name}: の直後に、空白を入れずに値を書いてください。")
    if value.lower() not in _VALUES.get(name, (value.lower(),)):
        raise invalid("query", f"{name}: に指定できるのは {'、'.join(_VALUES[name])} です。")
    if not minus and (name.startswith("retweets_of") or f"{name}:{value}".lower() in ("is:retweet", "is:nullcast")):
        raise invalid(
            "query", f"リポストと広告は検索の対象外のため、{excerpt(term)} では何も見つかりません。外してください。"
        )
    return f'{minus}url:"{value}"' if name == "url" and re.fullmatch(r'[^"]*[:/][^"]*', value) else term
