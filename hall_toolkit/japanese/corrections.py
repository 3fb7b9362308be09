"""Whether a post puts right a count that its writer gave earlier. Patterns are over an outline."""

import re

from hall_toolkit.japanese.outline import Outline

_CORRECTS = re.compile(
    "訂正|正しくは|正確には|誤り|誤報|誤記|誤字|撤回|(?:打ち|入力|数え)ミス|[NHO][人名店]?(?:では|じゃ)(?:なく|無く|なかった)"
    "|×N[人名]|誤[ :)]*N"
    "|(?:間違|まちが|勘違)[いえっ](?:でした|です|だった|まし|し?て(?:た|まし|い)|た?(?![ぁ-ん]))"
)
_A_CROWD = 30
_PERHAPS_PEOPLE = re.compile("N(?![番台枚円回連個gk%])")


def corrects_a_count(outline: Outline) -> bool:
    if not _CORRECTS.search(outline.text):
        return False
    sizes = (outline.numbers[match.start()] for match in _PERHAPS_PEOPLE.finditer(outline.text))
    return "人数" in outline.text or any(size >= _A_CROWD for size in sizes)
