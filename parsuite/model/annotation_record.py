"""What a model remembers of the annotated sentences of its target: which they were, and how it did on them."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from parsuite.base.arrays import Bools, Hashes, Interval
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.surface import written_tokens

ANNOTATED = "annotated"  # the key of the record among a model's data


@dataclass(frozen=True)
class HeldOutScore:
    """One metric on so many `words`, `before` a model learnt from the other annotated sentences and `after`.

    The 95 % `interval` is that of the gain. The `confidence` is the model's mean afterwards, from 0 to 1.
    `strata` has, for each level of confidence, its words and how many more of them were wrong than it expected.
    """

    words: int
    before: float
    after: float
    interval: Interval | None
    confidence: float
    strata: Sequence[Sequence[float]] = ()

    def __post_init__(self) -> None:
        has_scores = self.words > 0 and 0 <= self.before <= 100 and 0 <= self.after <= 100
        has_range = 0 <= self.confidence <= 1 and all(abs(end) <= 100 for end in self.interval or ())
        has_strata = all(abs(surplus) <= words <= self.words for words, surplus in self.strata)
        if not (has_scores and has_range and has_strata):
            raise ValueError("a cross-validated score is impossible")


@dataclass(frozen=True)
class AnnotationRecord:
    """`scores` are cross-validated, or empty. The other figures compare the sentences with the model's treebank."""

    sentences: int
    words: int
    hashes: list[int]
    scores: dict[str, HeldOutScore]
    unknown: float
    unknown_short: float
    divergence: float

    @classmethod
    def among(cls, data: Mapping[str, Any]) -> "AnnotationRecord | None":
        if (stored := data.get(ANNOTATED)) is None:
            return None
        record = cls(**stored | {"scores": {name: HeldOutScore(**score) for name, score in stored["scores"].items()}})
        fits = all(isinstance(digest, int) and 0 <= digest < 2**32 for digest in record.hashes)
        shares = record.unknown, record.unknown_short
        if not (fits and all(0 <= share <= 1 for share in shares) and 0 <= record.divergence < np.inf):
            raise ValueError("the record of its annotated sentences is wrong")
        return record

    @classmethod
    def of_ensemble(cls, members: Iterable[Mapping[str, Any]]) -> "AnnotationRecord | None":
        """It has learnt from the sentences of all its members, but no member's score is its own."""
        if not (records := list(filter(None, map(cls.among, members)))):
            return None
        hashes = sorted({digest for record in records for digest in record.hashes})
        return replace(max(records, key=lambda record: record.words), hashes=hashes, scores={})

    def state(self) -> dict[str, Any]:
        return {ANNOTATED: asdict(self)}

    def has(self, sentences: Sentences) -> Bools:
        return np.isin(text_hashes(sentences), self.hashes)


def text_hashes(sentences: Sentences) -> Hashes:
    """Hash each sentence's letters, so that it is still known after an annotator has cut its words differently."""
    texts = ("".join(token.form for token in tokens).replace(" ", "") for tokens in written_tokens(sentences))
    return np.array([zlib.crc32(text.encode()) for text in texts], np.uint32)
