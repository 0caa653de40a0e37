"""Dividing a corpus by document, so that no text is on both sides of a split."""

import logging
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from parsuite.base.arrays import Longs
from parsuite.base.messages import counted
from parsuite.corpus.documents import document_mark, document_numbers
from parsuite.corpus.domains import find_domains
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError, UsageError

_log = logging.getLogger(__name__)
_RUNS_PER_PART = 20


def assign_parts(sentences: Sentences, shares: Sequence[float], seed: int) -> Longs:
    """Return a part for each sentence. Each domain's words are shared out as evenly as its documents allow."""
    wanted = np.array(shares, np.float64)
    if not np.isfinite(wanted).all() or (wanted < 0).any() or not wanted.any():
        raise UsageError(f"The shares are {list(shares)}, but must be 0 or more, and not all 0.")
    wanted /= wanted.sum()
    documents = _units(sentences, int(np.count_nonzero(wanted)))
    sizes = np.bincount(documents, sentences.lengths)
    found = find_domains(sentences.frames)
    first_sentences = np.unique(documents, return_index=True)[1]
    domains = found.names.codes[first_sentences] if found.names else np.zeros(len(sizes), np.int32)
    parts, filled = np.zeros(len(sizes), np.int64), np.zeros(len(wanted))
    order = np.random.default_rng(seed).permutation(len(sizes))
    for document in order[np.argsort(domains[order], kind="stable")]:
        # As seats are apportioned: the part that would be least full, with half of the document counted.
        fullness = np.divide(filled + sizes[document] / 2, wanted, out=np.full(len(wanted), np.inf), where=wanted > 0)
        parts[document] = fullness.argmin()
        filled[parts[document]] += sizes[document]
    for empty in np.flatnonzero((filled == 0) & (wanted > 0)):
        spare = np.flatnonzero(parts == np.bincount(parts).argmax())
        parts[spare[sizes[spare].argmin()]] = empty
    return parts[documents]


def _units(sentences: Sentences, parts: int) -> Longs:
    """Return the documents, or where there are too few, runs of neighbouring sentences."""
    if len(sentences) < parts:
        raise InputError(f"{sentences.name} has {counted(len(sentences), 'sentence')}, too few for {parts} parts.")
    documents = document_numbers(sentences.frames)
    if documents[-1] + 1 < parts:
        return _runs(sentences.name, len(sentences), int(documents[-1]) + 1, parts)
    marked = {frame.file for frame in sentences.frames if document_mark(frame) is not None}
    starts = np.diff(documents, prepend=-1) > 0
    for start, end in pairwise([*np.flatnonzero(starts), len(sentences)]):
        # Where no file has marks, each is a document. Beside files that have them, it is a treebank without.
        if marked and (file := sentences.frames[start].file) not in marked and end - start >= parts:
            starts[start:end] = np.diff(_runs(file, end - start, 1, parts), prepend=-1) > 0
    return np.cumsum(starts) - 1


def _runs(name: str, sentences: int, documents: int, parts: int) -> Longs:
    _log.warning(
        "%s has %s, too few for %d parts, so it is split into runs of neighbouring sentences. "
        "Mark documents with `# newdoc` to keep them whole.",
        name,
        counted(documents, "document"),
        parts,
    )
    return np.arange(sentences) * min(_RUNS_PER_PART * parts, sentences) // sentences
