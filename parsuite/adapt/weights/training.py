"""Training with instance weights: one model for each set of weights, and for each bootstrap sample."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, replace

from parsuite.adapt.settings import Supervised
from parsuite.adapt.weights.report import describe_sample_size
from parsuite.adapt.weights.shaping import shaped
from parsuite.base.arrays import Doubles
from parsuite.base.seeds import derived_seed
from parsuite.model.settings import ModelSettings
from parsuite.model.trained import TrainedModel, joined_models
from parsuite.model.training.trainer import Trainer

_log = logging.getLogger(__name__)


def train_weighted(
    trainer: Trainer, settings: ModelSettings, method: Supervised, raw: Mapping[str | None, Doubles]
) -> TrainedModel:
    members: list[TrainedModel] = []
    for name, values in raw.items():
        weights = shaped(values, method.shaping)
        about = {"weights": name, **asdict(method.shaping), "bagging": method.bagging}
        if name:
            _log.info("%s", describe_sample_size(weights))
        for _ in range(method.bagging or 1):
            own = replace(settings, seed=derived_seed(settings.seed, 7, len(members))) if members else settings
            members.append(trainer.train(own, weights, bootstrap=bool(method.bagging)).noting(settings=about))
    return joined_models(members)
