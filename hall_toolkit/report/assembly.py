"""Puts what was gathered into the report's document. No model has a hand in this."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import cast

from hall_toolkit.core.addresses import post_id_in, time_of
from hall_toolkit.core.dates import Period, jst_iso, now_jst, read_instant
from hall_toolkit.core.errors import StoreError, ToolError
from hall_toolkit.core.halls import Hall, fold
from hall_toolkit.core.report_document import GrokPart, Report, Section, no_count
from hall_toolkit.core.results import DEMO_NOTICE, dig, text_at
from hall_toolkit.core.shapes import DrawRow, Fact, GrokSource, Post
from hall_toolkit.core.tool_names import DRAWS, FACTS, GROK
from hall_toolkit.display.draw_labels import is_undrawn
from hall_toolkit.display.prose import checked_summary
from hall_toolkit.draws.dossier import Dossier
from hall_toolkit.draws.history import History
from hall_toolkit.draws.notes import NOT_STORED, not_yet_drawn
from hall_toolkit.draws.rows import rows_of, with_year_before
from hall_toolkit.facts.merging import merge
from hall_toolkit.facts.stored_facts import FactStore
from hall_toolkit.japanese import read
from hall_toolkit.japanese.mentions import halls_of
from hall_toolkit.report.brief import ReportBrief, ReportHours, is_ahead
from hall_toolkit.report.calls import Found, gathered_list, usage_of
from hall_toolkit.report.gaps import Gap, explain, gap_lines, with_remedy
from hall_toolkit.report.post_search import (
    NOTICES,
    OCCASIONS,
    POST_SEARCH,
    RESULTS,
    TOPICS,
    HallSearch,
    PostsFound,
    is_about_elsewhere,
)
from hall_toolkit.runtime.pipeline import Pipeline
from hall_toolkit.tools.investigate_hall_with_grok import CUT_OFF, FIXED_CAUTIONS, NO_SEARCH

_TREND_DAYS = 14
_COUNT, _FACTS = "抽選人数", "予定・結果の読み取り"
_SOURCE_IS_GONE = "出典が削除・編集されたか、ミュートの対象です。hall-toolkit draws --refresh で調べ直してください。"
_FACTS_ARE_TOO_OLD = "読めるのは直近7日の投稿だけで、この日の分には抜けがあります。投稿の原文を見てください。"
_NOT_XS_DOING = ("x_recent_search_out_of_range", "x_call_limit", "model_failed")
_GROKS_SENTENCE = re.compile(r"[^。\n]*(?:。(?:\s*\[\[\d+\]\]\(\S+?\))*\n?|\n|$)")
_CITATIONS = re.compile(r"(?:\s*\[\[\d+\]\]\(\S+?\))+|https?://[!-~]+")  # those that stand together
logger = logging.getLogger(__name__)


def assemble(brief: ReportBrief, found: Found, pipeline: Pipeline) -> Report:
    """Raises ToolError when every source failed."""
    return _Assembly(brief, found, pipeline).report()


class _Assembly:
    def __init__(self, brief: ReportBrief, found: Found, pipeline: Pipeline) -> None:
        self._brief, self._found, self._pipeline = brief, found, pipeline
        self._day, self._hours = date.fromisoformat(brief["date"]), ReportHours.of(brief["date"])
        self._halls = pipeline.halls.resolve(brief["halls"])
        self._is_preview = GROK not in found and is_ahead(brief["date"])
        self._search = cast(PostsFound, dig(found.get(POST_SEARCH), "data") or self._no_search())
        self._uncited = {*self._search["stale"], *self._search["hidden"]}
        self._gaps: list[Gap] = []  # which make the report incomplete
        self._notes: list[Gap] = []

    def report(self) -> Report:
        history = self._history()
        stored = {row["hall"]: row for row in history if row["date"] == self._brief["date"]}
        draws = [self._count(hall, stored.get(hall.slug)) for hall in self._halls]
        facts = self._facts()
        by_hall, unplaced, cited = self._sorted(draws, facts)
        sections = [self._section(hall, by_hall[hall.slug], facts) for hall in self._halls]
        if self._search["unopened"]:
            self._gaps.append(Gap("出典の投稿の確認", self._search["unopened"]))
        self._notes += [Gap("X 検索", each) for each in self._search["cautions"] if each != DEMO_NOTICE]
        grok = None if self._is_preview else self._grok()
        if not (grok or facts or any(each["was_searched"] for each in sections) or any(map(self._tells, draws))):
            self._fail_if_a_call_did()
        return Report(
            date=self._brief["date"],
            question=self._brief["question"],
            starts_at=self._hours.start.isoformat(),
            ends_at=self._hours.end.isoformat(),
            made_at=jst_iso(now_jst()) or "",
            is_demo=self._pipeline.settings.demo,
            halls=sections,
            other_posts=unplaced,
            grok=grok,
            gaps=gap_lines([*self._gaps, *self._notes]),
            **usage_of(self._found.values()).fields(),
            draws=draws,
            trend=self._trend(history, draws),
            complete=not self._gaps,
            facts=facts,
            cited_posts=cited,
            is_preview=self._is_preview,
            x_was_down=self._x_was_down(),
        )

    def _why_not(self, tool: str) -> str:
        return explain(dig(self._found.get(tool), "error"))

    def _no_search(self) -> PostsFound:
        def failed(hall: Hall) -> HallSearch:
            labels = [] if self._is_preview else [*[NOTICES] * bool(hall.accounts), TOPICS, OCCASIONS]
            return HallSearch(post_ids=[], coverage=[], extent="failed", missing=dict.fromkeys(labels, why))

        why = self._why_not(POST_SEARCH)
        halls = {hall.slug: failed(hall) for hall in self._halls}
        unopened = why if self._is_preview and POST_SEARCH in self._found else None
        return PostsFound(posts=[], halls=halls, stale=[], hidden=[], unopened=unopened, has_failed=False, cautions=[])

    def _history(self) -> list[DrawRow]:
        """Weighed without the posts that may not be cited. It is free, so a store that is down costs only the chart."""
        period = Period(min(self._day, now_jst().date()) - timedelta(days=_TREND_DAYS - 1), self._day)
        history = History(database := self._pipeline.database, self._pipeline.settings.x_base_url)
        try:
            kept = database.session(lambda: history.read(self._halls, with_year_before(period)))
        except StoreError:
            logger.warning("The draw history could not be read, so the report's chart has one day.")
            return []
        left = {key: row.forgetting(self._uncited) if isinstance(row, Dossier) else row for key, row in kept.items()}
        return rows_of({key: row for key, row in left.items() if row}, self._halls, period, {}, NOT_STORED)

    def _trend(self, history: list[DrawRow], draws: list[DrawRow]) -> list[DrawRow]:
        """A preview's ends today."""
        if self._is_preview and history:
            return history[: _TREND_DAYS * len(self._halls)]
        return [*(row for row in history if row["date"] != self._brief["date"]), *draws]

    def _count(self, hall: Hall, stored: DrawRow | None) -> DrawRow:
        """A draw that is still to come is no gap."""
        given = next((row for row in gathered_list(self._found, DRAWS, "days") if row["hall"] == hall.slug), None)
        is_to_come = datetime.combine(self._day, hall.draw_time, self._hours.end.tzinfo) > now_jst()
        blank = no_count(self._brief["date"], hall.slug, hall.name, "")
        if stored:
            blank["day_type"], blank["usual"] = stored["day_type"], stored["usual"]
        row: DrawRow = given or blank | {"note": not_yet_drawn(hall) if is_to_come else self._why_not(DRAWS)}
        was_stripped = row["status"] in ("agreed", "single") and not row["sources"]  # a job keeps no forgotten post
        if was_stripped or self._cites_what_it_may_not(row):
            row = stored if stored and stored["sources"] else blank | {"note": _SOURCE_IS_GONE}
        stop = text_at(self._found.get(DRAWS), "stop", "message")
        if row["status"] == "not_searched" and not is_undrawn(row):
            self._gaps.append(Gap(_COUNT, with_remedy(row["note"] or stop), hall.name))
        elif stop and not row["final"] and row["status"] != "not_searched":
            self._gaps.append(Gap("抽選人数の更新", with_remedy(stop), hall.name))
        return row

    def _cites_what_it_may_not(self, item: DrawRow | Fact) -> bool:
        return any(post_id_in(source["url"]) in self._uncited for source in item["sources"])

    def _tells(self, row: DrawRow) -> bool:
        return row["status"] != "not_searched" or bool(row["sources"]) or (self._is_preview and bool(row["usual"]))

    def _facts(self) -> list[Fact]:
        data = dig(self._found.get(FACTS), "data")
        stop = text_at(self._found.get(FACTS), "stop", "message")
        if stop or not data:
            why = with_remedy(stop) if stop else self._why_not(FACTS)
            done = {each["hall"] for each in gathered_list(self._found, FACTS, "searched") if each["complete"]}
            halls = [hall for hall in self._halls if hall.slug not in done] or self._halls
            self._gaps += [Gap(_FACTS, why, hall.name) for hall in halls]
        elif any((row["from"] or "") > self._hours.start.isoformat() for row in data["searched"]):
            self._notes.append(Gap(_FACTS, _FACTS_ARE_TOO_OLD))
        facts: list[Fact] = gathered_list(self._found, FACTS, "facts")
        if any(map(self._cites_what_it_may_not, facts)):
            with suppress(StoreError):
                return self._pipeline.database.session(self._merged_again)
        return [fact for fact in facts if not self._cites_what_it_may_not(fact)]

    def _merged_again(self) -> list[Fact]:
        """A post that goes may be the one that made a fact official, or called it off."""
        store, day = FactStore(self._pipeline.database, self._pipeline.settings.x_base_url), self._brief["date"]
        said = {hall: store.read(hall, Period(self._day, self._day)) for hall in self._halls}
        merged = (merge(hall, [each for each in said[hall] if each.post_id not in self._uncited]) for hall in said)
        return [fact for facts in merged for fact in facts if (fact["until"] or fact["date"]) >= day]

    def _sorted(self, draws: list[DrawRow], facts: list[Fact]) -> tuple[dict[str, list[Post]], list[Post], list[Post]]:
        """Each hall's posts, oldest first; those whose hall is unclear; and those that are only cited."""
        posts = {post["id"]: post for post in (*self._unopened_sources(draws), *self._search["posts"])}
        counted = {row["hall"]: {post_id_in(source["url"]) for source in row["sources"]} for row in draws}
        searched = {hall: set(self._search["halls"][hall.slug]["post_ids"]) for hall in self._halls}
        by_hall: dict[str, list[Post]] = {hall.slug: [] for hall in self._halls}
        sources = [
            *(source for fact in facts for source in fact["sources"]),
            *gathered_list(self._found, GROK, "sources"),
        ]
        unplaced, cited, cited_ids = [], [], {post_id_in(source["url"]) for source in sources}
        timed = [(time_of(post), post) for post in posts.values()]
        for at, post in sorted(((at, post) for at, post in timed if at), key=lambda each: each[0]):
            post = post | {"created_at": jst_iso(at) or ""}
            finders = [hall for hall in self._halls if post["id"] in searched[hall]]
            about = self._halls_meant(post, finders) if self._is_in_hours(post, at) else None
            halls = [hall for hall in self._halls if hall in (about or ()) or post["id"] in counted[hall.slug]]
            for hall in halls:
                by_hall[hall.slug].append(post | {"official": hall.owns(post["username"])})
            if not halls and finders and about == ():
                unplaced.append(post)
            elif not halls and post["id"] in cited_ids:
                cited.append(post | {"official": any(hall.owns(post["username"]) for hall in self._halls)})
        return by_hall, unplaced, cited

    def _unopened_sources(self, draws: Sequence[DrawRow]) -> Iterator[Post]:
        """Where X could not be asked for a source's author, its words are still worth showing."""
        for source in (source for row in draws for source in row["sources"] if "text" in source):
            url, at, text = source["url"], source["posted_at_jst"], source["text"]
            yield Post(id=post_id_in(url) or "", created_at=at, text=text, username="", display_name="", url=url)

    def _is_in_hours(self, post: Post, at: datetime) -> bool:
        start = self._hours.notices_start if post.get("official") else self._hours.start
        is_a_result = any(word in fold(post["text"]) for word in RESULTS)
        return start <= at < (self._hours.results_end if is_a_result else self._hours.end)

    def _halls_meant(self, post: Post, finders: Sequence[Hall]) -> tuple[Hall, ...] | None:
        """None for a post about somewhere else, and empty for one that cannot be placed."""
        if is_about_elsewhere(post, self._pipeline.halls):
            return None
        # X also matches what the text does not show, such as a quoted post.
        by_search = tuple(finders) if len(finders) == 1 and not finders[0].is_named_in(post["text"]) else ()
        return halls_of(post["text"], self._pipeline.halls, post["username"]) or by_search

    def _section(self, hall: Hall, posts: list[Post], facts: Sequence[Fact]) -> Section:
        search = self._search["halls"][hall.slug]
        missing = [*(gap.what for gap in self._gaps if gap.hall_name == hall.name), *search["missing"]]
        self._gaps += [Gap(f"{label}の X 検索", why, hall.name) for label, why in search["missing"].items()]
        with_facts = {post_id_in(source["url"]) for fact in facts for source in fact["sources"]}
        own = [post for post in posts if post["official"]]
        own.sort(key=lambda post: 0 if post["id"] in with_facts else self._distance(post))
        return Section(
            slug=hall.slug,
            name=hall.name,
            was_searched=bool(search["coverage"]),
            summary=None,
            posts=[*own, *(post for post in posts if not post["official"])],
            extent=search["extent"],
            coverage=search["coverage"],
            missing=missing,
            images=[],
            claims=[],
            review=None,
            has_account=bool(hall.accounts),
        )

    def _distance(self, post: Post) -> int:
        """0 if it speaks of the report's day, 1 if of no day, and 2 if only of others."""
        posted_on = date.fromisoformat(post["created_at"][:10])
        named = read(post["text"], self._pipeline.halls, posted_on, post["username"]).named_days
        periods = [period for each in named if (period := each.period(is_ahead=True))]
        return 0 if any(first <= self._day <= last for first, last in periods) else 2 if periods else 1

    def _grok(self) -> GrokPart | None:
        data = dig(self._found.get(GROK), "data")
        if not data or NO_SEARCH in data["cautions"]:
            unsearched = "Grok が X を検索せずに答えたため、使っていません。時間をおいて、もう一度実行してください。"
            self._gaps.append(Gap("Grok", unsearched if data else self._why_not(GROK)))
            return None
        given: list[GrokSource] = data.get("sources") or [{"url": url} for url in data["citations"]]
        barred = self._uncited | {post_id_in(each["url"]) or "" for each in given if self._is_muted(each["url"])}
        sources = [each.copy() for each in given if post_id_in(each["url"]) not in barred]
        sentences = _GROKS_SENTENCE.findall(data["summary"])
        kept = [_without(barred, each) for each in sentences if not self._pipeline.halls.mute.hides("", each)]
        notes = [each for each in data["cautions"] if each not in (DEMO_NOTICE, CUT_OFF, *FIXED_CAUTIONS)]
        if left_out := len(given) - len(sources):
            notes.append(f"根拠のうち{left_out}件は、削除・編集済みかミュートの対象のため、除きました。")
        start = self._hours.start
        early = [s for s in sources if s.get("in_period") and (read_instant(s["posted_at_jst"]) or start) < start]
        for source in early:  # the tool judges by whole days
            source["in_period"] = False
        notes += [f"根拠のうち{len(early)}件は、前日の17時より前の投稿です。"] if early else []
        self._notes += [Gap("Grok", note) for note in notes]
        self._gaps += [Gap("Grok", f"{CUT_OFF}もう一度実行してください。")] * (CUT_OFF in data["cautions"])
        summary = checked_summary({"summary": "".join(kept), "citations": [source["url"] for source in sources]})
        return GrokPart(summary=summary, sources=sources)

    def _is_muted(self, url: str) -> bool:
        """By the account in its address, for a post that was not opened."""
        return bool(post_id_in(url)) and self._pipeline.halls.mute.hides(url.split("/")[3], "")

    def _x_was_down(self) -> bool:
        calls = [outcome for tool, outcome in self._found.items() if tool != GROK]
        facts = self._found.get(FACTS)
        has_failed = (
            self._search["has_failed"]
            or any(each["has_asked"] and each["error"] and each["error"]["code"] not in _NOT_XS_DOING for each in calls)
            or dig(self._found.get(POST_SEARCH), "error", "code") == "daily_budget_exceeded"
            or (facts and facts["has_asked"] and facts["data"] and self._is_preview and facts["stop"])
        )
        return bool(has_failed) and not any(each["searches_answered"] for each in calls)

    def _fail_if_a_call_did(self) -> None:
        order = (DRAWS, POST_SEARCH, FACTS, GROK)
        if failures := [error for tool in order if (error := dig(self._found.get(tool), "error"))]:
            causes = " ".join(dict.fromkeys(map(explain, failures)))
            raise ToolError(
                failures[0]["code"],
                f"材料が1件も集まらなかったため、レポートを作れません。{causes}",
                retryable=any(each["retryable"] for each in failures),
            )


def _without(post_ids: set[str], sentence: str) -> str:
    """Grok's sentence less its links to those posts; nothing, if any part of it rests on them alone."""
    cited = [set(re.findall(r"/status/(\d+)", together)) for together in _CITATIONS.findall(sentence)]
    if any(ids and ids <= post_ids for ids in cited):
        return ""
    return re.sub(r"\[\[\d+\]\]\((\S+?)\)", lambda link: link[0] * (post_id_in(link[1]) not in post_ids), sentence)
