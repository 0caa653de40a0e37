"""Which columns of a table hold the documents' texts, labels, domains and ids."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

from parsuite.corpus.tables.rows import Row, Table, Wanted, folded
from parsuite.errors import InputError

_USUAL_NAMES = {  # the likeliest first
    "text": ("text", "document", "content", "body", "review", "message", "sentence", "tweet", "comment", "doc"),
    "label": (
        *("label", "class", "category", "target", "sentiment", "topic", "y"),
        *("y true", "true label", "gold", "actual", "prediction", "predicted"),
    ),
    "domain": ("domain", "genre"),
    "id": ("id", "doc id"),
}
_MOST_LABELS = 1_000


def names_for(role: str, named: Mapping[str, str]) -> list[str]:
    """`named` has the columns that the user named, by their roles."""
    taken = set(map(folded, named.values()))
    return [named[role]] if role in named else [name for name in _USUAL_NAMES[role] if name not in taken]


def usual_places(table: Table, named: Mapping[str, str]) -> dict[str, int]:
    places = {
        role: next((at for at in map(table.find, names_for(role, named)) if at is not None), None)
        for role in _USUAL_NAMES
    }
    return {role: at for role, at in places.items() if at is not None}


def with_places(table: Table, named: Mapping[str, str], needs: Sequence[str]) -> tuple[Table, dict[str, int]]:
    """Return the table, and the column of each role that it has. The first of the `needs` is in every header."""
    if not named and len(table.header.cells) == 2 and not Wanted(names_for(needs[0], named)).are_in(table.header):
        table = _with_two_columns_named(table)
    places = usual_places(table, named)
    for role in dict.fromkeys([*needs, *(role for role in named if role != "text")]):
        if role in named:
            table.place_of(named[role])
        elif role not in places:
            raise InputError(
                f"{table.name}:{table.header.line}: which of {table.listed_columns} is the {role}? "
                f"Call it `{role}`, or name it with --{role}-column."
            )
    return table, places


def _with_two_columns_named(table: Table) -> Table:
    """Two columns can be told apart without their names: labels recur, and texts are longer and have spaces."""
    values, lengths, prose, count = (Counter[str](), Counter[str]()), [0, 0], [0, 0], 0
    for row in table.rows((0, 1)):
        count += 1
        for at, cell in enumerate(row.cells[:2]):
            lengths[at] += len(cell)
            prose[at] += " " in cell or not cell.isascii()
            if len(values[at]) < _MOST_LABELS:
                values[at][cell[:100]] += 1
    label = int(lengths[1] < lengths[0])
    first_label, first_text = table.header.cells[label], table.header.cells[1 - label]
    names_labels = folded(first_label) in _USUAL_NAMES["label"] and first_label not in values[label]
    is_data = first_label in values[label] or (len(first_text.split()) > 2 and not names_labels)
    recurs = first_label in values[label] or len(values[label]) < min(count, _MOST_LABELS)
    is_name = len(first_text.split()) == 1 and len(first_text) < 30 and first_text[-1:].isalnum()
    is_header = not is_data and (is_name or names_labels)
    if not (recurs and 2 * prose[1 - label] >= count and (is_data or is_header)):
        return table
    header = Row(table.header.line, ["text", "label"] if label else ["label", "text"])
    above = [*table.titles, table.header] if is_data else []
    return replace(table, header=header, rows=lambda places: chain(above, table.rows(places)))
