"""The whole segmenter: learnt decisions or rules, and around them what a treebank alone cannot teach."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from parsuite.base.arrays import Hashes, following, is_among
from parsuite.corpus.text.abbreviations import Abbreviations
from parsuite.corpus.text.atoms import atoms_of
from parsuite.corpus.text.folding import Folding
from parsuite.corpus.text.multiword import Expansion, cut_like
from parsuite.corpus.text.rules import BaseSegmenter, Cut, Grouping, Rules, Tokens, ruled_endings

# Unlike that of `'em`, this apostrophe has another to close it.
_OPENING_QUOTE = re.compile(r"['‘](?<![^\s(\[].)(?=[^\W\d][^'‘’\x1e]{0,200}(?<=\S)['’](?!\w))")


@dataclass(frozen=True, eq=False)
class AdaptedSegmenter:
    """The rules decide beside any sign that is not among the `symbols`, which the `base` has learnt from.

    One from model format 1 has its base alone.
    """

    base: BaseSegmenter = field(default_factory=Rules)
    folding: Folding = field(default_factory=lambda: Folding.of(Counter()))
    abbreviations: Abbreviations | None = field(default_factory=Abbreviations)
    symbols: str | None = None

    def cut(self, text: str) -> Cut:
        atoms = atoms_of(folded := self.folding.text(text))
        if not len(atoms.starts):
            return Rules().cut(atoms)
        _, ends, group = self.base.cut(atoms)
        if self.symbols is not None:
            unseen = atoms.are_symbols(atoms.starts)
            unseen[unseen] = ~is_among(atoms.codes[atoms.starts[unseen]], self._symbol_codes)
            unseen[np.searchsorted(atoms.starts, [quote.start() for quote in _OPENING_QUOTE.finditer(folded)])] = True
            ends = np.where(unseen | np.append(unseen[1:], False), atoms.ruled, ends)
        if self.abbreviations:
            ends = self.abbreviations.token_ends(atoms, ends)
        return Cut(atoms if folded == text else atoms.written_as(text), ends, partial(self._corrected, group))

    def _corrected(self, group: Callable[[Tokens], Grouping], tokens: Tokens) -> Grouping:
        written = tokens.forms
        tokens = tokens._replace(forms=self.folding.forms(written))
        endings, expansions, expanded = group(tokens)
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
                    expansions[number] = Expansion(cut_like(written[token], words), ranged)
        return Grouping(endings, expansions, expanded)

    @cached_property
    def _symbol_codes(self) -> Hashes:
        return np.array([ord(symbol) for symbol in self.symbols or ""], np.uint32)
