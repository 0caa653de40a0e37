"""The state of an unfinished training run: its weights, its optimisers and its step.

The file is in the safetensors format, after a checksum. That format has none, and would not notice a changed weight.
"""

import logging
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors.torch import load, save
from torch import Tensor
from torch.optim import Optimizer

from parsuite.base.files import replacing

_log = logging.getLogger(__name__)
_CHECKSUM_BYTES = 4


def save_checkpoint(path: Path, parameters: Mapping[str, Tensor], optimisers: Sequence[Optimizer], steps: int) -> None:
    moments = {
        f"{number}/{parameter}/{key}": value
        for number, optimiser in enumerate(optimisers)
        for parameter, state in optimiser.state_dict()["state"].items()
        for key, value in state.items()
    }
    content = save({"steps": torch.tensor(steps), **parameters, **moments})
    with replacing(path) as file:
        file.writelines([_checksum(content), content])


def load_checkpoint(path: Path, parameters: Mapping[str, Tensor], optimisers: Sequence[Optimizer]) -> int:
    """Put the stored state in place, if there is one. Return the steps that were taken."""
    if not path.exists():
        return 0
    with path.open("rb") as file:
        checksum = file.read(_CHECKSUM_BYTES)
        content = file.read()
    if not content or checksum != _checksum(content):
        _log.warning("%s is damaged, so that training starts again.", path)
        return 0
    tensors = load(content)
    steps = int(tensors.pop("steps"))
    for name, tensor in parameters.items():
        tensor.detach().copy_(tensors.pop(name))
    states: list[dict[int, dict[str, Tensor]]] = [{} for _ in optimisers]
    for name, value in tensors.items():
        number, parameter, key = name.split("/")
        states[int(number)].setdefault(int(parameter), {})[key] = value.clone()
    for optimiser, state in zip(optimisers, states, strict=True):
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
    _log.info("Resuming after step %d, from %s.", steps, path.parent)
    return steps


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)
