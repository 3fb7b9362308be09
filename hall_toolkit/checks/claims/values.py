"""When the figure that an answer gives is a fair way to write the one that a post gives."""

from math import inf, isclose

from hall_toolkit.checks.reading.figures import Figure, Unit

COUNTED: tuple[Unit, ...] = ("people", "ticket", "machines", "coins", "yen", "games", "percent")

_ROUNDING = 0.1
_UNIT_NAMES = {
    "people": "人",
    "machines": "台",
    "coins": "枚",
    "yen": "円",
    "games": "G",
    "percent": "%",
    "ticket": "番",
}


def window(claimed: Figure, value: float) -> tuple[float, float]:
    """The lowest and highest values that the claim can be true of. `value` is the claim's, or one end of its range."""
    if claimed.unit == "time":
        slack = 15 if value % 60 else 59
        before, after = {
            "about": (min(slack, 30),) * 2,
            "over": (0, slack),
            "under": (slack, 0),
            "band": (0, 59),
            "at_least": (0, inf),
            "at_most": (inf, 0),
        }.get(claimed.hedge, (0, 0))
        return value - before, value + after
    if claimed.hedge == "about":
        return value / (1 + _ROUNDING) - 1e-9, value / (1 - _ROUNDING) + 1e-9
    if claimed.hedge == "band":  # 300人台, 1,400人台
        digits = str(int(value))
        return value, value + 10 ** (len(digits) - len(digits.rstrip("0"))) - 1
    return -inf if claimed.hedge in ("at_most", "under") else value, inf if claimed.hedge in (
        "at_least",
        "over",
    ) else value


def is_fair(claimed: Figure, value: float, given: Figure, given_value: float) -> bool:
    if claimed.unit == "setting":
        return _implies(given.level, claimed.level)
    low, high = window(claimed, value)
    if isclose(value, given_value):
        return claimed.hedge not in ("over", "under") or given.hedge != "exact" or claimed.unit == "time"
    if not low <= given_value <= high:
        return False
    if claimed.unit != "time" and claimed.hedge == "about":  # 約368人 for 386 is a slip, not a rounding
        return value % 5 == 0 or value < 20 or abs(value - given_value) <= 1
    against = ("at_most", "under") if high == inf else ("at_least", "over") if low == -inf else ()
    return given.hedge not in against


def spelled(figure: Figure) -> str:
    """In our own characters, so that no stranger's words travel in a reason."""
    if figure.unit == "setting":
        return f"設定{figure.level}" if figure.level.isdigit() else figure.level + "設定" * (figure.level[0] != "全")
    if figure.unit == "time":
        return "〜".join(f"{int(each) // 60}:{int(each) % 60:02}" for each in figure.values)
    number = "〜".join(f"{each:,.2f}".rstrip("0").rstrip(".") for each in figure.values)
    after = {"at_least": "以上", "over": "超", "at_most": "以下", "under": "未満", "band": "台"}.get(figure.hedge, "")
    return (
        f"{'約' * (figure.hedge == 'about')}{'-' * (figure.sign < 0)}{number}{_UNIT_NAMES.get(figure.unit, '')}{after}"
    )


def _implies(given: str, claimed: str) -> bool:
    """全6 says 設定6, and 設定6 says 高設定; neither holds the other way round."""
    digits = set(given.removeprefix("全"))
    return (
        claimed in (given, given.removeprefix("全"))
        or (claimed == "高" and digits <= set("456"))
        or (claimed == "低" and digits <= set("12"))
    )
