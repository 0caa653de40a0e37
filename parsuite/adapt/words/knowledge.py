"""What a model is told of words beyond its treebank: clusters and vectors, given in files or counted from text."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from parsuite.adapt.settings import ClusterSettings
from parsuite.adapt.words.classes import build_vocabulary
from parsuite.corpus.sentences import Sentences
from parsuite.learn.vocabulary import Vocabulary
from parsuite.words.clusters import Clusters
from parsuite.words.embeddings import Embeddings, count_embeddings

_log = logging.getLogger(__name__)
_LEAST_COVERAGE = 0.5


@dataclass(frozen=True, eq=False)
class WordKnowledge:
    """If there is a `text`, vectors are counted from it."""

    clusters: Clusters | None
    given_vectors: Embeddings | None
    text: Sentences | None
    seed: int

    @cached_property
    def embeddings(self) -> Embeddings | None:
        if self.text is None:
            return self.given_vectors
        usual = ClusterSettings()
        found, _ = count_embeddings(
            self.text["form"], self.text.offsets, dimensions=usual.dimensions, min_count=usual.min_count, seed=self.seed
        )
        return found if found.words else None

    def vocabulary(self, treebank: Sentences, with_extras: Sentences) -> Vocabulary | None:
        """Return the words' classes, for a kind that reads no vectors. Coverage is that of the main `treebank`."""
        if not self.clusters and not self.embeddings:
            return None
        vocabulary = build_vocabulary(self.clusters, self.embeddings, with_extras, self.seed)
        if not self.text and (covered := vocabulary.coverage(treebank["form"])) < _LEAST_COVERAGE:
            _log.warning(
                "The clusters or vectors know %.0f %% of the treebank's words. Check their language.", 100 * covered
            )
        return vocabulary

    def about(self, vocabulary: Vocabulary | None) -> dict[str, Any]:
        """Return what a model's `info` says of all this."""
        about = {"counted_words": self.text.word_count} if self.text and (self.clusters or self.embeddings) else {}
        return about | {"clustered_words": len(vocabulary.spellings)} if vocabulary else about
