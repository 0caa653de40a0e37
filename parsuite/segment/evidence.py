"""What the segmenter's features see of atoms and of tokens. Models depend on the meaning of each attribute."""

from collections.abc import Mapping

import numpy as np

from parsuite.base.arrays import Array, Hashes, Longs, following, owners_of
from parsuite.corpus.text.atoms import Atoms
from parsuite.corpus.text.rules import Tokens, ruled_endings
from parsuite.learn.grid import Grid
from parsuite.learn.logistic import Decisions

TRUST_IN_RULES = 2.0  # in log odds

_BINS = np.searchsorted([0, 1, 2, 3, 5, 8, 12, 20, 35], np.arange(37)).astype(np.uint32)
_LETTERS = 1  # the makeup of a word that has nothing else
_BRACKETS = {"(": 1, "[": 1, "“": 1, ")": -1, "]": -1, "”": -1}


def atom_grid(attributes: Mapping[str, Hashes], atoms: Atoms) -> Grid:
    spaced = atoms.spaced
    ruled = atoms.ruled
    chunks = np.append(0, np.flatnonzero(spaced) + 1)
    owners = owners_of(chunks)
    firsts = chunks[owners]
    ends = chunks[owners + 1]
    at = np.arange(1, len(spaced) + 1)
    forms, shapes = (
        np.append(np.uint32(0), np.cumsum(attributes[name], dtype=np.uint32)) for name in ("form", "shape")
    )
    last_letters = np.maximum.accumulate(np.where(attributes["makeup"] == _LETTERS, at - 1, 0))[ends - 1]
    further = {
        "ruled": ruled.astype(np.uint32),
        "place": _binned(at - 1 - firsts),
        "tail": attributes["usual"][last_letters] * (last_letters >= firsts),
        "look": attributes["shape"] + spaced,
        "before": forms[at] - forms[firsts],
        "after": forms[ends] - forms[at],
        "silhouette": shapes[ends] - shapes[firsts],
        "crowd": _binned(ends - firsts),
    }
    return Grid(atoms.text_offsets(), {**attributes, **further})


def token_grid(attributes: Mapping[str, Hashes], tokens: Tokens) -> Grid:
    ruled = ruled_endings(tokens)
    count = len(tokens.spaced)
    runs = np.union1d(tokens.offsets, np.flatnonzero(ruled) + 1)
    owners = owners_of(runs)
    at = np.arange(count)
    firsts = runs[owners]
    lasts = runs[owners + 1] - 1
    steps = np.array([_BRACKETS.get(form, 0) for form in tokens.forms.values], np.int32)[tokens.forms.codes]
    capitals = attributes["cased"] != attributes["form"]
    further = {
        "ruled": ruled.astype(np.uint32),
        "spaced": tokens.spaced.astype(np.uint32),
        "look": attributes["shape"] + tokens.spaced,
        "since": _binned(at - firsts),
        "until": _binned(following(lasts) - at),
        "extent": np.repeat(np.log2(np.diff(tokens.offsets)).clip(max=8), np.diff(tokens.offsets)).astype(np.uint32),
        "opener": attributes["usual"][firsts],
        "depth": np.sign(_sums_since(steps, firsts)).astype(np.uint32),
        # Whether the writer starts with a capital, and how many they use.
        "habit": (
            capitals[firsts] + 2 * np.ceil(3 * _sums_since(capitals, firsts)[lasts] / (lasts - firsts + 1))
        ).astype(np.uint32),
    }
    verbs = _sums_since(attributes["verbal"], firsts)
    further["verbs"] = (np.minimum(verbs, 2) + 3 * np.minimum(verbs[lasts] - verbs, 2)).astype(np.uint32)
    return Grid(tokens.offsets, {**attributes, **further})


def decisions_at(grid: Grid, items: Longs) -> Decisions:
    """The prior is what the rules say."""
    prior = np.where(grid["ruled"][items] > 0, TRUST_IN_RULES, -TRUST_IN_RULES).astype(np.float32)
    return Decisions(grid, grid.places[items][None], prior)


def _binned(counts: Longs) -> Hashes:
    return _BINS.take(counts, mode="clip")


def _sums_since(values: Array, firsts: Longs) -> Longs:
    totals = np.cumsum(values, dtype=np.int64)
    return totals - (totals - values)[firsts]
