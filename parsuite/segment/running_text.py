"""A treebank as running text, with the places where its tokens and sentences end."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from parsuite.base.arrays import Bools, Longs
from parsuite.corpus.column import Column
from parsuite.corpus.documents import document_numbers, starts_paragraph
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.atoms import Atoms, atoms_of
from parsuite.corpus.text.composition import composed
from parsuite.corpus.text.multiword import Expansion
from parsuite.corpus.text.rules import Tokens
from parsuite.corpus.text.surface import Written, written_tokens
from parsuite.words.normal import is_punctuation

_MAX_WORDS = 400_000  # more text teaches a segmenter little
_RUN, _TRANSCRIPT_RUN = 50, 10  # sentences
_MANY = 0.1  # as a share of the tokens
_FEWEST_WITH_SPACES = 0.001
_OPENING, _CLOSING = ("(", "[", "“"), '.,;:!?…)]”"'
_GOLDEN_RATIO = 0.618034


@dataclass(frozen=True, eq=False)
class RunningText:
    """Tokens that meet inside an atom, as `do` and `n't` may, count as one, whose expansion is not ranged."""

    atoms: Atoms
    ends_token: Bools  # [atom]
    expansions: list[Expansion]  # [token]
    first_words: Longs  # [token]: its place in the treebank
    ends_sentence: Bools  # [token]
    ends_paragraph: Bools
    natural: Bools  # [token]: whether it is from the text as written, not from a variant

    @cached_property
    def tokens(self) -> Tokens:
        lasts = np.flatnonzero(self.ends_token)
        forms = self.atoms.column(self.atoms.starts[np.append(0, lasts[:-1] + 1)], self.atoms.ends[lasts])
        paragraphs = np.union1d([0, len(forms)], np.flatnonzero(self.ends_paragraph) + 1)
        return Tokens(forms, self.atoms.spaced[lasts], paragraphs, lasts)

    @cached_property
    def joins_spaces(self) -> bool:
        return _joins_spaces(self.tokens.forms)

    @cached_property
    def has_compounds(self) -> bool:
        """Whether many words are several atoms with no sign between them, as in Chinese and Vietnamese."""
        is_plain = self.tokens.forms.compute(lambda form: not any(sign in form for sign in "-'’."), np.bool_)
        return bool(np.mean(is_plain & (np.diff(self.tokens.last_atoms, prepend=-1) > 1)) > _MANY)

    @cached_property
    def splits_often(self) -> bool:
        """Whether many different tokens are several words, as in Hebrew."""
        split = self.tokens.forms.codes[[len(expansion.words) > 1 for expansion in self.expansions]]
        return len(np.unique(split)) > _MANY * len(self.tokens.forms.values)

    @property
    def has_hard_words(self) -> bool:
        return self.has_compounds or self.splits_often


def running_text_of(treebank: Sentences, most_words: int = _MAX_WORDS) -> RunningText | None:
    """Return None if the treebank shows nothing of where its tokens end."""
    sentences = list(written_tokens(treebank))
    is_tokenised = all(token.spaced for tokens in sentences for token in tokens[:-1])
    if not sentences or (is_tokenised and not _joins_spaces(treebank["form"])):
        return None
    if not is_tokenised:
        return _laid_out(_with_variants(treebank, sentences, most_words))
    typeset = _with_variants(treebank, list(map(_typeset, sentences)), most_words)
    return _laid_out(chain(typeset, _run_together(sentences[: len(sentences) // 2], True)))


def transcript_of(treebank: Sentences) -> RunningText | None:
    """Return the sentences run together, in lower case and without punctuation, or None if nothing is left."""
    spoken = []
    for tokens in written_tokens(treebank):
        words: list[Written] = []
        for token in tokens:
            if not _is_mark(token.form):
                words.append(_lowered(token))
            elif words:
                words[-1] = words[-1]._replace(spaced=True)
        spoken += [words] if words else []
    return _laid_out(_run_together(spoken, True, _TRANSCRIPT_RUN)) if spoken else None


def _laid_out(sentences: Iterable[tuple[list[Written], bool, bool]]) -> RunningText:
    tokens: list[Written] = []
    marks: list[tuple[bool, bool, bool]] = []
    for written, closes, natural in sentences:
        tokens += written
        marks += [(False, False, natural)] * (len(written) - 1) + [(True, closes, natural)]
        if closes:
            tokens[-1] = tokens[-1]._replace(spaced=True)
    tokens[-1] = tokens[-1]._replace(spaced=True)
    marks[-1] = (True, True, marks[-1][2])
    forms = [composed(" ".join(token.form.split())) or "_" for token in tokens]
    spaced = np.array([token.spaced for token in tokens])
    atoms = atoms_of("".join(form + token.space for form, token in zip(forms, tokens, strict=True)))
    ends = np.cumsum(np.array([len(form) for form in forms]) + spaced) - spaced
    lasts = np.flatnonzero(np.isin(ends, atoms.ends))
    firsts = np.append(0, lasts[:-1] + 1)
    expansions = [
        Expansion(tokens[first].words) if first == last else _joined(tokens[first : last + 1])
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True)
    ]
    first_words = np.array([token.first_word for token in tokens])[firsts]
    return RunningText(atoms, np.isin(atoms.ends, ends), expansions, first_words, *np.array(marks)[lasts].T)


def _joins_spaces(forms: Column) -> bool:
    return bool(forms.compute(lambda form: " " in form, np.bool_).mean() > _FEWEST_WITH_SPACES)


@functools.lru_cache(1 << 16)
def _is_mark(form: str) -> bool:
    return is_punctuation(form)


def _typeset(tokens: list[Written]) -> list[Written]:
    """Take out the spaces that people do not write, beside punctuation."""
    typeset = list(tokens)
    is_quoted = False
    for at, token in enumerate(tokens):
        is_quoted ^= token.form == '"'
        if token.form in _OPENING or (token.form == '"' and is_quoted and at + 1 < len(tokens)):
            typeset[at] = token._replace(spaced=False)
        elif at and not token.form.strip(_CLOSING):
            typeset[at - 1] = typeset[at - 1]._replace(spaced=False)
    return typeset


def _with_variants(
    treebank: Sentences, sentences: list[list[Written]], most_words: int
) -> Iterator[tuple[list[Written], bool, bool]]:
    """Yield runs of sentences, each with whether it ends a paragraph and whether it is as written.

    Some come again as people also bring them: without their paragraph breaks, tokenised, or in lower case. Where
    the treebank hardly shows how sentences meet, they come again run together.
    """
    words = treebank.word_count
    documents = document_numbers(treebank.frames).tolist()
    closes = [*map(starts_paragraph, treebank.frames[1:]), True]
    lots = np.arange(len(sentences)) // _RUN * _GOLDEN_RATIO % 1  # one for each run, evenly spread
    kept = np.flatnonzero(lots <= most_words / words).tolist()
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


def _run_together(
    sentences: list[list[Written]], spaced: bool, run: int = _RUN
) -> Iterator[tuple[list[Written], bool, bool]]:
    for number, (*rest, last) in enumerate(sentences, 1):
        yield [*rest, last._replace(spaced=spaced)], number % run == 0 or number == len(sentences), False


def _lowered(token: Written) -> Written:
    return token._replace(form=token.form.lower(), words=tuple(word.lower() for word in token.words))


def _joined(tokens: list[Written]) -> Expansion:
    words = tuple(word for token in tokens for word in token.words)
    return Expansion(words, ranged=len(words) > len(tokens))
