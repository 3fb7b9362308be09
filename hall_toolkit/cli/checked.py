"""What the checks found in an answer, for the terminal."""

from collections.abc import Sequence

from hall_toolkit.core.errors import excerpt
from hall_toolkit.core.plain_text import one_line
from hall_toolkit.core.shapes import Claim


def check_lines(claims: Sequence[Claim], sources: Sequence[str], removed_links: Sequence[str]) -> list[str]:
    return [*_claim_lines(claims), *_link_lines(sources, len(removed_links))]


def _claim_lines(claims: Sequence[Claim]) -> list[str]:
    from hall_toolkit.display.claims import MEANING, VERDICTS, doubtful, tally

    if not claims:
        return []
    lines = [tally(claims)]
    for claim in doubtful(claims):
        lines.append(f"  {VERDICTS[claim['verdict']]}「{excerpt(claim['text'])}」: {one_line(claim['reason'])}")
        lines += [f"    読む投稿: {claim['source']}"] if claim["source"] else []
    matched: dict[str | None, list[str]] = {}
    for claim in claims:
        if claim["verdict"] == "matched":
            matched.setdefault(claim["source"], []).append(f"「{excerpt(claim['text'])}」")
    for source, phrases in matched.items():
        lines.append(f"  {VERDICTS['matched']}{''.join(dict.fromkeys(phrases))} {source or ''}".rstrip())
    return [*lines, f"  {MEANING}"]


def _link_lines(sources: Sequence[str], removed: int) -> list[str]:
    if not (sources or removed):
        return []
    heading = f"リンク: 検索結果にあった URL {len(sources)}件（内容の保証ではありません）"
    return [heading + (f"、出どころが不明なため削除 {removed}件" if removed else ""), *(f"  {url}" for url in sources)]
