"""Choosing the sentences from which a model would learn most."""

import heapq
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from parsuite.base.arrays import Doubles, Hashes, Longs
from parsuite.corpus.sentences import Sentences
from parsuite.forecast.evidence import ParsedText
from parsuite.model.profile import spelling_hashes, words_as_seen

_OVERHEAD_WORDS = 5  # what it costs to start on a sentence
_LONGEST = 50
_MOST_SHARED = 0.6  # Jaccard's index of two sentences' words and pairs of words


def worth_annotating(parsed: ParsedText, doubts: Doubles, count: int, annotated: Sentences) -> Longs:
    """Take the most `doubts` for the work. A word counts less once it is taken, to vary the choice.

    Numbers and signs do not count: tables and rulers puzzle a parser, but teach it little. No sentence is nearly the
    same as another that is taken or `annotated`.
    """
    text, starts = parsed.sentences, parsed.sentences.offsets
    numbers, spellings = np.unique(parsed.forms, return_inverse=True)[1], words_as_seen(text)
    doubts = doubts * text["form"].compute(_is_word, np.bool_)
    costs = (text.lengths + _OVERHEAD_WORDS) * np.maximum(1, text.lengths / _LONGEST)
    chosen, fresh, taken = list[int](), np.ones(numbers.max() + 1), _NearDuplicates(annotated if count else None)

    def worth(sentence: int) -> float:
        words = slice(starts[sentence], starts[sentence + 1])
        firsts = np.unique(numbers[words], return_index=True)[1]
        return float(doubts[words][firsts] @ fresh[numbers[words][firsts]] / costs[sentence])

    # Worth only falls, so the queue holds upper bounds, and only its first needs a second look.
    bounds = np.add.reduceat(doubts, starts[:-1]) / costs
    queue = [(-bounds[each], each) for each in _unseen(text, annotated).tolist()]
    heapq.heapify(queue)
    while queue and len(chosen) < count:
        before, sentence = heapq.heappop(queue)
        words = slice(starts[sentence], starts[sentence + 1])
        if (now := -worth(sentence)) > before:
            heapq.heappush(queue, (now, sentence))
        elif now < 0 and not taken.has(spellings[words]):
            chosen.append(sentence)
            taken.add(spellings[words])
            fresh[numbers[words]] *= 1 - doubts[words]
    return np.array(chosen, np.int64)


class _NearDuplicates:
    """Some sentences, indexed by their words and pairs of words. Case and digits make no difference."""

    def __init__(self, sentences: Sentences | None) -> None:
        self._sizes: list[int] = []
        self._having: defaultdict[object, list[int]] = defaultdict(list)
        if sentences:
            for forms in np.split(words_as_seen(sentences), sentences.offsets[1:-1]):
                self.add(forms)

    def add(self, forms: Hashes) -> None:
        for each in (grams := _grams(forms)):
            self._having[each].append(len(self._sizes))
        self._sizes.append(len(grams))

    def has(self, forms: Hashes) -> bool:
        grams = _grams(forms)
        shared = Counter(other for each in grams for other in self._having.get(each, ()))
        return any(both >= _MOST_SHARED * (len(grams) + self._sizes[at] - both) for at, both in shared.items())


def _grams(forms: Hashes) -> set[object]:
    return {*forms.tolist(), *pairwise(forms.tolist())}


def _unseen(text: Sentences, annotated: Sentences) -> Longs:
    """Return the first of each sentence that is not among the annotated ones."""
    hashes, firsts = np.unique(spelling_hashes(text), return_index=True)
    if not annotated:
        return firsts
    return firsts[~np.isin(hashes, spelling_hashes(annotated))]


def _is_word(form: str) -> bool:
    return any(map(str.isalpha, form))
