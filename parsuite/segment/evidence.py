"""What the segmenter's features see of atoms and of tokens. Models depend on the meaning of each attribute."""

from collections.abc import Mapping

import numpy as np

from parsuite.base.arrays import Bools, Hashes, Ints, Longs
from parsuite.corpus.text.atoms import Atoms
from parsuite.corpus.text.rules import Tokens, ruled_endings
from parsuite.learn.grid import Grid
from parsuite.learn.logistic import Decisions
from parsuite.runtime.kernel import inner_kernel, kernel, u32

TRUST_IN_RULES = 2.0  # in log odds

_BINS = np.searchsorted([0, 1, 2, 3, 5, 8, 12, 20, 35], np.arange(37)).astype(np.uint32)
_LETTERS = 1  # the makeup of a word that has nothing else
_WIDEST_EXTENT = 8  # as a power of 2
_ATOM_CONTEXT = ("place", "tail", "before", "after", "silhouette", "crowd")
_TOKEN_CONTEXT = ("since", "until", "extent", "opener", "depth", "habit", "verbs")
_BRACKETS = {"(": 1, "[": 1, "“": 1, ")": -1, "]": -1, "”": -1}


def atom_grid(attributes: Mapping[str, Hashes], atoms: Atoms) -> Grid:
    forms, shapes, usual, makeups = (attributes[name] for name in ("form", "shape", "usual", "makeup"))
    context = _atom_context(forms, shapes, usual, makeups, atoms.spaced)
    further = {"ruled": atoms.ruled.astype(np.uint32), "look": attributes["shape"] + atoms.spaced}
    return Grid(atoms.text_offsets(), {**attributes, **further, **dict(zip(_ATOM_CONTEXT, context, strict=True))})


@kernel
def _atom_context(forms: Hashes, shapes: Hashes, usual: Hashes, makeups: Hashes, spaced: Bools) -> Hashes:
    """Return context[attribute, atom], from the chunk between spaces in which the atom stands."""
    context = np.empty((len(_ATOM_CONTEXT), len(forms)), np.uint32)
    first = 0
    for last in range(len(forms)):
        if not spaced[last]:
            continue
        whole = silhouette = tail = before = u32(0)
        for atom in range(first, last + 1):
            whole = u32(whole + forms[atom])
            silhouette = u32(silhouette + shapes[atom])
            tail = usual[atom] if makeups[atom] == _LETTERS else tail
        for atom in range(first, last + 1):
            before = u32(before + forms[atom])
            context[0, atom] = _binned(atom - first)
            context[1, atom] = tail
            context[2, atom] = before
            context[3, atom] = whole - before
            context[4, atom] = silhouette
            context[5, atom] = _binned(last + 1 - first)
        first = last + 1
    return context


def token_grid(attributes: Mapping[str, Hashes], tokens: Tokens) -> Grid:
    ruled = ruled_endings(tokens)
    brackets = np.array([_BRACKETS.get(form, 0) for form in tokens.forms.values], np.int32)[tokens.forms.codes]
    capitals = attributes["cased"] != attributes["form"]
    context = _token_context(tokens.offsets, ruled, brackets, capitals, attributes["usual"], attributes["verbal"])
    further = {
        "ruled": ruled.astype(np.uint32),
        "spaced": tokens.spaced.astype(np.uint32),
        "look": attributes["shape"] + tokens.spaced,
    }
    return Grid(tokens.offsets, {**attributes, **further, **dict(zip(_TOKEN_CONTEXT, context, strict=True))})


@kernel
def _token_context(
    offsets: Longs, ruled: Bools, brackets: Ints, capitals: Bools, usual: Hashes, verbal: Hashes
) -> Hashes:
    """Return context[attribute, token], from the run in which the token stands: a sentence, as the rules see it."""
    context = np.empty((len(_TOKEN_CONTEXT), len(ruled)), np.uint32)
    first = stretch = 0
    for last in range(len(ruled)):
        while offsets[stretch + 1] <= last:
            stretch += 1
        if not ruled[last] and last + 1 < offsets[stretch + 1]:
            continue
        extent = all_capitals = all_verbs = depth = verbs = 0
        while extent < _WIDEST_EXTENT and 2 << extent <= offsets[stretch + 1] - offsets[stretch]:
            extent += 1
        for token in range(first, last + 1):
            all_capitals += capitals[token]
            all_verbs += verbal[token]
        for token in range(first, last + 1):
            depth += brackets[token]
            verbs += verbal[token]
            context[0, token] = _binned(token - first)
            if token:  # the last of a run sees the end of the next
                context[1, token - 1] = _binned(last - token + 1)
            context[1, token] = 0
            context[2, token] = extent
            context[3, token] = usual[first]
            context[4, token] = (depth > 0) - (depth < 0)
            # Whether the writer starts with a capital, and how many thirds of the tokens have one.
            context[5, token] = capitals[first] - 2 * (-3 * all_capitals // (last + 1 - first))
            context[6, token] = min(verbs, 2) + 3 * min(all_verbs - verbs, 2)
        first = last + 1
    return context


def decisions_at(grid: Grid, items: Longs) -> Decisions:
    """The prior is what the rules say."""
    prior = np.where(grid["ruled"][items] > 0, TRUST_IN_RULES, -TRUST_IN_RULES).astype(np.float32)
    return Decisions(grid, grid.places[items][None], prior)


@inner_kernel
def _binned(count: int) -> int:
    return _BINS[min(count, len(_BINS) - 1)]
