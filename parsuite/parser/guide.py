"""The transition-based parser's trees as features of the graph-based parser and the labeller (stacking)."""

from dataclasses import replace

import numpy as np

from parsuite.base.arrays import Floats, Hashes, Ints
from parsuite.corpus.column import Column
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.jackknife import Fold, jackknife
from parsuite.learn.table import mean_table
from parsuite.parser.graph.pruner_kernels import Candidates
from parsuite.parser.transition.beam import Trees
from parsuite.parser.transition.parser import TransitionParser

_UNLIKELY = -8.0  # the log probability of a head that only the guide proposes
_SUPPORT_BINS = (0.5, 0.75, 0.95)
_MARGIN_BINS = (0.5, 1.5, 3.0)


def guide_features(trees: Trees) -> dict[str, Hashes]:
    """Return the guide's label for each word, and how sure it was."""
    sureness = np.digitize(trees.evidence[0], _SUPPORT_BINS) + 4 * np.digitize(trees.evidence[1], _MARGIN_BINS)
    return {"guess": trees.labels.astype(np.uint32) + 1, "sureness": sureness.astype(np.uint32)}


def guided(candidates: Candidates, heads: Ints) -> Candidates:
    """Add the guide's heads to the candidates, in order."""
    unused = np.arange(candidates.heads.shape[1]) >= candidates.counts[:, None]
    listed = np.where(unused, np.iinfo(np.int32).max, candidates.heads)
    new = ~(listed == heads[:, None]).any(axis=1)
    listed = np.column_stack([listed, np.where(new, heads, np.iinfo(np.int32).max)])
    odds = np.column_stack([candidates.log_probabilities, np.full(len(heads), _UNLIKELY, np.float32)])
    order = np.argsort(listed, axis=1)
    listed, odds = (np.take_along_axis(each, order, axis=1) for each in (listed, odds))
    return Candidates(candidates.counts + new, listed.astype(np.int32), odds, candidates.draft, heads)


def jackknife_guides(
    untrained: TransitionParser,
    grid: Grid,
    heads: Ints,
    relations: Column,
    weights: Floats,
    params: Hyperparameters,
    jobs: int | None,
) -> tuple[tuple[TransitionParser, TransitionParser], Trees]:
    """Return the mean of the folds' parsers, the first fold's, and each fold's trees by its own parser."""

    def parse_fold(fold: Fold) -> tuple[TransitionParser, Trees]:
        rest, name = grid.select(fold.sentences), f"Guide, fold {fold.number}"
        gold = heads[fold.words], relations.take(fold.words), weights[fold.sentences]
        parser = untrained.trained(rest, *gold, fold.params, name=name, jobs=1)
        return parser, parser.parse(grid.select(fold.held_out))

    results, order = jackknife(grid, params, parse_fold, jobs)
    trees = Trees(
        *(np.concatenate(arrays, axis=-1)[..., order] for arrays in zip(*(each for _, each in results), strict=True))
    )
    return (replace(untrained, table=mean_table([parser.table for parser, _ in results])), results[0][0]), trees
