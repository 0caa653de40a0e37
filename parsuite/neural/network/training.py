"""Training a network, from nothing or on from a trained one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parsuite.base.arrays import Array, Floats, Longs, batch_bounds, items_of, offsets_of
from parsuite.base.seeds import derived_seed
from parsuite.corpus.sentences import Sentences
from parsuite.neural.devices import low_precision, torch_work
from parsuite.neural.integer.matrix import rounded_for_runs
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.learner import Learner
from parsuite.neural.loss import Imitation, Loss
from parsuite.neural.network.architecture import USUAL
from parsuite.neural.network.initial import Initial
from parsuite.neural.network.lexicon import FORM, keys_of
from parsuite.neural.network.optimisers import Muon, RowRmsProp
from parsuite.neural.network.twin import summed_rows, word_vectors
from parsuite.neural.network.weights import NetworkWeights
from parsuite.neural.scorer import Scorer

_FEWEST_STEPS = 1_500  # batches are as large as this allows
_LARGEST_BATCH = 2_000  # in words
_SORTED_BATCHES = 12  # so many are sorted by length together, to save padding
_MATRIX_RATE, _MATRIX_DECAY, _TABLE_RATE, _OTHER_RATE = 7e-3, 0.05, 0.015, 5e-3
_HIDDEN_FORMS, _HIDDEN_VECTORS = 0.3, 0.05  # the shares of the words that are taken for unknown ones
_MULTIPLIED = (".input", ".state", ".weight")
_HIDDEN_MATRICES = ("input", "state", "arc_dependent", "arc_head", "label_dependent", "label_head")


@dataclass(frozen=True, kw_only=True)
class Training:
    """`rate_share` scales the learning rates. A run that is killed resumes from its `checkpoint` file."""

    epochs: int
    dropout: float
    rate_share: float
    smallest_batch: int
    seed: int
    threads: int
    checkpoint: Path | None


def train_weights(
    initial: Initial, sentences: Sentences, weights: Floats, plan: Training, teacher_vectors: Array | None = None
) -> NetworkWeights:
    """Learn from whatever is annotated, and from a teacher's vectors of the last words.

    Each sentence's loss counts by its weight.
    """
    size = int(np.clip(plan.epochs * sentences.word_count / _FEWEST_STEPS, plan.smallest_batch, _LARGEST_BATCH))
    with torch_work(plan.threads, "Close other programs, or train on less text."):
        learner = _NetworkLearner(initial, sentences, weights / np.float32(size), plan, teacher_vectors)
        learner.run(_batches(sentences.lengths, size, plan), plan.seed, plan.checkpoint)
        return learner.trained()


def _batches(lengths: Longs, size: int, plan: Training) -> list[Longs]:
    """Return the sentences of each step, which are of about the same length."""
    random = np.random.default_rng(derived_seed(plan.seed, 0))
    batches = []
    order = np.concatenate([random.permutation(len(lengths)) for _ in range(plan.epochs)])
    for start, end in batch_bounds(offsets_of(lengths[order]), _SORTED_BATCHES * size):
        by_length = order[start:end][np.argsort(lengths[order[start:end]], kind="stable")]
        bounds = random.permutation(batch_bounds(offsets_of(lengths[by_length]), size))
        batches += [by_length[first:last] for first, last in bounds]
    return batches


class _NetworkLearner(Learner):
    work = "Training the network"

    def __init__(
        self, initial: Initial, sentences: Sentences, weights: Floats, plan: Training, teacher_vectors: Array | None
    ) -> None:
        self._initial = initial
        self._offsets = sentences.offsets
        self._dropout = plan.dropout
        forms = sentences["form"].compact()
        keys = keys_of(forms.values)
        self._codes = forms.codes
        self._rows = initial.trained_lexicon.rows(keys)
        self._vector_rows = initial.lexicon.rows(keys[:, FORM])
        self._vectors = torch.from_numpy(initial.vectors)
        self._loss = Loss(sentences, weights, initial.inventory, parses="output.root" in initial.weights)
        self.parameters = {name: torch.tensor(array, requires_grad=True) for name, array in initial.weights.items()}
        self._imitation = None
        if teacher_vectors is not None:
            self._imitation = Imitation(sentences, weights, teacher_vectors)
            shape = teacher_vectors.shape[1], initial.architecture.output_widths.word
            self.parameters["imitation"] = torch.zeros(shape, requires_grad=True)
        self._scorer = Scorer(self.parameters, initial.inventory, functional.relu)
        others = {name: parameter for name, parameter in self.parameters.items() if name != "table"}
        hidden = [name for name in others if name.removesuffix(".weight").endswith(_HIDDEN_MATRICES)]
        narrowness = (USUAL.state_width / initial.architecture.state_width) ** 0.5
        self.optimisers = [
            RowRmsProp(self.parameters["table"], plan.rate_share * _TABLE_RATE),
            Muon([others.pop(name) for name in hidden], plan.rate_share * narrowness * _MATRIX_RATE, _MATRIX_DECAY),
            torch.optim.Adam(
                [{"params": list(others.values()), "peak": plan.rate_share * _OTHER_RATE}],
                betas=(0.9, 0.98),
                fused=True,
            ),
        ]

    def loss(self, batch: Longs, seed: int) -> Tensor:
        random = np.random.default_rng(seed)
        codes = self._codes[items_of(self._offsets, batch)]
        rows, vector_rows = self._rows[codes], self._vector_rows[codes]
        lots = random.random(len(codes))
        rows[lots < _HIDDEN_FORMS, FORM] = vector_rows[lots < _HIDDEN_VECTORS] = FORM

        def dropout(states: Tensor) -> Tensor:
            """A sentence loses the same dimensions in all its words (Gal and Ghahramani 2016)."""
            kept = random.random(states.shape[1:], np.float32) >= self._dropout
            return states * torch.from_numpy(kept / np.float32(1 - self._dropout))

        inputs = summed_rows(self.parameters["table"], rows)
        inputs = inputs + self._vectors[torch.from_numpy(vector_rows).long()] @ self.parameters["projection"]
        offsets = offsets_of(self._offsets[batch + 1] - self._offsets[batch])
        with low_precision(inputs.device):
            words = word_vectors(self._initial.architecture, self.parameters, inputs, offsets, dropout)
            loss = self._loss(self._scorer, words, batch)
            return loss + self._imitation(words @ self.parameters["imitation"].T, batch) if self._imitation else loss

    def trained(self) -> NetworkWeights:
        """Word vectors are added to the table, and the weights of features to those of FEATS, for good."""
        initial = self._initial
        weights = {name: parameter.detach().clone() for name, parameter in self.parameters.items()}
        weights.pop("imitation", None)
        rows = torch.from_numpy(initial.lexicon.rows_in(initial.trained_lexicon)).long()
        weights["table"] = weights["table"][rows] + self._vectors @ weights.pop("projection")
        if "feats" in initial.inventory.labels:
            features = torch.from_numpy(initial.inventory.features)
            for part in ("weight", "bias"):
                weights[f"output.feats.{part}"] += features @ weights.pop(f"output.features.{part}")
        rounded = {
            name: (rounded_for_runs if name.endswith(_MULTIPLIED) else Rounded.of)(tensor.numpy())
            for name, tensor in weights.items()
        }
        return NetworkWeights(initial.architecture, initial.lexicon, initial.inventory, rounded)
