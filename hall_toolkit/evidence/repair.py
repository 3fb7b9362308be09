"""The rules of a repair: what the model is asked, and whether its second answer is kept."""

from hall_toolkit.core.plain_text import one_line
from hall_toolkit.core.shapes import Claim, Verdict
from hall_toolkit.evidence.check import CheckedAnswer

_MOST_LISTED = 30
_LONGEST_PHRASE = 80
_REQUEST = """直前の回答を資料と機械的に照合したところ、次の記述は資料で確認できませんでした。

{faults}

資料を読み直し、回答の全文を書き直してください。ツールは使えません。
- 数字、引用、投稿者は資料のとおりに直し、それが書かれた投稿へのリンクを同じ文に置きます。
- 資料にないことは削るか、確認できなかったと書きます。設定は、投稿者の言葉としてだけ書きます。
- 上に挙げていない記述とリンクは、そのまま残します。
- 書き直した回答だけを出力します。お詫びや照合への言及、〔未確認〕などの印は書きません。"""


def needs_repair(checked: CheckedAnswer) -> bool:
    return bool(_with_verdict(checked, "unsupported"))


def repair_request(checked: CheckedAnswer) -> str:
    """The user's turn that follows the faulty answer."""
    faults = list(dict.fromkeys(map(_line, _with_verdict(checked, "unsupported"))))
    rest = [f"- ほか{len(faults) - _MOST_LISTED}件"] if len(faults) > _MOST_LISTED else []
    return _REQUEST.format(faults="\n".join([*faults[:_MOST_LISTED], *rest]))


def is_improvement(second: CheckedAnswer, first: CheckedAnswer) -> bool:
    """For a second answer that ended normally. It cannot win by leaving out what was right."""
    return (
        bool(second.text.strip())
        and len(_with_verdict(second, "unsupported")) < len(_with_verdict(first, "unsupported"))
        and len(_with_verdict(second, "matched")) >= len(_with_verdict(first, "matched"))
    )


def _with_verdict(checked: CheckedAnswer, verdict: Verdict) -> list[Claim]:
    return [claim for claim in checked.claims if claim["verdict"] == verdict]


def _line(claim: Claim) -> str:
    source = f"（{claim['source']}）" if claim["source"] else ""
    return f"- {one_line(claim['text'])[:_LONGEST_PHRASE]}: {claim['reason']}{source}"
