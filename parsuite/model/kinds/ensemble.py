"""Several models that vote."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from parsuite.base.arrays import Bools
from parsuite.base.messages import counted
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.errors import UsageError
from parsuite.learn.stored import State
from parsuite.model.constraints import Constraints
from parsuite.model.kinds.voting import vote
from parsuite.model.prediction import COLUMNS, Prediction, Request
from parsuite.model.predictor import Predictor
from parsuite.model.profile import Profile
from parsuite.model.registry import restore_predictor


@dataclass(frozen=True, eq=False)
class Committee:
    """The base of `Ensemble` and `Stack`. The first member segments raw text, and constrains trees."""

    members: tuple[Predictor, ...]

    @property
    def segmenter(self) -> AdaptedSegmenter:
        return self.members[0].segmenter

    @property
    def constraints(self) -> Constraints | None:
        return self.members[0].constraints

    @cached_property
    def profile(self) -> Profile:
        """A delexicalised member's is of tags, and cannot be joined with one of words."""
        return Profile.join([member.profile for member in self.members if member.delexicalized == self.delexicalized])

    @property
    def columns(self) -> list[str]:
        return [name for name in COLUMNS if any(name in member.columns for member in self.members)]

    @property
    def delexicalized(self) -> bool:
        return any(member.delexicalized for member in self.members)

    @property
    def uses_torch(self) -> bool:
        return any(member.uses_torch for member in self.members)

    def on(self, device: str) -> Self:
        return replace(self, members=tuple(member.on(device) for member in self.members))

    def knows(self, forms: Column) -> Bools:
        return np.any([member.knows(forms) for member in self.members], axis=0)

    def labels(self, column: str) -> set[str]:
        return set().union(*(member.labels(column) for member in self.members))


@dataclass(frozen=True, eq=False)
class Ensemble(Committee):
    weights: tuple[float, ...]

    @classmethod
    def of(cls, voters: Sequence[Predictor], weights: Sequence[float]) -> "Ensemble":
        """An ensemble among the voters shares its weight out among its members."""
        members: list[Predictor] = []
        shares: list[float] = []
        for voter, weight in zip(voters, weights, strict=True):
            inner = voter if isinstance(voter, Ensemble) else cls((voter,), (1.0,))
            members += inner.members
            shares += [weight * inner_weight / sum(inner.weights) for inner_weight in inner.weights]
        return cls(tuple(members), tuple(shares))

    def predict(self, sentences: Sentences, request: Request) -> Prediction:
        voted = vote([member.predict(sentences, request) for member in self.members], self.weights, sentences)
        return voted.constrained(self.constraints, sentences, request)

    def state(self) -> State:
        return {"kind": "ensemble", "members": [member.state() for member in self.members], "weights": self.weights}

    @classmethod
    def restore(cls, state: State) -> "Ensemble":
        members = tuple(map(restore_predictor, state["members"]))
        return cls(members, tuple(checked_weights(state["weights"], len(members), "member")))


def checked_weights(weights: Sequence[float] | None, voters: int, noun: str) -> list[float]:
    if voters < 2:
        raise UsageError(f"A vote needs two {noun}s or more, not {voters}.")
    values = [1.0] * voters if weights is None else [float(weight) for weight in weights]
    if len(values) != voters or not all(0 < value < math.inf for value in values):
        raise UsageError(f"The weights are {values}. Give a number above 0 for each of the {counted(voters, noun)}.")
    return values
