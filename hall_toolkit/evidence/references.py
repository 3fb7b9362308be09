"""Leaves no link definition (`[name]: target`) in a text, so that each link can be judged where it stands."""

import re

from markdown_it.common.utils import normalizeReference

from hall_toolkit.evidence.bare_links import names_an_address
from hall_toolkit.evidence.escapes import without_controls
from hall_toolkit.evidence.viewer import parse

LABEL = r"(?:[^\[\]]|\[[^\[\]]{0,500}+\]){0,500}+"
_REFERENCE = re.compile(rf"\[(?P<label>{LABEL})\](?:\[(?P<name>[^\[\]]{{0,999}}+)\]|(?!\())")


def inline_references(text: str) -> str:
    """Rewrites `[text][name]` as `[text](url)`. A definition that names no address, or is unused, becomes text."""
    if "]:" not in text:
        return text
    tokens, definitions = parse(text)
    defined_at = {number: each["label"] for each in definitions for number in range(*each["map"])}
    targets = {each["label"]: each["href"] for each in reversed(definitions)}
    targets = {name: target for name, target in targets.items() if names_an_address(target)}
    # Code would define links too, if a later reader lost its fence.
    code = {number for each in tokens if each.type in ("fence", "code_block") for number in range(*each.map or (0,))}
    used = set()

    def inline(match: re.Match[str]) -> str:
        name = normalizeReference(match["name"] or match["label"])
        if name not in targets:
            return match[0]
        used.add(name)
        target = without_controls(re.sub(r"[<>\n]", "", targets[name]))
        return f"[{match['label']}](<{target}>)"

    lines = [
        line.replace("]:", "]\\:") if number in defined_at or number in code else _REFERENCE.sub(inline, line)
        for number, line in enumerate(text.split("\n"))
    ]
    text = "\n".join(line for number, line in enumerate(lines) if defined_at.get(number) not in used)
    return text.rstrip() if used else text
