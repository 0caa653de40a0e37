"""Having a teacher label text. The labels go to disk as they come, so that a run which is killed loses few."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from parsuite.adapt.teacher.store import TeachersWork, stored_labels
from parsuite.adapt.teacher.vectors import Projection
from parsuite.base.arrays import Array
from parsuite.base.messages import counted
from parsuite.corpus.column import Column
from parsuite.corpus.frame import Frame
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import Sentences
from parsuite.model.archive import LABELS, write_archive
from parsuite.model.prediction import Request
from parsuite.model.predictor import predicted
from parsuite.model.training.data import fingerprint

_log = logging.getLogger(__name__)
_FILE_WORDS = 100_000
_FRAME = Frame((), (), "the teacher's labels", 1, line_per_word=False)


class Labelled(NamedTuple):
    sentences: Sentences
    vectors: Array | None  # [word, dimension]


@dataclass(frozen=True, eq=False)
class TeacherLabels(TeachersWork):
    """Only these `columns` are kept, and with a `projection` the vectors."""

    columns: Sequence[str]
    projection: Projection | None = None

    def of(self, text: Sentences) -> Labelled:
        parts = list(text.batches(_FILE_WORDS))
        paths = [self._path("labels", self.columns, self.projection, fingerprint(part)) for part in parts]
        labels = [stored_labels(path) for path in paths]
        missing = [at for at, label in enumerate(labels) if label is None]
        if done := text.word_count - sum(parts[at].word_count for at in missing):
            _log.info("Taking the labels of %s from %s.", counted(done, "word"), self.folder)
        for at, new in zip(missing, self._new_labels([parts[at] for at in missing]), strict=True):
            labels[at] = new
            if path := paths[at]:
                write_archive(path, new, LABELS)
            done += parts[at].word_count
            _log.info("The teacher has labelled %s of %s.", f"{done:,}", counted(text.word_count, "word"))
        sentences = [_written_into(part, label) for part, label in zip(parts, labels, strict=True) if label]
        vectors = [label["vectors"] for label in labels if label and self.projection]
        return Labelled(Sentences.join(sentences), np.concatenate(vectors) if vectors else None)

    def _new_labels(self, parts: Sequence[Sentences]) -> Iterator[dict[str, Any]]:
        """All parts are one stream of batches, so that a cluster is sent the teacher only once."""
        batches = (batch for part in parts for batch in part.batches(BATCH_WORDS))
        sizes = [part.word_count for part in parts]
        request = Request(parse="head" in self.columns, vectors=bool(self.projection))
        parsed, vectors = [], []
        for batch, prediction in predicted(self.teacher, batches, request, self.jobs):
            parsed.append(prediction.written_into(batch))
            if self.projection and prediction.vectors is not None:
                vectors.append(self.projection.of(prediction.vectors))
            if sum(sentences.word_count for sentences in parsed) == sizes[0]:
                whole = Sentences.join(parsed)
                cells = {name: whole[name].compact() for name in self.columns if name != "head"}
                yield {
                    "heads": whole.heads,
                    "cells": {name: (cell.values, cell.codes) for name, cell in cells.items()},
                    "vectors": np.concatenate(vectors) if vectors else None,
                }
                parsed, vectors, sizes = [], [], sizes[1:]


def _written_into(text: Sentences, labels: dict[str, Any]) -> Sentences:
    cells = {name: Column(tuple(values), codes) for name, (values, codes) in labels["cells"].items()}
    return replace(text, frames=[_FRAME] * len(text)).with_cells(cells).with_heads(labels["heads"])
