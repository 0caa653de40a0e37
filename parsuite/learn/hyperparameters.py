"""The hyperparameters of the online learners."""

from dataclasses import dataclass

UPDATE_RULES = ("perceptron", "pa", "mira")  # in the order of their numbers in the kernels
CORRUPTIONS = ("deletion", "antagonistic", "zipfian", "none")


@dataclass(frozen=True, kw_only=True)
class Hyperparameters:
    """How one model is trained. The result is the mean of `runs` learners, each with its own order and masks."""

    epochs: int
    rate: float
    update: str = "pa"
    corruption: str = "deletion"
    dropout: float = 0.0  # the share that the corruption removes
    subspace: float = 0.0
    runs: int = 1
    seed: int = 0
