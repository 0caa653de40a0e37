"""Logistic regression over hashed features, for decisions that stand alone."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Floats, Hashes, Ints, Longs
from parsuite.learn.features import cut_parts, hash_features, score_parts
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.linear_model import LinearModel
from parsuite.learn.online import NEGLIGIBLE, Learner, Steps, adagrad, corrupt
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.table import WeightTable, restore_table, table_for
from parsuite.learn.templates import PartKind, Templates
from parsuite.learn.training import fit
from parsuite.runtime.kernel import f32, kernel

_MOST_ROOM = 100_000  # decisions; most are so easy that they leave no weight
_PARTS_PER_STEP = 16
_PARTS_PER_STRETCH = 512


class Decisions(NamedTuple):
    """A `prior` is added to each score, so that the model learns where it is wrong, and follows it elsewhere."""

    grid: Grid
    parts: Ints
    prior: Floats


@dataclass(frozen=True, eq=False)
class LogisticModel(LinearModel):
    @classmethod
    def untrained(cls, kind: PartKind, templates: tuple[str, ...], decisions: int) -> "LogisticModel":
        return cls(kind, templates, table_for(min(decisions, _MOST_ROOM), templates))

    def trained(self, decisions: Decisions, truth: Bools, params: Hyperparameters, *, name: str) -> "LogisticModel":
        if not len(truth):
            return self
        order = np.random.default_rng(params.seed).permutation(len(truth))
        parts, prior, truth = np.ascontiguousarray(decisions.parts[:, order]), decisions.prior[order], truth[order]
        offsets = np.append(np.arange(0, len(truth), _PARTS_PER_STEP), len(truth))
        inputs = self.compiled, decisions.grid.stack(self.attributes), parts, offsets, prior, truth
        weights = np.ones(len(offsets) - 1, np.float32)
        return replace(self, table=fit(self.table, _take_steps, inputs, offsets, weights, params, name=name))

    def scores(self, decisions: Decisions) -> Floats:
        """Return the log odds of each decision."""
        return decisions.prior + _score(
            self.table, self.compiled, decisions.grid.stack(self.attributes), decisions.parts
        )

    @classmethod
    def restore(cls, kind: PartKind, state: State) -> "LogisticModel":
        return cls(kind, restore_strings(state["templates"]), restore_table(state["table"]))


@kernel
def _score(table: WeightTable, templates: Templates, words: Hashes, parts: Ints) -> Floats:
    scores = np.empty(parts.shape[1], np.float32)
    for start in range(0, len(scores), _PARTS_PER_STRETCH):
        some = cut_parts(parts, start, min(start + _PARTS_PER_STRETCH, len(scores)))
        for part, score in enumerate(score_parts(table, hash_features(templates, words, some))):
            scores[start + part] = score
    return scores


@kernel
def _take_steps(
    learner: Learner,
    steps: Steps,
    templates: Templates,
    words: Hashes,
    parts: Ints,
    offsets: Longs,
    prior: Floats,
    truth: Bools,
) -> None:
    for at, step in enumerate(steps.sentences):
        features = hash_features(templates, words, cut_parts(parts, offsets[step], offsets[step + 1]))
        scores = score_parts(learner.table, corrupt(learner, templates, features, steps.first + at))
        for part, score in enumerate(scores):
            error = f32(truth[offsets[step] + part] - 1 / (1 + np.exp(-score - prior[offsets[step] + part])))
            if abs(error) >= NEGLIGIBLE:
                adagrad(learner, features, part, 0, error, f32(1 - (steps.first + at) / steps.total))
