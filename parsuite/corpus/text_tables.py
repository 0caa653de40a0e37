"""The texts in one column of a table: CSV, TSV, JSON, Parquet or Excel. All are streamed, except a JSON array."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from parsuite.corpus.decoding import File, normalised, numbered_lines, raw_blocks
from parsuite.corpus.delimited import lines_in
from parsuite.corpus.dialects import dialect_of
from parsuite.corpus.limits import LONGEST_ROW, whole_text, with_short_lines
from parsuite.corpus.spreadsheet import folded
from parsuite.corpus.texts import Text, as_cell, writable
from parsuite.corpus.workbooks import workbook_rows
from parsuite.errors import InputError, UsageError
from parsuite.extras import from_extra
from parsuite.messages import counted, excerpt

_SAMPLE_ROWS = 1_000
_PARQUET, _ZIP = b"PAR1", b"PK\x03\x04"
_PARQUET_ROWS, _PARQUET_BYTES = 2_000, 20_000_000  # at most, in a batch

_Row = tuple[int, Sequence[Any] | str]  # a line, with the values of the wanted columns or with what is wrong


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
    """`invalid` is told of each row that cannot be read. `id_prefix` goes before a row's number."""

    file: File
    name: str
    columns: TextColumns
    encoding: str | None
    invalid: Callable[[int, str], None]
    id_prefix: str

    def texts(self) -> Iterator[Text]:
        """Without a column of ids, the rows are numbered from 1, empty and invalid ones too."""
        for number, (line, values) in enumerate(self._rows(), 1):
            if isinstance(values, str):
                self.invalid(line, values)
            elif None in (cells := [as_cell(each) for each in values]):
                at = cells.index(None)
                self.invalid(
                    line, f"{excerpt(self._wanted[at])} is not text, but of the type {type(values[at]).__name__}."
                )
            else:
                content, *others = map(str, cells)
                name = writable(others[0]) if self.columns.id is not None else f"{self.id_prefix}{number}"
                yield Text(name, content, line, writable(others[-1]) if self.columns.domain is not None else "")

    @property
    def _wanted(self) -> list[str]:
        return [name for name in self.columns if name is not None]

    def _rows(self) -> Iterator[_Row]:
        if _starts_with(self.file, _PARQUET):
            return self._parquet_rows()
        if _starts_with(self.file, _ZIP):
            return self._workbook_rows()
        blocks = raw_blocks(self.file, self.encoding)
        first = next(blocks, "").removeprefix("\ufeff")
        blocks, is_json = chain([first], blocks), re.match(r'\s*(\[\s*)?\{\s*"', first)
        if is_json and first.lstrip()[0] == "[":
            return self._json_rows([whole_text(blocks, self.name, "Write it as JSON Lines.")], is_array=True)
        blocks = with_short_lines(blocks, self.name, LONGEST_ROW, "Give each text a row of its own.")
        return self._json_rows(blocks, is_array=False) if is_json else self._delimited_rows(lines_in(blocks))

    def _delimited_rows(self, lines: Iterator[str]) -> Iterator[_Row]:
        """A blank line is a row only in a table of one column."""
        sample = list(islice(lines, _SAMPLE_ROWS))
        dialect = dialect_of(sample, self.columns.text)
        places, width = self._places(dialect.header, f"{self.name}:{dialect.top}"), len(dialect.header)
        for line, cells in dialect.rows(chain(sample, lines)):
            if cells is None:  # where the next row starts is not known, so there is no going on
                raise InputError(
                    f"{self.name}:{line}: a quote is not closed at the end of its cell. Double any within a text."
                )
            if any(map(str.strip, cells[width:])):
                yield line, f"The row has {counted(len(cells), 'cell')}, but the header has {width}."
            elif cells or width == 1:
                yield line, [cells[at] if at < len(cells) else "" for at in places]

    def _json_rows(self, blocks: Iterable[str], *, is_array: bool) -> Iterator[_Row]:
        """An object that lacks a key has an empty cell there."""
        objects = _json_objects(blocks, is_array=is_array)
        sample = list(islice(objects, _SAMPLE_ROWS))
        names = list(dict.fromkeys(key for _, row in sample if isinstance(row, dict) for key in row))
        keys = [names[at] for at in self._places(names, self.name)] if names else self._wanted
        for line, row in chain(sample, objects):
            yield line, row if isinstance(row, str) else [row.get(key) for key in keys]

    def _parquet_rows(self) -> Iterator[_Row]:
        arrow, parquet = (from_extra(name, "tables", "Parquet") for name in ("pyarrow", "pyarrow.parquet"))
        try:
            table = parquet.ParquetFile(self.file)
            names = table.schema_arrow.names
            keys = [names[at] for at in self._places(names, self.name)]
            batches = table.iter_batches(_rows_per_batch(table.metadata), columns=list(dict.fromkeys(keys)))
            rows = (row for batch in batches for row in zip(*(batch[key].to_pylist() for key in keys), strict=True))
            yield from enumerate(rows, 1)
        except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise InputError(f"{self.name} is a damaged Parquet file ({error}). Write it again.") from error

    def _workbook_rows(self) -> Iterator[_Row]:
        with self.file.open("rb") if isinstance(self.file, Path) else nullcontext(self.file) as file:
            rows = workbook_rows(file, self.name, self.columns.text)
            top, header = next(rows, (1, ()))
            places = self._places([as_cell(each) or "" for each in header], f"{self.name}:{top}")
            for row, cells in rows:
                yield row, [cells[at] if at < len(cells) else "" for at in places]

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


