"""Training models of any kind on one treebank, and keeping each one so that a long run can resume."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from parsuite.base.arrays import Doubles
from parsuite.base.files import CHECKPOINT_SUFFIX
from parsuite.base.messages import counted
from parsuite.corpus.column import Column
from parsuite.corpus.sampling import selected_with_domains
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.tables.lexicons import LexiconRow
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.errors import ModelError
from parsuite.learn.grades import Grades
from parsuite.learn.vocabulary import Vocabulary
from parsuite.model.appraisal import OF_CONFIDENCE
from parsuite.model.archive import content_digest
from parsuite.model.loading import load_model
from parsuite.model.predictor import Predictor
from parsuite.model.registry import KINDS, refuse_gpu
from parsuite.model.settings import ModelSettings
from parsuite.model.sharing.provenance import PROVENANCE
from parsuite.model.trained import TrainedModel
from parsuite.model.training.data import Extra, TrainingData, describe_data, effective_sample_size, fingerprint
from parsuite.model.training.lexicon import with_lexicon
from parsuite.model.training.trainable import check_trainable
from parsuite.segment.learnt_training import TaughtText
from parsuite.segment.registry import segmenter_state
from parsuite.segment.sentences.network_training import SentenceLesson
from parsuite.segment.training import LazySegmenter
from parsuite.tagger.lemma_guesser import word_counts
from parsuite.version import __version__
from parsuite.words.embeddings import Embeddings

_log = logging.getLogger(__name__)
_FEWEST_COUNTED_WORDS = 50_000  # a shorter text has too few lemmas to tell anything


class TrainingRun(NamedTuple):
    """What a kind's trainer gets beside its data and settings. `start` is of its own kind, or None.

    A slow kind may keep its unfinished work in the file `checkpoint`. The `step_size` scales the learning rates.
    """

    segmenter: AdaptedSegmenter
    start: Any
    jobs: int
    device: str
    checkpoint: Path | None = None
    step_size: float = 1.0
    sentence_lesson: SentenceLesson | None = None  # for a student


@dataclass(frozen=True, eq=False, kw_only=True)
class Trainer:
    """`start` is a model to go on from. `about` is said of every model, among its data."""

    treebank: Sentences
    segmenter: LazySegmenter
    texts: tuple[Sentences, ...] = ()  # to learn abbreviations, likely words and lemmas from
    lexicon: Sequence[LexiconRow] = ()
    taught: TaughtText | None = None
    jobs: int
    device: str
    extras: tuple[Extra, ...] = ()
    vocabulary: Vocabulary | None = None
    embeddings: Embeddings | None = None
    unlabelled: Sentences | None = None  # for EM
    start: TrainedModel | None = None
    checkpoints: Path | None = None
    about: Mapping[str, Any]

    def train(
        self,
        settings: ModelSettings,
        weights: Doubles | None = None,
        *,
        bootstrap: bool = False,
        added: Sequence[Extra] = (),
    ) -> TrainedModel:
        """`weights` are those of the treebank's sentences, and `bootstrap` draws a sample of them."""
        start = self.start.predictor if self.start else None
        weights = np.ones(len(self.treebank)) if weights is None else weights
        weights = _resampled(weights, settings.seed) if bootstrap else weights
        treebank = self.treebank
        if not weights.all():
            treebank = selected_with_domains(treebank, np.flatnonzero(weights))
            weights = weights[weights > 0]
            check_trainable(treebank, settings, "the sentences with a weight above 0", start)
        data = TrainingData.of(
            treebank,
            weights,
            [*self.extras, *added],
            vocabulary=self.vocabulary,
            embeddings=self.embeddings,
            unlabelled=self.unlabelled,
            text_counts=self._text_counts,
        )
        segmenter = self._segmenter_for(settings, self.treebank if bootstrap else treebank)
        lesson = SentenceLesson(self.treebank, self.segmenter.params, self.taught) if self.taught else None
        run = TrainingRun(segmenter, start, self.jobs, self.device, sentence_lesson=lesson)
        facts = self._facts(treebank, weights, added)
        if licence := settings.flat().get("encoder_licence"):
            facts["encoder_licence"] = licence

        checkpoint = self.checkpoints and self.checkpoints / (_digest(data, settings, run) + CHECKPOINT_SUFFIX)
        if checkpoint and (finished := _resumed(checkpoint)):
            return with_lexicon(TrainedModel(finished.on(self.device), settings.flat(), facts), self.lexicon)
        sizes = counted(len(data.sentences), "sentence"), counted(data.sentences.word_count, "word")
        _log.info("Training on %s, %s.", *sizes)
        unfinished = checkpoint and checkpoint.with_suffix(".unfinished" + CHECKPOINT_SUFFIX)
        predictor = train_predictor(data, settings, run._replace(checkpoint=unfinished))
        model = TrainedModel(predictor, settings.flat(), facts)
        if checkpoint and unfinished:
            model.save(checkpoint)
            unfinished.unlink(missing_ok=True)
        return with_lexicon(model, self.lexicon)

    @property
    def about_treebanks(self) -> dict[str, Any]:
        """What still holds of a model that learns from no raw text."""
        return {key: value for key, value in self.about.items() if key in ("extra", *PROVENANCE)}

    @cached_property
    def _text_counts(self) -> Grades | None:
        words = sum(text.word_count for text in self.texts)
        return word_counts(Column.join(text["form"] for text in self.texts)) if words >= _FEWEST_COUNTED_WORDS else None

    def _facts(self, treebank: Sentences, weights: Doubles, added: Sequence[Extra]) -> dict[str, Any]:
        """Return what the model's `info` says of its data."""
        facts = describe_data(treebank) | {"effective_sample_size": effective_sample_size(weights), **self.about}
        if self.start:
            facts["continued_from"] = self.start.data["fingerprint"]
            facts |= {key: self.start.data[key] for key in OF_CONFIDENCE if key in self.start.data}
        if added and added[0].labelled_by:
            facts["pseudo_labels_from"] = added[0].labelled_by
        return facts

    def _segmenter_for(self, settings: ModelSettings, treebank: Sentences) -> AdaptedSegmenter:
        """Models of the whole treebank share one segmenter of each kind."""
        kind = KINDS[settings.kind].segmenter
        if treebank is not self.treebank:
            return replace(self.segmenter, treebank=treebank, kind=kind).adapted_to(self.texts, self.taught)
        if kind not in self._segmenters:
            segmenter = self.segmenter if kind == self.segmenter.kind else replace(self.segmenter, kind=kind)
            self._segmenters[kind] = segmenter.adapted_to(self.texts, self.taught)
        return self._segmenters[kind]

    @cached_property
    def _segmenters(self) -> dict[str, AdaptedSegmenter]:
        return {}


