"""The texts in one column of a table: CSV, TSV, JSON Lines or Parquet. All are streamed."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from parsuite.corpus.decoding import File, normalised, numbered_lines, raw_blocks
from parsuite.corpus.spreadsheet import folded
from parsuite.corpus.texts import Text, as_cell, writable
from parsuite.errors import InputError, UsageError
from parsuite.extras import from_extra
from parsuite.messages import counted, excerpt

_SEPARATORS = "\t,;|"
_TITLE_ROWS = 5  # the header is among so many
_SAMPLE_LINES = 1_000
_LONGEST_CELL = 1 << 27  # characters
_PARQUET = b"PAR1"
_PARQUET_ROWS = 2_000

_Row = tuple[int, Sequence[Any]]  # a line, with the values of the wanted columns


class TextColumns(NamedTuple):
    """The names of a table's columns."""

    text: str
    id: str | None = None
    domain: str | None = None

    @classmethod
    def of(cls, text: str | None, id: str | None = None, domain: str | None = None) -> "TextColumns | None":
        if text is None and (id, domain) != (None, None):
            raise UsageError("--id-column and --domain-column are for a table. Name its --text-column too.")
        return None if text is None else cls(text, id, domain)


@dataclass(frozen=True)
class TextTable:
    """`invalid` is told of each row that cannot be read, and may raise an error."""

    file: File
    name: str
    columns: TextColumns
    encoding: str | None
    invalid: Callable[[int, str], None]

    def texts(self) -> Iterator[Text]:
        """Without a column of ids, the rows are numbered from 1."""
        for number, (line, values) in enumerate(self._rows(), 1):
            cells = [as_cell(each) for each in values]
            if None in cells:
                self.invalid(line, f"{excerpt(self._wanted[cells.index(None)])} is not text, but a list or the like.")
                continue
            content, *others = map(str, cells)
            name = writable(others[0]) if self.columns.id is not None else str(number)
            yield Text(name, content, line, writable(others[-1]) if self.columns.domain is not None else "")

    @property
    def _wanted(self) -> list[str]:
        return [name for name in self.columns if name is not None]

    def _rows(self) -> Iterator[_Row]:
        if is_parquet(self.file):
            return self._parquet_rows()
        blocks = raw_blocks(self.file, self.encoding)
        first = next(blocks, "").removeprefix("\ufeff")
        if re.match(r'\s*(\[\s*)?\{\s*"', first):
            return self._json_rows(chain([first], blocks), is_array=first.lstrip()[0] == "[")
        return self._delimited_rows(_lines(chain([first], blocks)))

    def _delimited_rows(self, lines: Iterator[str]) -> Iterator[_Row]:
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
        sample = list(islice(lines, _SAMPLE_LINES))
        top, separator, header = _header(sample, self.columns.text)
        places, width = self._places(header, f"{self.name}:{top}"), len(header)
        is_plain = separator == "\t" and _quotes_nothing(sample[top:], width)
        quoting: Any = csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL
        reader, line = (
            csv.reader(chain(sample[top:], lines), delimiter=separator, quoting=quoting, strict=True),
            top + 1,
        )
        try:
            for cells in reader:
                if any(map(str.strip, cells[width:])):
                    self.invalid(line, f"The row has {counted(len(cells), 'cell')}, but the header has {width}.")
                elif any(map(str.strip, cells)):
                    yield line, [cells[at] if at < len(cells) else "" for at in places]
                line = top + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"{self.name}:{line}: a quote is not closed at the end of its cell. Double any within a text."
            ) from None

    def _json_rows(self, blocks: Iterable[str], *, is_array: bool) -> Iterator[_Row]:
        """An object that lacks a key has an empty cell there. An array of objects is read whole."""
        keys: list[str] = []
        for line, text in [(1, "".join(blocks))] if is_array else numbered_lines(normalised(blocks)):
            try:
                found = json.loads(text, parse_int=str, parse_float=str)
            except (ValueError, RecursionError) as error:
                self.invalid(
                    line + getattr(error, "lineno", 1) - 1, f"This is not JSON: {getattr(error, 'msg', error)}."
                )
                continue
            for row in found if is_array else [found]:
                if not isinstance(row, dict):
                    self.invalid(line, "This is not a JSON object.")
                    continue
                keys = keys or [list(row)[at] for at in self._places(list(row), f"{self.name}:{line}")]
                yield line, [row.get(key) for key in keys]

    def _parquet_rows(self) -> Iterator[_Row]:
        arrow, parquet = (from_extra(name, "tables", "Parquet") for name in ("pyarrow", "pyarrow.parquet"))
        try:
            table = parquet.ParquetFile(self.file)
            names = table.schema_arrow.names
            keys = [names[at] for at in self._places(names, self.name)]
            batches = table.iter_batches(_PARQUET_ROWS, columns=list(dict.fromkeys(keys)))
            rows = (row for batch in batches for row in zip(*(batch[key].to_pylist() for key in keys), strict=True))
            yield from enumerate(rows, 1)
        except (arrow.ArrowException, OSError) as error:
            raise InputError(f"{self.name} is a damaged Parquet file ({error}). Write it again.") from error

    def _places(self, header: Sequence[str], place: str) -> list[int]:
        """A name is taken exactly if it can be, and else in any letter case."""
        places = []
        for name in self._wanted:
            found = [at for at, each in enumerate(header) if each == name]
            found = found or [at for at, each in enumerate(header) if folded(each) == folded(name)]
            if len(found) != 1:
                cause = f"{counted(len(found), 'column')} are called" if found else "there is no column"
                raise InputError(f"{place}: {cause} {excerpt(name)}. Name one of: {listed_columns(header)}.")
            places += found
        return places


