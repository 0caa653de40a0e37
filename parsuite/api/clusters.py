"""Word clusters and embeddings: learning them, and reading them."""

import os
from pathlib import Path

from parsuite.adaptation.word_classes import USUAL_CLUSTERS
from parsuite.adaptation.word_clusters import WordClusters, learn_clusters, load_word_clusters
from parsuite.api.unlabelled import read_unlabelled
from parsuite.corpus.reading import Reader
from parsuite.corpus.sampling import MAX_COUNTED_WORDS
from parsuite.corpus.segmenter import Rules
from parsuite.corpus.sources import Source
from parsuite.errors import UsageError, whole_number
from parsuite.files import PathLike
from parsuite.model.archive import is_archive
from parsuite.model.model import Model, load_model
from parsuite.progress import progress_bars
from parsuite.words.clusters import Clusters
from parsuite.words.embeddings import USUAL_DIMENSIONS, USUAL_MIN_COUNT, Embeddings
from parsuite.words.word_files import read_paths, read_vectors

_MOST_CLUSTERS, _MOST_DIMENSIONS = 10_000, 1_000


def clusters(
    text: Source,
    *,
    size: int = USUAL_CLUSTERS,
    dimensions: int = USUAL_DIMENSIONS,
    min_count: int = USUAL_MIN_COUNT,
    max_words: int = MAX_COUNTED_WORDS,
    model: Model | PathLike | None = None,
    seed: int = 0,
    input_format: str = "auto",
    encoding: str | None = None,
    skip_invalid: bool = False,
    progress: bool = False,
) -> WordClusters:
    """Learn at most `size` word clusters, and word vectors, from a sample of `max_words` of raw text.

    The text is cut into words as the `model` cuts it, or else by rules.
    """
    size, dimensions = whole_number("size", size, 2), whole_number("dimensions", dimensions, 2)
    min_count, max_words = whole_number("min_count", min_count, 1), whole_number("max_words", max_words, 1)
    if size > _MOST_CLUSTERS or dimensions > _MOST_DIMENSIONS:
        raise UsageError(f"size must be at most {_MOST_CLUSTERS:,}, and dimensions at most {_MOST_DIMENSIONS:,}.")
    cutter = model if model is None or isinstance(model, Model) else load_model(model)
    reader = Reader(input_format, encoding, skip_invalid, segmenter=cutter._pipeline.segmenter if cutter else Rules())
    with progress_bars(progress):
        sample = read_unlabelled(text, reader, whole_number("seed", seed, 0), max_words=max_words)
        return learn_clusters(sample, size=size, dimensions=dimensions, min_count=min_count, seed=seed)


def load_clusters(path: PathLike) -> WordClusters:
    """Load a file that `parsuite clusters` or `WordClusters.save` wrote."""
    return load_word_clusters(path)


def read_word_files(
    clusters: WordClusters | PathLike | None, embeddings: WordClusters | PathLike | None, encoding: str | None
) -> tuple[Clusters | None, Embeddings | None]:
    """Our own clusters bring their vectors, unless others are given."""
    groups, vectors = _opened("clusters", clusters), _opened("embeddings", embeddings)
    vectors = groups if vectors is None and isinstance(groups, WordClusters) else vectors
    paths = read_paths(groups, encoding) if isinstance(groups, Path) else groups._clusters if groups else None
    if isinstance(vectors, Path):
        return paths, read_vectors(vectors, encoding)
    return paths, vectors._embeddings if vectors else None


def _opened(option: str, given: object) -> WordClusters | Path | None:
    if given is None or isinstance(given, WordClusters):
        return given
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"{option} is a {type(given).__name__}, but must be a path, or from parsuite.clusters.")
    return load_word_clusters(given) if is_archive(given) else Path(given)
