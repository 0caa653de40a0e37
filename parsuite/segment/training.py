"""Training a segmenter of any kind, with what stands around it: folding, abbreviations and known signs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pkgutil import resolve_name

import numpy as np

from parsuite.base.arrays import Bools, following
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.abbreviations import Abbreviations
from parsuite.corpus.text.atoms import atoms_of
from parsuite.corpus.text.folding import Folding
from parsuite.corpus.text.rules import Cut, Rules
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.corpus.text.word_keys import WordSet
from parsuite.learn.grades import Grades
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.segment.learnt import LearntSegmenter
from parsuite.segment.learnt_training import Lesson, TaughtText, taught, with_likely_words
from parsuite.segment.ngrams import likely_words
from parsuite.segment.punkt import guessed_abbreviations, treebank_abbreviations
from parsuite.segment.registry import SEGMENTERS
from parsuite.segment.running_text import running_text_of
from parsuite.segment.typography import typography_of
from parsuite.words.spelling import spelling_attributes

_COUNTED_WORDS = 2_000_000


@dataclass(frozen=True, eq=False)
class LazySegmenter:
    """Trains on first use, which may never come: a target that is already tokenised needs no segmenter.

    `kind` names a row in the table of segmenters. `listed` has the user's own abbreviations.
    """

    treebank: Sentences
    kind: str
    params: Hyperparameters
    start: AdaptedSegmenter | None = None
    listed: Sequence[str] = ()

    @cached_property
    def trained(self) -> AdaptedSegmenter:
        if self.start:
            segmenter = continued_segmenter(self.start, self.treebank, self.params)
        else:
            segmenter = new_segmenter(self.kind, self.treebank, self.params)
        if not self.listed:
            return segmenter
        return replace(segmenter, abbreviations=(segmenter.abbreviations or Abbreviations()).with_listed(self.listed))

    def adapted_to(self, texts: Sequence[Sentences], taught_text: TaughtText | None = None) -> AdaptedSegmenter:
        """Return the trained segmenter, with the abbreviations and the likely words that unlabelled `texts` show."""
        segmenter = self.trained
        if known := segmenter.abbreviations:
            for text in texts:
                known = known.with_guessed(WordSet.of(guessed_abbreviations(self.treebank, text, known.starters)))
        base = segmenter.base
        if texts and isinstance(base, LearntSegmenter) and not self.start and (own := running_text_of(self.treebank)):
            lesson = Lesson(self.treebank, own, self.params, _likely_words(texts) if own.has_hard_words else Grades())
            base = with_likely_words(base, lesson)
            base = taught(base, lesson, *taught_text) if taught_text else base
        return replace(segmenter, base=base, abbreviations=known)

    def cut(self, text: str) -> Cut:
        return self.trained.cut(text)

    def knows(self, words: Sequence[str]) -> Bools:
        return self.trained.knows(words)

    @property
    def is_slow(self) -> bool:
        return bool(self.start and self.start.is_slow)


def new_segmenter(kind: str, treebank: Sentences, params: Hyperparameters) -> AdaptedSegmenter:
    """A treebank that does not show its spaces gets rules, whatever the kind."""
    characters = Counter("".join(treebank["form"].tolist()))
    folding = Folding.of(characters)
    abbreviations = treebank_abbreviations(treebank)
    text = running_text_of(treebank)
    trainer = SEGMENTERS[kind].trainer
    typography = typography_of(treebank)
    if text is None or trainer is None:
        return AdaptedSegmenter(Rules.of(treebank), folding, abbreviations, None, typography)
    base = resolve_name(trainer)(treebank, text, params, None)
    return AdaptedSegmenter(base, folding, abbreviations, _symbols_among("".join(characters)), typography)


def continued_segmenter(start: AdaptedSegmenter, treebank: Sentences, params: Hyperparameters) -> AdaptedSegmenter:
    """It keeps its kind. Rules stay as they are."""
    text = running_text_of(treebank)
    trainer = SEGMENTERS[start.base.kind].trainer
    if text is None or trainer is None:
        return start
    characters = "".join(treebank["form"].compact().values)
    return replace(
        start,
        base=resolve_name(trainer)(treebank, text, params, start.base),
        abbreviations=start.abbreviations and start.abbreviations.with_guessed(treebank_abbreviations(treebank).words),
        symbols=None if start.symbols is None else _symbols_among(start.symbols + characters),
    )


def _likely_words(texts: Sequence[Sentences]) -> Grades:
    sample = sample_sentences(texts, _COUNTED_WORDS, seed=0)
    atoms = atoms_of(" ".join(sample["form"].tolist()))
    forms = atoms.column(atoms.starts, atoms.ends)
    is_letters = forms.compute(lambda form: form[0].isalnum(), np.bool_)
    return likely_words(spelling_attributes(forms)["form"], is_letters & following(is_letters))


def _symbols_among(characters: str) -> str:
    return "".join(sorted(sign for sign in set(characters) if not sign.isalnum() or sign.isnumeric()))
