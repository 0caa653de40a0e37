"""What the errors of segmenting cost a score on raw text."""

import math
from typing import NamedTuple

from parsuite.base.arrays import Interval, Longs
from parsuite.corpus.sentences import Sentences

# The words that go wrong for each error that a segmenter expects. It makes about three times as many as it expects,
# and a wrong word also spoils the arcs to it. benchmarks/raw_text.py checks these, which were set on dev files.
_TAGS_PER_WORD_DOUBT = 3.0
_ARCS_PER_WORD_DOUBT, _ARCS_PER_SENTENCE_DOUBT = 5.0, 2.5
_UNCERTAINTY = 1.5  # the loss may be so many times larger, or smaller


class SegmentingErrors(NamedTuple):
    """The errors of words and of sentence ends that a segmenter expects, for each word."""

    words: float
    sentences: float

    @classmethod
    def of(cls, text: Sentences, sentences: Longs) -> "SegmentingErrors | None":
        """Return None for given tokens, and for a segmenter of rules, which cannot tell."""
        known = [doubts for at in sentences.tolist() if (doubts := text.frames[at].doubts)]
        words = int(text.lengths[sentences].sum())
        return cls(*(sum(kind) / words for kind in zip(*known, strict=True))) if known else None

    def lowered(self, metric: str, score: float, interval: Interval) -> tuple[float, Interval]:
        loss = _TAGS_PER_WORD_DOUBT * self.words
        if metric in ("las", "uas"):
            loss = _ARCS_PER_WORD_DOUBT * self.words + _ARCS_PER_SENTENCE_DOUBT * self.sentences
        low, high = interval
        return score * math.exp(-loss), (low * math.exp(-loss * _UNCERTAINTY), high * math.exp(-loss / _UNCERTAINTY))
