"""Where parsed sentences go, and in which format."""

import logging
from collections.abc import Iterable
from typing import NamedTuple

from parsuite.checks import require_choice
from parsuite.corpus.sentences import Sentences, format_batches
from parsuite.corpus.spans import with_token_ranges
from parsuite.corpus.text_tables import TextColumns
from parsuite.corpus.word_table import TABLE_FORMATS, WordTable, format_by_suffix
from parsuite.files import PathOrFile, format_suffix, name_of_file, write_text

_log = logging.getLogger(__name__)
_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xls", ".xlsx", ".ods")


class Output(NamedTuple):
    """With `offsets`, CoNLL-U says where each word stood in the text. A table always does."""

    file: PathOrFile
    format: str
    offsets: bool

    @classmethod
    def of(cls, file: PathOrFile, chosen: str | None, offsets: bool, columns: TextColumns | None) -> "Output":
        """The suffix counts only after a table went in, as other calls have always written CoNLL-U under any name."""
        chosen = chosen or (format_by_suffix(file) if columns else None)
        if not chosen and format_suffix(name := name_of_file(file)) in _TABLE_SUFFIXES:
            _log.warning("%s is written as CoNLL-U. For a table, give --output-format csv, jsonl or parquet.", name)
        return cls(file, require_choice("The output format", chosen or "conllu", ("conllu", *TABLE_FORMATS)), offsets)

    @property
    def needs_spans(self) -> bool:
        return self.offsets or self.format in TABLE_FORMATS

    def write(self, batches: Iterable[Sentences], *, confidence: bool) -> None:
        if self.format in TABLE_FORMATS:
            WordTable(confidence=confidence).write(batches, self.file, self.format)
        else:
            write_text(self.file, format_batches(map(with_token_ranges, batches) if self.offsets else batches))
