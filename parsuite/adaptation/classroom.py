"""Taggers and parsers as the learners of the teaching loop. A word has two aspects: its tags, and its arc."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from parsuite.adaptation.tag_network import TagNetwork
from parsuite.adaptation.trainer import Extra, Trainer
from parsuite.arrays import Longs
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.frame import Frame
from parsuite.corpus.problems import MAX_SENTENCE_WORDS
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.errors import counted
from parsuite.learn.teaching import UNTAUGHT, Course, Opinion, Rule, teach
from parsuite.model.model import Model, joined_models
from parsuite.model.prediction import Prediction, Request, predicted
from parsuite.model.settings import Settings
from parsuite.tagger.tagset import TAG_COLUMNS

TAGS, ARCS = 0, 1

_log = logging.getLogger(__name__)
_ADDED = Frame((), (), "the added sentences", 1, line_per_word=False)


class Learner(NamedTuple):
    """With several `members` it is an ensemble of them."""

    members: tuple[Settings, ...]
    bootstrap: bool = False


@dataclass(frozen=True, eq=False)
class Classroom:
    """The `pool` is unlabelled. What is taught of it counts `weight` times as much as the treebank's sentences.

    A `network` has a say in every learner's UPOS.
    """

    trainer: Trainer
    pool: Sentences
    weight: float
    network: TagNetwork | None = None

    def teach(self, learners: Sequence[Learner], rule: Rule, rounds: int) -> Course:
        def learn(pupil: int, lesson: Longs | None) -> Opinion:
            return self._opinion(self.train(learners[pupil], lesson))

        def report(number: int, lessons: list[Longs]) -> None:
            sizes = self._sizes(lessons[0])
            tags, arcs = (
                counted(sizes[name], noun) for name, noun in (("tagged_words", "tag"), ("attached_words", "arc"))
            )
            _log.info("Round %d: teaching %s and %s, of %s.", number, tags, arcs, counted(self.pool.word_count, "word"))

        return teach(learn, len(learners), rule, rounds, report)

    def train(self, learner: Learner, lesson: Longs | None) -> Model:
        added = None if lesson is None or np.all(lesson == UNTAUGHT) else Extra(self._sentences(lesson), self.weight)
        models = [self.trainer.train(each, bootstrap=learner.bootstrap, added=added) for each in learner.members]
        return joined_models(models) if len(models) > 1 else models[0]

    def record(self, course: Course) -> dict[str, Any]:
        """Say what each round added, and why there were no more."""
        rounds = course.record(self._sizes)
        return {"unlabelled_words": self.pool.word_count, "rounds": rounds, "stopped": course.stopped}

    def _sizes(self, lesson: Longs) -> dict[str, int]:
        tagged, attached = np.count_nonzero(lesson != UNTAUGHT, axis=1).tolist()
        return {"sentences": len(self._taught_sentences(lesson)), "tagged_words": tagged, "attached_words": attached}

    def _opinion(self, model: Model) -> Opinion:
        batches, request = self.pool.batches(BATCH_WORDS), Request(confidence=True, keep=["upos"] * bool(self.network))
        if self.network:
            batches = (self._with_upos(batch, model, self.network) for batch in batches)
        parts = predicted(model._pipeline, batches, request, self.trainer.jobs)
        return Opinion(*(np.concatenate(each, axis=1) for each in zip(*map(self._encoded, parts), strict=True)))

    @staticmethod
    def _with_upos(batch: Sentences, model: Model, network: TagNetwork) -> Sentences:
        taggings = [each.tagged(batch)[1] for each in model._pipeline.pipelines]
        return batch.with_cells({"upos": network.corrected(batch, taggings)})

    def _encoded(self, part: tuple[Sentences, Prediction]) -> Opinion:
        batch, (cells, heads, confidences) = part
        shape, blank = (2, batch.word_count), Column.blank(batch.word_count)
        labels, sureness = np.full(shape, UNTAUGHT), np.zeros(shape)
        codes = {name: cells.get(name, blank).codes_in(values).clip(0) for name, values in self._values.items()}
        if first := next((name for name in TAG_COLUMNS if name in cells), None):
            labels[TAGS] = np.ravel_multi_index([codes[name] for name in TAG_COLUMNS], self._shapes[TAGS])
            sureness[TAGS] = confidences.get(first, 1.0)
        if heads is not None:
            labels[ARCS] = np.ravel_multi_index([heads, codes["deprel"]], self._shapes[ARCS])
            sureness[ARCS] = confidences.get("arc", confidences["head"])
        return Opinion(labels, sureness)

    def _sentences(self, lesson: Longs) -> Sentences:
        """Return the sentences of which anything is taught, with `_` for the rest."""
        tags, (heads, relations) = (
            np.unravel_index(each.clip(0), shape) for each, shape in zip(lesson, self._shapes, strict=True)
        )
        codes = zip(self._values.items(), (*tags, relations), strict=True)
        cells = {name: Column(values, each.astype(np.int32)) for (name, values), each in codes}
        heads = np.where(lesson[ARCS] == UNTAUGHT, NO_HEAD, heads).astype(np.int32)
        labelled = replace(self.pool, frames=[_ADDED] * len(self.pool)).with_cells(cells).with_heads(heads)
        return labelled.select(self._taught_sentences(lesson))

    def _taught_sentences(self, lesson: Longs) -> Longs:
        return np.flatnonzero(np.logical_or.reduceat((lesson != UNTAUGHT).any(axis=0), self.pool.offsets[:-1]))

    @cached_property
    def _values(self) -> dict[str, tuple[str, ...]]:
        """All that a learner can predict in each column, after a blank."""
        treebanks = [self.trainer.treebank, *(each.sentences for each in self.trainer.extras)]
        names = (*TAG_COLUMNS, "deprel")
        return {name: (BLANK, *Column.join(each[name] for each in treebanks).distinct()) for name in names}

    @property
    def _shapes(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        *tags, relations = map(len, self._values.values())
        return tuple(tags), (MAX_SENTENCE_WORDS + 1, relations)
