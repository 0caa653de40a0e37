"""Splitting a table whose cells are running text, with any line breaks, quotes and delimiters."""

import csv
import io
from typing import NamedTuple

from parsuite.corpus.spreadsheet import Row

TITLE_LINES = 5  # the header is among so many rows


class Split(NamedTuple):
    """`tidiness` is the share of rows with the header's width. The rows end at a `broken` line, if there is one."""

    rows: list[Row]
    tidiness: float
    broken: int | None


def split_table(text: str) -> Split:
    """Split by whichever of tab, comma and semicolon gives most rows one width."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    quoted, plain = _split(text, "\t", csv.QUOTE_MINIMAL), _split(text, "\t", csv.QUOTE_NONE)
    # Many TSV files quote nothing, and their texts' own quotes may pair up across rows by chance.
    is_plain = quoted.broken or (plain.tidiness >= quoted.tidiness > 0 and len(plain.rows) > len(quoted.rows))
    splits = [plain if is_plain else quoted, *(_split(text, each, csv.QUOTE_MINIMAL) for each in ",;")]
    return max(splits, key=lambda each: each.tidiness)


def _split(text: str, delimiter: str, quoting: int) -> Split:
    options = {"delimiter": delimiter, "quoting": quoting, "skipinitialspace": delimiter != "\t", "strict": True}
    reader = csv.reader(io.StringIO(text), **options)  # type: ignore[arg-type]
    rows, line, broken = [], 1, None
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        broken = line
    widths = [len(row.cells) for row in rows]
    tidiness = max((widths.count(each) / len(rows) for each in widths[:TITLE_LINES] if each > 1), default=0)
    return Split(rows, tidiness, broken)
