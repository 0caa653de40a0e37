"""Where tokens end: a logistic decision after each atom, which corrects the general rules."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from parsuite.base.arrays import Bools, Floats, Hashes, Longs, following
from parsuite.corpus.text.atoms import Atoms
from parsuite.learn.grades import Grades
from parsuite.learn.grid import REACH, Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.logistic import LogisticModel
from parsuite.learn.templates import PartKind
from parsuite.segment import templates
from parsuite.segment.evidence import atom_grid, decisions_at
from parsuite.segment.lexicons import FOLDS, HeldOutLexicons, Lexicons
from parsuite.segment.ngrams import LONGEST_NGRAM, ngram_keys, text_attributes, word_attributes, word_list
from parsuite.segment.running_text import RunningText

ATOM = PartKind("atom", ("atom",))


@dataclass(frozen=True, eq=False)
class Tokeniser:
    """`gaps` has the white space that a token can hold, as in Vietnamese.

    `words` are the runs of atoms that training had as tokens, and `likely_words` those of raw text.
    """

    lexicons: Lexicons
    model: LogisticModel
    gaps: str
    words: Grades
    likely_words: Grades

    @classmethod
    def untrained(cls, text: RunningText, lexicons: Lexicons, likely_words: Grades, room: int) -> "Tokeniser":
        chosen = templates.TOKENS
        if text.has_compounds:
            chosen += templates.COMPOUNDS + (templates.LIKELY_WORDS if likely_words else ())
        model = LogisticModel.untrained(ATOM, chosen, min(len(text.ends_token), room))
        gaps = " \n" if text.joins_spaces else ""
        return cls(lexicons, model, gaps, Grades(), likely_words if text.has_compounds else Grades())

    def odds(self, atoms: Atoms) -> Floats:
        """Return the log odds that a token ends after each atom."""
        odds = np.full(len(atoms.starts), np.inf, np.float32)
        joins = self._may_join(atoms)
        if len(places := np.flatnonzero(joins)):
            # Many atoms are too far from any decision to be seen, and need no description of their own.
            near = np.convolve(joins, np.ones(2 * REACH + 1))[REACH:-REACH] > 0
            forms = atoms.column(atoms.starts[near], atoms.ends[near]).take(np.cumsum(near) - 1)
            attributes = self.lexicons.describe(forms)
            keys = ngram_keys(attributes["form"], joins) * near
            grid = self._grid(atoms, attributes, keys, self.words.look_up(keys))
            odds[places] = self.model.scores(decisions_at(grid, places))
        return odds

    def trained(self, text: RunningText, held_out: HeldOutLexicons, params: Hyperparameters) -> "Tokeniser":
        atoms = text.atoms
        joins = self._may_join(atoms)
        owners: Longs = np.cumsum(text.ends_token) - text.ends_token
        folds = held_out.folds[text.first_words][owners]
        forms = atoms.column(atoms.starts, atoms.ends)
        attributes = held_out.for_training(self.lexicons, forms, text.first_words[owners])
        keys = ngram_keys(attributes["form"], joins)
        lasts = np.flatnonzero(text.ends_token)
        sizes = np.diff(lasts, prepend=-1)
        is_token = np.zeros(keys.shape, np.bool_)
        is_token[sizes[sizes <= LONGEST_NGRAM] - 1, (lasts - sizes + 1)[sizes <= LONGEST_NGRAM]] = True

        def words_of(among: Bools) -> Grades:
            among = among & text.natural[owners]
            return self.words.merged(word_list(keys[:, among], is_token[:, among]))

        grades = np.empty_like(keys)
        for fold in range(FOLDS):
            grades[:, folds == fold] = words_of(folds != fold).look_up(keys[:, folds == fold])
        places = np.flatnonzero(joins)
        decisions = decisions_at(self._grid(atoms, attributes, keys, grades), places)
        model = self.model.trained(decisions, text.ends_token[places], params, name="Tokeniser")
        return replace(self, model=model, words=words_of(folds >= 0))

    def errors(self, text: RunningText) -> int:
        return int(np.count_nonzero((self.odds(text.atoms) > 0) != text.ends_token))

    def _grid(self, atoms: Atoms, attributes: Mapping[str, Hashes], keys: Hashes, grades: Hashes) -> Grid:
        likely = text_attributes(self.likely_words.look_up(keys)) if self.likely_words else {}
        return atom_grid({**attributes, **word_attributes(grades), **likely}, atoms)

    def _may_join(self, atoms: Atoms) -> Bools:
        """Return the atoms after which a token may go on."""
        joins = ~atoms.spaced
        if self.gaps:
            gaps = np.isin(atoms.codes.take(atoms.ends, mode="clip"), [ord(gap) for gap in self.gaps])
            joins |= gaps & (following(atoms.starts) - atoms.ends == 1)
        return joins
