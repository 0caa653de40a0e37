import io

import pytest

import parsuite
from tests.support import conllu


def phrases_of(rows):
    (sentence,) = parsuite.read(io.StringIO(rows))
    return [(phrase.text, phrase.head.form) for phrase in sentence.noun_phrases]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "The/DET/3/det old/ADJ/3/amod ferry/NOUN/4/nsubj took/VERB/0/root us/PRON/4/obj to/ADP/8/case "
            "New/PROPN/8/compound York/PROPN/4/obl ./PUNCT/4/punct",
            [("The old ferry", "ferry"), ("us", "us"), ("New York", "York")],
        ),
        (
            "the/DET/2/det baker/NOUN/7/nmod:poss 's/PART/2/case very/ADV/5/advmod big/ADJ/7/amod ,/PUNCT/7/punct "
            "cake/NOUN/0/root of/ADP/9/case rye/NOUN/7/nmod !/PUNCT/7/punct",
            [("the baker 's very big , cake", "cake"), ("rye", "rye")],
        ),
        (
            "une/DET/2/det tour/NOUN/0/root très/ADV/4/advmod fière/ADJ/2/amod de/ADP/6/case lui/PRON/4/obl",
            [("une tour très fière", "tour"), ("lui", "lui")],
        ),
        ("cats/NOUN/0/root and/CCONJ/3/cc dogs/NOUN/1/conj", [("cats", "cats"), ("dogs", "dogs")]),
        ("there/PRON/2/expl is/VERB/0/root duty/NOUN/4/compound free/ADJ/2/xcomp", []),
        ("a/DET/3/det sold/VERB/3/acl car/NOUN/0/root", [("car", "car")]),
    ],
)
def test_a_phrase_is_a_nominal_with_the_modifiers_next_to_it(words, expected):
    assert phrases_of(conllu(words)) == expected


def test_an_article_inside_a_contraction_stays_outside():
    rows = "1-2\tzum" + "\t_" * 8 + "\n" + conllu("zu/ADP/4/case dem/DET/4/det alten/ADJ/4/amod Zug/NOUN/0/root")
    assert phrases_of(rows) == [("alten Zug", "Zug")]


def test_phrases_cut_the_text_and_agree_with_the_table_of_words(model, gold):
    text = " ".join(sentence.text for sentence in gold)
    parsed = model.parse_text(text)
    numbers = []
    for sentence in parsed:
        by_word = {word.id: at for at, phrase in enumerate(sentence.noun_phrases, 1) for word in phrase.words}
        numbers += [by_word.get(word.id, 0) for word in sentence]
        assert all(text[phrase.start : phrase.end] == phrase.text for phrase in sentence.noun_phrases)
    assert max(numbers) > 2
    pytest.importorskip("pandas")
    assert parsed.to_pandas()["phrase"].fillna(0).tolist() == numbers


def test_text_without_trees_has_none(model):
    assert model.tag([["The", "soup"]])[0].noun_phrases == []
