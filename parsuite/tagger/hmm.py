"""A bigram hidden Markov model for tags. A word's counts are smoothed towards those of words that end like it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy  # its submodules load on first use, which parsing may never make

from parsuite.base.arrays import Doubles, Hashes, Ints, batch_bounds, places_in
from parsuite.learn.chain import NONE, Guess
from parsuite.learn.chain_model import Chains
from parsuite.learn.grid import Grid
from parsuite.learn.labels import LabelSet
from parsuite.learn.stored import State, restore_hashes
from parsuite.tagger.markov import best_paths, forward_backward
from parsuite.words.spelling import hash_cells, hash_text

# From the vaguest to the most exact, each with how many words' worth of the one before it is added.
SPELLINGS = {"initial": 5.0, "suffix1": 5.0, "suffix2": 5.0, "suffix3": 5.0, "suffix4": 10.0, "form": 0.5, "cased": 1.0}

_BATCH_WORDS = 20_000
_NEGLIGIBLE = 1e-4  # of a word's likeliest emission
_SURENESS_BINS = (0.5, 1.5, 3.0, 5.0)


@dataclass(frozen=True, eq=False)
class Hmm:
    """`counts[row, tag]` belongs to `keys[row]`, a hash of one of the SPELLINGS."""

    labels: LabelSet
    transitions: Doubles
    totals: Doubles  # [tag]
    keys: Hashes
    counts: "scipy.sparse.csr_array"

    def emissions(self, grid: Grid) -> Doubles:
        """Return P(word | tag) as [word, tag], but for a factor that all of a word's tags share."""
        _, firsts, places = np.unique(grid["cased"], return_index=True, return_inverse=True)
        shares = np.tile(self.totals / self.totals.sum(), (len(firsts), 1))
        for name, smoothing in SPELLINGS.items():
            rows = places_in(self.keys, keys_of(grid, name)[firsts])
            shares = self.counts[rows].toarray() * (rows >= 0)[:, None] + smoothing * shares
            shares /= shares.sum(axis=1, keepdims=True)
        return (shares / self.totals)[places]

    def predict(self, chains: Chains) -> Guess:
        """Tag the words, keeping to whatever annotation they have. Margins are log odds."""
        return self._guess(chains.grid, self.labels.encode(chains.annotation))

    def features(self, grid: Grid) -> dict[str, Hashes]:
        """Return the attributes through which a stacked tagger sees this one's prediction."""
        guess = self._guess(grid, np.full((grid.word_count, len(self.labels.columns)), NONE, np.int32))
        sureness = np.digitize(guess.margins.min(axis=1), _SURENESS_BINS).astype(np.uint32)
        tags = sum(hash_cells(each) * (2 * at + 1) for at, each in enumerate(self.labels.decode(guess.labels)))
        return {"hmm": np.asarray(tags), "hmm_sureness": sureness}

    def _guess(self, grid: Grid, truth: Ints) -> Guess:
        values, guesses = self.labels.arrays.values, []
        for words, batch in batches_of(grid):
            emissions = pruned(self.emissions(batch) * fitting(values, truth[words]))
            path = best_paths(emissions, self.transitions, batch.offsets)
            posteriors = forward_backward(emissions, self.transitions, batch.offsets)[0]
            others = [posteriors * (column != column[path, None]) for column in values.T]
            doubts = np.stack([each.sum(axis=1) for each in others], axis=1).clip(1e-6, 1 - 1e-6)
            rivals = np.where(others[0].any(axis=1), others[0].argmax(axis=1), NONE).astype(np.int32)
            guesses.append(Guess(path, rivals, np.log((1 - doubts) / doubts).astype(np.float32)))
        return Guess(*map(np.concatenate, zip(*guesses, strict=True)))

    def state(self) -> State:
        numbers = {"transitions": self.transitions, "totals": self.totals, "counts": self.counts.data}
        places = {"starts": self.counts.indptr, "tags": self.counts.indices}
        arrays = {name: each.astype(np.float32) for name, each in numbers.items()}
        arrays |= {name: each.astype(np.int32) for name, each in places.items()}
        return {"labels": self.labels.state(), "hmm": {"keys": self.keys, **arrays}}

    @classmethod
    def restore(cls, state: State) -> "Hmm":
        labels, stored = LabelSet.restore(state["labels"]), state["hmm"]
        size, keys = len(labels.labels), restore_hashes(stored["keys"])
        transitions, totals, data = (stored[name].astype(np.float64) for name in ("transitions", "totals", "counts"))
        counts = scipy.sparse.csr_array((data, stored["tags"].copy(), stored["starts"].copy()), shape=(len(keys), size))
        counts.check_format(full_check=True)
        numbers = np.concatenate([transitions.ravel(), totals, data])
        if (
            transitions.shape != (size + 1, size + 1)
            or len(totals) != size
            or not all((numbers > 0) & (numbers < np.inf))
        ):
            raise ValueError("the hidden Markov model has a wrong size, or a count that is not above 0")
        return cls(labels, transitions, totals, keys, counts)


def keys_of(grid: Grid, spelling: str) -> Hashes:
    """An ending counts apart for each kind of first letter."""
    initial = grid["initial"] * np.uint32(3 * spelling.startswith("suffix"))
    return grid[spelling] + initial + np.uint32(hash_text(spelling))


def fitting(values: Ints, truth: Ints) -> Doubles:
    """Return 1 for each word's labels that agree with its annotation, or for all if none does."""
    fits = ((truth[:, None] == NONE) | (truth[:, None] == values)).all(axis=2)
    return (fits | ~fits.any(axis=1, keepdims=True)).astype(np.float64)


def pruned(emissions: Doubles) -> Doubles:
    scaled = emissions / emissions.max(axis=1, keepdims=True)
    return np.where(scaled >= _NEGLIGIBLE, scaled, 0)


def batches_of(grid: Grid) -> Iterator[tuple[slice, Grid]]:
    """Yield runs of sentences, with their words' places in the whole."""
    for start, end in batch_bounds(grid.offsets, _BATCH_WORDS):
        yield slice(grid.offsets[start], grid.offsets[end]), grid.select(np.arange(start, end))
