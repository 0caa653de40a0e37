"""Weighing a treebank's sentences by a named method, over their words or their tags."""

import logging
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from parsuite.adapt.settings import WeighterSettings
from parsuite.adapt.weights.resemblance import Resemblance, resemblance
from parsuite.adapt.weights.shaping import bounded
from parsuite.adapt.weights.weighters import WEIGHTERS, WH_WORDS, Texts, WeighterOptions
from parsuite.base.arrays import Doubles
from parsuite.base.seeds import derived_seed
from parsuite.corpus.column import Column
from parsuite.corpus.decoding import text_blocks
from parsuite.corpus.documents import document_numbers
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.vocabulary import grid_of
from parsuite.tagger.training import train_tagger
from parsuite.words.normal import normal_forms

_TAGS = "-tags"
_USED_AS_THEY_ARE = ("wh", "commas", "random")
_log = logging.getLogger(__name__)
_MAX_TAGGER_WORDS = 200_000


@dataclass(frozen=True, eq=False)
class SentenceWeighter:
    """Weighs one source against one target, which has tags only if the user asked for them to be read."""

    source: Sentences
    target: Sentences
    options: WeighterOptions

    @classmethod
    def of(
        cls, source: Sentences, target: Sentences, settings: WeighterSettings, seed: int, encoding: str | None
    ) -> Self:
        """The settings' `wh_words` are a list, a file of words, or words with commas between them."""
        given = settings.wh_words
        if isinstance(given, os.PathLike) or (isinstance(given, str) and os.path.isfile(given)):  # noqa: PTH113 (a long list is no path)
            given = "".join(text_blocks(Path(given), encoding))
        listed = given.replace(",", " ").split() if isinstance(given, str) else list(given or WH_WORDS)
        words = tuple(normal_forms(Column.of(listed)).tolist())
        return cls(
            source, target, WeighterOptions(context=settings.context, rank=settings.rank, wh_words=words, seed=seed)
        )

    def weigh(self, method: str) -> Doubles:
        if method == "wh" and not (normal_forms(self.source["form"]).codes_in(self.options.wh_words) >= 0).any():
            _log.warning("The treebank has none of the wh-words. For another language than English, give --wh-words.")
        tokens = (
            self._tags
            if method.endswith(_TAGS)
            else [normal_forms(each["form"]) for each in (self.source, self.target)]
        )
        source, target = Texts(tokens[0], self.source.offsets), Texts(tokens[1], self.target.offsets)
        weights = WEIGHTERS[method.removesuffix(_TAGS)](source, target, self.options)
        if method in _USED_AS_THEY_ARE:
            return weights
        found = None if method.endswith(_TAGS) else self._resemblance
        return bounded(self._in_context(weights), found.strength if found else 1.0)

    def say_what_to_expect(self) -> None:
        """The test compares words, so it says nothing without a target, or of one in another language."""
        if self.target is self.source or "upos" in self.target.cells:
            return
        unknown = "There is too little text to tell whether a part of the treebank is like the target."
        _log.info("%s", self._resemblance or unknown)

    @cached_property
    def _resemblance(self) -> Resemblance | None:
        source, target = (Texts(normal_forms(text["form"]), text.offsets) for text in (self.source, self.target))
        return resemblance(source, target, self._in_context)

    def _in_context(self, weights: Doubles) -> Doubles:
        """A dozen words say little of their domain, so a weight is blended with its document's geometric mean."""
        documents = document_numbers(self.source.frames)
        lengths = self.source.lengths
        logs = np.log(weights.clip(1e-30))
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
        some = self.source.select(np.arange(0, len(self.source), step))
        params = Hyperparameters(epochs=3, rate=0.03, dropout=0.2, runs=2, seed=derived_seed(self.options.seed, 1))
        gold = {"upos": some["upos"], "xpos": Column.blank(some.word_count), "feats": Column.blank(some.word_count)}
        tagger = train_tagger(grid_of(some), gold, np.ones(len(some), np.float32), params, None, name="Tagger")
        guessed = (tagger.tag(grid_of(batch), {}).tags["upos"] for batch in self.target.batches(BATCH_WORDS))
        return [self.source["upos"], Column.join(guessed)]
