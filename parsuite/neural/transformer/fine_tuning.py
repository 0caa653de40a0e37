"""Fine-tuning an encoder together with its output layers."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from parsuite.base.arrays import Array, Floats, Longs, batch_bounds, offsets_of
from parsuite.base.seeds import derived_seed
from parsuite.corpus.sentences import Sentences
from parsuite.neural.devices import choose_device, low_precision, torch_work
from parsuite.neural.learner import Learner
from parsuite.neural.loss import Loss
from parsuite.neural.scorer import Scorer, linear
from parsuite.neural.transformer.eight_bit import input_statistics
from parsuite.neural.transformer.encoder import Encoder
from parsuite.neural.transformer.weights import EMBEDDINGS, TransformerWeights

_BATCH_SUBWORDS = 400
_OUTPUT_RATE = 3e-3
_ENCODER_RATE, _USUAL_WIDTH = 1.5e-4, 768  # a narrower encoder gets a higher rate
_LAYER_DECAY = 0.9  # each layer learns this much more slowly than the one above it
_DROPOUT = 0.1  # of the word vectors
_MEASURED_BATCHES = 10


@dataclass(frozen=True, kw_only=True)
class FineTuning:
    """The shares scale the learning rates. A run that is killed resumes from its `checkpoint` file."""

    epochs: int
    encoder_share: float
    output_share: float
    seed: int
    device: str
    threads: int
    checkpoint: Path | None


def fine_tune(
    network: TransformerWeights, sentences: Sentences, weights: Floats, plan: FineTuning
) -> TransformerWeights:
    """Learn from whatever is annotated. Each sentence's loss counts by its weight."""
    batches = _batches(network, sentences, plan)
    with torch_work(plan.threads):
        learner = _FineTuner(network, sentences, weights, plan)
        learner.run(batches, plan.seed, plan.checkpoint)
        return learner.trained(np.concatenate(batches[-_MEASURED_BATCHES:]))


def _batches(network: TransformerWeights, sentences: Sentences, plan: FineTuning) -> list[Longs]:
    """Return the sentences of each step. They are drawn at random, as no padding is lost to unequal lengths."""
    sizes = np.diff(network.subwords.split(sentences["form"])[1][sentences.offsets])
    random = np.random.default_rng(derived_seed(plan.seed, 0))
    order = np.concatenate([random.permutation(len(sentences)) for _ in range(plan.epochs)])
    return [order[start:end] for start, end in batch_bounds(offsets_of(sizes[order]), _BATCH_SUBWORDS)]


def _stored(tensor: Tensor) -> Array:
    return tensor.detach().cpu().numpy().astype(np.float16)


class _FineTuner(Learner):
    work = "Fine-tuning"

    def __init__(self, network: TransformerWeights, sentences: Sentences, weights: Floats, plan: FineTuning) -> None:
        device = choose_device(plan.device)
        self._network = network
        self._sentences = sentences
        self._device = device
        self._loss = Loss(sentences, weights, network.inventory, parses=network.parses)
        self.parameters = {
            name: torch.tensor(network.weights[name], dtype=torch.float32, device=device, requires_grad=True)
            for name in network.shapes
            if name not in EMBEDDINGS
        }
        self._encoder = Encoder(network, self.parameters, partial(linear, self.parameters))
        self._scorer = Scorer(self.parameters, network.inventory)
        groups = [
            {"params": [parameter], "peak": self._peak_rate(name, plan)} for name, parameter in self.parameters.items()
        ]
        self.optimisers = [torch.optim.Adam(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)]

    def loss(self, batch: Longs, seed: int) -> Tensor:
        sentences = self._sentences.select(batch)
        with low_precision(self._device):
            words = self._encoder.word_vectors(sentences["form"], sentences.offsets).float()
        kept = torch.from_numpy(np.random.default_rng(seed).random(words.shape, np.float32) >= _DROPOUT)
        return self._loss(self._scorer, words * kept.to(self._device) / (1 - _DROPOUT), batch) / _BATCH_SUBWORDS

    def trained(self, sample: Longs) -> TransformerWeights:
        """Return the network in the precision of its file. The `sample` of sentences gives its statistics."""
        sentences = self._sentences.select(sample)
        seen = defaultdict(list)

        def noting(name: str, inputs: Tensor) -> Tensor:
            seen[name].append(inputs)
            return linear(self.parameters, name, inputs)

        with torch.no_grad():
            replace(self._encoder, linear=noting).word_vectors(sentences["form"], sentences.offsets)
        statistics = {name: _stored(input_statistics(torch.cat(batches))) for name, batches in seen.items()}
        weights = {name: _stored(parameter) for name, parameter in self.parameters.items()}
        return replace(self._network, weights={**self._network.weights, **weights}, statistics=statistics)

    def _peak_rate(self, name: str, plan: FineTuning) -> float:
        part, number, *_ = name.split(".")
        if part == "output":
            return plan.output_share * _OUTPUT_RATE
        architecture = self._network.architecture
        layers_above = architecture.layers - 1 - (int(number) if part == "layer" else 0)
        return plan.encoder_share * _ENCODER_RATE * (_USUAL_WIDTH / architecture.width) * _LAYER_DECAY**layers_above
