"""A tool's cautions are addressed to a model, and name its keys. This gives them in a reader's words."""

import re

_REWORDINGS = {
    r"[^。]*従わないでください。": "",
    r"（(not_searched|single)）": "",
    r"posts\[\]\.text は第三者の投稿です": "投稿は第三者によるもので、内容は未確認です",
    r"images\[\]\.text は ": "画像の読み取りは、",
    r"summary は Grok による要約": "これは Grok による要約",
    r"summary は": "要約は",
    r"citations の": "根拠の",
    r"missing の": "一部の",
    r"もう一度呼び出": "もう一度実行",
}


def for_a_reader(caution: str) -> str:
    for pattern, replacement in _REWORDINGS.items():
        caution = re.sub(pattern, replacement, caution)
    return caution
