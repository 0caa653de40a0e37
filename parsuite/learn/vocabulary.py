"""What raw text says of each word, as attributes for templates."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from parsuite.base.arrays import Array, Hashes, places_in
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State, restore_hashes
from parsuite.words.spelling import spelling_attributes

Spelling = Mapping[str, Hashes]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """For each hashed spelling, in order, a number for each attribute. An unknown word gets 0 for all."""

    spellings: Hashes
    attributes: Mapping[str, Array]

    @classmethod
    def of(cls, spelling: Spelling, attributes: Mapping[str, Array]) -> "Vocabulary":
        """Of words that are spelt alike the first counts. A word also stands for its lower case, if that is missing."""
        spellings, firsts = np.unique(np.append(spelling["cased"], spelling["form"]), return_index=True)
        rows = firsts % max(1, len(spelling["form"]))
        return cls(spellings, {name: values[rows].astype(np.uint32) for name, values in attributes.items()})

    def look_up(self, spelling: Spelling) -> dict[str, Hashes]:
        """A word that is not there as it is spelt is looked up in lower case."""
        distinct, firsts, places = np.unique(spelling["cased"], return_index=True, return_inverse=True)
        exact = places_in(self.spellings, distinct)
        rows = np.where(exact >= 0, exact, places_in(self.spellings, spelling["form"][firsts]))
        return {name: (values[rows] * (rows >= 0))[places] for name, values in self.attributes.items()}

    def coverage(self, forms: Column) -> float:
        """Return the share of these words that it knows."""
        return float(np.mean(places_in(self.spellings, spelling_attributes(forms)["form"]) >= 0))

    def state(self) -> State:
        return {"spellings": self.spellings, "attributes": dict(self.attributes)}

    @classmethod
    def restore(cls, state: State) -> "Vocabulary":
        spellings = restore_hashes(state["spellings"])
        attributes = {name: restore_hashes(values) for name, values in state["attributes"].items()}
        if not len(spellings) or any(len(values) != len(spellings) for values in attributes.values()):
            raise ValueError("the vocabulary's lists differ in length")
        return cls(spellings, attributes)


def has_classes(grid: Grid) -> bool:
    return "class1" in grid.attributes


def grid_of(sentences: Sentences, vocabulary: Vocabulary | None = None) -> Grid:
    spelling = spelling_attributes(sentences["form"].compact())
    return Grid(sentences.offsets, spelling | vocabulary.look_up(spelling) if vocabulary else spelling)
