"""Doing one task for the data of several requests at once."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from parsuite.base.arrays import offsets_of
from parsuite.corpus.frame import Frame
from parsuite.corpus.reading import BATCH_WORDS, Piece, Reader
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.texts import given_texts
from parsuite.model.parsing import Parsing
from parsuite.model.prediction import LEMMA_AND_TAGS, Request
from parsuite.model.trained import TrainedModel
from parsuite.server.formats import read_tokenised, written
from parsuite.server.protocol import RAW_INPUTS, Task


def can_share_a_batch(task: Task, data: str) -> bool:
    """The white space around a text is recorded only if it is segmented alone."""
    return data == data.strip() if task.input in RAW_INPUTS else "global.columns" not in data


def results_of(model: TrainedModel, task: Task, data: Sequence[str], jobs: int) -> list[str]:
    request = Request(
        parse=task.parses, keep=[*(() if task.tags else LEMMA_AND_TAGS), *(() if task.parses else ["head"])]
    )
    is_raw = task.input in RAW_INPUTS
    bad_trees: Literal["ignored", "invalid"] = "ignored" if task.parses else "invalid"
    segmenter = model.predictor.segmenter
    reader = Reader(
        task.input if is_raw else "auto", bad_trees=bad_trees, segmenter=segmenter, is_quiet=True, keeps_debris=True
    )
    pieces: Iterable[Piece]
    if not is_raw:
        given = [read_tokenised(text, task.input, reader) for text in data]
        counts = [len(sentences) for sentences in given]
        pieces = Sentences.join(given).batches(BATCH_WORDS)
    elif len(data) > 1:
        pieces = reader.pieces_of_texts(given_texts(data, None), "data", warns_of_gaps=False)
    else:
        pieces = reader.pieces_of_string(data[0])
    if task.tags or task.parses:
        batches = Parsing(model.predictor, model.corrections, request, reader, jobs).sentences(
            pieces, only_threads=True
        )
    else:
        batches = reader.segmented(pieces)
    sentences = Sentences.join(list(batches))
    if not task.tags and task.input != "conllu":
        sentences = sentences.without(LEMMA_AND_TAGS)
    if is_raw:
        rows = np.array([frame.text.row if frame.text else 1 for frame in sentences.frames], np.int64)
        counts = np.bincount(rows - 1, minlength=len(data)).tolist()
        numbers = (number for count in counts for number in range(1, count + 1))
        sentences = replace(sentences, frames=list(map(_numbered, sentences.frames, numbers)))
    results = [written(sentences.select(np.arange(*bounds)), task) for bounds in pairwise(offsets_of(counts))]
    if is_raw and task.output == "plaintext":  # the last token of a text is not marked as lacking a space
        return [
            result if text.endswith(" ") else result.removesuffix(" ")
            for result, text in zip(results, data, strict=True)
        ]
    return results


def _numbered(frame: Frame, number: int) -> Frame:
    """Each request is a document of its own."""
    opening = ("# newdoc",) * (number == 1) + ("# newpar",) * ("# newpar" in frame.comments)
    return frame._replace(comments=(*opening, f"# sent_id = {number}", frame.comments[-1]))
