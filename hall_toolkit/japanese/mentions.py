"""The one answer to "which hall is this text, or this part of it, about?"."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from hall_toolkit.core.halls import Hall, HallList, fold
from hall_toolkit.japanese.folding import fold_width
from hall_toolkit.japanese.machines import is_a_hall_word
from hall_toolkit.japanese.rules import DRAW, LEAD_INS, ON_SECOND_THOUGHT, USUAL

DISTRICTS = """
秋葉原 アキバ 新宿 西武新宿 歌舞伎町 歌舞伎 渋谷 池袋 上野 御徒町 神田 新橋 有楽町 赤坂 赤坂見附 六本木 高田馬場
新大久保 大久保 新小岩 小岩 錦糸町 亀戸 亀有 北千住 綾瀬 日暮里 巣鴨 赤羽 蒲田 大森 大井町 五反田 品川 目黒 恵比寿
中野 高円寺 荻窪 吉祥寺 立川 八王子 町田 調布 府中 練馬 板橋 葛西 浅草 水道橋 飯田橋 御茶ノ水 神保町 門前仲町
川崎 横浜 溝の口 溝ノ口 武蔵小杉 戸塚 藤沢 厚木 相模原 海老名 大宮 浦和 川口 川越 所沢 越谷 草加 千葉 船橋 松戸
市川 津田沼 稲毛 幕張 埼玉 神奈川 茨城 群馬 栃木 静岡 名古屋 大阪 難波 なんば 梅田 京都 神戸 加古川 岡山 広島 博多
福岡 長崎 佐世保 鹿児島 仙台 札幌 新潟
""".split()  # noqa: SIM905

CHAINS = """
マルハン ダイナム ガイア 楽園 キコーナ エスパス ビッグアップル ビックアップル ガーデン メガフェイス メッセ ピーアーク
ゴードン ジャラン オリパサ オリエンタルパサージュ グランパ プレサス アビバ コンコルド キクヤ ベルシティ ヒロキ
やすだ ともえ 金時 エクスアリーナ ビックマーチ ビッグディッパー dステ dステーション d'station uno pia bbステーション
""".split()  # noqa: SIM905


_REACH = 24  # characters on either side of a name that can change its meaning
_WORD = "[一-龥々ァ-ヺー]"
_TO_BRANCH = r"(?:日拓|タワー|本館|新館)?[ .・の(]{0,2}"
_TO_CHAIN = r"(?:駅前|駅)?店?(?:の|にある|なら|は|だと|で)?[ .・、]?#?\Z"
_SHOP = rf"{_WORD}{{1,8}}(?<![来開閉入退当本同全各他良お])(?:店(?![員長内舗頭外])|町|駅前|[東西南北]口)"
PASSED_OVER = (
    "じゃな|ではな|に(?:すれば|しとけば|しておけば)|に?行けば|[はを]?(?:見送|やめ|辞め|諦め|あきらめ|回避|避け|パス"
    "|スルー|捨て)|に?は?(?:行かず|行かな|行けな|行けず)"
)
_AWAY = re.compile(  # a place that the writer left, passed over or compares with; or a person's name
    f"(?:駅|方面)?(?:から|より|在住|住み|民|勢|経由|帰り|乗り?換|さん|氏|くん|ちゃん|と(?:違|迷|比)|に比|{PASSED_OVER})"
)
_AREA_ELSEWHERE = re.compile(rf"(?:{_AWAY.pattern}|店?[はも]?どう|の(?:方|ほう))")
_OF_SOMEWHERE = re.compile(rf"{_WORD}(?<![日朝週月年回曜])の\Z")  # 馬場のエスパス
_ABOUT_A_HALL = re.compile(  # what may follow a name with no particle, and not be a branch's name
    f"(?!{_WORD})|抽選|抽せん|並|整理|入場|再整列|参加|人数|本日|今|昨|明|朝|新台|取材|来店|公式|到着|一般|約|総|合計"
    "|最終|店|整列|着|行|寄|来|移動|最高|勝|負|打|座|組|勢|民|現|実戦|稼働|突撃|参戦|開店|閉店"
    "|[一二三四五六七八九十百千]"
)
_CLIPPED = re.compile("(?:ビッ[グク]|メガ|グランド|スーパー|ニュー)([ァ-ヺー]{3,})")  # players drop the first word
_BEFORE_A_FIGURE = re.compile(r"(?:駅前)?店?(?=[はが :]{0,2}(?:抽選[はが :]?)?約?[0-9])")
HASHTAG = re.compile(r"#[^\W_]\w*+")
HONORIFIC = "さん|氏|くん|君|ちゃん|選手|先生"
VISITS = f"(?:{HONORIFIC})[がも ]?(?:来店|実[践戦])"
_OF_A_PERSON = re.compile(rf"(?:(?!店){_WORD}){{0,5}}[ぁ-ん]{{0,4}}?(?:{HONORIFIC}|様?ご? ?来店)| \w{{1,6}}{VISITS}")
_A_GIVEN_NAME = re.compile("(?![のでにはもへとかまやよいきっを])[ぁ-ん]{2}")
_OF_A_VISIT = re.compile("来店|ゲスト|実[践戦]")
_OPENS_A_NAME = re.compile(r"(?:#\w*|(?:ゲスト|演者|ライター)[はの: ]{0,2}|(?:来店者?|ゲスト|演者) ?:[^\n。]{0,16})\Z")

# Halls that no list has: by the shape of the name, or by its place in a list of halls.
_NAME = r"[一-龥々ァ-ヺーa-z0-9&'.・]"
_AS_A_HALL = "ランド|ホール|パレス|プラザ|センター|タウン|会館"
_MAY_NAME_A_HALL = re.compile(f"店|パーラー|(?<!アイ)(?:{_AS_A_HALL})")
_NAMED_AS_A_HALL = re.compile(
    f"(?<!{_NAME})"
    f"(?![0-9]+[時月日台人名枚店]|[本今明昨]日){_NAME}{{2,20}}?(?:(?:(?<![来開閉入退当本同全各他お両売書名0-9二三])"
    "|(?<=[ァ-ヺー]本))店(?![員長内舗頭外休側])|(?<=[一-龥ァ-ヺー])(?<!アイ)(?<!グ)(?<!ブ)(?<![各全両同当])"
    f"(?:{_AS_A_HALL})(?![ァ-ヺー])(?:{_NAME}{{1,8}}?(?<![来開閉入])店)?)|パーラー{_NAME}{{2,12}}"
)
_A_KIND_OF_SHOP = re.compile(
    "(?:パチンコ|パチスロ|スロット|専門|優良|人気|老舗|大型|繁盛|旗艦|強豪|激戦|激アツ|注目|対象|取材|訪問|掲載|開催"
    "|実施|飲食|喫茶|量販|ラーメン|チェーン|ゲーム)(?:店|ホール|センター)$"
)
_NOT_A_NAME = re.compile(
    f"{DRAW}|{USUAL}|{ON_SECOND_THOUGHT}|並|一般|入場|整理|整列|人数|参加|来店|取材|収録|実[戦践]|結果|速報|情報|予[想定]|集計|確認|不明"
    "|報告|最終|[本今明昨]日|今朝|開店|閉店|営業|差枚|全台|末尾|設定|周年|訂正|注[意目]|案内|時[間点]"
    "|現在|合同|公式|^(?:スロ|イベ|イブ|コチラ|ココ|マジ|ガチ|ナント|スゴ|ヤバ|ダメ|ボク|オレ|ワイ|ネット|フリー)(?![ァ-ヺー]{2})"
    "|ラスト|エントリー|ライバル|アナウンス|オンライン|アプリ|ビックリ|ゾロ目|リベンジ|^(?:web|line|max|total|pr)(?![a-z])"
    "|^[0-9.・]++(?![ァ-ヺa-z]|(?<=[0-9]{3})(?![人名台枚円番年玉回発])[一-龥]{2})|おはよ|ありがと|よろしく|こんにち"
    "|そして|ちなみ|なんと|まさか|きょう|きのう|まとめ|すご|やば|[まで]す|した|おすす|タイム|^朝(?!日)|盛況|[曜驚]|^.?[晴雨]"
    "|到着|今[回年]|圧巻|総[勢数]|合計|結局|実際|最[多高]|自分|締|打ち?切|上限|定員|平日|週末|土日"
    "|^[先前昨去今来翌明]々?[週月日回年夜晩]"
)
_WHO_IS_COUNTED = [rule for rule in LEAD_INS if rule.where == "subject" or rule.name == "bookings"]
_NO_PART_OF_A_NAME = re.compile("秋葉原|アキバ|^(?:スロット|パチンコ|パチスロ)(?=.{3})|(?<=[ァ-ヺー]{3})スロット$")
_HALL_LABELS = "抽選|並び|一般|総差枚|開店|新台"
_LIST_LINE = re.compile(
    rf"(?m)(?:^|(?<= /))(?P<bullet>[0-9]{{1,2}}(?:[.)] ?|/[0-9]+(?:\(.\))? )"
    rf"|[①-⑳] ?|[^\w\n]*+(?:(?:店舗?名?|ホール名?) ?[:】] ?)?)"
    rf"(?P<name>{_NAME}{{1,20}}+(?:[ の](?![0-9]|{_HALL_LABELS}){_NAME}{{1,10}}+){{0,2}}"
    rf"|[ぁ-んー]{{3,8}}+{_NAME}{{0,8}}+)(?: ?[(【《]\w{{1,12}}[)】》])?"
)
_A_PLACE = "[山川田町橋駅口原野谷島崎宿市沢浦塚殿館屋堂]"  # how the name of one ends
_LINE_ENDS = re.compile(r"[^\w\n]*+(?:\n|\Z)")
_TO_THE_NEXT_LINE = re.compile(r"店?(?:様|さん)?[^\w\n]*+\n")
_ITS_DRAW = r"(?:(?:抽選|並び)(?:人数|参加者?)?(?:\([^()\n]{1,5}\))?[ :は→…]*)"
_HEAD_COUNT = r"約?[0-9][0-9,]+[人名]"
_ITS_COUNT = rf"[^\w\n]*+{_ITS_DRAW}?{_HEAD_COUNT}"
_COUNT_BELOW = re.compile(rf"[^\w\n]*+\n+(?:[^\w\s].*\n|.{{0,30}}(?:来店|取材).{{0,30}}\n){{0,2}}?{_ITS_COUNT}")
_COUNT_BESIDE = re.compile(rf"(?m)(?:さん|様)?[^\w\n、。!]*+(?![、。!])(?:は?{_ITS_COUNT}|(?<=\W)[0-9]{{2,4}}$)")
_ONE_TO_A_HALL = re.compile(rf"({_HALL_LABELS})[^\n0-9]{{0,8}}[0-9][0-9,]*+([:時]?)")
_ITS_FIRST_LINES = re.compile(rf"[^\w\n]*+(?:\n(?:[^\n0-9]*\n){{0,2}}?[^\w\n]*+)?{_ONE_TO_A_HALL.pattern}")
_BEFORE_ITS_COUNT = re.compile(
    rf"(?<![ァ-ヺー])[ァ-ヺー]{{3,16}}+(?=(?:[ :は]+|[、の]?{_ITS_DRAW}|[ :は]+{_ITS_DRAW}){_HEAD_COUNT})"
    rf"|(?<=[、。]){_WORD}{{3,12}}+(?=[はの]{_ITS_DRAW}{_HEAD_COUNT})"
    rf"|(?<=[、。 ]){_WORD}{{3,12}}+(?<={_A_PLACE})(?=[ 、:]{_ITS_DRAW}{_HEAD_COUNT})"
)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    hall: Hall | None  # None: another branch, chain or district
    is_sure: bool = True  # False for a short name that nothing ties to our area, or a word that may be no hall at all

    @property
    def places(self) -> range:
        return range(self.start, self.end)


def find_mentions(text: str, halls: HallList, author: str = "") -> list[Mention]:
    """Every hall named, ours or not, in order and with its place in `text`. `author` is a post's username."""
    folded = fold_width(text)
    found = _hall_names(halls).find(folded.text, author)
    return [Mention(*folded.span(each.start, each.end), each.hall, each.is_sure) for each in found]


