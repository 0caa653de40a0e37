"""Whether a table's quotes enclose its cells, or are part of its texts, as in the many TSV files that quote nothing.

A program that quotes does so by a rule, and doubles the quotes within a cell. Quotes in prose keep to no rule.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from parsuite.corpus.tables.rows import Row

# What a program may put quotes around, from the least to the most compelling: any text, spaces, other separators.
_REASONS_TO_QUOTE = [re.compile(pattern) for pattern in (r"^(?!NA$).*[^\d.\-]", r"\s", r"[,;|]")]
_ENOUGH_FOR_A_RULE = 3


class Record(NamedTuple):
    """A row, and the lines that it was read from."""

    row: Row
    lines: list[str]


def choose_quoting(
    records: Iterable[Record], header_line: int, separator: str, quoted_faults: float, plain_faults: float
) -> tuple[str | None, int]:
    """Return `minimal`, `none`, or None where both fit; and the first line on which they differ.

    The `records` were read with quotes. Each kind of faults counts the rows that do not fit that way of reading.
    """
    signs = _Signs(separator)
    for record in records:
        if record.row.line >= header_line:
            signs.add(record)
    return signs.choice(quoted_faults, plain_faults), signs.first_line or header_line


@dataclass
class _Signs:
    separator: str
    first_line: int = 0  # with a quoted cell
    width: int = 0
    is_by_a_program: bool = False
    has_stray_quote: bool = False
    quoted_cells: int = 0
    inner_lines: int = 0  # those that go on with a quoted cell
    row_like_lines: int = 0  # those of them that look like rows of their own
    least_quoted: dict[int, int] = field(default_factory=dict)  # for each column, the weakest reason that got quotes
    most_bare: dict[int, int] = field(default_factory=dict)  # and the strongest that got none

    def add(self, record: Record) -> None:
        (line, cells), lines = record
        is_header, self.width = not self.width, self.width or len(cells)
        are_quoted = list(self._are_quoted(record))
        if any(are_quoted):
            self.first_line = self.first_line or line
            self.is_by_a_program |= is_header and all(are_quoted)
        for column, (cell, is_quoted) in enumerate(zip(cells, are_quoted, strict=True)):
            reason = max((rank for rank, pattern in enumerate(_REASONS_TO_QUOTE) if pattern.search(cell)), default=-1)
            if is_quoted:
                self.quoted_cells += 1
                self.is_by_a_program |= '"' in cell or (len(lines) == 1 and (self.separator in cell or "\r" in cell))
                if cell:
                    self.least_quoted[column] = min(reason, self.least_quoted.get(column, reason))
            elif not is_header:
                self.has_stray_quote |= '"' in cell
                self.most_bare[column] = max(reason, self.most_bare.get(column, reason))
        if len(lines) > 1:
            self.is_by_a_program |= lines[-1].endswith("\r\n") and not lines[0].endswith("\r\n")
            self.inner_lines += len(lines) - 1
            self.row_like_lines += max(0, sum(self._is_like(cells, text) for text in lines) - 1)

    def choice(self, quoted_faults: float, plain_faults: float) -> str | None:
        is_tabbed = self.separator == "\t"
        if self.is_by_a_program and not self.has_stray_quote:
            return "minimal"
        if plain_faults < quoted_faults:
            return "none" if is_tabbed else "minimal"
        swallows_rows = 2 * self.row_like_lines > self.inner_lines
        if plain_faults > quoted_faults:
            return None if swallows_rows and self.row_like_lines > 1 and self.width > 1 else "minimal"
        if not self.quoted_cells:
            return "minimal"
        if self.has_stray_quote:
            return "none" if is_tabbed else None
        if self.inner_lines:
            if not is_tabbed:
                return None if swallows_rows and self.row_like_lines > 1 else "minimal"
            if swallows_rows:
                return "none" if self.width > 1 else None
            return None if self.inner_lines >= _ENOUGH_FOR_A_RULE else "minimal"
        if any(reason <= self.most_bare.get(column, -2) for column, reason in self.least_quoted.items()):
            return "none" if is_tabbed else None
        is_needed = self.width == 1 and min(self.least_quoted.values(), default=2) == 2
        return "minimal" if is_needed or not is_tabbed or self.quoted_cells >= _ENOUGH_FOR_A_RULE else None

    def _are_quoted(self, record: Record) -> Iterator[bool]:
        text, at = "".join(record.lines), 0
        for cell in record.row.cells:
            while text.startswith(" ", at) and not cell.startswith(" "):  # padding after the separator
                at += 1
            yield (is_quoted := text.startswith('"', at))
            at += len(cell) + 1 + (2 + cell.count('"') if is_quoted else 0)

    def _is_like(self, cells: list[str], line: str) -> bool:
        """Whether a line has the row's width, and cells of its kinds beside the one that spans lines.

        Prose has commas too, so between those it takes a number to make a row.
        """
        parts = line.rstrip("\r\n").split(self.separator)
        pairs = [(_kind(cell), _kind(part)) for cell, part in zip(cells, parts, strict=False) if "\n" not in cell]
        is_telling = self.separator == "\t" or any(has_digit for (has_digit, _), _ in pairs)
        has_width = len(parts) == len(cells) or (self.separator == "\t" and len(parts) > len(cells))
        return has_width and is_telling and all(ours == theirs for ours, theirs in pairs)


def _kind(cell: str) -> tuple[bool, bool]:
    return any(map(str.isdecimal, cell)), " " in cell
