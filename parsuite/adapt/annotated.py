"""Learning from a few annotated sentences of the target, in a last pass whose strength is chosen by cross-validation.

Because the pass comes last, the sentences' conventions win over the treebank's. Teachers take it before they label.
Their student has then learnt most from their labels, and takes only the gentlest pass.
"""

import logging
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Longs
from parsuite.base.messages import counted
from parsuite.corpus.sentences import Sentences
from parsuite.eval.counts import GOLD, f1, tally
from parsuite.eval.stats.resampling import Resampling, paired_bootstrap
from parsuite.forecast.evidence import ParsedText
from parsuite.forecast.known_scores import strata_of
from parsuite.model.annotation_record import AnnotationRecord, HeldOutScore, text_hashes
from parsuite.model.kind_settings import Pass
from parsuite.model.profile import spelling_hashes
from parsuite.model.trained import TrainedModel
from parsuite.model.training.last_pass import after_pass, possible_passes, trains_in_threads
from parsuite.runtime.progress import task
from parsuite.runtime.threads import in_threads

_log = logging.getLogger(__name__)
_FOLDS = 5
_ENOUGH_WORDS = 5_000  # to judge by; further folds are then left out
_RESAMPLES = 2_000

Scores = dict[str, HeldOutScore]


class Choice(NamedTuple):
    """The `best` pass for some model, with its cross-validated `scores` if there are any."""

    best: Pass
    scores: Scores


@dataclass(frozen=True, eq=False)
class AnnotatedTarget:
    sentences: Sentences
    seed: int
    jobs: int

    def learnt_by(self, model: TrainedModel) -> TrainedModel:
        """Return the model after its best pass, with a record of the sentences."""
        choice = self.choice_for(model)
        return self._recorded(self.after(model, choice.best), model, choice.scores)

    def learnt_by_teacher(self, teacher: TrainedModel, device: str) -> tuple[TrainedModel, Scores]:
        """Return it after its best pass, and its cross-validated scores."""
        if not possible_passes(teacher):
            _log.warning("This teacher cannot go on training, so only the student learns from %s.", self)
            return teacher, {}
        _log.info("The teacher learns from %s.", self)
        choice = self.choice_for(teacher, device)
        return self.after(teacher, choice.best, device=device), choice.scores

    def learnt_by_student(self, student: TrainedModel, scores: Scores) -> TrainedModel:
        """A student cannot be judged on sentences that its teacher learnt, so a teacher's `scores` stand in."""
        return self._recorded(self.after(student, possible_passes(student)[0]), student, scores)

    def after(self, model: TrainedModel, chosen: Pass, *, device: str = "cpu") -> TrainedModel:
        return after_pass(model, self.sentences, chosen, seed=self.seed, jobs=self.jobs, device=device)

    def choice_for(self, model: TrainedModel, device: str = "cpu") -> Choice:
        """Return the pass with the best score. Large steps learn other conventions, but do harm near the treebank."""
        passes = possible_passes(model)
        folds = self._folds(model)
        if not folds:
            return Choice(passes[0], {})
        _log.info("Cross-validating on %s.", self)
        tried = [Choice(last_pass, self._cross_validated(model, last_pass, folds, device)) for last_pass in passes]
        return max(tried, key=lambda choice: [score.after for score in choice.scores.values()])

    def __str__(self) -> str:
        return counted(len(self.sentences), "annotated sentence")

    def _recorded(self, model: TrainedModel, before: TrainedModel, scores: Scores) -> TrainedModel:
        evidence = ParsedText.of(before, self.sentences, self.jobs).whole
        record = AnnotationRecord(
            sentences=len(self.sentences),
            words=self.sentences.word_count,
            hashes=np.unique(text_hashes(self.sentences)).tolist(),
            scores=scores,
            unknown=evidence.unknown,
            unknown_short=evidence.unknown_short,
            divergence=evidence.divergence,
        )
        steps = [*model.data.get("steps", []), f"Trained it once more on {self}."]
        return model.noting(data=record.state() | {"steps": steps})

    def _cross_validated(self, model: TrainedModel, chosen: Pass, folds: list[Longs], device: str) -> Scores:
        side_by_side = trains_in_threads(model)

        def parsed_fold(fold: Longs) -> ParsedText:
            rest = self.sentences.select(np.setdiff1d(np.arange(len(self.sentences)), fold))
            trained = after_pass(
                model,
                rest,
                chosen,
                seed=self.seed,
                jobs=1 if side_by_side else self.jobs,
                device=device,
                segments=False,
            )
            advance(1)
            return ParsedText.of(trained, self.sentences.select(fold), 1)

        with task("Cross-validating, folds", len(folds)) as advance:
            parts = list(in_threads(parsed_fold, folds, self.jobs if side_by_side else 1))
        gold = self.sentences.select(np.concatenate(folds))
        scores = {}
        before = tally(gold, ParsedText.of(model, gold, self.jobs).sentences)
        after = tally(gold, Sentences.join([part.sentences for part in parts]))
        for metric in parts[0].confidences:
            if metric in after.counts and (is_scored := after.marks[metric].in_gold).any():
                has_words = after.counts[metric][:, GOLD] > 0
                without, with_them = (one.counts[metric][has_words].astype(np.float64) for one in (before, after))
                confidences = np.concatenate([part.confidences[metric] for part in parts])[is_scored]
                scores[metric] = HeldOutScore(
                    words=int(is_scored.sum()),
                    before=float(f1(without.sum(axis=0))),
                    after=float(f1(with_them.sum(axis=0))),
                    interval=paired_bootstrap(without, with_them, Resampling(resamples=_RESAMPLES, seed=self.seed))[1],
                    confidence=float(confidences.mean()),
                    strata=strata_of(confidences, after.marks[metric].right[is_scored]).round(2).tolist(),
                )
        return scores

    def _folds(self, model: TrainedModel) -> list[Longs]:
        """Copies of a sentence share a fold. One that the model was trained on is in none, as it would flatter it."""
        texts = np.unique(text_hashes(self.sentences), return_inverse=True)[1]
        numbers = np.random.default_rng(self.seed).permutation(texts.max() + 1)[texts] % _FOLDS
        is_new = ~is_in_treebank(model, self.sentences) & (texts.max() > 0)
        folds = [np.flatnonzero(is_new & (numbers == number)) for number in np.unique(numbers[is_new])]
        sizes = np.cumsum([self.sentences.lengths[fold].sum() for fold in folds])
        return folds[: np.searchsorted(sizes, _ENOUGH_WORDS) + 1]


def is_in_treebank(model: TrainedModel, sentences: Sentences) -> Bools:
    """Return which sentences the model learnt the annotation of. A delexicalised one, which saw no words, has none."""
    return np.isin(spelling_hashes(sentences), model.predictor.profile.annotated)
