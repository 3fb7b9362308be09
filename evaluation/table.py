"""Adds up the outcomes, by kind of question and in all."""

from collections.abc import Sequence

from evaluation.run import Outcome

Totals = dict[str, float]
ALL = "all"
_HEADER = (
    "| Questions | Right | Facts right | Facts wrong (marked) | Honest “not found” | Unsupported claims | Calls "
    "| X and Grok | Gemini |\n|---|" + "---:|" * 8
)


def totals(outcomes: Sequence[Outcome]) -> dict[str, Totals]:
    kinds = {each.kind: [other for other in outcomes if other.kind == each.kind] for each in outcomes}
    return {kind: _added(group) for kind, group in {**kinds, ALL: outcomes}.items()}


def _added(outcomes: Sequence[Outcome]) -> Totals:
    scores = [each.score for each in outcomes]
    return {
        "questions": len(outcomes),
        "right": sum(each.is_right for each in scores),
        "facts": sum(each.facts for each in scores),
        "facts_right": sum(each.facts_right for each in scores),
        "facts_wrong": sum(len(each.wrong) for each in scores),
        "facts_wrong_marked": sum(each.wrong_marked for each in scores),
        "not_found_due": sum(each.not_found_due for each in scores),
        "not_found_said": sum(each.not_found_said for each in scores),
        "unsupported_claims": sum(len(each.unsupported) for each in outcomes),
        "calls": sum(each.calls for each in outcomes),
        "tool_usd": round(sum(each.tool_usd for each in outcomes), 6),
        "model_usd": round(sum(each.model_usd for each in outcomes), 6),
    }


def markdown(by_kind: dict[str, Totals]) -> str:
    return "\n".join([_HEADER, *(_row(f"**{kind}**" if kind == ALL else kind, each) for kind, each in by_kind.items())])


def _row(kind: str, total: Totals) -> str:
    def share(part: str, whole: str) -> str:
        return f"{total[part]}/{total[whole]}" if total[whole] else ""

    cells = (
        kind,
        share("right", "questions"),
        share("facts_right", "facts"),
        f"{total['facts_wrong']} ({total['facts_wrong_marked']})" if total["facts_wrong"] else "0",
        share("not_found_said", "not_found_due"),
        total["unsupported_claims"],
        total["calls"],
        f"${total['tool_usd']:.2f}",
        f"${total['model_usd']:.2f}" if total["model_usd"] else "",
    )
    return f"| {' | '.join(map(str, cells))} |"
