"""Running a trained transformer: from sentences to tags and trees, with the evidence for their confidence."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from parsuite.base.arrays import Doubles, Floats, batch_bounds, offsets_of
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.neural.devices import choose_device, sole_use, torch_work
from parsuite.neural.inventory import root_contexts
from parsuite.neural.outputs import BOUNDARIES
from parsuite.neural.scorer import Scorer, linear
from parsuite.neural.transformer.boundaries import boundary_odds
from parsuite.neural.transformer.decoding import best_labels, best_tree
from parsuite.neural.transformer.eight_bit import EightBitLinear, has_eight_bit_products
from parsuite.neural.transformer.encoder import SUBWORDS_PER_PASS, Encoder
from parsuite.neural.transformer.raw_windows import RawText
from parsuite.neural.transformer.weights import EMBEDDINGS, TransformerWeights
from parsuite.parser.parser import Parse
from parsuite.parser.pieces import joined_heads, pieces_of
from parsuite.tagger.tagger import Tagging
from parsuite.tagger.tagset import as_written

_LESS_MEMORY = "Close other programs, or try fewer --jobs or another --device."


class Inference:
    """Threads can share it. Each uses one core, as batches side by side are faster than one batch on several cores."""

    def __init__(self, network: TransformerWeights, device_name: str, *, projective: bool) -> None:
        self._network = network
        self._projective = projective
        device = choose_device(device_name)
        self._device = device
        with sole_use(device), torch_work(1, _LESS_MEMORY):
            weights = {
                name: torch.tensor(array, dtype=torch.float32, device=device)
                for name, array in network.weights.items()
                if name not in EMBEDDINGS
            }
            rounded = {
                name: EightBitLinear(
                    weights.pop(f"{name}.weight"), weights[f"{name}.bias"], torch.tensor(statistics).float()
                )
                for name, statistics in network.statistics.items()
                if has_eight_bit_products(device)
            }

        def apply(name: str, inputs: Tensor) -> Tensor:
            return rounded[name](inputs) if name in rounded else linear(weights, name, inputs)

        self._encoder = Encoder(network, weights, apply)
        self._scorer = Scorer(weights, network.inventory)

    def boundaries(self, text: str) -> Floats:
        """Return odds[character, kind of end], in logs."""
        raw = RawText.of(text, self._network.subwords, self._network.architecture.window)
        odds = np.zeros((len(text), len(BOUNDARIES)), np.float32)
        offsets = offsets_of([window.end - window.start for window in raw.windows])
        with sole_use(self._device), torch_work(1, _LESS_MEMORY), torch.inference_mode():
            for first, end in batch_bounds(offsets, SUBWORDS_PER_PASS):
                reading = raw.reading(raw.windows[first:end], self._network.subwords)
                states = self._encoder.subword_vectors(reading.ids, reading.offsets)
                scores = boundary_odds(self._scorer.weights, raw, reading, states)
                odds[raw.places[reading.characters]] = scores.cpu().numpy()
        return odds

    def analyse(
        self, sentences: Sentences, given: Mapping[str, Column], *, parse: bool
    ) -> tuple[Tagging, Parse | None]:
        """Annotated cells of the `given` tags are kept."""
        with sole_use(self._device), torch_work(1, _LESS_MEMORY), torch.inference_mode():
            words = self._encoder.word_vectors(sentences["form"], sentences.offsets)
            return self._tag(words, given), self._parse(words, sentences) if parse and self._network.parses else None

    def _tag(self, words: Tensor, given: Mapping[str, Column]) -> Tagging:
        """A word's later tags are among those that the treebank has with its first."""
        inventory = self._network.inventory
        count = len(words)
        tags: dict[str, Column] = {}
        margins: dict[str, Floats] = {}
        for name in inventory.tag_columns:
            allowed = inventory.allowed(name, next(iter(tags.values()), Column.blank(count)))
            best, margins[name] = best_labels(_array(self._scorer.tags(name, words)), inventory.labels[name], allowed)
            tags[name] = given[name].where(given[name].is_annotated(), best) if name in given else best
        doubt, known = np.zeros(count, np.uint32), np.ones(count, np.bool_)
        return Tagging(as_written(tags), doubt, margins, known, words.cpu().numpy())

    def _parse(self, words: Tensor, sentences: Sentences) -> Parse:
        pieces = pieces_of(sentences)
        arcs = np.split(_array(self._scorer.arcs(words, pieces)), pieces[1:-1])
        trees = [best_tree(arc[:, : len(arc) + 1], projective=self._projective) for arc in arcs]
        heads, head_odds = map(np.concatenate, zip(*trees, strict=True))
        heads = joined_heads(heads, sentences.offsets, pieces)
        if "deprel" not in (inventory := self._network.inventory).labels:
            return Parse(heads, None, [head_odds])
        scores = _array(self._scorer.relations(words, sentences.with_heads(heads).head_indices()))
        relations, odds = best_labels(
            scores, inventory.labels["deprel"], inventory.allowed("deprel", root_contexts(heads))
        )
        return Parse(heads, relations, [head_odds, odds])


def _array(scores: Tensor) -> Doubles:
    return scores.cpu().numpy().astype(np.float64)
