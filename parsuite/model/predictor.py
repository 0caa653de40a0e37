"""The interface of every kind of model, and running one over batches of sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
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
from parsuite.runtime.dask_cluster import current_cluster
from parsuite.runtime.progress import task
from parsuite.runtime.threads import in_threads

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
    if predictor.uses_torch:
        batches = (part for batch in batches for part in batch.batches(_SLOW_BATCH_WORDS))
    blanked = map(request.blanked, map(_with_own_forms, batches))
    if cluster := current_cluster():
        results = cluster.map(partial(_predict, request), partial(predictor.restore, predictor.state()), blanked)
    else:
        results = in_threads(lambda batch: (batch, predictor.predict(batch, request)), blanked, jobs)
    with task("Parsing, words" if request.parse else "Tagging, words") as advance:
        for done in results:
            advance(done[0].word_count)
            yield done


def _with_own_forms(batch: Sentences) -> Sentences:
    """A batch of a large corpus lists all of its distinct forms, and much work is done once for each."""
    forms = batch["form"].compact()
    return batch if forms is batch["form"] else replace(batch, cells={**batch.cells, "form": forms})


def _predict(request: Request, predictor: Predictor, batch: Sentences) -> Prediction:
    return predictor.predict(batch, request)
