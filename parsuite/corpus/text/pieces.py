"""Raw text in pieces that can each be segmented alone, by any worker, with the same result."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Longs
from parsuite.corpus.decoding import normalised, with_marks_as_spaces
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.composition import composed
from parsuite.corpus.text.reader import TextReader
from parsuite.corpus.text.rules import Segmenter
from parsuite.corpus.text.spans import with_spans
from parsuite.corpus.text.texts import Owner, tied_to_owners
from parsuite.corpus.text.tokens import read_tokens
from parsuite.corpus.view.debris import without_debris
from parsuite.corpus.view.origins import TOKEN_END, TOKEN_START, Origins, View, line_starts

_PIECE_CHARACTERS = 1 << 18  # at most, unless a sentence is longer
_SLOW_PIECE_CHARACTERS = 1 << 14
_WINDOW_CHARACTERS = 1 << 12  # in which a sentence's end is sought, where no paragraph ends
_NEAR_PAGE_END = 60  # characters; a blank line there may be in the middle of a sentence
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

    A piece that `cleans` is read without its debris. The text of one that is `from_markup` is a view, and its `origins`
    or those of its owners lead back to the source.
    """

    file: str
    format: str
    text: str = ""
    tags: str | None = None
    id_prefix: str = ""
    document: str = ""
    finds_spans: bool = False
    owners: tuple[Owner, ...] | None = None
    cleans: bool = False
    from_markup: bool = False
    origins: Origins | None = None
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
        view = None
        if self.cleans:
            is_plain = not self.from_markup
            view = without_debris(
                self.text, segmenter.knows, has_markup=is_plain, has_lines=is_plain and self.format == "text"
            )
        written = view.text if view else self.text
        sentences, run_on = self._read("".join(normalised([written])), segmenter)
        if sentences and (self.finds_spans or view or self.origins):
            written = written.replace(TOKEN_START, " ").replace(TOKEN_END, " ") if self.from_markup else written
            sentences = self._placed(with_spans(sentences, with_marks_as_spaces(written)), view)
        return Segmented(sentences, run_on)

    def _read(self, text: str, segmenter: Segmenter) -> Segmented:
        if self.format == "tokens":
            return Segmented(read_tokens(text, self.file, self.line, self.id_prefix, self.tags))
        reader = TextReader(
            file=self.file,
            segmenter=segmenter,
            by_line=self.format == "lines",
            document=self.document,
            id_prefix=self.id_prefix,
            is_joined=self.owners is not None,
            from_markup=self.from_markup,
            line=self.line,
            column=self.column,
            opens_paragraph=self.opens_paragraph,
            is_last=self.is_last,
        )
        return Segmented(reader.read(composed(text)), reader.run_on)  # CoNLL-U asks for NFC

    def _placed(self, sentences: Sentences, view: View | None) -> Sentences:
        """The `sentences` have their spans in the text that was read. Give them those in the user's, and its lines."""
        assert sentences.spans is not None
        spans = view.origins.of_spans(sentences.spans) if view else sentences.spans
        if self.owners is not None:
            return tied_to_owners(replace(sentences, spans=spans + self.offset), self.owners, self.offset)
        firsts = spans[sentences.offsets[:-1], 0]
        spans = spans + self.offset
        if self.origins:
            sentences = _on_lines(sentences, self.origins.lines_at(firsts + self.offset))
            spans = self.origins.of_spans(spans)
        elif view:
            sentences = _on_lines(sentences, self.line - 1 + np.searchsorted(line_starts(self.text), firsts, "right"))
        return replace(sentences, spans=spans if self.finds_spans else None)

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


def _on_lines(sentences: Sentences, lines: Longs) -> Sentences:
    frames = [frame._replace(line=line) for frame, line in zip(sentences.frames, lines.tolist(), strict=True)]
    return replace(sentences, frames=frames)


def view_in_pieces(start: TextPiece, view: View, segmenter: Segmenter) -> Iterator[TextPiece]:
    for piece in cut_into_pieces(start, [view.text], segmenter):
        yield replace(piece, origins=view.origins.between(piece.offset, piece.offset + len(piece.text)))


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
    while whole and "\f" in held.text[max(0, whole.end() - _NEAR_PAGE_END) : whole.end() + _NEAR_PAGE_END]:
        whole = _UP_TO_LAST_PARAGRAPH.match(held.text, len(held.text) // 2, whole.end() - 1)
    if not whole or held.text[: whole.end()].isspace():
        return None
    return held.split(whole.end(), opens_paragraph=True)


def _at_late_sentence(held: TextPiece, segmenter: Segmenter) -> tuple[TextPiece, TextPiece] | None:
    """Segment a window at the end. Its last sentence may be cut off, and the one before was judged by that end."""
    width = _WINDOW_CHARACTERS
    while True:
        start = max(0, len(held.text) - width)
        if start and held.text[start - 1] == "\r":  # not within CR LF
            start -= 1
        window = replace(held.split(start, opens_paragraph=False)[1], finds_spans=True, owners=None, tags=None)
        sentences = window.segmented(segmenter).sentences
        if len(sentences) > 3:
            assert sentences.spans is not None
            at = int(sentences.spans[sentences.offsets[-3], 0]) - held.offset
            if held.from_markup and held.text[at - 1] == TOKEN_START:
                at -= 1
            return held.split(at, opens_paragraph="# newpar" in sentences.frames[-2].comments)
        if not start:
            return None
        width *= 4
