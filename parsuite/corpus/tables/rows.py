"""A table as a header and rows, whatever its format, and the one rule for where its header is."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

from parsuite.base.messages import counted, excerpt
from parsuite.corpus.text.composition import composed
from parsuite.errors import InputError

TOP_ROWS = 100  # the header is among so many

_MOST_HEADINGS = 4
_MANY_ROWS = 10
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_NUMERIC = re.compile(r"\W*\d[\d\W]*")


class Unreadable(str):
    """A cell that holds no text, with the reason. It is a fault only in a column that is read."""


class UnreadableRow(str):
    """The only cell of a row that cannot be read at all, with the reason."""


class Typed(str):
    """A cell whose `value` is no text. The `kind` is its column's type in Arrow, or a name for that, if it is known."""

    value: Any
    kind: Any

    @classmethod
    def of(cls, text: str, value: Any, kind: Any = None) -> "Typed":
        cell = cls(text)
        cell.value = value
        cell.kind = kind
        return cell


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


@dataclass(frozen=True)
class Table:
    """`rows` yields those below the header, and need fill only the columns that it is given.

    `titles` stand above the header. `disorder` is the share of all rows that are titles or have another width.
    """

    name: str
    header: Row
    rows: Callable[[Collection[int]], Iterator[Row]]
    titles: Sequence[Row] = ()
    disorder: float = 0.0
    separator: str | None = None

    @property
    def listed_columns(self) -> str:
        return ", ".join(excerpt(name.strip(), 30) for name in self.header.cells[:20]) or "(it has none)"

    def find(self, column: str) -> int | None:
        """A name is taken exactly if it can be, and else in any letter case."""
        names = self.header.cells
        places = [at for at, name in enumerate(names) if name.strip() == column]
        places = places or [at for at, name in enumerate(names) if folded(name) == folded(column)]
        if len(places) > 1:
            cause = f"{counted(len(places), 'column')} are called {excerpt(column)}"
            raise InputError(f"{self.name}:{self.header.line}: {cause}. Rename all but one.")
        return places[0] if places else None

    def place_of(self, column: str) -> int:
        if (place := self.find(column)) is None:
            cause = f"there is no column {excerpt(column)}"
            raise InputError(f"{self.name}:{self.header.line}: {cause}. Name one of: {self.listed_columns}.")
        return place

    def select(
        self, places: Sequence[int], invalid: Callable[[int, str], None], *, keeps_empty_rows: bool = True
    ) -> Iterator[tuple[int, Row]]:
        """Yield these columns of each row, with its number from 1. `invalid` is told of each row that has a fault.

        In a table of one column an empty row is an empty text, and is always kept.
        """
        width = len(self.header.cells)
        for number, row in enumerate(self.rows(places), 1):
            if not (keeps_empty_rows or width == 1 or row.filled):
                continue
            if isinstance(row.cells[0], UnreadableRow):
                invalid(row.line, f"{row.cells[0]}.")
                continue
            if len(row.cells) != width and row.filled:
                cause = f"this row has {counted(len(row.cells), 'cell')}, but the header has {width}"
                invalid(row.line, f"{cause}. A text that holds the separator or a line break needs quotes.")
                continue
            cells = [row.cells[at] if at < len(row.cells) else "" for at in places]
            if Unreadable in map(type, cells):
                at = list(map(type, cells)).index(Unreadable)
                invalid(row.line, f"{excerpt(self.header.cells[places[at]])} is not text, but {cells[at]}.")
            else:
                yield number, Row(row.line, cells)