def halls_of(text: str, halls: HallList, author: str = "") -> tuple[Hall, ...]:
    """The halls that a post is about: those that it surely names, and the one whose own account wrote it."""
    named = {mention.hall for mention in find_mentions(text, halls, author) if mention.is_sure}
    return tuple(hall for hall in halls if hall in named or hall.owns(author))


def hall_parts(text: str, halls: HallList, author: str = "") -> list[Mention]:
    """The post cut at each hall that it turns to. What stands above them all is the first's, or its author's hall's."""
    folded = fold_width(text)
    tags = {at for tag in HASHTAG.finditer(folded.text) for at in range(*folded.span(*tag.span()))}
    named = [each for each in find_mentions(text, halls, author) if text[each.start : each.end] not in DISTRICTS]
    turns = [(each.start, each.hall if each.is_sure else None) for each in named if each.start not in tags]
    if own := next((hall for hall in halls if hall.owns(author)), None):
        turns.insert(0, (0, own))
    elif not turns and len(tagged := {each.hall if each.is_sure else None for each in named}) == 1:
        turns = [(0, tagged.pop())]
    edges = [0, *(start for start, _ in turns[1:]), len(text)]
    return [Mention(edges[i], edges[i + 1], hall) for i, (_, hall) in enumerate(turns) if edges[i] < edges[i + 1]]


