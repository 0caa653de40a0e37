from itertools import pairwise, product

import numpy as np
import pytest

import parsuite
from parsuite.tagger.markov import best_paths, forward_backward
from tests.support import conllu

QUICK = {"parser": "none", "features": False, "lemmas": False}


def test_the_kernels_agree_with_enumerating_all_sequences():
    random, offsets = np.random.default_rng(0), np.array([0, 1, 5, 8])
    emissions, transitions = random.random((8, 3)), random.random((4, 4))
    emissions[[1, 2, 6], [0, 2, 1]] = 0
    posteriors, counts, best = np.zeros((8, 3)), np.zeros((4, 4)), []
    for start, end in pairwise(offsets):
        words = np.arange(start, end)
        chances = {
            tags: emissions[words, tags].prod() * np.prod([transitions[pair] for pair in pairwise((3, *tags, 3))])
            for tags in product(range(3), repeat=end - start)
        }
        best += max(chances, key=chances.get)
        for tags, chance in chances.items():
            posteriors[words, tags] += chance / sum(chances.values())
            np.add.at(counts, ((3, *tags), (*tags, 3)), chance / sum(chances.values()))
    for found, expected in zip(forward_backward(emissions, transitions, offsets), (posteriors, counts), strict=True):
        np.testing.assert_allclose(found, expected)
    assert best_paths(emissions, transitions, offsets).tolist() == best


@pytest.mark.parametrize("tagger", ["hmm", "stacked"])
def test_it_tags_well_and_the_same_once_saved(tagger, gold, tmp_path):
    model = parsuite.train("sample:train", tagger=tagger, em="soft", target="sample:raw", parser="none")
    model.save(tmp_path / "model")
    tagged = model.tag(gold, confidence=True)
    assert parsuite.evaluate(gold, tagged).overall.upos > 78
    assert parsuite.load(tmp_path / "model").tag(gold, confidence=True).to_conllu() == tagged.to_conllu()


@pytest.mark.parametrize("em", ["soft", "hard"])
def test_em_learns_a_new_word_from_its_contexts_as_far_as_its_weight_allows(em, write):
    treebank = write(conllu(*["the/D cat/N", "the/D dog/N", "we/P run/V", "we/P go/V", "run/V", "go/V", "cat/N"] * 5))

    def tag_alone(**options):
        return parsuite.train(treebank, tagger="hmm", **QUICK, **options).tag([["wug"]])[0][0].upos

    target = [["the", "wug"]] * 20
    assert tag_alone() == "V"
    assert tag_alone(em=em, target=target, em_weight=0.5) == "N"
    assert tag_alone(em=em, target=target, em_weight=1e-5) == "V"


def test_a_stacked_tagger_sees_the_advice_and_can_go_on_training():
    model = parsuite.train("sample:dev", tagger="stacked", **QUICK)
    assert "word.hmm" in model._trained.predictor.tagger.layers[0].model.templates
    assert parsuite.train("sample:test", from_model=model).info.settings["tagger"] == "stacked"


@pytest.mark.parametrize(
    ("options", "remedy"),
    [({"em": "soft", "target": "sample:raw"}, "--tagger hmm"), ({"em": "hard", "tagger": "hmm"}, "--target or --text")],
)
def test_em_says_what_it_needs(options, remedy):
    with pytest.raises(parsuite.UsageError, match=remedy):
        parsuite.train("sample:dev", **options)
