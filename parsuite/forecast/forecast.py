"""The scores to expect on text that nobody has annotated."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from parsuite.base.arrays import Bools, Longs, items_of
from parsuite.corpus.text.rebuilding import texts_of
from parsuite.forecast.evidence import CONFIDENCES, Evidence, ParsedText
from parsuite.forecast.gain import NOT_SHOWN, Rivalry
from parsuite.forecast.known_scores import Scored
from parsuite.forecast.posterior import TextEvidence, posterior, prior_for, strangeness
from parsuite.forecast.results import ExpectedScores, Suggestion
from parsuite.forecast.segmenting import SegmentingErrors

# Beyond these the prior was never fitted. Another language passes them, and no genre that was tried did.
_MOST_NOVELTY, MOST_DIVERGENCE = 0.43, 0.8
_FEWEST_WORDS, _PLAINLY_FOREIGN = 100, 0.7
_MOST_STRANGENESS = 0.1  # that needs no warning
_MOST_LOST = 0.1  # the share of a whole text that may be out of range


def expected_scores(
    parsed: ParsedText, groups: Mapping[str, Longs], scored: Scored, level: float
) -> tuple[ExpectedScores, dict[str, ExpectedScores]]:
    """Return the whole text's and each domain's. With domains, the whole is their mean by words."""
    everything = np.arange(len(parsed.sentences))
    whole = parsed.whole
    texts = [TextEvidence(name, parsed.evidence(members)) for name, members in groups.items()] or [
        TextEvidence(None, whole)
    ]
    posteriors = {
        metric: posterior(metric, texts, scored.get(metric, []), prior_for(metric, neural=parsed.is_judged_as_neural))
        for metric in whole.confidence
    }

    sizes = np.array([each.evidence.words for each in texts])
    far = np.array([is_out_of_range(each.evidence) for each in texts])

    def expected(sentences: Longs, evidence: Evidence, parts: Longs) -> ExpectedScores:
        words = items_of(parsed.sentences.offsets, sentences)
        shares = sizes[parts] / evidence.words
        lost = bool(shares @ far[parts] > _MOST_LOST)
        scores = {metric: each.score(parts, shares, level) for metric, each in posteriors.items()}
        losses = {}
        if doubts := SegmentingErrors.of(parsed.sentences, sentences):
            for metric, (score, interval) in scores.items():
                scores[metric] = doubts.lowered(metric, score, interval)
                losses[metric] = score - scores[metric][0]
        intervals = {metric: (0.0 if lost else low, high) for metric, (_, (low, high)) in scores.items()}
        metrics: dict[str, Any] = {metric: scores[metric][0] if metric in scores else None for metric in CONFIDENCES}
        return ExpectedScores(
            sentences=len(sentences),
            words=evidence.words,
            **metrics,
            interval=intervals.get("las"),
            intervals=intervals,
            confidences={metric: 100 * float(own[words].mean()) for metric, own in parsed.corrected.items()},
            unknown_rate=100 * evidence.unknown,
            divergence=evidence.divergence,
            out_of_range=lost,
            unusual=is_unusual(evidence),
            segmenting_losses=losses,
        )

    domains = {name: expected(groups[name], texts[at].evidence, np.array([at])) for at, name in enumerate(groups)}
    return expected(everything, whole, np.arange(len(texts))), domains


def is_out_of_range(evidence: Evidence) -> bool:
    return not evidence.held_out_words or is_foreign(evidence)


def is_unusual(evidence: Evidence) -> bool:
    return strangeness(evidence) > _MOST_STRANGENESS


def is_foreign(evidence: Evidence) -> bool:
    """A few words can be strange by chance, and their interval is wide anyway."""
    is_far = evidence.novelty > _MOST_NOVELTY or evidence.divergence > MOST_DIVERGENCE
    return is_far and (evidence.words >= _FEWEST_WORDS or evidence.novelty > _PLAINLY_FOREIGN)


def suggestions(parsed: ParsedText, metric: str, chosen: Longs, differs: Bools | None) -> list[Suggestion]:
    starts = parsed.sentences.offsets[:-1]
    errors = np.add.reduceat(1 - parsed.corrected[metric], starts)
    differing = None if differs is None else np.add.reduceat(differs.astype(np.int64), starts)
    drafts = parsed.sentences.select(chosen)
    return [
        Suggestion(
            frame.file,
            frame.line,
            int(parsed.sentences.lengths[at]),
            float(errors[at]),
            text,
            None if differing is None else int(differing[at]),
        )
        for at, frame, text in zip(chosen, drafts.frames, texts_of(drafts), strict=True)
    ]


def with_gain(
    scores: ExpectedScores, others: ExpectedScores, rivalry: Rivalry, sentences: Longs, level: float
) -> ExpectedScores:
    """Both models parsed the same words, so the loss from segmenting is no part of the gain."""
    metric = rivalry.metric
    own, other = (getattr(one, metric) + one.segmenting_losses.get(metric, 0) for one in (scores, others))
    gain, interval, disagreement, verdict = rivalry.gain(sentences, own - other, level)
    if (scores.out_of_range or others.out_of_range) and not rivalry.known.words:
        interval, verdict = (-disagreement, disagreement), NOT_SHOWN
    return replace(scores, gain=gain, gain_interval=interval, disagreement=disagreement, verdict=verdict)