def _either(words: Iterable[str]) -> str:
    """Any of the words, longest first, with or without spaces and dots, and never inside a Latin word or a number."""

    def pattern(word: str) -> str:
        before = "(?<![a-z_@])" if word[0].isascii() else ""
        after = "(?![0-9])" if word[-1].isdigit() else "(?![a-z_])" if word[-1].isascii() else ""
        return before + "[ .・]?".join(map(re.escape, word)) + after

    return "|".join(map(pattern, sorted(set(map(fold, words)), key=lambda word: (-len(word), word)))) or "(?!)"


_DISTRICT = rf"(?<!東(?=京都))(?:{'|'.join(sorted(DISTRICTS, key=len, reverse=True))})"
_ELSEWHERE = re.compile(
    rf"(?<![ァ-ヺー])(?:{_either(CHAINS)})(?:{_TO_BRANCH}{_DISTRICT})?|{_DISTRICT}"
    rf"|会館|[他別]の?(?:店|ホール)|隣の店|向かいの店|系列店|姉妹店|地元|マイホ"
)


class _Branches:
    """Tells a hall from the rest of its chain."""

    def __init__(self, hall: Hall) -> None:
        self.hall, area = hall, _either(hall.area)
        other = rf"(?!{area})(?:{_DISTRICT})"
        self.area = re.compile(area)
        home = " ".join(map(fold, (hall.name, *hall.aliases, *hall.area)))
        self.districts = [district for district in DISTRICTS if district in home]
        self.area_after, self.area_before = re.compile(f"{_TO_BRANCH}(?:{area})"), re.compile(f"(?:{area}){_TO_CHAIN}")
        self.other_after = re.compile(rf"{_TO_BRANCH}{other}|(?!日拓|{area}|駅前店){_SHOP}")
        self.other_before = re.compile(rf"{other}(?:駅前|駅)?(?:の|にある| )?\Z")

    def is_in_area(self, text: str) -> bool:
        return any(not _AREA_ELSEWHERE.match(text, word.end()) for word in self.area.finditer(text))

    def other_branch(self, text: str, end: int) -> int | None:
        """Where the name of another branch ends, if one follows."""
        branch = self.other_after.match(text, end)
        is_apart = branch and text[end] in " (" and _AWAY.match(text, branch.end())
        return branch.end() if branch and not is_apart else None

    def judge(self, text: str, start: int, end: int, is_local: bool) -> Mention | None:
        """What a short name means here. `is_local`: the text or its author is of our area."""
        before = max(0, start - _REACH)
        if beside := self.area_after.match(text, end):
            return Mention(start, beside.end(), self.hall)
        if branch_end := self.other_branch(text, end):
            return Mention(start, branch_end, None)
        if self.area_before.search(text, before, start):
            return Mention(start, end, self.hall)
        if self.other_before.search(text, before, start):
            return Mention(start, end, None)
        if re.search("[ァ-ヺー]{2}", text[max(0, start - 2) : start]) and text[start] >= "ァ":  # ロングアイランド
            return None
        is_unqualified = _ABOUT_A_HALL.match(text, end) and not _OF_SOMEWHERE.search(text, before, start)
        return Mention(start, end, self.hall, is_local and bool(is_unqualified))


