"""Tokenised text as sentences: from a file with a sentence a line, or from lists of strings."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from parsuite.base.arrays import offsets_of
from parsuite.base.messages import excerpt
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.conll.layout import Layout
from parsuite.corpus.conll.problems import MAX_LINE_CHARACTERS, MAX_SENTENCE_WORDS, sentence_too_long
from parsuite.corpus.decoding import numbered_lines
from parsuite.corpus.frame import Frame
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.corpus.text.composition import composed
from parsuite.errors import InputError

_LINE_BREAKS = "Tokenised text needs a sentence a line: add line breaks."
_LONGEST_TOKEN = MAX_LINE_CHARACTERS // 4  # so that its line can be read back, with a lemma in it
_SPACES = re.compile(r"\s{2,}")


def read_tokens(
    blocks: Iterable[str], file: str, batch_words: int, first_id: int = 1, id_prefix: str = "", tags: str | None = None
) -> Iterator[Sentences]:
    """Read a sentence a line, with white space between tokens. CoNLL-U asks for NFC, so tokens get it.

    With the name of a column as `tags`, each token is a word, a slash and a tag.
    """

    def check(number: int, line: str) -> None:
        if len(line) > MAX_SENTENCE_WORDS and len(line.split()) > MAX_SENTENCE_WORDS:
            raise sentence_too_long(file, number, _LINE_BREAKS)
        _check_token_lengths(line[-_LONGEST_TOKEN - 1 :].split(), file, number)

    def built() -> Sentences:
        ids = [f"{id_prefix}{first_id + at}" for at in range(len(batch))]
        if not tags:
            return _build(batch, numbers, file, ids)
        pairs = [[_word_and_tag(token) for token in tokens] for tokens in batch]
        sentences = _build([[word for word, _ in some] for some in pairs], numbers, file, ids)
        return sentences.with_cells({tags: Column.of([tag for some in pairs for _, tag in some])})

    batch: list[list[str]] = []
    numbers: list[int] = []
    words = 0
    for number, line in numbered_lines(blocks, check):
        batch.append(composed(line).split())
        numbers.append(number)
        words += len(batch[-1])
        if words >= batch_words:
            yield built()
            first_id += len(batch)
            batch, numbers, words = [], [], 0
    yield built()


def from_tokens(sentences: Sequence[Sequence[str]]) -> Sentences:
    """Tokens get what CoNLL-U asks of a form: NFC, no white space around them, and no run of it within."""
    for number, tokens in enumerate(sentences, 1):
        if not len(tokens):
            raise InputError(f"Sentence {number} has no tokens. Leave it out.")
        for token in tokens:
            if not isinstance(token, str) or not token.strip() or any(mark in token for mark in "\t\n\r"):
                raise InputError(
                    f"Sentence {number} has the token {excerpt(str(token))}. A token must be a string with "
                    "a visible character, and no tab or line break."
                )
    forms = [
        [token if token.isascii() and token.isalnum() else _as_form(token) for token in each] for each in sentences
    ]
    numbers = range(1, len(sentences) + 1)
    return _build(forms, numbers, "the given tokens", list(map(str, numbers)))


def _as_form(token: str) -> str:
    return _SPACES.sub(" ", composed(token).strip())


def _word_and_tag(token: str) -> tuple[str, str]:
    word, _, tag = token.rpartition("/")
    return (word, tag) if word and tag else (token, BLANK)


def _build(sentences: Sequence[Sequence[str]], lines: Sequence[int], file: str, ids: Sequence[str]) -> Sentences:
    frames = []
    for tokens, line, sent_id in zip(sentences, lines, ids, strict=True):
        if len(tokens) > MAX_SENTENCE_WORDS:
            raise sentence_too_long(file, line, _LINE_BREAKS)
        if len(text := " ".join(tokens)) > _LONGEST_TOKEN:
            _check_token_lengths(tokens, file, line)
        frames.append(Frame((f"# sent_id = {sent_id}", f"# text = {text}"), (), file, line, line_per_word=False))
    forms = Column.of([token for tokens in sentences for token in tokens])
    heads = np.full(len(forms), NO_HEAD, np.int32)
    return Sentences({"form": forms}, heads, offsets_of([len(each) for each in sentences]), frames, Layout())


def _check_token_lengths(tokens: Iterable[str], file: str, line: int) -> None:
    if max(map(len, tokens), default=0) > _LONGEST_TOKEN:
        raise InputError(f"{file}:{line}: a token has over {_LONGEST_TOKEN:,} characters. Cut it, or leave it out.")
