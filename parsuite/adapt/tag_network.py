"""A small neural tagger that corrects the teachers' UPOS. It is too slow to keep, but it errs in other places.

It sees the vectors of five words, the tags that nine words take in the treebank, and the spelling of one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from parsuite.adapt.words.classes import rows_in, spelling_of
from parsuite.base.arrays import Array, Bools, Floats, Hashes, Longs, items_of, offsets_of, owners_of, places_in
from parsuite.base.seeds import sklearn_seed
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.learn.jackknife import fold_numbers
from parsuite.learn.vocabulary import Spelling
from parsuite.model.prediction import Prediction
from parsuite.runtime.progress import task
from parsuite.runtime.threads import one_thread
from parsuite.words.embeddings import Embeddings, unit_vectors
from parsuite.words.spelling import spelling_attributes

_SPELLINGS = {"form": 120, "suffix1": 25, "suffix2": 50, "suffix3": 60, "shape": 20, "makeup": 7, "initial": 4}
_MOST_TAGS, _LEXICON_FOLDS = 64, 10
_HIDDEN, _RATE, _DROPOUT, _VECTOR_LENGTH = 256, 1.5e-3, 0.25, 4
_WORDS_PER_STEP, _STEPS = 8_000, (20, 280)  # the fewest and the most
_EPOCHS = 20
_TRUST, _WIDEST_MARGIN = 3.5, 5  # what the taggers' margin counts, beside the network's log odds


@dataclass(frozen=True, eq=False)
class _Featuriser:
    """Turns sentences into the network's input."""

    vectors: Floats  # the last is for a word without one
    spelling: Spelling  # of the vectors' words
    commonest: Mapping[str, Hashes]  # for each attribute of the spelling
    forms: Hashes  # of the treebank, in order
    counts: Floats  # [fold, form, tag]; the last form is an unknown one
    coarse: int  # how many of the tags are UPOS

    def attributes(self, sentences: Sentences, folds: Longs | None = None) -> dict[str, Array]:
        """With `folds`, each word is looked up in the others, so that training meets unknown words too."""
        spelling = spelling_attributes(sentences["form"].compact())
        at = places_in(self.forms, spelling["form"])
        counts = self._totals[at] - (0 if folds is None else self.counts[folds, at])
        uses = counts[:, : self.coarse].sum(axis=1, keepdims=True)
        ambiguity = np.hstack([2 * np.sqrt(counts / (uses + 1)), np.log1p(uses).clip(max=4) / 3], dtype=np.float16)
        return {**spelling, "row": rows_in(self.spelling, spelling), "ambiguity": ambiguity}

    @cached_property
    def _totals(self) -> Floats:
        return self.counts.sum(axis=0)

    def inputs(self, words: Mapping[str, Array], offsets: Longs) -> Floats:
        owners = owners_of(offsets)

        def around(values: Array, *steps: int) -> list[Array]:
            return [np.roll(values, -step, 0) * (np.roll(owners, -step) == owners)[:, None] for step in steps]

        marks = {name: words[name][:, None] == values for name, values in self.commonest.items()}
        ambiguity = words["ambiguity"].astype(np.float32)
        capitals = np.bincount(owners, words["cased"] != words["form"]) / np.diff(offsets)
        blocks = [
            *around(self.vectors[words["row"]], -2, -1, 0, 1, 2),
            *around(ambiguity, -1, 0, 1),
            *around(ambiguity[:, : self.coarse], -3, -2, 2, 3, 4),
            *around(marks["initial"], -2, -1, 1, 2),
            *marks.values(),
            capitals[owners, None],
        ]
        return np.hstack(blocks, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class TagNetwork:
    featuriser: _Featuriser
    tags: tuple[str, ...]
    network: Any

    @one_thread
    def corrected(self, sentences: Sentences, taggings: Sequence[Prediction]) -> Column:
        """Weigh the UPOS of some taggers against the network's own. One that it never learnt stands."""
        inputs = self.featuriser.inputs(self.featuriser.attributes(sentences), sentences.offsets)
        scores, first = np.log(self.network.predict_proba(inputs).clip(1e-9)), taggings[0].cells["upos"]
        for each in taggings:
            guessed = each.cells["upos"].codes_in(self.tags)
            margins = np.clip(each.margins.get("upos", 1), 0, _WIDEST_MARGIN)
            scores[np.arange(len(scores)), guessed] += _TRUST / len(taggings) * margins * (guessed >= 0)
        return Column(self.tags, scores.argmax(axis=1).astype(np.int32)).where(first.codes_in(self.tags) >= 0, first)


@one_thread
def train_network(treebank: Sentences, weights: Floats, embeddings: Embeddings, seed: int) -> TagNetwork | None:
    """Return None for a treebank without UPOS. Sentences are drawn by their `weights`."""
    from sklearn.neural_network import MLPClassifier

    tags = _commonest(treebank["upos"])
    if len(tags) < 2:
        return None
    folds = fold_numbers(len(treebank), _LEXICON_FOLDS)[treebank.sentence_of_words()]
    labels, featuriser = treebank["upos"].codes_in(tags), _featuriser(treebank, folds, tags, embeddings)
    words, random = featuriser.attributes(treebank, folds), np.random.default_rng(seed)
    chances = weights.astype(np.float64) * np.logical_or.reduceat(labels >= 0, treebank.offsets[:-1])
    size = max(1, min(len(treebank), _WORDS_PER_STEP * len(treebank) // treebank.word_count))
    steps = int(np.clip(_EPOCHS * len(treebank) // size, *_STEPS))
    network = MLPClassifier((_HIDDEN,), learning_rate_init=_RATE, random_state=sklearn_seed(seed))
    means: list[Array] = []
    with task("Neural tagger", steps) as advance:
        for step in range(steps):
            chosen = random.choice(len(treebank), size, p=chances / chances.sum())
            items = items_of(treebank.offsets, chosen)
            inputs = featuriser.inputs(
                {name: each[items] for name, each in words.items()}, offsets_of(treebank.lengths[chosen])
            )
            inputs *= (random.random(inputs.shape, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
            tagged: Bools = labels[items] >= 0
            network.partial_fit(inputs[tagged], labels[items][tagged], classes=np.arange(len(tags)))
            # The mean of the later weights is better than the last.
            now, share = [*network.coefs_, *network.intercepts_], 1 / max(1, step + 1 - steps // 2)
            means = [mean + share * (each - mean) for mean, each in zip(means or now, now, strict=True)]
            advance(1)
    network.coefs_, network.intercepts_ = means[:2], means[2:]
    return TagNetwork(featuriser, tags, network)


def _featuriser(treebank: Sentences, folds: Longs, tags: tuple[str, ...], embeddings: Embeddings) -> _Featuriser:
    spelling = spelling_attributes(treebank["form"].compact())
    forms, kinds = np.unique(spelling["form"], return_inverse=True)
    counts = []
    for name, values in (("upos", tags), ("xpos", _commonest(treebank["xpos"]))):
        codes = treebank[name].codes_in(values)
        table = np.zeros((_LEXICON_FOLDS, len(forms) + 1, len(values)), np.float32)
        np.add.at(table, (folds[codes >= 0], kinds[codes >= 0], codes[codes >= 0]), 1)
        counts.append(table)
    commonest = {}
    for name, most in _SPELLINGS.items():
        hashes, uses = np.unique(spelling[name], return_counts=True)
        commonest[name] = hashes[np.argsort(-uses, kind="stable")[:most]]
    vectors = np.pad(_VECTOR_LENGTH * unit_vectors(embeddings.vectors), ((0, 1), (0, 0)))
    return _Featuriser(vectors, spelling_of(embeddings.words), commonest, forms, np.dstack(counts), len(tags))


def _commonest(tags: Column) -> tuple[str, ...]:
    uses = np.bincount(tags.codes[tags.is_annotated()], minlength=len(tags.values))
    return tuple(tags.values[code] for code in np.argsort(-uses, kind="stable")[:_MOST_TAGS] if uses[code])
