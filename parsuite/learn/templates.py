"""Feature templates, from text such as `head.upos dep-1.form direction` to arrays.

A model scores *parts*: a word, an arc, a pair of siblings. A part is a few numbers, each either a *role*
(the place of a word) or a *context* (such as a distance). A template joins *atoms*: a context, or an
attribute of the word at or near a role. `bias` is the template without atoms.
"""

import hashlib
import re
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Hashes, Ints
from parsuite.learn.grid import REACH
from parsuite.learn.table import WeightTable

HASH_VERSION = 1
MAX_ATOMS = 6
CONTEXT = -1

_WORD_ATOM = re.compile(r"([a-z]+)([+-][0-9])?\.(\w+)")


class PartKind(NamedTuple):
    """The rows of parts[row, part]: first the roles, then the contexts."""

    name: str
    roles: tuple[str, ...]
    contexts: tuple[str, ...] = ()


class Templates(NamedTuple):
    atoms: Ints  # [atom] = the row of the parts, the offset, and the attribute or CONTEXT
    salts: Hashes  # [atom]
    terms: Ints  # [template] = its atoms, filled up with len(atoms)
    multipliers: Hashes  # [template]
    bits: int  # of the table
    row_width: int


def parse_templates(text: str) -> tuple[str, ...]:
    """Split a list of templates at commas and line ends."""
    return tuple(" ".join(template.split()) for template in re.split("[,\n]", text) if template.strip())


class TemplateSet(NamedTuple):
    """The templates for one part of a new model. It gets the `core`, and whichever others apply."""

    core: str
    fine: str = ""  # unless it is to be fast
    features: str = ""  # if the treebank's morphological features are informative
    classes: str = ""  # with a Vocabulary, whose attributes these read
    stacked: str = ""  # if it is stacked on another model

    def chosen(self, *, fast: bool, classes: bool, features: bool = False, stacked: bool = False) -> tuple[str, ...]:
        applies = (True, not fast, features, classes, stacked)
        return parse_templates("\n".join(compress(self, applies)))


def attributes_in(templates: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({atom[3] for template in templates for atom in _WORD_ATOM.finditer(template)}))


def compile_templates(
    templates: Sequence[str], kind: PartKind, attributes: Sequence[str], table: WeightTable
) -> Templates:
    """Hashes depend on the text alone, so the order of templates, atoms and rows is free to change."""
    split = [[] if template == "bias" else sorted(template.split()) for template in templates]
    names = sorted({atom for atoms in split for atom in atoms})
    terms = np.full((len(templates), MAX_ATOMS), len(names), np.int32)
    for row, atoms in zip(terms, split, strict=True):
        if len(atoms) > MAX_ATOMS:
            raise ValueError(f"the template {' '.join(atoms)!r} has more than {MAX_ATOMS} atoms")
        row[: len(atoms)] = [names.index(atom) for atom in atoms]
    return Templates(
        np.array([_locate(name, kind, attributes) for name in names], np.int32).reshape(-1, 3),
        np.array([_odd_hash(name) for name in names], np.uint32),
        terms,
        np.array([_odd_hash(" ".join([kind.name, *atoms])) for atoms in split], np.uint32),
        table.bits,
        table.row_width,
    )


def _locate(atom: str, kind: PartKind, attributes: Sequence[str]) -> tuple[int, int, int]:
    if atom in kind.contexts:
        return len(kind.roles) + kind.contexts.index(atom), 0, CONTEXT
    found = _WORD_ATOM.fullmatch(atom)
    if not found or found[1] not in kind.roles or abs(int(found[2] or 0)) > REACH:
        raise ValueError(f"unknown feature atom {atom!r}")
    return kind.roles.index(found[1]), int(found[2] or 0), attributes.index(found[3])


def _odd_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2s(text.encode(), digest_size=4).digest(), "little") | 1
