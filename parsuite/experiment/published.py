"""The figures that a study sets out to reproduce, beside those that it finds."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from parsuite.base.messages import excerpt, suggestion
from parsuite.experiment.results import PublishedScore, StudyProblem
from parsuite.experiment.validation import Place

Published = dict[str, dict[str, float]]  # by method, and then by target or domain


def checked_published(
    place: Place, table: Mapping[str, Any], methods: Collection[str], places: Collection[str]
) -> Published:
    for method, scores in table.items():
        if method not in methods:
            (place / method).fault(f"there is no method {excerpt(method)}. {suggestion(method, methods)}")
        elif not isinstance(scores, dict) or not all(type(score) in (int, float) for score in scores.values()):
            (place / method).fault("it must be a table of scores, such as { answers = 85.2 }.")
        else:
            for name in scores.keys() - set(places):
                (place / method).fault(f"there is no target or domain {excerpt(name)}. {suggestion(name, places)}")
    return dict(table)


def published_scores(published: Published, problems: Sequence[StudyProblem], baseline: str) -> list[PublishedScore]:
    """A name stands for a target or, failing that, for a domain of the first problem that has it."""

    def found(method: str, name: str) -> float | None:
        tried = [problem for problem in problems if method in problem.scores]
        for problem in tried:
            if problem.target == name:
                return problem.mean(method, problem.metric)
        for problem in tried:
            if name in next(iter(problem.scores[method].values())).domains:
                return problem.mean(method, problem.metric, name)
        return None

    def gain(score: float | None, of_baseline: float | None) -> float | None:
        return None if score is None or of_baseline is None else score - of_baseline

    return [
        PublishedScore(
            method,
            name,
            published=score,
            published_gain=gain(score, published.get(baseline, {}).get(name)),
            score=found(method, name),
            gain=gain(found(method, name), found(baseline, name)),
        )
        for method, scores in published.items()
        for name, score in scores.items()
    ]
