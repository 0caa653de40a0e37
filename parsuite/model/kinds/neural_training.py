"""What comes before and after the training of either neural kind's weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from parsuite.base.arrays import Bools, Floats
from parsuite.base.seeds import derived_seed
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.trees import has_crossing_arcs, with_single_roots
from parsuite.model.confidence import Confidence
from parsuite.model.kinds.neural import NeuralModel
from parsuite.model.prediction import Request
from parsuite.model.settings import ModelSettings
from parsuite.model.training.data import TrainingData
from parsuite.model.training.trainer import TrainingRun
from parsuite.parser.pieces import heads_in_pieces, pieces_of
from parsuite.tagger.listed_words import ListedWords
from parsuite.words.respelling import respelt

Trained = TypeVar("Trained", bound=NeuralModel[Any])

CONTINUED_RATE_SHARE = 0.3  # small steps, or a few sentences would undo much of a trained model


@dataclass(frozen=True, eq=False)
class NeuralTraining:
    """Going on from a model keeps its columns and its calibration."""

    data: TrainingData
    settings: ModelSettings
    run: TrainingRun

    @cached_property
    def sentences(self) -> Sentences:
        return with_single_roots(self.data.sentences)

    @cached_property
    def held_out(self) -> Bools:
        return self.data.neural_held_out() & (self.run.start is None)

    def examples(self) -> tuple[Sentences, Floats]:
        """Return the sentences to learn from and their weights, with very long ones cut as they are for parsing."""
        chosen = np.flatnonzero(~self.held_out)
        whole = respelt(self.sentences, self.settings.respell, derived_seed(self.settings.seed, 8)).select(chosen)
        pieces = pieces_of(whole)
        owners = whole.sentence_of_words()[pieces[:-1]]
        heads = heads_in_pieces(whole.heads, whole.offsets, pieces)
        frames = [whole.frames[at] for at in owners.tolist()]
        return replace(whole, heads=heads, offsets=pieces, frames=frames), self.data.weights[chosen][owners]

    def finished(self, kind: type[Trained], network: Any) -> Trained:
        """Return the model with these trained weights."""
        data = self.data
        start = self.run.start
        model = kind(
            self.run.segmenter,
            network,
            not has_crossing_arcs(self.sentences).any() and (not start or start.projective),
            data.lemmatiser(network.inventory.tag_columns, start),
            start.confidence if start else Confidence({}),
            data.profile(self.held_out, start),
            data.constraints(start),
            start.listed if start else ListedWords(),
        ).on(self.run.device)
        if start:
            return model
        # A handful of sentences can spare none, and is judged as it was trained on.
        judged = self.sentences.select(np.flatnonzero(self.held_out) if self.held_out.any() else np.arange(data.own))
        return replace(model, confidence=Confidence.of(model.analyse(judged, Request()), judged))
