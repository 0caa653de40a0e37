"""A network before training: its lexicon, the word vectors that it is given, and its first weights."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from parsuite.base.arrays import Floats
from parsuite.base.seeds import derived_seed
from parsuite.corpus.sentences import Sentences
from parsuite.neural.inventory import Inventory
from parsuite.neural.network.architecture import GATES, Architecture
from parsuite.neural.network.lexicon import FORM, TableKeys, keys_of
from parsuite.neural.network.weights import NetworkWeights
from parsuite.neural.outputs import initial_outputs, output_shapes
from parsuite.words.embeddings import Embeddings, unit_vectors

_MOST_VECTORS = 60_000
_ROW_SIZE = 0.1
_VECTOR_SIZE = 0.5


@dataclass(frozen=True, eq=False)
class Initial:
    """The table of the `weights` has a row for each of the `trained_lexicon`.

    The `lexicon` also has the words that only have a vector. `vectors` has one for each of its rows, or zeros. They
    stay as they are, and enter through the weights' `projection`, so that what is learnt holds for unseen words too.
    """

    architecture: Architecture
    inventory: Inventory
    trained_lexicon: TableKeys
    lexicon: TableKeys
    vectors: Floats
    weights: Mapping[str, Floats]

    @classmethod
    def at_random(
        cls, architecture: Architecture, sentences: Sentences, embeddings: Embeddings | None, seed: int
    ) -> "Initial":
        random = np.random.default_rng(seed)
        inventory = Inventory.of(sentences)
        trained = TableKeys.of(sentences["form"])
        lexicon, vectors = _with_vectors(trained, embeddings)
        weights = {
            "table": random.normal(0, _ROW_SIZE, (len(trained), architecture.input_width)),
            "projection": random.normal(0, _VECTOR_SIZE, (vectors.shape[1], architecture.input_width))
            / max(1, vectors.shape[1]) ** 0.5,
        }
        for name, shape in architecture.lstm_shapes().items():
            if name.endswith(".bias"):  # the forget gate starts open
                weights[name] = np.repeat(np.arange(GATES) == 1, architecture.state_width)
            else:
                weights[name] = random.normal(0, 0.5 * shape[1] ** -0.5, shape)
        parses = bool(sentences.is_annotated("head").any())
        shapes = output_shapes(architecture.output_widths, inventory, parses=parses)
        weights |= initial_outputs(shapes, {}, derived_seed(seed, 1))
        return cls(architecture, inventory, trained, lexicon, vectors, _in_float32(weights))

    @classmethod
    def from_trained(cls, start: NetworkWeights, sentences: Sentences, seed: int) -> "Initial":
        """A new word's row starts as that of an unknown one."""
        architecture = start.architecture
        inventory = Inventory.of(sentences, start.inventory)
        lexicon, vectors = _with_vectors(start.lexicon.including(TableKeys.of(sentences["form"]).keys), None)
        weights = {name: rounded.floats() for name, rounded in start.weights.items()}
        weights["table"] = weights["table"][lexicon.rows_in(start.lexicon)]
        weights["projection"] = np.zeros((0, architecture.input_width), np.float32)
        shapes = output_shapes(architecture.output_widths, inventory, parses=start.parses)
        weights |= initial_outputs(shapes, weights, seed)
        return cls(architecture, inventory, lexicon, lexicon, vectors, _in_float32(weights))

    @classmethod
    def for_other_tags(
        cls, start: NetworkWeights, sentences: Sentences, tags: Mapping[str, tuple[str, ...]], rows: int, seed: int
    ) -> "Initial":
        """Keep the LSTMs of a trained network, and its `rows` that these sentences use most."""
        architecture = start.architecture
        inventory = Inventory(tags, {name: {} for name in tags})
        lexicon, vectors = _with_vectors(TableKeys.of(sentences["form"], rows), None)
        weights = {name: start.weights[name].floats() for name in architecture.lstm_shapes()}
        weights["table"] = start.weights["table"].floats()[lexicon.rows_in(start.lexicon)]
        weights["projection"] = np.zeros((0, architecture.input_width), np.float32)
        weights |= initial_outputs(output_shapes(architecture.output_widths, inventory, parses=False), {}, seed)
        return cls(architecture, inventory, lexicon, lexicon, vectors, _in_float32(weights))


def _with_vectors(lexicon: TableKeys, embeddings: Embeddings | None) -> tuple[TableKeys, Floats]:
    """Of words that are spelt alike, the commonest gives the vector."""
    if not embeddings:
        return lexicon, np.zeros((len(lexicon), 0), np.float32)
    keys, firsts = np.unique(keys_of(embeddings.words[:_MOST_VECTORS])[:, FORM], return_index=True)
    lexicon = lexicon.including(keys)
    width = embeddings.vectors.shape[1]
    vectors = np.zeros((len(lexicon), width), np.float32)
    vectors[lexicon.rows(keys)] = unit_vectors(embeddings.vectors[firsts]) * width**0.5
    return lexicon, vectors


def _in_float32(weights: Mapping[str, Floats]) -> dict[str, Floats]:
    return {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}
