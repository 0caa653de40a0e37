"""A bounded sample of raw text, kept so that a better segmenter can cut it again."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.pieces import TextPiece

_MOST_CHARACTERS = 30_000_000
_PIECE_CHARACTERS = 1 << 14
# Whole paragraphs where those are short enough, or else whole lines, or else whole words.
_PASSAGE = re.compile(r".{1000,5000}?\n[^\S\n]*\n|.{1000,5000}\n|.{1000,5000}\s|.{1,5000}", re.DOTALL)


class Passage(NamedTuple):
    """`reading` has the format, and whether the text is to be cleaned, and is from markup."""

    lot: float
    reading: tuple[str, bool, bool]
    text: str


class Passages:
    """It is filled while the text is read. The sentences of other formats, such as CoNLL-U, are left as they are."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._kept: list[Passage] = []  # a heap, with the first to be dropped on top
        self._kept_characters = 0
        self._files: set[str] = set()
        self._characters = 0
        self._words = 0

    def __bool__(self) -> bool:
        return self._words > 0

    def add(self, piece: TextPiece) -> None:
        if piece.format == "tokens":
            return
        self._files.add(piece.file)
        self._characters += len(piece.text)
        for text in _PASSAGE.findall(piece.text):
            heapq.heappush(
                self._kept, Passage(self._random.random(), (piece.format, piece.cleans, piece.from_markup), text)
            )
            self._kept_characters += len(text)
        while self._kept_characters > _MOST_CHARACTERS:
            self._kept_characters -= len(heapq.heappop(self._kept).text)

    def count(self, sentences: Sentences) -> None:
        self._words += int(sentences.lengths[self._are_raw(sentences)].sum())

    def others_in(self, sentences: Sentences) -> Sentences:
        """Return those that are not from raw text."""
        return sentences.select(np.flatnonzero(~self._are_raw(sentences)))

    def pieces(self, first_word: float, last_word: float) -> list[TextPiece]:
        """Return about this stretch of the passages, which are in a random order."""
        passages = sorted(self._kept, reverse=True)
        starts = np.cumsum([0, *(len(passage.text) for passage in passages[:-1])]) * self._words / self._characters
        first, last = starts.searchsorted([first_word, last_word])
        return list(_joined(sorted(passages[first:last], key=lambda passage: passage.reading)))

    def _are_raw(self, sentences: Sentences) -> Bools:
        return np.array([frame.file in self._files for frame in sentences.frames], np.bool_)


def _joined(passages: Iterable[Passage]) -> Iterator[TextPiece]:
    for (format, cleans, from_markup), alike in groupby(passages, lambda passage: passage.reading):
        start = TextPiece(file="raw text", format=format, cleans=cleans, from_markup=from_markup)
        text = ""
        for passage in alike:
            if len(text) > _PIECE_CHARACTERS:
                yield replace(start, text=text)
                text = ""
            text += passage.text + "\n\n"
        yield replace(start, text=text)
