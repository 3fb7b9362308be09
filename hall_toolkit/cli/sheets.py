"""Reads the editor's counts and visits from a sheet, as a Japanese Excel saves it. Raises SettingsError for a fault."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import get_args

from hall_toolkit.core.dates import WEEKDAYS, now_jst, parse_date
from hall_toolkit.core.errors import SettingsError, ToolError, excerpt
from hall_toolkit.core.halls import Hall, HallList, fold
from hall_toolkit.core.safe_text import one_line, visible
from hall_toolkit.core.shapes import Qualifier
from hall_toolkit.draws.history import RecordedCount
from hall_toolkit.japanese.numbers import read_number

MAX_ROWS = 100_000
_MAX_BYTES = 100 * 2**20
_MAX_CELLS = 10_000_000  # a workbook is read as one block, from A1 to its last cell
_MAX_PEOPLE, _MAX_NOTE, _MAX_VISIT = 99_999, 500, 60
_TITLE_ROWS = 100
_HEADINGS = {
    **dict.fromkeys(("日付", "日にち", "年月日", "date"), "date"),
    **dict.fromkeys(("店舗", "店名", "店舗名", "ホール", "hall"), "hall"),
    **dict.fromkeys(("人数", "抽選人数", "count"), "count"),
    **dict.fromkeys(("備考", "メモ", "note"), "note"),
    **dict.fromkeys(("取材", "来店", "visit"), "visit"),
    "qualifier": "qualifier",
}
_OUR_OTHER_HEADINGS = ("hall_name", "status", "url")
_BLANKS = "-‐‑‒–—―−ー─ｰ－ 　"
_COUNT = re.compile(
    r"(?P<rough>約|およそ|[~〜])?(?P<number>[^人名]+?)(?:[人名]様?)?"
    r"(?:\(?(?:(?P<near>くらい|ぐらい|前後|ほど|程度|弱|強)|(?P<bound>以上|超え?|オーバー|[+↑]|で?打ち?切り?))\)?)?"
)
_SPILT_COUNT = re.compile("約?[0-9]\t[0-9]{3}[人名]?(?:以上)?")
_AFTER_A_DATE = re.compile(rf" ?(?:\(\D{{1,5}}\)|[{WEEKDAYS}]曜日?| [{WEEKDAYS}]|[ T]\d\d?(?::\d\d){{1,2}})\Z")
_EXCEL_ERROR = re.compile("#(?:N/A|[A-Z/0]+[!?])")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]+)"[^>]*(?<!/)>(?!</)')

# A row that holds anything, with its number in the file. The garbage collector skips tuples of strings, and would
# rescan a long sheet's lists again and again.
Line = tuple[int, tuple[str, ...]]
Lines = list[Line]


@dataclass
class Sheet:
    counts: dict[tuple[Hall, date], RecordedCount] = field(default_factory=dict)
    visits: dict[tuple[Hall, date], list[str]] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)  # columns and tabs


@dataclass(frozen=True)
class _Header:
    columns: dict[str | Hall, int]
    width: int  # up to its last heading
    cells: Sequence[str]
    repeated: str  # a heading that means the same as an earlier one

    @cached_property
    def counted(self) -> dict[str | Hall, int]:
        return {column: i for column, i in self.columns.items() if column == "count" or isinstance(column, Hall)}


@cache  # as are the other cells' readers: a long sheet repeats itself
def read_count(typed: str, qualifier: str = "") -> RecordedCount:
    """`1,480`, `約1500` or `800人以上`. Raises ValueError."""
    text = re.sub(r"(?<![0-9\s])\s+|\s+(?![0-9\s])", "", unicodedata.normalize("NFKC", typed[:60]))
    found = _COUNT.fullmatch(text)
    people = read_number(found["number"]) if found and not re.search(r"\.[0-9]{3}|\s", text) else None
    if not found or not isinstance(people, int) or people > _MAX_PEOPLE:
        raise ValueError(f"「{excerpt(typed)}」を人数として読めません。1480、約1500、800以上のように書いてください。")
    written: Qualifier = "at_least" if found["bound"] else "about" if found["rough"] or found["near"] else "exact"
    named: list[Qualifier] = [each for each in get_args(Qualifier) if each == fold(qualifier)]
    if qualifier and not named:
        raise ValueError(f"qualifier の「{excerpt(qualifier)}」は exact、about、at_least のいずれかにしてください。")
    return RecordedCount(people, named[0] if named and written == "exact" else written)


def read_day(typed: str) -> date:
    """Raises ValueError."""
    if (day := _day_in(typed)) > now_jst().date():
        raise ValueError(f"{day} はまだ来ていません。記録できるのは今日までです。")
    return day


@cache
def _day_in(typed: str) -> date:
    text = _AFTER_A_DATE.sub("", unicodedata.normalize("NFKC", typed[:60]))
    text = re.sub(r"\A(?:平成|H)([0-9]{2})", lambda era: str(1988 + int(era[1])), text)
    try:
        return parse_date(re.sub(r"\A(20[0-9]{2})([0-9]{2})([0-9]{2})\Z", r"\1-\2-\3", text), "")
    except ToolError:
        problem = f"「{excerpt(typed)}」を日付として読めません" if typed else "日付がありません"
        raise ValueError(f"{problem}。実在する日付を、2025/1/6 のように年から書いてください。") from None


@cache
def read_note(typed: str) -> str | None:
    if len(typed) > _MAX_NOTE:
        raise ValueError(f"備考は{_MAX_NOTE}文字以内にしてください（今は{len(typed)}文字です）。")
    return visible(typed.strip()) if typed.strip(_BLANKS) else None


def read_sheet(path: Path, halls: HallList) -> Sheet:
    @cache
    def hall_named(name: str) -> Hall:
        return halls.resolve([name], "店舗")[0]

    sheet, tables = Sheet(), []
    for tab, lines in _tabs(path, hall_named):
        place = f"{path} のシート「{excerpt(tab)}」" if tab else f"{path} "
        if (top := _header_index(lines, hall_named)) is not None:
            tables.append((place, lines[top:]))
        elif lines and tab:
            sheet.passed_over.append(f"シート「{excerpt(tab)}」")
    if not tables:
        raise SettingsError(f"{path}: 見出しの行（日付・店舗・人数、または日付と店舗ごとの列）が見つかりません。")
    if sum(len(lines) - 1 for _, lines in tables) > MAX_ROWS:
        raise SettingsError(f"{path}: 一度に読めるのは{MAX_ROWS:,}行までです。ファイルを分けてください。")
    for place, lines in tables:
        header = None
        for number, cells in lines:
            try:
                if another := _header_of(cells, hall_named):  # a sheet may repeat it, for each month
                    header = another
                    sheet.passed_over += _unknown_columns(header)
                elif header:
                    _read_row(cells, header, hall_named, sheet)
            except ValueError as fault:
                raise SettingsError(f"{place}の{number}行目: {fault}何も記録していません。") from None
    return sheet


def _header_index(lines: Lines, hall_named: Callable[[str], Hall]) -> int | None:
    return next((i for i, (_, cells) in enumerate(lines[:_TITLE_ROWS]) if _header_of(cells, hall_named)), None)


@cache
def _heading(cell: str) -> str | None:
    return _HEADINGS.get(re.sub(r"\([人名]\)\Z", "", fold(cell)))


def _header_of(cells: Sequence[str], hall_named: Callable[[str], Hall]) -> _Header | None:
    headings = [_heading(cell) if len(cell) < 20 else None for cell in cells]
    if "date" not in headings:
        return None
    columns: dict[str | Hall, int] = {}
    repeated = ""
    for index, (cell, heading) in enumerate(zip(cells, headings, strict=True)):
        column: str | Hall | None = heading if heading != "count" or "hall" in headings else None
        with suppress(ToolError):
            column = column or (None if "hall" in headings else hall_named(cell))
        if column and columns.setdefault(column, index) != index:
            repeated = cell
    is_long = "hall" in columns and ("count" in columns or "visit" in columns)
    if not (is_long or any(isinstance(each, Hall) for each in columns)):
        return None
    return _Header(columns, max(index for index, cell in enumerate(cells) if cell) + 1, cells, repeated)


def _unknown_columns(header: _Header) -> list[str]:
    if header.repeated:
        raise ValueError(f"「{excerpt(header.repeated)}」に当たる列が2つあります。どちらかの見出しを変えてください。")
    return [
        f"列「{excerpt(cell)}」" if cell else f"見出しのない{index + 1}列目"
        for index, cell in enumerate(header.cells[: header.width])
        if index not in header.columns.values() and cell not in _OUR_OTHER_HEADINGS
    ]


def _read_row(cells: Sequence[str], header: _Header, hall_named: Callable[[str], Hall], sheet: Sheet) -> None:
    filled = {column: cells[i] for column, i in header.columns.items() if i < len(cells) and cells[i].strip(_BLANKS)}
    counted = header.counted
    _refuse_spilt_cells(cells, header)
    if broken := next(filter(_EXCEL_ERROR.fullmatch, filled.values()), None):
        raise ValueError(f"Excel のエラー（{broken}）が入っています。値を直すか、空欄にしてください。")
    has_visits = "visit" in filled and len(counted) <= 1  # なし too, which takes the recorded ones out
    if (visits := _read_visits(filled.get("visit", ""))) and not has_visits:
        raise ValueError("どの店舗の取材か分かりません。取材は、日付・店舗・人数の列がある表に書いてください。")
    if not visits and filled.keys().isdisjoint(counted):
        return
    day = read_day(filled.get("date", ""))
    for column in counted or ["count"]:
        key = (column if isinstance(column, Hall) else hall_named(filled.get("hall", "")), day)
        if has_visits:
            sheet.visits[key] = list(dict.fromkeys([*sheet.visits.get(key, ()), *visits]))
        if column in filled:
            count = read_count(filled[column], filled.get("qualifier", ""))
            if (earlier := sheet.counts.get(key, count))[:2] != count[:2]:
                raise ValueError(f"{key[0].name}の {day} には、前の行に別の人数（{earlier.people:,}）があります。")
            note = read_note(filled.get("note", "")) or earlier.note
            sheet.counts[key] = count._replace(note=note) if note else count


def _refuse_spilt_cells(cells: Sequence[str], header: _Header) -> None:
    """In a CSV written by hand, 1,480 without quotes is a count of 1 and a cell too many."""
    remedy = '人数にカンマを入れるときは、"1,480" のように引用符で囲んでください。'
    if beyond := next(filter(None, cells[header.width :]), None):
        raise ValueError(f"見出しのない列に「{excerpt(beyond)}」があります。見出しを付けるか、消してください。{remedy}")
    for index in header.counted.values():
        if index >= len(cells) or len(cells[index]) > len("約1"):
            continue
        may_have_spilt = len(cells) > len(header.cells) or index + 1 not in header.counted.values()
        if may_have_spilt and _SPILT_COUNT.fullmatch("\t".join(cells[index : index + 2])):
            raise ValueError(f"人数が「{cells[index]}」と「{cells[index + 1]}」に分かれています。{remedy}")


@cache
def _read_visits(cell: str) -> Sequence[str]:
    names = [one_line(visible(name)) for name in re.split("[、，,\n]", cell)]
    if any(len(name) > _MAX_VISIT or "://" in name for name in names):
        raise ValueError(
            f"取材には、URL を入れずに、{_MAX_VISIT}文字以内の名前を書いてください（複数なら「、」で区切ります）。"
        )
    return [name for name in names if name not in ("", "なし", "無し")]


def _tabs(path: Path, hall_named: Callable[[str], Hall]) -> list[tuple[str, Lines]]:
    if (suffix := path.suffix.lower()) not in (".csv", ".txt", ".tsv", ".xlsx"):
        raise SettingsError(f"{path}: 読めるのは .csv、.txt、.xlsx です。Excel でそのいずれかに保存し直してください。")
    try:
        if path.expanduser().stat().st_size > _MAX_BYTES:
            raise _too_large(path)
        raw = path.expanduser().read_bytes()
    except OSError as error:
        raise SettingsError(f"{path} を開けません（{error.strerror}）。") from None
    return _workbook(path, raw) if suffix == ".xlsx" else [("", _text_lines(path, raw, hall_named))]


def _too_large(path: Path) -> SettingsError:
    return SettingsError(f"{path}: 大きすぎます。{MAX_ROWS:,}行、{_MAX_BYTES >> 20} MB 以内に分けてください。")


def _text_lines(path: Path, raw: bytes, hall_named: Callable[[str], Hall]) -> Lines:
    from charset_normalizer import from_bytes

    if not (decoded := from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp932"], threshold=1.0).best()):
        raise SettingsError(f"{path}: 文字として読めません。Excel で「CSV UTF-8」として保存し直してください。")

    def lines(delimiter: str, *, strict: bool) -> Iterator[Line]:
        text, number = io.StringIO(str(decoded), newline=""), 1
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict)
        try:
            for row in reader:
                if any(cells := tuple(map(str.strip, row))):
                    yield number, cells
                number = reader.line_num + 1
        except csv.Error:
            if strict:
                raise SettingsError(f'{path} の{number}行目: 引用符（"）の対応が取れていません。') from None

    for delimiter in ",\t;":
        if _header_index(list(islice(lines(delimiter, strict=False), _TITLE_ROWS)), hall_named) is not None:
            return list(islice(lines(delimiter, strict=True), _TITLE_ROWS + MAX_ROWS + 1))
    return []


def _workbook(path: Path, raw: bytes) -> list[tuple[str, Lines]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as parts, zipfile.ZipFile(checked := io.BytesIO(), "w") as copy:
            if sum(each.file_size for each in parts.infolist()) > _MAX_BYTES:
                raise _too_large(path)
            for name in dict.fromkeys(parts.namelist()):
                copy.writestr(name, _checked_tab(path, parts.read(name)) if "worksheets/" in name else parts.read(name))
        book, tabs = CalamineWorkbook.from_filelike(io.BytesIO(checked.getvalue())), []
        for name in book.sheet_names:
            tab = book.get_sheet_by_name(name, load_merged_cells=True)
            rows = tab.to_python(skip_empty_area=False)
            for (top, left), (bottom, _) in tab.merged_cell_ranges or ():  # a date that spans each hall's row
                for row in rows[top + 1 : bottom + 1]:  # but one count is never that of several days
                    row[left : left + 1] = ["" if type(each) is float else each for each in rows[top][left : left + 1]]
            filled = ((number, row) for number, row in enumerate(rows, 1) if row.count("") < len(row))
            tabs.append((name, [(number, tuple(map(_as_typed, row))) for number, row in filled]))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise SettingsError(f"{path}: Excel のブックとして読めません（壊れているか、パスワード付きです）。") from None
    return tabs


def _checked_tab(path: Path, xml: bytes) -> bytes:
    """With #N/A and its like as text, since the library gives them as empty cells."""
    if cells := _FILLED_CELL.findall(xml):
        column, row = max((len(each), each) for each, _ in cells)[1], max(int(n) for _, n in cells)
        if row * sum((letter - ord("@")) * 26**i for i, letter in enumerate(reversed(column))) > _MAX_CELLS:
            cause = f"表から遠く離れたセル（{column.decode()}列、{row}行目まで）に値があります。"
            raise SettingsError(f"{path}: {cause}消してから読み込んでください。")
    return xml.replace(b' t="e"', b' t="str"')


def _as_typed(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
