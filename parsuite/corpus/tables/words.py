"""Sentences as a table with a row for each word: its columns, and how CSV, TSV and JSON Lines have them."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress, count
from typing import Any

import numpy as np

from parsuite.base.arrays import Array, Longs
from parsuite.base.results import guarded
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.confidence import KEYS, read_confidences
from parsuite.corpus.documents import DocumentPlace
from parsuite.corpus.noun_phrases import phrase_numbers
from parsuite.corpus.numbering import NUMBER_TO_COME, Template, numbered_names
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.tables.rows import Typed, folded
from parsuite.corpus.text.spans import spans_in

_SEPARATORS = {"csv": ",", "tsv": "\t"}

# Text is a Column. A missing whole number is negative, and a missing confidence NaN.
Cells = dict[str, Any]


def cells_of(
    sentences: Sentences, place: DocumentPlace, *, confidence: bool, has_domains: bool, kept: Sequence[str] = ()
) -> Cells:
    """`sent_id` has a value for each sentence, in order. One without an id is to get its number."""
    owners, spans = sentences.sentence_of_words(), spans_in(sentences)
    places = [(place := place.after(frame, has_domains)) for frame in sentences.frames]
    ids = tuple(frame.comment("sent_id") or NUMBER_TO_COME for frame in sentences.frames)
    cells: Cells = {
        "doc_id": _of_sentences([place.name for place in places], owners),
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
    heads = sentences.head_indices()
    for name in ("form", "lemma", "upos"):
        column = sentences[name]
        codes = np.where(heads >= 0, column.codes[heads.clip(0)], len(column.values))
        cells[f"head_{name}"] = Column((*column.values, BLANK), codes.astype(np.int32))
    cells["phrase"] = phrase_numbers(sentences)
    if has_domains:
        cells["domain"] = _of_sentences([place.domain for place in places], owners)
    for at, name in enumerate(kept):
        while folded(name) in map(folded, cells):
            name = f"input_{name}"
        cells[name] = _of_sentences([frame.text.kept[at] if frame.text else "" for frame in sentences.frames], owners)
    return cells


def _of_sentences(cells: Sequence[str], owners: Longs) -> Column:
    """The sentences of one text share their cell. Equal ones of other texts stay apart, as their types may differ."""
    is_new = [not at or cell is not cells[at - 1] for at, cell in enumerate(cells)]
    return Column(tuple(compress(cells, is_new)), (np.cumsum(is_new, dtype=np.int32) - np.int32(1))[owners])


def numbered_cells(cells: Cells, first: int) -> Cells:
    ids = cells["sent_id"]
    return cells | {"sent_id": Column(tuple(numbered_names(ids.values, count(first))), ids.codes)}


def header(cells: Cells, table_format: str) -> str:
    if not (separator := _SEPARATORS.get(table_format)):
        return ""
    return separator.join(_delimited_cell(separator, name) for name in cells) + "\n"


def as_template(cells: Cells, table_format: str) -> Template:
    as_text: Callable[[str], str]
    if separator := _SEPARATORS.get(table_format):
        as_text, missing, row = partial(_delimited_cell, separator), "", separator.join(["%s"] * len(cells))
    else:
        keys = (_json_cell(name).replace("%", "%%") for name in cells)
        as_text, missing, row = _json_cell, "null", "{" + ", ".join(f"{key}: %s" for key in keys) + "}"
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


def _written(column: Column | Array, as_text: Callable[[str], str], missing: str) -> list[str]:
    if isinstance(column, Column):
        return Column(tuple(map(as_text, column.values)), column.codes).tolist()
    values, codes = np.unique(column, return_inverse=True)
    numbers = (
        missing if is_gap else str(value) for value, is_gap in zip(values.tolist(), is_missing(values), strict=True)
    )
    return Column(tuple(numbers), codes.astype(np.int32)).tolist()


def is_missing(numbers: Array) -> Array:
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
    if isinstance(cell, Typed) and isinstance(cell.value, int | float | None):
        with suppress(ValueError):  # JSON has no infinity
            return json.dumps(cell.value, allow_nan=False)
    return json.dumps(cell, ensure_ascii=not cell.isprintable())
