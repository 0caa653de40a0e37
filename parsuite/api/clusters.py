"""Word clusters and embeddings: learning them, and reading them."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Unpack

from parsuite.adapt.words.clusters import WordClusters, learn_clusters, load_word_clusters, parts_of
from parsuite.api.inputs.unlabelled import read_unlabelled
from parsuite.api.specification import ClustersSpecification
from parsuite.base import keywords
from parsuite.base.files import PathLike
from parsuite.base.options import takes
from parsuite.corpus.file_lists import require_files
from parsuite.corpus.reading import Reader
from parsuite.corpus.sources import Source
from parsuite.corpus.tables.texts import TextColumns
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.errors import UsageError
from parsuite.model.archive import is_archive
from parsuite.model.loading import as_trained
from parsuite.runtime.progress import progress_bars
from parsuite.words.clusters import Clusters
from parsuite.words.embeddings import Embeddings
from parsuite.words.word_files import read_paths, read_vectors


@takes(ClustersSpecification.options())
def clusters(text: Source, *, progress: bool = False, **options: Unpack[keywords.ClustersKeywords]) -> WordClusters:
    """Learn at most `size` word clusters, and word vectors, from a sample of `max_words` of raw text.

    The text is cut into words as the `model` cuts it, or else by rules.

    Args:
        text: Raw or tokenised text.
        progress: Whether to show progress bars.
    """
    wanted = ClustersSpecification.from_keywords(options)
    require_files(text)
    segmenter = AdaptedSegmenter() if wanted.model is None else as_trained(wanted.model).predictor.segmenter
    reader = Reader(
        **asdict(wanted.reading),
        segmenter=segmenter,
        columns=TextColumns.of(wanted.text_column, quoting=wanted.quoting),
    )
    with progress_bars(progress):
        sample = read_unlabelled(text, reader, wanted.seed, max_words=wanted.clusters.max_words)
        return learn_clusters(sample, wanted.clusters, wanted.seed)


def load_clusters(path: PathLike) -> WordClusters:
    """Load a file that `parsuite clusters` or `WordClusters.save` wrote.

    Args:
        path: The file to read.
    """
    return load_word_clusters(path)


def read_word_files(
    clusters: WordClusters | PathLike | None, embeddings: WordClusters | PathLike | None, encoding: str | None
) -> tuple[Clusters | None, Embeddings | None]:
    """Our own clusters bring their vectors, unless others are given."""
    groups, vectors = _opened("clusters", clusters), _opened("embeddings", embeddings)
    vectors = groups if vectors is None and isinstance(groups, WordClusters) else vectors
    paths = read_paths(groups, encoding) if isinstance(groups, Path) else parts_of(groups)[0] if groups else None
    if isinstance(vectors, Path):
        return paths, read_vectors(vectors, encoding)
    return paths, parts_of(vectors)[1] if vectors else None


def _opened(option: str, given: object) -> WordClusters | Path | None:
    if given is None or isinstance(given, WordClusters):
        return given
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"{option} is a {type(given).__name__}, but must be a path, or from parsuite.clusters.")
    return load_word_clusters(given) if is_archive(given) else Path(given)
