"""Tables of numbers, as people and spreadsheets save them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from parsuite.corpus.decoding import display_name, text_blocks
from parsuite.corpus.delimited import Row, split_table
from parsuite.corpus.limits import whole_text
from parsuite.errors import InputError
from parsuite.files import PathOrFile, as_path, is_open
from parsuite.messages import counted, excerpt

_GIVEN_ROWS = "the given rows"
_LARGEST = 1e100  # its square must not overflow
_SEPARATORS = "\t;|, "
_RULE = re.compile("[-:=]{3}[-:= ]*")  # of Markdown and terminal tables
_MISSING = {"", "-", "--", "–", "—", "_", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Sheet:
    """Rows of equal length, without titles, notes, or empty rows and columns. The first may be a header."""

    name: str
    rows: list[Row]
    decimal_mark: str | None  # None where the table uses both

    def number(self, row: Row, column: int) -> float | None:
        """Return a cell's value, or None for a missing one. `%` is dropped, not divided by."""
        cell, text = row.cells[column], _bare(row.cells[column])
        if text in _MISSING:
            return None
        if self.decimal_mark is None and _THOUSANDS_OR_DECIMAL.fullmatch(text):
            raise InputError(
                f"{self.name}:{row.line}: {excerpt(cell)} could be a decimal or thousands, as the table has both "
                "decimal commas and decimal points. Use one kind throughout."
            )
        mark = self.decimal_mark or ("," if text.rfind(",") > text.rfind(".") else ".")
        grouping = "." if mark == "," else ","
        try:
            if not _NUMBER.fullmatch(text) or re.search(rf"\{grouping}(?!\d{{3}}(\D|$))", text):
                raise ValueError
            value = float(text.replace(grouping, "").replace(",", "."))
        except ValueError:
            value = math.inf
        if abs(value) > _LARGEST:
            raise InputError(f"{self.name}:{row.line}: {excerpt(cell)} is not a number of ordinary size. Correct it.")
        return value


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_bare(cell)))


def is_missing(cell: str) -> bool:
    return _bare(cell) in _MISSING


def folded(name: str) -> str:
    """Return a name as it is compared: in any letter case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def read_sheet(path: PathOrFile, encoding: str | None = None, keys: Collection[str] = ()) -> Sheet:
    """A row that starts with one of the `keys` is data, however many gaps it has."""
    file = path if is_open(path) else as_path(path)
    name = display_name(file)
    text = whole_text(text_blocks(file, encoding), name, "Give a table of numbers, without further columns of text.")
    if not text.strip():
        raise InputError(f"{name} is empty. It should hold a table.")
    first, *rest = text.strip().split("\n")
    # In a table of one column, commas are decimal.
    one_column = (is_number(first) or "," not in first) and all(is_number(line) for line in rest if line.strip())
    split = split_table(text, "\t" if one_column else _SEPARATORS, _tidiness, strict=False)
    rows = [Row(line, [cell.strip() for cell in cells]) for line, cells in split.rows]
    rows = [row for row in rows if not _RULE.fullmatch("".join(row.cells))]
    rows = _rectangular(_without_captions(rows, keys), name)
    return Sheet(name, rows, _decimal_mark(_bare(cell) for row in rows for cell in row.cells if is_number(cell)))


def sheet_of(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Sheet:
    """Let rows from Python go through the same checks as a file's."""
    cells = [list(header), *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    return Sheet(_GIVEN_ROWS, _rectangular([Row(line, row) for line, row in enumerate(cells)], _GIVEN_ROWS), ".")


def _bare(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).strip().lower().removeprefix("'")
    # Tables in papers mark scores in bold or with stars, and give their spread beside them.
    text = (
        re.sub(r"\s*((±|\+/-)\s*[\d.]+(,\d+)?|\s\([\d.,]+\))$", "", text.strip("*†‡"))
        .strip("*")
        .removesuffix("%")
        .strip()
    )
    return re.sub(r"(?<=\d)[ '’](?=\d{3}\b)", "", re.sub(r"^[−–](?=[\d.,])", "-", text))


def _tidiness(rows: list[Row]) -> int:
    """Count the rows of the commonest width that have a number in a cell of its own."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 and any(map(is_number, row.cells)))
    return max(widths.values(), default=0)


def _without_captions(rows: list[Row], keys: Collection[str]) -> list[Row]:
    """Drop what stands above the header, and notes below the last number."""
    with_numbers = [index for index, row in enumerate(rows) if any(map(is_number, row.cells))]
    if not with_numbers:
        return rows
    usual = Counter(len(rows[index].cells) for index in with_numbers).most_common(1)[0][0]
    fullest = max(sum(map(bool, rows[index].cells)) for index in with_numbers)

    def is_caption(row: Row) -> bool:
        if row.cells[0] in keys or (len(row.cells) == usual and any(map(is_number, row.cells[1:]))):
            return False
        too_short = sum(map(bool, row.cells)) < min(2, fullest) or len(row.cells) < usual - 1
        return too_short or (row.cells[0].startswith("#") and len(row.cells) != usual)

    first, end = 0, len(rows)
    while first < with_numbers[-1] and is_caption(rows[first]):
        first += 1
    # Of several rows of words, the last is the header. A row of data may have only gaps where its numbers belong.
    numeric = {at for index in with_numbers for at, cell in enumerate(rows[index].cells) if is_number(cell)}
    while first + 1 < end and not any(map(is_number, rows[first].cells + rows[first + 1].cells)):
        above, below = rows[first].cells, rows[first + 1].cells
        has_gaps = len(below) >= usual and any(is_missing(below[at]) for at in numeric if 0 < at < len(below))
        if has_gaps or sum(map(bool, below)) < sum(map(bool, above)) - 1 or any(c and is_missing(c) for c in below):
            break
        first += 1
    while end - 1 > with_numbers[-1] and is_caption(rows[end - 1]):
        end -= 1
    return rows[first:end]


def _rectangular(rows: list[Row], name: str) -> list[Row]:
    if not rows:
        raise InputError(f"{name} holds no table. Save it as CSV.")
    width = Counter(len(row.cells) for row in rows[1:] or rows).most_common(1)[0][0]
    if len(rows[0].cells) == width - 1 and not any(map(is_number, rows[0].cells)):
        rows = [Row(rows[0].line, ["", *rows[0].cells]), *rows[1:]]  # R leaves out the corner
    width = len(rows[0].cells)
    filled = max(index + 1 for index, cell in enumerate(rows[0].cells) if cell)
    for row in rows:
        if any(row.cells[width:]) or len(row.cells) < filled:
            raise InputError(
                f"{name}:{row.line}: this row has {counted(len(row.cells), 'cell')}, but line {rows[0].line} has "
                f"{width}. Leave a missing cell empty, and put quotes around one that holds the delimiter."
            )
    padded = [(row.cells + [""] * width)[:width] for row in rows]
    used = [index for index in range(width) if any(cells[index] for cells in padded)]
    return [Row(row.line, [cells[index] for index in used]) for row, cells in zip(rows, padded, strict=True)]


def _decimal_mark(numbers: Iterable[str]) -> str | None:
    """A mark is decimal for certain when it comes last and cannot be a thousands separator."""
    certain, seen = set(), set()
    for text in numbers:
        if marks := re.findall("[.,]", text):
            seen.add(marks[-1])
            if marks.count(marks[-1]) == 1 and not _THOUSANDS_OR_DECIMAL.fullmatch(text):
                certain.add(marks[-1])
    if len(seen) == 2:
        return None
    return next(iter(certain or seen), ".")
