"""What `adapt` does, at each effort. The choices were made on dev files; docs/unlabelled-text.md has the figures."""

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
from parsuite.words.respelling import oddly_cased_share

_MOST_RESPELT = 0.2
_THRESHOLD, _WEIGHT = 0.5, 1.0


class Effort(NamedTuple):
    teachers: tuple[str, ...]  # their parsers
    rounds: int
    pool_words: int


EFFORTS = {
    "low": Effort((), 0, 0),
    "medium": Effort(("stacked", "transition", "mst2"), 1, 250_000),
    "high": Effort(("stacked", "transition", "mst2"), 2, 600_000),
}


def adapted(trainer: Trainer, settings: Settings, target: Sentences, effort: Effort, *, as_ensemble: bool) -> Model:
    """The model's data lists the `steps` taken."""
    steps = []
    if trainer.vocabulary:
        counts = trainer.about.get("counted_words")
        steps.append(
            f"Learnt word vectors from {counted(counts, 'word')} of text."
            if counts
            else "Used the given word clusters or vectors."
        )
    share = round(min(oddly_cased_share(target), _MOST_RESPELT), 2)
    if share > oddly_cased_share(trainer.treebank) and not settings.respell:
        settings = replace(settings, respell=share)
        steps.append(f"Respelt {100 * share:.0f} % of the treebank's sentences, as the target is freer with capitals.")
    if not effort.rounds:
        return trainer.train(settings)._noting(data={"steps": steps})
    parsers = effort.teachers if settings.parser != "none" else ["none"] * len(effort.teachers)
    teachers = Learner(
        tuple(
            replace(settings, parser=kind, seed=derived_seed(settings.seed, 10, at)) for at, kind in enumerate(parsers)
        )
    )
    pool = sample_sentences([target], effort.pool_words, settings.seed)
    classroom = Classroom(trainer, pool, _WEIGHT)
    course = classroom.teach([teachers], Confident(np.arange(pool.word_count + 1), _THRESHOLD), effort.rounds)
    model = classroom.train(teachers if as_ensemble else Learner((settings,)), course.rounds[-1][0])
    steps.append(f"Had {len(parsers)} models vote on {counted(pool.word_count, 'word')} of the target.")
    steps.append(
        f"Trained {'them anew' if as_ensemble else 'one model'} on the treebank and on what they were sure of."
    )
    return model._noting(data=classroom.record(course) | {"steps": steps})
