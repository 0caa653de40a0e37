import itertools
import random

import pytest

import parsuite
from parsuite.corpus.column import Column
from parsuite.tagger.lemmas import train_lemmatiser


def rows(*sentences):
    """Each word is (form, upos, feats, head, deprel)."""
    return "".join(
        "".join(
            f"{at}\t{form}\t_\t{upos}\t_\t{feats}\t{head}\t{label}\t_\t_\n"
            for at, (form, upos, feats, head, label) in enumerate(words, 1)
        )
        + "\n"
        for words in sentences
    )


@pytest.mark.parametrize(
    ("word", "lemma"),
    [
        ("saw/VERB/VBD", "see"), ("saw/VERB/VB", "saw"), ("Saw/VERB/VBD", "see"), ("jumped/VERB/VBD", "jump"),
        ("Spies/NOUN/NNS", "spy"), ("gesagt/VERB/PP", "sagen"), ("McDuff/PROPN/NNP", "McDuff"),
        ("d/VERB/VBD", "d"), ("new/ADJ/JJ", "new"), ("hoped/VERB/VBD", "hope"),
    ],
)  # fmt: skip
def test_lemmas(word, lemma):
    seen = """saw/VERB/VBD/see saw/VERB/VB/saw walked/VERB/VBD/walk talked/VERB/VBD/talk asked/VERB/VBD/ask
        used/VERB/VBD/use moved/VERB/VBD/move hope/VERB/VB/hope Flies/NOUN/NNS/fly cities/NOUN/NNS/city Go/VERB/VB/go
        gemacht/VERB/PP/machen gekauft/VERB/PP/kaufen Paris/PROPN/NNP/Paris"""
    assert train_lemmatiser(*columns(seen)).lemmatise(*columns(word + "/_")[:2])[0] == lemma


def test_features_and_lemmas_are_learnt_unless_turned_off(model):
    scores = parsuite.evaluate("sample:dev", model=model).overall
    assert min(scores.ufeats, scores.lemmas) > 84
    assert parsuite.train("sample:dev", features=False, lemmas=False, parser="none").info.predicts == ["upos", "xpos"]


def test_a_thousand_bundles_are_learnt_by_their_features(write):
    words = [
        ("x" + "".join(letters), "N", "|".join(map("=".join, zip("ABC", letters, strict=True))), "_", "_")
        for letters in itertools.product("abcdefghij", repeat=3)
    ]
    words = random.Random(0).sample(words * 2, 2_000)
    path = write(rows(*(words[at : at + 8] for at in range(0, len(words), 8))))
    found = parsuite.train(path, parser="none", epochs=4).tag(parsuite.read(path)).column("feats")
    assert sum(feats == word[2] for feats, word in zip(found, words, strict=True)) > 1_900


def test_a_file_without_features_does_not_teach_their_absence(write):
    full, bare = (rows([("cats", "N", feats, "_", "_"), ("!", "P", "_", "_", "_")]) for feats in ("Number=Plur", "_"))
    model = parsuite.train([write(full * 3, "full"), write(bare * 30, "bare")], parser="none")
    assert model.tag([["cats", "!"]]).column("feats") == ["Number=Plur", "_"]


def test_the_parser_finds_the_features_that_matter(write):
    chance = random.Random(0)

    def sentence():
        cases = chance.sample([("Nom", "nsubj"), ("Acc", "obj")], 2)
        nouns = [("".join(chance.choices("abcdefgh", k=4)), case, chance.choice("xy"), label) for case, label in cases]
        return [
            ("v", "VERB", "_", 0, "root"),
            *(
                (stem + case[0] + kind, "NOUN", f"Case={case}|Kind={kind}", 1, label)
                for stem, case, kind, label in nouns
            ),
        ]

    model = parsuite.train(write(rows(*(sentence() for _ in range(300)))), epochs=2)
    assert model._trained.predictor.parser.view.informative == ("Case",)


def columns(words):
    forms, upos, xpos, lemmas = map(Column.of, zip(*(each.split("/") for each in words.split()), strict=True))
    return forms, {"upos": upos, "xpos": xpos}, lemmas


def test_a_capital_that_lowers_to_two_characters():
    lemmatiser = train_lemmatiser(*columns("Van'de/P/L/Van Rize'de/P/L/Rize"))
    assert lemmatiser.lemmatise(*columns("İzmir'de/P/L/_")[:2])[0] == "İzmir"


def test_a_new_lemma_overrules_only_under_its_own_tag():
    lemmatiser = train_lemmatiser(*columns("saw/V/VBD/see")).extended(*columns("saw/V/VB/saw"))
    assert lemmatiser.lemmatise(*columns("saw/V/VBD/_ saw/V/VB/_")[:2]).tolist() == ["see", "saw"]
