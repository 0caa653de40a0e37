"""The rows of an Excel workbook (XLSX)."""

import logging
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import IO, Any, NamedTuple

from parsuite.corpus.spreadsheet import folded
from parsuite.errors import InputError, ParsuiteError
from parsuite.extras import from_extra
from parsuite.messages import excerpt

_log = logging.getLogger(__name__)
_LARGEST_BYTES = 2 << 30  # unpacked; the texts of all cells are held in memory
_MOST_ROWS = 1 << 20  # Excel's own limit
_TITLE_ROWS = 100  # at most, above the header
_DAMAGE = (
    *(ValueError, LookupError, TypeError, ArithmeticError, SyntaxError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError),
)

NumberedRow = tuple[int, Sequence[Any]]


class _Header(NamedTuple):
    sheet: Any
    row: int
    has_column: bool


def workbook_rows(file: IO[bytes], name: str, column: str) -> Iterator[NumberedRow]:
    """Yield the header and the rows below it, of the first sheet that has the `column`. A formula gives its value."""
    try:
        with closing(_opened(file, name)) as workbook:
            headers = [_header_of(sheet, column) for sheet in workbook.worksheets]
            chosen, *others = [each for each in headers if each.has_column] or headers[:1]
            if others:
                read, unread = excerpt(chosen.sheet.title), ", ".join(excerpt(each.sheet.title) for each in others)
                _log.warning("%s: only the sheet %s is read. To read %s too, save each as CSV.", name, read, unread)
            yield from _up_to_last_filled(_rows_of(chosen.sheet, chosen.row), name)
    except ParsuiteError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name} is not an Excel workbook, or is damaged. Save it as XLSX or CSV.") from error


def _opened(file: IO[bytes], name: str) -> Any:
    excel = from_extra("openpyxl", "tables", "An Excel workbook")
    with zipfile.ZipFile(file) as archive:
        if sum(each.file_size for each in archive.infolist()) > _LARGEST_BYTES:
            raise InputError(f"{name} has over {_LARGEST_BYTES >> 30} GB when unpacked. Save it as CSV.")
    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        return excel.load_workbook(file, read_only=True, data_only=True, keep_links=False)


def _header_of(sheet: Any, column: str) -> _Header:
    """If no row names the column, the fullest is the likeliest header."""
    top = dict(islice(_rows_of(sheet, 1), _TITLE_ROWS))
    named = [row for row, cells in top.items() if folded(column) in (folded(str(each)) for each in cells if each)]
    fullest = max(named or top, key=lambda row: _filled(top[row]), default=1)
    return _Header(sheet, fullest, bool(named))


def _rows_of(sheet: Any, first: int) -> Iterator[NumberedRow]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs record too few rows
    for row, cells in enumerate(sheet.iter_rows(min_row=first, values_only=True), first):
        yield row, [unescape(each) if isinstance(each, str) else each for each in cells]


def _up_to_last_filled(rows: Iterator[NumberedRow], name: str) -> Iterator[NumberedRow]:
    """Formatting alone can give a sheet a million empty rows at its end."""
    last = None
    for row, cells in rows:
        if row > _MOST_ROWS:
            raise InputError(f"{name} has over {_MOST_ROWS:,} rows, which no workbook can. Save it as CSV.")
        if _filled(cells):
            yield from ((empty, ()) for empty in range((last or row) + 1, row))
            yield row, cells
            last = row


def _filled(cells: Sequence[Any]) -> int:
    return sum(each not in (None, "") for each in cells)