def _rows_per_batch(metadata: Any) -> int:
    """Long texts are decoded a few at a time."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    row_bytes = max((each.total_byte_size // max(1, each.num_rows) for each in groups), default=0)
    return max(1, min(_PARQUET_ROWS, _PARQUET_BYTES // max(1, row_bytes)))


def refuse_binary_table(file: File, name: str) -> None:
    """For a file that is to be read as text."""
    for suffix, signature, kind in ((".parquet", _PARQUET, "a Parquet table"), (".xlsx", _ZIP, "an Excel workbook")):
        if name.lower().endswith(suffix) and _starts_with(file, signature):
            raise InputError(f"{name} is {kind}. Name its texts with --text-column.")


def _starts_with(file: File, signature: bytes) -> bool:
    """Parquet and workbooks are read from their end, so a pipe is never taken for one."""
    try:
        if isinstance(file, Path):
            if not file.is_file():
                return False
            with file.open("rb") as opened:
                return opened.read(len(signature)) == signature
        if not getattr(file, "seekable", bool)() or isinstance(file.read(0), str):
            return False
        place, start = file.tell(), file.read(len(signature))
        file.seek(place)
    except OSError:  # reading it as text will give the cause
        return False
    return start == signature


def columns_in(lines: Sequence[str]) -> list[str]:
    """Return the likely names of a table's columns, given its first lines."""
    try:
        return list(map(str, json.loads(lines[0]).keys()))
    except (ValueError, LookupError, AttributeError, RecursionError):
        return dialect_of(lines, None).header


def listed_columns(names: Sequence[str]) -> str:
    return ", ".join(excerpt(name, 30) for name in names[:20]) or "(it has none)"


def _json_objects(blocks: Iterable[str], *, is_array: bool) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Yield each object, or what is wrong with it. Numbers stay as they are written. An array is read whole."""
    for line, text in [(1, "".join(blocks))] if is_array else numbered_lines(normalised(blocks)):
        try:
            found = json.loads(text, parse_int=str, parse_float=lambda number: number.removesuffix(".0"))
        except (ValueError, RecursionError) as error:
            yield line + getattr(error, "lineno", 1) - 1, f"This is not JSON: {getattr(error, 'msg', error)}."
            continue
        for row in found if is_array else [found]:
            yield line, row if isinstance(row, dict) else "This is not a JSON object."
