"""A teacher's word vectors, cut down to what is worth keeping for a student to imitate."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats
from parsuite.corpus.sentences import Sentences
from parsuite.model.prediction import Request
from parsuite.model.predictor import Predictor
from parsuite.runtime.threads import one_thread

_DIMENSIONS = 64
_SAMPLE_WORDS = 4_000
_WHITENING = 0.25  # 0.5 would make all components equally large
_TINY = 1e-6


class Projection(NamedTuple):
    mean: Floats
    matrix: Floats

    @one_thread
    def of(self, vectors: Floats) -> Array:
        return ((vectors - self.mean) @ self.matrix).astype(np.float16)


@one_thread
def principal_components(teacher: Predictor, text: Sentences) -> Projection | None:
    """Return the projection onto them, with a mean square of 1, or None if the teacher has no vectors."""
    request = Request(parse=False, vectors=True)
    sample = request.blanked(text.select(np.arange(0, len(text), max(1, text.word_count // _SAMPLE_WORDS))))
    vectors = teacher.predict(sample, request).vectors
    if vectors is None:
        return None
    mean = vectors.mean(axis=0)
    centred = vectors - mean
    variances, components = np.linalg.eigh(centred.T.astype(np.float64) @ centred)
    matrix = components[:, -_DIMENSIONS:] * variances[-_DIMENSIONS:].clip(min=_TINY) ** -_WHITENING
    return Projection(mean, (matrix / max((centred @ matrix).std(), _TINY)).astype(np.float32))
