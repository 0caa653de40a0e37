"""Fine-tuning an encoder together with its output layers."""

import logging
import time
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parsuite.arrays import Array, Floats, Longs, batch_bounds, items_of, offsets_of
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError
from parsuite.learn.training import derived_seed
from parsuite.messages import counted
from parsuite.neural.checkpoints import load_checkpoint, save_checkpoint
from parsuite.neural.devices import choose_device, has_bfloat16, torch_work
from parsuite.neural.eight_bit import input_statistics
from parsuite.neural.encoder import Encoder, linear
from parsuite.neural.inventory import gold_labels
from parsuite.neural.network import EMBEDDINGS, Network
from parsuite.neural.scorer import Scorer
from parsuite.progress import task

_log = logging.getLogger(__name__)
_BATCH_SUBWORDS = 400
_OUTPUT_RATE = 3e-3
_ENCODER_RATE, _USUAL_WIDTH = 1.5e-4, 768  # a narrower encoder gets a higher rate
_LAYER_DECAY = 0.9  # each layer learns this much more slowly than the one above it
_WARM_UP = 0.08  # of the steps
_DROPOUT = 0.1  # of the word vectors
_TAG_SHARE = 0.5  # what a tag column's loss counts beside that of heads or relations
_LONGEST_GRADIENT = 1.0
_CHECKPOINT_SECONDS = 180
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


def fine_tune(network: Network, sentences: Sentences, weights: Floats, plan: FineTuning) -> Network:
    """Learn from whatever is annotated. Each sentence's loss counts by its weight."""
    batches = _batches(network, sentences, plan)
    with torch_work(plan.threads), task("Fine-tuning", len(batches)) as advance:
        learner = _Learner(network, sentences, weights, plan)
        first = load_checkpoint(plan.checkpoint, learner.parameters, learner.optimiser) if plan.checkpoint else 0
        advance(first)
        began = saved = time.monotonic()
        for step in range(first, len(batches)):
            learner.step(batches[step], _schedule(step, len(batches)), derived_seed(plan.seed, 1, step))
            if (now := time.monotonic()) - saved >= _CHECKPOINT_SECONDS:
                minutes = round((now - began) / (step + 1 - first) * (len(batches) - step - 1) / 60)
                _log.info("Step %d of %d: about %s left.", step + 1, len(batches), counted(max(1, minutes), "minute"))
                if plan.checkpoint:
                    save_checkpoint(plan.checkpoint, learner.parameters, learner.optimiser, step + 1)
                saved = time.monotonic()
            advance(1)
        return learner.trained(np.concatenate(batches[-_MEASURED_BATCHES:]))


def _batches(network: Network, sentences: Sentences, plan: FineTuning) -> list[Longs]:
    """Return the sentences of each step. They are drawn at random, as no padding is lost to unequal lengths."""
    sizes = np.diff(network.subwords.split(sentences["form"])[1][sentences.offsets])
    random = np.random.default_rng(derived_seed(plan.seed, 0))
    order = np.concatenate([random.permutation(len(sentences)) for _ in range(plan.epochs)])
    return [order[start:end] for start, end in batch_bounds(offsets_of(sizes[order]), _BATCH_SUBWORDS)]


def _schedule(step: int, steps: int) -> float:
    """Return the share of the peak learning rate: it rises for the first steps, and then falls in a line to 0."""
    return min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1)


def _stored(tensor: Tensor) -> Array:
    return tensor.detach().cpu().numpy().astype(np.float16)


class _Learner:
    """The weights and the optimiser, as they change from step to step."""

    def __init__(self, network: Network, sentences: Sentences, weights: Floats, plan: FineTuning) -> None:
        device = choose_device(plan.device)
        self._network, self._sentences, self._device = network, sentences, device
        self._word_weights = np.repeat(weights, sentences.lengths)
        self._in_bfloat16 = has_bfloat16(device)
        gold = gold_labels(sentences)
        self._gold = {name: gold[name].codes_in(labels) for name, labels in network.inventory.labels.items()}
        self.parameters = {
            name: torch.tensor(network.weights[name], dtype=torch.float32, device=device, requires_grad=True)
            for name in network.shapes
            if name not in EMBEDDINGS
        }
        self._encoder = Encoder(network, self.parameters, partial(linear, self.parameters))
        self._scorer = Scorer(self.parameters, network.inventory)
        groups = [{"params": [each], "peak": self._peak_rate(name, plan)} for name, each in self.parameters.items()]
        self.optimiser = torch.optim.Adam(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)

    def step(self, batch: Longs, rate_share: float, seed: int) -> None:
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * rate_share
        self.optimiser.zero_grad()
        self._loss(batch, seed).backward()
        if not torch.nn.utils.clip_grad_norm_(self.parameters.values(), _LONGEST_GRADIENT).isfinite():
            raise InputError("Fine-tuning broke down: a gradient is not finite. Try another --seed or --encoder.")
        self.optimiser.step()

    def trained(self, sample: Longs) -> Network:
        """Return the network in the precision of its file. The `sample` of sentences gives its statistics."""
        sentences, seen = self._sentences.select(sample), defaultdict(list)

        def noting(name: str, inputs: Tensor) -> Tensor:
            seen[name].append(inputs)
            return linear(self.parameters, name, inputs)

        with torch.no_grad():
            replace(self._encoder, linear=noting).word_vectors(sentences["form"], sentences.offsets)
        statistics = {name: _stored(input_statistics(torch.cat(each))) for name, each in seen.items()}
        weights = {name: _stored(each) for name, each in self.parameters.items()}
        return replace(self._network, weights={**self._network.weights, **weights}, statistics=statistics)

    def _loss(self, batch: Longs, seed: int) -> Tensor:
        sentences, items = self._sentences.select(batch), items_of(self._sentences.offsets, batch)
        with torch.autocast(self._device.type, torch.bfloat16) if self._in_bfloat16 else nullcontext():
            words = self._encoder.word_vectors(sentences["form"], sentences.offsets).float()
        kept = np.random.default_rng(seed).random(words.shape, np.float32) >= _DROPOUT
        words = words * self._tensor(kept) / (1 - _DROPOUT)
        losses = [
            _TAG_SHARE * self._cross_entropy(self._scorer.tags(name, words), self._gold[name][items])
            for name in self._network.inventory.tag_columns
        ]
        if self._network.parses:
            heads = np.split(sentences.heads, sentences.offsets[1:-1])
            losses.append(torch.cat(list(map(self._cross_entropy, self._scorer.arcs(words, sentences.offsets), heads))))
        if "deprel" in self._gold:
            scores = self._scorer.relations(words, sentences.head_indices().clip(-1))
            losses.append(self._cross_entropy(scores, self._gold["deprel"][items]))
        return (torch.stack(losses) * self._tensor(self._word_weights[items])).sum() / _BATCH_SUBWORDS

    def _cross_entropy(self, scores: Tensor, gold: Array) -> Tensor:
        """A word that is not annotated has -1 in `gold`, and no loss."""
        return functional.cross_entropy(scores, self._tensor(gold).long(), ignore_index=-1, reduction="none")

    def _peak_rate(self, name: str, plan: FineTuning) -> float:
        part, number, *_ = name.split(".")
        if part == "output":
            return plan.output_share * _OUTPUT_RATE
        architecture = self._network.architecture
        layers_above = architecture.layers - 1 - (int(number) if part == "layer" else 0)
        return plan.encoder_share * _ENCODER_RATE * (_USUAL_WIDTH / architecture.width) * _LAYER_DECAY**layers_above

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)
