"""Kernels from parts to features, and from features to scores."""

import numpy as np

from parsuite.base.arrays import Array, Floats, Hashes, Ints
from parsuite.learn.table import MASKED, WeightTable
from parsuite.learn.templates import CONTEXT, Templates
from parsuite.runtime.intrinsics import prefetch
from parsuite.runtime.kernel import f32, inner_kernel, kernel, u32, u64

_AHEAD = 64  # how many reads of the table are under way at once
_CACHE_LINE = 64  # bytes


@kernel
def cut_parts(parts: Ints, start: int, end: int) -> Ints:
    """Copy parts[:, start:end]. Plain loops compile far sooner than a slice's copy."""
    some = np.empty((len(parts), end - start), np.int32)
    for row in range(len(parts)):
        for part in range(end - start):
            some[row, part] = parts[row, start + part]
    return some


@kernel
def hash_features(templates: Templates, words: Hashes, parts: Ints) -> Hashes:
    """Return features[template, part], for words[attribute, place] and parts[row, part]."""
    count = parts.shape[1]
    atoms = _hash_atoms(templates, words, parts)
    features = np.empty((len(templates.terms), count), np.uint32)
    shift, row_width = u32(32 - templates.bits), u32(templates.row_width)
    terms, multipliers = templates.terms, templates.multipliers
    for template in range(len(terms)):
        a, b, c = u32(terms[template, 0]), u32(terms[template, 1]), u32(terms[template, 2])
        d, e, f = u32(terms[template, 3]), u32(terms[template, 4]), u32(terms[template, 5])
        multiplier = multipliers[template]
        for part in range(count):
            total = atoms[a, part] + atoms[b, part] + atoms[c, part]
            total += atoms[d, part] + atoms[e, part] + atoms[f, part]
            features[template, part] = u32(u32(total * multiplier) >> shift) + row_width
    return features


@inner_kernel
def _hash_atoms(templates: Templates, words: Hashes, parts: Ints) -> Hashes:
    """The last row stands for no atom."""
    count, atoms = parts.shape[1], templates.atoms
    hashes = np.empty((len(atoms) + 1, count), np.uint32)
    for atom in range(len(atoms)):
        row, offset, attribute = u32(atoms[atom, 0]), atoms[atom, 1], atoms[atom, 2]
        salt = templates.salts[atom]
        if attribute == CONTEXT:
            for part in range(count):
                hashes[atom, part] = u32(parts[row, part]) * salt
        else:
            for part in range(count):
                hashes[atom, part] = words[u32(attribute), u32(parts[row, part] + offset)] * salt
    for part in range(count):
        hashes[len(atoms), part] = 1
    return hashes


@kernel
def mask_features(features: Hashes, seed: int, share: float) -> None:
    """Mask about `share` of all features. The same seed masks the same ones."""
    if share > 0:
        limit = u32(share * 0xFFFFFFFF)
        salt = u32(seed * 0x9E3779B1 + 0x7F4A7C15)
        for template in range(features.shape[0]):
            for part in range(features.shape[1]):
                draw = u32((features[template, part] ^ salt) * u32(0x85EBCA6B))
                draw = u32((draw ^ (draw >> u32(15))) * u32(0xC2B2AE35))
                features[template, part] = MASKED if draw < limit else features[template, part]


@kernel
def prefetch_row(weights: Array, start: int, width: int) -> None:
    for index in range(start, start + width - 1, _CACHE_LINE // weights.itemsize):
        prefetch(weights, index)
    prefetch(weights, start + width - 1)


@kernel
def score_parts(table: WeightTable, features: Hashes) -> Floats:
    """Return the sum of each part's weights."""
    weights, scores, coming = table.weights, np.zeros(features.shape[1], np.float32), features.ravel()
    for at in range(min(_AHEAD, len(coming))):
        prefetch(weights, coming[at])
    for template in range(features.shape[0]):
        for part in range(features.shape[1]):
            prefetch(weights, coming[u64(min(template * len(scores) + part + _AHEAD, len(coming) - 1))])
            scores[part] += f32(weights[features[template, part]])
    for part in range(len(scores)):
        scores[part] *= f32(table.unit)
    return scores
