"""Multinomial logistic regression over hashed features, for asking how well an annotation fits its context."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Floats, Hashes, Ints, Longs
from parsuite.learn.features import cut_parts, hash_features, prefetch_row
from parsuite.learn.online import Learner, Steps, adagrad, corrupt
from parsuite.learn.table import WeightTable
from parsuite.learn.templates import Templates
from parsuite.runtime.intrinsics import LANES, add_lanes
from parsuite.runtime.kernel import f32, i64, kernel

UNANSWERED = -1
NEGLIGIBLE = 0.002  # far less than other learners ignore, as the unlikely classes matter here


class Questions(NamedTuple):
    """Each word is asked the same questions. The classes of question `q` are `bounds[q]:bounds[q + 1]`."""

    words: Hashes  # [attribute, place]
    parts: Ints  # [row, word]
    offsets: Longs  # [sentence]
    bounds: Longs
    answers: Ints  # [word, question]: the annotated class, or UNANSWERED


class Verdicts(NamedTuple):
    """For each [word, question]: the best rival of the annotation, and ln(P(rival) / P(annotation))."""

    rivals: Ints
    log_ratios: Floats

    @classmethod
    def empty(cls, words: int, questions: int) -> "Verdicts":
        return cls(np.full((words, questions), UNANSWERED, np.int32), np.full((words, questions), -np.inf, np.float32))


@kernel
def take_steps(learner: Learner, steps: Steps, templates: Templates, questions: Questions) -> None:
    bounds = questions.bounds
    for at, sentence in enumerate(steps.sentences):
        start, end = questions.offsets[sentence], questions.offsets[sentence + 1]
        features = hash_features(templates, questions.words, cut_parts(questions.parts, start, end))
        scores = class_scores(learner.table, corrupt(learner, templates, features, steps.first + at), bounds[-1])
        remaining = f32(1 - (steps.first + at) / steps.total)
        for word in range(end - start):
            for question, answer in enumerate(questions.answers[start + word]):
                if answer != UNANSWERED:
                    first = bounds[question]
                    for number, error in enumerate(errors(scores[word, first : bounds[question + 1]], answer - first)):
                        if abs(error) >= NEGLIGIBLE:
                            adagrad(learner, features, word, first + number, error, remaining)


@kernel
def judge(table: WeightTable, templates: Templates, questions: Questions, sentences: Longs, found: Verdicts) -> None:
    """Write the verdicts on the words of these sentences into `found`."""
    bounds = questions.bounds
    for sentence in sentences:
        start, end = questions.offsets[sentence], questions.offsets[sentence + 1]
        features = hash_features(templates, questions.words, cut_parts(questions.parts, start, end))
        scores = class_scores(table, features, bounds[-1])
        for word in range(start, end):
            for question, answer in enumerate(questions.answers[word]):
                first, last = bounds[question], bounds[question + 1]
                if answer != UNANSWERED and last - first > 1:
                    rival, log_ratio = best_rival(scores[word - start, first:last], answer - first)
                    found.rivals[word, question], found.log_ratios[word, question] = first + rival, log_ratio


@kernel
def class_scores(table: WeightTable, features: Hashes, classes: int) -> Floats:
    """Return scores[part, class], with some spare columns after the last class."""
    weights, count = table.weights, features.shape[1]
    scores = np.zeros((count, classes + LANES), np.float32)
    for part in range(count):
        for template in range(len(features)):
            prefetch_row(weights, i64(features[template, min(part + 1, count - 1)]), classes)
        for first in range(0, classes, LANES):
            for template in range(len(features)):
                add_lanes(scores, part * scores.shape[1] + first, weights, features[template, part] + first)
        for number in range(classes):
            scores[part, number] *= f32(table.unit)
    return scores


@kernel
def errors(scores: Floats, answer: int) -> Floats:
    """Return the gradient of the answer's log probability, for each score."""
    found, top, total = np.empty_like(scores), scores[0], f32(0)
    for score in scores:
        top = max(top, score)
    for number, score in enumerate(scores):
        found[number] = np.exp(score - top)
        total += found[number]
    for number in range(len(found)):
        found[number] = f32(number == answer) - found[number] / total
    return found


@kernel
def best_rival(scores: Floats, answer: int) -> tuple[int, float]:
    """Return the best of the other classes, and by how much it beats the answer."""
    rival = 0 if answer else 1
    for number, score in enumerate(scores):
        if number != answer and score > scores[rival]:
            rival = number
    return rival, scores[rival] - scores[answer]
