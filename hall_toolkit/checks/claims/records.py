"""Writes what the caller's own tools returned as lines of `key: value`, to be read like any text."""

from collections.abc import Iterator

from hall_toolkit.core.halls import HallList

_ECHOES = ("query", "question", "error")  # they may hold the model's own words
_DEEPEST = 20


def records_of(value: object, halls: HallList, heading: str = "", depth: int = _DEEPEST) -> Iterator[str]:
    """A record's own fields also head the records inside it."""
    if isinstance(value, list | tuple) and depth:
        for item in value:
            yield from records_of(item, halls, heading, depth - 1)
    elif isinstance(value, dict) and depth:
        fields = {key: item for key, item in value.items() if key not in _ECHOES}
        names = {hall.slug: hall.name for hall in halls}
        plain = {key: item for key, item in fields.items() if not isinstance(item, dict | list | tuple)}
        line = "、".join(f"{names.get(key, key)}: {names.get(str(item), item)}" for key, item in plain.items())
        yield from [f"{heading}{line}"] if line else []
        for key in (key for key in fields if key not in plain):
            above = f"{heading}{line}"[-200:]
            yield from records_of(fields[key], halls, f"{above}、{names.get(key, key)}: ", depth - 1)
    elif isinstance(value, str | int | float):
        yield f"{heading}{value}"