def is_parquet(file: File) -> bool:
    """Parquet is read from its end, so a pipe is never taken for it."""
    if isinstance(file, Path):
        if not file.is_file():
            return False
        with file.open("rb") as opened:
            return opened.read(len(_PARQUET)) == _PARQUET
    if not getattr(file, "seekable", bool)():
        return False
    place, start = file.tell(), file.read(len(_PARQUET))
    file.seek(place)
    return start == _PARQUET


def columns_in(lines: Sequence[str]) -> list[str]:
    """Return the likely names of a table's columns, given its first lines."""
    try:
        return list(map(str, json.loads(lines[0]).keys()))
    except (ValueError, LookupError, AttributeError, RecursionError):
        return _header(lines, None)[2]


def listed_columns(names: Sequence[str]) -> str:
    return ", ".join(excerpt(name, 30) for name in names[:20]) or "(it has none)"


def _header(lines: Sequence[str], wanted: str | None) -> tuple[int, str, list[str]]:
    """Return the line, the separator and the cells of the first row that has the `wanted` name, or else the widest.

    A table of one column gets the tab as its separator, so that its commas need no quotes.
    """
    filled = islice(((number, line) for number, line in enumerate(lines, 1) if line.strip()), _TITLE_ROWS)
    rows = [
        (
            number,
            separator,
            [cell.strip() for cell in next(csv.reader([line.strip("\r\n")[:10_000]], delimiter=separator))],
        )
        for number, line in filled
        for separator in _SEPARATORS
    ]
    named = [row for row in rows if wanted is not None and folded(wanted) in map(folded, row[2])]
    tidy = [row for row in rows if all(len(cell) < 40 for cell in row[2])]
    return max(named or tidy or rows, key=lambda row: (len(row[2]), -row[0]), default=(1, ",", []))


def _quotes_nothing(lines: Sequence[str], width: int) -> bool:
    """Many TSV files do, and their texts' own quotes then fail to pair up, or pair up across rows by chance."""
    plain = [line.count("\t") + 1 for line in lines if line.strip()]
    reader = csv.reader([*lines, "\n"], delimiter="\t", strict=True)
    try:
        quoted = [cells for cells in reader if cells]
    except csv.Error:  # at the very end, the sample may only have cut a cell short
        return set(plain) == {width} and (width > 1 or reader.line_num <= len(lines))
    return width > 1 and set(plain) == {width} and len(plain) > len(quoted)


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    """Yield lines with their own endings, as a cell may hold any."""
    held = ""
    for block in blocks:
        *lines, held = io.StringIO(held + block, newline="").readlines() or [""]
        yield from lines
    yield from filter(None, [held])
