"""Choosing the sentences from which a model would learn most."""

import heapq

import numpy as np

from parsuite.adaptation.evidence import ParsedText
from parsuite.arrays import Longs
from parsuite.model.profile import sentence_hashes

_OVERHEAD_WORDS = 5  # what it costs to start on a sentence
_LONGEST = 50
_CANDIDATES_PER_SENTENCE = 20


def worth_annotating(parsed: ParsedText, metric: str, count: int) -> Longs:
    """Take the most expected errors for the work. A word counts less once it is taken, to vary the choice.

    Numbers and signs do not count: tables and rulers puzzle a parser, but teach it little.
    """
    text, starts = parsed.sentences, parsed.sentences.offsets
    kinds = np.unique(parsed.forms, return_inverse=True)[1]
    doubts = (1 - parsed.confidences[metric]) * text["form"].compute(_is_word, np.bool_)
    costs = (text.lengths + _OVERHEAD_WORDS) * np.maximum(1, text.lengths / _LONGEST)
    ranked = np.argsort(-np.add.reduceat(doubts, starts[:-1]) / costs, kind="stable")
    unrepeated = np.sort(np.unique(sentence_hashes(parsed.forms, starts)[ranked], return_index=True)[1])
    candidates = ranked[unrepeated[: _CANDIDATES_PER_SENTENCE * count]].tolist()
    chosen, fresh = list[int](), np.ones(kinds.max() + 1)

    def worth(sentence: int) -> float:
        words = slice(starts[sentence], starts[sentence + 1])
        firsts = np.unique(kinds[words], return_index=True)[1]
        return float(doubts[words][firsts] @ fresh[kinds[words][firsts]] / costs[sentence])

    queue = [(-worth(each), each) for each in candidates]
    heapq.heapify(queue)
    while queue and len(chosen) < count:
        before, sentence = heapq.heappop(queue)
        if (now := -worth(sentence)) > before:  # worth only falls, so the rest need no second look
            heapq.heappush(queue, (now, sentence))
        elif now < 0:
            chosen.append(sentence)
            words = slice(starts[sentence], starts[sentence + 1])
            fresh[kinds[words]] *= 1 - doubts[words]
    return np.array(chosen, np.int64)


def _is_word(form: str) -> bool:
    return any(map(str.isalpha, form))
