"""Which column of another system's table holds its predictions. A copy of the gold often stands beside it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

from parsuite.base.messages import excerpt
from parsuite.classify.row_keys import KEY
from parsuite.classify.svmlight import plain_number
from parsuite.corpus.tables.rows import Row, Table, folded
from parsuite.errors import InputError

_PREDICTED = re.compile(r"\bpred|\by ?hat\b")
_NO_PREDICTION = re.compile(
    r"\b(true|truth|gold|actual|expected|correct|domain|genre|fold|seed|prob\w*|conf|confidence|score|margin)\b"
)
_FRACTION = re.compile(r"-?\d*\.\d+(e-\d+)?")


def plain_label(label: str) -> str:
    """Return a label as it is compared with the gold's, in which `True` is `true`, and `1.0` is `1`."""
    return folded(plain_number(label))


def with_predictions_as_labels(gold: Sequence[str | None], table: Table) -> Table:
    """Return the table with the heading `label` over its predictions alone. `gold` has each document's label."""
    header = list(map(folded, table.header.cells))
    rows = [row.cells for row in table.rows(range(len(header))) if len(row.cells) == len(header)]
    classes = {plain_label(label) for label in gold if label}
    if len(rows) < len(gold) and classes.intersection(map(plain_label, table.header.cells)):  # it has no header
        if len(header) > 1:
            return table
        return replace(table, header=Row(0, ["label"]), rows=lambda places: chain([table.header], table.rows(places)))
    possible = [
        at
        for at, name in enumerate(header)
        if not (KEY.fullmatch(name) or _NO_PREDICTION.search(name) or _has_fractions(rows, at, classes))
    ]
    holding = [at for at in possible if 2 * sum(plain_label(row[at]) in classes for row in rows) > len(rows)]
    by_preference = (
        [at for at in possible if header[at] == "prediction"],
        [at for at in holding if _PREDICTED.search(header[at])],
        [at for at in possible if _PREDICTED.search(header[at])],
        holding,
    )
    chosen = next(filter(None, by_preference), [])
    if len(chosen) > 1:
        names = " and ".join(excerpt(table.header.cells[at]) for at in chosen)
        raise InputError(f"{table.name}: {names} each hold labels. Call the one to be scored `prediction`.")
    if not chosen:
        return table
    is_gold = [plain_label(row[chosen[0]]) for row in rows] == [plain_label(label or "") for label in gold]
    if is_gold and not _PREDICTED.search(header[chosen[0]]) and any(map(_PREDICTED.search, header)):
        raise InputError(
            f"{table.name}: {excerpt(table.header.cells[chosen[0]])} is a copy of the gold, and no other column holds "
            "classes. Give the predicted classes in a column called `prediction`."
        )
    cells = ["" if name == "label" else cell for name, cell in zip(header, table.header.cells, strict=True)]
    cells[chosen[0]] = "label"
    return replace(table, header=Row(table.header.line, cells))


def _has_fractions(rows: Sequence[Sequence[str]], column: int, classes: Collection[str]) -> bool:
    """Those that are no classes are probabilities."""
    return any(_FRACTION.fullmatch(label := plain_label(row[column])) and label not in classes for row in rows)
