"""What annotated sentences tell a forecast: the scores on a given treebank, and those that a model has recorded."""

from collections import defaultdict

import numpy as np

from parsuite.base.arrays import items_of
from parsuite.corpus.domains import find_domains
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.eval.counts import tally
from parsuite.forecast.evidence import Evidence, ParsedText
from parsuite.forecast.posterior import TextEvidence
from parsuite.model.annotation_record import AnnotationRecord
from parsuite.model.profile import MOST_OVERLAP
from parsuite.model.trained import TrainedModel

Scored = dict[str, list[tuple[TextEvidence, float]]]  # for each metric, some texts with their shares of errors


def recorded_scores(model: TrainedModel, like: Evidence) -> Scored:
    """Return the model's cross-validated scores. What it did not record of those sentences is taken from `like`."""
    scored: Scored = defaultdict(list)
    if record := AnnotationRecord.among(model.data):
        for metric, score in record.scores.items():
            evidence = like._replace(
                words=score.words,
                confidence={metric: score.confidence},
                unknown=record.unknown,
                unknown_short=record.unknown_short,
                divergence=record.divergence,
            )
            scored[metric].append((TextEvidence(None, evidence), 1 - score.after / 100))
    return scored


def measured_scores(
    model: TrainedModel, gold: Sentences, key: str | None, pattern: str | None, by_name: bool, jobs: int | None
) -> Scored:
    """Return each annotated domain's. Only `by_name` does a domain tell of the text's domain of that name."""
    parsed, scored = ParsedText.of(model, gold, jobs), defaultdict(list)
    found = tally(gold, parsed.sentences)
    if (seen := parsed.overlap) > MOST_OVERLAP:
        raise InputError(
            f"The model was trained on {100 * seen:.0f} % of {gold.name}, and would seem better than it is. "
            "Give only other sentences as --annotated."
        )
    try:
        groups = find_domains(gold.frames, key, pattern).groups()
    except InputError:  # the key or the pattern may be meant for the text alone
        groups = {}
    for name, members in groups.items() or [(None, np.arange(len(gold)))]:
        evidence, words = parsed.evidence(members), items_of(gold.offsets, members)
        for metric in parsed.confidences.keys() & found.counts.keys():
            marks = found.marks[metric]
            if len(judged := words[marks.in_gold[words]]):  # they may be the doubtful words alone
                confidence = {metric: float(parsed.confidences[metric][judged].mean())}
                own = evidence._replace(words=len(judged), confidence=confidence)
                text = TextEvidence(name if by_name else None, own)
                scored[metric].append((text, 1 - float(marks.right[judged].mean())))
    if not scored:
        raise InputError(
            f"{gold.name} has no checked word in a column that the model predicts. Give a treebank as --annotated."
        )
    return scored
