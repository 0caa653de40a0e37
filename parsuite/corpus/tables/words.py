"""Sentences as a table with a row for each word: as CSV, TSV, JSON Lines, Parquet or a data frame."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np

from parsuite.base.arrays import Array
from parsuite.base.extras import from_extra
from parsuite.base.files import PathOrFile, is_compressed_name, name_of_file, replacing, write_text
from parsuite.base.messages import counted
from parsuite.base.results import guarded
from parsuite.corpus.column import Column
from parsuite.corpus.confidence import KEYS, read_confidences
from parsuite.corpus.documents import document_mark
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.spans import spans_in
from parsuite.errors import UsageError

_log = logging.getLogger(__name__)
_SEPARATORS = {"csv": ",", "tsv": "\t"}

# Text is a Column. A missing whole number is negative, and a missing confidence NaN.
_Cells = dict[str, Column | Array]


class WordTable:
    """With `confidence` it has a column for each kind. It must be given the batches of a corpus in order."""

    def __init__(self, *, confidence: bool) -> None:
        self._confidence = confidence
        self._file = self._document = ""
        self._sentence_count = self._row = 0

    def cells(self, sentences: Sentences) -> _Cells:
        owners, spans = sentences.sentence_of_words(), spans_in(sentences)
        documents, ids, rows = self._names(sentences)
        cells: _Cells = {"doc_id": Column.of(documents).take(owners), "sent_id": Column.of(ids).take(owners)}
        cells["id"] = sentences.word_ids()
        cells |= {name: sentences[name] for name in ("form", "lemma", "upos", "xpos", "feats")}
        cells |= {"head": sentences.heads, "deprel": sentences["deprel"], "start": spans[:, 0], "end": spans[:, 1]}
        if self._confidence:
            misc = sentences["misc"]
            found = [read_confidences(each) for each in misc.values]
            for name in KEYS:
                chances = np.array([each.get(name, np.nan) for each in found], np.float64)[misc.codes]
                cells[f"{name}_confidence"] = chances[sentences.offsets[owners]] if name == "sentence" else chances
        cells["row"] = np.array(rows, np.int64)[owners]
        return cells

    def write(self, batches: Iterable[Sentences], output: PathOrFile, table_format: str) -> None:
        if table_format == "parquet":
            return self._write_parquet(batches, output)
        return write_text(
            output,
            self._delimited(batches, _SEPARATORS[table_format])
            if table_format in _SEPARATORS
            else self._json_lines(batches),
        )

    def to_pandas(self, sentences: Sentences) -> Any:
        pandas = from_extra("pandas", "tables", "A data frame")

        def series(cells: Column | Array) -> Any:
            if isinstance(cells, Column):
                return pandas.Series(cells.tolist(), dtype=str)
            return cells if cells.dtype.kind == "f" else pandas.arrays.IntegerArray(cells.astype(np.int64), cells < 0)

        return pandas.DataFrame({name: series(each) for name, each in self.cells(sentences).items()})

    def _names(self, sentences: Sentences) -> tuple[list[str], list[str], list[int]]:
        """Return each sentence's document, id and row.

        A document without an id has its file's name, and a sentence without one its number. Documents that came from
        no table are counted as its rows would be.
        """
        documents, ids, rows = [], [], []
        for frame in sentences.frames:
            self._sentence_count += 1
            if frame.document is None and ((mark := document_mark(frame)) is not None or frame.file != self._file):
                self._file = frame.file
                self._document = mark or PurePath(frame.file).name
                self._row += 1
            documents.append(self._document if frame.document is None else frame.document)
            ids.append(frame.comment("sent_id") or str(self._sentence_count))
            rows.append(frame.row or self._row)
        return documents, ids, rows

    def _delimited(self, batches: Iterable[Sentences], separator: str) -> Iterator[str]:
        yield separator.join(self.cells(Sentences.join([]))) + "\n"
        escaped_ids = last_row = 0
        for batch in batches:
            cells = self.cells(batch)
            firsts = np.flatnonzero(np.diff(np.asarray(cells["row"]), prepend=last_row))
            escaped_ids += sum(guarded(name) != name for name in cells["doc_id"].take(firsts).tolist())
            last_row = cells["row"][-1] if len(batch) else last_row  # type: ignore[assignment]
            columns = [_written(column, partial(_delimited_cell, separator), "") for column in cells.values()]
            yield "".join(row + "\n" for row in map(separator.join, zip(*columns, strict=True)))
        if escaped_ids:
            _log.warning(
                "%s got a ' in front, so that no spreadsheet runs them. Join by the column `row`, or write Parquet.",
                counted(escaped_ids, "id"),
            )

    def _json_lines(self, batches: Iterable[Sentences]) -> Iterator[str]:
        for batch in batches:
            cells = self.cells(batch)
            row = "{" + ", ".join(f'"{name}": %s' for name in cells) + "}\n"
            yield "".join(
                map(row.__mod__, zip(*(_written(each, _json_cell, "null") for each in cells.values()), strict=True))
            )

    def _write_parquet(self, batches: Iterable[Sentences], output: PathOrFile) -> None:
        if is_compressed_name(name := name_of_file(output)):
            raise UsageError(f"Cannot write {name}: Parquet is compressed within. End the name with .parquet.")
        arrow, parquet = (from_extra(name, "tables", "Parquet") for name in ("pyarrow", "pyarrow.parquet"))

        def array(cells: Column | Array) -> Any:
            if isinstance(cells, Column):
                return arrow.array(cells.values, arrow.string()).take(cells.codes)
            return arrow.array(cells if cells.dtype.kind == "f" else cells.astype(np.int64), mask=_is_missing(cells))

        def table(sentences: Sentences) -> Any:
            return arrow.table({name: array(each) for name, each in self.cells(sentences).items()})

        with replacing(output) as file, parquet.ParquetWriter(file, table(Sentences.join([])).schema) as writer:
            for batch in batches:
                writer.write_table(table(batch))


def _written(cells: Column | Array, as_text: Callable[[str], str], missing: str) -> list[str]:
    if not isinstance(cells, Column):
        values, codes = np.unique(cells, return_inverse=True)
        numbers = (
            missing if gap else str(each) for each, gap in zip(values.tolist(), _is_missing(values), strict=True)
        )
        return Column(tuple(numbers), codes.astype(np.int32)).tolist()
    return Column(tuple(map(as_text, cells.values)), cells.codes).tolist()


def _is_missing(numbers: Array) -> Array:
    return ~(numbers >= 0)


def _delimited_cell(separator: str, cell: str) -> str:
    if cell.isalnum():
        return cell
    cell = guarded(cell)
    return cell if set(cell).isdisjoint(separator + '"\r\n') else '"' + cell.replace('"', '""') + '"'


def _json_cell(cell: str) -> str:
    """Some readers would take the rarer line separators for the end of a row."""
    return json.dumps(cell, ensure_ascii=not cell.isprintable())
