"""The state of an unfinished training run, as a safetensors file: its weights, its optimisers and its step."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor
from torch.optim import Optimizer

from parsuite.files import replacing

_log = logging.getLogger(__name__)


def save_checkpoint(path: Path, parameters: Mapping[str, Tensor], optimisers: Sequence[Optimizer], steps: int) -> None:
    moments = {
        f"{number}/{parameter}/{key}": value
        for number, optimiser in enumerate(optimisers)
        for parameter, state in optimiser.state_dict()["state"].items()
        for key, value in state.items()
    }
    with replacing(path) as file:
        file.write(save({"steps": torch.tensor(steps), **parameters, **moments}))


def load_checkpoint(path: Path, parameters: Mapping[str, Tensor], optimisers: Sequence[Optimizer]) -> int:
    """Put the stored state in place, if there is one. Return the steps that were taken."""
    if not path.exists():
        return 0
    states: list[dict[int, dict[str, Tensor]]] = [{} for _ in optimisers]
    try:
        moments = load_file(path)
        weights, steps = [moments.pop(name) for name in parameters], int(moments.pop("steps"))
        for name, value in moments.items():
            number, parameter, key = name.split("/")
            states[int(number)].setdefault(int(parameter), {})[key] = value.clone()
    except (SafetensorError, LookupError, ValueError):
        _log.warning("%s is damaged, so that training starts again.", path)
        return 0
    for optimiser, state in zip(optimisers, states, strict=True):
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
    for each, weight in zip(parameters.values(), weights, strict=True):
        each.detach().copy_(weight)
    _log.info("Resuming after step %d, from %s.", steps, path.parent)
    return steps
