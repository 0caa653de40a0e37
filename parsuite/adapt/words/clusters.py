"""The clusters and vectors that users hold, and their file."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from parsuite.adapt.settings import ClusterSettings
from parsuite.base.arrays import Longs
from parsuite.base.files import PathLike, write_text
from parsuite.base.messages import counted
from parsuite.base.results import Cell, Result, Table
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.learn.stored import restore_strings, restore_weights, store_weights
from parsuite.model.archive import CLUSTERS, open_archive, write_archive
from parsuite.words.clusters import Clusters, cluster_words
from parsuite.words.embeddings import Embeddings, count_embeddings
from parsuite.words.normal import normal_forms
from parsuite.words.word_files import format_paths, format_vectors

_SHOWN_CLUSTERS, _SHOWN_WORDS = 15, 8


@dataclass(frozen=True, repr=False, eq=False)
class WordClusters(Result):
    """A path through a tree of clusters, and a vector, for each word. Words are in lower case, with 0 for a digit.

    Attributes:
        text_words: How many words of text they were learnt from.
    """

    text_words: int
    _clusters: Clusters
    _embeddings: Embeddings
    _counts: Longs

    @property
    def words(self) -> tuple[str, ...]:
        """The commonest comes first."""
        return self._clusters.words

    def path_of(self, word: str) -> str | None:
        """Return a string of bits, or None for an unknown word. Similar words share a long beginning.

        Args:
            word: The word, in any letter case.
        """
        row = self._row_of(word)
        return None if row is None else self._clusters.paths[row]

    def neighbours(self, word: str, count: int = 10) -> list[str]:
        """Return the words whose vectors are nearest, or none for an unknown word.

        Args:
            word: The word, in any letter case.
            count: How many to return.
        """
        if (row := self._row_of(word)) is None:
            return []
        order = np.argsort(-(self._embeddings.vectors @ self._embeddings.vectors[row]), kind="stable")
        return [self.words[at] for at in order[order != row][:count]]

    def save(self, path: PathLike) -> None:
        """Write the clusters and the vectors, for `train --clusters`.

        Args:
            path: The file to write.
        """
        content = {"text_words": self.text_words, "words": self.words}
        arrays = {"counts": self._counts.astype(np.int32), "vectors": store_weights(self._embeddings.vectors)}
        write_archive(path, content | {"paths": self._clusters.paths.tolist()} | arrays, CLUSTERS)

    def save_paths(self, path: PathLike) -> None:
        """Write the clusters as a Brown paths file, for other tools.

        Args:
            path: The file to write.
        """
        write_text(path, format_paths(self._clusters, self._counts.tolist()))

    def save_vectors(self, path: PathLike) -> None:
        """Write the vectors in word2vec's text format, for other tools.

        Args:
            path: The file to write.
        """
        write_text(path, format_vectors(self._embeddings))

    def to_dict(self) -> dict[str, Any]:
        sizes = {"clusters": len(self._clusters.paths.values), "dimensions": self._embeddings.vectors.shape[1]}
        return {"text_words": self.text_words, "words": len(self.words), **sizes}

    def _tables(self) -> list[Table]:
        paths = self._clusters.paths
        sizes = np.bincount(paths.codes)
        rows: list[list[Cell]] = []
        for code in np.argsort(-np.bincount(paths.codes, np.log(self._counts) ** 3), kind="stable")[:_SHOWN_CLUSTERS]:
            commonest = np.flatnonzero(paths.codes == code)[:_SHOWN_WORDS]
            rows.append([paths.values[code], int(sizes[code]), " ".join(self.words[at] for at in commonest)])
        return [Table(["path", "words", "the commonest"], rows, "The weightiest clusters")]

    def _notes(self) -> list[str]:
        return [
            "{words:,} words in {clusters:,} clusters and {dimensions} dimensions, "
            "from {text_words:,} words of text.".format(**self.to_dict())
        ]

    def _row_of(self, word: str) -> int | None:
        return self._rows.get(normal_forms(Column.of([word]))[0])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}


def learn_clusters(text: Sentences, settings: ClusterSettings, seed: int) -> WordClusters:
    embeddings, counts = count_embeddings(
        text["form"], text.offsets, dimensions=settings.dimensions, min_count=settings.min_count, seed=seed
    )
    if not embeddings.words:
        raise InputError(
            f"{text.name} has {counted(text.word_count, 'word')}, and fewer than two of them occur "
            f"{counted(settings.min_count, 'time')}. Clusters need more text: a million words or more is best."
        )
    return WordClusters(text.word_count, cluster_words(embeddings, settings.size, seed), embeddings, counts)


def load_word_clusters(path: PathLike) -> WordClusters:
    with open_archive(path, CLUSTERS) as content:
        words, paths = restore_strings(content["words"]), Column.of(restore_strings(content["paths"]))
        vectors, counts = restore_weights(content["vectors"]), content["counts"].astype(np.int64)
        if (vectors.ndim, counts.ndim) != (2, 1) or not len(words) == len(paths) == len(vectors) == len(counts):
            raise ValueError("its lists differ in length")
        if not vectors.size or counts.min() < 1 or any(each.strip("01") for each in paths.values):
            raise ValueError("it has no vectors, an impossible count, or a path that is not of bits")
        return WordClusters(int(content["text_words"]), Clusters(words, paths), Embeddings(words, vectors), counts)


def parts_of(learnt: WordClusters) -> tuple[Clusters, Embeddings]:
    return learnt._clusters, learnt._embeddings  # noqa: SLF001 (public fields would be promised to users)
