"""What `adapt` does, at each effort. The choices were made on dev files."""

import logging
from dataclasses import replace
from functools import partial

from parsuite.adapt.annotated import AnnotatedTarget
from parsuite.adapt.pseudo_labels.semi_supervised import SemiSupervisedTrainer, Student, with_own_seeds
from parsuite.adapt.settings import EFFORTS, Adapt
from parsuite.adapt.teacher.text import general_sample
from parsuite.base.messages import counted
from parsuite.base.results import percent
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.forecast.appraising import Judge, with_part_held_out
from parsuite.learn.teaching import Confident
from parsuite.model.settings import ModelSettings
from parsuite.model.trained import TrainedModel
from parsuite.model.training.trainer import Trainer
from parsuite.words.respelling import oddly_cased_share

_log = logging.getLogger(__name__)
_RESPELT, _FREER_CASING = 0.2, 0.03
_FEWEST_COUNTED_WORDS = 10_000


def adapted(
    trainer: Trainer,
    settings: ModelSettings,
    method: Adapt,
    target: Sentences,
    general: Sentences | None,
    annotated: AnnotatedTarget | None,
) -> tuple[TrainedModel, TrainedModel | None]:
    """Return the adapted model, whose data lists the `steps` taken, and one of the voters if there were any."""
    steps, effort = [], EFFORTS[method.effort]
    if trainer.vocabulary:
        counts = trainer.about.get("counted_words")
        steps.append(
            f"Learnt word vectors from {counted(counts, 'word')} of text, {target.word_count:,} of them the target's."
            if counts
            else "Used the given word clusters or vectors."
        )
        if counts and counts < _FEWEST_COUNTED_WORDS:
            steps.append("That is too little text for good vectors, and they may do harm. Add general text as --text.")
    settings = respelling_for(target, trainer.treebank, settings, steps)
    if not effort.rounds:
        model = trainer.train(settings).noting(data={"steps": steps})
        return annotated.learnt_by(model) if annotated else model, None
    teachers = Student(with_own_seeds(settings, settings.of_kind.teachers(kept=method.ensemble), 10))
    labelled, held_out = with_part_held_out(target, settings.seed)
    own = sample_sentences([labelled], effort.pool_words, settings.seed)
    pool = Sentences.join([own, general_sample(general, effort.pool_words - own.word_count, settings.seed)])
    voters = f"{len(teachers.members)} models"
    loop, choice = SemiSupervisedTrainer(trainer, pool, 1.0, f"a vote of {voters}"), None
    untaught = loop.untaught(teachers)[-1]
    if annotated:
        choice = annotated.choice_for(untaught)
        loop = replace(loop, finished=partial(annotated.after, chosen=choice.best))
        steps.append(f"Had the models that vote learn from {annotated}, and cross-validated one of them.")
    everything = Confident(pool.offsets, 0.0)  # the doubtful arcs are those with most to teach
    history = loop.teach([teachers], everything, effort.rounds)
    model = loop.train(teachers if method.ensemble else Student((settings,)), history.rounds[-1][0])
    steps.append(f"Had {voters} vote on {counted(pool.word_count, 'word')} of text.")
    steps.append(f"Trained {'them anew' if method.ensemble else 'one model'} on the treebank and on their vote.")
    model = model.noting(data=loop.record(history) | {"steps": steps})
    model = annotated.learnt_by_student(model, choice.scores) if annotated and choice else model
    judge = Judge.of(loop.finished(untaught), own, held_out, settings.seed, trainer.jobs)
    return judge.appraised(model, "a vote"), untaught


def respelling_for(target: Sentences, treebank: Sentences, settings: ModelSettings, steps: list[str]) -> ModelSettings:
    """Return settings that suit the target's casing, and add any change to the `steps`."""
    if settings.respell or oddly_cased_share(target) <= oddly_cased_share(treebank) + _FREER_CASING:
        return settings
    steps.append(f"Respelt {percent(_RESPELT)} of the treebank's sentences, as the target is freer with capitals.")
    return replace(settings, respell=_RESPELT)


def the_better(model: TrainedModel, plain: TrainedModel) -> TrainedModel:
    """Both were scored on the dev data. The first of LAS, UAS, UPOS and XPOS that it can show decides."""
    data = model.data
    metric = next((name for name in ("las", "uas", "upos", "xpos") if data[f"dev_{name}"] is not None), None)
    if metric is None:
        _log.warning("The dev data has no column that the model predicts, so it decides nothing.")
        return model
    before, after = data[f"dev_{metric}_before"], data[f"dev_{metric}"]
    kept = "adapted" if after >= before else "unadapted"
    step = (
        f"Kept the {kept} model: on the dev data, {metric.upper()} is {after:.2f} adapted and {before:.2f} unadapted."
    )
    return (model if after >= before else plain).noting(data={"steps": [*data["steps"], step], "kept": kept})
