"""The one door from the public `Model` to what is inside it. It stands apart so that scoring never loads Numba."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parsuite.model.trained import TrainedModel


class Handle:
    def __init__(self, trained: "TrainedModel") -> None:
        self._trained = trained


def trained_of(model: Handle) -> "TrainedModel":
    return model._trained  # noqa: SLF001 (a public attribute would be promised to users)
