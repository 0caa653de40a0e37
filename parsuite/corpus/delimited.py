"""Splitting a table into cells, by whichever separator fits it best."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Row(NamedTuple):
    line: int
    cells: list[str]


class Split(NamedTuple):
    """The rows that are not blank. They end at the `broken` line, if there is one whose quotes are wrong."""

    rows: list[Row]
    broken: int | None


def split_table(text: str, separators: Sequence[str], tidiness: Callable[[list[Row]], float], *, strict: bool) -> Split:
    """Split by the separator whose rows are tidiest. Unless it is `strict`, a stray quote is part of its cell."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))

    def split(separator: str) -> Split:
        quoted = _split(text, separator, csv.QUOTE_MINIMAL, strict)
        if separator != "\t":
            return quoted
        # Many TSV files quote nothing, and their texts' own quotes may pair up across rows by chance.
        plain = _split(text, separator, csv.QUOTE_NONE, strict)
        is_tidier = tidiness(plain.rows) >= tidiness(quoted.rows) > 0 and len(plain.rows) > len(quoted.rows)
        return plain if quoted.broken or (strict and is_tidier) else quoted

    return max(map(split, separators), key=lambda each: tidiness(each.rows))


def _split(text: str, separator: str, quoting: int, strict: bool) -> Split:
    if separator == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    options = {"quoting": quoting, "skipinitialspace": separator != "\t" or not strict, "strict": strict}
    reader = csv.reader(io.StringIO(text), delimiter=separator, **options)  # type: ignore[arg-type]
    rows, line = [], 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        return Split(rows, line)
    return Split(rows, None)
