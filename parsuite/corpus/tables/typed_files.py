"""The table of words where cells have types: as a data frame, as Parquet, or as an Excel workbook."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from parsuite.base.arrays import Array
from parsuite.base.extras import from_extra
from parsuite.base.files import PathOrFile, is_compressed_name, name_of_file, replacing, replacing_archive
from parsuite.base.messages import excerpt
from parsuite.corpus.column import Column
from parsuite.corpus.tables.rows import Typed
from parsuite.corpus.tables.words import Cells, is_missing
from parsuite.errors import InputError, OutputError, UsageError

SHEET_WORDS = (1 << 20) - 1  # Excel's rows, less the header

_LONGEST_CELL = 32_767  # characters, in Excel
_EXACT_IN_EXCEL = 10**15


def to_pandas(cells: Cells) -> Any:
    pandas = from_extra("pandas", "tables", "A data frame")

    def series(column: Column | Array) -> Any:
        if not isinstance(column, Column):
            is_float = column.dtype.kind == "f"
            return column if is_float else pandas.arrays.IntegerArray(column.astype(np.int64), column < 0)
        if Typed in map(type, column.values):
            return pandas.Series(_values(column)).take(column.codes).reset_index(drop=True)
        return pandas.Series(column.tolist(), dtype=str)

    return pandas.DataFrame({name: series(column) for name, column in cells.items()})


def _values(column: Column) -> list[Any]:
    return [cell.value if isinstance(cell, Typed) else cell for cell in column.values]


def write_parquet(batches: Iterable[Cells], empty: Cells, output: PathOrFile) -> None:
    """The first batch gives the columns their types. The `empty` cells stand in if there is none."""
    _refuse_compression(output, "Parquet", ".parquet")
    arrow, parquet = (from_extra(name, "tables", "Parquet") for name in ("pyarrow", "pyarrow.parquet"))

    def array(column: Column | Array) -> Any:
        if not isinstance(column, Column):
            return arrow.array(column if column.dtype.kind == "f" else column.astype(np.int64), mask=is_missing(column))
        if Typed not in map(type, column.values):
            return arrow.array(column.values, arrow.string()).take(column.codes)
        kind = next(cell.kind for cell in column.values if isinstance(cell, Typed))
        try:
            return arrow.array(_values(column), arrow.type_for_alias(kind) if isinstance(kind, str) else kind).take(
                column.codes
            )
        except (arrow.ArrowException, OverflowError):  # a list of ids of several types
            return arrow.array(list(map(str, column.values)), arrow.string()).take(column.codes)

    tables = (arrow.table({name: array(column) for name, column in cells.items()}) for cells in chain(batches, [empty]))
    first = next(tables)
    with replacing(output) as file, parquet.ParquetWriter(file, first.schema) as writer:
        for table in filter(len, chain([first], tables)):
            if differing := [ours.name for ours, its in zip(first.schema, table.schema, strict=True) if ours != its]:
                raise InputError(
                    f"The input's tables differ in the type of the column that becomes {excerpt(differing[0])}. "
                    "Parse them one by one, or write CSV."
                )
            writer.write_table(table)


def write_workbook(batches: Iterable[Cells], empty: Cells, output: PathOrFile) -> None:
    """Text is stored as text, so that no word is run as a formula. Nothing is written until all is known to fit."""
    _refuse_compression(output, "A workbook", ".xlsx")
    excel = from_extra("xlsxwriter", "tables", "Writing a workbook")
    held = []
    words = 0
    for cells in batches:
        held.append(cells)
        words += len(cells["id"])
        check_sheet_holds(words, output)
        for name, column in cells.items():
            if isinstance(column, Column) and max(map(len, column.values), default=0) > _LONGEST_CELL:
                raise OutputError(
                    f"Cannot write {name_of_file(output)}: a cell of {excerpt(name)} has more than the "
                    f"{_LONGEST_CELL:,} characters that Excel allows. Write .parquet or .csv."
                )
    options = {"constant_memory": True, "use_zip64": True}
    with replacing_archive(output) as file, excel.Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet("words")
        sheet.freeze_panes(1, 0)
        rows = chain.from_iterable(zip(*map(_for_excel, cells.values()), strict=True) for cells in held)
        plain = workbook.add_format()
        for number, row in enumerate(chain([list(empty)], rows)):
            for place, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write_number(number, place, cell)
                elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take it for its own markup
                    sheet.write_rich_string(number, place, cell[0], plain, cell[1:])
                elif cell:
                    sheet.write_string(number, place, cell)


def check_sheet_holds(words: float, output: PathOrFile) -> None:
    if words > SHEET_WORDS:
        raise OutputError(
            f"Cannot write {name_of_file(output)}: the text has more than the {SHEET_WORDS:,} words for which a "
            "sheet has rows. Write .parquet or .csv, or parse the text in parts."
        )


def _for_excel(column: Column | Array) -> list[Any]:
    if not isinstance(column, Column):
        return np.where(is_missing(column), "", column.astype(object)).tolist()
    values = [
        value if type(value) in (int, float) and math.isfinite(value) and abs(value) < _EXACT_IN_EXCEL else str(cell)
        for cell, value in zip(column.values, _values(column), strict=True)
    ]
    return np.array(values, object)[column.codes].tolist()


def _refuse_compression(output: PathOrFile, title: str, suffix: str) -> None:
    if is_compressed_name(name := name_of_file(output)):
        raise UsageError(f"Cannot write {name}: {title} is compressed within. End the name with {suffix}.")
