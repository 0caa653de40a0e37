"""What was measured of a model that learnt pseudo-labels, beside a judge that had not.

Such a model is sure of its teachers' errors, so its own confidence says little of its accuracy on the target.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Doubles

APPRAISAL = "appraisal"  # its key among a model's data
CORRECTIONS = "confidence_corrections"
TAUGHT_CORRECTIONS = "confidence_corrections_on_taught_text"
OF_CONFIDENCE = (APPRAISAL, CORRECTIONS, TAUGHT_CORRECTIONS)
KNOWN_TO_ENCODER, UNKNOWN_TO_ENCODER = "known to its encoder", "unknown to its encoder"
TEACHERS = ("itself", "peers", "a vote", "a teacher")

_LARGEST_CORRECTION = 20


@dataclass(frozen=True)
class AgainstJudge:
    """One metric on one text. All are shares: the mean confidences, and the words on which the two differ."""

    confidence: float
    judges_confidence: float
    disagreement: float

    def __post_init__(self) -> None:
        if not all(0 <= share <= 1 for share in asdict(self).values()):
            raise ValueError("a comparison with its judge is impossible")


@dataclass(frozen=True)
class Appraisal:
    """Each metric was compared on a sample of the text that was labelled, and on `new` text that was held out.

    `taught_share` is how much of that sample the model learnt from. `common_words` has the target's shares of the
    `common_forms`, which were the treebank's commonest then, and of all others. `strata[metric]` has the shares of its
    words at each level of the judge's confidence.
    """

    taught_by: str
    judge_is_neural: bool
    taught: dict[str, AgainstJudge]
    new: dict[str, AgainstJudge]
    taught_share: float
    common_forms: list[int]
    common_words: list[float]
    strata: dict[str, list[float]]
    abroad: str | None = None  # if the judge learnt from other languages, whether its encoder knows this one

    @classmethod
    def among(cls, data: Mapping[str, Any]) -> "Appraisal | None":
        if (stored := data.get(APPRAISAL)) is None:
            return None
        parts = {
            part: {metric: AgainstJudge(**facts) for metric, facts in stored[part].items()}
            for part in ("taught", "new")
        }
        appraisal = cls(**stored | parts)
        shares = [
            appraisal.taught_share,
            *appraisal.common_words,
            *(x for row in appraisal.strata.values() for x in row),
        ]
        fits = appraisal.taught.keys() == appraisal.new.keys() == appraisal.strata.keys()
        fits &= len(appraisal.common_words) == len(appraisal.common_forms) + 1
        fits &= all(type(form) is int and 0 <= form < 2**32 for form in appraisal.common_forms)
        fits &= appraisal.abroad in (None, KNOWN_TO_ENCODER, UNKNOWN_TO_ENCODER)
        if appraisal.taught_by not in TEACHERS or not fits or not all(0 <= share <= 1 for share in shares):
            raise ValueError("its appraisal is wrong")
        return appraisal

    @classmethod
    def of_ensemble(cls, members: Sequence[Mapping[str, Any]], votes: Sequence[float]) -> "Appraisal | None":
        """A member without an appraisal is its own judge."""
        appraisals = [
            (appraisal, vote) for data, vote in zip(members, votes, strict=True) if (appraisal := cls.among(data))
        ]
        if not appraisals:
            return None
        first = appraisals[0][0]

        def averaged(part: str, metric: str) -> AgainstJudge:
            known = [(getattr(one, part)[metric], vote / sum(votes)) for one, vote in appraisals if metric in one.new]
            judges = known[0][0].judges_confidence
            excess = sum(share * (own.confidence - own.judges_confidence) for own, share in known)
            disagreement = sum(share * own.disagreement for own, share in known)
            return AgainstJudge(min(max(judges + excess, 0), 1), judges, min(disagreement, 1))

        return replace(
            first,
            taught={metric: averaged("taught", metric) for metric in first.new},
            new={metric: averaged("new", metric) for metric in first.new},
        )

    def state(self) -> dict[str, Any]:
        return {APPRAISAL: asdict(self)}


class Corrections(NamedTuple):
    """The log odds to add to each kind of confidence: on `new` text of the target's kind, and on what was `taught`."""

    new: Mapping[str, float]
    taught: Mapping[str, float]

    @classmethod
    def among(cls, data: Mapping[str, Any]) -> "Corrections":
        new = data.get(CORRECTIONS, {})
        corrections = cls(new, data.get(TAUGHT_CORRECTIONS, new))
        if new.keys() != corrections.taught.keys() or not all(
            abs(shift) <= _LARGEST_CORRECTION for shifts in corrections for shift in shifts.values()
        ):
            raise ValueError("the corrections of its confidences are wrong")
        return corrections

    @classmethod
    def of_ensemble(cls, members: Sequence[Mapping[str, Any]], votes: Sequence[float]) -> "Corrections":
        own = [cls.among(data) for data in members]
        names = dict.fromkeys(name for corrections in own for name in corrections.new)
        new, taught = (
            {name: round(float(np.average([some.get(name, 0) for some in part], weights=votes)), 3) for name in names}
            for part in zip(*own, strict=True)
        )
        return cls(new, taught)

    def of_words(self, is_taught: Bools) -> dict[str, Doubles]:
        return {name: np.where(is_taught, self.taught[name], shift) for name, shift in self.new.items()}

    def state(self) -> dict[str, Any]:
        return {CORRECTIONS: dict(self.new), TAUGHT_CORRECTIONS: dict(self.taught)} if self.new else {}
