"""Loading models. It stands apart so that parsing never imports what only training needs."""

from parsuite.files import PathLike
from parsuite.model.model import Model, load_model


def load(path: PathLike) -> Model:
    """Load a saved model. The file is checked, and nothing in it is run."""
    return load_model(path)