class Wanted(NamedTuple):
    """What a table is read for. Its header has one of the `names`; without any, it is a table of numbers."""

    names: Collection[str] = ()

    def are_in(self, row: Row) -> bool:
        return not set(map(folded, self.names)).isdisjoint(folded(cell) for cell in row.cells if len(cell) < 1_000)

    def could_head(self, row: Row) -> bool:
        return (not self.names or self.are_in(row)) and not any(map(_NUMERIC.fullmatch, row.cells))

    def plainly_heads(self, row: Row, rows: Sequence[Row]) -> bool:
        """Whether it is the header even below a full row.

        A name that is only a cell's value would recur, or else stand in the first column, as in a codebook.
        """
        if len(self.names) != 1 or not self.could_head(row) or self.are_in(Row(row.line, row.cells[:1])):
            return False
        return sum(map(self.are_in, rows)) == 1 and len(set(row.cells)) == len(row.cells)


def find_header(top: Sequence[Row], wanted: Wanted, *, may_name_rows: bool = False) -> tuple[list[Row], Row]:
    """Return the titles and the header, which is the first row that can be one, among a table's first rows.

    A title is of another width than the table, or is far emptier and ends before its last column. A table that
    `may_name_rows` can have one cell fewer in its header, as R writes it.
    """
    rows = [row for row in top if row.filled]
    if len(rows) < 2:
        return [], rows[0] if rows else Row(1, [])
    width = Counter(len(row.cells) for row in rows[:0:-1]).most_common(1)[0][0]
    full_rows = [row for row in rows if len(row.cells) == width]
    fullest = max(row.filled for row in full_rows)
    last_column = max(at for row in full_rows for at, cell in enumerate(row.cells) if cell.strip())
    for at, (row, below) in enumerate(pairwise(rows)):
        is_named, is_set_off = wanted.are_in(row), not top[top.index(row) + 1].filled
        if len(row.cells) == width - 1 and (is_named or not (is_set_off or wanted.could_head(below))):
            if may_name_rows:
                return rows[:at], Row(row.line, ["", *row.cells])
            # Each row may end in a separator. In only a few rows, it could be a text's, before an empty cell.
            is_safe = not wanted.names or wanted.are_in(Row(0, row.cells[-1:])) or len(full_rows) >= _MANY_ROWS
            if last_column < width - 1 and len(full_rows) > 1 and is_safe:
                return rows[:at], Row(row.line, [*row.cells, ""])
        if is_named:
            is_title = row.filled == 1 < below.filled and bool(row.cells[0]) and wanted.could_head(below)
        elif len(row.cells) != width or any(wanted.plainly_heads(each, rows) for each in rows[at + 1 : _MOST_HEADINGS]):
            is_title = True
        elif fullest == 1:
            is_title = is_set_off and wanted.could_head(below)
        else:
            is_title = not row.cells[last_column].strip() and (is_set_off or 2 * row.filled <= fullest)
        if not is_title:
            return rows[:at], Row(row.line, row.cells if any(row.cells[width:]) else row.cells[:width])
    return rows[:-1], rows[-1]


def without_blank_rows(rows: Iterable[Row], *, keeps_inner: bool) -> Iterator[Row]:
    """A blank line can be a row only where nothing else would show an empty one, and only before another."""
    blank_lines = range(0)
    for row in rows:
        if not row.cells:
            blank_lines = range(blank_lines.start if blank_lines else row.line, row.line + 1)
        else:
            if keeps_inner:
                yield from (Row(line, [""]) for line in blank_lines)
            blank_lines = range(0)
            yield row


def as_cell(value: Any) -> str:
    """Return any value as a table's text. A missing one is empty."""
    value = value.as_py() if hasattr(value, "as_py") else value  # one of Arrow's
    if isinstance(value, str):  # half an emoji, as where a post was cut short, becomes the replacement character
        return str(value) if value.isascii() else _HALF_A_PAIR.sub("\ufffd", value)
    if value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, Real) and value != value):
        return ""
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return Unreadable("bytes that are not UTF-8")
    if isinstance(value, Iterable):
        return Unreadable(f"of the type {type(value).__name__}")
    is_whole = isinstance(value, Real) and not isinstance(value, int) and math.isfinite(value) and value % 1 == 0
    return str(int(value) if is_whole else value)


def folded(name: str) -> str:
    """Return a name as it is compared: in any letter case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", composed(name)).casefold().replace("_", " ").split())
