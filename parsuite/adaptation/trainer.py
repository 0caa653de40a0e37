"""Training models that share a treebank, and keeping each one so that a long run can resume."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from parsuite.adaptation.tag_network import TagNetwork, train_network
from parsuite.adaptation.weighting import effective_sample_size
from parsuite.arrays import Doubles
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.errors import ModelError, counted
from parsuite.files import CHECKPOINT_SUFFIX
from parsuite.learn.training import derived_seed
from parsuite.learn.vocabulary import Vocabulary
from parsuite.model.info import describe_data, fingerprint
from parsuite.model.model import Model, load_model
from parsuite.model.pipeline import Pipeline
from parsuite.model.settings import Settings
from parsuite.model.training import Material, check_trainable, train_pipeline
from parsuite.segment.training import LazySegmenter
from parsuite.version import __version__
from parsuite.words.embeddings import Embeddings
from parsuite.words.respelling import respelt

_log = logging.getLogger(__name__)


class Extra(NamedTuple):
    """Each of these sentences counts `weight` times as much as an average one of the treebank."""

    sentences: Sentences
    weight: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Trainer:
    """`first` is a model to go on from. `about` is said of every model, among its data."""

    treebank: Sentences
    segmenter: LazySegmenter
    jobs: int
    extras: tuple[Extra, ...] = ()
    vocabulary: Vocabulary | None = None
    embeddings: Embeddings | None = None  # behind the vocabulary
    unlabelled: Sentences | None = None  # for EM
    first: Model | None = None
    checkpoints: Path | None = None
    about: Mapping[str, Any]

    def train(
        self, settings: Settings, weights: Doubles | None = None, *, bootstrap: bool = False, added: Extra | None = None
    ) -> Model:
        """`weights` are those of the treebank's sentences, and `bootstrap` draws a sample of them."""
        start = self.first._pipeline if self.first else None
        assert start is None or isinstance(start, Pipeline)
        treebank, segmenter = self.treebank, self.segmenter
        weights = np.ones(len(treebank)) if weights is None else weights
        weights = _resampled(weights, settings.seed) if bootstrap else weights
        if not weights.all():
            treebank, weights = treebank.select(np.flatnonzero(weights)), weights[weights > 0]
            check_trainable(treebank, settings, "the sentences with a weight above 0", start)
            segmenter = segmenter if bootstrap else replace(segmenter, treebank=treebank)
        data = describe_data(treebank) | {"effective_sample_size": effective_sample_size(weights), **self.about}
        if self.first:
            data["continued_from"] = self.first.info.data["fingerprint"]
        about = {"parsuite_version": __version__, "settings": asdict(settings), "data": data}
        material = self._material(treebank, weights, added)
        path = self.checkpoints and self.checkpoints / (_digest(material, settings) + CHECKPOINT_SUFFIX)
        if path and (kept := _resumed(path)):
            return Model(replace(kept, segmenter=segmenter.trained), about)
        sizes = counted(len(material.sentences), "sentence"), counted(material.sentences.word_count, "word")
        _log.info("Training on %s, %s.", *sizes)
        model = Model(train_pipeline(material, settings, segmenter.trained, start, self.jobs), about)
        if path:
            model.save(path)
        return model

    def train_network(self, settings: Settings) -> TagNetwork | None:
        if not self.embeddings:
            return None
        sentences, weights, *_ = self._material(self.treebank, np.ones(len(self.treebank)), None)
        seed = derived_seed(settings.seed, 11)
        return train_network(respelt(sentences, settings.respell, seed), weights, self.embeddings, seed)

    def _material(self, treebank: Sentences, weights: Doubles, added: Extra | None) -> Material:
        extras = [*self.extras, *filter(None, [added])]
        sentences = Sentences.join([treebank, *(each.sentences for each in extras)])
        shares = [weights / weights.mean(), *(np.full(len(each.sentences), each.weight) for each in extras)]
        joined = np.concatenate(shares).astype(np.float32)
        taught = len(sentences) - (len(added.sentences) if added else 0)
        return Material(sentences, joined, len(treebank), taught, self.vocabulary, self.unlabelled)


def _resampled(weights: Doubles, seed: int) -> Doubles:
    """A bootstrap sample as weights. Copies of a sentence would leak between the folds of the jackknife."""
    kept = np.flatnonzero(weights)
    return weights * np.bincount(np.random.default_rng(seed).choice(kept, len(kept)), minlength=len(weights))


def _digest(material: Material, settings: Settings) -> str:
    """Name all that a pipeline depends on, apart from its segmenter."""
    texts = [fingerprint(each) for each in (material.sentences, material.unlabelled) if each is not None]
    digest = hashlib.sha256(repr([__version__, settings, material.own, material.taught, texts]).encode())
    arrays = [material.weights, Column.of([frame.file for frame in material.sentences.frames]).codes]
    if material.vocabulary:
        arrays += [material.vocabulary.spellings, *material.vocabulary.attributes.values()]
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()[:32]


def _resumed(path: Path) -> Pipeline | None:
    if not path.exists():
        return None
    try:
        pipeline = load_model(path)._pipeline
    except ModelError:
        _log.warning("%s is damaged, so that step is done again.", path)
        return None
    _log.info("Taking a finished step from %s.", path.parent)
    return pipeline if isinstance(pipeline, Pipeline) else None
