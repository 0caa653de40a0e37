"""The tables of an Excel workbook (XLSX): one for each sheet that is not hidden."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, Any

from parsuite.base.extras import from_extra
from parsuite.base.messages import excerpt
from parsuite.corpus.tables.rows import (
    TOP_ROWS,
    Row,
    Table,
    Unreadable,
    Wanted,
    as_cell,
    find_header,
    without_blank_rows,
)
from parsuite.errors import InputError, ParsuiteError

WORKBOOK_PART = "xl/workbook.xml"

_LARGEST_BYTES = 2 << 30  # unpacked; the texts of all cells are held in memory
_MOST_ROWS = 1 << 20  # Excel's own limit
_DAMAGE = (
    *(ValueError, LookupError, TypeError, ArithmeticError, SyntaxError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError),
)


def workbook_tables(file: IO[bytes], name: str, wanted: Wanted) -> list[Table]:
    """Where several sheets have a table, each is named with its sheet."""
    excel = from_extra("openpyxl", "tables", "An Excel workbook")
    with explaining_damage(name), warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        archive = zipfile.ZipFile(file)
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_BYTES:
            raise InputError(f"{name} has over {_LARGEST_BYTES >> 30} GB when unpacked. Save it as CSV.")
        is_computed = b'fullCalcOnLoad="1"' not in archive.read(WORKBOOK_PART)
        values, formulas = (
            excel.load_workbook(file, read_only=True, data_only=data_only, keep_links=False)
            for data_only in (True, False)
        )
        sheets = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
    tables = []
    for sheet in sheets:
        rows = partial(_rows, sheet, formulas[sheet.title], name, is_computed=is_computed)
        top = list(islice(rows(), TOP_ROWS))
        width = max((len(row.cells) for row in top), default=0)
        titles, header = find_header([_of_width(row, width) for row in top], wanted)

        def below(places: object, rows: Any = rows, start: int = header.line, width: int = width) -> Iterator[Row]:
            return (_of_width(row, width) for row in without_blank_rows(islice(rows(), start, None), keeps_inner=True))

        tables.append(Table(name if len(sheets) == 1 else f"{name}[{sheet.title}]", header, below, titles))
    return tables


@contextmanager
def explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except ParsuiteError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name} is a damaged workbook or zip archive. Save it again, as XLSX or CSV.") from error


def _rows(values: Any, formulas: Any, name: str, *, is_computed: bool) -> Iterator[Row]:
    """A formula gives its saved value. An empty row has no cells."""
    from openpyxl.utils.escape import unescape

    def text_of(cell: Any, written: Any) -> str:
        # A program that writes a text with = in front makes it a formula, whose value is missing or a 0.
        lacks_value = cell.data_type != "str" and (cell.value is None or (cell.value == 0 and not is_computed))
        if written.data_type == "f" and (lacks_value or cell.value == "#NAME?"):
            return Unreadable(f"a formula without a value, {excerpt(str(written.value))} in {written.coordinate}")
        return as_cell(unescape(cell.value) if isinstance(cell.value, str) else cell.value)

    values.reset_dimensions()  # some programs record too few rows
    formulas.reset_dimensions()
    with explaining_damage(name):
        for line, pair in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
            if line > _MOST_ROWS:
                raise InputError(f"{name} has over {_MOST_ROWS:,} rows, which no workbook can. Save it as CSV.")
            cells = list(map(text_of, *pair))
            while cells and not cells[-1]:
                cells.pop()
            yield Row(line, cells)


def _of_width(row: Row, width: int) -> Row:
    return Row(row.line, (row.cells + [""] * width)[:width])
