"""Tables whose cells stand between separators. Each way of reading one is tried on the whole file."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from parsuite.corpus.limits import LONGEST_ROW
from parsuite.corpus.tables.quoting import Record, choose_quoting
from parsuite.corpus.tables.rows import TOP_ROWS, Row, Table, Wanted, find_header, without_blank_rows
from parsuite.errors import InputError

_R_ROW = re.compile(r'"|\d+\W"')  # R quotes a row's name, and other programs at least the text after its number
_SEPARATORS = "\t;,| "  # a table of one column gets the first, so that its commas need no quotes
_ONE_COLUMN = 0.5  # the disorder from which a file is taken for one column
_LONE_RETURN = re.compile(r"\r(?!\r*\n)")
_STAND_IN = "\udc0d"  # for a carriage return within a cell; no decoded text has it


class _UnclosedQuote(Exception):
    """Its argument is the line on which the row starts."""


class _Dialect(NamedTuple):
    """`quoting` is `minimal`, `none`, or `backslash` for R's way of writing a quote within quotes."""

    separator: str
    quoting: str
    is_padded: bool

    def records(self, blocks: Iterable[str]) -> Iterator[Record]:
        taken: list[str] = []

        def lines() -> Iterator[str]:
            for line in _lines(blocks):
                if self.separator == " " and not taken and '"' not in line:  # columns that are lined up
                    line = line.replace("\t", " ").strip() + "\n"
                taken.append(line.replace('\\"', '""') if self.quoting == "backslash" else line)
                yield taken[-1] if len(taken) > 1 or line.strip(" \r\n") else ""

        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
        quoting: Any = csv.QUOTE_NONE if self.quoting == "none" else csv.QUOTE_MINIMAL
        reader = csv.reader(
            lines(), delimiter=self.separator, quoting=quoting, skipinitialspace=self.is_padded, strict=True
        )
        number = 1
        try:
            for cells in reader:
                if len(taken) > 1 or _STAND_IN in taken[0]:
                    cells = [cell.replace(_STAND_IN, "\r") for cell in cells]
                yield Record(Row(number, cells), taken)
                number += len(taken)
                taken = []
        except csv.Error:
            raise _UnclosedQuote(number) from None


@dataclass
class _Reading:
    """How well a dialect fits a file. `misfits` counts the rows that are not of the header's width."""

    dialect: _Dialect
    titles: list[Row] = field(default_factory=list)
    header: Row = Row(1, [])  # noqa: RUF009 (it is never changed)
    is_named: bool = False
    rows: int = 0
    misfits: int = 0
    has_quotes: bool = False
    has_backslash_quotes: bool = False
    unclosed_quote: int | None = None

    @property
    def faults(self) -> float:
        return math.inf if self.unclosed_quote else self.misfits

    @property
    def disorder(self) -> float:
        return (len(self.titles) + self.misfits + bool(self.unclosed_quote)) / (len(self.titles) + self.rows + 1)

    @property
    def rank(self) -> tuple[float, bool]:
        """The lowest is the best. A header with a wanted name makes a table, however many rows have faults."""
        if self.is_named:
            return min(self.disorder, _ONE_COLUMN), False
        return self.disorder if len(self.header.cells) > 1 else _ONE_COLUMN, True


