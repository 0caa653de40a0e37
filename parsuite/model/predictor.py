"""The interface of every kind of model, and running one over batches of sentences."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Protocol

from parsuite.base.arrays import Bools
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.learn.stored import State
from parsuite.model.constraints import Constraints
from parsuite.model.prediction import Prediction, Request
from parsuite.model.profile import Profile
from parsuite.runtime.progress import task
from parsuite.runtime.workers import Shared, run_jobs

_SLOW_BATCH_WORDS = 1_500  # so that short texts are shared among threads too, and Ctrl-C is heard soon


class Predictor(Protocol):
    """All that the rest of parsuite knows of a trained model. It never changes, so threads can share it."""

    @property
    def segmenter(self) -> AdaptedSegmenter: ...

    @property
    def profile(self) -> Profile: ...

    @property
    def constraints(self) -> Constraints | None:
        """The rules of UD that its trees keep."""

    @property
    def columns(self) -> list[str]:
        """The columns that it predicts, in CoNLL-U's order."""

    @property
    def delexicalized(self) -> bool:
        """Whether it reads the input's UPOS in place of its words."""

    @property
    def uses_torch(self) -> bool:
        """Whether predicting needs PyTorch, and is slow."""

    def on(self, device: str) -> "Predictor":
        """Return the same model, to predict on this device."""

    def knows(self, forms: Column) -> Bools:
        """Return which of these words it was trained on."""

    def labels(self, column: str) -> set[str]:
        """Return the tags or relations that it can give."""

    def predict(self, sentences: Sentences, request: Request) -> Prediction:
        """`sentences` must have been blanked by the request."""

    def state(self) -> State:
        """Return all that is saved of it. `kind` names its row in the table of kinds."""

    @classmethod
    def restore(cls, state: State) -> "Predictor": ...


def predicted(
    predictor: Predictor, batches: Iterable[Sentences], request: Request, jobs: int | None
) -> Iterator[tuple[Sentences, Prediction]]:
    """Yield each batch, blanked, with its prediction. They are made in threads, or on the cluster in use."""
    sent: deque[Sentences] = deque()

    def blanked() -> Iterator[Sentences]:
        for batch in in_suitable_batches(predictor, batches):
            sent.append(request.blanked(batch).compacted())
            yield sent[-1]

    with task("Parsing, words" if request.parse else "Tagging, words") as advance:
        for prediction in run_jobs(partial(_predict, request), shared_by_workers(predictor), blanked(), jobs):
            advance(sent[0].word_count)
            yield sent.popleft(), prediction


def in_suitable_batches(predictor: Predictor, batches: Iterable[Sentences]) -> Iterable[Sentences]:
    if not predictor.uses_torch:
        return batches
    return (part for batch in batches for part in batch.batches(_SLOW_BATCH_WORDS))


def shared_by_workers(predictor: Predictor) -> Shared[Predictor]:
    return Shared(predictor, lambda: partial(predictor.restore, predictor.state()))


def _predict(request: Request, predictor: Predictor, batch: Sentences) -> Prediction:
    return predictor.predict(batch, request)
