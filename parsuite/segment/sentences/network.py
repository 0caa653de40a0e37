"""Where sentences end, by a copy of a taught parser's network. It knows syntax, which the logistic models do not.

Models depend on which places count as doubtful, and on how much is read around them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Floats, Longs, offsets_of, spanned
from parsuite.corpus.column import Column
from parsuite.corpus.frame import Frame
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.rules import Tokens
from parsuite.neural.network.inference import Inference
from parsuite.neural.network.weights import NetworkWeights

# The network is a tagger with two tags, which say whether a sentence ends after a token.
TAG_COLUMN, TAGS = "upos", ("goes on", "ends")

_DOUBTFUL = 2.0  # in log odds
_REACH = 8  # tokens on each side of a doubtful place
_FRAME = Frame((), (), "running text", 1, line_per_word=False)


@dataclass(frozen=True, eq=False)
class SentenceNetwork:
    """It reads only the kinds of text in which it has helped on held-out sentences."""

    weights: NetworkWeights
    reads_punctuated: bool
    reads_unpunctuated: bool

    def __post_init__(self) -> None:
        if self.weights.inventory.labels != {TAG_COLUMN: TAGS} or self.weights.parses:
            raise ValueError("the network for the ends of sentences has other outputs")

    def odds(self, forms: Column, runs: Longs) -> Floats:
        """Return the log odds that a sentence ends after each token of these runs."""
        tagging, _ = self._inference.analyse(as_sentences(forms, runs), {}, parse=False)
        margins = tagging.margins[TAG_COLUMN]
        return np.where(tagging.tags[TAG_COLUMN].codes_in(TAGS) == 1, margins, -margins)

    def odds_at(self, tokens: Tokens, places: Longs) -> Floats:
        """Read only what is near these places, which are in order. Windows that overlap are read as one."""
        stretches = tokens.offsets.searchsorted(places, "right")
        starts = np.maximum(places + 1 - _REACH, tokens.offsets[stretches - 1])
        ends = np.minimum(places + 1 + _REACH, tokens.offsets[stretches])
        is_apart = starts[1:] >= ends[:-1]
        starts, ends = starts[np.append(True, is_apart)], ends[np.append(is_apart, True)]
        read = spanned(starts, ends)
        return self.odds(tokens.forms.take(read), offsets_of(ends - starts))[read.searchsorted(places)]

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self.weights, projective=False)


def doubtful_places(endings: Floats, tokens: Tokens) -> Longs:
    """A stretch always ends a sentence."""
    is_doubtful = abs(endings) < _DOUBTFUL
    is_doubtful[tokens.offsets[1:] - 1] = False
    return np.flatnonzero(is_doubtful)


def as_sentences(forms: Column, runs: Longs) -> Sentences:
    return Sentences.unannotated({"form": forms}, runs, [_FRAME] * (len(runs) - 1))
