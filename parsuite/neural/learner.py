"""The training loop of both neural kinds: the schedule, the time left, and resuming."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.optim import Optimizer

from parsuite.base.arrays import Longs
from parsuite.base.messages import counted
from parsuite.base.seeds import derived_seed
from parsuite.errors import InputError
from parsuite.neural.checkpoints import load_checkpoint, save_checkpoint
from parsuite.runtime.progress import task

_log = logging.getLogger(__name__)
_WARM_UP = 0.08  # of the steps
_LONGEST_GRADIENT = 1.0
_CHECKPOINT_SECONDS = 180


class Learner(ABC):
    """Weights and their optimisers, as they change from step to step. An optimiser's groups have a `peak` rate."""

    work: str  # its name in messages
    parameters: dict[str, Tensor]
    optimisers: Sequence[Optimizer]

    @abstractmethod
    def loss(self, batch: Longs, seed: int) -> Tensor:
        """Return about the mean loss of a word in these sentences."""

    def run(self, batches: Sequence[Longs], seed: int, checkpoint: Path | None) -> None:
        """Take a step for each batch of sentences. A run that is killed resumes from its `checkpoint` file."""
        first = load_checkpoint(checkpoint, self.parameters, self.optimisers) if checkpoint else 0
        began = saved = time.monotonic()
        with task(self.work, len(batches)) as advance:
            advance(first)
            for step in range(first, len(batches)):
                self.step(batches[step], _schedule(step, len(batches)), derived_seed(seed, 1, step))
                if (now := time.monotonic()) - saved >= _CHECKPOINT_SECONDS:
                    minutes = max(1, round((now - began) / (step + 1 - first) * (len(batches) - step - 1) / 60))
                    done = 100 * (step + 1) // len(batches)
                    _log.info("%s: %d %% done, and about %s left.", self.work, done, counted(minutes, "minute"))
                    if checkpoint:
                        save_checkpoint(checkpoint, self.parameters, self.optimisers, step + 1)
                    saved = time.monotonic()
                advance(1)

    def step(self, batch: Longs, rate_share: float, seed: int) -> None:
        for optimiser in self.optimisers:
            optimiser.zero_grad()
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * rate_share
        self.loss(batch, seed).backward()
        dense = [
            parameter
            for parameter in self.parameters.values()
            if parameter.grad is not None and not parameter.grad.is_sparse
        ]
        if not torch.nn.utils.clip_grad_norm_(dense, _LONGEST_GRADIENT).isfinite():
            raise InputError(f"{self.work} broke down: a gradient is not finite. Try another --seed.")
        for optimiser in self.optimisers:
            optimiser.step()


def _schedule(step: int, steps: int) -> float:
    """Return the share of the peak learning rate: it rises for the first steps, and then falls in a line to 0."""
    return min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1)