def prepared(settings: ModelSettings, treebank: Sentences | None, device: str) -> ModelSettings:
    """Return the settings with all that their kind settles before training. Without a treebank, only check them."""
    if preparer := KINDS[settings.kind].preparer:
        return resolve_name(preparer)(settings, treebank, device)
    refuse_gpu(device)
    return settings


def train_predictor(data: TrainingData, settings: ModelSettings, run: TrainingRun) -> Predictor:
    return resolve_name(str(KINDS[settings.kind].trainer))(data, settings, run)


def _resampled(weights: Doubles, seed: int) -> Doubles:
    """Return a bootstrap sample as weights. Copies of a sentence would leak between the folds of the jackknife."""
    kept = np.flatnonzero(weights)
    return weights * np.bincount(np.random.default_rng(seed).choice(kept, len(kept)), minlength=len(weights))


def _digest(data: TrainingData, settings: ModelSettings, run: TrainingRun) -> str:
    """Return a name for all that a model depends on."""
    texts = [fingerprint(text) for text in (data.sentences, data.unlabelled) if text is not None]
    files = Column.of([frame.file for frame in data.sentences.frames]).codes
    parts = [segmenter_state(run.segmenter), *(part and part.state() for part in (data.vocabulary, run.start))]
    parts += [data.embeddings] if data.embeddings else []
    parts += [data.text_counts.state()] if data.text_counts else []
    return content_digest([__version__, settings.flat(), data.own, data.gold, data.weights, texts, files, parts])[:32]


def _resumed(path: Path) -> Predictor | None:
    if not path.exists():
        return None
    try:
        model = load_model(path)
    except ModelError:
        _log.warning("%s is damaged, so that step is done again.", path)
        return None
    _log.info("Taking a finished step from %s.", path.parent)
    return model.predictor
