"""Training the kind `network`, from nothing or on from a trained model."""

import logging
from dataclasses import replace

from parsuite.base.messages import counted
from parsuite.base.seeds import derived_seed
from parsuite.corpus.sentences import Sentences
from parsuite.model.kind_settings import NetworkSettings
from parsuite.model.kinds.network import Network
from parsuite.model.kinds.neural_training import CONTINUED_RATE_SHARE, NeuralTraining
from parsuite.model.registry import refuse_gpu
from parsuite.model.settings import ModelSettings
from parsuite.model.training.costs import usual_epochs
from parsuite.model.training.data import TrainingData
from parsuite.model.training.trainer import TrainingRun
from parsuite.neural.extra import require_extra
from parsuite.neural.network.architecture import FAST, USUAL
from parsuite.neural.network.initial import Initial

_log = logging.getLogger(__name__)
_USUAL_WORDS = 200_000
_SMALLEST_BATCH, _SMALLEST_CONTINUED_BATCH = 200, 50  # in words; with small steps, it takes more to learn a new label
_USUAL_DROPOUT, _LEAST_DROPOUT, _MOST_DROPOUT = 0.3, 0.05, 0.4


def prepare(settings: ModelSettings, treebank: Sentences | None, device: str) -> ModelSettings:
    require_extra("Training a network")
    refuse_gpu(device)
    return settings


def train_network(data: TrainingData, settings: ModelSettings, run: TrainingRun) -> Network:
    from parsuite.neural.network.training import Training, train_weights

    assert isinstance(settings.of_kind, NetworkSettings)
    training = NeuralTraining(data, settings, run)
    seed = derived_seed(settings.seed, 12)
    if run.start:
        initial = Initial.from_trained(run.start.network, training.sentences, seed)
    else:
        initial = Initial.at_random(FAST if settings.of_kind.fast else USUAL, training.sentences, data.embeddings, seed)
    words = data.sentences.word_count
    plan = Training(
        epochs=settings.epochs or usual_epochs(settings.kind, words),
        dropout=_usual_dropout(words),
        rate_share=run.step_size * (CONTINUED_RATE_SHARE if run.start else 1.0),
        smallest_batch=_SMALLEST_CONTINUED_BATCH if run.start else _SMALLEST_BATCH,
        seed=derived_seed(settings.seed, 13),
        threads=run.jobs,
        checkpoint=run.checkpoint,
    )
    _log.info("Training the network, for %s.", counted(plan.epochs, "epoch"))
    model = training.finished(Network, train_weights(initial, *training.examples(), plan, data.teacher_vectors))
    if not (lesson := run.sentence_lesson):
        return model
    seed = derived_seed(settings.seed, 15)
    return replace(model, segmenter=lesson.learnt_by(model.segmenter, model.network, seed, run.jobs))


def _usual_dropout(words: int) -> float:
    """The more text there is, the less of it the network can learn by heart."""
    return min(max(_USUAL_DROPOUT * (_USUAL_WORDS / words) ** 0.4, _LEAST_DROPOUT), _MOST_DROPOUT)
