"""Splitting a table into cells, by whichever separator fits it best."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

_LONGEST_CELL = 1 << 27  # characters


class Row(NamedTuple):
    line: int
    cells: list[str]


class Split(NamedTuple):
    """The rows that are not blank. They end at the `broken` line, if there is one whose quotes are wrong."""

    rows: list[Row]
    broken: int | None
    options: dict[str, Any]  # for `csv.reader`, but for `strict`


def lines_in(blocks: Iterable[str]) -> Iterator[str]:
    """Yield lines with their own endings, as a cell may hold any."""
    held = ""
    for block in blocks:
        *lines, held = io.StringIO(held + block, newline="").readlines() or [""]
        yield from lines
    yield from filter(None, [held])


def allow_long_cells() -> None:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))


def split_table(
    text: str, separators: Sequence[str], tidiness: Callable[[list[Row]], float], *, strict: bool, is_cut: bool = False
) -> Split:
    """Split by the separator whose rows are tidiest. Unless it is `strict`, a stray quote is part of its cell.

    A text that `is_cut` is the start of a file, and may end within a cell.
    """
    allow_long_cells()

    def split(separator: str) -> Split:
        quoted = _split(text, separator, csv.QUOTE_MINIMAL, strict, is_cut)
        if separator != "\t":
            return quoted
        # Many TSV files quote nothing, and their texts' own quotes may pair up across rows by chance.
        plain = _split(text, separator, csv.QUOTE_NONE, strict, is_cut)
        is_tidier = tidiness(plain.rows) >= tidiness(quoted.rows) > 0 and len(plain.rows) > len(quoted.rows)
        return plain if quoted.broken or (strict and is_tidier) else quoted

    return max(map(split, separators), key=lambda each: tidiness(each.rows))


def _split(text: str, separator: str, quoting: int, strict: bool, is_cut: bool) -> Split:
    if separator == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    options: dict[str, Any] = {"delimiter": separator, "quoting": quoting}
    options["skipinitialspace"] = separator != "\t" or not strict
    reader, rows, line = csv.reader(io.StringIO(text), strict=strict, **options), [], 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        return Split(rows, None if is_cut and reader.line_num >= text.count("\n") else line, options)
    return Split(rows, None, options)