class _HallNames:
    def __init__(self, halls: HallList) -> None:
        self.branches = {hall: _Branches(hall) for hall in halls}
        self.areas = {"", *(fold(word) for hall in halls for word in hall.area)}
        self.full = {fold(name): hall for hall in halls for name in (hall.name, *hall.aliases)}
        self.short: dict[str, list[Hall]] = {}
        for hall in halls:
            for name in hall.short_names:
                self.short.setdefault(fold(name), []).append(hall)
        self.clipped = {rest[1]: each[0] for name, each in self.short.items() if (rest := _CLIPPED.fullmatch(name))}
        clipped = f"(?<![ァ-ヺー])(?:{_either(self.clipped)})(?![ァ-ヺー])"
        self.pattern = re.compile(f"{_either([*self.full, *self.short])}|{clipped}")

    def find(self, text: str, author: str) -> Iterator[Mention]:
        known: list[Mention] = []
        position = 0
        for mention in self._ours(text, author):
            known += [*_elsewhere(text, position, mention.start), mention]
            position = mention.end
        known += _elsewhere(text, position, len(text))
        return self._with_own_districts(self._with_unknown_halls(known, text), text)

    def _ours(self, text: str, author: str) -> Iterator[Mention]:
        is_local: dict[Hall, bool] = {}
        position = 0
        while match := self.pattern.search(text, position):
            name, (start, position) = fold(match[0]), match.span()
            if hall := self.full.get(name):
                is_open = name.endswith(tuple(map(fold, hall.short_names)))  # 秋葉原 エスパス上野
                branch_end = self.branches[hall].other_branch(text, position) if is_open else None
                meanings = [Mention(start, branch_end or position, None if branch_end else hall)]
            elif name not in self.short and (hall := self.clipped.get(name)):  # never sure: アップル is also a shop
                meant = self.branches[hall].judge(text, start, position, is_local=False)
                meanings = [replace(meant, is_sure=meant.hall is None)] if meant else []
            else:
                meanings = []
                for hall in self.short.get(name, ()):
                    if hall not in is_local:
                        is_local[hall] = hall.is_known_to(author) or self.branches[hall].is_in_area(text)
                    meanings += filter(None, [self.branches[hall].judge(text, start, position, is_local[hall])])
            if meanings:
                mention = max(meanings, key=lambda each: (each.hall is not None and each.is_sure, each.is_sure))
                for hall in self.short.get(name, ()) if mention.hall is None else ():
                    is_local[hall] = False  # after エスパス上野, a bare エスパス may be that one
                position = mention.end
                yield mention

    def _with_unknown_halls(self, known: list[Mention], text: str) -> list[Mention]:
        """An unknown name takes in the district or chain inside it, but never one of our halls."""
        ours = [each for each in known if each.hall]
        listed = {at for each in known for at in each.places}
        taken = {at for each in ours for at in each.places}
        unknown: list[Mention] = []
        for each in _unknown_halls(text, ours):
            is_home = fold(text[each.start : each.end]).removesuffix("店").removesuffix("駅前") in self.areas
            is_new = text[each.end - 1] == "店" or each.start not in listed
            is_left = _AWAY.match(text, each.end) and not text.startswith("店さん", each.end - 1)
            if is_new and not (is_home or is_left) and taken.isdisjoint(each.places):
                unknown.append(each)
                taken.update(each.places)
        if not unknown:
            return known
        others = [each for each in known if not each.hall and taken.isdisjoint(each.places)]
        return sorted([*ours, *unknown, *others], key=lambda each: each.start)

    def _with_own_districts(self, mentions: list[Mention], text: str) -> Iterator[Mention]:
        """秋葉原 is not elsewhere in a text on a hall there. In `エスパス上野 260人、秋葉原 348人` it is the hall."""
        meant = {mention.hall for mention in mentions if mention.hall and mention.is_sure} or self.branches
        own = {district for hall in meant for district in self.branches[hall].districts} if mentions else ()
        chain: list[Hall] = []
        for each in mentions:
            word = text[each.start : each.end]
            if each.hall or word not in own:
                yield each
                if word not in DISTRICTS:
                    chain = [hall for hall in self.branches if word.startswith(tuple(map(fold, hall.short_names)))]
                    chain = [] if each.hall and each.is_sure and word not in self.short else chain
            elif figure := _BEFORE_A_FIGURE.match(text, each.end):
                branches = (hall for hall in chain if word in map(fold, hall.area))
                if branch := next(branches, None):
                    yield Mention(each.start, figure.end(), branch)


