"""The optimisers that train a network beside Adam."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from parsuite.neural.devices import low_precision

_MOMENTUM = 0.9
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_STEPS = 4
_ADAM_SIZE = 0.2  # the usual root mean square of Adam's updates
_SQUARES_DECAY = 0.98
_TINY = 1e-12


class Muon(Optimizer):  # type: ignore[misc]
    """Steps a matrix as far in each of its momentum's directions (Jordan et al. 2024). PyTorch has it only from 2.9."""

    def __init__(self, matrices: Iterable[Tensor], peak: float, decay: float) -> None:
        super().__init__(matrices, {"peak": peak, "decay": decay})

    def step(self, closure: Any = None) -> None:
        group = self.param_groups[0]
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            update = _orthogonalised(matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
            rate = group["lr"] * _ADAM_SIZE * max(matrix.shape) ** 0.5
            matrix.detach().mul_(1 - group["lr"] * group["decay"]).sub_(update, alpha=rate)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Bring the singular values close to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + _TINY)
    with low_precision(matrix.device):
        for _ in range(_NEWTON_SCHULZ_STEPS):
            gram = matrix @ matrix.T
            matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class RowRmsProp(Optimizer):  # type: ignore[misc]
    """Steps only the rows of a table that were used, each by its own mean square. The gradient names each once."""

    def __init__(self, table: Tensor, peak: float) -> None:
        super().__init__([table], {"peak": peak})

    def step(self, closure: Any = None) -> None:
        group = self.param_groups[0]
        (table,) = group["params"]
        squares, uses = (self.state[table].setdefault(name, torch.zeros(len(table))) for name in ("squares", "uses"))
        rows, gradient = table.grad._indices()[0], table.grad._values()  # noqa: SLF001 (the public ones need it coalesced)
        squares[rows] = squares[rows].lerp(gradient.square().mean(dim=1), 1 - _SQUARES_DECAY)
        uses[rows] += 1
        sizes = (squares[rows] / (1 - _SQUARES_DECAY ** uses[rows])).sqrt() + _TINY
        table.detach().index_add_(0, rows, gradient * (-group["lr"] / sizes)[:, None])
