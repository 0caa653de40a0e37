"""The training loop against a literal version of RLRS: masks, weighted steps and averages."""

import itertools

import numpy as np
import pytest

from parsuite.base.seeds import derived_seed
from parsuite.learn import chain
from parsuite.learn.features import hash_features, mask_features
from parsuite.learn.grid import REACH
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.labels import Label, LabelSet
from parsuite.learn.table import MASKED
from parsuite.learn.templates import PartKind, compile_templates
from parsuite.learn.training import fit, fit_with_held_out_model
from tests.support import random_table

SENTENCES, LENGTH, TAGS = 8, 3, 3
WORDS = SENTENCES * LENGTH


def literal_run(table, features, gold, importance, params, seed):
    random = np.random.default_rng(seed)
    features = features.copy()
    mask_features(features[1:], int(random.integers(2**31)), params.subspace)  # the first is the bias
    assert (MASKED in features) == bool(params.subspace)

    def vector(words, tags):
        found = np.zeros(len(table.weights))
        for word, tag in zip(words, tags, strict=True):
            np.add.at(found, features[features[:, word] != MASKED, word] + tag, 1)
        for before, tag in itertools.pairwise(tags):
            found[chain.transition_row(table.bits, table.row_width, int(before)) + tag] += 1
        return found

    weights, history = table.floats().astype(float), []
    for sentence in np.concatenate([random.permutation(SENTENCES) for _ in range(params.epochs)]):
        words = np.arange(LENGTH) + LENGTH * sentence
        paths = list(itertools.product(range(TAGS), repeat=LENGTH))
        guess = paths[np.argmax([weights @ vector(words, tags) for tags in paths])]
        weights = weights + importance[sentence] * params.rate * (vector(words, gold[words]) - vector(words, guess))
        history.append(weights)
    return np.mean(history, axis=0)


@pytest.mark.parametrize(("runs", "subspace"), [(1, 0.0), (3, 0.0), (3, 0.3)])
def test_a_model_is_the_mean_of_averaged_perceptrons_in_their_subspaces(runs, subspace):
    random = np.random.default_rng(0)
    labels = LabelSet(Label("", (str(tag),), {"tag": str(tag)}) for tag in range(TAGS))
    table = random_table(random, 12, labels.row_width, unit=1e-4)  # random, so that no two paths tie
    table.weights[: table.row_width] = 0
    templates = compile_templates(["bias", "word.form", "word-1.form"], PartKind("word", ("word",)), ["form"], table)
    forms = random.integers(1, 7, (1, WORDS + 2 * REACH), dtype=np.uint32)
    parts, offsets = np.arange(WORDS, dtype=np.int32)[None] + np.int32(REACH), np.arange(0, WORDS + 1, LENGTH)
    gold = (forms[0, parts[0]] % TAGS).astype(np.int32)
    items = chain.Items(
        forms, parts, offsets, np.zeros(WORDS, np.int32), np.arange(WORDS) % LENGTH > 0, gold[:, None].copy()
    )
    importance = random.uniform(0.5, 2, SENTENCES).astype(np.float32)
    params = Hyperparameters(epochs=2, rate=0.01, update="perceptron", subspace=subspace, runs=runs)
    trained = fit(table, chain.take_steps, (templates, labels.arrays, items), offsets, importance, params, name="Test")
    features = hash_features(templates, forms, parts)
    literal = [literal_run(table, features, gold, importance, params, derived_seed(0, run)) for run in range(runs)]
    assert trained.floats() == pytest.approx(np.mean(literal, axis=0), abs=trained.unit)


def test_a_single_run_learns_the_held_out_sentences_too():
    held_out, params = np.array([True, False]), Hyperparameters(epochs=1, rate=1, runs=1)
    whole, apart = fit_with_held_out_model(lambda weights, *_: weights.tolist(), np.ones(2), held_out, params, 1)
    assert (whole, apart) == ([1, 1], [0, 1])
