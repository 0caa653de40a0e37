"""Which words a system got right, under each metric of the CoNLL 2018 shared task."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Longs
from parsuite.corpus.column import Column
from parsuite.corpus.review_marks import is_unchecked
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import without_subtype
from parsuite.eval.alignment import UNALIGNED, Alignment
from parsuite.words.normal import is_punctuation

# These lists are fixed by the shared task, and do not follow later releases of UD.
_CONTENT_RELATIONS = frozenset({
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep", "discourse",
    "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod", "nsubj", "nummod", "obj", "obl",
    "orphan", "parataxis", "reparandum", "root", "vocative", "xcomp",
})  # fmt: skip
_FUNCTION_RELATIONS = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
_UNIVERSAL_FEATURES = frozenset({
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood", "NumType",
    "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm", "Voice",
})  # fmt: skip


class Marks(NamedTuple):
    """One metric's view of the words."""

    right: Bools  # [gold word]
    in_gold: Bools  # [gold word]: whether it is scored
    in_system: Bools  # [system word]
    unannotated: Bools  # [gold word]: whether it is left out for want of annotation


@dataclass(frozen=True)
class Matching:
    """Gold words that lack a metric's annotation are not scored. System words that lack it are wrong.

    `_` as FEATS or LEMMA is annotation in a file that has some. With `official`, `_` is always a value like any other.
    Words that are marked as unchecked are not scored either, except with `official`.
    """

    gold: Sentences
    system: Sentences
    alignment: Alignment
    no_punct: bool
    full_labels: bool
    official: bool = False

    def marks(self) -> Iterator[tuple[str, Marks]]:
        """Yield the metrics for which both files have the columns."""
        everywhere = np.ones(self.gold.word_count, np.bool_)
        yield "words_f1", self._marks(everywhere, everywhere)
        tags = {name: self._agree(name) for name in ("upos", "xpos") if self._both_have(name)}
        for name, right in tags.items():
            yield name, self._marks(right, self._annotated(name))
        if self._both_have("feats"):
            yield "ufeats", self._marks(self._same_features, self._annotated("feats"))
        if tags and self._system_covers("upos", "xpos", "feats"):
            lenient = [right | ~self._annotated(name) for name, right in tags.items()]
            tagged = self._annotated("upos") | self._annotated("xpos")
            yield "alltags", self._marks(np.all([*lenient, self._same_features], axis=0), tagged)
        if self._both_have("lemma"):
            yield "lemmas", self._marks(self._same_lemma, self._annotated("lemma"))
        if self._both_have("head"):
            yield from self._tree_marks()

    def _tree_marks(self) -> Iterator[tuple[str, Marks]]:
        attached = self.gold.is_annotated("head")
        yield "uas", self._marks(self._same_head, attached, self.no_punct)
        if not self._both_have("deprel"):
            return
        labelled = attached & self._annotated("deprel")
        right = self._same_head & self._same(*self.relations)
        yield "las", self._marks(right, labelled, self.no_punct)
        content = [_among(each["deprel"], _CONTENT_RELATIONS) for each in (self.gold, self.system)]
        if self._is_conllx and not (content[0] & (self.gold.heads > 0)).any():
            return  # the remaining metrics are defined for UD's relations

        def of_content(right: Bools, scored: Bools) -> Marks:
            marks = self._marks(right, scored)
            in_gold, in_system = marks.in_gold & content[0], marks.in_system & content[1]
            return Marks(marks.right & content[0], in_gold, in_system, marks.unannotated)

        yield "clas", of_content(right, labelled)
        if self._both_have("upos") and self._system_covers("feats"):
            whole = right & self._agree("upos") & self._same_features
            tagged = self.official | self.gold.in_file_with("upos")
            yield "mlas", of_content(whole & self._same_function_words(whole), labelled & tagged)
        if self._both_have("lemma"):
            yield "blex", of_content(right & self._same_lemma, labelled & self._annotated("lemma"))

    @cached_property
    def relations(self) -> tuple[Column, Column]:
        """The gold and the system labels, as they are compared."""
        gold, system = self.gold["deprel"], self.system["deprel"]
        return (gold, system) if self.full_labels else (gold.map(without_subtype), system.map(without_subtype))

    def _marks(self, right: Bools, scored: Bools, no_punct: bool = False) -> Marks:
        gold_of, scored = self.alignment.gold_of, scored & self.checked
        in_gold = scored & ~_punctuation(self.gold) if no_punct else scored
        # A word that only the system has is an error, unless its gold sentence has nothing to score.
        unpaired = self.official | np.logical_or.reduceat(scored, self.gold.offsets[:-1])[self.alignment.homes]
        unpaired = unpaired & ~_punctuation(self.system) if no_punct else unpaired
        in_system = np.where(gold_of == UNALIGNED, unpaired, in_gold[gold_of.clip(0)])
        return Marks(right & in_gold & (self.alignment.system_of != UNALIGNED), in_gold, in_system, ~scored)

    @cached_property
    def checked(self) -> Bools:
        return self.official | ~is_unchecked(self.gold)

    def _annotated(self, name: str) -> Bools:
        by_file = name in ("feats", "lemma")
        return self.official | (self.gold.in_file_with(name) if by_file else self.gold.is_annotated(name))

    @property
    def _is_conllx(self) -> bool:
        return self.gold.layout.conllx and not self.official

    def _both_have(self, name: str) -> bool:
        if self.official and name != "head":
            return True
        return bool(self.gold.is_annotated(name).any() and self.system.is_annotated(name).any())

    def _system_covers(self, *names: str) -> bool:
        return all(self._both_have(name) or not self.gold.is_annotated(name).any() for name in names)

    def _same(self, gold: Column, system: Column) -> Bools:
        return gold.codes == system.codes_in(gold.values)[self.alignment.system_of.clip(0)]

    def _agree(self, name: str) -> Bools:
        return self._same(self.gold[name], self.system[name])

    @cached_property
    def _same_lemma(self) -> Bools:
        return self._agree("lemma") | ~self.gold.is_annotated("lemma")

    @cached_property
    def _same_features(self) -> Bools:
        compared = str if self._is_conllx else _universal_features
        same = self._same(*(each["feats"].map(compared) for each in (self.gold, self.system)))
        return same | ~self._annotated("feats")

    @cached_property
    def _system_heads(self) -> Longs:
        """Each system word's head as a gold word."""
        heads = self.system.head_indices()
        return np.where(heads < 0, heads, self.alignment.gold_of[heads.clip(0)])

    @cached_property
    def _same_head(self) -> Bools:
        system_of = self.alignment.system_of
        return (self.gold.head_indices() == self._system_heads[system_of.clip(0)]) & (system_of != UNALIGNED)

    def _same_function_words(self, whole: Bools) -> Bools:
        """Whether a word has the same function words under it in both files, each of them wholly right."""
        words, heads = self.gold.word_count, self.gold.head_indices()
        expected = _among(self.gold["deprel"], _FUNCTION_RELATIONS) & (heads >= 0)
        found = _among(self.system["deprel"], _FUNCTION_RELATIONS) & (self._system_heads >= 0)
        counts = np.bincount(heads[expected], minlength=words)
        return (counts == np.bincount(heads[expected & whole], minlength=words)) & (
            counts == np.bincount(self._system_heads[found], minlength=words)
        )


def _among(relations: Column, wanted: frozenset[str]) -> Bools:
    return relations.compute(lambda relation: without_subtype(relation) in wanted, np.bool_)


def _universal_features(features: str) -> str:
    return "|".join(sorted(pair for pair in features.split("|") if pair.partition("=")[0] in _UNIVERSAL_FEATURES))


def _punctuation(sentences: Sentences) -> Bools:
    """UD marks punctuation by its tag. CoNLL-X's scorer goes by the characters."""
    tagged = sentences["upos"].compute("PUNCT".__eq__, np.bool_)
    if sentences.layout.conllx or not tagged.any():
        return sentences["form"].compute(is_punctuation, np.bool_)
    return tagged
