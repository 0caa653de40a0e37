"""Weighing a treebank's sentences by a named method, over their words or their tags."""

import logging
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parsuite.adaptation.weighters import WEIGHTERS, Options, Texts
from parsuite.arrays import Doubles
from parsuite.corpus.column import Column
from parsuite.corpus.domains import document_numbers
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.model.pipeline import grid_of
from parsuite.model.settings import Settings
from parsuite.tagger.training import train_tagger
from parsuite.words.normal import normal_forms

_TAGS = "-tags"
_WITHOUT_CONTEXT = ("wh", "commas", "random")
_OVER_TAGS = ("ppl", "ppl-ratio", "classifier")

METHODS = (*WEIGHTERS, *(name + _TAGS for name in _OVER_TAGS))
SYSTEM = ("ppl", "wh", "commas", "lsi")  # the lecture's ensemble

_log = logging.getLogger(__name__)
_MAX_TAGGER_WORDS = 200_000


def over_tags(method: str) -> str:
    """Return the method's twin that reads tags, if it has one."""
    return method + _TAGS if method in _OVER_TAGS else method


def reads_tags(method: str) -> bool:
    return method.endswith(_TAGS)


@dataclass(frozen=True, eq=False)
class Scales:
    """Weighs one source against one target, which has tags only if the user asked for them to be read."""

    source: Sentences
    target: Sentences
    options: Options

    def weigh(self, method: str) -> Doubles:
        if method == "wh" and not (normal_forms(self.source["form"]).codes_in(self.options.wh_words) >= 0).any():
            _log.warning("The treebank has none of the wh-words. For another language than English, give --wh-words.")
        tokens = (
            self._tags if reads_tags(method) else [normal_forms(each["form"]) for each in (self.source, self.target)]
        )
        source, target = Texts(tokens[0], self.source.offsets), Texts(tokens[1], self.target.offsets)
        weights = WEIGHTERS[method.removesuffix(_TAGS)](source, target, self.options)
        return weights if method in _WITHOUT_CONTEXT else self._in_context(weights)

    def _in_context(self, weights: Doubles) -> Doubles:
        """A dozen words say little of their domain, so a weight is blended with its document's geometric mean."""
        documents, lengths, logs = (
            document_numbers(self.source.frames),
            self.source.lengths,
            np.log(weights.clip(1e-30)),
        )
        means = np.bincount(documents, logs * lengths) / np.bincount(documents, lengths)
        return np.exp(logs + self.options.context * (means[documents] - logs)) if documents.any() else weights

    @cached_property
    def _tags(self) -> list[Column]:
        """Unless the target brings its own, a quick tagger from the source supplies them."""
        if not self.source.is_annotated("upos").any():
            raise InputError(
                f"{self.source.name} has no UPOS to compare with the target's. Choose a method over words."
            )
        if "upos" in self.target.cells:
            return [self.source["upos"], self.target["upos"]]
        step = 1 + self.source.word_count // _MAX_TAGGER_WORDS
        some, regime = (
            self.source.select(np.arange(0, len(self.source), step)),
            Settings(epochs=3, seed=self.options.seed),
        )
        gold = {"upos": some["upos"], "xpos": Column.blank(some.word_count), "feats": Column.blank(some.word_count)}
        tagger = train_tagger(
            grid_of(some), gold, np.ones(len(some), np.float32), regime.tagger_regime(1), None, name="Tagger"
        )
        guessed = (tagger.tag(grid_of(batch), {}).tags["upos"] for batch in self.target.batches(BATCH_WORDS))
        return [self.source["upos"], Column.join(guessed)]
