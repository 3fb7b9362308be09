"""`check`: the rules and the review, for an article that a person wrote or edited."""

import re
import sys
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hall_toolkit.cli.options import AsJson, Demo, in_flags, pipeline_for
from hall_toolkit.cli.output import deliver, warn
from hall_toolkit.cli.progress import doubt_lines
from hall_toolkit.core.addresses import post_id_in, post_url
from hall_toolkit.core.arguments import Arguments, post_ids
from hall_toolkit.core.dates import Period, now_jst, read_instant
from hall_toolkit.core.errors import SettingsError, ToolError
from hall_toolkit.core.prices import add_usd
from hall_toolkit.core.results import Json, to_json
from hall_toolkit.core.shapes import CheckedAnswer
from hall_toolkit.core.tool_names import LOOKUP
from hall_toolkit.display.claim_labels import meaning, review_tally, tally
from hall_toolkit.display.report_wording import is_fixed_line
from hall_toolkit.draws.rows import stored_rows
from hall_toolkit.facts.merging import merge
from hall_toolkit.facts.stored_facts import FactStore
from hall_toolkit.japanese.plain import MARKS
from hall_toolkit.runtime import loop
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.services.photos import PhotoReader
from hall_toolkit.services.reading_model import ReadingModel
from hall_toolkit.services.x.replies import WITHHELD

if TYPE_CHECKING:
    from hall_toolkit.checks.article import Article

_MOST_POSTS = 100  # what X opens in one request
_MOST_PICTURED = 12  # posts whose photos are read: a draft rests on up to four a hall
_BYTES_A_CHARACTER = 4


def check(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="記事のファイル（Markdown、HTML、テキスト）。- は標準入力。")
    ],
    as_json: AsJson = False,
    demo: Demo = False,
) -> None:
    """書いた記事を、リンク先の投稿と、保存済みの人数・予定に照らす。ファイルは書き換えない。

    印を付けた本文は標準出力に、理由と行番号は標準エラーに出る。
    印があるか、リンク先の投稿が削除・編集されていれば、終了コードは 3。

    \b
    例:
      hall-toolkit check article.md
      hall-toolkit check article.md > 印つき.md
    """
    from hall_toolkit.checks.article import Article  # the reader's patterns would slow the help

    article = Article(_read(file), is_fixed_line)
    if len(article.posts) > _MOST_POSTS:
        count = len(article.posts)
        raise SettingsError(f"{file}: リンク先の投稿は{_MOST_POSTS}件までです（{count}件）。分けてください。")
    pipeline = pipeline_for(demo, needs_extended=True)
    try:
        opened = _open(pipeline, list(article.posts))
        posted = [moment.date() for post in opened["posts"] if (moment := read_instant(post["created_at"]))]
        today, days = article.days(pipeline.halls, max(posted, default=now_jst().date()))
        stored = _stored(pipeline, days)
    except ToolError as error:
        raise ToolError(error.code, f"記事を照合できませんでした。{error.message}") from None
    checked = _checked(pipeline, article.prose, today, stored, opened)
    outcome = {
        "text": article.marked_as(checked.text),
        "claims": [claim | {"line": n} for claim, n in zip(checked.claims, article.lines_of(checked), strict=True)],
        "review": checked.review,
        "gone": opened["missing"],
        "edited": [post["id"] for post in opened["posts"] if "superseded_by" in post],
        "cost_usd": opened["cost_usd"],
        "model_cost_usd": checked.model_cost_usd,
    }
    deliver(to_json(outcome) if as_json else outcome["text"])
    doubts = _doubts(article, outcome, opened)
    warn("\n".join([*doubts, *_summary(checked, opened)]))
    if doubts:
        raise typer.Exit(3)


def _read(file: str) -> str:
    from charset_normalizer import from_bytes

    from hall_toolkit.checks.checker import MAX_CHARACTERS

    most = (MAX_CHARACTERS + 1) * _BYTES_A_CHARACTER
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).expanduser().open("rb") as stream:
            raw = stream.read(most + 1)
    except OSError as error:
        raise SettingsError(f"{file}: 読めません（{error.strerror}）。") from None
    too_long = SettingsError(f"{file}: 照合できるのは{MAX_CHARACTERS:,}文字までです。分けてください。")
    if len(raw) > most:
        raise too_long
    decoded = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp932"], threshold=1.0).best()
    text = "" if decoded is None else re.sub("\r\n?", "\n", str(decoded))
    if decoded is None or "\0" in text:
        raise SettingsError(f"{file}: 文字として読めません。UTF-8 のテキストとして保存し直してください。")
    if not text.strip():
        raise SettingsError(f"{file}: 中身が空です。")
    if len(text) > MAX_CHARACTERS:
        raise too_long
    return text


