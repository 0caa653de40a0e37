"""Running a trained network with Numba: from sentences to tags and trees, with the evidence for their confidence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Floats, Ints, items_of, lengths_of, offsets_of
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.neural.integer.matrix import Matrix, pack
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.inventory import root_contexts
from parsuite.neural.network.labels import NOT_GIVEN, Labeller, best_tags, labeller_of
from parsuite.neural.network.lexicon import FORM, keys_of
from parsuite.neural.network.lstm import Batch, Lstm, pack_lstm, word_vectors
from parsuite.neural.network.trees import ArcLayers, RelationLayers, best_heads, best_relations
from parsuite.neural.network.weights import NetworkWeights
from parsuite.parser.parser import Parse
from parsuite.parser.pieces import joined_heads, pieces_of
from parsuite.tagger.tagger import Tagging
from parsuite.tagger.tagset import as_written

_COMMON_FORMS = 1_500  # at most. Fetching the product of a rarer one from memory would save little


class _Packed(NamedTuple):
    """Layers that the network lacks are empty."""

    table: Rounded
    lstms: tuple[Lstm, ...]
    tagger: Labeller
    root: Floats
    arcs: ArcLayers
    relations: RelationLayers


class Inference:
    """Threads can share it."""

    def __init__(self, network: NetworkWeights, *, projective: bool) -> None:
        self._network = network
        self._packed = _pack(network, projective)

    def analyse(
        self, sentences: Sentences, given: Mapping[str, Column], *, parse: bool
    ) -> tuple[Tagging, Parse | None]:
        """Annotated cells of the `given` tags are kept."""
        inventory = self._network.inventory
        packed = self._packed
        forms = sentences["form"].compact()
        pieces = pieces_of(sentences)
        lengths = lengths_of(pieces)
        order = (-lengths).argsort(kind="stable")
        offsets = offsets_of(lengths[order])
        words = items_of(pieces, order)
        rows = self._network.lexicon.rows(keys_of(forms.values))
        uses = np.bincount(forms.codes)
        by_uses = np.argsort(-uses)
        common = min(int(np.count_nonzero(uses > 1)), _COMMON_FORMS)
        batch = Batch(rows[by_uses], common, by_uses.argsort()[forms.codes[words]], offsets)
        vectors = word_vectors(packed.table, packed.lstms, packed.root, batch)
        places = words.argsort(kind="stable")

        choices, margins = (
            table.take(places, axis=1)
            for table in best_tags(packed.tagger, vectors, self._first_tags(given, len(words))[words])
        )
        tags = {name: Column(inventory.labels[name], choices[at]) for at, name in enumerate(inventory.tag_columns)}
        tags |= {
            name: column.where(column.is_annotated(), tags[name]) for name, column in given.items() if name in tags
        }
        known = (rows[:, FORM] != FORM)[forms.codes]
        doubt = np.zeros(len(words), np.uint32)
        tagging = Tagging(as_written(tags), doubt, dict(zip(tags, margins, strict=True)), known)
        if not parse or not self._network.parses:
            return tagging, None

        heads, head_margins = best_heads(packed.arcs, vectors, offsets)
        joined = joined_heads(heads[places], sentences.offsets, pieces)
        if "deprel" not in inventory.labels:
            return tagging, Parse(joined, None, [head_margins[places]])
        head_rows = (offsets[:-1].repeat(lengths[order]) + heads) * (heads > 0)
        # A later piece of a long sentence has a top, but not the root.
        relations, relation_margins = best_relations(packed.relations, vectors, head_rows, joined[words] == 0)
        evidence = [head_margins[places], relation_margins[places]]
        return tagging, Parse(joined, Column(inventory.labels["deprel"], relations[places]), evidence)

    def _first_tags(self, given: Mapping[str, Column], words: int) -> Ints:
        """Return the contexts that the given tags set. The last is that of a tag which the network does not know."""
        first = next(iter(self._network.inventory.tag_columns), "")
        if first not in given:
            return np.full(words, NOT_GIVEN, np.int32)
        labels = self._network.inventory.labels[first]
        contexts = given[first].codes_in(labels) % (len(labels) + 1)
        return np.where(given[first].is_annotated(), contexts, NOT_GIVEN).astype(np.int32)


def _pack(network: NetworkWeights, projective: bool) -> _Packed:
    weights = network.weights
    inventory = network.inventory
    architecture = network.architecture

    def matrix(*names: str) -> Matrix:
        return _stacked(weights, [f"output.{name}" for name in names])

    def floats(name: str) -> Floats:
        return weights[name].floats().copy() if name in weights else np.zeros((0, 0), np.float32)

    names = inventory.tag_columns
    first_tags = Column.of([*inventory.labels[names[0]], BLANK] if names else [])
    relations = [inventory.allowed("deprel", root_contexts(np.array([1, 0])))] if "deprel" in inventory.labels else []
    return _Packed(
        Rounded(*(array.copy() for array in weights["table"])),  # Numba would compile anew for read-only arrays
        tuple(pack_lstm(weights, name) for name in architecture.lstm_names),
        labeller_of(matrix(*names), [inventory.allowed(name, first_tags) for name in names]),
        floats("output.root") if network.parses else np.zeros((1, 2 * architecture.state_width), np.float32),
        ArcLayers(architecture.arc_width, matrix("arc_dependent"), matrix("arc_head"), matrix("arc"), projective),
        RelationLayers(
            matrix("label_dependent"),
            matrix("label_head"),
            floats("output.label_distance"),
            labeller_of(matrix("deprel"), relations),
        ),
    )


def _stacked(weights: Mapping[str, Rounded], names: Sequence[str]) -> Matrix:
    """Return one matrix for those of these layers that there are."""
    layers = [
        (*weights[f"{name}.weight"], weights[f"{name}.bias"].floats()) for name in names if f"{name}.bias" in weights
    ]
    empty = np.zeros((0, 0), np.int8), np.zeros(0, np.float32), np.zeros(0, np.float32)
    values, scales, biases = map(np.concatenate, zip(*(layers or [empty]), strict=True))
    return pack(Rounded(values, scales), biases)
