"""Tokenised text as sentences: from a file with a sentence a line, or from lists of strings."""

import re
from collections.abc import Iterable, Sequence

from parsuite.base.arrays import offsets_of
from parsuite.base.messages import excerpt
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.conll.problems import MAX_LINE_CHARACTERS, MAX_SENTENCE_WORDS, sentence_too_long
from parsuite.corpus.frame import Frame
from parsuite.corpus.numbering import NUMBER_TO_COME
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.composition import composed
from parsuite.errors import InputError

_LINE_BREAKS = "Tokenised text needs a sentence a line: add line breaks."
_LONGEST_TOKEN = MAX_LINE_CHARACTERS // 4  # so that its line can be read back, with a lemma in it
_SPACES = re.compile(r"\s{2,}")


def read_tokens(text: str, file: str, first_line: int, id_prefix: str, tags: str | None) -> Sentences:
    """Read a sentence a line, with white space between tokens. CoNLL-U asks for NFC, so tokens get it.

    With the name of a column as `tags`, each token is a word, a slash and a tag.
    """
    lines = {number: composed(line).split() for number, line in enumerate(text.split("\n"), first_line) if line.strip()}
    ids = [id_prefix + NUMBER_TO_COME] * len(lines)
    if not tags:
        return _build(list(lines.values()), list(lines), file, ids)
    pairs = [list(map(_word_and_tag, tokens)) for tokens in lines.values()]
    sentences = _build([[word for word, _ in sentence] for sentence in pairs], list(lines), file, ids)
    return sentences.with_cells({tags: Column.of([tag for sentence in pairs for _, tag in sentence])})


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
        [token if token.isascii() and token.isalnum() else _as_form(token) for token in sentence]
        for sentence in sentences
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
    return Sentences.unannotated({"form": forms}, offsets_of([len(sentence) for sentence in sentences]), frames)


def _check_token_lengths(tokens: Iterable[str], file: str, line: int) -> None:
    if max(map(len, tokens), default=0) > _LONGEST_TOKEN:
        raise InputError(f"{file}:{line}: a token has over {_LONGEST_TOKEN:,} characters. Cut it, or leave it out.")
