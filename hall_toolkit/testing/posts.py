"""Invented posts by invented accounts. A hall and a date always give the same posts."""

import random
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache

JST = timezone(timedelta(hours=9))
HALLS = {"island": "アイランド秋葉原", "espasu": "エスパス秋葉原", "bigapple": "ビッグアップル秋葉原"}
_DAYS = 30
_VISITORS = (
    ("demo_asaichi", "朝イチ記録（架空）"),
    ("demo_narabi", "並び観測（架空）"),
    ("demo_yorimichi", "寄り道スロ（架空）"),
    ("demo_shindai", "新台メモ（架空）"),
    ("demo_shumatsu", "週末だけ打つ（架空）"),
)
_MACHINES = ("スマスロ架空戦記", "パチスロ見本侍", "ダミーファイター2", "スマスロ試作姫")
_REMARKS = (
    "通路が広くて、休憩スペースも静かな雰囲気だった。",
    "店員さんの案内が早い。評判どおり接客がていねい。",
    "夕方から混んできて、空き台は少なめ。にぎやかな雰囲気。",
    "今日は高設定が多いと聞いたけど、あくまで評判。自分は確かめていない。",
)


@dataclass(frozen=True)
class SimulatedPost:
    text: str
    username: str = "demo_user"
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC) - timedelta(minutes=5))
    display_name: str = "架空のアカウント"
    image_alt: str | None = None  # gives the post an image with this description
    link: str | None = None
    is_repost: bool = False

    @property
    def id(self) -> str:
        milliseconds = int(self.created_at.timestamp() * 1000) - 1288834974657
        return str(milliseconds << 22 | zlib.crc32(ascii((self.username, self.text)).encode()) >> 10)

    @property
    def url(self) -> str:
        return f"https://x.com/{self.username}/status/{self.id}"


def official_account(slug: str) -> str:
    name = f"demo_{slug}"
    return name if re.fullmatch(r"\w{1,15}", name) else f"demo_{zlib.crc32(slug.encode()):x}"


def invent_posts(halls: Mapping[str, str], now: datetime) -> list[SimulatedPost]:
    days = [now.astimezone(JST).date() - timedelta(days=back) for back in range(_DAYS)]
    posts = (post for slug, name in halls.items() for day in days for post in _day_of(slug, name, day))
    return [post for post in posts if post.created_at <= now]


@lru_cache(maxsize=1024)
def _day_of(slug: str, name: str, day: date) -> tuple[SimulatedPost, ...]:
    dice = random.Random(f"{slug}/{day}")
    official = (official_account(slug), f"{name} 公式（架空）")
    first, second, third, fourth, fifth = dice.sample(_VISITORS, 5)
    drawn, machine, tomorrow = dice.randrange(80, 520), dice.choice(_MACHINES), day + timedelta(days=1)
    today = f"{day.month}/{day.day}"

    def at(hour: int, author: tuple[str, str], text: str, minute: int = 0, **extras: str) -> SimulatedPost:
        moment = datetime.combine(day, time(hour, minute + dice.randrange(12)), JST)
        return SimulatedPost(text, author[0], moment, author[1], extras.get("image_alt"), extras.get("link"))

    draw = at(9, second, f"{today} {name}の抽選は{drawn}人。一般入場の列は{dice.randrange(10, 60)}人ほど。", 35)
    notice = f"明日{tomorrow.month}/{tomorrow.day}は10時開店です。入場抽選は9時20分に締め切ります。"
    posts = [
        at(8, first, f"{name}、朝の並びは{drawn * 2 // 3 // 10 * 10}人くらい。まだ増えそう。", 30),
        draw,
        SimulatedPost(
            f"RT @{draw.username}: {draw.text}",
            third[0],
            draw.created_at + timedelta(minutes=9),
            third[1],
            is_repost=True,
        ),
        at(dice.choice((12, 13, 15, 16)), third, f"{name}に寄った。{dice.choice(_REMARKS)}"),
        at(
            dice.choice((19, 20, 21)),
            official,
            notice,
            image_alt=f"{tomorrow.month}/{tomorrow.day} 10時開店・抽選 9:20",
        ),
    ]
    if dice.random() < 0.6:
        text = f"{name}に新台「{machine}」が{dice.randrange(3, 20)}台入っていた。"
        posts.append(at(dice.choice((10, 11, 14)), fourth, text, link=f"https://example.com/demo/{slug}/{day}"))
    if dice.random() < 0.4:
        posts.append(
            at(dice.choice((18, 22)), fifth, f"{name}、明日は取材と来店があるらしい。公式の告知はまだ見ていない。")
        )
    return tuple(posts)
