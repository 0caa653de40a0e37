"""Where parsed sentences go, and in which format."""

from collections.abc import Iterable
from typing import NamedTuple

from parsuite.base.files import CORPUS_FORMATS, PathOrFile, output_format, write_text
from parsuite.corpus.sentences import Sentences, format_batches
from parsuite.corpus.tables.words import WordTable
from parsuite.corpus.text.spans import with_token_ranges


class Output(NamedTuple):
    """With `offsets`, CoNLL-U says where each word stood in the text. A table always does."""

    file: PathOrFile
    format: str
    offsets: bool

    @classmethod
    def of(cls, file: PathOrFile, chosen: str | None = None, offsets: bool = False) -> "Output":
        return cls(file, output_format(file, CORPUS_FORMATS, chosen), offsets)

    @property
    def needs_spans(self) -> bool:
        return self.offsets or self.format != "conllu"

    def write(self, batches: Iterable[Sentences], *, confidence: bool) -> None:
        if self.format != "conllu":
            WordTable(confidence=confidence).write(batches, self.file, self.format)
        else:
            write_text(self.file, format_batches(map(with_token_ranges, batches) if self.offsets else batches))
