"""What typography settles in any language, whatever a treebank has taught. Models depend on every rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Floats, Longs
from parsuite.corpus.text.atoms import Atoms
from parsuite.corpus.text.word_keys import WordSet

GAP = r"(?:[^\S\n]{0,8}\n[^\S\n]{0,8}|[^\S\n]{1,8})"  # white space within a paragraph
CERTAIN = 10.0  # in log odds
_LIKELY = 6.0


@dataclass(frozen=True)
class Typography:
    """What the rules need to know of a treebank.

    `rare_stops` seldom end its sentences, as it has others for that. The `nouns` and the `other_words` are usually
    in lower case. `speech_verbs` report what someone said. `clitics` are the tokens that start with a hyphen, as French
    `-t-elle` does, and `compounds` those that end like one and stay whole.
    """

    rare_stops: str = ""
    nouns: WordSet = field(default_factory=WordSet)
    other_words: WordSet = field(default_factory=WordSet)
    speech_verbs: WordSet = field(default_factory=WordSet)
    clitics: WordSet = field(default_factory=WordSet)
    compounds: WordSet = field(default_factory=WordSet)

    def is_common(self, word: str) -> bool:
        return word.lower() in self.nouns or word.lower() in self.other_words


class Token(NamedTuple):
    """These characters are one token."""

    start: int
    end: int


class Unbroken(NamedTuple):
    """No sentence ends between these characters. One `ends` with them, or does not.

    With None that is left to the segmenter, whose best end among them moves there.
    """

    start: int
    end: int
    ends: bool | None


class LikelyEnd(NamedTuple):
    """A sentence may well end before this character, unless the segmenter is sure that none does."""

    place: int


Cue = Token | Unbroken | LikelyEnd


def cued_token_ends(atoms: Atoms, ends: Bools, cues: Iterable[Cue]) -> Bools:
    ends = ends.copy()
    spans = np.array([cue for cue in cues if isinstance(cue, Token)], np.int64).reshape(-1, 2)
    for before, last in (atoms.ends.searchsorted(spans, side="right") - 1).tolist():
        ends[before] = ends[last] = True
        ends[before + 1 : max(0, last)] = False
    return ends


def cued_endings(token_ends: Longs, endings: Floats, cues: Sequence[Cue]) -> Floats:
    """Return the log odds that a sentence ends after each token, given the character at which each token ends."""
    endings = endings.copy()
    endings[np.isin(token_ends, [cue.place for cue in cues if isinstance(cue, LikelyEnd)])] += _LIKELY
    unbroken = [cue for cue in cues if isinstance(cue, Unbroken)]
    firsts = token_ends.searchsorted([cue.start for cue in unbroken], side="right").tolist()
    lasts = token_ends.searchsorted([cue.end for cue in unbroken]).tolist()
    for cue, first, last in zip(unbroken, firsts, lasts, strict=True):
        best = endings[first : last + 1].max(initial=-CERTAIN)
        endings[first:last] = -CERTAIN
        if last < len(endings) and token_ends[last] == cue.end:
            endings[last] = best if cue.ends is None else CERTAIN if cue.ends else -CERTAIN
    return endings
