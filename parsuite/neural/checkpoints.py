"""The state of an unfinished training run, as a safetensors file: its weights, its optimiser and its step."""

import logging
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor
from torch.optim import Optimizer

from parsuite.files import replacing

_log = logging.getLogger(__name__)
_ADAM = ("step", "exp_avg", "exp_avg_sq")


def save_checkpoint(path: Path, parameters: Mapping[str, Tensor], optimiser: Optimizer, steps: int) -> None:
    adam = {f"{name}/{key}": optimiser.state[each][key] for name, each in parameters.items() for key in _ADAM}
    with replacing(path) as file:
        file.write(save({"steps": torch.tensor(steps), **parameters, **adam}))


def load_checkpoint(path: Path, parameters: Mapping[str, Tensor], optimiser: Optimizer) -> int:
    """Put the stored state in place, if there is one. Return the steps that were taken."""
    if not path.exists():
        return 0
    try:
        stored = load_file(path)
        adam = {at: {key: stored[f"{name}/{key}"].clone() for key in _ADAM} for at, name in enumerate(parameters)}
        weights, steps = [stored[name] for name in parameters], int(stored["steps"])
    except (SafetensorError, KeyError):
        _log.warning("%s is damaged, so fine-tuning starts again.", path)
        return 0
    optimiser.load_state_dict({**optimiser.state_dict(), "state": adam})
    for each, weight in zip(parameters.values(), weights, strict=True):
        each.detach().copy_(weight)
    _log.info("Resuming after step %d, from %s.", steps, path.parent)
    return steps
