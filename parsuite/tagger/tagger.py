"""The tagger: one or more layers of structured perceptrons."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Array, Bools, Floats, Hashes, Ints, owners_of
from parsuite.corpus.column import BLANK, Column
from parsuite.learn.chain import NONE
from parsuite.learn.chain_model import ChainModel, Chains
from parsuite.learn.grid import Grid
from parsuite.learn.jackknife import Fold, fold_numbers, jackknife
from parsuite.learn.labels import LabelSet
from parsuite.learn.lexicon import Lexicon, held_out_entries
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.templates import PartKind
from parsuite.learn.training import Regime
from parsuite.tagger import templates
from parsuite.tagger.tagset import NO_FEATURES, TAG_CLASS, TAG_COLUMNS, pieces_for, plan_layers, tag_classes
from parsuite.words.spelling import hash_cells

WORD = PartKind("word", roles=("word",))

_LEXICON_FOLDS = 10
_DOUBT_MARGIN = 0.7


class Tagging(NamedTuple):
    """`doubt` hashes a word's second-best tag where that came close, and is 0 elsewhere."""

    tags: dict[str, Column]
    doubt: Hashes
    margins: dict[str, Floats]  # by how much each tag beat the next best
    known: Bools

    def take(self, words: Array) -> "Tagging":
        tags = {name: column.take(words) for name, column in self.tags.items()}
        return Tagging(
            tags, self.doubt[words], {name: each[words] for name, each in self.margins.items()}, self.known[words]
        )

    @classmethod
    def join(cls, parts: Sequence["Tagging"]) -> "Tagging":
        return cls(
            {name: Column.join(part.tags[name] for part in parts) for name in parts[0].tags},
            np.concatenate([part.doubt for part in parts]),
            {name: np.concatenate([part.margins[name] for part in parts]) for name in parts[0].margins},
            np.concatenate([part.known for part in parts]),
        )


class Layer(NamedTuple):
    columns: tuple[str, ...]
    model: ChainModel

    def groups(self, labels: Ints) -> Column:
        """What the next layer refines."""
        return Column.of([" ".join(label.values) for label in self.model.labels.labels]).take(labels)


@dataclass(frozen=True, eq=False)
class Tagger:
    lexicon: Lexicon
    layers: tuple[Layer, ...]
    class_letters: int

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for layer in self.layers for name in layer.columns if name in TAG_COLUMNS)

    def tag(self, grid: Grid, given: Mapping[str, Column]) -> Tagging:
        """Tag the words. Annotated cells of `given` are kept, and guide the rest."""
        grid = _with_casing(grid).adding(self.lexicon.look_up(grid["form"]))
        blank = groups = Column.blank(grid.word_count)
        tags: dict[str, Column] = {}
        margins: dict[str, Floats] = {}
        doubt = np.zeros(grid.word_count, np.uint32)
        for layer in self.layers:
            guess = layer.model.predict(_chains(grid, groups, [given.get(name, blank) for name in layer.columns]))
            if not tags:
                close = (guess.rivals != NONE) & (guess.margins[:, 0] < _DOUBT_MARGIN)
                doubt = hash_cells(layer.model.labels.decode(guess.rivals)[0]) * close
            for name, column in zip(layer.columns, layer.model.labels.decode(guess.labels), strict=True):
                tags[name] = given[name].where(given[name].is_annotated(), column) if name in given else column
            margins |= dict(zip(layer.columns, guess.margins.T, strict=True))
            groups = layer.groups(guess.labels)
        if "feats" in tags:
            tags["feats"] = tags["feats"].map(lambda feats: BLANK if feats == NO_FEATURES else feats)
        return Tagging({name: tags[name] for name in self.columns}, doubt, margins, grid["usual"] != 0)

    def state(self) -> State:
        layers = [{"columns": names, **model.state()} for names, model in self.layers]
        return {"lexicon": self.lexicon.state(), "layers": layers, "class_letters": self.class_letters}

    @classmethod
    def restore(cls, state: State) -> "Tagger":
        layers = (Layer(restore_strings(each["columns"]), ChainModel.restore(WORD, each)) for each in state["layers"])
        return cls(Lexicon.restore(state["lexicon"]), tuple(layers), int(state["class_letters"]))


