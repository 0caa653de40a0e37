"""Words of several atoms, and words inside tokens."""

import math
import pickle
from collections import Counter

import numpy as np
import pytest

import parsuite
from parsuite.corpus.corpus import Corpus
from parsuite.corpus.reading import Reader
from parsuite.corpus.text.multiword import Expansion
from parsuite.corpus.text.rebuilding import text_of
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.logistic import Decisions, LogisticModel
from parsuite.learn.templates import PartKind
from parsuite.segment.affixes import Affixes, word_ends
from parsuite.segment.ngrams import likely_words, ngram_keys, word_list
from tests.segment.support import lazy_segmenter, real_sentences, segmented, sentences_in, shown
from tests.segment.test_learnt import treebank
from tests.support import real_file


def test_tokens_with_spaces_are_learnt_from_a_text_with_a_space_after_every_token(write, tmp_path):
    source = write(treebank("học~sinh đi .", "tôi đi học , sinh .") * 40)
    parsuite.train(source, parser="none", epochs=1).save(tmp_path / "model")
    model = parsuite.load(tmp_path / "model")
    text = "tôi đi học, học\nsinh đi. tôi đi học\n\nsinh đi."
    parsed = model.parse_text(text)
    assert shown(parsed) == "tôi đi học , học~sinh đi . ‖ tôi đi học ‖ sinh đi ."
    assert text[parsed[0][4].start : parsed[0][4].end] == "học\nsinh"
    assert shown(model.segment("học\nsinh", input_format="lines")) == "học ‖ sinh"


def test_a_prefix_is_split_off_a_word_that_never_had_it(write):
    nouns = ["kelev", "sefer", "yeled", "gan", "dag", "shir", "kise", "tik"]
    sentences = [f"ra ve{noun}=ve,{noun}+." for noun in nouns] + [f"ra {noun} bayit vered+." for noun in nouns]
    segmenter = lazy_segmenter(sentences_in(write(treebank(*sentences) * 10))).trained
    assert shown(segmented(segmenter, "ra vebayit. ra vered.")) == "ra ve bayit . ‖ ra vered ."


@pytest.mark.parametrize(
    ("uses", "token", "words"),
    [
        ({"dándolo": "dando lo", "viéndolo": "viendo lo"}, "leyéndolo", "leyendo lo"),
        ({"fazê-lo": "fazer lo", "vendê-lo": "vender lo"}, "comê-lo", "comer lo"),
        ({"llbait": "l al bait", "llkitab": "l al kitab"}, "llmalik", "l al malik"),
        ({"wakalb": "wa kalb", "wadar": "wa dar", "kitabha": "kitab ha", "darha": "dar ha"}, "wabintha", "wa bint ha"),
    ],
)
def test_the_parts_of_a_new_token_are_spelt_as_the_treebank_spells_them(uses, token, words):
    affixes = Affixes.of({(written, Expansion(tuple(parts.split()))): 1 for written, parts in uses.items()})
    assert tuple(words.split()) in [reading.expansion.words for reading in affixes.readings(token)]


def test_a_name_that_was_split_once_is_no_affix():
    affixes = Affixes.of({("annsmith", Expansion(("ann", "smith"), False)): 1})
    assert not affixes.fronts and not affixes.backs


@pytest.mark.parametrize(
    ("token", "words", "ends"), [("wabintha", "wa bint ha", [1, 5]), ("don't", "do n't", [1]), ("du", "de le", [0])]
)
def test_where_words_end_inside_a_token(token, words, ends):
    assert word_ends(token, words.split()) == ends


def test_rivals_share_their_probability_with_a_choice_of_none():
    random = np.random.default_rng(0)
    chosen = random.choice(3, 3_000, p=[0.5, 0.3, 0.2])
    grid = Grid(np.array([0, 6_000]), {"kind": np.tile(np.array([1, 2], np.uint32), 3_000)})
    decisions = Decisions(grid, grid.places[None], np.zeros(6_000, np.float32))
    model = LogisticModel.untrained(PartKind("item", ("item",)), ("item.kind",), 6_000).trained(
        decisions,
        (chosen[:, None] == [0, 1]).ravel(),
        Hyperparameters(epochs=3, rate=0.3),
        name="Test",
        groups=np.arange(6_000) // 2,
    )
    assert np.exp(model.scores(decisions)[:2]) == pytest.approx([0.5 / 0.2, 0.3 / 0.2], rel=0.15)


def test_the_grades_of_raw_text_are_those_that_counting_gives():
    random = np.random.default_rng(0)
    words = [[11, 22], [33], [44], [55, 22, 66], [77]]
    atoms = [atom for at in random.integers(len(words), size=300) for atom in words[at]] + [99]
    forms, joins = np.array(atoms, np.uint32) * np.uint32(0x9E3779B1), np.arange(len(atoms)) < len(atoms) - 1
    grades = likely_words(forms, joins).look_up(ngram_keys(forms, joins))
    uses = Counter(tuple(atoms[at : at + size]) for size in (1, 2, 3) for at in range(len(atoms) - size + 1))
    for size in (2, 3):
        for at in range(40):
            run = tuple(atoms[at : at + size])
            places = [start for start in range(len(atoms) - size) if tuple(atoms[start : start + size]) == run]
            variety = min(len({atoms[start + step] for start in places}) for step in (-1, size))
            ratio = min(uses[run] * len(atoms) / (uses[run[:cut]] * uses[run[cut:]]) for cut in range(1, size))
            assert grades[size - 1, at] == 16 * max(1, int(math.log2(ratio) + 1)) + int(math.log2(variety))


def test_a_run_that_is_always_a_token_outranks_one_that_seldom_is():
    keys = np.array([5] * 6 + [7] * 6 + [9], np.uint32)
    grades = word_list(keys, np.array([True] * 7 + [False] * 6)).look_up(np.array([5, 7, 9], np.uint32))
    assert grades.tolist() == [12, 1, 0]


@pytest.mark.slow
def test_raw_text_shows_the_likely_words_of_chinese():
    lazy = lazy_segmenter(real_sentences("gsdsimp/zh_gsdsimp-ud-dev.conllu.gz"))
    gold = real_sentences("gsdsimp/zh_gsdsimp-ud-test.conllu.gz", 4_000)
    raw = next(Reader(segmenter=lazy).segmented(Reader().pieces([real_file("raw-other/zh.txt.gz")])))
    before, after = (
        parsuite.evaluate(Corpus(gold), segmented(segmenter, text_of(gold))).overall.words_f1
        for segmenter in (lazy.trained, lazy.adapted_to([raw]))
    )
    assert after > before + 1.5


def test_a_segmenter_that_is_in_use_can_be_sent_to_another_worker(model):
    expected = shown(model.segment("We don't know."))
    copy = pickle.loads(pickle.dumps(model._trained.predictor.segmenter))
    assert shown(segmented(copy, "We don't know.")) == expected
