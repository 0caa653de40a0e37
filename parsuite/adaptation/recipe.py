"""What `adapt` does, at each effort. The choices were made on dev files."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parsuite.adaptation.classroom import Classroom, Learner
from parsuite.adaptation.trainer import Trainer
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.errors import counted
from parsuite.learn.teaching import Confident
from parsuite.learn.training import derived_seed
from parsuite.model.model import Model
from parsuite.model.settings import Settings
from parsuite.tables import percent
from parsuite.words.respelling import oddly_cased_share

_RESPELT, _FREER_CASING = 0.2, 0.03
_FEWEST_COUNTED_WORDS = 10_000
_LONGEST_GENERAL_SENTENCE = 45  # longer ones are slow to learn from, and often no sentences


class Effort(NamedTuple):
    teachers: tuple[str, ...]  # their parsers
    rounds: int
    pool_words: int


EFFORTS = {
    "low": Effort((), 0, 0),
    "medium": Effort(("stacked", "transition", "mst2"), 1, 600_000),
    "high": Effort(("stacked", "transition", "mst2"), 2, 1_200_000),
}


def adapted(
    trainer: Trainer,
    settings: Settings,
    target: Sentences,
    general: Sentences | None,
    effort: Effort,
    *,
    as_ensemble: bool,
) -> Model:
    """The model's data lists the `steps` taken."""
    steps = []
    if trainer.vocabulary:
        counts = trainer.about.get("counted_words")
        steps.append(
            f"Learnt word vectors from {counted(counts, 'word')} of text, {target.word_count:,} of them the target's."
            if counts
            else "Used the given word clusters or vectors."
        )
        if counts and counts < _FEWEST_COUNTED_WORDS:
            steps.append("That is too little text for good vectors, and they may do harm. Add general text as --text.")
    if oddly_cased_share(target) > oddly_cased_share(trainer.treebank) + _FREER_CASING and not settings.respell:
        settings = replace(settings, respell=_RESPELT)
        steps.append(f"Respelt {percent(_RESPELT)} of the treebank's sentences, as the target is freer with capitals.")
    if not effort.rounds:
        return trainer.train(settings)._noting(data={"steps": steps})
    parsers = effort.teachers if settings.parser != "none" else ["none"] * len(effort.teachers)
    teacher = settings if as_ensemble else replace(settings, fast=False)  # only the pupil is to be fast
    teachers = Learner(
        tuple(
            replace(teacher, parser=kind, seed=derived_seed(settings.seed, 10, at)) for at, kind in enumerate(parsers)
        )
    )
    pool = _pool(target, general, effort.pool_words, settings.seed)
    classroom = Classroom(trainer, pool, 1.0, trainer.train_network(settings))
    everything = Confident(pool.offsets, 0.0)
    course = classroom.teach([teachers], everything, effort.rounds)  # the doubtful arcs are those with most to teach
    model = classroom.train(teachers if as_ensemble else Learner((settings,)), course.rounds[-1][0])
    voters = f"{len(parsers)} models" + " and a neural tagger" * bool(classroom.network)
    steps.append(f"Had {voters} vote on {counted(pool.word_count, 'word')} of text.")
    steps.append(f"Trained {'them anew' if as_ensemble else 'one model'} on the treebank and on their vote.")
    return model._noting(data=classroom.record(course) | {"steps": steps})


def _pool(target: Sentences, general: Sentences | None, words: int, seed: int) -> Sentences:
    """General text fills what room the target leaves."""
    pool = sample_sentences([target], words, seed)
    if general is None or pool.word_count >= words:
        return pool
    short = general.select(np.flatnonzero(general.lengths < _LONGEST_GENERAL_SENTENCE))
    return Sentences.join([pool, sample_sentences([short], words - pool.word_count, seed)])
