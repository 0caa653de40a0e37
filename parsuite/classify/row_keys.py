"""Pairing predictions with the gold by a column that is not called `id`, such as `review_id`."""

import logging
import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from parsuite.base.files import PathLike
from parsuite.base.messages import excerpt
from parsuite.classify.documents import Documents
from parsuite.classify.reading import DocumentReader
from parsuite.corpus.tables.rows import Row, Table, folded
from parsuite.errors import InputError

KEY = re.compile(r"(.* )?(id|idx|index)|unnamed: \d+|")

_log = logging.getLogger(__name__)


def key_columns(table: Table) -> dict[str, list[str]]:
    """Return the cells of each column that tells the rows apart, by its heading."""
    width = len(table.header.cells)
    places = [at for at, name in enumerate(table.header.cells) if KEY.fullmatch(folded(name))]
    rows = [row.cells for row in table.rows(range(width)) if row.filled and len(row.cells) == width] if places else []
    columns = {table.header.cells[at]: [" ".join(row[at].split()) for row in rows] for at in places}
    return {name: cells for name, cells in columns.items() if len(set(cells)) == len(cells)}


def rows_by_key(
    keys: dict[str, list[str]], gold: Documents, path: PathLike, gold_reader: DocumentReader
) -> list[int] | None:
    """Return the row of each gold document, by the first of the `keys` that the gold has too."""
    for name, cells in keys.items():
        names_ids, row_of = folded(name).endswith("id"), {cell: at for at, cell in enumerate(cells)}
        if _counts_up(cells) and not names_ids:  # an index that was made anew says no more than the order does
            continue
        own = _column_of_gold(name, gold, gold_reader)
        wanted = own or [each.id or "" for each in gold]
        if len(set(wanted)) == len(wanted) and row_of.keys() >= set(wanted):
            return [row_of[each] for each in wanted]
        if own and names_ids and (lacking := next((each for each in own if each not in row_of), None)):
            raise InputError(
                f"{path} has no row whose {excerpt(name)} is {excerpt(lacking)}, as the gold does. "
                "Make the two agree, or drop that column to pair the rows in order."
            )
    if unused := next((name for name, cells in keys.items() if not _counts_up(cells)), None):
        _log.warning("%s is paired with the gold in order, as the gold lacks its column %s.", path, excerpt(unused))
    return None


def _counts_up(cells: list[str]) -> bool:
    return any(cells == list(map(str, range(start, start + len(cells)))) for start in (0, 1))


def _column_of_gold(name: str, gold: Documents, reader: DocumentReader) -> list[str] | None:
    """A document keeps none of its table's other columns, so the files are read again."""
    reader = replace(reader, relabelled=partial(_with_id_column, name))
    cells: dict[str, str | None] = {}
    for file in filter(os.path.isfile, dict.fromkeys(each.place.rpartition(":")[0] for each in gold)):
        with suppress(InputError):  # it has no such column
            cells |= {each.place: each.id for each in reader.stream(file, needs=("id",))}
    found = [cells.get(each.place) or "" for each in gold]
    return found if all(found) else None


def _with_id_column(name: str, table: Table) -> Table:
    cells = ["id" if folded(cell) == folded(name) else "other" for cell in table.header.cells]
    return replace(table, header=Row(table.header.line, cells))
