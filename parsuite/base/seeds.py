"""Seeds for the parts of a job, from the one that the user gave."""

import numpy as np


def derived_seed(seed: int, *path: int) -> int:
    """Return an independent seed for one part of a larger job."""
    return int(np.random.SeedSequence([seed, len(path), *path]).generate_state(1)[0])


def sklearn_seed(seed: int) -> int:
    """scikit-learn takes only 32 bits."""
    return seed % 2**32
