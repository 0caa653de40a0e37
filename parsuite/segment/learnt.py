"""The segmenter that a treebank teaches: logistic models of tokens, of sentences, and of words inside tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Floats, Longs
from parsuite.corpus.column import Column
from parsuite.corpus.text.atoms import Atoms
from parsuite.corpus.text.rules import Cut, Grouping, Tokens
from parsuite.learn.grid import Grid
from parsuite.segment.affixes import word_ends
from parsuite.segment.evidence import token_grid
from parsuite.segment.inner_words import Candidates, InnerWords
from parsuite.segment.running_text import RunningText
from parsuite.segment.sentences.network import SentenceNetwork, doubtful_places
from parsuite.segment.sentences.punctuated import SentenceEnds
from parsuite.segment.sentences.unpunctuated import Unpunctuated, unpunctuated_runs
from parsuite.segment.tokeniser import Tokeniser

_OWN_SHARE = 0.35  # what the logistic models' log odds count beside an encoder's
_SUREST = 6.0
_NETWORK_SHARE, _UNPUNCTUATED_NETWORK_SHARE = 0.6, 0.8  # in its mean with the logistic models


class Advice(NamedTuple):
    """An encoder's log odds that each of these ends after each character."""

    token: Floats
    sentence: Floats
    inner_word: Floats


@dataclass(frozen=True, eq=False)
class LearntSegmenter:
    """A model of format 1 or 2 lacks the part for `unpunctuated` text. A student may have a `network` as well.

    A transformer adds its encoder as the `adviser`, which is stored with the model's other weights.
    """

    tokeniser: Tokeniser
    sentence_ends: SentenceEnds
    inner_words: InnerWords
    unpunctuated: Unpunctuated | None
    network: SentenceNetwork | None = None
    adviser: Callable[[Atoms], Advice] | None = None

    kind: ClassVar[str] = "learnt"

    def cut(self, atoms: Atoms) -> Cut:
        advice = self.adviser(atoms) if self.adviser else None
        odds = self.tokeniser.odds(atoms)
        if advice:
            odds = np.where(np.isinf(odds), odds, _together(odds, advice.token[atoms.ends - 1]))
        return Cut(atoms, odds > 0, partial(self._group, atoms, advice, odds))

    def knows(self, words: Sequence[str]) -> Bools:
        return self.tokeniser.lexicons.describe(Column.of(words))["usual"] != 0

    def errors(self, text: RunningText) -> int:
        """Count the wrong decisions on where sentences end, given the right tokens."""
        grid = token_grid(self.sentence_ends.lexicons.describe(text.tokens.forms), text.tokens)
        ends = self._endings(text.tokens, grid, None) > 0
        return int(np.count_nonzero((ends != text.ends_sentence) & ~text.ends_paragraph))

    def _group(self, atoms: Atoms, advice: Advice | None, token_odds: Floats, tokens: Tokens) -> Grouping:
        lexicons = self.sentence_ends.lexicons
        grid = token_grid(lexicons.describe(tokens.forms), tokens)
        lasts = atoms.ends[tokens.last_atoms] - 1
        endings = self._endings(tokens, grid, advice.sentence[lasts] if advice else None)

        if self.inner_words.lexicons is not lexicons:
            grid = grid.adding(self.inner_words.lexicons.describe(tokens.forms))
        candidates = self.inner_words.candidates(tokens.forms)
        odds = self.inner_words.odds(grid, candidates)
        if advice:
            odds = _together(odds, _advised_splits(advice, candidates, tokens, lasts))
        word_doubts = np.add.reduceat(_doubts(token_odds), np.append(0, tokens.last_atoms[:-1] + 1))
        word_doubts += np.bincount(candidates.tokens, _doubts(odds), len(lasts)).clip(max=0.5)
        return Grouping(endings, *candidates.chosen(odds, len(lasts)), word_doubts, _doubts(endings))

    def _endings(self, tokens: Tokens, grid: Grid, advised: Floats | None) -> Floats:
        network = self.network
        endings = self.sentence_ends.odds(grid)
        if advised is not None:
            endings = _together(endings, advised)
        elif network and network.reads_punctuated and len(places := doubtful_places(endings, tokens)):
            endings[places] = _weighted_mean(endings[places], network.odds_at(tokens, places), _NETWORK_SHARE)
        if not self.unpunctuated:
            return endings
        places, runs = unpunctuated_runs(tokens, grid["ruled"] > 0)
        if len(places):
            forms = tokens.forms.take(places).compact()
            odds = self.unpunctuated.odds(forms, runs)
            if advised is not None:
                odds = _together(odds, advised[places])
            elif network and network.reads_unpunctuated:
                odds = _weighted_mean(odds, network.odds(forms, runs), _UNPUNCTUATED_NETWORK_SHARE)
            inner = np.delete(np.arange(len(places)), runs[1:] - 1)
            endings[places[inner]] = self.unpunctuated.settled(odds, runs)[inner]
        return endings


def _weighted_mean(own: Floats, advised: Floats, share: float) -> Floats:
    return np.float32(share) * advised + np.float32(1 - share) * own


def _together(own: Floats, advised: Floats) -> Floats:
    return advised + np.float32(_OWN_SHARE) * own.clip(-_SUREST, _SUREST)


def _advised_splits(advice: Advice, candidates: Candidates, tokens: Tokens, lasts: Longs) -> Floats:
    """A split's log odds against none are the sum of those of its cuts."""
    odds = np.empty(len(candidates.tokens), np.float32)
    for at, (number, token) in enumerate(zip(candidates.numbers.tolist(), candidates.tokens.tolist(), strict=True)):
        form = tokens.forms[token]
        first = lasts[token] + 1 - len(form)
        odds[at] = sum(
            advice.inner_word[first + end] for end in word_ends(form, candidates.splits[number].expansion.words)
        )
    return odds


def _doubts(odds: Floats) -> Floats:
    """Return the chance that each decision is wrong."""
    against = np.exp(-abs(odds))
    return against / (1 + against)
