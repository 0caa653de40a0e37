"""Training three parsers, and the token classifiers on top of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from parsuite.adapt.pseudo_labels.semi_supervised import with_own_seeds
from parsuite.adapt.pseudo_labels.token_teaching import train_classifier, train_s3vm
from parsuite.base.arrays import Bools, Floats, Ints, Longs
from parsuite.corpus.column import Column
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.learn.forest import Examples, Forest
from parsuite.learn.jackknife import fold_numbers
from parsuite.model.kinds.stack import Alphabet, Stack, TokenFeatures, offset_classes
from parsuite.model.prediction import Request
from parsuite.model.predictor import predicted
from parsuite.model.settings import ModelSettings
from parsuite.model.trained import TrainedModel, joined_models
from parsuite.model.training.trainer import Trainer
from parsuite.runtime.threads import one_thread

_LABELLED_WORDS = 4_000
_FEWEST_FOLDS = 4
_SPARED_FOLDS = 20  # with this many, the parsers can do without one
_HEAD_ROUNDS, _RELATION_ROUNDS = 1, 3


def train_stack(trainer: Trainer, settings: ModelSettings, pool: Sentences | None, method: str) -> TrainedModel:
    """The classifiers learn from about 4,000 words, each parsed by parsers that did not see it."""
    treebank = trainer.treebank
    attached = np.logical_or.reduceat(treebank.is_annotated("head"), treebank.offsets[:-1])
    if np.count_nonzero(attached) < 2 * _FEWEST_FOLDS:
        raise InputError(f"Stacking needs {2 * _FEWEST_FOLDS} sentences with trees, and {treebank.name} has fewer.")
    alphabet, folds = _alphabet(treebank), max(_FEWEST_FOLDS, int(treebank.lengths[attached].sum()) // _LABELLED_WORDS)
    numbers = np.full(len(treebank), -1)
    numbers[attached] = fold_numbers(int(attached.sum()), folds)

    def parsers(kept: Bools) -> list[TrainedModel]:
        members = with_own_seeds(settings, settings.of_kind.stack_members(), 9)
        return [trainer.train(each, kept.astype(np.float64)) for each in members]

    held_out: list[Sentences] = []
    seen: list[TokenFeatures] = []
    for number in range(folds):
        models = parsers(numbers != number)
        held_out.append(treebank.select(np.flatnonzero(numbers == number)))
        seen += _tokens(models, alphabet, held_out[-1], trainer.jobs)
        if sum(each.word_count for each in held_out) >= 0.8 * _LABELLED_WORDS:
            break
    models = models if folds >= _SPARED_FOLDS else parsers(np.ones(len(treebank), np.bool_))
    labelled = Sentences.join(held_out), _joined(seen)
    unlabelled = labelled if pool is None else (pool, _joined(_tokens(models, alphabet, pool, trainer.jobs)))
    attacher, labeller, record = _classifiers(alphabet, labelled, unlabelled, method, settings.seed)
    members = tuple(each.predictor for each in models)
    stack = replace(joined_models(models), predictor=Stack(members, alphabet, attacher, labeller))
    data = {"stacked_words": labelled[0].word_count, "unlabelled_words": pool.word_count if pool else 0, **record}
    return stack.noting(settings={"kind": "stack", "parser": "stack", "method": method}, data=data)


@one_thread
def _classifiers(
    alphabet: Alphabet,
    labelled: tuple[Sentences, TokenFeatures],
    unlabelled: tuple[Sentences, TokenFeatures],
    method: str,
    seed: int,
) -> tuple[Forest | Floats, Forest | None, dict[str, Any]]:
    (gold, tokens), (_, pool) = labelled, unlabelled
    rounds: list[dict[str, Any]] = []
    stops: list[str] = []

    def classifier(problem: str, features: Ints, labels: Ints, known: Bools, rows: Ints, most_rounds: int) -> Forest:
        examples = Examples(features[known], labels[known].astype(np.int64), np.ones(np.count_nonzero(known), np.int64))
        forest, record, stopped = train_classifier(method, examples, rows, most_rounds, seed)
        rounds.extend({"problem": problem, **each} for each in record)
        stops.append(f"for {problem}, {stopped}")
        return forest

    attacher: Forest | Floats
    known, labeller = gold.is_annotated("head"), None
    if method == "s3vm":
        arcs, asked = alphabet.arc_columns(*labelled), _distinct_arcs(tokens) & known[:, None]
        others = alphabet.arc_columns(*unlabelled)[_distinct_arcs(pool)]
        right = tokens.heads == gold.heads[:, None]
        attacher = train_s3vm(arcs[asked], right[asked], others, alphabet.arc_width, seed)
    else:
        offsets = offset_classes(gold.heads, gold.word_ids())
        attacher = classifier("heads", tokens.for_heads, offsets, known, pool.for_heads, _HEAD_ROUNDS)
    if (named := known & gold.is_annotated("deprel")).any():
        relations = gold["deprel"].codes_in(alphabet.relations)
        labeller = classifier("relations", tokens.for_relations, relations, named, pool.for_relations, _RELATION_ROUNDS)
    return attacher, labeller, {"rounds": rounds, "stopped": "; ".join(stops)}


def _alphabet(treebank: Sentences) -> Alphabet:
    tags, relations = treebank["upos"].distinct() or treebank["xpos"].distinct(), treebank["deprel"]
    roots = treebank.heads == 0
    as_root, elsewhere = (
        np.bincount(relations.codes[each], minlength=len(relations.values)) for each in (roots, ~roots)
    )
    of_roots = Column(relations.values, np.flatnonzero(as_root > elsewhere).astype(np.int32))
    return Alphabet(tuple(tags), tuple(relations.distinct()), tuple(of_roots.distinct()))


def _tokens(models: Sequence[TrainedModel], alphabet: Alphabet, sentences: Sentences, jobs: int) -> list[TokenFeatures]:
    runs = [list(predicted(each.predictor, sentences.batches(BATCH_WORDS), Request(), jobs)) for each in models]
    return [alphabet.tokens(parts[0][0], [found for _, found in parts]) for parts in zip(*runs, strict=True)]


def _joined(parts: Sequence[TokenFeatures]) -> TokenFeatures:
    return TokenFeatures(*map(np.concatenate, zip(*parts, strict=True)))


def _distinct_arcs(tokens: TokenFeatures) -> Bools:
    """Mark each of a word's proposed heads once."""
    firsts: Longs = (tokens.heads[:, :, None] == tokens.heads[:, None]).argmax(axis=2)
    return firsts == np.arange(tokens.heads.shape[1])
