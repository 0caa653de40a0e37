"""Sentences as a table with a row for each word: as CSV, TSV, JSON Lines, Parquet or a data frame."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from parsuite.base.arrays import Array
from parsuite.base.extras import from_extra
from parsuite.base.files import PathOrFile, is_compressed_name, name_of_file, replacing
from parsuite.base.results import guarded
from parsuite.corpus.column import Column
from parsuite.corpus.confidence import KEYS, read_confidences
from parsuite.corpus.documents import DocumentPlace
from parsuite.corpus.numbering import NUMBER_TO_COME, Template, numbered_names
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.spans import spans_in
from parsuite.errors import UsageError

_SEPARATORS = {"csv": ",", "tsv": "\t"}

# Text is a Column. A missing whole number is negative, and a missing confidence NaN.
Cells = dict[str, Any]


def cells_of(sentences: Sentences, place: DocumentPlace, *, confidence: bool) -> Cells:
    """`sent_id` has a value for each sentence, in order. One without an id is to get its number."""
    owners, spans = sentences.sentence_of_words(), spans_in(sentences)
    places = [(place := place.after(frame)) for frame in sentences.frames]
    ids = tuple(frame.comment("sent_id") or NUMBER_TO_COME for frame in sentences.frames)
    cells: Cells = {
        "doc_id": Column.of([place.name for place in places]).take(owners),
        "sent_id": Column(ids, owners.astype(np.int32)),
        "id": sentences.word_ids(),
    }
    cells |= {name: sentences[name] for name in ("form", "lemma", "upos", "xpos", "feats")}
    cells |= {"head": sentences.heads, "deprel": sentences["deprel"], "start": spans[:, 0], "end": spans[:, 1]}
    if confidence:
        misc = sentences["misc"]
        confidences = [read_confidences(cell) for cell in misc.values]
        for name in KEYS:
            chances = np.array([by_name.get(name, np.nan) for by_name in confidences], np.float64)[misc.codes]
            cells[f"{name}_confidence"] = chances[sentences.offsets[owners]] if name == "sentence" else chances
    cells["row"] = np.array([place.row for place in places], np.int64)[owners]
    return cells


def numbered_cells(cells: Cells, first: int) -> Cells:
    ids = cells["sent_id"]
    return cells | {"sent_id": Column(tuple(numbered_names(ids.values, count(first))), ids.codes)}


def header(cells: Cells, table_format: str) -> str:
    return _SEPARATORS[table_format].join(cells) + "\n" if table_format in _SEPARATORS else ""


def as_template(cells: Cells, table_format: str) -> Template:
    as_text: Callable[[str], str]
    if separator := _SEPARATORS.get(table_format):
        as_text, missing, row = partial(_delimited_cell, separator), "", separator.join(["%s"] * len(cells))
    else:
        as_text, missing, row = _json_cell, "null", "{" + ", ".join(f'"{name}": %s' for name in cells) + "}"
    columns = [
        _written(column, partial(_id_cell, as_text) if name == "sent_id" else as_text, missing)
        for name, column in cells.items()
    ]
    ids = cells["sent_id"]
    is_unnumbered = ids.compute(lambda name: name.endswith(NUMBER_TO_COME), np.bool_)
    text = "".join(map((row + "\n").__mod__, zip(*columns, strict=True)))
    return Template.of(text, ids.codes[is_unnumbered].astype(np.int64))


def rows_with_escaped_ids(cells: Cells) -> tuple[int, ...]:
    is_escaped = cells["doc_id"].compute(lambda name: guarded(name) != name, np.bool_)
    return tuple(np.unique(cells["row"][is_escaped]).tolist())


def to_pandas(cells: Cells) -> Any:
    pandas = from_extra("pandas", "tables", "A data frame")

    def series(column: Column | Array) -> Any:
        if isinstance(column, Column):
            return pandas.Series(column.tolist(), dtype=str)
        return column if column.dtype.kind == "f" else pandas.arrays.IntegerArray(column.astype(np.int64), column < 0)

    return pandas.DataFrame({name: series(column) for name, column in cells.items()})


def write_parquet(batches: Iterable[Cells], empty: Cells, output: PathOrFile) -> None:
    """The `empty` cells give the columns, as there may be no batch."""
    if is_compressed_name(name := name_of_file(output)):
        raise UsageError(f"Cannot write {name}: Parquet is compressed within. End the name with .parquet.")
    arrow, parquet = (from_extra(name, "tables", "Parquet") for name in ("pyarrow", "pyarrow.parquet"))

    def array(column: Column | Array) -> Any:
        if isinstance(column, Column):
            return arrow.array(column.values, arrow.string()).take(column.codes)
        return arrow.array(column if column.dtype.kind == "f" else column.astype(np.int64), mask=_is_missing(column))

    def table(cells: Cells) -> Any:
        return arrow.table({name: array(column) for name, column in cells.items()})

    with replacing(output) as file, parquet.ParquetWriter(file, table(empty).schema) as writer:
        for cells in batches:
            writer.write_table(table(cells))


def _written(column: Column | Array, as_text: Callable[[str], str], missing: str) -> list[str]:
    if isinstance(column, Column):
        return Column(tuple(map(as_text, column.values)), column.codes).tolist()
    values, codes = np.unique(column, return_inverse=True)
    numbers = (
        missing if is_gap else str(value) for value, is_gap in zip(values.tolist(), _is_missing(values), strict=True)
    )
    return Column(tuple(numbers), codes.astype(np.int32)).tolist()


def _is_missing(numbers: Array) -> Array:
    return ~(numbers >= 0)


def _id_cell(as_text: Callable[[str], str], name: str) -> str:
    """An id is quoted and escaped as it will be with its number."""
    if not name.endswith(NUMBER_TO_COME):
        return as_text(name)
    before, _, after = as_text(name[:-1] + "0").rpartition("0")
    return before + NUMBER_TO_COME + after


def _delimited_cell(separator: str, cell: str) -> str:
    if cell.isalnum():
        return cell
    cell = guarded(cell)
    return cell if set(cell).isdisjoint(separator + '"\r\n') else '"' + cell.replace('"', '""') + '"'


def _json_cell(cell: str) -> str:
    """Some readers would take the rarer line separators for the end of a row."""
    return json.dumps(cell, ensure_ascii=not cell.isprintable())
