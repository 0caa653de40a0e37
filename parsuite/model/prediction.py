"""What a model predicts for a batch, and how that is written into it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from parsuite.arrays import Doubles, Ints
from parsuite.cluster import current_cluster
from parsuite.corpus.column import Column
from parsuite.corpus.confidence import with_confidences, without_confidences
from parsuite.corpus.sentences import TREE_COLUMNS, Sentences
from parsuite.learn.stored import State
from parsuite.progress import in_threads, task

_ANNOTATION = ("lemma", "upos", "xpos", "feats", "head", "plemma", "ppos", "pfeat")


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to predict. `keep` names the columns of the input that stay."""

    parse: bool = True
    keep: Collection[str] = ()
    confidence: bool = False

    @property
    def unread(self) -> set[str]:
        dropped = set(_ANNOTATION).difference(self.keep)
        return dropped | TREE_COLUMNS if "head" in dropped else dropped

    def blanked(self, sentences: Sentences) -> Sentences:
        """Annotation that is not to be kept goes first, so that no model can read it."""
        return sentences.without(self.unread)


class Prediction(NamedTuple):
    """`confidences` has a probability for each word or, under `sentence`, for each sentence."""

    cells: Mapping[str, Column]
    heads: Ints | None
    confidences: Mapping[str, Doubles]

    def written_into(self, sentences: Sentences) -> Sentences:
        """A sentence's confidence stands on its first word. Those of an earlier run are removed."""
        cells, found = dict(self.cells), dict(self.confidences)
        if "sentence" in found:
            found["sentence"] = np.full(sentences.word_count, np.nan)
            found["sentence"][sentences.offsets[:-1]] = self.confidences["sentence"]
        if found or any("Conf=" in misc for misc in sentences["misc"].values):
            cells["misc"] = with_confidences(sentences["misc"].map(without_confidences), found)
        return (sentences if self.heads is None else sentences.with_heads(self.heads)).with_cells(cells)


class Predictor(Protocol):
    def predict(self, sentences: Sentences, request: Request) -> Prediction: ...

    def state(self) -> State: ...

    @classmethod
    def restore(cls, state: State) -> "Predictor": ...


def predicted(
    predictor: Predictor, batches: Iterable[Sentences], request: Request, jobs: int | None
) -> Iterator[tuple[Sentences, Prediction]]:
    """Yield each batch, blanked, with its prediction. They are made in threads, or on the cluster in use."""
    blanked = map(request.blanked, batches)
    if cluster := current_cluster():
        results = cluster.map(partial(_predict, request), partial(predictor.restore, predictor.state()), blanked)
    else:
        results = in_threads(lambda batch: (batch, predictor.predict(batch, request)), blanked, jobs)
    with task("Parsing, words" if request.parse else "Tagging, words") as advance:
        for done in results:
            advance(done[0].word_count)
            yield done


def _predict(request: Request, predictor: Predictor, batch: Sentences) -> Prediction:
    return predictor.predict(batch, request)
