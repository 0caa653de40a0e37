import itertools
import random

import pytest

import parsuite
from tests.support import conllu


@pytest.mark.parametrize("with_upos", [True, False])
def test_thousands_of_tags_are_learnt(write, with_upos):
    words = ["".join(letters) for letters in itertools.product("abcdefghijklm", repeat=3)]
    shuffled = random.Random(0).sample(words * 3, len(words) * 3)
    text = ""
    for start in range(0, len(shuffled), 9):
        for number, word in enumerate(shuffled[start : start + 9], 1):
            text += f"{number}\t{word}\t_\t{word[0].upper() if with_upos else '_'}\t{word.upper()}\t_\t_\t_\t_\t_\n"
        text += "\n"
    path = write(text)
    model = parsuite.train(path, parser="none", epochs=4)
    assert parsuite.evaluate(path, model=model).overall.xpos > 95


def test_context_decides_between_a_words_tags(write):
    model = parsuite.train(write(conllu("the/DET can/NOUN", "we/PRON can/AUX") * 5), parser="none")
    assert model.tag([["we", "can"], ["the", "can"]]).column("upos") == ["PRON", "AUX", "DET", "NOUN"]


def test_too_many_tags_are_refused_by_column(write):
    with pytest.raises(parsuite.InputError, match="UPOS has 10,001 distinct values"):
        parsuite.train(write(conllu(*(f"a/T{number}" for number in range(10_001)))))
