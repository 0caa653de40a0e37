"""The tagger: one or more layers of structured perceptrons."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Floats, Hashes, owners_of
from parsuite.corpus.column import Column
from parsuite.learn.chain import NONE
from parsuite.learn.chain_model import ChainModel, Chains
from parsuite.learn.grid import Grid
from parsuite.learn.jackknife import Fold, fold_numbers, jackknife
from parsuite.learn.labels import LabelSet
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.templates import PartKind
from parsuite.learn.training import Regime
from parsuite.tagger import templates
from parsuite.tagger.lexicon import Lexicon, held_out_entries
from parsuite.tagger.tagset import TAG_COLUMNS, plan_layers, whole_tags
from parsuite.words.spelling import hash_cells

WORD = PartKind("word", roles=("word",))

_LEXICON_FOLDS = 10
_DOUBT_MARGIN = 0.7


class Tagging(NamedTuple):
    """`doubt` hashes a word's second-best tag where that came close, and is 0 elsewhere."""

    tags: dict[str, Column]
    doubt: Hashes


class Layer(NamedTuple):
    columns: tuple[str, ...]
    model: ChainModel


@dataclass(frozen=True, eq=False)
class Tagger:
    lexicon: Lexicon
    layers: tuple[Layer, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for layer in self.layers for name in layer.columns if name in TAG_COLUMNS)

    def tag(self, grid: Grid, given: Mapping[str, Column]) -> Tagging:
        """Tag the words. Annotated cells of `given` are kept, and guide the rest."""
        grid = _with_casing(grid).adding(self.lexicon.look_up(grid["form"]))
        blank = coarse = Column.blank(grid.word_count)
        tags: dict[str, Column] = {}
        doubt = np.zeros(grid.word_count, np.uint32)
        for names, model in self.layers:
            guess = model.predict(_chains(grid, coarse, [given.get(name, blank) for name in names]))
            if not tags:
                close = (guess.rivals != NONE) & (guess.margins < _DOUBT_MARGIN)
                doubt = hash_cells(model.labels.decode(guess.rivals)[0]) * close
            for name, column in zip(names, model.labels.decode(guess.labels), strict=True):
                tags[name] = given[name].where(given[name].is_annotated(), column) if name in given else column
            coarse = tags[names[0]]
        return Tagging({name: tags[name] for name in self.columns}, doubt)

    def state(self) -> State:
        layers = [{"columns": names, **model.state()} for names, model in self.layers]
        return {"lexicon": self.lexicon.state(), "layers": layers}

    @classmethod
    def restore(cls, state: State) -> "Tagger":
        layers = (Layer(restore_strings(each["columns"]), ChainModel.restore(WORD, each)) for each in state["layers"])
        return cls(Lexicon.restore(state["lexicon"]), tuple(layers))


def train_tagger(
    grid: Grid, tags: Mapping[str, Column], weights: Floats, regime: Regime, *, name: str, jobs: int | None = 1
) -> Tagger:
    """Train on whichever of the tag columns are annotated. With none, the tagger has no layers."""
    plan, gold = plan_layers(tags)
    coarse = Column.blank(grid.word_count)
    lexical = gold[plan[0][-1]] if plan else coarse
    folds = fold_numbers(len(grid), _LEXICON_FOLDS)[owners_of(grid.offsets)]
    grid = _with_casing(grid).adding(held_out_entries(grid["form"], lexical, folds))
    layers: list[Layer] = []
    for names in plan:
        annotation = [gold[column] for column in names]
        labels = LabelSet.observed(coarse, annotation, whole_tags(names))
        features = templates.LATER_LAYER if layers else templates.FIRST_LAYER
        model = ChainModel.untrained(WORD, features, labels, grid.word_count)
        model = model.trained(_chains(grid, coarse, annotation), weights, regime, name=name, jobs=jobs)
        layers.append(Layer(names, model))
        coarse = annotation[0]
    return Tagger(Lexicon.of(grid["form"], lexical, np.ones(grid.word_count, np.bool_)), tuple(layers))


def jackknife_tags(
    grid: Grid, tags: Mapping[str, Column], weights: Floats, regime: Regime, jobs: int | None
) -> Tagging:
    """Tag each fold with a tagger trained on the others, so that the parser learns from realistic errors."""

    def tag_fold(fold: Fold) -> Tagging:
        gold = {name: column.take(fold.words) for name, column in tags.items()}
        name = f"Tagger, fold {fold.number}"
        tagger = train_tagger(grid.select(fold.sentences), gold, weights[fold.sentences], fold.regime, name=name)
        return tagger.tag(grid.select(fold.held_out), {})

    results, order = jackknife(grid, regime, tag_fold, jobs)
    columns = {
        name: Column.join(each.tags.get(name, Column.blank(len(each.doubt))) for each in results).take(order)
        for name in tags
        if tags[name].is_annotated().any()
    }
    return Tagging(columns, np.concatenate([each.doubt for each in results])[order])


def _chains(grid: Grid, coarse: Column, annotation: list[Column]) -> Chains:
    linked = np.ones(grid.word_count, np.bool_)
    linked[grid.offsets[:-1]] = False
    return Chains(grid.adding({"coarse": hash_cells(coarse)}), grid.places[None], linked, coarse, annotation)


def _with_casing(grid: Grid) -> Grid:
    """Add how much of each sentence is capitalised: a capital means little in a title."""
    capitals = np.add.reduceat((grid["cased"] != grid["form"]).astype(np.int32), grid.offsets[:-1])
    lengths = np.diff(grid.offsets)
    casing = np.ceil(3 * capitals / lengths).astype(np.uint32)
    return grid.adding({"casing": np.repeat(casing, lengths)})
