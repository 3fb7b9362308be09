"""The words of visits and new machines, which are worth buying on any day."""

from hall_toolkit.core.halls import fold

TOPIC_WORDS = ("来店", "取材", "収録", "ライター", "演者", "ゲスト", "新台", "入替", "入れ替え", "導入", "新装", "増台")


def topics_in(text: str) -> set[str]:
    folded = fold(text)
    return {word for word in TOPIC_WORDS if word in folded}
