"""Raw text in pieces that can each be segmented alone, by any worker, with the same result."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from parsuite.corpus.decoding import normalised, with_marks_as_spaces
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.composition import composed
from parsuite.corpus.text.reader import TextReader
from parsuite.corpus.text.rules import Segmenter
from parsuite.corpus.text.spans import with_spans
from parsuite.corpus.text.texts import Owner, tied_to_owners
from parsuite.corpus.text.tokens import read_tokens

_PIECE_CHARACTERS = 1 << 18  # at most, unless a sentence is longer
_SLOW_PIECE_CHARACTERS = 1 << 14
_WINDOW_CHARACTERS = 1 << 12  # in which a sentence's end is sought, where no paragraph ends
_CHARACTERS_PER_WORD = 6
_UP_TO_LAST_PARAGRAPH = re.compile(r".*(?:\n|\r(?!\n))[^\S\r\n]*(?:\r\n?|\n)(?=[^\S\r\n]*\S)[^\S\r\n]*", re.DOTALL)


class Segmented(NamedTuple):
    """`run_on` warns of the first place where the text lacks punctuation."""

    sentences: Sentences
    run_on: str | None = None


@dataclass(frozen=True, kw_only=True)
class TextPiece:
    """Whole sentences of one file as the user wrote them, with all that a worker must know of what came before.

    The `format` is `text`, `lines` or `tokens`. With the name of a column as `tags`, each token is a word, a slash and
    a tag. `document` is the comment that opens the file, in its first piece. The `owners` are the texts that were
    joined to make the file, if it is a table.
    """

    file: str
    format: str
    text: str = ""
    tags: str | None = None
    id_prefix: str = ""
    document: str = ""
    finds_spans: bool = False
    owners: tuple[Owner, ...] | None = None
    offset: int = 0  # in characters
    line: int = 1
    column: int = 0
    opens_paragraph: bool = True
    is_last: bool = True

    @property
    def rough_words(self) -> int:
        return len(self.text) // _CHARACTERS_PER_WORD

    def segmented(self, segmenter: Segmenter) -> Segmented:
        """The sentences' ids still lack their numbers."""
        text = "".join(normalised([self.text]))
        if self.format == "tokens":
            sentences = read_tokens(text, self.file, self.line, self.id_prefix, self.tags)
            run_on = None
        else:
            reader = TextReader(
                file=self.file,
                segmenter=segmenter,
                by_line=self.format == "lines",
                document=self.document,
                id_prefix=self.id_prefix,
                is_joined=self.owners is not None,
                line=self.line,
                column=self.column,
                opens_paragraph=self.opens_paragraph,
                is_last=self.is_last,
            )
            sentences = reader.read(composed(text))  # CoNLL-U asks for NFC
            run_on = reader.run_on
        if sentences and self.finds_spans:
            sentences = with_spans(sentences, with_marks_as_spaces(self.text), self.offset)
        if sentences and self.owners is not None:
            sentences = tied_to_owners(sentences, self.owners, self.offset)
        return Segmented(sentences, run_on)

    def split(self, at: int, *, opens_paragraph: bool) -> tuple["TextPiece", "TextPiece"]:
        before = self.text[:at]
        line_start = max(before.rfind("\n"), before.rfind("\r")) + 1
        breaks = before.count("\n") + (before.count("\r") - before.count("\r\n") if "\r" in before else 0)
        rest = replace(
            self,
            text=self.text[at:],
            document="",
            offset=self.offset + at,
            line=self.line + breaks,
            column=at - line_start if line_start else self.column + at,
            opens_paragraph=opens_paragraph,
        )
        return replace(self, text=before, is_last=False), rest


def cut_into_pieces(start: TextPiece, blocks: Iterable[str], segmenter: Segmenter) -> Iterator[TextPiece]:
    """Yield the pieces of a file, whose `start` has no text yet. Each ends just before a token."""
    held = start
    waited = 0
    size = _SLOW_PIECE_CHARACTERS if segmenter.is_slow else _PIECE_CHARACTERS
    for block in blocks:
        for at in range(0, len(block), size):
            held = replace(held, text=held.text + block[at : at + size])
            if len(held.text) >= size // 2 + 2 * waited:
                if parts := _at_last_paragraph(held) or _at_late_sentence(held, segmenter):
                    piece, held = parts
                    yield piece
                waited = 0 if parts else len(held.text)
    if held.text.strip():
        yield held


def _at_last_paragraph(held: TextPiece) -> tuple[TextPiece, TextPiece] | None:
    whole = _UP_TO_LAST_PARAGRAPH.match(held.text, len(held.text) // 2)
    if not whole or held.text[: whole.end()].isspace():
        return None
    return held.split(whole.end(), opens_paragraph=True)


def _at_late_sentence(held: TextPiece, segmenter: Segmenter) -> tuple[TextPiece, TextPiece] | None:
    """Segment a window at the end. Its last sentence may be cut off, and the one before was judged by that end."""
    width = _WINDOW_CHARACTERS
    while True:
        start = max(0, len(held.text) - width)
        start -= start and held.text[start - 1] == "\r"  # not within CR LF
        window = replace(held.split(start, opens_paragraph=False)[1], finds_spans=True, owners=None, tags=None)
        sentences = window.segmented(segmenter).sentences
        if len(sentences) > 3:
            assert sentences.spans is not None
            at = int(sentences.spans[sentences.offsets[-3], 0]) - held.offset
            return held.split(at, opens_paragraph="# newpar" in sentences.frames[-2].comments)
        if not start:
            return None
        width *= 4
