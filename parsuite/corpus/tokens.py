"""Tokenised text as sentences: from a file with a sentence a line, or from lists of strings."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from parsuite.arrays import offsets_of
from parsuite.corpus.column import Column
from parsuite.corpus.decoding import numbered_lines
from parsuite.corpus.frame import Frame
from parsuite.corpus.layout import Layout
from parsuite.corpus.problems import MAX_SENTENCE_WORDS, sentence_too_long
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.errors import InputError
from parsuite.messages import excerpt

_LINE_BREAKS = "Tokenised text needs a sentence a line: add line breaks."


def read_tokens(blocks: Iterable[str], file: str, batch_words: int, first_id: int = 1) -> Iterator[Sentences]:
    """Read a sentence a line, with white space between tokens. CoNLL-U asks for NFC, so tokens get it."""

    def check(number: int, line: str) -> None:
        if len(line) > MAX_SENTENCE_WORDS and len(line.split()) > MAX_SENTENCE_WORDS:
            raise sentence_too_long(file, number, _LINE_BREAKS)

    batch: list[list[str]] = []
    numbers: list[int] = []
    words = 0
    for number, line in numbered_lines(blocks, check):
        batch.append(unicodedata.normalize("NFC", line).split())
        numbers.append(number)
        words += len(batch[-1])
        if words >= batch_words:
            yield _build(batch, numbers, file, first_id)
            first_id += len(batch)
            batch, numbers, words = [], [], 0
    yield _build(batch, numbers, file, first_id)


def from_tokens(sentences: Sequence[Sequence[str]]) -> Sentences:
    for number, tokens in enumerate(sentences, 1):
        if not len(tokens):
            raise InputError(f"Sentence {number} has no tokens. Leave it out.")
        for token in tokens:
            if not isinstance(token, str) or not token.strip() or any(mark in token for mark in "\t\n\r"):
                raise InputError(
                    f"Sentence {number} has the token {excerpt(str(token))}. A token must be a string with "
                    "a visible character, and no tab or line break."
                )
    return _build(sentences, range(1, len(sentences) + 1), "the given tokens", 1)


def _build(sentences: Sequence[Sequence[str]], lines: Sequence[int], file: str, first_id: int) -> Sentences:
    frames = []
    for number, (tokens, line) in enumerate(zip(sentences, lines, strict=True), first_id):
        if len(tokens) > MAX_SENTENCE_WORDS:
            raise sentence_too_long(file, line, _LINE_BREAKS)
        comments = (f"# sent_id = {number}", "# text = " + " ".join(tokens))
        frames.append(Frame(comments, (), file, line, line_per_word=False))
    forms = Column.of([token for tokens in sentences for token in tokens])
    heads = np.full(len(forms), NO_HEAD, np.int32)
    return Sentences({"form": forms}, heads, offsets_of([len(each) for each in sentences]), frames, Layout())