def train_tagger(
    grid: Grid,
    tags: Mapping[str, Column],
    weights: Floats,
    regime: Regime,
    start: Tagger | None,
    *,
    name: str,
    jobs: int | None = 1,
    like: Tagger | None = None,
) -> Tagger:
    """Train on whichever of the tag columns are annotated, or else with the layers of `start` or `like`."""
    model = start or like
    plan, letters = ([layer.columns for layer in model.layers], model.class_letters) if model else plan_layers(tags)
    gold = {**tags, TAG_CLASS: tag_classes(tags[plan[1][0]], letters)} if letters else tags
    groups = Column.blank(grid.word_count)
    lexical = gold[plan[0][-1]] if plan else groups
    folds, known = fold_numbers(len(grid), _LEXICON_FOLDS)[owners_of(grid.offsets)], start.lexicon if start else None
    grid = _with_casing(grid).adding(held_out_entries(grid["form"], lexical, folds, known))
    layers: list[Layer] = []
    for number, names in enumerate(plan):
        chains, before = (
            _chains(grid, groups, [gold[column] for column in names]),
            start.layers[number].model if start else None,
        )
        pieces = pieces_for(names, gold["feats"], share=names == ("feats",) and len(plan[0]) == 1)
        fallbacks = dict.fromkeys(groups.values, (BLANK,) * len(names))
        labels = LabelSet.observed(groups, chains.annotation, pieces, fallbacks, before.labels if before else None)
        features = templates.LATER_LAYER if layers else templates.FIRST_LAYER
        untrained = before.widened(labels) if before else ChainModel.untrained(WORD, features, labels, grid.word_count)
        layers.append(Layer(names, untrained.trained(chains, weights, regime, name=name, jobs=jobs)))
        if number + 1 < len(plan):  # the annotation, with any gaps in it filled
            groups = layers[-1].groups(layers[-1].model.predict(chains).labels)
    return Tagger(Lexicon.of(grid["form"], lexical, np.ones(grid.word_count, np.bool_), known), tuple(layers), letters)


def jackknife_tags(
    grid: Grid,
    tags: Mapping[str, Column],
    weights: Floats,
    regime: Regime,
    start: Tagger | None,
    like: Tagger,
    jobs: int | None,
) -> Tagging:
    """Tag each fold with a tagger trained on the others, so that the parser learns from realistic errors."""

    def tag_fold(fold: Fold) -> Tagging:
        gold = {name: column.take(fold.words) for name, column in tags.items()}
        rest, name = grid.select(fold.sentences), f"Tagger, fold {fold.number}"
        tagger = train_tagger(rest, gold, weights[fold.sentences], fold.regime, start, name=name, like=like)
        return tagger.tag(grid.select(fold.held_out), {})

    results, order = jackknife(grid, regime, tag_fold, jobs)
    return Tagging.join(results).take(order)


def _chains(grid: Grid, groups: Column, annotation: list[Column]) -> Chains:
    linked = np.ones(grid.word_count, np.bool_)
    linked[grid.offsets[:-1]] = False
    return Chains(grid.adding({"coarse": hash_cells(groups)}), grid.places[None], linked, groups, annotation)


def _with_casing(grid: Grid) -> Grid:
    """Add how much of each sentence is capitalised: a capital means little in a title."""
    capitals = np.add.reduceat((grid["cased"] != grid["form"]).astype(np.int32), grid.offsets[:-1])
    lengths = np.diff(grid.offsets)
    casing = np.ceil(3 * capitals / lengths).astype(np.uint32)
    return grid.adding({"casing": np.repeat(casing, lengths)})