class _LinkedPosts(Arguments):
    posts: Annotated[list[str], post_ids(_MOST_POSTS)]


def _open(pipeline: Pipeline, ids: list[str]) -> Json:
    """The lookup tool, with room for a whole article's posts in its one call."""
    if not ids:
        return {"source": "x_api", "posts": [], "missing": [], "cost_usd": 0.0}
    opened = pipeline.call(replace(pipeline.tools[LOOKUP], schema=_LinkedPosts), {"posts": ids}).checked_data()
    if WITHHELD in opened["cautions"]:  # a post that X held back is not known to be gone
        raise ToolError("posts_withheld", WITHHELD)
    return opened


def _stored(pipeline: Pipeline, days: Collection[date]) -> list[Json]:
    """The counts and facts of those days, as their tools give them. They cost nothing."""
    database, base_url, halls = pipeline.database, pipeline.settings.x_base_url, pipeline.halls.halls
    store, period, named = FactStore(database, base_url), Period(min(days), max(days)), set(map(str, days))
    rows = stored_rows(database, base_url, halls, period)
    facts = database.session(lambda: [fact for hall in halls for fact in merge(hall, store.read(hall, period))])
    rows = [row for row in rows if row["date"] in named and (row["status"] != "not_searched" or row["usual"])]
    facts = [it for it in facts if any(it["date"] <= day <= (it["until"] or it["date"]) for day in named)]
    return [{"source": "x_draw_counts", "days": rows}, {"source": "x_hall_facts", "facts": facts}]


def _checked(pipeline: Pipeline, prose: str, today: date, stored: list[Json], opened: Json) -> CheckedAnswer:
    from hall_toolkit.checks.checker import Checker
    from hall_toolkit.checks.review import Reviewer

    checker_of = partial(Checker, halls=pipeline.halls, today=today, checks_links=False)
    model, checker = ReadingModel(pipeline), checker_of([*stored, opened])
    if pipeline.settings.review is False or loop.run(model.why_missing()):
        cause = "HALL_REVIEW=off の" if pipeline.settings.review is False else "Gemini のキー（GOOGLE_API_KEY）がない"
        warn(f"{cause}ため、規則だけで照合します。人名、機種名、日付、中止などの誤りは見つかりません。")
        return checker.check(prose)
    pictured = {post_id_in(url) for each in checker.passages(prose) if "画像" in each.text for url in each.urls}
    posts = [post for post in opened["posts"] if post["id"] in pictured and post.get("media")][:_MOST_PICTURED]
    read = [loop.run(PhotoReader(pipeline).read([post])) for post in posts]
    checker = checker_of([*stored, opened, *({"source": "x_post_images", "images": each["images"]} for each in read)])
    whole = Reviewer(checker, model, pipeline.keys.masker).review([checker.check(prose)]).whole
    return replace(whole, model_cost_usd=add_usd(whole.model_cost_usd, sum(each["model_cost_usd"] for each in read)))


def _doubts(article: "Article", outcome: Json, opened: Json) -> list[str]:
    """In the article's order."""
    marked = {number for number, line in enumerate(outcome["text"].split("\n"), 1) if MARKS.search(line)}
    claims = [
        claim
        for claim in outcome["claims"]
        if claim["verdict"] == "unsupported" or (claim["verdict"] == "secondhand" and claim["line"] in marked)
    ]
    found = [(claim["line"], line) for claim in claims for line in doubt_lines(claim, f"{claim['line']}行目: ")]
    had = {number for number, line in enumerate(article.text.split("\n"), 1) if MARKS.search(line)}
    notes = [(line, "もとからある印が残っています。確かめてから消してください。") for line in had - {*dict(found)}]
    for post_id in outcome["gone"]:
        notes.append((article.posts[post_id], f"この投稿は削除されたか、非公開です: {post_url(post_id, '')}"))
    for post in opened["posts"]:
        if latest := post.get("superseded_by"):
            notes.append((article.posts[post["id"]], f"この投稿は編集されています: {post['url']} 最新の版: {latest}"))
    found += [(line, f"  {line}行目: {note}") for line, note in notes]
    return [said for _, said in sorted(found, key=lambda each: each[0])]


def _summary(checked: CheckedAnswer, opened: Json) -> list[str]:
    failure = checked.review_error and f"文の点検はできませんでした。{in_flags(checked.review_error)}"
    cost = f"投稿 {len(opened['posts'])}件、${opened['cost_usd']:.3f}。Gemini: ${checked.model_cost_usd:.3f}（概算）"
    lines = [tally(checked.claims), review_tally(checked.review), failure, meaning(checked.review), cost]
    return list(filter(None, lines))
