"""The halls that a toolkit covers, the names that they go by, and their special days."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import cache, cached_property

from hall_toolkit.core.dates import WEEKDAYS
from hall_toolkit.core.errors import ToolError, excerpt, invalid

_AREA = ("秋葉原", "アキバ", "秋葉")


def fold(text: str) -> str:
    """Drops what does not tell names apart: width, case, spaces and dots."""
    return re.sub(r"[\s.・]", "", unicodedata.normalize("NFKC", text).casefold())


@dataclass(frozen=True)
class Hall:
    slug: str
    name: str
    aliases: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    short_name: str = ""  # an ordinary word or a chain's name: this hall only beside an `area` word, or from a reporter
    area: tuple[str, ...] = ()
    reporters: tuple[str, ...] = ()
    draw_time: time = time(9)
    special_days: tuple[str, ...] = ()  # as written, for `special_day_test`

    def __hash__(self) -> int:
        return hash(self.slug)  # it keys every row of a sheet, and its other fields are slow to hash

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.slug, self.name, *self.aliases)

    @cached_property
    def short_names(self) -> tuple[str, ...]:
        """`short_name`, and each other spelling of it: what is left of an alias without its area word."""
        if not self.short_name:
            return ()
        area = "|".join(map(re.escape, sorted(self.area, key=len, reverse=True))) or "(?!)"
        stems = (re.fullmatch(rf"(?>{area})の?(..+)|(..+?)[ .・]?(?:{area})店?", alias) for alias in self.aliases)
        others = (stem[1] or stem[2] for stem in stems if stem)
        return (self.short_name, *dict.fromkeys(name for name in others if fold(self.short_name) not in fold(name)))

    def is_known_to(self, username: str) -> bool:
        """Whether a short name from this account means this hall."""
        return self.owns(username) or username.lower() in map(str.lower, self.reporters)

    def owns(self, username: str) -> bool:
        return username.lower() in (account.lower() for account in self.accounts)

    def is_named_in(self, text: str) -> bool:
        folded = fold(text)
        return any(fold(spelling) in folded for spelling in (self.name, *self.aliases, *self.short_names))


@dataclass(frozen=True)
class Mute:
    accounts: tuple[str, ...] = ()
    words: tuple[str, ...] = ()

    def hides(self, username: str, text: str) -> bool:
        folded = fold(text) if self.words else ""
        return username.lower() in map(str.lower, self.accounts) or any(fold(word) in folded for word in self.words)


@dataclass(frozen=True)
class HallList:
    halls: tuple[Hall, ...]
    mute: Mute = Mute()
    topic_words: tuple[str, ...] = ()  # more words whose posts are read for facts

    def __iter__(self) -> Iterator[Hall]:
        return iter(self.halls)

    @cached_property
    def _by_spelling(self) -> Mapping[str, Hall]:
        """A short name that two branches share means neither."""
        shared = Counter(fold(name) for hall in self for name in hall.short_names)
        short = {fold(name): hall for hall in self for name in hall.short_names if shared[fold(name)] == 1}
        return short | {fold(spelling): hall for hall in self for spelling in hall.spellings}

    def describe(self) -> str:
        return "、".join(f"{hall.slug}（{hall.name}）" for hall in self)

    def resolve(self, typed: object, field: str = "halls") -> tuple[Hall, ...]:
        """The halls that a name or a list of names means, in the order given and without repeats."""
        if isinstance(typed, str):
            typed = [typed] if self._find(typed) else re.split("[,、，]", typed, maxsplit=len(self.halls))
        if not isinstance(typed, list | tuple):
            raise invalid(field, f"店舗の配列で指定してください。指定できるのは {self.describe()} です。")
        return tuple(dict.fromkeys(self._require(name, field) for name in typed))

    def allowed_by(self, selections: Iterable[Sequence[str]]) -> "HallList | None":
        """The halls that every selection holds; None when nothing was selected."""
        chosen = [self.resolve(selection, "selected_halls") for selection in selections]
        if not chosen:
            return None
        return HallList(tuple(hall for hall in chosen[-1] if all(hall in each for each in chosen)))

    def within(self, asked: Sequence[str] | None, selections: Iterable[Sequence[str]]) -> tuple[Hall, ...]:
        """The halls that a call may search: those it asks for, or the selection when it asks for none."""
        halls, allowed = self.resolve(asked or ()), self.allowed_by(selections)
        if allowed is None:
            return halls
        if not allowed.halls:
            raise ToolError("hall_not_selected", "選択された店舗に共通するものがありません。選択を見直してください。")
        if outside := [hall.name for hall in halls if hall not in allowed]:
            raise ToolError(
                "hall_not_selected",
                f"halls: {'、'.join(outside)} は今回の対象に選ばれていません。"
                f"{allowed.describe()} から指定してください。",
            )
        return halls or allowed.halls

    def _find(self, name: object) -> Hall | None:
        if not isinstance(name, str) or len(name) > 200:
            return None
        return self._by_spelling.get(fold(name)) or self._by_spelling.get(fold(name).removesuffix("店"))

    def _require(self, name: object, field: str) -> Hall:
        if hall := self._find(name):
            return hall
        shown = excerpt(name)
        problem = "調査の対象外です" if fold(shown) in ("uno", "秋葉原uno") else "店舗の一覧にありません"
        raise invalid(field, f"「{shown}」は{problem}。指定できるのは {self.describe()} です。")


AKIHABARA = HallList(
    (
        Hall(
            "island",
            "アイランド秋葉原",
            ("秋葉原アイランド", "アイランド秋葉原店"),
            ("akiba_island",),
            "アイランド",
            _AREA,
            draw_time=time(9, 30),
        ),
        Hall(
            "espasu",
            "エスパス秋葉原",
            ("秋葉原エスパス", "エスパス日拓秋葉原", "エスパス日拓秋葉原駅前店"),
            short_name="エスパス",
            area=_AREA,
            draw_time=time(9, 15),
        ),
        Hall(
            "bigapple",
            "ビッグアップル秋葉原",
            ("ビッグアップル.秋葉原店", "ビックアップル秋葉原"),
            short_name="ビッグアップル",
            area=_AREA,
            draw_time=time(9, 45),
        ),
    )
)


_LEAP_YEAR = 2024


@cache
def special_day_test(written: str) -> Callable[[date], bool]:
    """Raises ValueError for words that name no day."""
    text = "".join(unicodedata.normalize("NFKC", written).split())
    if typed := re.fullmatch("([0-9])[のが](?:つく|付く)日", text):
        last_digit = int(typed[1])
        return lambda day: day.day % 10 == last_digit
    if typed := re.fullmatch("(?:毎月)?([0-9]{1,2})日", text):
        of_the_month = date(_LEAP_YEAR, 1, int(typed[1])).day
        return lambda day: day.day == of_the_month
    if text in ("ゾロ目", "ゾロ目の日", "ぞろ目"):
        return lambda day: day.day in (11, 22, day.month)
    if text == "月末":
        return lambda day: (day + timedelta(days=1)).day == 1
    if typed := re.fullmatch(f"第([1-5一二三四五])([{WEEKDAYS}])曜日?", text):
        week, weekday = unicodedata.numeric(typed[1]), WEEKDAYS.index(typed[2])
        return lambda day: day.weekday() == weekday and (day.day + 6) // 7 == week
    if typed := re.fullmatch("([0-9]{1,2})[/月]([0-9]{1,2})日?", text):
        yearly = date(_LEAP_YEAR, int(typed[1]), int(typed[2]))
        return lambda day: (day.month, day.day) == (yearly.month, yearly.day)
    raise ValueError(written)
