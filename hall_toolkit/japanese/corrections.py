"""Whether a post puts right a count that its writer gave earlier. Patterns are over an outline."""

import re

from hall_toolkit.japanese.outline import Outline
from hall_toolkit.japanese.words_before import Before, Lead

_CORRECTS = re.compile(
    "訂正|正しくは|正確には|誤り|誤報|誤記|誤字|撤回|(?:打ち|入力|数え)ミス|[NHO][人名店]?(?:では|じゃ)(?:なく|無く|なかった)"
    "|×N[人名]|誤[ :)]*N"
    "|(?:間違|まちが|勘違)[いえっ](?:でした|です|だった|まし|し?て(?:た|まし|い)|た?(?![ぁ-ん]))"
)
_A_CROWD = 30
_PERHAPS_PEOPLE = re.compile("人数|N[人名]|N(?![番台枚円回連個gk%])")


def corrects_a_count(outline: Outline) -> bool:
    if not _CORRECTS.search(outline.text):
        return False
    position = 0
    for match in _PERHAPS_PEOPLE.finditer(outline.text):
        before = Before(outline.text[max(position, match.start() - 80) : match.start()])
        if before.names_something_else(is_cut_off=False):
            return False
        is_named = match[0] != "N" or before.lead is not Lead.UNKNOWN
        if is_named and outline.numbers.get(match.start(), _A_CROWD) >= _A_CROWD:
            return True
        if not is_named:
            return False
        position = match.end()
    return False
