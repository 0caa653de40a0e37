"""Self-, co- and tri-training of taggers and parsers: who the learners are, and which labels each is given."""

from dataclasses import replace
from typing import Any

import numpy as np

from parsuite.adapt.pseudo_labels.semi_supervised import SemiSupervisedTrainer, Student, with_own_seeds
from parsuite.adapt.settings import LEARNERS, CoTrain, PseudoLabelling, SelfTrain, TriTrain
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.errors import UsageError
from parsuite.forecast.appraising import Judge, with_part_held_out
from parsuite.learn.teaching import Agreed, AtRandom, Confident, SelectionRule
from parsuite.model.loading import as_trained
from parsuite.model.settings import ModelSettings
from parsuite.model.sharing.provenance import inherited_terms
from parsuite.model.trained import TrainedModel, joined_models
from parsuite.model.training.trainer import Trainer, prepared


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
            for number, name in ((1, method.second), (2, method.third)):
                if name is not None:
                    learners[number] = _named_learner(name, learners[number].members[0], trainer)
            rule = Agreed(units, 2, disputed=method.disagreement)
            about |= {"disagreement": method.disagreement, "diversity": method.diversity}
        case _:
            learners, rule = learners[:2], Agreed(units, 2, student_votes=True)
    loop = SemiSupervisedTrainer(trainer, pool, method.weight, f"the learners of {method.command}")
    (untaught,) = loop.untaught(learners[0])
    saved_models = [learner.saved for learner in learners if learner.saved]
    judge = Judge.of(untaught, pool, held_out, settings.seed, trainer.jobs)
    taught_by = "itself" if isinstance(method, SelfTrain) else "peers"
    for saved in saved_models:
        if (rival := Judge.of(saved, pool, held_out, settings.seed, trainer.jobs)).is_far_surer_than(judge):
            judge, taught_by = rival, "a teacher"
    history = loop.teach(
        learners, AtRandom(pool.offsets, rule, settings.seed) if method.random else rule, method.rounds
    )
    kept = learners if isinstance(method, CoTrain) and method.ensemble else [Student((settings,))]
    model = joined_models(list(map(loop.train, kept, history.rounds[-1])))
    model = model.noting(settings=about | {"random": method.random}, data=loop.record(history))
    for saved in saved_models:
        model = model.noting(data=inherited_terms(model.data, saved.data))
    return judge.appraised(model, taught_by), untaught


def _named_learner(name: Any, usual: ModelSettings, trainer: Trainer) -> Student:
    if not isinstance(name, str) or name not in LEARNERS:
        saved = as_trained(name)
        if saved.predictor.delexicalized:
            raise UsageError("A delexicalised model cannot label raw text. Give another as the learner.")
        return Student((), saved=saved)
    shared = {option: getattr(usual, option) for option in ("respell", "features", "lemmas", "epochs", "seed")}
    settings = ModelSettings.for_training(shared | LEARNERS[name])
    return Student((prepared(settings, trainer.treebank, trainer.device),))
