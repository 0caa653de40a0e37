"""Where parsed sentences go. A worker formats each batch, and the calling thread numbers the sentences and writes."""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from parsuite.base.files import CORPUS_FORMATS, PathOrFile, output_format, write_text
from parsuite.base.messages import counted
from parsuite.corpus.conll.layout import Layout
from parsuite.corpus.conll.writer import declaration_before
from parsuite.corpus.documents import DocumentPlace
from parsuite.corpus.numbering import NUMBER_TO_COME, Template
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.tables import words
from parsuite.corpus.tables.typed_files import write_parquet, write_workbook
from parsuite.corpus.text.spans import with_token_ranges

_log = logging.getLogger(__name__)
_WRITERS = {"parquet": write_parquet, "xlsx": write_workbook}


class Formatted(NamedTuple):
    """One batch as it will be written. For Parquet and XLSX it stays columns, which only the writer can encode."""

    content: Template | words.Cells
    sentence_count: int
    word_count: int
    layout: Layout
    declares_columns: bool = False
    escaped_rows: tuple[int, ...] = ()  # whose ids got a ' in front


class Format(NamedTuple):
    """With `offsets`, CoNLL-U says where each word stood in the text. A table always does.

    A table may also have a column of domains, and the `kept` ones of its input.
    """

    name: str
    offsets: bool = False
    confidence: bool = False
    has_domains: bool = False
    kept: tuple[str, ...] = ()

    @classmethod
    def of(cls, file: PathOrFile, chosen: str | None = None, *, offsets: bool = False, confidence: bool) -> "Format":
        return cls(output_format(file, CORPUS_FORMATS, chosen), offsets, confidence)

    @property
    def is_table(self) -> bool:
        return self.name != "conllu"

    def cells(self, sentences: Sentences, place: DocumentPlace) -> words.Cells:
        return words.cells_of(
            sentences, place, confidence=self.confidence, has_domains=self.has_domains, kept=self.kept
        )

    def formatted(self, sentences: Sentences, place: DocumentPlace) -> Formatted:
        """`place` is where the documents stood before this batch."""
        sizes = len(sentences), sentences.word_count, sentences.layout
        if not self.is_table:
            text = (with_token_ranges(sentences) if self.offsets else sentences).as_text()
            unnumbered = np.arange(len(sentences) if NUMBER_TO_COME in text else 0)
            declares = bool(sentences) and sentences.frames[0].comment("global.columns") is not None
            return Formatted(Template.of(text, unnumbered), *sizes, declares)
        cells = self.cells(sentences, place)
        if self.name in _WRITERS:
            return Formatted(cells, *sizes)
        escaped = () if self.name == "jsonl" else words.rows_with_escaped_ids(cells)
        return Formatted(words.as_template(cells, self.name), *sizes, escaped_rows=escaped)

    def write(self, batches: Iterable[Formatted], file: PathOrFile) -> None:
        empty = self.cells(Sentences.join([]), DocumentPlace())
        if self.name in _WRITERS:
            tables = (words.numbered_cells(batch.content, first) for first, batch in _with_first_numbers(batches))  # type: ignore[arg-type]
            _WRITERS[self.name](tables, empty, file)
        else:
            write_text(file, self._texts(batches, words.header(empty, self.name)))

    def _texts(self, batches: Iterable[Formatted], header: str) -> Iterator[str | bytes]:
        yield header
        layout = None
        escaped_ids = 0
        last_escaped: tuple[int, ...] = ()
        for first, batch in _with_first_numbers(batches):
            assert isinstance(batch.content, Template)
            if not self.is_table and not batch.declares_columns:
                yield declaration_before(batch.layout, layout)
            layout = batch.layout
            escaped_ids += len(set(batch.escaped_rows).difference(last_escaped))  # a long text spans several batches
            last_escaped = batch.escaped_rows
            yield batch.content.numbered(first)
        if escaped_ids:
            _log.warning(
                "%s got a ' in front, so that no spreadsheet runs them. Join by the column `row`, or write Parquet.",
                counted(escaped_ids, "id"),
            )


def _with_first_numbers(batches: Iterable[Formatted]) -> Iterator[tuple[int, Formatted]]:
    first = 1
    for batch in batches:
        if batch.sentence_count:
            yield first, batch
        first += batch.sentence_count