_hall_names = lru_cache(maxsize=16)(_HallNames)


def _elsewhere(text: str, start: int, end: int) -> Iterator[Mention]:
    for match in _ELSEWHERE.finditer(text, start, end):
        is_in_a_name = match[0] in DISTRICTS and _is_in_a_name(text, *match.span())
        if not is_in_a_name and not _AWAY.match(text, match.end()):
            yield Mention(*match.span(), None)


def _is_in_a_name(text: str, start: int, end: int) -> bool:
    """A person's, or a hashtag."""
    first = max(0, start - _REACH)
    is_a_guest = _A_GIVEN_NAME.match(text, end) and _OF_A_VISIT.search(text, first, end + _REACH)
    return bool(is_a_guest or _OF_A_PERSON.match(text, end) or _OPENS_A_NAME.search(text, first, start))


def _unknown_halls(text: str, ours: list[Mention]) -> Iterator[Mention]:
    if _MAY_NAME_A_HALL.search(text):
        names = _NAMED_AS_A_HALL.finditer(text)
        yield from (Mention(*each.span(), None) for each in names if _is_a_proper_name(each))
    if ours and re.search("\n| /", text):
        yield from _listed_halls(text, ours)
    for word in _BEFORE_ITS_COUNT.finditer(text) if "人" in text or "名" in text else ():
        if _may_be_a_name(word[0]) and not _OPENS_A_NAME.search(text, max(0, word.start() - _REACH), word.start()):
            yield Mention(*word.span(), None, is_sure=False)


