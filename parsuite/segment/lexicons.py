"""What a segmenter knows of single words: their usual tags, and whether they have a capital within a sentence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Hashes, Longs, is_among
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.learn.jackknife import fold_numbers
from parsuite.learn.lexicon import Lexicon
from parsuite.words.spelling import SPELLING_ATTRIBUTES, hash_text, spelling_attributes, spelling_table

FOLDS = 5

_VERBS = np.array([hash_text("VERB"), hash_text("AUX")], np.uint32)
_FORM = SPELLING_ATTRIBUTES.index("form")
_ENDING = SPELLING_ATTRIBUTES.index("suffix3")


@dataclass(frozen=True, eq=False)
class Lexicons:
    """`endings` has the tags of the different words that end in the same three letters. Formats 1 and 2 lack it."""

    tags: Lexicon
    casings: Lexicon
    endings: Lexicon

    def describe(self, forms: Column) -> dict[str, Hashes]:
        """Return the attributes of each form: its spelling, and its entries."""
        spelling = spelling_table(forms.values)
        entries = self.entries(spelling[_FORM], spelling[_ENDING])
        table = np.concatenate([spelling, list(entries.values())]).take(forms.codes, axis=1)
        return dict(zip([*SPELLING_ATTRIBUTES, *entries], table, strict=True))

    def entries(self, forms: Hashes, endings: Hashes) -> dict[str, Hashes]:
        tags = self.tags.look_up(forms)
        return {
            "usual": tags["usual"],
            "readings": tags["readings"],
            "guess": self.endings.look_up(endings)["usual"],
            "casing": self.casings.look_up(forms)["readings"],
            "verbal": is_among(tags["usual"], _VERBS).astype(np.uint32),
        }


@dataclass(frozen=True, eq=False)
class HeldOutLexicons:
    """A treebank's words, looked up in the other folds so that training meets unknown words too."""

    treebank: Sentences

    @cached_property
    def folds(self) -> Longs:
        """The fold of each word."""
        return fold_numbers(len(self.treebank), FOLDS)[self.treebank.sentence_of_words()]

    @cached_property
    def whole(self) -> Lexicons:
        return self._without(-1)

    def for_training(self, lexicons: Lexicons, forms: Column, words: Longs) -> dict[str, Hashes]:
        """Describe the `forms` that stand at these `words`. The `lexicons` of an earlier treebank need no folds."""
        if lexicons is not self.whole:
            return lexicons.describe(forms)
        attributes = spelling_attributes(forms)
        folds = self.folds[words]
        for fold, others in enumerate(self._held_out):
            inside = folds == fold
            for name, values in others.entries(attributes["form"][inside], attributes["suffix3"][inside]).items():
                attributes.setdefault(name, np.zeros(len(forms), np.uint32))[inside] = values
        return attributes

    @cached_property
    def _held_out(self) -> list[Lexicons]:
        return [self._without(fold) for fold in range(FOLDS)]

    def _without(self, fold: int) -> Lexicons:
        forms, endings, casings = self._spelling
        tags = self.treebank["upos" if self.treebank.is_annotated("upos").any() else "xpos"]
        among = self.folds != fold
        is_first = np.zeros(len(forms), np.bool_)
        is_first[np.flatnonzero(among)[np.unique(forms[among], return_index=True)[1]]] = True
        return Lexicons(
            Lexicon.of(forms, tags, among), Lexicon.of(forms, casings, among), Lexicon.of(endings, tags, is_first)
        )

    @cached_property
    def _spelling(self) -> tuple[Hashes, Hashes, Column]:
        spelling = spelling_attributes(self.treebank["form"].compact())
        capitals = (spelling["cased"] != spelling["form"]).astype(np.int32)
        capitals[self.treebank.offsets[:-1]] = 2
        return spelling["form"], spelling["suffix3"], Column(("lower", "capital", BLANK), capitals)