@dataclass(frozen=True)
class DelimitedFile:
    """`blocks` gives the text anew for each pass. `quoting` is the user's choice, if they made one."""

    blocks: Callable[[], Iterator[str]]
    name: str
    wanted: Wanted
    quoting: str | None

    def table(self) -> Table:
        """A fault of the quotes is raised by the rows, as the file may yet turn out to be no table."""
        candidates = []
        for separator in _SEPARATORS:
            candidates.append(self._with_separator(separator))
            if candidates[-1][0].rank == (0, not self.wanted.names):
                break
        reading, problem = min(candidates, key=lambda candidate: candidate[0].rank)
        if reading.unclosed_quote:
            problem = (
                f"{reading.unclosed_quote}: a quote is not closed at the end of its cell. Double any within a text, "
                "or pass --quoting none if the file quotes nothing."
            )

        def rows(places: object) -> Iterator[Row]:
            if problem:
                raise InputError(f"{self.name}:{problem}")
            below = (row for row, _ in reading.dialect.records(self.blocks()) if row.line > reading.header.line)
            return without_blank_rows(below, keeps_inner=len(reading.header.cells) == 1)

        return Table(self.name, reading.header, rows, reading.titles, reading.disorder, reading.dialect.separator)

    def _with_separator(self, separator: str) -> tuple[_Reading, str | None]:
        """Return the best reading, and what leaves it in doubt."""
        quoted = self._read(separator, self.quoting or "minimal")
        if not quoted.has_quotes or self.quoting == "none":
            return quoted, None
        if quoted.has_backslash_quotes and (separator != "\t" or next(self.blocks()).startswith('"')):
            escaped = self._read(separator, "backslash")
            if (escaped.faults, escaped.rows) < (quoted.faults, quoted.rows) and not escaped.unclosed_quote:
                return escaped, None
        if self.quoting or (separator != "\t" and (quoted.unclosed_quote or not self.wanted.names)):
            return quoted, None
        plain = self._read(separator, "none", most_misfits=quoted.faults)
        if plain.faults > quoted.faults and separator != "\t":
            return quoted, None
        records = _until_unclosed(quoted.dialect.records(self.blocks()))
        choice, line = choose_quoting(records, quoted.header.line, separator, quoted.faults, plain.faults)
        if choice:
            return plain if choice == "none" and not (quoted.is_named and not plain.is_named) else quoted, None
        return quoted, (
            f"{line}: the quotes here can be read in two ways. If they enclose a cell, pass --quoting minimal. "
            "If they are part of the text, and each line is a row, pass --quoting none."
        )

    def _read(self, separator: str, quoting: str, most_misfits: float = math.inf) -> _Reading:
        reading = _Reading(_Dialect(separator, quoting, is_padded=separator != "\t"))
        top = list(islice(_until_unclosed(reading.dialect.records(self.blocks())), TOP_ROWS))
        starts_with_quote = bool(top) and top[0].lines[0].startswith('"')
        if separator == " " and self.wanted.names and not starts_with_quote:  # only R sets texts apart by spaces
            return reading
        ends = [record.lines[-1].rstrip("\r\n")[-1:] for record in top if record.row.filled]
        is_like_r = starts_with_quote and all(_R_ROW.match(record.lines[0]) for record in top if record.row.filled)
        is_of_numbers = not self.wanted.names and (starts_with_quote or separator != ",")
        may_name_rows = (is_like_r or is_of_numbers) and set(ends[-2:]) != {separator}
        reading.titles, header = find_header([record.row for record in top], self.wanted, may_name_rows=may_name_rows)
        reading.header, reading.is_named, width = header, self.wanted.are_in(header), len(header.cells)
        if top and (width == 1 and (separator != "\t" or not reading.is_named)):
            reading.is_named = False
            return reading
        written = next((record.lines[0] for record in top if record.row.line == header.line), "")
        pads_rows = any(f'{separator} "' in record.lines[0] for record in top) and _fit_only_padded(top, reading)
        is_padded = separator != "\t" and (f"{separator} " in written or pads_rows)
        reading.dialect = _Dialect(separator, quoting, separator == " " or is_padded)
        try:
            for row, lines in reading.dialect.records(self.blocks()):
                if '"' in lines[0]:
                    reading.has_quotes = True
                    reading.has_backslash_quotes |= '\\"' in "".join(lines)
                if row.line > header.line and any(row.cells):
                    reading.rows += 1
                    reading.misfits += len(row.cells) != width
                    if reading.misfits > most_misfits:
                        break
        except _UnclosedQuote as error:
            reading.has_quotes = reading.has_backslash_quotes = True
            reading.unclosed_quote = error.args[0]
        return reading


def _fit_only_padded(top: list[Record], reading: _Reading) -> bool:
    """Whether a row such as `1, "a, b"` has the header's width only if the space before its quote is padding."""
    width = len(reading.header.cells)
    unpadded = reading.dialect._replace(is_padded=False)
    return any(
        len(row.cells) == width != len(other.row.cells)
        for row, lines in top
        for other in islice(_until_unclosed(unpadded.records(lines)), 1)
    )


def _until_unclosed(records: Iterator[Record]) -> Iterator[Record]:
    try:
        yield from records
    except _UnclosedQuote:
        return


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    """Yield lines with their endings. A lone carriage return ends a line only if it ends the first: pandas leaves
    one within a cell unquoted."""
    held, ending = "", None
    for block in chain(blocks, ["\n"]):
        held += block
        if not ending and (first := re.search(r"\r*\n|\r(?=[^\r\n])", held)):
            ending = first[0][-1]
        if ending:
            *lines, held = io.StringIO(held, newline="" if ending == "\r" else "\n").readlines() or [""]
            yield from (_with_stand_ins(line, ending).lstrip("\ufeff") for line in lines)
    yield _with_stand_ins(held, ending).lstrip("\ufeff")


def _with_stand_ins(line: str, ending: str | None) -> str:
    return _LONE_RETURN.sub(_STAND_IN, line) if ending == "\n" and "\r" in line[:-2] else line
