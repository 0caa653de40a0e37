"""Which columns a CoNLL file has, and in what order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from parsuite.errors import InputError

CONLLU_NAMES = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_SYNONYMS = {"cpostag": "upos", "upostag": "upos", "postag": "xpos", "xpostag": "xpos", "feat": "feats"}

DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
RAGGED = "..."  # after the name of a last column that takes any further cells
WORD_ID = re.compile(r"[0-9]+([-.][0-9]+)?")


@dataclass(frozen=True)
class Layout:
    """`conllx` marks the older format, whose labels and features have no universal part.

    In a `ragged` one the last column takes any further cells, as CoNLL 2009 has one for each predicate.
    """

    names: tuple[str, ...] = CONLLU_NAMES
    conllx: bool = False
    declared: bool = False
    ragged: bool = False

    def including(self, needed: Sequence[str]) -> "Layout":
        """Return this layout, widened just enough to hold the `needed` columns.

        A ragged one has room for nothing after its last column, and takes only MISC, before that.
        """
        missing = [name for name in needed if name not in self.names]
        if self.ragged and "misc" in missing:
            return replace(self, names=(*self.names[:-1], "misc", self.names[-1]), declared=True)
        if self.ragged or not missing:
            return self
        if not self.declared and self.names == CONLLU_NAMES[: len(self.names)]:
            return replace(self, names=CONLLU_NAMES[: max(map(CONLLU_NAMES.index, missing)) + 1])
        # A file without IDs could not be read back unless it named its new columns.
        return replace(self, names=(*self.names, *missing), declared=self.declared or "id" not in self.names)


def declared_layout(declaration: str, place: str) -> Layout:
    """Read the names after `# global.columns =`."""
    ragged = declaration.rstrip().endswith(RAGGED)
    names = tuple(_SYNONYMS.get(name, name) for name in declaration.rstrip().removesuffix(RAGGED).lower().split())
    if "form" not in names or len(set(names)) < len(names):
        raise InputError(f"{place}: global.columns must name FORM, and no column twice. Fix that line.")
    return Layout(names, declared=True, ragged=ragged)
