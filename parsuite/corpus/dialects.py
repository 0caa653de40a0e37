"""Finding a delimited table's header, separator and quoting from its first lines, and then its rows."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from parsuite.corpus.delimited import allow_long_cells
from parsuite.corpus.spreadsheet import folded

_SEPARATORS = "\t,;|"  # a table of one column gets the first, so that its commas need no quotes
_TITLE_ROWS = 5  # the header is among so many


class Dialect(NamedTuple):
    """`top` is the header's last line, and `options` are for `csv.reader`."""

    top: int
    header: list[str]
    options: dict[str, Any]

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str] | None]]:
        """Yield each row after the header with its line, or None where its quotes are wrong."""
        taken: list[str] = []

        def remembered() -> Iterator[str]:
            for each in islice(lines, self.top, None):
                taken.append(each)
                yield each

        reader, line = csv.reader(remembered(), strict=True, **self.options), self.top + 1
        while True:
            try:
                yield line, next(reader)
            except StopIteration:
                return
            except csv.Error:  # in a TSV file, this may be the first sign that it quotes nothing
                plain = taken[0].rstrip("\r\n").split("\t")
                is_plain = self.options["delimiter"] == "\t" and len(taken) == 1 and len(plain) == len(self.header)
                yield line, plain if is_plain else None
            line += len(taken)
            taken.clear()


def dialect_of(sample: Sequence[str], wanted: str | None) -> Dialect:
    """The header is the first row with the `wanted` name that has only titles above it."""
    allow_long_cells()
    found = [each for separator in _SEPARATORS for each in _possible_headers(sample, separator)]
    named = [each for each in found if wanted is not None and folded(wanted) in map(folded, each.header)]
    dialect = max(
        named or found,
        key=lambda each: (_filled(each.header) > 1, -each.top, len(each.header)),
        default=Dialect(1, [], {"delimiter": ","}),
    )
    return _with_quoting(dialect, sample)


def _possible_headers(sample: Sequence[str], separator: str) -> Iterator[Dialect]:
    """A row below the first must be fuller than those above it, and as wide as most of those below."""
    is_padded = any(f"{separator} " in line for line in sample[:1]) and separator != "\t"
    options: dict[str, Any] = {"delimiter": separator, "skipinitialspace": is_padded}
    reader = csv.reader(sample, **options)
    rows = [(reader.line_num, cells) for cells in reader if _filled(cells)]
    for at, (top, cells) in enumerate(rows[:_TITLE_ROWS]):
        below = [len(each) == len(cells) for _, each in rows[at + 1 :]]
        is_below_titles = all(_filled(each) < _filled(cells) for _, each in rows[:at]) and 2 * sum(below) > len(below)
        if not at or is_below_titles:
            yield Dialect(top, [cell.strip() for cell in cells], options)


def _with_quoting(dialect: Dialect, sample: Sequence[str]) -> Dialect:
    top, header, options = dialect
    body, width = sample[top:], len(header)
    if "".join(sample[top - 1 : top]).startswith('"'):  # as R writes it, perhaps with \" and with row names
        if _strict_widths(body, options) is None and _strict_widths(body, options | {"escapechar": "\\"}) is not None:
            options = options | {"escapechar": "\\"}
        has_row_names = set(_strict_widths(body, options) or ()) == {width + 1} and body[0].startswith('"')
        return Dialect(top, ["", *header] if has_row_names else header, options)
    if options["delimiter"] != "\t":
        return dialect
    # Many TSV files quote nothing. Their texts' own quotes then fail to pair up, or pair up across rows by chance.
    plain, quoted = [line.count("\t") + 1 for line in body if line.strip()], _strict_widths(body, options)
    is_plain = set(plain) == {width} and (quoted is None or (width > 1 and len(plain) > len(quoted)))
    return dialect._replace(options=options | {"quoting": csv.QUOTE_NONE}) if is_plain else dialect


def _strict_widths(lines: Sequence[str], options: dict[str, Any]) -> list[int] | None:
    """Return None if the quotes are wrong. At the very end, the sample may only have cut a cell short."""
    reader, widths = csv.reader([*lines, "\n"], strict=True, **options), []
    try:
        for cells in filter(None, reader):
            widths.append(len(cells))
    except csv.Error:
        return widths if reader.line_num > len(lines) and widths else None
    return widths


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
