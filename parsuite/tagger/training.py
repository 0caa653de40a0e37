"""Training the tagger, and tagging its own treebank as badly as it will tag new text."""

from collections.abc import Mapping

import numpy as np

from parsuite.base.arrays import Floats, Hashes, owners_of
from parsuite.corpus.column import BLANK, Column
from parsuite.learn.chain_model import ChainModel
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.jackknife import Fold, fold_numbers, jackknife
from parsuite.learn.labels import LabelSet
from parsuite.learn.lexicon import Lexicon, held_out_entries
from parsuite.learn.templates import TemplateSet
from parsuite.learn.vocabulary import has_classes
from parsuite.tagger import templates
from parsuite.tagger.hmm import Hmm
from parsuite.tagger.hmm_training import Em, train_hmm
from parsuite.tagger.tagger import WORD, Layer, Tagger, Tagging, with_casing, word_chains
from parsuite.tagger.tagset import TAG_CLASS, Plan, pieces_for, plan_layers, tag_classes

_LEXICON_FOLDS = 10

Tags = Mapping[str, Column]


def train_tagger(
    grid: Grid,
    tags: Tags,
    weights: Floats,
    params: Hyperparameters,
    start: Tagger | None,
    *,
    name: str,
    jobs: int | None = 1,
    like: Tagger | None = None,
    hmm: Em | None = None,
    fast: bool = False,
    first_layer: TemplateSet = templates.FIRST_LAYER,
) -> Tagger:
    """Train on whichever of the tag columns are annotated, or else with the layers of `start` or `like`.

    With `hmm`, the first layer is a hidden Markov model.
    """
    plan, letters, gold = _layout(tags, start or like)
    groups = Column.blank(grid.word_count)
    lexical = gold[plan[0][-1]] if plan else groups
    folds, known = fold_numbers(len(grid), _LEXICON_FOLDS)[owners_of(grid.offsets)], start.lexicon if start else None
    grid = with_casing(grid).adding(held_out_entries(grid["form"], lexical, folds, known))
    layers: list[Layer] = []
    for number, names in enumerate(plan):
        chains = word_chains(grid, groups, [gold[column] for column in names])
        before = start.layers[number].model if start else None
        labels = _labels(groups, gold, plan, number, before.labels if before else None)
        if hmm and not number:
            layers.append(Layer(names, train_hmm(grid, labels, chains.annotation, weights, hmm)))
        else:
            if isinstance(before, ChainModel):
                untrained = before.widened(labels)
            else:
                template_set = templates.LATER_LAYER if number else first_layer
                chosen = template_set.chosen(fast=fast, classes=has_classes(grid), stacked="hmm" in grid.attributes)
                untrained = ChainModel.untrained(WORD, chosen, labels, grid.word_count)
            layers.append(Layer(names, untrained.trained(chains, weights, params, name=name, jobs=jobs)))
        if number + 1 < len(plan):  # the annotation, with any gaps in it filled
            groups = layers[-1].groups(layers[-1].model.predict(chains).labels)
    return Tagger(Lexicon.of(grid["form"], lexical, np.ones(grid.word_count, np.bool_), known), tuple(layers), letters)


def jackknife_tags(
    grid: Grid,
    tags: Tags,
    weights: Floats,
    params: Hyperparameters,
    start: Tagger | None,
    *,
    like: Tagger,
    hmm: Em | None,
    fast: bool,
    first_layer: TemplateSet,
    jobs: int | None,
) -> Tagging:
    """Tag each fold with a tagger trained on the others, so that the parser learns from realistic errors."""

    def tag_fold(fold: Fold) -> Tagging:
        gold = {name: column.take(fold.words) for name, column in tags.items()}
        rest, name = grid.select(fold.sentences), f"Tagger, fold {fold.number}"
        tagger = train_tagger(
            rest,
            gold,
            weights[fold.sentences],
            fold.params,
            start,
            name=name,
            like=like,
            hmm=hmm,
            fast=fast,
            first_layer=first_layer,
        )
        return tagger.tag(grid.select(fold.held_out), {})

    results, order = jackknife(grid, params, tag_fold, jobs)
    return Tagging.join(results).take(order)


def train_hmm_features(
    grid: Grid, tags: Tags, weights: Floats, params: Hyperparameters, em: Em, jobs: int | None
) -> tuple[Hmm, dict[str, Hashes]]:
    """Return the hidden Markov model of a stacked tagger, and its jackknifed features on the treebank."""
    plan, _, gold = _layout(tags, None)
    labels, columns = _labels(Column.blank(grid.word_count), gold, plan, 0, None), [gold[name] for name in plan[0]]

    def features_of_fold(fold: Fold) -> dict[str, Hashes]:
        annotation = [column.take(fold.words) for column in columns]
        model = train_hmm(grid.select(fold.sentences), labels, annotation, weights[fold.sentences], em)
        return model.features(grid.select(fold.held_out))

    results, order = jackknife(grid, params, features_of_fold, jobs)
    features = {name: np.concatenate([each[name] for each in results])[order] for name in results[0]}
    return train_hmm(grid, labels, columns, weights, em), features


def _layout(tags: Tags, like: Tagger | None) -> tuple[Plan, int, Tags]:
    plan, letters = ([layer.columns for layer in like.layers], like.class_letters) if like else plan_layers(tags)
    return plan, letters, {**tags, TAG_CLASS: tag_classes(tags[plan[1][0]], letters)} if letters else tags


def _labels(groups: Column, gold: Tags, plan: Plan, layer: int, known: LabelSet | None) -> LabelSet:
    names = plan[layer]
    pieces = pieces_for(names, gold["feats"], share=names == ("feats",) and len(plan[0]) == 1)
    fallbacks = dict.fromkeys(groups.values, (BLANK,) * len(names))
    return LabelSet.observed(groups, [gold[name] for name in names], pieces, fallbacks, known)
