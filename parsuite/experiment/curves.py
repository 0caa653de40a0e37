"""Learning curves. A treebank of the target, the pool, stands in for an annotator who corrects the chosen sentences."""

from collections.abc import Sequence

import numpy as np

from parsuite.adapt.annotated import AnnotatedTarget
from parsuite.base.messages import counted
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.eval.counts import METRICS
from parsuite.eval.learning_curve import CHOICES, CurvePoint, LearningCurve
from parsuite.experiment.jobs import File, Job
from parsuite.experiment.results import StudyProblem
from parsuite.forecast.evidence import ParsedText
from parsuite.forecast.worth_annotating import worth_annotating
from parsuite.model.trained import TrainedModel
from parsuite.model.training.foreign_labels import known_to, without_foreign_labels
from parsuite.model.training.last_pass import possible_passes


def point_name(method: str, choice: str, sentences: int) -> str:
    return f"{method}, {choice} {sentences}"


def curve_jobs(name: str, model: File | Job, pool: Job, sizes: Sequence[int], seed: int) -> dict[str, Job]:
    """Return the job of each point's model. Each round's sentences are suggested by the model of the round before."""
    models, adviser, suggested = {}, model, None
    for size in sizes:
        titles = {choice: f"{point_name(name, choice, size)}, seed {seed}" for choice in CHOICES}
        arguments = {"model": adviser, "pool": pool, "annotated": suggested, "sentences": size}
        suggested = Job("suggest", f"choose {titles['suggested']}", arguments)
        drawn = Job("draw", f"choose {titles['random']}", {"pool": pool, "like": suggested, "seed": seed})
        for choice, annotated in zip(CHOICES, (suggested, drawn), strict=True):
            learning = Job("learn", f"learn {titles[choice]}", {"model": model, "annotated": annotated, "seed": seed})
            models[point_name(name, choice, size)] = learning
        adviser = models[point_name(name, "suggested", size)]
    return models


def suggested_from(pool: Sentences, model: TrainedModel, annotated: Sentences, total: int, jobs: int) -> Sentences:
    """Add to the `annotated` sentences those that `forecast` would suggest, until there are so many."""
    parsed = ParsedText.of(model, pool, jobs)
    doubts = 1 - next(iter(parsed.corrected.values()))
    chosen = worth_annotating(parsed, doubts, total - len(annotated), annotated)
    if len(annotated) + len(chosen) < total:
        found = counted(len(annotated) + len(chosen), "distinct sentence")
        raise InputError(f"The pool has only {found} to suggest, not {total:,}. Shorten the curve.")
    return Sentences.join([annotated, pool.select(chosen)])


def drawn_from(pool: Sentences, words: int, seed: int) -> Sentences:
    """Return random sentences with as nearly as can be so many words. A larger draw holds each smaller one."""
    order = np.random.default_rng(seed).permutation(len(pool))
    return pool.select(order[: abs(np.cumsum(pool.lengths[order]) - words).argmin() + 1])


def after_annotation(model: TrainedModel, annotated: Sentences, seed: int, jobs: int) -> TrainedModel:
    if not possible_passes(model):
        raise InputError("This model cannot go on training. Give a curve one that `parsuite adapt` or `train` wrote.")
    usable = without_foreign_labels(annotated, known_to(model.predictor))
    return AnnotatedTarget(usable, seed, jobs).learnt_by(model)


def curve_of(problem: StudyProblem, method: str, sizes: Sequence[int]) -> LearningCurve | None:
    """A point is left out unless both of its methods have finished."""

    def runs(name: str) -> list[float]:
        scores = (getattr(each.overall, problem.metric) for each in problem.scores.get(name, {}).values())
        return [each for each in scores if each is not None]

    points = [CurvePoint(0, runs(method), runs(method))]
    points += [CurvePoint(size, *(runs(point_name(method, choice, size)) for choice in CHOICES)) for size in sizes]
    points = [each for each in points if each.suggested and each.random]
    return LearningCurve(problem.name, method, METRICS[problem.metric], points) if len(points) > 1 else None
