import math
from collections import Counter

import numpy as np
import pytest

from parsuite.base.arrays import offsets_of
from parsuite.corpus.column import Column
from parsuite.words.ngrams import NgramModel

TEXT = [line.split() for line in ("the cat sat", "the cat ran off", "a dog sat", "the dog", "cat")]


def columns(sentences):
    return Column.of([word for each in sentences for word in each]), offsets_of([len(each) for each in sentences])


def trigrams(sentence):
    padded = ["<s>", "<s>", *sentence, "</s>"]
    return list(zip(padded, padded[1:], padded[2:], strict=False))


def kneser_ney(gram):
    counts = {3: Counter(each for sentence in TEXT for each in trigrams(sentence))}
    for length in (2, 1):
        counts[length] = Counter(each[1:] for each in counts[length + 1])
    probability = 1 / (len({word for sentence in TEXT for word in sentence}) + 2)
    for length in (1, 2, 3):
        last = gram[-length:]
        if rivals := [count for each, count in counts[length].items() if each[:-1] == last[:-1]]:
            probability = (max(counts[length][last] - 0.75, 0) + 0.75 * len(rivals) * probability) / sum(rivals)
    return probability


def test_probabilities_follow_the_textbook():
    queries = [*TEXT, ["the", "unseen", "cat", "sat"], ["unseen"]]
    expected = [sum(math.log(kneser_ney(gram)) for gram in trigrams(query)) for query in queries]
    assert NgramModel.of(*columns(TEXT)).log_probabilities(*columns(queries)) == pytest.approx(np.array(expected))
