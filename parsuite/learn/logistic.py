"""Logistic regression over hashed features, for decisions that stand alone or choose among a few rivals."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Floats, Hashes, Ints, Longs, items_of, offsets_of, run_starts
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

_GROUPS_PER_STEP = 16
_HIGHEST_SCORE = 60.0  # so that its exponential is finite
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
        return cls(kind, templates, table_for(decisions, templates))

    def trained(
        self, decisions: Decisions, truth: Bools, params: Hyperparameters, *, name: str, groups: Longs | None = None
    ) -> "LogisticModel":
        """Neighbours with the same number in `groups` are rivals, of which at most one is true."""
        if not len(truth):
            return self
        firsts = np.arange(len(truth)) if groups is None else run_starts(groups)
        bounds = np.append(firsts, len(truth))
        shuffled = np.random.default_rng(params.seed).permutation(len(firsts))
        order = items_of(bounds, shuffled)
        bounds = offsets_of(np.diff(bounds)[shuffled])
        offsets = np.append(bounds[:-1:_GROUPS_PER_STEP], len(truth))
        parts = np.ascontiguousarray(decisions.parts[:, order])
        words = decisions.grid.stack(self.attributes)
        inputs = self.compiled, words, parts, bounds, decisions.prior[order], truth[order]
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
    groups: Longs,
    prior: Floats,
    truth: Bools,
) -> None:
    """Each group is a softmax over its parts and a choice of none, whose score is 0."""
    for at, step in enumerate(steps.sentences):
        bounds = groups[step * _GROUPS_PER_STEP : (step + 1) * _GROUPS_PER_STEP + 1]
        first = bounds[0]
        features = hash_features(templates, words, cut_parts(parts, first, bounds[-1]))
        odds = score_parts(learner.table, corrupt(learner, templates, features, steps.first + at))
        for group in range(len(bounds) - 1):
            total = 1.0
            for part in range(bounds[group], bounds[group + 1]):
                odds[part - first] = np.exp(min(odds[part - first] + prior[part], _HIGHEST_SCORE))
                total += odds[part - first]
            for part in range(bounds[group], bounds[group + 1]):
                error = f32(truth[part] - odds[part - first] / total)
                if abs(error) >= NEGLIGIBLE:
                    adagrad(learner, features, part - first, 0, error, f32(1 - (steps.first + at) / steps.total))
