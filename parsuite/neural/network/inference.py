"""Running a trained network with Numba: from sentences to tags and trees, with the evidence for their confidence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Bools, Floats, Ints, Longs, items_of, offsets_of
from parsuite.corpus.column import BLANK, Column
from parsuite.corpus.sentences import Sentences
from parsuite.neural.integer.products import Matrix, pack
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.inventory import root_contexts
from parsuite.neural.network.labels import NOT_GIVEN, Labeller, best_tags, labeller_of
from parsuite.neural.network.lexicon import FORM, keys_of
from parsuite.neural.network.lstm import Lstm, pack_lstm, summed_rows, word_vectors
from parsuite.neural.network.trees import ArcLayers, RelationLayers, after_root, best_heads, best_relations
from parsuite.neural.network.weights import NetworkWeights
from parsuite.parser.parser import Parse
from parsuite.parser.pieces import joined_heads, pieces_of
from parsuite.runtime.kernel import inner_kernel, kernel
from parsuite.tagger.tagger import Tagging
from parsuite.tagger.tagset import as_written

_GROUP_SENTENCES = 32  # enough to fill the tiles, and few enough for their states to stay in the processor's cache


class _Packed(NamedTuple):
    """Layers that the network lacks are empty."""

    table: Array
    table_scales: Floats
    lstms: tuple[Lstm, ...]
    tagger: Labeller
    root: Floats
    arcs: ArcLayers
    relations: RelationLayers


class _Batch(NamedTuple):
    """Pieces of sentences, the longest first."""

    rows: Ints  # of the table, as [form, attribute]
    forms: Longs
    first_tags: Ints
    offsets: Longs
    has_root: Bools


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
        parse = parse and self._network.parses
        forms = sentences["form"].compact()
        pieces = pieces_of(sentences)
        order = np.argsort(-np.diff(pieces), kind="stable")
        words = items_of(pieces, order)
        rows = self._network.lexicon.rows(keys_of(forms.values))
        batch = _Batch(
            rows,
            forms.codes[words].astype(np.int64),
            self._first_tags(given, len(words))[words],
            offsets_of(np.diff(pieces)[order]),
            np.isin(pieces[order], sentences.offsets),
        )
        places = np.empty_like(words)
        places[words] = np.arange(len(words))
        choices, margins = (table.take(places, axis=1) for table in _analyse(self._packed, batch, parse))
        tags = {name: Column(inventory.labels[name], choices[at]) for at, name in enumerate(inventory.tag_columns)}
        tags |= {
            name: column.where(column.is_annotated(), tags[name]) for name, column in given.items() if name in tags
        }
        known = (rows[:, FORM] != FORM)[forms.codes]
        tagging = Tagging(
            as_written(tags), np.zeros(len(words), np.uint32), dict(zip(tags, margins, strict=False)), known
        )
        if not parse:
            return tagging, None
        heads = joined_heads(choices[-2], sentences.offsets, pieces)
        if "deprel" not in inventory.labels:
            return tagging, Parse(heads, None, [margins[-2]])
        return tagging, Parse(heads, Column(inventory.labels["deprel"], choices[-1]), [margins[-2], margins[-1]])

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
        weights["table"].values.copy(),  # Numba would compile anew for arrays that are read-only
        weights["table"].scales.copy(),
        tuple(pack_lstm(weights, name) for name in architecture.lstm_names),
        labeller_of(matrix(*names), [inventory.allowed(name, first_tags) for name in names]),
        floats("output.root"),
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


@kernel
def _analyse(network: _Packed, batch: _Batch, parse: bool) -> tuple[Ints, Floats]:
    """Return choices[column, word] and their margins. The columns are the tags, then heads, then relations.

    One kernel does a whole batch, as a thread that returned sooner would wait for the GIL each time.
    """
    tag_columns = len(network.tagger.starts)
    shape = tag_columns + 2, len(batch.forms)
    choices = np.zeros(shape, np.int32)
    margins = np.zeros(shape, np.float32)
    inputs = summed_rows(network.table, network.table_scales, batch.rows)
    for first in range(0, len(batch.has_root), _GROUP_SENTENCES):
        group = batch.offsets[first : first + _GROUP_SENTENCES + 1]
        start = group[0]
        end = group[-1]
        offsets = group - group[0]
        words = word_vectors(network.lstms, inputs, batch.forms[start:end], offsets)
        tags, tag_margins = best_tags(network.tagger, words, batch.first_tags[start:end])
        for column in range(tag_columns):
            _keep((tags[column], tag_margins[column]), choices[column, start:], margins[column, start:])
        if parse:
            vectors = after_root(network.root, words)
            heads = best_heads(network.arcs, vectors, offsets)
            _keep(heads, choices[-2, start:], margins[-2, start:])
            if len(network.relations.by_distance):
                relations = best_relations(network.relations, vectors, offsets, heads[0], batch.has_root[first:])
                _keep(relations, choices[-1, start:], margins[-1, start:])
    return choices, margins


@inner_kernel
def _keep(chosen: tuple[Ints, Floats], choices: Ints, margins: Floats) -> None:
    """A loop compiles much sooner than an assignment to a slice."""
    for word in range(len(chosen[0])):
        choices[word], margins[word] = chosen[0][word], chosen[1][word]
