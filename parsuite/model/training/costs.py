"""How many epochs a neural kind takes, and roughly how long each kind trains and labels on this processor."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from parsuite.model.registry import kind_in
from parsuite.runtime.processor import has_bfloat16, has_vnni

_USUAL_WORDS, _USUAL_LAYERS = 200_000, 8
_THREAD_POWER = 0.7  # n threads train n to this power times as fast as one
_FAST_SIZE = 0.5


class _Cost(NamedTuple):
    """The speeds are in words a second, on one core that has bfloat16 for training and VNNI for labelling."""

    training: float
    labelling: float
    slowdown: float  # without those instructions
    epochs: float  # for the usual number of words
    fewest_epochs: int
    most_epochs: int


_COSTS = {
    "perceptron": _Cost(12_000, 50_000, 1, 8, 5, 20),
    "network": _Cost(6_500, 50_000, 2, 16, 4, 60),
    "transformer": _Cost(360, 2_000, 3, 2, 2, 20),
}


def usual_epochs(kind: str, words: int) -> int:
    """A small treebank needs more passes, for enough steps. A perceptron takes these epochs only as a student."""
    cost = _COSTS[kind]
    return round(min(max(cost.epochs * (_USUAL_WORDS / words) ** 0.6, cost.fewest_epochs), cost.most_epochs))


def training_seconds(settings: Mapping[str, Any], words: int, threads: int) -> float:
    """The `settings` are as a model's `info` gives them."""
    epochs = settings["epochs"] or usual_epochs(settings["kind"], words)
    cost = _COSTS[settings["kind"]]
    speed = cost.training * threads**_THREAD_POWER / (1 if has_bfloat16() else cost.slowdown)
    return epochs * words * _relative_size(settings) / speed


def labelling_seconds(settings: Mapping[str, Any], words: int, threads: int) -> float:
    if "members" in settings:
        return sum(labelling_seconds(member, words, threads) for member in settings["members"])
    cost = _COSTS.get(kind_in(settings), _COSTS["perceptron"])  # a new kind need not state its costs
    speed = cost.labelling * threads / (1 if has_vnni() else cost.slowdown)
    return words * _relative_size(settings) / speed


def _relative_size(settings: Mapping[str, Any]) -> float:
    return (
        (settings.get("encoder_layers") or _USUAL_LAYERS) / _USUAL_LAYERS * (_FAST_SIZE if settings.get("fast") else 1)
    )
