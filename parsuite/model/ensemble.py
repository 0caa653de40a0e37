"""Several models that vote."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from parsuite.corpus.segmenter import Segmenter
from parsuite.corpus.sentences import Sentences
from parsuite.errors import UsageError, counted
from parsuite.learn.stored import State
from parsuite.model.pipeline import Pipeline
from parsuite.model.prediction import Prediction, Request
from parsuite.model.stack import Stack
from parsuite.model.voting import vote


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The first member segments raw text."""

    members: tuple[Pipeline | Stack, ...]
    weights: tuple[float, ...]

    @classmethod
    def of(cls, voters: Sequence["Pipeline | Stack | Ensemble"], weights: Sequence[float]) -> "Ensemble":
        """An ensemble among the voters shares its weight out among its members."""
        shares = [
            (member, weight * share / sum(voter.weights))
            for voter, weight in zip(
                (each if isinstance(each, Ensemble) else cls((each,), (1.0,)) for each in voters), weights, strict=True
            )
            for member, share in zip(voter.members, voter.weights, strict=True)
        ]
        return cls(tuple(member for member, _ in shares), tuple(share for _, share in shares))

    @property
    def segmenter(self) -> Segmenter:
        return self.members[0].segmenter

    @property
    def pipelines(self) -> tuple[Pipeline, ...]:
        return tuple(each for member in self.members for each in member.pipelines)

    @property
    def columns(self) -> list[str]:
        order = ("lemma", "upos", "xpos", "feats", "head", "deprel")
        return [name for name in order if any(name in member.columns for member in self.members)]

    def predict(self, sentences: Sentences, request: Request) -> Prediction:
        return vote([member.predict(sentences, request) for member in self.members], self.weights, sentences)

    def state(self) -> State:
        return {"kind": "ensemble", "members": [member.state() for member in self.members], "weights": self.weights}

    @classmethod
    def restore(cls, state: State) -> "Ensemble":
        members = tuple((Stack if each["kind"] == "stack" else Pipeline).restore(each) for each in state["members"])
        return cls(members, tuple(checked_weights(state["weights"], len(members), "member")))


def checked_weights(weights: Sequence[float] | None, voters: int, noun: str) -> list[float]:
    if voters < 2:
        raise UsageError(f"A vote needs two {noun}s or more, not {voters}.")
    values = [1.0] * voters if weights is None else [float(each) for each in weights]
    if len(values) != voters or not all(0 < each < math.inf for each in values):
        raise UsageError(f"The weights are {values}. Give a number above 0 for each of the {counted(voters, noun)}.")
    return values
