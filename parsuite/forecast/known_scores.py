"""What annotated sentences tell a forecast: the scores on a given treebank, and those that a model has recorded."""

from collections import defaultdict

import numpy as np

from parsuite.base.arrays import Bools, Doubles, items_of
from parsuite.corpus.domains import find_domains
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.eval.counts import tally
from parsuite.forecast.evidence import ParsedText
from parsuite.forecast.posterior import TextEvidence
from parsuite.model.annotation_record import AnnotationRecord
from parsuite.model.profile import MOST_OVERLAP
from parsuite.model.trained import TrainedModel

Scored = dict[str, list[tuple[TextEvidence, float]]]  # for each metric, some texts with their shares of errors

_LEVELS = (0.5, 0.75, 0.9, 0.97)  # of confidence, which part the words into strata


def stratum_shares(confidences: Doubles) -> Doubles:
    return np.bincount(np.searchsorted(_LEVELS, confidences), minlength=len(_LEVELS) + 1) / len(confidences)


def strata_of(confidences: Doubles, right: Bools) -> Doubles:
    """Return, for each level of confidence, its words and how many more of them were wrong than expected."""
    levels = np.searchsorted(_LEVELS, confidences)
    return np.column_stack([np.bincount(levels, weights, len(_LEVELS) + 1) for weights in (None, confidences - right)])


def _like_the_text(strata: Doubles, shares: Doubles, confidence: float) -> tuple[int, float]:
    """Weigh annotated words so that they are as hard as the text's, whose strata have these `shares`.

    Return how many words they are then worth, and the text's share of errors: what its mean `confidence` expects, and
    the surplus on the annotated words. That is prediction-powered inference (Angelopoulos et al. 2023), by strata.
    """
    words, surplus = strata.T
    shares = shares * (words > 0)
    shares = shares / shares.sum() if shares.any() else words / words.sum()
    weights = shares / words.clip(1)
    return max(1, round(1 / (shares @ weights))), float(np.clip(1 - confidence + weights @ surplus, 0, 1))


def recorded_scores(model: TrainedModel, text: ParsedText) -> Scored:
    """Return the cross-validated scores of the model or, if it was taught, of its judge."""
    scored: Scored = defaultdict(list)
    if not (record := AnnotationRecord.among(model.data)):
        return scored
    appraisal = text.appraisal
    for metric in record.scores.keys() & text.confidences.keys():
        score = record.scores[metric]
        words, confidence, errors = score.words, score.confidence, 1 - score.after / 100
        shares = stratum_shares(text.confidences[metric])
        if len(score.strata) == len(shares):
            confidence = text.whole.confidence[metric]
            if appraisal and len(appraisal.strata.get(metric, ())) == len(shares):
                shares, confidence = np.array(appraisal.strata[metric]), appraisal.taught[metric].judges_confidence
            words, errors = _like_the_text(np.array(score.strata), shares, confidence)
        evidence = text.whole._replace(
            words=words,
            confidence={metric: confidence},
            unknown=record.unknown,
            unknown_short=record.unknown_short,
            divergence=record.divergence,
            pseudo_labelled_share=0.0,
            trained_on_share=0.0,
            appraisal=None,
        )
        scored[metric].append((TextEvidence(None, evidence), errors))
    return scored


def measured_scores(
    gold: Sentences, parsed: ParsedText, text: ParsedText, key: str | None, pattern: str | None, by_name: bool
) -> Scored:
    """Return each annotated domain's. Only `by_name` does a domain tell of the `text`'s domain of that name."""
    scored = defaultdict(list)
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
                strata = strata_of(parsed.confidences[metric][judged], marks.right[judged])
                confidence = text.whole.confidence[metric]
                worth, errors = _like_the_text(strata, stratum_shares(text.confidences[metric]), confidence)
                own = evidence._replace(words=worth, confidence={metric: confidence})
                scored[metric].append((TextEvidence(name if by_name else None, own), errors))
    if not scored:
        raise InputError(
            f"{gold.name} has no checked word in a column that the model predicts. Give a treebank as --annotated."
        )
    return scored


def combined_scores(recorded: Scored, measured: Scored) -> Scored:
    """A model's annotated sentences and further ones without a domain are one sample of its target."""
    combined = {metric: recorded.get(metric, []) + measured.get(metric, []) for metric in recorded | measured}
    for metric in recorded.keys() & measured.keys():
        if [text.domain for text, _ in combined[metric]] == [None, None]:
            combined[metric] = [_as_one(recorded[metric][0], measured[metric][0], metric)]
    return combined


def _as_one(
    earlier: tuple[TextEvidence, float], later: tuple[TextEvidence, float], metric: str
) -> tuple[TextEvidence, float]:
    """The earlier sentences bring their surplus of errors over those that the model expected."""
    (old, old_errors), (new, new_errors) = ((text.evidence, errors) for text, errors in (earlier, later))
    old_errors += old.confidence[metric] - new.confidence[metric]
    errors = np.average([old_errors, new_errors], weights=[old.words, new.words])
    return TextEvidence(None, new._replace(words=old.words + new.words)), float(np.clip(errors, 0, 1))
