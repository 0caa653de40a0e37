"""The segmenter that a treebank teaches: three logistic models that correct the general rules."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from parsuite.base.arrays import Bools, Hashes, Longs, is_among
from parsuite.corpus.column import Column
from parsuite.corpus.text.atoms import Atoms
from parsuite.corpus.text.multiword import Expander
from parsuite.corpus.text.rules import Cut, Grouping, Tokens, expand_all
from parsuite.learn.grid import REACH, Grid
from parsuite.learn.lexicon import Lexicon
from parsuite.learn.logistic import Decisions, LogisticModel
from parsuite.learn.templates import PartKind
from parsuite.segment.evidence import atom_grid, token_grid
from parsuite.words.spelling import SPELLING_ATTRIBUTES, hash_text, spelling_table

ATOM = PartKind("atom", ("atom",))
TOKEN = PartKind("token", ("token",))

_TRUST_IN_RULES = 2.0  # in log odds
_VERBS = np.array([hash_text("VERB"), hash_text("AUX")], np.uint32)


@dataclass(frozen=True, eq=False)
class LearntSegmenter:
    """`tags` has each token's usual tag, and `casings` whether it has a capital within a sentence."""

    tags: Lexicon
    casings: Lexicon
    joins_spaces: bool  # whether a token can hold a space, as in Vietnamese
    tokens: LogisticModel
    sentences: LogisticModel
    multiwords: LogisticModel
    expander: Expander
    caution: float = 0.0  # the log odds that it takes to end a sentence where the rules do not, or the reverse

    kind: ClassVar[str] = "learnt"

    def cut(self, atoms: Atoms) -> Cut:
        return Cut(atoms, self._token_ends(atoms), self._group)

    def _token_ends(self, atoms: Atoms) -> Bools:
        ends = np.ones(len(atoms.starts), np.bool_)
        places = undecided(atoms, self.joins_spaces)
        if len(places):
            # Many atoms are too far from any decision to be seen, and need no description of their own.
            near = np.convolve(np.bincount(places, minlength=len(ends)), np.ones(2 * REACH + 1))[REACH:-REACH] > 0
            forms = atoms.column(atoms.starts[near], atoms.ends[near]).take(np.cumsum(near) - 1)
            grid = atom_grid(self._describe(forms), atoms)
            ends[places] = self.tokens.scores(decisions_at(grid, places)) > 0
        return ends

    def _group(self, tokens: Tokens) -> Grouping:
        grid = token_grid(self._describe(tokens.forms), tokens)
        expansions, expanded = expand_all(self.expander, tokens.forms)
        if len(candidates := np.flatnonzero(expanded >= 0)):
            expanded[candidates[self.multiwords.scores(decisions_at(grid, candidates, ruled=False)) <= 0]] = -1
        odds = self.sentences.scores(decisions_at(grid, np.arange(len(expanded))))
        return Grouping(
            odds + np.where(grid["ruled"], self.caution, -self.caution).astype(np.float32), expansions, expanded
        )

    def _describe(self, forms: Column) -> dict[str, Hashes]:
        spelling = spelling_table(forms.values)
        hashes = spelling[SPELLING_ATTRIBUTES.index("form")]
        entries = lexical(self.tags.look_up(hashes), self.casings.look_up(hashes))
        table = np.concatenate([spelling, list(entries.values())]).take(forms.codes, axis=1)
        return dict(zip([*SPELLING_ATTRIBUTES, *entries], table, strict=True))


def lexical(tags: dict[str, Hashes], casings: dict[str, Hashes]) -> dict[str, Hashes]:
    verbal = is_among(tags["usual"], _VERBS).astype(np.uint32)
    return {"usual": tags["usual"], "casing": casings["readings"], "verbal": verbal}


def undecided(atoms: Atoms, joins_spaces: bool) -> Longs:
    """Return the atoms after which a token may or may not end."""
    if not joins_spaces:
        return np.flatnonzero(~atoms.spaced)
    one_space = (atoms.starts[1:] - atoms.ends[:-1] == 1) & (atoms.codes[atoms.ends[:-1]] == ord(" "))
    return np.flatnonzero(~atoms.spaced[:-1] | one_space)


def decisions_at(grid: Grid, items: Longs, *, ruled: bool = True) -> Decisions:
    """Without `ruled`, the prior is yes."""
    agree = grid["ruled"][items] > 0 if ruled else np.ones(len(items), np.bool_)
    return Decisions(
        grid, grid.places[items][None], np.where(agree, _TRUST_IN_RULES, -_TRUST_IN_RULES).astype(np.float32)
    )
