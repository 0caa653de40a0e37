"""Self-, co- and tri-training of taggers and parsers: who the learners are, and which labels each is given."""

from dataclasses import replace
from typing import Any

import numpy as np

from parsuite.adapt.pseudo_labels.semi_supervised import SemiSupervisedTrainer, Student, with_own_seeds
from parsuite.adapt.settings import CoTrain, PseudoLabelling, SelfTrain, TriTrain
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.forecast.appraising import Judge, with_part_held_out
from parsuite.learn.teaching import Agreed, AtRandom, Confident, SelectionRule
from parsuite.model.settings import ModelSettings
from parsuite.model.trained import TrainedModel, joined_models
from parsuite.model.training.trainer import Trainer


def train_with_pseudo_labels(
    trainer: Trainer, settings: ModelSettings, method: PseudoLabelling, target: Sentences
) -> tuple[TrainedModel, TrainedModel]:
    """Return the taught model, and the first learner as it was before."""
    labelled, held_out = with_part_held_out(target, settings.seed)
    pool = sample_sentences([labelled], method.max_words, settings.seed)
    units = pool.offsets if method.unit == "sentence" else np.arange(pool.word_count + 1)
    learners = [Student((each,)) for each in (settings, *with_own_seeds(settings, settings.of_kind.rivals(), 10))]
    about: dict[str, Any] = {"method": method.command, "unit": method.unit, "added_weight": method.weight}
    rule: SelectionRule
    match method:
        case SelfTrain():
            learners, rule = learners[:1], Confident(units, method.threshold)
            about["threshold"] = method.threshold
        case TriTrain():
            if method.diversity == "bootstrap":
                learners = [
                    Student((replace(settings, seed=each.members[0].seed),), bootstrap=True) for each in learners
                ]
            rule = Agreed(units, 2, disputed=method.disagreement)
            about |= {"disagreement": method.disagreement, "diversity": method.diversity}
        case _:
            learners, rule = learners[:2], Agreed(units, 2, student_votes=True)
    loop = SemiSupervisedTrainer(trainer, pool, method.weight, f"the learners of {method.command}")
    (untaught,) = loop.untaught(learners[0])
    history = loop.teach(
        learners, AtRandom(pool.offsets, rule, settings.seed) if method.random else rule, method.rounds
    )
    kept = learners if isinstance(method, CoTrain) and method.ensemble else [Student((settings,))]
    model = joined_models(list(map(loop.train, kept, history.rounds[-1])))
    model = model.noting(settings=about | {"random": method.random}, data=loop.record(history))
    judge = Judge.of(untaught, pool, held_out, settings.seed, trainer.jobs)
    return judge.appraised(model, "itself" if isinstance(method, SelfTrain) else "peers"), untaught
