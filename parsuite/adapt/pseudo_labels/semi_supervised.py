"""Taggers and parsers as the learners of the teaching loop. A word has two aspects: its tags, and its arc."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from parsuite.base.arrays import Longs
from parsuite.base.messages import counted
from parsuite.base.seeds import derived_seed
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.frame import Frame
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.learn.teaching import UNLABELLED, History, PoolPredictions, SelectionRule, teach
from parsuite.model.kind_settings import KindSettings
from parsuite.model.prediction import Prediction, Request
from parsuite.model.predictor import predicted
from parsuite.model.settings import ModelSettings
from parsuite.model.trained import TrainedModel, joined_models
from parsuite.model.training.data import Extra
from parsuite.model.training.trainer import Trainer
from parsuite.tagger.tagset import TAG_COLUMNS

_log = logging.getLogger(__name__)
_TAGS, _ARCS = 0, 1
_DIGITS = (2**20,) * 3  # a label is three codes in one number: those of the tags, or of 0, the head and the relation


class Student(NamedTuple):
    """A learner that is trained anew in each round. With several `members` it is an ensemble of them.

    A `saved` model has no members. It teaches, and stays as it is.
    """

    members: tuple[ModelSettings, ...]
    bootstrap: bool = False
    saved: TrainedModel | None = None


def with_own_seeds(settings: ModelSettings, variants: Sequence[KindSettings], part: int) -> tuple[ModelSettings, ...]:
    seeds = (derived_seed(settings.seed, part, at) for at in range(len(variants)))
    return tuple(replace(settings, of_kind=each, seed=seed) for each, seed in zip(variants, seeds, strict=True))


@dataclass(frozen=True, eq=False)
class SemiSupervisedTrainer:
    """The `pool` is unlabelled. Its pseudo-labels count `weight` times as much as the treebank's annotation.

    `source` names the teachers, for the models' `info`. Each of a teacher's models is `finished` before it labels.
    """

    trainer: Trainer
    pool: Sentences
    weight: float
    source: str
    finished: Callable[[TrainedModel], TrainedModel] = lambda model: model
    _untaught: dict[Student, list[TrainedModel]] = field(default_factory=dict)
    _codes: dict[str, dict[str, int]] = field(default_factory=dict)  # of each column's values, as they turn up

    def teach(self, teachers: Sequence[Student], rule: SelectionRule, rounds: int) -> History:
        def learn(number: int, pseudo_labels: Longs | None) -> PoolPredictions:
            teacher = teachers[number]
            members = self._untaught.pop(teacher, None) or self._members(teacher, pseudo_labels)
            return self._predictions(list(map(self.finished, members)))

        def report(number: int, labellings: list[Longs]) -> None:
            sizes = self._sizes(labellings[0])
            tags, arcs = counted(sizes["tagged_words"], "tag"), counted(sizes["attached_words"], "arc")
            _log.info("Round %d: adding %s and %s, of %s.", number, tags, arcs, counted(self.pool.word_count, "word"))

        return teach(learn, len(teachers), rule, rounds, report)

    def untaught(self, teacher: Student) -> list[TrainedModel]:
        """Return the teacher's models for the first round, which are kept for that."""
        self._untaught[teacher] = self._members(teacher, None)
        return self._untaught[teacher]

    def train(self, student: Student, pseudo_labels: Longs | None) -> TrainedModel:
        return joined_models(self._members(student, pseudo_labels))

    def record(self, history: History) -> dict[str, Any]:
        """Say what each round added, and why there were no more."""
        rounds = history.record(self._sizes)
        return {"unlabelled_words": self.pool.word_count, "rounds": rounds, "stopped": history.stopped}

    def _members(self, student: Student, pseudo_labels: Longs | None) -> list[TrainedModel]:
        if student.saved:
            return [student.saved]
        added = []
        if pseudo_labels is not None and np.any(pseudo_labels != UNLABELLED):
            added = [Extra(self._sentences(pseudo_labels), self.weight, labelled_by=self.source)]
        return [self.trainer.train(each, bootstrap=student.bootstrap, added=added) for each in student.members]

    def _sizes(self, pseudo_labels: Longs) -> dict[str, int]:
        tagged, attached = np.count_nonzero(pseudo_labels != UNLABELLED, axis=1).tolist()
        return {"sentences": len(self._labelled(pseudo_labels)), "tagged_words": tagged, "attached_words": attached}

    def _predictions(self, voters: list[TrainedModel]) -> PoolPredictions:
        batches = self.pool.batches(BATCH_WORDS)
        request = Request(confidence=True)
        parts = (
            self._encoded(*each)
            for each in predicted(joined_models(voters).predictor, batches, request, self.trainer.jobs)
        )
        return PoolPredictions(*(np.concatenate(each, axis=1) for each in zip(*parts, strict=True)))

    def _encoded(self, batch: Sentences, found: Prediction) -> PoolPredictions:
        shape, blank = (2, batch.word_count), Column.blank(batch.word_count)
        labels, confidences = np.full(shape, UNLABELLED), np.zeros(shape)
        *tags, relations = (self._coded(name, found.cells.get(name, blank)) for name in (*TAG_COLUMNS, "deprel"))
        if first := next((name for name in TAG_COLUMNS if name in found.cells), None):
            labels[_TAGS] = np.ravel_multi_index(tags, _DIGITS)
            confidences[_TAGS] = found.confidences.get(first, 1.0)
        if found.heads is not None:
            labels[_ARCS] = np.ravel_multi_index([blank.codes, found.heads, relations], _DIGITS)
            confidences[_ARCS] = found.confidences.get("arc", found.confidences["head"])
        return PoolPredictions(labels, confidences)

    def _coded(self, name: str, column: Column) -> Longs:
        codes = self._codes.setdefault(name, {BLANK: 0})
        return column.compute(lambda value: codes.setdefault(value, len(codes)), np.int64)

    def _sentences(self, pseudo_labels: Longs) -> Sentences:
        """Return the sentences that have any pseudo-label, with `_` for the rest of their words."""
        tags, (_, heads, relations) = (np.unravel_index(each.clip(0), _DIGITS) for each in pseudo_labels)
        columns = zip(self._codes.items(), (*tags, relations), strict=True)
        cells = {name: Column(tuple(values), codes.astype(np.int32)) for (name, values), codes in columns}
        heads = np.where(pseudo_labels[_ARCS] == UNLABELLED, NO_HEAD, heads).astype(np.int32)
        frame = Frame((), (), f"the pseudo-labels from {self.source}", 1, line_per_word=False)
        labelled = replace(self.pool, frames=[frame] * len(self.pool)).with_cells(cells).with_heads(heads)
        return labelled.select(self._labelled(pseudo_labels))

    def _labelled(self, pseudo_labels: Longs) -> Longs:
        return np.flatnonzero(np.logical_or.reduceat((pseudo_labels != UNLABELLED).any(axis=0), self.pool.offsets[:-1]))
