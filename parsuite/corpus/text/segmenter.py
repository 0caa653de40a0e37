"""The whole segmenter: learnt decisions or rules, and around them what a treebank alone cannot teach."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Protocol, runtime_checkable

import numpy as np

from parsuite.base.arrays import Bools, Hashes, following, is_among
from parsuite.corpus.text.abbreviations import Abbreviations
from parsuite.corpus.text.atoms import atoms_of
from parsuite.corpus.text.cues.sentences import SentenceCues
from parsuite.corpus.text.cues.tokens import addresses, clitics, dates, emphasis, exponents
from parsuite.corpus.text.cues.typography import Typography, cued_endings, cued_token_ends
from parsuite.corpus.text.folding import Folding, is_optional_mark
from parsuite.corpus.text.multiword import Expansion, cut_like
from parsuite.corpus.text.rules import BaseSegmenter, Cut, Grouping, Rules, Tokens, ruled_endings

_FORMER_LONGEST_SENTENCE = 200  # in formats 1 and 2
# Unlike that of `'em`, this apostrophe has another to close it.
_OPENING_QUOTE = re.compile(r"['‘](?<![^\s(\[].)(?=[^\W\d][^'‘’\x1e]{0,200}(?<=\S)['’](?!\w))")


@runtime_checkable
class KnowsWords(Protocol):
    def knows(self, words: Sequence[str]) -> Bools: ...


@dataclass(frozen=True, eq=False)
class AdaptedSegmenter:
    """The rules decide beside any sign that is not among the `symbols`, which the `base` has learnt from.

    One from model format 1 has its base alone, and one from format 2 lacks the `typography`.
    """

    base: BaseSegmenter = field(default_factory=Rules)
    folding: Folding = field(default_factory=lambda: Folding.of(Counter()))
    abbreviations: Abbreviations | None = field(default_factory=Abbreviations)
    symbols: str | None = None
    typography: Typography | None = None
    is_slow: bool = False  # whether it runs an encoder

    def cut(self, text: str) -> Cut:
        atoms = atoms_of(folded := self.folding.text(text))
        if not len(atoms.starts):
            return Rules().cut(atoms)
        written = atoms if folded == text else atoms.written_as(text)
        unmarked = self.folding.unmarked(folded)
        # A mark is part of its letter's atom, so the two texts have the same atoms, unless one is overlong.
        if unmarked != folded and len((plain := atoms_of(unmarked)).starts) == len(atoms.starts):
            atoms, folded = plain, unmarked
        _, ends, group, *_ = self.base.cut(atoms)
        if self.symbols is not None:
            unseen = atoms.are_symbols(atoms.starts)
            unseen[unseen] = ~is_among(atoms.codes[atoms.starts[unseen]], self._symbol_codes)
            unseen[np.searchsorted(atoms.starts, [quote.start() for quote in _OPENING_QUOTE.finditer(folded)])] = True
            ends = np.where(unseen | np.append(unseen[1:], False), atoms.ruled, ends)
        if self.abbreviations:
            ends = self.abbreviations.token_ends(atoms, ends)
        if not self.typography or not self.abbreviations:
            return Cut(written, ends, partial(self._corrected, group), _FORMER_LONGEST_SENTENCE)
        cues = [
            *emphasis(folded),
            *dates(folded),
            *exponents(folded),
            *clitics(folded, self.typography),
            *SentenceCues(folded, self.typography, self.abbreviations),
            *addresses(atoms),
        ]

        def cued(tokens: Tokens) -> Grouping:
            grouping = self._corrected(group, tokens)
            return grouping._replace(endings=cued_endings(atoms.ends[tokens.last_atoms], grouping.endings, cues))

        return Cut(written, cued_token_ends(atoms, ends, cues), cued)

    def knows(self, words: Sequence[str]) -> Bools:
        """A base that keeps no words of its own can tell only the common ones."""
        if isinstance(self.base, KnowsWords):
            return self.base.knows(words)
        return np.array([bool(self.typography and self.typography.is_common(word)) for word in words], np.bool_)

    def _corrected(self, group: Callable[[Tokens], Grouping], tokens: Tokens) -> Grouping:
        written = tokens.forms
        tokens = tokens._replace(forms=self.folding.forms(written))
        grouping = group(tokens)
        endings, expansions, expanded, *_ = grouping
        if (symbols := self.symbols) is not None:
            unseen = tokens.forms.compute(lambda form: not form[0].isalnum() and form[0] not in symbols, np.bool_)
            if unseen.any():  # a sentence may well end at an unknown smiley, but not just before a closing quote
                ruled = ruled_endings(tokens)
                endings = np.where(following(unseen & ruled) & ~ruled, np.float32(-1), endings)
                endings = np.where(unseen & ruled, np.float32(1), endings)
        if self.abbreviations:
            endings = self.abbreviations.endings(tokens, endings)
        if tokens.forms is not written:
            for number, token in zip(*np.unique(expanded, return_index=True), strict=True):
                if number >= 0 and "".join(expansions[number].words) == tokens.forms[token]:
                    words, ranged = expansions[number]
                    expansions[number] = Expansion(_cut_as_written(written[token], words), ranged)
        return grouping._replace(endings=endings)

    @cached_property
    def _symbol_codes(self) -> Hashes:
        return np.array([ord(symbol) for symbol in self.symbols or ""], np.uint32)


def _cut_as_written(token: str, words: Sequence[str]) -> tuple[str, ...]:
    """Cut a token as its folded form was cut. That may lack marks, each of which stays with its letter."""
    folded = "".join(words)
    if len(token) <= len(folded):
        return cut_like(token, words)
    starts: list[int] = []
    for at, character in enumerate(token):
        if len(starts) < len(folded) and (not is_optional_mark(character) or character == folded[len(starts)]):
            starts.append(at)
    cuts = [0, *(starts[end] for end in accumulate(map(len, words[:-1]))), len(token)]
    return tuple(token[start:end] for start, end in pairwise(cuts))
