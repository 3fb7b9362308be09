"""The words of visits and new machines, which are worth buying on any day."""

from hall_toolkit.core.halls import fold

TOPIC_WORDS = ("来店", "取材", "収録", "ライター", "演者", "ゲスト", "新台", "入替", "入れ替え", "導入", "新装", "増台")


def is_on_topic(text: str) -> bool:
    folded = fold(text)
    return any(word in folded for word in TOPIC_WORDS)
