"""A treebank's tokens as they were written: multiword tokens whole, and with or without a space after."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from parsuite.corpus.sentences import Sentences

NO_SPACE = "SpaceAfter=No"


class Written(NamedTuple):
    form: str
    words: tuple[str, ...]
    spaced: bool
    first_word: int

    @property
    def space(self) -> str:
        return " " if self.spaced else ""


def written_tokens(sentences: Sentences) -> Iterator[list[Written]]:
    """Yield each sentence's tokens. `# text` shows the spaces where it fits the tokens, and else MISC does."""
    forms = sentences["form"].tolist()
    offsets = sentences.offsets.tolist()
    spaced = sentences["misc"].compute(_is_spaced, bool).tolist()
    for frame, first, end in zip(sentences.frames, offsets, offsets[1:], strict=False):
        ranges = {first + insert.words_before: insert for insert in frame.inserts if "-" in insert.id}
        tokens = []
        word = first
        while word < end:
            if token := ranges.get(word):
                words = tuple(forms[word : first + int(token.id.partition("-")[2])])
                tokens.append(Written(token.form, words, _is_spaced(token.line), word))
            else:
                tokens.append(Written(forms[word], (forms[word],), spaced[word], word))
            word += len(tokens[-1].words)
        yield _spaced_like(tokens, frame.comment("text") or "")


def _is_spaced(cells: str) -> bool:
    """`CorrectSpaceAfter=No` says what should have been written, and does not count."""
    return NO_SPACE not in cells or NO_SPACE not in re.split("[|\t ]", cells)


def _spaced_like(tokens: list[Written], text: str) -> list[Written]:
    respaced = []
    rest = " ".join(text.split())
    at = 0
    for token in tokens[:-1]:
        if not rest.startswith(token.form, at):
            return tokens
        spaced = rest.startswith(" ", at + len(token.form))
        respaced.append(token if token.spaced == spaced else token._replace(spaced=spaced))
        at += len(token.form) + spaced
    return [*respaced, tokens[-1]]
