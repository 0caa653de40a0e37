"""A treebank as running text, with the places where its tokens and sentences end."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Longs
from parsuite.corpus.documents import document_numbers, starts_paragraph
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.atoms import Atoms, atoms_of
from parsuite.corpus.text.composition import composed
from parsuite.corpus.text.multiword import Expansion
from parsuite.corpus.text.surface import Written, written_tokens

_MAX_WORDS = 400_000  # more text teaches a segmenter little
_RUN = 50  # sentences
_GOLDEN_RATIO = 0.618034


class RunningText(NamedTuple):
    """Tokens that meet inside an atom, as `do` and `n't` may, count as one, whose expansion is not ranged."""

    atoms: Atoms
    ends_token: Bools  # [atom]
    expansions: list[Expansion]  # [token]
    first_words: Longs  # [token]: its place in the treebank
    ends_sentence: Bools  # [token]
    ends_paragraph: Bools
    natural: Bools  # [token]: whether it is from the text as written, not from a variant


def running_text_of(treebank: Sentences) -> RunningText | None:
    """Return None if the treebank does not show where its text had spaces."""
    sentences = list(written_tokens(treebank))
    if all(token.spaced for tokens in sentences for token in tokens[:-1]):
        return None
    tokens: list[Written] = []
    marks: list[tuple[bool, bool, bool]] = []
    for written, closes, natural in _with_variants(treebank, sentences):
        tokens += written
        marks += [(False, False, natural)] * (len(written) - 1) + [(True, closes, natural)]
        if closes:
            tokens[-1] = tokens[-1]._replace(spaced=True)
    forms = [composed(" ".join(token.form.split())) or "_" for token in tokens]
    spaced = np.array([token.spaced for token in tokens])
    atoms = atoms_of("".join(form + " " * token.spaced for form, token in zip(forms, tokens, strict=True)))
    ends = np.cumsum(np.array([len(form) for form in forms]) + spaced) - spaced
    lasts = np.flatnonzero(np.isin(ends, atoms.ends))
    firsts = np.append(0, lasts[:-1] + 1)
    expansions = [
        Expansion(tokens[first].words) if first == last else _joined(tokens[first : last + 1])
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True)
    ]
    first_words = np.array([token.first_word for token in tokens])[firsts]
    return RunningText(atoms, np.isin(atoms.ends, ends), expansions, first_words, *np.array(marks)[lasts].T)


def _with_variants(treebank: Sentences, sentences: list[list[Written]]) -> Iterator[tuple[list[Written], bool, bool]]:
    """Yield runs of sentences, each with whether it ends a paragraph and whether it is as written.

    Some come again as people also bring them: without their paragraph breaks, tokenised, or in lower case. Where
    the treebank hardly shows how sentences meet, they come again run together.
    """
    words = treebank.word_count
    documents = document_numbers(treebank.frames).tolist()
    closes = [*map(starts_paragraph, treebank.frames[1:]), True]
    lots = np.arange(len(sentences)) // _RUN * _GOLDEN_RATIO % 1  # one for each run, evenly spread
    kept = np.flatnonzero(lots <= _MAX_WORDS / words).tolist()
    yield from ((sentences[number], closes[number], True) for number in kept)
    lasts = np.diff(documents, append=-1) != 0
    divided = {documents[number] for number in kept if closes[number] and not lasts[number]}
    yield from ((sentences[at], bool(lasts[at]), False) for at in kept if documents[at] in divided)
    has_spaces = 2 * sum(token.spaced for tokens in sentences for token in tokens) > words
    if not has_spaces or 2 * lasts.sum() > len(sentences):
        yield from _run_together([sentences[number] for number in kept], has_spaces)
    if not has_spaces:
        return
    for number in kept:
        variant = number // 10 % 20  # each of the three gets ten sentences in 200
        if variant < 2:
            tokens = [
                Written(word, (word,), True, token.first_word) for token in sentences[number] for word in token.words
            ]
            yield tokens if variant else list(map(_lowered, tokens)), closes[number], False
        elif variant == 2:
            yield list(map(_lowered, sentences[number])), closes[number], False


def _run_together(sentences: list[list[Written]], spaced: bool) -> Iterator[tuple[list[Written], bool, bool]]:
    for number, (*rest, last) in enumerate(sentences, 1):
        yield [*rest, last._replace(spaced=spaced)], number % _RUN == 0 or number == len(sentences), False


def _lowered(token: Written) -> Written:
    return token._replace(form=token.form.lower(), words=tuple(word.lower() for word in token.words))


def _joined(tokens: list[Written]) -> Expansion:
    words = tuple(word for token in tokens for word in token.words)
    return Expansion(words, ranged=len(words) > len(tokens))