def _listed_halls(text: str, ours: list[Mention]) -> Iterator[Mention]:
    """Names that stand as ours does in a list: behind the same bullet, and over or beside a count of their own.

    A label that a hall has once, such as 抽選, settles it by coming again. The line just under a hall is more often its
    event or its guest.
    """
    starts, lines = {each.start for each in ours}, list(_LIST_LINE.finditer(text))
    bullets = {_bullet(line) for line in lines if line.start("name") in starts}
    beside_ours = [f"{text[each.end : each.end + 12]}\n".removeprefix("店") for each in ours[:5]]
    is_a_table = any(re.match(r"[^\w\n]{0,5}\w", each) for each in beside_ours)
    is_a_column = any(re.match(r"[^\w\n]++約?[0-9]+[人名\n]", each) for each in beside_ours)
    just_under = {gap.end() for each in ours if (gap := _TO_THE_NEXT_LINE.match(text, each.end))}
    labels: dict[tuple[str, bool], int] = {}  # where each first stands under one of our halls
    for each in _ONE_TO_A_HALL.finditer(text, ours[0].end):
        labels.setdefault((each[1], bool(each[2])), each.start())
    for line in lines:
        name, end, bullet = _NO_PART_OF_A_NAME.sub("", line["name"]), line.end(), _bullet(line)
        if bullet not in bullets or not _may_be_a_name(name):
            continue
        is_foreign = bool(re.search("[ァ-ヺーa-z]{3}|^島$|館$", name))  # as few people's names are
        is_a_place, label = re.search(f"...{_A_PLACE}$", name), _ITS_FIRST_LINES.match(text, end)
        label = None if label and label[1] == "新台" and not is_a_place else label  # a machine has that label too
        first = labels.get((label[1], bool(label[2]))) if label else None
        is_beside = (is_foreign or (is_a_table and len(name) > 1)) and _COUNT_BESIDE.match(text, end)
        is_an_event = line.start() in just_under and not is_a_place
        is_sure: bool | None = None  # None: it is no hall
        if line.start() < ours[0].start:
            if is_beside or (label and not label[2] and starts.isdisjoint(range(end, label.end()))):
                is_sure = first is not None or is_a_column
        elif first is not None and first < line.start() and not is_an_event:
            is_sure = True
        elif is_beside:
            is_sure = is_foreign or is_a_column
        elif bullet not in ("", "・", "-", "【", "1/1") and _LINE_ENDS.match(text, end):
            is_sure = not text[max(0, line.start() - 80) : line.start() - 1].rpartition("\n")[2].startswith(bullet)
        elif not is_an_event and _COUNT_BELOW.match(text, end):
            is_sure = is_foreign
        if is_sure is not None:
            yield Mention(*line.span("name"), None, is_sure)


def _bullet(line: re.Match[str]) -> str:
    return re.sub(r"[0-9①-⑳]+(?:\(.\))?", "1", line["bullet"].strip())


def _may_be_a_name(word: str) -> bool:
    word = _NO_PART_OF_A_NAME.sub("", word).strip(" の")
    if not word or _NOT_A_NAME.search(word) or is_a_hall_word(word):
        return False
    return not any(rule.regex.search(word) for rule in _WHO_IS_COUNTED)


def _is_a_proper_name(name: re.Match[str]) -> bool:
    """Not a description, as in `ここは激アツ店。` or `スロット専門店`."""
    text, (start, end) = name.string, name.span()
    is_in_prose = bool(re.match("[ぁ-ん]", text[start - 1 : start]))
    is_a_predicate = is_in_prose and re.match("[。!だと]|です|でし", text[end : end + 2])
    return not _A_KIND_OF_SHOP.search(name[0]) and not is_a_predicate
