"""Tables of numbers, as people and spreadsheets save them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile

from parsuite.base.files import PathOrFile, as_path, is_open
from parsuite.base.messages import counted, excerpt
from parsuite.corpus.decoding import display_name
from parsuite.corpus.limits import LARGEST_WHOLE_FILE
from parsuite.corpus.tables.reader import open_table
from parsuite.corpus.tables.rows import Row, Table, Wanted
from parsuite.errors import InputError

_GIVEN_ROWS = "the given rows"
_LONGEST_NUMBER = 1_000  # characters
_LARGEST = 1e100  # its square must not overflow
_RULE = re.compile("[-:=]{3}[-:= ]*")  # of Markdown and terminal tables
_MISSING = {"", "-", "--", "–", "—", "_", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+(,\d+)?(e[+-]?\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Sheet:
    """Rows of equal length, without titles, notes, or empty rows and columns. The first may be a header."""

    name: str
    rows: list[Row]
    decimal_mark: str | None  # None where the table uses both, or does not show it

    def number(self, row: Row, column: int) -> float | None:
        """Return a cell's value, or None for a missing one. `%` is dropped, not divided by."""
        cell, text = row.cells[column], _bare(row.cells[column])
        if text in _MISSING:
            return None
        if self.decimal_mark is None and _THOUSANDS_OR_DECIMAL.fullmatch(text):
            raise InputError(
                f"{self.name}:{row.line}: {excerpt(cell)} could be a decimal or thousands. Write the table's "
                "numbers with decimal points, and without separators of thousands."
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


def read_sheet(path: PathOrFile, encoding: str | None, quoting: str | None) -> Sheet:
    file = path if is_open(path) else as_path(path)
    with open_table(file, name := display_name(file), encoding, quoting) as opened:
        found = {table.name: _rows_of(table) for table in opened.tables(Wanted())}
    numeric = [sheet for sheet, rows in found.items() if sum(any(map(is_number, row.cells)) for row in rows) > 1]
    if len(numeric) > 1:
        raise InputError(f"{' and '.join(numeric)} each hold numbers. Hide all but the sheet that is meant.")
    if not (rows := found[name := next(iter(numeric or found))]):
        raise InputError(f"{name} is empty. It should hold a table.")
    rows = _rectangular(rows, name)
    return Sheet(name, rows, _decimal_mark(_bare(cell) for row in rows for cell in row.cells if is_number(cell)))


def sheet_of(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Sheet:
    """Let rows from Python go through the same checks as a file's."""
    cells = [list(header), *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    return Sheet(_GIVEN_ROWS, _rectangular([Row(line, row) for line, row in enumerate(cells)], _GIVEN_ROWS), ".")


def _bare(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell[:_LONGEST_NUMBER]).strip().lower().removeprefix("'")
    # Tables in papers mark scores in bold or with stars, and give their spread beside them.
    text = (
        re.sub(r"\s*((±|\+/-)\s*[\d.]+(,\d+)?|\s\([\d.,]+\))$", "", text.strip("*†‡"))
        .strip("*")
        .removesuffix("%")
        .strip()
    )
    return re.sub(r"(?<=\d)[ '’](?=\d{3}\b)", "", re.sub(r"^[−–](?=[\d.,])", "-", text))


def _rows_of(table: Table) -> list[Row]:
    """Return the header and the rows, without rules and the notes below the last number."""
    rows, size = [], 0
    for line, cells in chain([table.header], table.rows(range(len(table.header.cells)))):
        if (size := size + sum(map(len, cells)) + len(cells)) > LARGEST_WHOLE_FILE:
            raise InputError(f"{table.name} has over {LARGEST_WHOLE_FILE:,} characters. Give a table of numbers alone.")
        if (row := Row(line, [cell.strip() for cell in cells])).filled and not _RULE.fullmatch("".join(row.cells)):
            rows.append(row)
    if table.separator == ",":  # in a table of one column, commas are decimal
        joined = [Row(row.line, [",".join(row.cells)]) for row in (*table.titles, *rows)]
        numbers = list(dropwhile(lambda row: not is_number(row.cells[0]), joined))
        headings = joined[: len(joined) - len(numbers)][-1:]
        is_one_column = all(_DECIMAL_COMMA.fullmatch(_bare(row.cells[0])) for row in numbers)
        if numbers and is_one_column and all("," not in row.cells[0] for row in headings):
            return headings + numbers
    for title in reversed(table.titles if rows and any(map(is_number, rows[0].cells)) else ()):
        if title.line == rows[0].line - 1 and len(title.cells) == len(rows[0].cells):
            rows.insert(0, title)  # with no header below it, it is a row with gaps
    while len(rows) > 2 and _is_heading(rows[1], rows[2:]) and not any(map(is_number, rows[0].cells)):
        rows.pop(0)  # it cannot be the header, as the row below it is no row of numbers
    while len(rows) > 2 and not any(map(is_number, rows[-1].cells)) and _is_note(rows[-1], rows[0]):
        rows.pop()
    return rows


def _is_heading(row: Row, below: Sequence[Row]) -> bool:
    """A row whose first name recurs below it is data, with a faulty number."""
    if row.cells[0] and any(other.cells[0] == row.cells[0] for other in below):
        return False
    return not any(map(is_number, row.cells)) and not any(map(is_missing, row.cells[1:] or row.cells))


def _is_note(row: Row, header: Row) -> bool:
    return len(row.cells) != len(header.cells) or row.filled < min(2, header.filled)


def _rectangular(rows: list[Row], name: str) -> list[Row]:
    width = len(rows[0].cells)
    filled = max(index + 1 for index, cell in enumerate(rows[0].cells) if cell)
    for row in rows:
        if any(row.cells[width:]) or len(row.cells) < filled:
            raise InputError(
                f"{name}:{row.line}: this row has {counted(len(row.cells), 'cell')}, but line {rows[0].line} has "
                f"{width}. Leave a missing cell empty, and put quotes around one that holds the separator."
            )
    padded = [(row.cells + [""] * width)[:width] for row in rows]
    used = [index for index in range(width) if any(cells[index] for cells in padded)]
    return [Row(row.line, [cells[index] for index in used]) for row, cells in zip(rows, padded, strict=True)]


def _decimal_mark(numbers: Iterable[str]) -> str | None:
    """A mark is decimal for certain when it comes last and cannot be a thousands separator."""
    certain, seen, has_hundreds = set(), set(), False
    for text in numbers:
        has_hundreds |= bool(re.fullmatch(r"[+-]?[1-9]\d\d", text))
        if marks := re.findall("[.,]", text):
            seen.add(marks[-1])
            if marks.count(marks[-1]) > 1:
                certain.add("." if marks[-1] == "," else ",")
            elif not _THOUSANDS_OR_DECIMAL.fullmatch(text):
                certain.add(marks[-1])
    if len(seen) == 2 or len(certain) == 2 or (seen == {","} and has_hundreds and not certain):  # 950 beside 1,020
        return None
    return next(iter(certain or seen), ".")
