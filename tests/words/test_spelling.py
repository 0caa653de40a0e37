import itertools
import re

import pytest

from parsuite.corpus.column import Column
from parsuite.words.spelling import spelling_attributes

WORDS = [
    "a",
    "A",
    "an",
    "Anna",
    "ANNA",
    "annals",
    "canals",
    "McDonald's",
    "O'Neil",
    "O’Neil",
    "1999",
    "2024",
    "3.5",
    "é",
    "é",
    "banana",
    "bananas",
    "<<",
    "-=",
    "B2B",
]


def plain(word):
    return re.sub(r"\d", "0", word.replace("’", "'").replace("e\u0301", "é"))


def shape(word):
    return re.sub(r"(.)\1\1+", r"\1\1", "".join("X" if c.isupper() else "x" if c.islower() else c for c in word))


OBVIOUS = {
    "form": str.lower,
    "cased": str,
    "length": len,
    "prefix3": lambda word: word.lower()[:3],
    "suffix1": lambda word: word.lower()[-1:],
    "suffix4": lambda word: word.lower()[-4:],
    "shape": shape,
    "initial": lambda word: shape(word)[0],
    "makeup": lambda word: {"letter" if c.isalpha() else "digit" if c.isdigit() else "other" for c in word},
}


@pytest.mark.parametrize("name", OBVIOUS)
def test_hashes_agree_exactly_where_the_strings_do(name):
    pairs = zip(spelling_attributes(Column.of(WORDS))[name], map(OBVIOUS[name], map(plain, WORDS)), strict=True)
    for one, other in itertools.combinations(pairs, 2):
        assert (one[0] == other[0]) == (one[1] == other[1]), (one, other)
