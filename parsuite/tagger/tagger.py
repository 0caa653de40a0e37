"""The tagger: one or more layers of structured perceptrons, of which the first may be a hidden Markov model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Bools, Floats, Hashes, Ints, lengths_of
from parsuite.corpus.column import Column
from parsuite.learn.chain import NONE
from parsuite.learn.chain_model import ChainModel, Chains
from parsuite.learn.grid import Grid
from parsuite.learn.lexicon import Lexicon
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.templates import PartKind
from parsuite.tagger.hmm import Hmm
from parsuite.tagger.tagset import TAG_COLUMNS, as_written
from parsuite.words.spelling import hash_cells

WORD = PartKind("word", roles=("word",))

_DOUBT_MARGIN = 0.7


class Tagging(NamedTuple):
    """`doubt` hashes a word's second-best tag where that came close, and is 0 elsewhere."""

    tags: dict[str, Column]
    doubt: Hashes
    margins: dict[str, Floats]  # by how much each tag beat the next best
    known: Bools
    vectors: Floats | None = None  # from which an encoder chose the tags

    def take(self, words: Array) -> "Tagging":
        tags = {name: column.take(words) for name, column in self.tags.items()}
        return Tagging(
            tags, self.doubt[words], {name: margin[words] for name, margin in self.margins.items()}, self.known[words]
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
    model: ChainModel | Hmm

    def groups(self, labels: Ints) -> Column:
        """What the next layer refines."""
        return self.model.labels.joined.take(labels)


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
        grid = with_casing(grid).adding(self.lexicon.look_up(grid["form"]))
        blank = groups = Column.blank(grid.word_count)
        tags: dict[str, Column] = {}
        margins: dict[str, Floats] = {}
        doubt = np.zeros(grid.word_count, np.uint32)
        for layer in self.layers:
            guess = layer.model.predict(word_chains(grid, groups, [given.get(name, blank) for name in layer.columns]))
            if not tags:
                close = (guess.rivals != NONE) & (guess.margins[:, 0] < _DOUBT_MARGIN)
                doubt = hash_cells(layer.model.labels.decode(guess.rivals)[0]) * close
            for name, column in zip(layer.columns, layer.model.labels.decode(guess.labels), strict=True):
                tags[name] = given[name].where(given[name].is_annotated(), column) if name in given else column
            margins |= dict(zip(layer.columns, guess.margins.T, strict=True))
            groups = layer.groups(guess.labels)
        return Tagging(as_written({name: tags[name] for name in self.columns}), doubt, margins, grid["usual"] != 0)

    def state(self) -> State:
        layers = [{"columns": names, **model.state()} for names, model in self.layers]
        return {"lexicon": self.lexicon.state(), "layers": layers, "class_letters": self.class_letters}

    @classmethod
    def restore(cls, state: State) -> "Tagger":
        layers = (
            Layer(
                restore_strings(layer["columns"]),
                Hmm.restore(layer) if "hmm" in layer else ChainModel.restore(WORD, layer),
            )
            for layer in state["layers"]
        )
        return cls(Lexicon.restore(state["lexicon"]), tuple(layers), int(state["class_letters"]))


def word_chains(grid: Grid, groups: Column, annotation: list[Column]) -> Chains:
    linked = np.ones(grid.word_count, np.bool_)
    linked[grid.offsets[:-1]] = False
    return Chains(grid.adding({"coarse": hash_cells(groups)}), grid.places[None], linked, groups, annotation)


def with_casing(grid: Grid) -> Grid:
    """Add how much of each sentence is capitalised: a capital means little in a title."""
    capitals = np.add.reduceat((grid["cased"] != grid["form"]).astype(np.int32), grid.offsets[:-1])
    lengths = lengths_of(grid.offsets)
    casing = np.ceil(3 * capitals / lengths).astype(np.uint32)
    return grid.adding({"casing": np.repeat(casing, lengths)})
