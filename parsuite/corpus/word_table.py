"""Sentences as a table with a row for each word: as CSV, JSON Lines, Parquet or a data frame."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

from parsuite.arrays import Array
from parsuite.corpus.column import Column
from parsuite.corpus.confidence import KEYS, read_confidences
from parsuite.corpus.documents import document_mark
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.spans import spans_in
from parsuite.errors import UsageError
from parsuite.extras import from_extra
from parsuite.files import PathOrFile, format_suffix, is_compressed_name, name_of_file, replacing, write_text
from parsuite.tables import guarded

TABLE_FORMATS = ("csv", "jsonl", "parquet")

# Text is a Column. A missing whole number is negative, and a missing confidence NaN.
_Cells = dict[str, Column | Array]


class WordTable:
    """With `confidence` it has a column for each kind. It must be given the batches of a corpus in order."""

    def __init__(self, *, confidence: bool) -> None:
        self._confidence, self._file, self._document, self._sentences = confidence, "", "", 0

    def cells(self, sentences: Sentences) -> _Cells:
        owners, spans = sentences.sentence_of_words(), spans_in(sentences)
        documents, ids = (Column.of(each).take(owners) for each in self._names(sentences))
        cells: _Cells = {"doc_id": documents, "sent_id": ids, "id": sentences.word_ids()}
        cells |= {name: sentences[name] for name in ("form", "lemma", "upos", "xpos", "feats")}
        cells |= {"head": sentences.heads, "deprel": sentences["deprel"], "start": spans[:, 0], "end": spans[:, 1]}
        if self._confidence:
            misc = sentences["misc"]
            found = [read_confidences(each) for each in misc.values]
            for name in KEYS:
                chances = np.array([each.get(name, np.nan) for each in found], np.float64)[misc.codes]
                cells[f"{name}_confidence"] = chances[sentences.offsets[owners]] if name == "sentence" else chances
        return cells

    def write(self, batches: Iterable[Sentences], output: PathOrFile, table_format: str) -> None:
        if table_format == "parquet":
            return self._write_parquet(batches, output)
        return write_text(output, self._csv(batches) if table_format == "csv" else self._json_lines(batches))

    def to_pandas(self, sentences: Sentences) -> Any:
        pandas = from_extra("pandas", "tables", "A data frame")

        def series(cells: Column | Array) -> Any:
            if isinstance(cells, Column):
                return pandas.Series(cells.tolist(), dtype=str)
            return cells if cells.dtype.kind == "f" else pandas.arrays.IntegerArray(cells.astype(np.int64), cells < 0)

        return pandas.DataFrame({name: series(each) for name, each in self.cells(sentences).items()})

    def _names(self, sentences: Sentences) -> tuple[list[str], list[str]]:
        """A document without an id has its file's name, and a sentence without one its number."""
        documents, ids = [], []
        for frame in sentences.frames:
            self._sentences += 1
            if frame.document is None and ((mark := document_mark(frame)) is not None or frame.file != self._file):
                self._file, self._document = frame.file, mark or PurePath(frame.file).name
            documents.append(self._document if frame.document is None else frame.document)
            ids.append(frame.comment("sent_id") or str(self._sentences))
        return documents, ids

    def _csv(self, batches: Iterable[Sentences]) -> Iterator[str]:
        yield ",".join(self.cells(Sentences.join([]))) + "\n"
        for batch in batches:
            columns = [_written(each, _csv_cell, "") for each in self.cells(batch).values()]
            yield "".join(row + "\n" for row in map(",".join, zip(*columns, strict=True)))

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


def format_by_suffix(output: PathOrFile) -> str | None:
    suffix = format_suffix(name_of_file(output))[1:]
    return suffix if suffix in TABLE_FORMATS else None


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


def _csv_cell(cell: str) -> str:
    if cell.isalnum():
        return cell
    cell = guarded(cell)
    return cell if set(cell).isdisjoint(',"\r\n') else '"' + cell.replace('"', '""') + '"'


def _json_cell(cell: str) -> str:
    """Some readers would take the rarer line separators for the end of a row."""
    return json.dumps(cell, ensure_ascii=not cell.isprintable())
