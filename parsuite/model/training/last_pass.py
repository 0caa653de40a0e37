"""A last pass of a trained model over a few sentences."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from parsuite.corpus.sentences import Sentences
from parsuite.model.kind_settings import Pass
from parsuite.model.kinds.ensemble import Ensemble
from parsuite.model.kinds.hyperparameters import segmenter_hyperparameters
from parsuite.model.predictor import Predictor
from parsuite.model.registry import KINDS, kind_in
from parsuite.model.settings import ModelSettings
from parsuite.model.trained import TrainedModel
from parsuite.model.training.data import TrainingData
from parsuite.model.training.trainer import TrainingRun, train_predictor
from parsuite.segment.training import continued_segmenter


def possible_passes(model: TrainedModel) -> Sequence[Pass]:
    """Return the passes that suit the model, gentlest first. One that cannot go on training has none."""
    members = _members(model.settings)
    if not all(KINDS[kind_in(member)].trainer and member.get("tagger") != "hmm" for member in members):
        return ()
    passes = [KINDS[kind_in(member)].settings.last_passes for member in members]
    return passes[0] if all(last_pass == passes[0] for last_pass in passes) else ()


def trains_in_threads(model: TrainedModel) -> bool:
    """Whether several passes can run at once. PyTorch has one pool of threads for the whole process."""
    return not any(KINDS[kind_in(member)].preparer for member in _members(model.settings))


def after_pass(
    model: TrainedModel,
    sentences: Sentences,
    chosen: Pass,
    *,
    seed: int,
    jobs: int,
    device: str,
    segments: bool = True,
) -> TrainedModel:
    """With `segments=False` the segmenter is not trained further."""
    data = TrainingData.of(sentences, np.ones(len(sentences)), ())

    def continued(start: Predictor, about: dict[str, Any]) -> Predictor:
        settings = ModelSettings.for_training({"epochs": chosen.epochs_over(sentences.word_count), "seed": seed}, about)
        segmenter = start.segmenter
        if segments:
            segmenter = continued_segmenter(segmenter, sentences, segmenter_hyperparameters(settings))
        return train_predictor(data, settings, TrainingRun(segmenter, start, jobs, device, step_size=chosen.step_size))

    start = model.predictor
    settings = _members(model.settings)
    if isinstance(start, Ensemble):
        return replace(model, predictor=replace(start, members=tuple(map(continued, start.members, settings))))
    return replace(model, predictor=continued(start, settings[0]))


def _members(settings: dict[str, Any]) -> list[dict[str, Any]]:
    return settings["members"] if kind_in(settings) == "ensemble" else [settings]
